package tools

import (
	"errors"
	"fmt"
	"strings"

	"fsu/internal/journal"
	"fsu/internal/params"
	"fsu/scan"
)

type batchParams struct {
	Request  *batchRequest  `param:"request_json,json" alias:"request" doc:"{operations:[{type:write|edit|search_and_replace|copy|move|delete|create_dir|extract, path, content, old_text, new_text, source, destination}], atomic}"`
	Pipeline *batchPipeline `param:"pipeline_json,json" alias:"pipeline" doc:"{name, steps:[{id, action, params, input_from, condition}], parallel}"`
	Rename   *batchRename   `param:"rename_json,json" alias:"rename" doc:"{path, mode, find, replace, prefix, recursive}"`
	DryRun   bool           `param:"dry_run" help:"Write nothing, and show what would happen. It has the same effect at any depth of the JSON"`
}

func batchOperationsTool() *Tool {
	return define(Tool{
		Name:    "batch_operations",
		Summary: "Many changes in one call: all or none, undone in one step. Give one of the three; help lists their actions.",
		Help: `Later operations and steps see the results of earlier ones, in a dry run too. They follow the rules of the single tools: nothing is overwritten by a copy or a move without overwrite:true, and what is deleted goes to the trash.

request_json runs operations in order. Each has a type, and takes:

` + describeKinds(operationKinds()) + `
edit takes what edit_file takes, so its old_text must match once; search_and_replace changes every match. Both also accept search, find and replace. extract cuts lines out of source and writes them to destination.

pipeline_json passes lists of files from step to step. A step works on the files of input_from, else on params.files or params.path. Each action's params are:

` + describeKinds(actionKinds()) + `
search finds files by their content, as search_files does. edit changes every match and fails on a file with none; regex_transform passes over such a file. copy and rename put files in the directory destination. aggregate joins the files and text of its inputs, and merge their files.

Any string in params may hold {{id.field}}, where field is count, files_count, files, edits or risk of an earlier step. A step's count adds up its matches or edits; that of a search is its number of files. With parallel:true, steps run at once unless one refers to another or changes its files, and the results are the same as in order.

rename_json renames the files of a directory in place. The new names may form chains and swaps, or differ only in case; any clash refuses the whole call.`,
		Examples: []Example{
			{Does: "Edit one file and move another", Want: "1 move cart/tax.go -> tax/tax.go", Args: `{"request_json":{"operations":[` +
				`{"type":"edit","path":"config.json","old_text":"8080","new_text":"80"},{"type":"move","source":"cart/tax.go","destination":"tax/tax.go"}]}}`},
			{Does: "Edit the files that a search finds", Want: "fix (edit): 2 files, 3 edits", Args: `{"pipeline_json":{"name":"rename","steps":[` +
				`{"id":"find","action":"search","params":{"pattern":"Total","file_types":".go"}},` +
				`{"id":"fix","action":"edit","input_from":"find","condition":{"type":"has_matches","step_ref":"find"},"params":{"old_text":"Total","new_text":"Sum"}}]}}`},
			{Does: "Preview a change of extension", Want: "web/app.js -> web/app.ts", Args: `{"rename_json":{"path":"web","mode":"change_extension","extension":"ts","preview":true}}`},
		},
	}, batchOperations)
}

func batchOperations(c *call, p *batchParams) (Reply, error) {
	switch request, pipeline, rename := p.Request != nil, p.Pipeline != nil, p.Rename != nil; {
	case request && !pipeline && !rename:
		return p.Request.run(c, p.DryRun)
	case pipeline && !request && !rename:
		return p.Pipeline.run(c, p.DryRun)
	case rename && !request && !pipeline:
		return p.Rename.run(c, p.DryRun)
	}
	return Reply{}, errors.New(`give exactly one of request_json, pipeline_json and rename_json. help with tool:"batch_operations" describes them`)
}

// A kind is a type of operation or an action, whose parameters are the fields of a T.
type kind[T any] struct {
	name   string
	create func() T
	params func() params.List
}

// newKind returns the kind whose parameters are those of P. *P must be a T.
func newKind[T, P any](name string) kind[T] {
	return kind[T]{name, func() T { return any(new(P)).(T) }, params.Of[P]}
}

