package syntax

import (
	"strings"
	"testing"

	"fsu/edit"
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

func TestARenameNeverBreaksAFile(t *testing.T) {
	for name, src := range map[string]string{
		"a.go":   "package p\nfunc f(a T) { if a.b { g('x', \"\\n\", 1.e5, 0x1f, é) } }\n",
		"a.cc":   "# if A\nint f() {\n#else\nint g() {\n#endif\nreturn R\"x(\")x\" + 1'000; }\n",
		"a.py":   "def g(a): return f'{a['k']}' + r'\\'' + '{'\n",
		"a.rs":   "fn f<'a>(s: &'a str) { g(r#\"\"\"#, 'x', b'\\n') }\n",
		"a.js":   "let a, b\n",
		"a.json": "[true]",
	} {
		old, renames := []byte(src), 0
		if err := Check(t.Context(), name, old); err != nil {
			t.Fatal(name, err)
		}
		for start := range old {
			for end := start; end <= min(start+6, len(old)); end++ {
				for _, now := range []string{"", "a", "f", "r", "_", "1", "if", "zz", "a(", "é"} {
					spans := []edit.Span{{Start: start, End: end, New: []byte(now)}}
					if !OnlyRenames(name, old, spans) {
						continue
					}
					renames++
					changed := edit.Splice(old, spans)
					if err := Check(t.Context(), name, changed); err != nil {
						t.Errorf("%s: %q passes for a rename, but: %v", name, changed, err)
					}
				}
			}
		}
		if (renames == 0) != strings.Contains(name, ".js") {
			t.Errorf("%s: %d changes pass for renames", name, renames)
		}
	}
}
