package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

const everyOperation = `{type:"create_dir",path:"new/deep"}, {type:"write",path:"new/w",content:"1\n2\n3\n"},
	{type:"edit",path:"run.sh",find:"b",replace:"X"}, {type:"move",source:"dir",destination:"new/dir"},
	{type:"search_and_replace",path:"new/dir/crlf",old_text:"p",new_text:"p\nz"}, {type:"copy",source:"new/dir/crlf",destination:"copy"},
	{type:"extract",source:"new/w",destination:"copy",start_line:2,end_line:9,append:true}, {type:"delete",path:"gone"}`

var operationTree = files{"run.sh": "a b c", "dir/crlf": "p\r\np", "gone": "bye\n"}

func TestBatchIsOneUndoStep(t *testing.T) {
	h := newHarness(t, operationTree, func(s *tool.Settings) { s.AutoOCC = "block" })
	before := h.snapshot()
	h.ok("read_file", `{path:"run.sh"}`)
	h.ok("batch_operations", map[string]string{"request_json": "{operations:[" + everyOperation + "]}"}, "8 of 8 operations succeeded", "backup_id", "gone, SD-ID sd-")
	h.wantTree(files{
		"run.sh": "a X c", "new/": "", "new/deep/": "", "new/w": "1\n", "new/dir/": "",
		"new/dir/crlf": "p\r\nz\r\np\r\nz", "copy": "p\r\nz\r\np\r\nz\r\n2\r\n3\r\n",
	})
	h.ok("edit_file", `{path:"run.sh",old_text:"X",new_text:"Y",dry_run:true}`)
	h.undoLast()
	h.wantTree(before)
}

func TestBatchFailingLastChangesNothing(t *testing.T) {
	h := newHarness(t, operationTree)
	if err := os.Chmod(h.path("run.sh"), 0o750); err != nil {
		t.Fatal(err)
	}
	before := h.snapshot()
	info, _ := os.Stat(h.path("run.sh"))
	for last, want := range map[string]string{
		`type:"edit",path:"run.sh",old_text:"b",new_text:"c"`:                            "old_text not found",
		`type:"edit",path:"copy",old_text:"z",new_text:"c"`:                              "replace_all",
		`type:"edit",path:"run.sh",old_text:"a"`:                                         "new_text is missing",
		`type:"write",path:"run.sh"`:                                                     "content is missing",
		`type:"copy",source:"copy",destination:"run.sh"`:                                 "overwrite:true",
		`type:"move",source:"gone",destination:"x"`:                                      "gone",
		`type:"delete",path:"./"`:                                                        "cannot be moved or deleted",
		`type:"delete",path:"run.sh",start_line:1`:                                       `unknown parameter "start_line"`,
		`type:"write",path:"../x",content:""`:                                            "access denied",
		`type:"remove",path:"run.sh"`:                                                    "not one of",
		`type:"extract",source:"copy",destination:"./copy",start_line:1,end_line:1`:      "one file",
		`type:"extract",source:"copy",destination:".git/config",start_line:1,end_line:1`: "access denied",
	} {
		h.fails("batch_operations", "{request_json:{operations:["+everyOperation+",{"+last+"}]}}", "operations[8]", want, "Nothing was written")
		h.wantTree(before)
	}
	if now, _ := os.Stat(h.path("run.sh")); !os.SameFile(now, info) || now.Mode() != info.Mode() {
		t.Error("run.sh is not the file that it was")
	}
}

func TestBatchThatIsNotAtomic(t *testing.T) {
	const operations = `operations:[{type:"write",path:"a",content:"1"},
		{type:"extract",source:"src",destination:"dir",start_line:1,end_line:1}, {type:"write",path:"b",content:"2"}]`
	h := newHarness(t, files{"src": "kept\n", "dir/": ""})
	h.fails("batch_operations", `{request_json:{atomic:false,stop_on_error:true,`+operations+`}}`, "1 of 3 operations succeeded", "backup_id", "!Nothing was written")
	h.wantTree(files{"src": "kept\n", "dir/": "", "a": "1"})
	h.fails("batch_operations", `{request_json:{atomic:false,`+operations+`}}`, "2 of 3", "1 extract FAILED")
	h.wantTree(files{"src": "kept\n", "dir/": "", "a": "1", "b": "2"})
}

