package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/params"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
	"fsu/internal/workspace"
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
	// stage adds all of the operation to the batch or none of it, and describes it.
	stage(b *batch) (string, error)
}

func OperationKinds() []kind[operation] {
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

// typeSynonyms holds other names that agents give to types of operation.
var typeSynonyms = map[string]string{"create_directory": "create_dir", "mkdir": "create_dir", "rename": "move"}

// A namedOperation is an operation and its type.
type namedOperation struct {
	operation
	name string
}

// editedFile returns the name of the file that op changes a part of, if any.
func (op namedOperation) editedFile() string {
	switch o := op.operation.(type) {
	case *editOperation:
		return o.Path
	case *replaceOperation:
		return o.Path
	case *extractOperation:
		return o.Source
	}
	return ""
}

// byNumber reports whether op goes by line numbers.
func (op namedOperation) byNumber() bool {
	switch o := op.operation.(type) {
	case *editOperation:
		return o.StartLine > 0
	case *replaceOperation:
		return o.StartLine > 0
	case *extractOperation:
		return true
	}
	return false
}

// maxRepeatedBytes bounds the size of a file times the number of further operations
// that edit it, each of which reads and writes all of it. So much takes a few seconds.
const maxRepeatedBytes = 1 << 30

// checkRepeats refuses a batch in which too many operations edit the named file.
func (b *batch) checkRepeats(name string, operations int64) error {
	if name == "" || operations == 1 {
		return nil
	}
	// A file that cannot be found is left for its operation to report.
	if path, err := b.tx.Workspace().Resolve(name, workspace.Write); err == nil {
		if info, err := b.tx.Stat(path); err == nil && (operations-1)*info.Size() > maxRepeatedBytes {
			return fmt.Errorf("%d operations would each rewrite %s, which passes the limit of 1 GiB in all. Use multi_edit, or put at most %d of them in one batch",
				operations, b.WS.Display(path), 1+maxRepeatedBytes/info.Size())
		}
	}
	return nil
}

// decode checks the operations. It sets DryRun if any of them asks for one.
func (r *batchRequest) decode() ([]namedOperation, error) {
	kinds, operations := OperationKinds(), make([]namedOperation, len(r.Operations))
	for i, args := range r.Operations {
		at := fmt.Sprintf("request_json.operations[%d]", i)
		name, _ := args["type"].(string)
		name = cmp.Or(typeSynonyms[name], name)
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

func (r *batchRequest) run(b *batch) (tool.Reply, error) {
	operations, err := r.decode()
	if err != nil {
		return tool.Reply{}, err
	}
	b.dryRun = b.dryRun || r.DryRun || r.ValidateOnly
	b.numbersLines = slices.ContainsFunc(operations, namedOperation.byNumber)
	var lines, failures []string
	succeeded := 0
	err = b.execute("", func() error {
		editsOf := map[string]int64{}
		for _, op := range operations {
			editsOf[op.editedFile()]++
		}
		for i, op := range operations {
			b.Progress(int64(i), int64(len(operations)), "operations")
			if err := b.checkRepeats(op.editedFile(), editsOf[op.editedFile()]); err != nil {
				return err
			}
			text, err := op.stage(b)
			switch {
			case b.Ctx.Err() != nil:
				return b.Ctx.Err()
			case err == nil:
				// Past the first ones, a line that only echoes its operation is not worth its tokens.
				if succeeded++; succeeded <= tool.PreviewedFiles || strings.Contains(text, "\n") {
					lines = append(lines, fmt.Sprintf("%d %s %s", i, op.name, strings.ReplaceAll(text, "\n", "\n  ")))
				}
			case r.Atomic:
				return fmt.Errorf("operations[%d] (%s) failed, so none of the %d was applied: %w", i, op.name, len(operations), err)
			default:
				if failures = append(failures, fmt.Sprintf("%d %s FAILED: %s", i, op.name, tool.Clip(err.Error(), tool.FooterRoom))); r.StopOnError {
					return nil
				}
			}
		}
		return nil
	})
	if err != nil {
		return tool.Reply{}, err
	}
	if more := succeeded - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[And %d more that succeeded.]", more))
	}
	text := b.report(fmt.Sprintf("%d of %s succeeded.", succeeded, phrase.Count(len(operations), "operation")), slices.Concat(failures, lines))
	if failures != nil {
		return tool.Reply{}, tool.ReportError(text)
	}
	return tool.Reply{Text: text}, nil
}

type writeOperation struct{ write.WriteFileParams }

func (o *writeOperation) wantsDryRun() bool { return o.DryRun }

func (o *writeOperation) stage(b *batch) (string, error) {
	request, err := o.Request()
	if err != nil {
		return "", err
	}
	w, err := write.WriteText(b.ChangeCall, b.tx, request)
	if err != nil {
		return "", err
	}
	b.note(b.review(&w.TextChange))
	return tool.JoinLines(b.WS.Display(w.Path)+": "+phrase.Count(len(w.Now), "byte"), w.Feedback()), nil
}

type editOperation struct{ write.EditFileParams }

func (o *editOperation) wantsDryRun() bool { return o.DryRun }

func (o *editOperation) stage(b *batch) (string, error) {
	// Here pattern and replacement are only other spellings, which give way.
	if o.Anchor == "" {
		o.OldText, o.Pattern = cmp.Or(o.OldText, o.Pattern), ""
	}
	if o.NewText != nil && *o.NewText != "" {
		o.Replacement = nil
	}
	steps, err := o.Steps()
	if err != nil {
		return "", err
	}
	plan, err := b.edit(write.EditRequest{Path: o.Path, Steps: steps, EditOptions: o.EditOptions})
	if err != nil {
		return "", err
	}
	return tool.JoinLines(b.WS.Display(plan.Path)+": "+phrase.Count(plan.Impact.Occurrences, "replacement"), write.RiskWarning(b.ChangeCall, plan.Impact, b.dryRun)), nil
}

type replaceOperation struct{ editOperation }

func (o *replaceOperation) stage(b *batch) (string, error) {
	o.Mode = cmp.Or(o.Mode, "search_replace")
	return o.editOperation.stage(b)
}

// A transferEnds holds the two ends of a copy, a move or an extract.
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

func (o *copyOperation) stage(b *batch) (string, error) {
	from, to, err := core.CopyEntry(b.tx, o.Source, o.Destination, o.Overwrite)
	return b.WS.Display(from) + " -> " + b.WS.Display(to), err
}

func (o *moveOperation) stage(b *batch) (string, error) {
	from, to, err := core.MoveEntry(b.tx, o.Source, o.Destination, o.Overwrite)
	return b.WS.Display(from) + " -> " + b.WS.Display(to), err
}

type deleteOperation struct {
	Path      string `param:"path,required"`
	Permanent bool   `param:"permanent,rare"`
	dryRunnable
}

func (o *deleteOperation) stage(b *batch) (string, error) {
	path, err := core.DeleteEntry(b.tx, o.Path, o.Permanent)
	if o.Permanent {
		return b.WS.Display(path) + ": permanently, so an undo will not bring it back", err
	}
	return b.WS.Display(path), err
}

type mkdirOperation struct {
	Path string `param:"path,required"`
	dryRunnable
}

func (o *mkdirOperation) stage(b *batch) (string, error) {
	path, err := core.MakeDirectory(b.tx, o.Path)
	return b.WS.Display(path), err
}
