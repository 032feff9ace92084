package tools

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"fsu/edit"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

type arguments = map[string]any

func (h *harness) editFile(args any, want ...string) write.EditReply {
	h.t.Helper()
	return h.ok("edit_file", args, want...).Structured.(write.EditReply)
}

func hashOf(content string) string { return edit.Sum([]byte(content)).String() }

func TestEditChangesOnlyWhatWasAsked(t *testing.T) {
	for _, c := range []struct{ old, args, want string }{
		{"# gr\xfcn\nmax=4\n", `old_text:'max=4',new_text:'max=5'`, "# gr\xfcn\nmax=5\n"},
		{"# gr\xfcn\nmax=4\n", `old_text:'gr\ufffdn\nmax=4',new_text:'gr\ufffdn\nmax=5'`, "# gr\xfcn\nmax=5\n"},
		{"gr\xfcn\n", `old_text:'grün',new_text:'weiß',encoding:'latin1'`, "wei\xdf\n"},
		{"\xff\xfea\x00\r\x00\n\x00", `old_text:'a',new_text:'é\nb'`, "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		{"up\r\ndown\r\n", `old_str:'up\ndown',new_str:'in\nout'`, "in\r\nout\r\n"},
		{"p\r\nq\r\nr\n", `old_string:'p',new_string:'p\nz'`, "p\r\nz\r\nq\r\nr\n"},
		{"\uFEFFa\nb\n", `mode:'replace_range',start_line:1,end_line:1,new_text:'x'`, "\uFEFFx\nb\n"},
		{"kill PID\n", `old_text:'PID',new_text:'$$ ${1} $0'`, "kill $$ ${1} $0\n"},
		{"kill PID\n", `mode:'search_replace',pattern:'pid',replacement:'$$ ${1} $0',case_sensitive:false`, "kill $$ ${1} $0\n"},
		{"x X\n", `mode:'search_replace',pattern:'x',new_text:'a\\nb',replacement:''`, "a\\nb X\n"},
		{"log log", `old_text:'log',new_text:'catalog',replace_all:'true'`, "catalog catalog"},
		{"x x x", `old_text:'x',new_text:'',occurrence:'-1'`, "x x "},
		{"a.c abc a.c", `old_text:'a.c',new_text:'y',occurrence:2`, "a.c abc y"},
		{"café caf", `old_text:'caf',new_text:'bar',whole_word:true`, "café bar"},
		{"all:\n\tcc m.c\n", `old_text:'    cc m.c',new_text:'    cc n.c',tolerant_whitespace:true`, "all:\n\tcc n.c\n"},
		{"one\ntwo three\n", `old_text:'one\ntwo',new_text:'1\n2'`, "1\n2 three\n"},
		{"a\nb\n", `old_text:'a\n',new_text:'x'`, "x\nb\n"},
		{"a\nb\n", `old_text:'a\n',new_text:''`, "b\n"},
		{"[1]", `old_text:'[1]',new_text:'{"a":1,}'`, `{"a":1,}`},
		{"a=1 b=2", `mode:'regex',pattern:'(\\w)=(\\d)',replacement:'$2=$1'`, "1=a 2=b"},
		{"aaa", `mode:'regex',patterns_json:'[{pattern:"a",replacement:"b",limit:2},{pattern:"z",replacement:""},{pattern:"ba",replacement:"c"}]'`, "bc"},
		{"a\nb\nc\n", `mode:'delete_range',start_line:2,end_line:9,new_text:'',old_text:'',occurrence:0`, "a\n"},
		{"a\nb\n", `mode:'insert',anchor:'b',position:'before',new_text:'x'`, "a\nx\nb\n"},
	} {
		h := newHarness(t, files{"f": c.old})
		h.fails("edit_file", `{path:'f',expected_hash:'`+hashOf("other")+`',`+c.args+`}`, "stale edit: file content changed since read")
		dry := h.editFile(`{path:'f',dry_run:true,`+c.args+`}`, "Dry run", "@@")
		if got := h.snapshot(); !maps.Equal(got, files{"f": c.old}) || dry.ContentHash != hashOf(c.old) || dry.BackupID != "" {
			t.Errorf("a dry run of %s left %q and gave %+v", c.args, got, dry)
		}
		real := h.editFile(`{path:'f',`+c.args+`}`, "Edited f", hashOf(c.want))
		if got := h.snapshot(); !maps.Equal(got, files{"f": c.want}) || real.ContentHash != hashOf(c.want) || real.BackupID == "" {
			t.Errorf("%s on %q left %q, want %q; %+v", c.args, c.old, got, c.want, real)
		}
	}
}

func TestEditRefusals(t *testing.T) {
	for _, c := range []struct{ old, args, want string }{
		{"x\nx\n", `old_text:'x',new_text:'y'`, "found 2 times, at lines 1, 2"},
		{"x x", `old_text:'x',new_text:'y',expected_count:3`, "expected count is 3"},
		{"if ok {\n\tsave()\n}", `old_text:'if ok {\n\twipe()\n}',new_text:''`, `file:  "\tsave()"`},
		{"all:\n\tcc m.c\n", `old_text:'    cc m.c',new_text:'    cc n.c'`, "tolerant_whitespace"},
		{"one\ntwo\n", `old_text:'one\\ntwo',new_text:''`, "only once"},
		{"abc", `mode:'search_replace',pattern:'z',replacement:''`, "old_text not found"},
		{"abc", `patterns_json:[{pattern:'z',replacement:''}]`, "pattern not found"},
		{"abc", `old_text:'a'`, "new_text is missing"},
		{"abc", `old_text:'',new_text:'x'`, "write_file"},
		{"abc", `oldStrong:'a',new_text:'x'`, "oldStrong"},
		{"abc", `old_text:'a',new_text:'x',mode:'swap'`, "search_replace"},
		{"abc", `old_text:'a',new_text:'x',start_line:1`, "leave out start_line"},
		{"abc", `mode:'delete_range',start_line:1`, "both"},
		{"abc", `mode:'delete_range',start_line:2,end_line:2`, "past the end"},
		{"abc", `mode:'regex',pattern:'(a)',replacement:'$1x'`, "1x"},
		{"abc", `mode:'regex',pattern:'(a',replacement:''`, "(a"},
		{"abc", `old_text:'a',new_text:'x',expected_hash:'811c9dc5'`, "stale edit"},
		{"\xfc a", `old_text:'a',new_text:'é'`, "mix two encodings"},
		{"\xfc a", `old_text:'a',new_text:'€',encoding:'latin1'`, "U+20AC"},
		{"\xff\xfe\x00\x00a\x00\x00\x00", `old_text:'a',new_text:'bc'`, "binary"},
		{"a\nb\n", `old_text:'  1| a',new_text:''`, "line numbers"},
		{"\x89PNG\x00", `old_text:'PNG',new_text:'GIF'`, "binary"},
	} {
		h := newHarness(t, files{"f": c.old})
		h.fails("edit_file", `{path:'f',`+c.args+`}`, c.want, "Nothing was written")
		h.wantFile("f", c.old)
	}
	h := newHarness(t, files{"d/f": "a", ".git/config": "a", "../secret": "a"})
	for path, want := range map[string]string{"d": "project_replace", "d/F": "d/f", ".git/config": "git", "../secret": "outside"} {
		if _, err := os.Stat(h.path("d/F")); path != "d/F" || err != nil {
			h.fails("edit_file", arguments{"path": path, "old_text": "a", "new_text": "b"}, want)
		}
	}
}

func TestEditRefusesAHugeFileUnread(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("truncation does not make a sparse file")
	}
	h := newHarness(t, files{"f": "a"})
	if err := os.Truncate(h.path("f"), edit.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	h.fails("edit_file", `{path:'f',old_text:'a',new_text:'b'}`, "up to 1.0 GiB")
}

func TestRewriteGuard(t *testing.T) {
	header, whole := numberedLines(1, 15), numberedLines(1, 150)
	for tool, args := range map[string]arguments{
		"edit_file":  {"path": "f", "old_text": header, "new_text": whole, "force": true},
		"multi_edit": {"path": "f", "edits_json": []arguments{{"start_line": 1, "end_line": 15, "new_text": whole}}},
	} {
		h := newHarness(t, files{"f": whole})
		h.fails(tool, args, "accidental rewrite blocked", "write_file")
		args["allow_rewrite"] = true
		h.ok(tool, args, "backup_id")
		h.wantFile("f", whole+numberedLines(16, 150))
	}
}

func TestEditReportsRisk(t *testing.T) {
	for _, c := range []struct {
		touched, times int
		want           []string
	}{
		{10, 3, []string{"3 replacements", "!Risk"}},
		{300, 1, []string{"MEDIUM", "!VERIFY"}},
		{1, 50, []string{"MEDIUM", "!VERIFY"}},
		{1, 100, []string{"HIGH", "VERIFY"}},
		{950, 1, []string{"CRITICAL", "VERIFY"}},
	} {
		old := strings.Repeat("a", c.touched)
		h := newHarness(t, files{"f": fmt.Sprintf("%-1000s", strings.Repeat(old+" ", c.times))})
		got := h.editFile(arguments{"path": "f", "old_text": old, "new_text": "b", "replace_all": true}, c.want...)
		if got.Replacements != c.times || (got.RiskWarning == "") != (c.touched == 10) || (got.Integrity == "OK") != (c.want[1] == "VERIFY") {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestEditWarnsOfBrokenSyntax(t *testing.T) {
	h := newHarness(t, exampleTree)
	h.editFile(`{path:'config.json',old_text:'8080',new_text:'80'}`, "!parse")
	if got := h.editFile(`{path:'config.json',old_text:'80,',new_text:'80'}`, "no longer parses: line 3"); got.StructureWarning == "" {
		t.Errorf("%+v", got)
	}
	h.editFile(`{path:'config.json',old_text:'false',new_text:'true'}`, "!parse")
	h.editFile(`{path:'cart/cart.go',old_text:'\t}\n',new_text:''}`, "no longer parses")
}

func TestEditRepliesAreBounded(t *testing.T) {
	side := strings.Repeat("x", 5<<19)
	h := newHarness(t, files{"long": side + "old" + side, "many": numberedLines(1, 30000)})
	if got := h.editFile(`{path:'long',old_text:'old',new_text:'new',diff_format:'full'}`, "xnewx"); len(got.Message) > 1000 {
		t.Errorf("the reply has %d bytes", len(got.Message))
	}
	h.fails("edit_file", `{path:'many',old_text:'line',new_text:'row'}`, "found 30000 times", "![Cut")
	h.editFile(`{path:'many',old_text:'line',new_text:'row',replace_all:true,diff_format:'full'}`, "30000 replacements", "+30000 -30000", "diff cut", "VERIFY", "![Cut")
}

func TestEditThatChangesNothingWritesNothing(t *testing.T) {
	h := newHarness(t, files{"f": "a\r\nb\r\n"})
	if got := h.editFile(`{path:'f',old_text:'a\nb',new_text:'a\nb'}`, "No change"); got.BackupID != "" || got.ContentHash != hashOf("a\r\nb\r\n") {
		t.Errorf("%+v", got)
	}
}

func TestEditKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	h := newHarness(t, files{"script": "a", "private": "a", "hard": "a", "target": "a"})
	modes := map[string]fs.FileMode{"script": 0o750, "private": 0o600}
	for name, mode := range modes {
		if err := os.Chmod(h.path(name), mode); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link(h.path("hard"), h.path("twin")); err != nil {
		t.Fatal(err)
	}
	h.symlink("target", "soft")
	for _, name := range []string{"script", "private", "hard", "soft"} {
		h.editFile(arguments{"path": name, "old_text": "a", "new_text": "b"})
		h.ok("write_file", arguments{"path": name, "content": "c"})
	}
	want := files{"script": "c", "private": "c", "hard": "c", "twin": "c", "target": "c", "soft": fs.ModeSymlink.String()}
	if got := h.snapshot(); !maps.Equal(got, want) {
		t.Errorf("the tree is %q", got)
	}
	for name, mode := range modes {
		if info, err := os.Stat(h.path(name)); err != nil || info.Mode() != mode {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
}

func autoOCC(mode string) func(*tool.Settings) { return func(s *tool.Settings) { s.AutoOCC = mode } }

func TestAutoOCC(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"edit_file", `{path:'f',old_text:'a=1',new_text:'a=3'}`, "a=3\nb=2\n"},
		{"multi_edit", `{path:'./f',edits_json:[{old_text:'a=1',new_text:'a=3'}]}`, "a=3\nb=2\n"},
		{"write_file", `{path:'f',content:'a=3\n'}`, "a=3\n"},
	} {
		for mode, notice := range map[string]string{"warn": "changed on disk", "off": "!changed on disk", "block": "!changed on disk"} {
			h := newHarness(t, files{"f": "a=1\n"}, autoOCC(mode))
			h.ok("read_file", `{path:'f',head:1}`)
			h.write("f", "a=1\nb=2\n")
			if mode == "warn" && c.tool == "write_file" {
				notice = "!changed on disk"
			}
			if mode != "off" && notice[0] == '!' {
				h.fails(c.tool, c.args, "stale edit: file content changed since read")
				h.wantFile("f", "a=1\nb=2\n")
				h.ok("read_file", `{paths:['f']}`)
			}
			h.ok(c.tool, `{dry_run:true,`+c.args[1:], notice)
			h.ok(c.tool, c.args, notice)
			h.wantFile("f", c.want)
			h.editFile(`{path:'f',old_text:'a=3',new_text:'a=4'}`, "!changed on disk")
		}
	}
}

func TestChainedHashes(t *testing.T) {
	h := newHarness(t, files{"f": "0"})
	hash, backup := h.readFile(`{path:'f'}`).ContentHash, ""
	for i := range 3 {
		args := arguments{"path": "f", "old_text": fmt.Sprint(i), "new_text": fmt.Sprint(i + 1), "expected_hash": hash}
		got := h.editFile(args)
		if got.ParentBackupID != backup {
			t.Errorf("the parent of edit %d is %q, want %q", i, got.ParentBackupID, backup)
		}
		hash, backup = got.ContentHash, got.BackupID
		h.fails("edit_file", args, "stale edit")
	}
	h.wantFile("f", "3")
}

func TestEditThroughAHardLinkIsNoOutsideChange(t *testing.T) {
	h := newHarness(t, files{"f": "a"}, autoOCC("block"))
	if err := os.Link(h.path("f"), h.path("twin")); err != nil {
		t.Skip(err)
	}
	h.editFile(`{path:'f',old_text:'a',new_text:'b'}`)
	h.editFile(`{path:'twin',old_text:'b',new_text:'c'}`)
	h.editFile(`{path:'f',old_text:'c',new_text:'d'}`)
	h.wantFile("twin", "d")
}

// Under block, a baseline that lagged behind the session's own writes would refuse some.
func TestOwnParallelEditsAreNotOutsideChanges(t *testing.T) {
	h := newHarness(t, files{"d/f": numberedLines(1, 20)}, autoOCC("block"))
	var group sync.WaitGroup
	for i := range 20 {
		path := []string{"d/f", "./d/../d/f", filepath.Join(h.dir, "d", "f")}[i%3]
		group.Go(func() {
			h.call("read_file", arguments{"path": path})
			reply := h.call("edit_file", arguments{"path": path, "old_text": fmt.Sprintf("line %d\n", i+1), "new_text": fmt.Sprintf("row %d\n", i+1)})
			if reply.IsError {
				t.Error(reply.Text)
			}
		})
	}
	group.Wait()
	h.wantFile("d/f", strings.ReplaceAll(numberedLines(1, 20), "line", "row"))
}

func TestMultiEdit(t *testing.T) {
	const old = "a\nb\nc\nd\ne\nf\n"
	for edits, want := range map[string]string{
		`[{old_text:"a",new_text:"x"},{old_string:"x\nb",new_string:"y"}]`:                                       "y\nc\nd\ne\nf\n",
		"[{\"old_str\":\"a\nb\",\"new_str\":\"1,]\t2\"},]":                                                       "1,]\t2\nc\nd\ne\nf\n",
		`[{start_line:1,end_line:2,new_text:""},{mode:"delete_range",start_line:5,end_line:5}]`:                  "c\nd\nf\n",
		`[{old_text:"a",new_text:"1\n2"},{start_line:2,end_line:5,new_text:"x"},{old_text:"a",new_text:"1\n2"}]`: "1\n2\nx\nf\n",
	} {
		h := newHarness(t, files{"f": old})
		h.ok("multi_edit", arguments{"path": "f", "edits_json": edits, "preview": true}, "Dry run")
		h.wantFile("f", old)
		h.ok("multi_edit", arguments{"path": "f", "edits_json": edits}, hashOf(want))
		h.wantFile("f", want)
	}
	for edits, want := range map[string]string{
		`[{old_text:"a",new_text:"x"},{old_text:"zzz",new_text:"b"}]`:                   "edit 2 of 2: old_text not found",
		`[{old_text:"a",new_text:"b"},{old_text:"b",new_text:"c"}]`:                     "found 2 times",
		`[{start_line:1,end_line:3,new_text:""},{start_line:3,end_line:4,new_text:""}]`: "overlap",
		`[{oldStrong:"a",new_text:"x"}]`:                                                "oldStrong",
		`[{old_text:"a"}]`:                                                              "new_text is missing",
		`[]`:                                                                            "edits_json",
	} {
		h := newHarness(t, files{"f": old})
		h.fails("multi_edit", arguments{"path": "f", "edits_json": edits}, want, "Nothing was written")
		h.wantFile("f", old)
	}
	h := newHarness(t, files{"f": old})
	h.ok("multi_edit", `{path:'f',edits_json:'[{old_text:"a",new_text:"x"},{old_text:"b",new_text:"y",dry_run:true}]'}`, "Dry run")
	h.wantFile("f", old)
}

func TestUBIEdit(t *testing.T) {
	h := newHarness(t, files{"f": "x x x\n"})
	h.fails("ubi_edit_file", `{path:'f',old_string:'x',new_string:'y'}`, `{"error":"old_string found 3 times`, `"occurrences":3`)
	h.fails("ubi_edit_file", `{path:'f',old_string:'z',new_string:'y'}`, `{"error":"old_string not found`)
	h.ok("ubi_edit_file", `{path:'f',old_string:'x',new_string:'y',replace_all:true,dry_run:true}`, `"dry_run":true`)
	h.ok("ubi_edit_file", `{path:'f',old_string:'x',new_string:'y',replace_all:true}`, `{"success":true,"replacements":3,"path":"`)
	h.wantFile("f", "y y y\n")
}

func TestEditsThatCancelOutWriteNothing(t *testing.T) {
	h := newHarness(t, files{"f": "a\nx\nx\nb\n"})
	h.ok("multi_edit", `{path:'f',edits:[{old_text:'a\nx\n',new_text:'a\n'},{old_text:'b',new_text:'x\nb'}]}`, "No change", "!backup_id")
	h.ok("edit_file", `{path:'f',old_text:'b\n',new_text:'b\nc'}`, "5 lines in all")
}

func TestBaselinesFollowMovedDirectories(t *testing.T) {
	h := newHarness(t, files{"a/f": "1", "b/f": "2", "keep": "3"}, func(s *tool.Settings) { s.AutoOCC = "block" })
	h.ok("read_file", `{paths:['a/f','b/f','keep']}`)
	h.ok("batch_operations", `{request_json:{operations:[{type:'write',path:'a/f',content:'4'},
		{type:'move',source:'a',destination:'c'},{type:'move',source:'b',destination:'a'}]}}`)
	h.ok("edit_file", `{path:'a/f',old_text:'2',new_text:'5'}`)
	h.write("keep", "33")
	h.fails("edit_file", `{path:'keep',old_text:'33',new_text:''}`, "stale edit")
}