// decodeKind returns the value of the named kind that args describe.
func decodeKind[T any](kinds []kind[T], name string, args params.Object, at string) (value T, err error) {
	var names []string
	for _, k := range kinds {
		if names = append(names, k.name); strings.EqualFold(k.name, name) {
			value = k.create()
			return value, params.Decode(args, value, at)
		}
	}
	return value, fmt.Errorf("%s: the type %.50q is not one of %s", at, name, strings.Join(names, ", "))
}

func describeKinds[T any](kinds []kind[T]) string {
	var out strings.Builder
	for _, k := range kinds {
		var names []string
		for _, p := range k.params() {
			if p.Required {
				p.Name += " (required)"
			}
			if !p.Rare {
				names = append(names, p.Name)
			}
		}
		fmt.Fprintf(&out, "- %s: %s\n", k.name, strings.Join(names, ", "))
	}
	return out.String()
}

// dryRunnable lets one part of a batch make all of it a dry run.
type dryRunnable struct {
	DryRun bool `param:"dry_run,rare"`
}

func (d *dryRunnable) wantsDryRun() bool { return d.DryRun }

// batch runs stage in the one transaction of a call to batch_operations.
func (c *call) batch(description string, dryRun bool, stage func(*journal.Tx) error) (journal.Result, error) {
	return c.transact(journal.Options{Operation: "batch_operations", Description: description, DryRun: dryRun, Lock: true}, stage)
}

// batchReceipt says whether anything was written, and how to take it back.
func batchReceipt(done journal.Result, dryRun bool) string {
	switch {
	case dryRun:
		return "Dry run, nothing was written."
	case done.ID == "":
		return "Nothing was written."
	}
	return fmt.Sprintf("Written as one undo step, backup_id %s.", done.ID)
}

// trashNotes gives the id of each entry that went to the trash.
func (c *call) trashNotes(done journal.Result) (lines []string) {
	for _, change := range done.Changes {
		if change.TrashID != "" {
			lines = append(lines, fmt.Sprintf("In the trash: %s, SD-ID %s", c.ws.Display(change.Path), change.TrashID))
		}
	}
	return lines
}

// listLines returns a headline and as many lines as fit, the first foremost.
func (c *call) listLines(headline string, lines []string) string {
	out := c.newPage()
	out.add(clip(headline, out.limit))
	for i, line := range lines {
		if !out.add("\n" + line) {
			return fmt.Sprintf("%s\n[%d of %d entries shown.]", out.String(), i, len(lines))
		}
	}
	return out.String()
}

// remarks returns what a batch says of a change to one file's text, if anything.
func (c *call) remarks(change *textChange, more ...string) string {
	w := change.warnings()
	return strings.ReplaceAll(joinLines("", append(more, w.ExternalChange, w.StructureWarning)...), "\n", "\n  ")
}

// namedRemarks is remarks for an operation that changes several files.
func (c *call) namedRemarks(change *textChange) string {
	if remarks := c.remarks(change); remarks != "" {
		return "\n  " + c.ws.Display(change.path) + ":" + remarks
	}
	return ""
}

// listFiles returns the real paths of the files that match req, or of all in its
// scope if it has no pattern. It fails if part of the scope cannot be read,
// since a change to the rest would be half done.
func (c *call) listFiles(req scan.Request) (paths []string, _ scan.Summary, _ error) {
	sink := &scopeSink{call: c, hitSink: fileSink(func(f *scan.File) error {
		if f.Lines > 0 || req.Pattern == nil {
			paths = append(paths, f.Path)
		}
		return nil
	})}
	summary, err := scan.Search(c.ctx, req, sink)
	if k := sink.skipped; err == nil && k.Unreadable > 0 {
		err = fmt.Errorf("%s could not be read (%s). Mend that, or narrow the scope", count(k.Unreadable, "path"), strings.Join(k.Errors, "; "))
	}
	return paths, summary, err
}

// A fileSink is a hitSink that only wants the totals of each file.
type fileSink func(*scan.File) error

func (fileSink) Line(*scan.File, *scan.Line) error { return nil }
func (s fileSink) File(f *scan.File) error         { return s(f) }
