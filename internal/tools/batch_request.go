package tools

import (
	"cmp"
	"fmt"
	"slices"

	"fsu/internal/journal"
	"fsu/internal/params"
)

type batchRequest struct {
	Operations   []params.Object `param:"operations,required"`
	Atomic       bool            `param:"atomic" default:"true" help:"With false, an operation that fails is reported and the others are kept"`
	StopOnError  bool            `param:"stop_on_error" help:"With atomic:false, run nothing after a failure"`
	ValidateOnly bool            `param:"validate_only" help:"The same as dry_run"`
	dryRunnable
}

// An operation is one entry of a request.
type operation interface {
	wantsDryRun() bool
	// stage adds all of the operation to tx or none of it, and describes it.
	stage(c *call, tx *journal.Tx) (string, error)
}

func operationKinds() []kind[operation] {
	return []kind[operation]{
		newKind[operation, writeOperation]("write"),
		newKind[operation, editOperation]("edit"),
		newKind[operation, replaceOperation]("search_and_replace"),
		newKind[operation, copyOperation]("copy"),
		newKind[operation, moveOperation]("move"),
		newKind[operation, deleteOperation]("delete"),
		newKind[operation, mkdirOperation]("create_dir"),
		newKind[operation, extractOperation]("extract"),
	}
}

// A namedOperation is an operation and its type.
type namedOperation struct {
	operation
	name string
}

// decode checks the operations. It sets DryRun if any of them asks for one.
func (r *batchRequest) decode() ([]namedOperation, error) {
	kinds, operations := operationKinds(), make([]namedOperation, len(r.Operations))
	for i, args := range r.Operations {
		at := fmt.Sprintf("request_json.operations[%d]", i)
		name, _ := args["type"].(string)
		if name == "create_directory" {
			name = "create_dir"
		}
		var options dryRunnable
		if extra := args["options"]; extra != "" {
			if err := params.Decode(extra, &options, at+".options"); err != nil {
				return nil, err
			}
		}
		delete(args, "type")
		delete(args, "options")
		op, err := decodeKind(kinds, name, args, at)
		if err != nil {
			return nil, err
		}
		operations[i] = namedOperation{op, name}
		r.DryRun = r.DryRun || op.wantsDryRun() || options.DryRun
	}
	return operations, nil
}

func (r *batchRequest) run(c *call, dryRun bool) (Reply, error) {
	operations, err := r.decode()
	if err != nil {
		return Reply{}, err
	}
	dryRun = dryRun || r.DryRun || r.ValidateOnly
	var lines, failures []string
	done, err := c.batch("", dryRun, func(tx *journal.Tx) error {
		for i, op := range operations {
			c.progress(int64(i), int64(len(operations)), "operations")
			text, err := op.stage(c, tx)
			switch {
			case c.ctx.Err() != nil:
				return c.ctx.Err()
			case err == nil:
				lines = append(lines, fmt.Sprintf("%d %s %s", i, op.name, text))
			case r.Atomic:
				return fmt.Errorf("operations[%d] (%s) failed, so none of the %d was applied: %w", i, op.name, len(operations), err)
			default:
				if failures = append(failures, fmt.Sprintf("%d %s FAILED: %s", i, op.name, clip(err.Error(), footerRoom))); r.StopOnError {
					return nil
				}
			}
		}
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	headline := fmt.Sprintf("%d of %s succeeded. %s", len(lines), count(len(operations), "operation"), batchReceipt(done, dryRun))
	text := c.listLines(headline, slices.Concat(failures, lines, c.trashNotes(done)))
	if failures != nil {
		return Reply{}, reportError(text)
	}
	return Reply{Text: text}, nil
}

type writeOperation struct{ writeFileParams }

func (o *writeOperation) wantsDryRun() bool { return o.DryRun }

func (o *writeOperation) stage(c *call, tx *journal.Tx) (string, error) {
	request, err := o.request()
	if err != nil {
		return "", err
	}
	w, err := c.writeText(tx, request)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s: %s%s", c.ws.Display(w.path), count(len(w.now), "byte"), c.remarks(&w.textChange, w.feedback())), nil
}

type editOperation struct {
	editFileParams
	Find    string  `param:"find,rare" alias:"search"`
	Replace *string `param:"replace,rare"`
}

func (o *editOperation) wantsDryRun() bool { return o.DryRun }

func (o *editOperation) stage(c *call, tx *journal.Tx) (string, error) {
	if o.Anchor == "" {
		o.OldText, o.Pattern = cmp.Or(o.OldText, o.Find, o.Pattern), ""
	}
	// A client that fills in every key sends empty text for the spellings it does not use.
	for _, other := range []*string{o.Replace, o.Replacement} {
		if o.NewText == nil || *o.NewText == "" && other != nil {
			o.NewText = other
		}
	}
	o.Replacement = nil
	steps, err := o.steps()
	if err != nil {
		return "", err
	}
	outcome, err := c.editText(tx, editRequest{path: o.Path, steps: steps, expectedHash: o.ExpectedHash, encoding: o.Encoding, allowRewrite: o.AllowRewrite})
	if err != nil {
		return "", err
	}
	remarks := c.remarks(&outcome.textChange, c.riskWarning(outcome.impact))
	return fmt.Sprintf("%s: %s%s", c.ws.Display(outcome.path), count(outcome.impact.Occurrences, "replacement"), remarks), nil
}

type replaceOperation struct{ editOperation }

func (o *replaceOperation) stage(c *call, tx *journal.Tx) (string, error) {
	o.Mode = cmp.Or(o.Mode, "search_replace")
	return o.editOperation.stage(c, tx)
}

// A transferEnds holds the two ends of a copy or a move.
type transferEnds struct {
	Source      string `param:"source,required" alias:"source_path"`
	Destination string `param:"destination,required" alias:"dest_path"`
	Overwrite   bool   `param:"overwrite"`
	dryRunnable
}

type (
	copyOperation struct{ transferEnds }
	moveOperation struct{ transferEnds }
)

func (o *copyOperation) stage(c *call, tx *journal.Tx) (string, error) {
	from, to, err := copyEntry(tx, o.Source, o.Destination, o.Overwrite)
	return c.ws.Display(from) + " -> " + c.ws.Display(to), err
}

func (o *moveOperation) stage(c *call, tx *journal.Tx) (string, error) {
	from, to, err := moveEntry(tx, o.Source, o.Destination, o.Overwrite)
	return c.ws.Display(from) + " -> " + c.ws.Display(to), err
}

type deleteOperation struct {
	Path      string `param:"path,required"`
	Permanent bool   `param:"permanent,rare"`
	dryRunnable
}

func (o *deleteOperation) stage(c *call, tx *journal.Tx) (string, error) {
	path, err := deleteEntry(tx, o.Path, o.Permanent)
	if o.Permanent {
		return c.ws.Display(path) + ": permanently, so an undo will not bring it back", err
	}
	return c.ws.Display(path), err
}

type mkdirOperation struct {
	Path string `param:"path,required"`
	dryRunnable
}

func (o *mkdirOperation) stage(c *call, tx *journal.Tx) (string, error) {
	path, err := makeDirectory(tx, o.Path)
	return c.ws.Display(path), err
}
