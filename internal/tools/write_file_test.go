package tools

import (
	"maps"
	"os"
	"runtime"
	"testing"

	"fsu/internal/tools/write"
)

func TestWriteKeepsHowTheFileIsSaved(t *testing.T) {
	for _, c := range []struct{ old, args, want, note string }{
		{"a\n", `content:'b\n'`, "b\n", "!Kept"},
		{"a\n", `content:''`, "", "less than half"},
		{"a", `content:'b\r\nc\n'`, "b\r\nc\n", "!Kept"},
		{"a\n", `content:'b\r\n'`, "b\n", "LF"},
		{"a\r\n", `content:'b\nc'`, "b\r\nc", "CRLF"},
		{"a\rb\r", `content:'b\nc\n'`, "b\rc\r", "CR line"},
		{"a\r\nb\nc\r\n", `content:'a\nb\nC\n'`, "a\r\nb\nC\r\n", "mixed"},
		{"\uFEFFa\n", `content:'b\n'`, "\uFEFFb\n", "BOM"},
		{"\uFEFFa\n", `content:'\ufeffb\n'`, "\uFEFFb\n", "BOM"},
		{"\xff\xfea\x00\r\x00\n\x00", `content:'é\n'`, "\xff\xfe\xe9\x00\r\x00\n\x00", "UTF-16LE"},
		{"\xfc\r\n", `content:'ü\né\n',encoding:'latin1'`, "\xfc\r\n\xe9\r\n", "CRLF"},
		{"\uFEFFa\r\n", `content:'b\n',exact:true`, "b\n", "!Kept"},
		{"\xfc\n", `content:'ü\n',exact:true`, "ü\n", "!Kept"},
		{"a\r\n", `content_base64:'AP8K'`, "\x00\xff\n", "3 bytes"},
		{"a\r\n", `content:'AP8K',encoding:'base64'`, "\x00\xff\n", "3 bytes"},
		{"a\n", `content:'{"a":1,}',content_base64:''`, `{"a":1,}`, "Wrote"},
	} {
		h := newHarness(t, files{"f": c.old})
		h.fails("write_file", `{path:'f',expected_hash:'`+hashOf("other")+`',`+c.args+`}`, "stale edit")
		h.ok("write_file", `{path:'f',dry_run:true,`+c.args+`}`, "Dry run")
		h.wantFile("f", c.old)
		got := h.ok("write_file", `{path:'f',`+c.args+`}`, c.note).Structured.(write.FileReply)
		h.wantFile("f", c.want)
		if got.ContentHash != hashOf(c.want) || got.BytesWritten != len(c.want) || got.BackupID == "" || !got.Verified {
			t.Errorf("%s: %+v", c.args, got)
		}
	}
}

func TestWriteCreates(t *testing.T) {
	h := newHarness(t, nil)
	h.ok("write_file", `{path:'a/b/f',content:'x\r\n',preview:true}`, "would create")
	h.fails("write_file", `{path:'a/b/f',content:'x',expected_hash:'`+hashOf("x")+`'}`, "stale edit")
	h.fails("write_file", `{path:'a/b/',content:'x'}`, "names a directory")
	if got := h.snapshot(); len(got) > 0 {
		t.Errorf("the tree holds %q", got)
	}
	h.ok("write_file", `{path:'a/b/f',content:'x\r\n'}`, "Created a")
	h.ok("write_file", `{path:'a/b/f',content:'x\n'}`, "No change")
	h.ok("write_file", `{path:'empty',content:''}`, "0 bytes")
	h.ok("write_file", `{path:'old',content:'é',encoding:'latin1'}`, "1 byte")
	if got := h.snapshot(); !maps.Equal(got, files{"a/": "", "a/b/": "", "a/b/f": "x\r\n", "empty": "", "old": "\xe9"}) {
		t.Errorf("the tree holds %q", got)
	}
}

func TestWriteRefusals(t *testing.T) {
	tree := files{"latin": "gr\xfcn\n", "d/": "", "ok.json": "{}"}
	h := newHarness(t, tree)
	for args, want := range map[string]string{
		`{path:'latin',content:'gr\ufffdn\nmore\n'}`:   "not valid UTF-8",
		`{path:'latin',content:'€',encoding:'latin1'}`: "U+20AC",
		`{path:'latin'}`:                             "content is missing",
		`{path:'latin',content_base64:'no!'}`:        "base64",
		`{path:'d',content:'x'}`:                     "directory",
		`{path:'.git/hooks/pre-commit',content:'x'}`: "git",
		`{path:'../outside',content:'x'}`:            "outside",
	} {
		h.fails("write_file", args, want, "Nothing was written")
	}
	if got := h.snapshot(); !maps.Equal(got, tree) {
		t.Errorf("the tree holds %q", got)
	}
	h.ok("write_file", `{path:'ok.json',content:'{,}'}`, "no longer parses")
}

func TestUBIWrite(t *testing.T) {
	h := newHarness(t, files{"f": "a\r\n", "f.bak": "older"})
	h.ok("ubi_write_file", `{path:'f',content:'b\n',dry_run:true}`, `"dry_run":true`)
	h.ok("ubi_write_file", `{path:'f',content:'b\n'}`, `{"success":true,"path":"`, `f.bak","bytes_written":2}`)
	h.ok("ubi_write_file", `{path:'new',content:''}`, `"bytes_written":0`, "!.bak")
	if got := h.snapshot(); !maps.Equal(got, files{"f": "b\n", "f.bak": "a\r\n", "new": ""}) {
		t.Errorf("the tree holds %q", got)
	}
}

func TestUBIBackupIsAsPrivateAsTheFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	h := newHarness(t, files{"first": "key", "again": "key", "again.bak": "public", "linked": "key", "bystander": "mine"})
	h.symlink("bystander", "linked.bak")
	for _, name := range []string{"first", "again", "linked"} {
		if err := os.Chmod(h.path(name), 0o600); err != nil {
			t.Fatal(err)
		}
		h.ok("ubi_write_file", arguments{"path": name, "content": "new"})
		h.wantFile(name+".bak", "key")
		if info, err := os.Lstat(h.path(name + ".bak")); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s.bak: %v, %v", name, info.Mode(), err)
		}
	}
	h.wantFile("bystander", "mine")
}