func TestExtractKeepsBytes(t *testing.T) {
	h := newHarness(t, files{"latin": "a\r\ngr\xfcn\r\nb\r\n", "unicode": "é\n"})
	extract := `{request_json:{operations:[{type:"extract",source:"latin",start_line:2,end_line:2,append:true,destination:%q}]}}`
	h.fails("batch_operations", fmt.Sprintf(extract, "unicode"), "mix two encodings")
	h.ok("batch_operations", fmt.Sprintf(extract, "new"))
	h.wantTree(files{"latin": "a\r\nb\r\n", "new": "gr\xfcn\r\n", "unicode": "é\n"})
}

func TestBatchDryRunAtAnyDepth(t *testing.T) {
	h := newHarness(t, operationTree)
	before := h.snapshot()
	// Each # is a place for the flag.
	for _, call := range []string{
		`{#request_json:{#operations:[` + everyOperation + `,{#type:"write",path:"x",content:"",options:{#}},{#type:"edit",path:"run.sh",old_text:"X",new_text:""},{#type:"delete",path:"x"}]}}`,
		`{#pipeline_json:{#steps:[{#action:"copy",params:{#files:"run.sh",destination:"to"}},{action:"multi_edit",input_from:"step-0",params:{#edits:[{#old_text:"a",new_text:""}]}}]}}`,
		`{#rename_json:{#path:".",mode:"to_uppercase"}}`,
	} {
		parts := strings.Split(call, "#")
		for i := 1; i < len(parts); i++ {
			for _, flag := range []string{"dry_run:true,", `preview:"true",`} {
				h.ok("batch_operations", strings.Join(parts[:i], "")+flag+strings.Join(parts[i:], ""), "Dry run, nothing was written")
			}
		}
	}
	h.ok("batch_operations", `{request_json:{validate_only:true,operations:[`+everyOperation+`]}}`, "Dry run")
	h.fails("batch_operations", `{}`, "exactly one")
	h.wantTree(before)
	if _, err := os.Stat(h.settings.StateDir); err == nil {
		t.Error("a dry run made the store")
	}
}

func TestRenameModes(t *testing.T) {
	for _, test := range [][3]string{
		{"Old.txt x.OLD", `mode:"find_replace",find:"old",replace:"$1"`, "$1.txt x.$1"},
		{"a aa aaa", `mode:"add_prefix",prefix:"a"`, "aa aaa aaaa"},
		{".env a.tar.gz", `mode:"add_suffix",suffix:"_1"`, ".env_1 a.tar_1.gz"},
		{"a b", `mode:"number_files",start_number:9,padding:2`, "09_a 10_b"},
		{"a-b b-a", `mode:"regex_rename",pattern:"(.)-(.)",replace:"$2-$1"`, "b-a a-b"},
		{"a.js b.css c", `mode:"change_extension",extension:".ts",file_pattern:"[ac]*"`, "a.ts b.css c.ts"},
		{"É.TXT D/B", `mode:"to_lowercase"`, "é.txt D/B"},
		{"a.txt d/b", `mode:"to_uppercase",recursive:true`, "A.TXT d/B"},
	} {
		tree, want, now := files{}, files{}, strings.Fields(test[2])
		for i, name := range strings.Fields(test[0]) {
			tree[name], want[now[i]] = name, name
			if dir, _, ok := strings.Cut(name, "/"); ok {
				want[dir+"/"] = ""
			}
		}
		h := newHarness(t, tree)
		before := h.snapshot()
		h.ok("batch_operations", `{rename_json:{path:".",`+test[1]+`}}`, "backup_id")
		h.wantTree(want)
		h.undoLast()
		h.wantTree(before)
	}
}

