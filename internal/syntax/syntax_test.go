package syntax

import (
	"strings"
	"testing"
)

func TestBroke(t *testing.T) {
	for _, c := range []struct{ name, old, now, want string }{
		{"a.json", "{\n\"a\": 1\n}", "{\n\"a\": 1,\n}", "line 3: "},
		{"a.json", "{\"a\": 1}", "{\"a\": 2}", ""},
		{"a.json", "{,}", "{,,}", ""},
		{"a.go", "package a\n", "package a\nfunc {\n", "line 2: "},
		{"a.ipynb", "\uFEFF{}", "\uFEFF{,}", "line 1: "},
		{"a.js", "let a\n", "let a\nlet b = ;\n", "line 2: "},
		{"a.js", "let a\n", "#!/bin/node\nimport a from 'a' with {type: 'json'}\n@d class C {}\nawait f(<p/>)\n", ""},
		{"a.cjs", "let a\n", "with (a) return 010\n", ""},
		{"a.js", "f()\n", strings.Repeat("f()\n", 10_000) + "1 +", "line 10001: "},
		{"a.ts", "let a = <T>b\n", "let a: = <T>b\n", "line 1: "},
		{"a.tsx", "let a: T = <p></p>\n", "let a: T = <p></b>\n", "line 1: "},
		{"a.d.ts", "", "export const a: number\n", ""},
		{"a.py", "f('a')\n", "\nf('a)\n", "line 2: "},
		{"A.C", "int f() {}\n", "int f() {\n", "line 1: "},
		{"a.md", "()", "(", ""},
		{"a.txt", "{}", "{", ""},
	} {
		err := Broke(t.Context(), c.name, []byte(c.old), []byte(c.now))
		if (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s from %q to %q: %v, want %q", c.name, c.old, c.now, err, c.want)
		}
	}
}
