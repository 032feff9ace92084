// Package batch holds the tool batch_operations: lists of operations, pipelines and renames.
package batch

import (
	"errors"
	"fmt"
	"strings"

	"fsu/internal/params"
	"fsu/internal/syntax"
	"fsu/internal/tools/tool"
)

type batchParams struct {
	Request  *requestParams  `param:"request_json,json" alias:"request" doc:"{operations:[{type:write|edit|search_and_replace|copy|move|delete|create_dir|extract, path, content, old_text, new_text, source, destination}], atomic}"`
	Pipeline *pipelineParams `param:"pipeline_json,json" alias:"pipeline" doc:"{name, steps:[{id, action, params, input_from, condition}]}"`
	Rename   *renameParams   `param:"rename_json,json" alias:"rename" doc:"{path, mode, find, replace, prefix, recursive}"`
	DryRun   bool            `param:"dry_run" help:"Write nothing, and show what would happen. It has the same effect at any depth of the JSON"`
}

// OperationsTool defines batch_operations.
func OperationsTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "batch_operations",
		Summary: "Many changes in one call: all or none, undone in one step. Give one of the three; help lists their actions.",
		Help: `Later operations and steps see the results of earlier ones, in a dry run too, which shows a sample of the changed lines. Line numbers are the exception: they refer to the file as it was before the call, or as the call last wrote it whole, and may not overlap an earlier edit. Operations and steps follow the rules of the single tools: nothing is overwritten by a copy, a move or an extract without overwrite:true, and what is deleted goes to the trash.

request_json runs operations in order. Each has a type, and takes:

` + describeKinds(OperationKinds()) + `
edit is edit_file, so its old_text must match once; search_and_replace changes every match. extract moves code without retyping it: it cuts lines out of source, or the definition that symbol names with its doc comment and decorators, and writes them to destination, or with append adds them to its end.

pipeline_json passes lists of files from step to step. A step works on the files of input_from, else on params.files or params.path. Each action's params are:

` + describeKinds(ActionKinds()) + `
search finds files by their content, as search_files does; count_occurrences takes exact text unless literal:false. edit changes every match and fails on a file with none; regex_transform passes over such a file. copy and rename put files in the directory destination, under the names that they have. aggregate joins the files and text of its inputs, and merge takes the union or the intersection of their files.

Any string in params may hold {{id.field}}, where field is count, files_count, files, edits or risk of an earlier step. A step's count adds up its matches or edits; that of a search is its number of files.

rename_json renames the files of a directory in place. The new names may form chains and swaps, or differ only in case; any clash refuses the whole call.`,
		Examples: []tool.Example{
			{Does: "Edit one file and move another", Want: "1 move cart/tax.go -> tax/tax.go", Args: `{"request_json":{"operations":[` +
				`{"type":"edit","path":"config.json","old_text":"8080","new_text":"80"},{"type":"move","source":"cart/tax.go","destination":"tax/tax.go"}]}}`},
			{Does: "Move a function to a new file", Want: "1 extract withTax, 1 line", Args: `{"request_json":{"operations":[` +
				`{"type":"write","path":"cart/new.go","content":"package cart\n\n"},` +
				`{"type":"extract","source":"cart/tax.go","symbol":"withTax","destination":"cart/new.go","append":true}]}}`},
			{Does: "Edit the files that a search finds", Want: "fix (edit): 2 files, 3 edits", Args: `{"pipeline_json":{"name":"rename","steps":[` +
				`{"id":"find","action":"search","params":{"pattern":"Total","file_types":".go"}},` +
				`{"id":"fix","action":"edit","input_from":"find","condition":{"type":"has_matches","step_ref":"find"},"params":{"old_text":"Total","new_text":"Sum"}}]}}`},
			{Does: "Preview a change of extension", Want: "web/app.js -> web/app.ts", Args: `{"rename_json":{"path":"web","mode":"change_extension","extension":"ts","preview":true}}`},
		},
	}, batchOperations)
}

func batchOperations(c *tool.ChangeCall, p *batchParams) (tool.Reply, error) {
	b := &batch{ChangeCall: c, dryRun: p.DryRun, findings: findings{diffs: c.NewDiffSample(), budget: syntax.Budget{Limit: syntax.ListLimit}}}
	switch request, pipeline, rename := p.Request != nil, p.Pipeline != nil, p.Rename != nil; {
	case request && !pipeline && !rename:
		return p.Request.run(b)
	case pipeline && !request && !rename:
		return p.Pipeline.run(b)
	case rename && !request && !pipeline:
		return p.Rename.run(b)
	}
	return tool.Reply{}, errors.New(`give exactly one of request_json, pipeline_json and rename_json. help with tool:"batch_operations" describes them`)
}

// A kind is a type of operation or an action, whose parameters are the fields of a T.
type kind[T any] struct {
	Name   string
	create func() T
	Params func() params.List
}

// newKind returns the kind whose parameters are those of P. *P must be a T.
func newKind[T, P any](name string) kind[T] {
	return kind[T]{name, func() T { return any(new(P)).(T) }, params.Of[P]}
}

// decodeKind returns the value of the named kind that args describe.
func decodeKind[T any](kinds []kind[T], name string, args params.Object, at string) (value T, err error) {
	var names []string
	for _, k := range kinds {
		names = append(names, k.Name)
		if strings.EqualFold(k.Name, name) {
			value = k.create()
			return value, params.Decode(args, value, at)
		}
	}
	return value, fmt.Errorf("%s: the type %.50q is not one of %s", at, name, strings.Join(names, ", "))
}

// describeKinds lists the parameters of each kind, a line each.
func describeKinds[T any](kinds []kind[T]) string {
	var out strings.Builder
	firstWith := map[string]string{}
	for _, k := range kinds {
		takes := describeParams(k.Params())
		if first := firstWith[takes]; first != "" && strings.Contains(takes, ",") {
			takes = "the same as " + first
		} else {
			firstWith[takes] = k.Name
		}
		fmt.Fprintf(&out, "- %s: %s\n", k.Name, takes)
	}
	return out.String()
}

func describeParams(list params.List) string {
	var names []string
	for _, p := range list {
		switch {
		case p.Rare || p.Name == "dry_run":
		case p.Doc != "" && p.Fields() != nil:
			names = append(names, p.Name+" "+p.Doc)
		case p.Required:
			names = append(names, p.Name+" (required)")
		default:
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, ", ")
}

// dryRunnable lets one part of a batch make all of it a dry run.
type dryRunnable struct {
	DryRun bool `param:"dry_run,rare"`
}

func (d *dryRunnable) wantsDryRun() bool { return d.DryRun }