func TestRenameConflicts(t *testing.T) {
	h := newHarness(t, files{"a1": "", "a2": "", "b1": "", "b": "", "c1": "", ".git/1": ""})
	before := h.snapshot()
	for args, want := range map[string]string{
		`mode:"regex_rename",pattern:"\\d",replace:""`:     "2 conflicts",
		`mode:"add_prefix",prefix:"../"`:                   "not a name",
		`mode:"find_replace",find:"c1",replace:""`:         "not a name",
		`mode:"find_replace",find:"c1"`:                    "needs replace",
		`mode:"regex_rename",pattern:"(c)",replace:"$1_x"`: "${1}_x",
		`mode:"add_suffix"`:                                "needs suffix",
	} {
		h.fails("batch_operations", `{rename_json:{path:".",recursive:true,`+args+`}}`, want)
	}
	h.wantTree(before)
}

func TestExtractNamesTheFilesThatItBreaks(t *testing.T) {
	h := newHarness(t, files{"a.json": "[\n1\n]\n", "b.json": "[]\n"})
	h.ok("batch_operations", `{request_json:{operations:[{type:'extract',source:'a.json',destination:'b.json',start_line:1,end_line:1,append:true}]}}`,
		"\na.json: Warning", "\nb.json: Warning", "no longer parses")
}

func TestBatchChecksSyntaxAfterTheLastEditOfAFile(t *testing.T) {
	const edits = `{request_json:{operations:[{type:'edit',path:'a.json',old_text:'1',new_text:'2'},{type:'edit',path:'a.json',old_text:'2',new_text:'3,'},` +
		`{type:'edit',path:'a.json',old_text:'3,',new_text:'%s'}]}}`
	h := newHarness(t, files{"a.json": "[1]\n"})
	h.ok("batch_operations", fmt.Sprintf(edits, "1"), "!no longer parses")
	h.ok("batch_operations", fmt.Sprintf(edits, "1,"), "a.json: Warning", "no longer parses")
}

func TestBatchRefusesToRewriteAFileTooOften(t *testing.T) {
	h := newHarness(t, files{"f": strings.Repeat("1234567\n", 1<<17)})
	// The first operation would fail, so a missing limit shows at once.
	extracts := strings.Repeat(`{type:'extract',source:'f',destination:'f',start_line:1,end_line:1},`, 1026)
	h.fails("batch_operations", `{request_json:{operations:[`+strings.TrimSuffix(extracts, ",")+`]}}`, "limit of 1 GiB", "at most 1025")

	// A destination counts too, however it is spelled.
	h.write("small", "1\n")
	extracts = strings.Repeat(`{type:'extract',source:'small',destination:'f',start_line:1,end_line:1},{type:'extract',source:'small',destination:'./f',start_line:1,end_line:1},`, 513)
	h.fails("batch_operations", `{request_json:{operations:[`+strings.TrimSuffix(extracts, ",")+`]}}`, "1026 operations would each rewrite f")
}

func TestLineNumbersOutlastOtherChangesOfABatch(t *testing.T) {
	const deleteLine = `{type:'edit',path:'f',mode:'delete_range',start_line:%[1]d,end_line:%[1]d}`
	const extract = `{type:'extract',source:'%s',destination:'f',start_line:1,end_line:1,append:true}`
	for between, want := range map[string]string{
		fmt.Sprintf(extract, "latin1"):                "b\nd\n\xe4\n",
		fmt.Sprintf(extract, "private"):               "b\nd\nsecret\n",
		`{type:'write',path:'f',content:'b\nc\nd\n'}`: "b\nc\n", // The numbers are then those of what was written.
	} {
		h := newHarness(t, files{"f": "a\nb\nc\nd\n", "latin1": "\xe4\n", "private": "secret\n"})
		if err := os.Chmod(h.path("private"), 0o600); err != nil {
			t.Fatal(err)
		}
		h.ok("batch_operations", `{request_json:{operations:[`+fmt.Sprintf(deleteLine, 1)+","+between+","+fmt.Sprintf(deleteLine, 3)+`]}}`)
		h.wantFile("f", want)
	}
}
