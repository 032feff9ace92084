package tools

import (
	"testing"
)

func TestMinifyJS(t *testing.T) {
	h := newHarness(t, files{
		"bom.js": "\ufeff// é\r\nf( 'é' )\r\n", "wide.js": "\xff\xfef\x00(\x00 \x00)\x00", "bad.js": "ok()\nf('open\n", "latin.js": "f('\xe9')", "a.json": "[1]", "a.ts": "f<T>(x)",
	})
	before := h.snapshot()
	h.fails("minify_js", `{path:'bad.js'}`, "bad.js: syntax error at line 2, column 8", "Nothing was written")
	h.fails("minify_js", `{path:'latin.js'}`, "not valid UTF-8")
	h.fails("minify_js", `{path:'a.json'}`, "not JavaScript")
	h.fails("minify_js", `{path:'a.ts'}`, "not JavaScript")
	h.fails("minify_js", `{path:'bom.js',remove_comments:false}`, "remove_comments")
	h.fails("minify_js", `{path:'bom.js',collapse_whitespace:'false'}`, "collapse_whitespace")
	h.wantTree(before)

	h.ok("minify_js", `{path:'bom.js',single_line:true}`, "in place: from 21 to 12 bytes (-43%)", "backup_id")
	h.wantFile("bom.js", "\ufefff(\"é\");\n")
	h.ok("minify_js", `{path:'bom.js'}`, "minified already")
	h.undoLast()
	h.wantTree(before)
	h.ok("minify_js", `{path:'wide.js',output_path:'out/w.js'}`)
	h.wantFile("out/w.js", "\xff\xfef\x00(\x00)\x00;\x00\n\x00")
}
