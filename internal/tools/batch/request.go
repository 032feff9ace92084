package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/params"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

type requestParams struct {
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

// OperationKinds lists the types of operation in a request.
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

// editedFiles returns the real paths of the files that op reads and writes whole to change
// a part. A name that cannot be resolved is left for the operation to report.
func (b *batch) editedFiles(op operation) (paths []string) {
	var names []string
	switch o := op.(type) {
	case *editOperation:
		names = []string{o.Path}
	case *replaceOperation:
		names = []string{o.Path}
	case *extractOperation:
		names = []string{o.Source, o.Destination}
	}
	for _, name := range names {
		if path, err := b.tx.Workspace().Resolve(name, workspace.Write); err == nil {
			paths = append(paths, path)
		}
	}
	return slices.Compact(paths)
}

// maxRepeatedBytes bounds the size of a file times the number of further operations
// that edit it, each of which reads and writes all of it. So much takes a few seconds.
const maxRepeatedBytes = 1 << 30

// checkRepeats refuses a batch in which too many operations edit one of the files at
// paths. It runs before each operation, since the files may have grown.
func (b *batch) checkRepeats(paths []string, editsOf map[string]int64) error {
	for _, path := range paths {
		if info, err := b.tx.Stat(path); err == nil && (editsOf[path]-1)*info.Size() > maxRepeatedBytes {
			return fmt.Errorf("%d operations would each rewrite %s, which passes the limit of 1 GiB in all. Use multi_edit, or put at most %d of them in one batch",
				editsOf[path], b.WS.Display(path), 1+maxRepeatedBytes/info.Size())
		}
	}
	return nil
}

// decode checks the operations. It sets DryRun if any of them asks for one.
func (r *requestParams) decode() ([]namedOperation, error) {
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

func (r *requestParams) run(b *batch) (tool.Reply, error) {
	operations, err := r.decode()
	if err != nil {
		return tool.Reply{}, err
	}
	b.dryRun = b.dryRun || r.DryRun || r.ValidateOnly
	var lines, failures []string
	succeeded := 0
	err = b.execute("", func() error {
		editedBy, editsOf := make([][]string, len(operations)), map[string]int64{}
		for i, op := range operations {
			editedBy[i] = b.editedFiles(op.operation)
			for _, path := range editedBy[i] {
				editsOf[path]++
			}
		}
		for i, op := range operations {
			b.Progress(int64(i), int64(len(operations)), "operations")
			if err := b.checkRepeats(editedBy[i], editsOf); err != nil {
				return err
			}
			text, err := op.stage(b)
			switch {
			case b.Ctx.Err() != nil:
				return b.Ctx.Err()
			case err == nil:
				succeeded++
				// Past the first ones, a line that only echoes its operation is not worth its tokens.
				if succeeded <= tool.PreviewedFiles || strings.Contains(text, "\n") {
					lines = append(lines, fmt.Sprintf("%d %s %s", i, op.name, strings.ReplaceAll(text, "\n", "\n  ")))
				}
			case r.Atomic:
				return fmt.Errorf("operations[%d] (%s) failed, so none of the %d was applied: %w", i, op.name, len(operations), err)
			default:
				failures = append(failures, fmt.Sprintf("%d %s FAILED: %s", i, op.name, tool.Clip(err.Error(), tool.FooterRoom)))
				if r.StopOnError {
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
