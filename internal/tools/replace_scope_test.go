package tools

import (
	"strings"
	"testing"
)

// foreignTree holds one source file, among others that a change to many must leave alone.
var foreignTree = files{
	"a.txt": "old\n", "doc": "%PDF-1.4 old\n", "data.bin": "old\n", ".gitattributes": "*.bin binary\n",
	".svn/pristine/a.txt": "old\n", ".sl/a.txt": "old\n", "CVS/Entries": "old\n",
	"bare/HEAD": "old\n", "bare/objects/a.txt": "old\n", "bare/refs/x": "\n",
	"bare/worktrees/x/commondir": "../..\n", "trees/x/.git": "gitdir: ../../bare/worktrees/x\n", "trees/x/a.txt": "old\n",
}

func TestChangesToManyFilesKeepToSourceText(t *testing.T) {
	const pipeline = `{"name":"p","steps":[{"id":"s","action":"search","params":{"pattern":"old"}},
		{"id":"e","action":"edit","input_from":"s","params":{"old_text":"old","new_text":"new"}}]}`
	for tool, args := range map[string]any{
		"project_replace":  `{find:"old",replace:"new",include_ignored:true}`,
		"batch_operations": map[string]any{"pipeline_json": pipeline},
	} {
		h := newHarness(t, foreignTree)
		want := h.snapshot()
		want["a.txt"] = "new\n"
		h.ok(tool, args, "2 PDFs or files with git's binary attribute", "3 files of a version control store", "linked worktree")
		h.wantTree(want)
	}

	h := newHarness(t, foreignTree)
	want := h.snapshot()
	h.ok("batch_operations", map[string]any{"rename_json": `{"path":".","mode":"find_replace","find":"a.txt","replace":"b.txt","recursive":true}`}, "linked worktree")
	delete(want, "a.txt")
	want["b.txt"] = "old\n"
	h.wantTree(want)

	h.ok("search_files", `{pattern:"old"}`, "linked worktree", "!trees/x/", "!.svn")
	h.ok("project_replace", `{path:".svn",find:"old",replace:"new"}`, "0 replacements")
	for _, path := range []string{"doc", "data.bin", "trees/x"} {
		h.ok("project_replace", `{path:"`+path+`",find:"old",replace:"new"}`, "Applied 1 replacement")
	}
}

func TestNoChangeSplitsATwoByteCharacter(t *testing.T) {
	for _, call := range [][2]string{
		{"project_replace", `{find:"\\",replace:"/"`},
		{"edit_file", `{path:"f",old_text:"\\",new_text:"/",replace_all:true`},
	} {
		h := newHarness(t, files{"f": "\x95\x5c\\n"})
		h.fails(call[0], call[1]+"}", "split a character", "encoding:")
		h.ok(call[0], call[1]+`,encoding:"shift_jis"}`)
		h.wantFile("f", "\x95\x5c/n")

		const run = "\x1b$B%\\\x1b(B" // ボ in ISO-2022-JP
		h = newHarness(t, files{"f": "\\" + run + "\\"})
		h.fails(call[0], call[1]+"}", "split a character", "encoding:")
		h.ok(call[0], call[1]+`,encoding:"iso-2022-jp"}`)
		h.wantFile("f", "/"+run+"/")

		const plain = "\x1b$BI=\x1b(B" // 表, which holds no backslash
		h = newHarness(t, files{"f": "\\" + plain + "\\" + plain + "\n\\"})
		h.ok(call[0], call[1]+"}")
		h.wantFile("f", "/"+plain+"/"+plain+"\n/")
	}
}

func TestNamedCharsetLeavesUTF8Valid(t *testing.T) {
	long := strings.Repeat("plain\n", 50_000)
	h := newHarness(t, files{"latin": "gr\xf6\xdfe=1", "utf8": "größe=1", "long": long + "größe=1"})
	h.ok("project_replace", `{find:"1",replace:"fünf",encoding:"latin1"}`, "3 files")
	h.ok("project_replace", `{find:"größe",replace:"maß",encoding:"latin1"}`, "3 files")
	h.ok("edit_file", `{path:"utf8",old_text:"=",new_text:"×",encoding:"latin1"}`)
	h.wantTree(files{"latin": "ma\xdf=f\xfcnf", "utf8": "maß×fünf", "long": long + "maß=fünf"})
}

func TestExcludedPathThatExistsIsThatPath(t *testing.T) {
	for _, dir := range []string{"t/{{app}}", "t/{a,b}", "t/[id]", "!t", "t/{"} {
		h := newHarness(t, files{dir + "/f": "old", "t/app/f": "old", "t/a/f": "old"})
		h.ok("project_replace", map[string]any{"find": "old", "replace": "new", "exclude_paths": []string{dir}})
		h.wantFile(dir+"/f", "old")
		h.wantFile("t/app/f", "new")
		h.wantFile("t/a/f", "new")
	}
}
