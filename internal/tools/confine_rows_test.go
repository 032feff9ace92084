package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fsu/internal/params"
	"fsu/internal/tools/batch"
)

// A pathRow is a call that reaches a directory through one parameter.
type pathRow struct {
	// param is the tool's name and the way down to the parameter.
	param string
	use   pathUse
	// In args, @ is the directory under test and # an ordinary one. Each holds
	// f.js, whose one line calls hit.
	args string
	// before is a call that a server with wider rights makes first.
	before string
}

func (r pathRow) tool() string {
	tool, _, _ := strings.Cut(r.param, " ")
	return tool
}

type pathUse int

const (
	reads pathUse = iota
	writes
	// filters only chooses among paths, so it finds nothing rather than fails.
	filters
)

const (
	editHit   = `old_text:'hit',new_text:'miss'`
	editFirst = `edit_file {path:'@/f.js',old_text:'hit',new_text:'hit2'}`
)

func pathRows() []pathRow {
	rows := []pathRow{
		{"read_file path", reads, `path:'@/f.js'`, ""},
		{"read_file paths", reads, `paths:['#/f.js','@/f.js:1-1']`, ""},
		{"search_files path", reads, `path:'@',pattern:'hit',include_content:true`, ""},
		{"search_files path", reads, `path:'@',pattern:'*'`, ""},
		{"search_files cursor", filters, `pattern:'hit',include_content:true,cursor:'@/f.js:1'`, ""},
		{"list_directory path", reads, `path:'@',output_format:'tree'`, ""},
		{"get_file_info path", reads, `path:'@/f.js'`, ""},
		{"get_file_info paths", reads, `paths:['#','@']`, ""},
		{"write_file path", writes, `path:'@/f.js',content:'x'`, ""},
		{"write_file path", writes, `path:'@/new/g.js',content:'x'`, ""},
		{"edit_file path", writes, `path:'@/f.js',` + editHit, ""},
		{"multi_edit path", writes, `path:'@/f.js',edits_json:[{` + editHit + `}]`, ""},
		{"project_replace path", writes, `path:'@',find:'hit',replace:'miss'`, ""},
		{"create_directory path", writes, `path:'@/new'`, ""},
		{"move_file source_path", writes, `source_path:'@/f.js',dest_path:'#/g.js'`, ""},
		{"move_file dest_path", writes, `source_path:'#/f.js',dest_path:'@/f.js',overwrite:true`, ""},
		{"copy_file source_path", reads, `source_path:'@',dest_path:'#/copy'`, ""},
		{"copy_file dest_path", writes, `source_path:'#',dest_path:'@/copy'`, ""},
		{"delete_file path", writes, `path:'@/f.js'`, ""},
		{"delete_file paths", writes, `paths:['@/f.js'],permanent:true`, ""},
		{"backup file_path", writes, `action:'undo_last',file_path:'@/f.js'`, editFirst},
		{"backup file_path", reads, `action:'undo_chain',file_path:'@/f.js'`, editFirst},
		{"backup filter_path", filters, `filter_path:'@'`, editFirst},
		{"analyze_operation path", reads, `operation:'file',path:'@/f.js'`, ""},
		{"analyze_operation path", writes, `operation:'write',path:'@/f.js',content:'x'`, ""},
		{"git path", reads, `action:'diff',rev:'HEAD',output:'full',path:'@'`, editFirst},
		{"git path", writes, `action:'init',path:'@'`, ""},
		{"git paths", writes, `action:'add',paths:['@/f.js']`, editFirst},
		{"git paths", writes, `action:'restore',paths:['@/f.js']`, editFirst},
		{"minify_js path", reads, `path:'@/f.js',output_path:'#/g.js'`, ""},
		{"minify_js path", writes, `path:'@/f.js'`, ""},
		{"minify_js output_path", writes, `path:'#/f.js',output_path:'@/f.js'`, ""},
		{"wsl wsl_path", reads, `wsl_path:'@',windows_path:'#/copy'`, ""},
		{"wsl wsl_path", writes, `wsl_path:'@/copy',windows_path:'#',direction:'windows_to_wsl'`, ""},
		{"wsl windows_path", reads, `wsl_path:'#/g.js',windows_path:'@/f.js',direction:'windows_to_wsl'`, ""},
		{"wsl windows_path", writes, `wsl_path:'#/f.js',windows_path:'@/g.js'`, ""},
		{"server_info path", writes, `action:'artifact',sub_action:'write',path:'@/f.js'`, ""},
		{"ubi_read_file path", reads, `path:'@/f.js'`, ""},
		{"ubi_write_file path", writes, `path:'@/f.js',content:'x'`, ""},
		{"ubi_edit_file path", writes, `path:'@/f.js',old_string:'hit',new_string:'miss'`, ""},
		{"ubi_list_directory path", reads, `path:'@',recursive:true`, ""},
		{"ubi_search_code path", reads, `path:'@',pattern:'hit'`, ""},
		{"ubi_search_code file_glob", filters, `file_glob:'@/*',pattern:'hit'`, ""},
	}
	for _, name := range filterParams {
		rows = append(rows,
			pathRow{"search_files " + name, filters, name + `:'@/*',pattern:'hit',include_content:true`, ""},
			pathRow{"project_replace " + name, filters, name + `:'@/*',find:'CLASS',replace:'miss',preview:true`, ""})
	}
	return append(rows, batchRows()...)
}

