package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestSearchTakesWhatBuiltInToolsSend(t *testing.T) {
	h := newHarness(t, files{
		".gitignore": "out\n", "out": "hit\n", "b.py": "HIT\n", "c.js": "hit\n",
		"a.rs": "1\n2\nhit\n4\n5\n6\nhit\n8\n9\n",
	})
	for args, want := range map[string]string{
		`output_mode:'content',type:'rust'`:                      "a.rs\n3:hit\n7:hit",
		`output_mode:'files_with_matches','-i':true,'-n':true`:   "\na.rs\nb.py\nc.js",
		`outputMode:'count',glob:'*.js *.py','-i':true`:          "\nb.py: found 1 match at lines 1\nc.js: found 1 match at lines 1",
		`'-i':true,include_pattern:'*.py'`:                       "b.py\n1:HIT",
		`glob:'*.js'`:                                            "c.js\n1:hit",
		`type:'rust','-A':1`:                                     "a.rs\n3:hit\n4-4\n--\n7:hit\n8-8",
		`type:'rust','-B':2`:                                     "a.rs\n1-1\n2-2\n3:hit\n--\n5-5\n6-6\n7:hit",
		`type:'rust','-C':1,'-B':0,context_lines:null`:           "a.rs\n3:hit\n4-4\n--\n7:hit\n8-8",
		`type:'rust',offset:1,'-B':1,max_results:0,head_limit:5`: "a.rs\n6-6\n7:hit\n\nShowing lines 2-2 of 2.",
		`names_only:true,respect_git_ignore:false,dir_path:'.'`:  "\na.rs\nc.js\nout",
		`names_only:false,max_matches_per_file:1`:                "a.rs\n3:hit\n\nc.js\n1:hit",
		`total_max_matches:1,wait_for_previous:true`:             "a.rs\n3:hit\n\nShowing lines 1-1 of 3. Narrow the search, or repeat it with cursor:\"a.rs:7\" for more.",
	} {
		if got := h.ok("search_files", `{pattern:'hit',`+args+`}`).Text; !strings.HasSuffix(got, want) {
			t.Errorf("%s gives\n%s\nwant it to end with\n%s", args, got, want)
		}
	}
	h.ok("search_files", `{pattern:'hit',type:'rust','-B':3,output_format:'json'}`, `"context":["1","2"],"context_start":1`)
	h.ok("search_files", `{pattern:'c.js',include_content:false,head_limit:5}`, "1 file by name")
	h.ok("search_files", `{pattern:'1.*9',multiline:true}`, "(?s)")
	h.fails("search_files", `{pattern:'hit',type:'rs2'}`, `no type "rs2"`)
	h.fails("search_files", `{pattern:'hit','-i':true,case_sensitive:true}`, `"-i" stands for case_sensitive`)
}

func TestUbiSearchTakesWhatBuiltInToolsSend(t *testing.T) {
	h := newHarness(t, files{".ignore": "out\n", "out": "kept\n", "b.py": "HIT\n", "c.js": "hit\n", "latin": "gr\xf6\xdfe\n"})
	h.ok("ubi_search_code", `{pattern:'hit',output_mode:'content','-i':true,'-n':true,glob:'*.py',head_limit:5}`, "b.py", "!c.js")
	h.ok("ubi_search_code", `{pattern:'kept'}`, "include_ignored:true", "case_sensitive:false")
	h.ok("ubi_search_code", `{pattern:'kept',respect_git_ignore:false}`, `"total_matches":1`)
	h.ok("ubi_search_code", `{pattern:'größe'}`, "name the charset")
	h.ok("ubi_search_code", `{pattern:'größe',encoding:'latin1'}`, `"content":"größe"`)
}

func TestChangesTakeWhatBuiltInToolsSend(t *testing.T) {
	h := newHarness(t, files{"f": "a a\n"})
	h.ok("edit_file", `{filePath:'f',oldString:'a',newString:'x',replaceAll:true,dryRun:true}`)
	h.ok("edit_file", `{file_path:'f',instruction:'why',old_string:'a',new_string:'b',allow_multiple:true}`)
	h.ok("project_replace", `{dir_path:'.',old_string:'B',new_string:'c','-i':true}`)
	h.ok("batch_operations", `{requestJson:{operations:[{type:'write',filePath:'g',content:'d'}]}}`)
	h.ok("read_file", `{filePath:'f',offset:1,limit:1,allow_large:false}`, "c c\n")
	h.wantTree(files{"f": "c c\n", "g": "d"})
}

// opencode cuts a reply at 2,000 lines, and Codex measures one as JSON.
func TestPagesFitEveryClient(t *testing.T) {
	h := newHarness(t, files{"f": numberedLines(1, 2500), "g": strings.Repeat("x\n", 1200), "quotes": strings.Repeat(strings.Repeat(`"`, 60)+"\n", 900)})
	for _, c := range []struct{ tool, args, next string }{
		{"read_file", `{path:'f'}`, "continue with start_line:"},
		{"read_file", `{paths:['g','g','g']}`, "Out of room after 2 of 3"},
		{"read_file", `{path:'quotes'}`, "continue with start_line:"},
		{"read_file", `{paths:['quotes:1-200','quotes']}`, "continue with start_line:"},
		{"search_files", `{path:'f',pattern:'[05]$',context_lines:4,max_results:1000}`, "cursor:"},
		{"search_files", `{path:'f',pattern:'line 1[23]00$',context_lines:1000}`, "cursor:"},
	} {
		reply := h.ok(c.tool, c.args, c.next)
		if lines, size := strings.Count(reply.Text, "\n")+1, len(fmt.Sprintf("%q", reply.Text)); lines > 2000 || size > 36_000 {
			t.Errorf("%s gives %d lines, and %d bytes once quoted", c.args, lines, size)
		}
	}
}
