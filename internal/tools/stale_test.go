package tools

import (
	"encoding/base64"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

func operations(list string) string { return `{request_json:{operations:[` + list + `]}}` }

func steps(list string) string { return `{pipeline_json:{steps:[` + list + `]}}` }

const deleteLine2 = `{path:'f',mode:'delete_range',start_line:2,end_line:2}`

func TestStaleLinesAreRefusedByEveryRoute(t *testing.T) {
	// Each # is the place for expected_hash.
	for _, c := range [][2]string{
		{"edit_file", `{#path:'f',mode:'delete_range',start_line:2,end_line:2}`},
		{"multi_edit", `{#path:'f',edits:[{old_text:'c',new_text:'c'},{start_line:2,end_line:2,new_text:''}]}`},
		{"batch_operations", operations(`{type:'edit',path:'f',old_text:'c',new_text:'x\ny'},{#type:'edit',path:'f',start_line:2,end_line:2,new_text:''},{type:'edit',path:'f',old_text:'x\ny',new_text:'c'}`)},
		{"batch_operations", operations(`{type:'move',source:'f',destination:'g'},{#type:'edit',path:'g',start_line:2,end_line:2,new_text:''},{type:'move',source:'g',destination:'f'}`)},
		{"batch_operations", operations(`{#type:'extract',source:'f',destination:'g',start_line:2,end_line:2}`)},
		{"batch_operations", steps(`{action:'multi_edit',params:{#files:'f',edits:[{start_line:2,end_line:2,new_text:''}]}}`)},
	} {
		h := newHarness(t, files{"f": "a\nb\nc\n"})
		h.ok("read_file", `{path:'f'}`)
		h.write("f", "top\na\nb\nc\n")
		hash := hashOf("top\na\nb\nc\n")
		for range 2 {
			h.fails(c[0], strings.Replace(c[1], "#", "", 1), "stale edit", "  2| a\n", `expected_hash:"`+hash, "Nothing was written")
		}
		h.ok(c[0], strings.Replace(c[1], "#", "expected_hash:'"+hash+"',", 1))
		h.wantFile("f", "top\nb\nc\n")
	}
}

func TestWhatCountsAsShowingLines(t *testing.T) {
	for _, c := range []struct {
		tool, args string
		shows      bool
	}{
		{"read_file", `{path:'f',tail:1}`, true},
		{"ubi_read_file", `{path:'f'}`, true},
		{"search_files", `{pattern:'b',include_content:true}`, true},
		{"search_files", `{pattern:'b',count_only:true,output_format:'json'}`, true},
		{"ubi_search_code", `{pattern:'b'}`, true},
		{"project_replace", `{find:'b',replace:'x',preview:true}`, true},
		{"batch_operations", steps(`{action:'read_ranges',params:{files:'f'}}`), true},
		{"search_files", `{pattern:'b',output_format:'files_with_matches'}`, false},
		{"search_files", `{pattern:'f'}`, false},
	} {
		h := newHarness(t, files{"f": "a\nb\nc\n"})
		h.age("f") // or a search would hash it
		h.ok(c.tool, c.args)
		h.write("f", "b\na\nc\n")
		h.expect(c.shows, "edit_file", deleteLine2, nil)
		h.write("f", "a\nb\nc\n")
		h.ok(c.tool, c.args)
		if c.shows {
			h.ok("edit_file", deleteLine2)
		}
	}
}

func TestOwnChangesAndLineNumbers(t *testing.T) {
	for _, c := range []struct {
		tool, args string
		stale      bool
	}{
		{"edit_file", `{path:'f',old_text:'a',new_text:'x\ny'}`, false},
		{"ubi_edit_file", `{path:'f',old_string:'a',new_string:'x\ny'}`, false},
		{"write_file", `{path:'f',content:'1\n2\n'}`, false},
		{"batch_operations", operations(`{type:'edit',path:'f',old_text:'a',new_text:'x\ny'}`), false},
		{"project_replace", `{find:'a',replace:'x'}`, false},
		{"project_replace", `{find:'a',replace:'x\ny'}`, true},
		{"batch_operations", steps(`{action:'edit',params:{files:'f',old_text:'a',new_text:'x'}}`), false},
		{"batch_operations", steps(`{action:'edit',params:{files:'f',old_text:'a',new_text:'x\ny'}}`), true},
		{"copy_file", `{source_path:'g',dest_path:'f',overwrite:true}`, true},
	} {
		h := newHarness(t, files{"f": "a\nb\nc\n", "g": "1\n2\n3\n"})
		h.age("f") // or a search would hash it
		h.ok("search_files", `{path:'f',pattern:'b'}`)
		h.ok(c.tool, c.args)
		h.expect(c.stale, "edit_file", `{dry_run:true,`+deleteLine2[1:], nil)
		h.ok("write_file", `{path:'f',content:'new\n'}`)
	}
	h := newHarness(t, files{"f": "a\nb\nc\n"})
	h.ok("read_file", `{path:'f'}`)
	h.ok("edit_file", deleteLine2)
	h.ok("backup", `{action:'undo_last'}`)
	h.ok("edit_file", deleteLine2)
}

func TestWhatWasShownMovesWithTheFile(t *testing.T) {
	read, search := [2]string{"read_file", `{path:'d/f'}`}, [2]string{"search_files", `{path:'d/f',pattern:'b'}`}
	const moveDir, moveFile = `{source_path:'d',dest_path:'e'}`, `{source_path:'d/f',dest_path:'e/f'}`
	for _, c := range []struct {
		show [2]string
		move string
	}{{read, moveDir}, {search, moveDir}, {search, moveFile}} {
		for _, stale := range []bool{false, true} {
			h := newHarness(t, files{"d/f": "a\nb\nc\n"})
			h.age("d/f") // or a search would hash it
			h.ok(c.show[0], c.show[1])
			if stale {
				h.write("d/f", "top\na\nb\nc\n")
			}
			h.ok("move_file", c.move)
			h.expect(stale, "edit_file", `{path:'e/f',mode:'delete_range',start_line:2,end_line:2}`, nil)
			h.expect(stale, "write_file", `{path:'e/f',content:'new'}`, nil)
		}
	}
}

func TestWriteOverAnUnseenChange(t *testing.T) {
	const write = `{path:'f',content:'new\n'}`
	h := newHarness(t, files{"f": "a\nb\n"})
	h.ok("read_file", `{path:'f'}`)
	h.write("f", "a\nb\nc\n")
	h.fails("write_file", write, "stale edit", hashOf("a\nb\nc\n"))
	h.ok("edit_file", `{path:'f',old_text:'a',new_text:'x'}`, "changed on disk")
	h.fails("edit_file", deleteLine2, "stale edit")
	h.ok("search_files", `{path:'f',pattern:'c'}`)
	h.ok("read_file", `{path:'f',head:2}`)
	h.fails("write_file", write, "stale edit")
	h.fails("batch_operations", operations(`{type:'edit',path:'f',old_text:'x',new_text:'y'},{type:'write',path:'f',content:''}`), "stale edit")
	h.ok("write_file", `{dry_run:true,expected_hash:'`+hashOf("x\nb\nc\n")+`',`+write[1:])
	h.ok("read_file", `{path:'f',start_line:3}`)
	h.ok("write_file", write)
	h.write("f", "outside\n")
	h.fails("write_file", write, "stale edit")
	h.ok("ubi_write_file", write, "changed on disk")

	h = newHarness(t, files{"f": "a\nb\n"}, autoOCC("off"))
	h.ok("read_file", `{path:'f'}`)
	h.write("f", "top\na\nb\n")
	h.ok("edit_file", deleteLine2)
	h.ok("write_file", write)
}

func TestBatchNumbersLinesAsBeforeTheCall(t *testing.T) {
	remove := func(path string, line int) string {
		return fmt.Sprintf(`{type:'edit',path:'%s',start_line:%d,end_line:%[2]d,new_text:''},`, path, line)
	}
	extract := func(line int, to string) string {
		return fmt.Sprintf(`{type:'extract',source:'f',destination:'%s',start_line:%d,end_line:%[2]d,append:true},`, to, line)
	}
	for list, want := range map[string]files{
		remove("f", 1) + remove("./f", 3):                                             {"f": "b\nd\n"},
		extract(1, "g") + extract(3, "g"):                                             {"f": "b\nd\n", "g": "a\nc\n"},
		extract(1, "f") + extract(3, "f"):                                             {"f": "b\nd\na\nc\n"},
		`{type:'edit',path:'f',old_text:'a',new_text:'1\n2'},` + remove("f", 3):       {"f": "1\n2\nb\nd\n"},
		remove("f", 1) + `{type:'move',source:'f',destination:'g'},` + remove("g", 3): {"g": "b\nd\n"},
		remove("f", 1) + `{type:'write',path:'f',content:'1\n2\n'},` + remove("f", 2): {"f": "1\n"},
	} {
		h := newHarness(t, files{"f": "a\nb\nc\nd\n"})
		h.ok("batch_operations", `{dry_run:true,`+operations(list)[1:])
		h.ok("batch_operations", operations(list))
		h.wantTree(want)
	}
	h := newHarness(t, files{"f": "a\nb\nc\nd\n"})
	h.fails("batch_operations", operations(remove("f", 2)+remove("f", 2)), "overlap an earlier edit")
	h.fails("batch_operations", `{request_json:{atomic:false,operations:[`+extract(1, ".")+remove("f", 2)+`]}}`, "1 of 2")
	h.wantFile("f", "a\nc\nd\n")
	const step = `{action:'multi_edit',params:{files:'f',edits:[{start_line:%d,end_line:%[1]d,new_text:''}]}},`
	h.ok("batch_operations", steps(fmt.Sprintf(step, 1)+fmt.Sprintf(step, 2)))
	h.wantFile("f", "d\n")
}

func TestWriteAfterACutRead(t *testing.T) {
	whole := numberedLines(1, 2003)
	for tools, shown := range map[[2]string]int{{"read_file", "write_file"}: tool.DefaultReadLines, {"ubi_read_file", "ubi_write_file"}: 2000} {
		h := newHarness(t, files{"f": whole}, func(s *tool.Settings) { s.MaxResponseSize = 64 << 10 })
		start := numberedLines(1, shown)
		write := func(content string) arguments { return arguments{"path": "f", "content": content, "dry_run": true} }
		h.ok(tools[0], `{path:'f',limit:5}`)
		h.ok(tools[1], write(start))
		h.ok(tools[0], `{path:'f'}`)
		h.fails(tools[1], write(start), "accidental rewrite blocked", "allow_rewrite")
		h.ok(tools[1], write("new\n"+whole))
		h.ok(tools[1], arguments{"path": "f", "content": start, "dry_run": true, "allow_rewrite": true})
		h.ok("edit_file", arguments{"path": "f", "old_text": "line 1\n", "new_text": "line 1\n" + numberedLines(3001, 3010)})
		h.fails(tools[1], write(strings.TrimSuffix(h.read("f"), numberedLines(shown+1, 2003))), "accidental rewrite blocked")
		h.ok("read_file", `{path:'f',start_line:1000}`)
		h.ok(tools[1], write(start))
	}
	h := newHarness(t, files{"f": whole}, func(s *tool.Settings) { s.MaxResponseSize = 8000 })
	page := h.readFile(`{path:'f',encoding:'base64'}`)
	h.fails("write_file", arguments{"path": "f", "content_base64": page.Content}, "was cut after")
	h.ok("write_file", arguments{"path": "f", "content_base64": base64.StdEncoding.EncodeToString([]byte("new\n" + whole))})

	h = newHarness(t, files{"f": whole}, func(s *tool.Settings) { s.MaxResponseSize = 8000 })
	h.ok("batch_operations", `{pipeline_json:{steps:[{id:'r',action:'read_ranges',params:{path:'f'}}]}}`, "[Cut")
	h.fails("write_file", arguments{"path": "f", "content": numberedLines(1, 300)}, "accidental rewrite blocked")
	h.ok("write_file", arguments{"path": "f", "content": "new\n" + whole})
}

func TestWriteOfWhatAReadAdds(t *testing.T) {
	h := newHarness(t, files{"f": "a\n\nb\n", "table": "  1| x\n  2| y\n"})
	plain := h.ok("read_file", `{path:'f'}`).Text
	numbered := h.readFile(`{path:'f',line_numbers:true}`).Content
	for _, content := range []string{plain, plain + "\nc\n", numbered, "  1| a\n  2|\nnew\n", h.ok("read_file", `{paths:['f']}`).Text} {
		h.fails("write_file", arguments{"path": "f", "content": content}, "accidental rewrite blocked")
		h.fails("ubi_write_file", arguments{"path": "f", "content": content}, "accidental rewrite blocked")
		h.ok("write_file", arguments{"path": "f", "content": content, "allow_rewrite": true, "dry_run": true})
	}
	h.fails("write_file", arguments{"path": "copy", "content": numbered}, "numbers and bars")
	for path, content := range map[string]string{
		"table": "  1| x\n  2| z\n", "codes": "200| OK\n404| Not Found\n", "list": "1| a\n2| b\n", "ini": "[a: lines 1-2 of 2]\n",
		"doc": "A read gives:\n```\n" + numbered + plain + "\n```\n",
	} {
		h.ok("write_file", arguments{"path": path, "content": content})
	}
}

func TestCopiesOfAPrivateFileArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no file modes")
	}
	const extract = `{type:'extract',source:'key.js',start_line:1,end_line:1,`
	for _, c := range [][3]string{
		{"batch_operations", operations(extract + `destination:'d/new'}`), "d/new"},
		{"batch_operations", operations(extract + `destination:'open',append:true}`), "open"},
		{"batch_operations", operations(extract + `destination:'open',overwrite:true}`), "open"},
		{"minify_js", `{path:'key.js',output_path:'new'}`, "new"},
		{"minify_js", `{path:'key.js',output_path:'open'}`, "open"},
		{"copy_file", `{source_path:'key.js',dest_path:'new'}`, "new"},
		{"copy_file", `{source_path:'key.js',dest_path:'open',overwrite:true}`, "open"},
		{"ubi_write_file", `{path:'key.js',content:''}`, "key.js.bak"},
	} {
		h := newHarness(t, files{"key.js": "use('secret');\n", "open": "shared\n", "key.js.bak": "old\n"})
		mode := func(name string) os.FileMode {
			info, err := os.Stat(h.path(name))
			if err != nil {
				t.Fatal(err)
			}
			return info.Mode()
		}
		if err := os.Chmod(h.path("key.js"), 0o600); err != nil {
			t.Fatal(err)
		}
		before, openMode := h.snapshot(), mode("open")
		h.ok(c[0], `{dry_run:true,`+c[1][1:])
		h.ok(c[0], c[1])
		if got := h.read(c[2]); mode(c[2]) != 0o600 || !strings.Contains(got, "secret") || strings.Contains(got, "shared") != strings.Contains(c[1], "append") {
			t.Errorf("%s: %s has mode %v and holds %q", c[1], c[2], mode(c[2]), got)
		}
		h.undoLast()
		h.wantTree(before)
		if mode("open") != openMode {
			t.Errorf("%s: the undo left mode %v", c[1], mode("open"))
		}
	}
}

func TestNoBakThatGitWouldOffer(t *testing.T) {
	h := newHarness(t, files{".git/": "", ".gitignore": ".env\nkey*\nout/\n", ".env": "1", "d/.env": "1", "key": "1", "out/f": "1", "plain": "1"})
	for name, hasBak := range map[string]bool{".env": false, "d/.env": false, "key": true, "out/f": true, "plain": true} {
		reply := h.ok("ubi_write_file", arguments{"path": name, "content": "2"})
		if _, err := os.Stat(h.path(name + ".bak")); (err == nil) != hasBak || strings.Contains(reply.Text, "backup_id") == hasBak {
			t.Errorf("%s: %v, %s", name, err, reply.Text)
		}
		h.undoLast()
		h.wantFile(name, "1")
	}
}