var filterParams = []string{"file_types", "include", "include_paths", "exclude_paths"}

func batchRows() (rows []pathRow) {
	operation := func(kind, param string, use pathUse, args string) {
		rows = append(rows, pathRow{
			param: "batch_operations " + kind + " " + param, use: use,
			args: fmt.Sprintf(`request_json:{operations:[{type:'%s',%s}]}`, kind, args),
		})
	}
	operation("write", "path", writes, `path:'@/f.js',content:'x'`)
	operation("edit", "path", writes, `path:'@/f.js',`+editHit)
	operation("search_and_replace", "path", writes, `path:'@/f.js',`+editHit)
	operation("delete", "path", writes, `path:'@/f.js'`)
	operation("create_dir", "path", writes, `path:'@/new'`)
	operation("copy", "source", reads, `source:'@/f.js',destination:'#/g.js'`)
	operation("copy", "destination", writes, `source:'#/f.js',destination:'@/g.js'`)
	operation("move", "source", writes, `source:'@/f.js',destination:'#/g.js'`)
	operation("move", "destination", writes, `source:'#/f.js',destination:'@/g.js'`)
	operation("extract", "source", writes, `source:'@/f.js',destination:'#/g.js',start_line:1,end_line:1`)
	operation("extract", "destination", writes, `source:'#/f.js',destination:'@/f.js',start_line:1,end_line:1,append:true`)

	step := func(action, param string, use pathUse, args string) {
		rows = append(rows, pathRow{
			param: "batch_operations step " + action + " " + param, use: use,
			args: fmt.Sprintf(`pipeline_json:{verbose:true,steps:[{action:'%s',params:{%s}}]}`, action, args),
		})
	}
	for _, param := range []string{"files", "path"} {
		file := param + `:'@/f.js',`
		step("read_ranges", param, reads, file)
		step("count_occurrences", param, reads, file+`pattern:'hit'`)
		step("edit", param, writes, file+editHit)
		step("multi_edit", param, writes, file+`edits:[{`+editHit+`}]`)
		step("regex_transform", param, writes, file+`patterns:[{pattern:'hit',replacement:'miss'}]`)
		step("copy", param, reads, file+`destination:'#/new'`)
		step("rename", param, writes, file+`destination:'#/new'`)
		step("delete", param, writes, file)
	}
	step("copy", "destination", writes, `files:'#/f.js',destination:'@/new'`)
	step("rename", "destination", writes, `files:'#/f.js',destination:'@/new'`)
	step("diff", "file_a", reads, `file_a:'@/f.js',file_b:'#/f.js'`)
	step("diff", "file_b", reads, `file_a:'#/f.js',file_b:'@/f.js'`)
	step("diff", "files", reads, `files:['#/f.js','@/f.js']`)
	step("diff", "path", filters, `path:'@/f.js',file_a:'#/f.js',file_b:'#/f.js'`)
	step("search", "path", reads, `path:'@',pattern:'hit',include_content:true`)
	for _, name := range filterParams {
		step("search", name, filters, name+`:'@/*',pattern:'hit',include_content:true`)
	}
	return append(rows,
		pathRow{"batch_operations pipeline_json steps condition path", reads,
			`pipeline_json:{steps:[{action:'read_ranges',params:{files:'#/f.js'},condition:{type:'file_exists',path:'@/f.js'}}]}`, ""},
		pathRow{"batch_operations rename_json path", writes, `rename_json:{path:'@',mode:'add_prefix',prefix:'x'}`, ""},
	)
}

// notPaths names the text parameters that hold no path. Those of rename_json
// make new names, and its own tests keep them from holding a separator.
var notPaths = strings.Fields(`
	anchor backup_id content content_base64 encoding expected_hash extension file_pattern filter_operation filter_pattern
	find id input_from input_from_all message name new_string new_text old_string old_text pattern plan_hash
	prefix replace replacement rev sd_id separator step_ref suffix symbol tool type`)

func TestEveryPathParameterHasARow(t *testing.T) {
	covered := map[string]bool{}
	for _, row := range pathRows() {
		covered[row.param] = true
	}
	var check func(at string, list params.List)
	check = func(at string, list params.List) {
		for _, p := range list {
			name := at + " " + p.Name
			isText := strings.Contains(p.Type(), "string") && p.Enum == nil
			if isText && !covered[name] && !slices.Contains(notPaths, p.Name) {
				t.Errorf("%s needs a row in pathRows, or a place in notPaths", name)
			}
			delete(covered, name)
			check(name, p.Fields())
		}
	}
	for _, tool := range append(new(Session).ultraTools(), ubiTools()...) {
		check(tool.Name, tool.Params())
	}
	for _, k := range batch.OperationKinds() {
		check("batch_operations "+k.Name, k.Params())
	}
	for _, k := range batch.ActionKinds() {
		check("batch_operations step "+k.Name, k.Params())
	}
	for name := range covered {
		t.Errorf("%s has a row but does not exist", name)
	}
}
