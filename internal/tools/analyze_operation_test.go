package tools

import (
	"strings"
	"testing"
)

func TestAnalyzeIsTheRealDryRun(t *testing.T) {
	h := newHarness(t, files{"a": "x\r\ny\r\nx\r\n", "d/b": "b"})
	for _, c := range [][3]string{
		{"write", "write_file", `path:'a',content:'y\n'`}, {"write", "write_file", `path:'n/ew',content:''`},
		{"edit", "edit_file", `path:'a',old_text:'y',new_text:'z'`}, {"edit", "edit_file", `path:'a',old_text:'x',new_text:'z'`},
		{"delete", "delete_file", `path:'d'`}, {"delete", "delete_file", `path:'.'`},
	} {
		got, want := h.call("analyze_operation", "{operation:'"+c[0]+"',"+c[2]+"}"), h.call(c[1], "{dry_run:true,"+c[2]+"}")
		if got.IsError != want.IsError || got.Text != strings.TrimSuffix(want.Text, "\nNothing was written.") {
			t.Errorf("%s: got\n%s\nwant\n%s", c[2], got.Text, want.Text)
		}
	}
}

func TestAnalyzeFile(t *testing.T) {
	h := newHarness(t, files{"big": strings.Repeat("line\n", 30_000) + "last", "bin": "\x00", "wide": "\xff\xfea\x00\n\x00"})
	h.ok("analyze_operation", `{operation:'optimize',path:'big'}`, "30001 lines", "start_line")
	h.ok("analyze_operation", `{operation:'file',path:'bin'}`, "Binary")
	h.ok("analyze_operation", `{operation:'file',path:'wide'}`, "UTF-16", "1 line.")
	h.ok("analyze_operation", `{operation:'file',path:'.'}`, "3 files")
}
