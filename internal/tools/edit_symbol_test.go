package tools

import (
	"strings"
	"testing"
	"unicode/utf16"
)

// fileForms are the ways to store a text, none of which may alter what an edit does to it.
var fileForms = map[string]func(string) string{
	"clean": func(s string) string { return s },
	"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":   func(s string) string { return "\uFEFF" + s },
	"UTF-16": func(s string) string {
		var raw []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
			raw = append(raw, byte(unit), byte(unit>>8))
		}
		return string(raw)
	},
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

const (
	cached    = "# Doc.\n@cache\ndef f(): pass\n\ndef g(): pass\n"
	overloads = "int a;\n\nvoid f(int x) {}\nvoid f(long x) {}\nvoid f(char x) {}\n"
	twins     = "package p\n\nfunc f() int {\n\treturn 1\n}\n\nfunc g() int {\n\treturn 1\n}\n"
)

func TestEditsOfCode(t *testing.T) {
	h := newHarness(t, nil)
	for _, c := range []struct{ name, old, args, want string }{
		{"a.go", "package p\n\n// T is.\ntype T struct{}\n", `symbol:'T',new_text:'type T struct {\n\tn int\n}'`, "package p\n\n// T is.\ntype T struct {\n\tn int\n}\n"},
		{"a.ts", "export const n = 1;\nf(n);\n", `symbol:'n',new_text:'export const n = 2;',old_text:'',position:''`, "export const n = 2;\nf(n);\n"},
		{"a.py", cached, `symbol:'f',new_text:''`, "def g(): pass\n"},
		{"a.py", cached, `symbol:'f',new_text:'def f(é): pass'`, "# Doc.\n@cache\ndef f(é): pass\n\ndef g(): pass\n"},
		{"a.py", cached, `symbol:'f',new_text:'# New.\n@other\ndef f(): pass\n'`, "# New.\n@other\ndef f(): pass\n\ndef g(): pass\n"},
		{"a.py", cached, `symbol:'f',position:'before',new_text:'import os'`, "import os\n\n" + cached},
		{"a.py", "M = {\n1: 2,\n}\n", `symbol:'M',position:'after',new_text:'N = 1'`, "M = {\n1: 2,\n}\n\nN = 1\n"},
		{"a.py", "class C:\n    def m(s): pass\n", `symbol:'C.m',new_text:'def m(s):\n    return """\nx\n"""'`, "class C:\n    def m(s):\n        return \"\"\"\nx\n\"\"\"\n"},
		{"a.cc", overloads, `symbol:'f@4',new_text:''`, "int a;\n\nvoid f(int x) {}\nvoid f(char x) {}\n"},
		{"a.md", "# A\n\none\n\n# B\n\none\n", `symbol:'B',old_text:'one',new_text:'two'`, "# A\n\none\n\n# B\n\ntwo\n"},

		// The definitions after these are still found.
		{"a.c", "#if A\nint e(int a) {\n#else\nint e(void) {\n#endif\n}\nint z;\n", `symbol:'z',new_text:'long z;'`, "#if A\nint e(int a) {\n#else\nint e(void) {\n#endif\n}\nlong z;\n"},
		{"a.jsx", "const r = /'/;\nconst p = <p>it's</p>;\nlet z;\n", `symbol:'z',new_text:'var z;'`, "const r = /'/;\nconst p = <p>it's</p>;\nvar z;\n"},
		{"a.rs", "const S: &'static str = r#\"\"{\"#;\nfn z() {}\n", `symbol:'z',new_text:'fn y() {}'`, "const S: &'static str = r#\"\"{\"#;\nfn y() {}\n"},

		// A symbol confines each way of matching.
		{"a.go", twins, `symbol:'f',old_text:'\treturn 1\n}\n',new_text:'\treturn 2\n}\n'`, strings.Replace(twins, "1", "2", 1)},
		{"a.go", twins, `symbol:'f',mode:'regex',pattern:'\\d',replacement:'2'`, strings.Replace(twins, "1", "2", 1)},
		{"a.go", twins, `symbol:'f',anchor:'  return 1',position:'before',new_text:'  h()',tolerant_whitespace:true`, strings.Replace(twins, "\tr", "\th()\n\tr", 1)},
		{"a.c", "int a = 1; int b = 1; int c = 1;\nint d;\n", `symbol:'b',old_text:'1',new_text:'2',replace_all:true`, "int a = 1; int b = 2; int c = 1;\nint d;\n"},

		// Code shifts, and the lines of a string do not, unless the caller has shifted those of the file.
		{"a.py", "if a:\n    f()\n    g()\n", `tolerant_whitespace:true,old_text:'f()\ng()',new_text:'f("""\ng()\n  x""")\ng()'`, "if a:\n    f(\"\"\"\ng()\n  x\"\"\")\n    g()\n"},
		{"a.js", "{\n\tf();\n\tg(`\nx`);\n}\n", "tolerant_whitespace:true,old_text:'f();\\ng(`\\nx`);',new_text:'f();\\ng(`\\ny`);\\nh();'", "{\n\tf();\n\tg(`\ny`);\n\th();\n}\n"},
		{"a.js", "{\n\tf();\n}\n", "tolerant_whitespace:true,anchor:' f();',new_text:' g(`\\n x`);\\n h();'", "{\n\tf();\n\tg(`\n x`);\n\th();\n}\n"},
		{"a.py", "def f():\n    \"\"\"A\n    b\n    \"\"\"\n", `tolerant_whitespace:true,old_text:'"""A\nb\n"""',new_text:'"""A\nc\n"""'`, "def f():\n    \"\"\"A\n    c\n    \"\"\"\n"},
	} {
		for form, store := range fileForms {
			h.write(c.name, store(c.old))
			h.ok("read_file", arguments{"path": c.name})
			h.ok("edit_file", "{path:'"+c.name+"',"+c.args+"}", "!no longer parses")
			if got := h.read(c.name); got != store(c.want) {
				t.Errorf("%s, %s: got %q, want %q", c.args, form, got, store(c.want))
			}
		}
	}
}

func TestSymbolRefusals(t *testing.T) {
	h := newHarness(t, files{"a.cc": overloads, "a.go": twins, "a.rb": "def f\nend\n", "a.c": "int a, b;\n", "open.c": "int f() {\n", "cr.py": "def f(): pass\rdef g(): pass\r"})
	before := h.snapshot()
	for args, want := range map[string]string{
		`path:'a.cc',symbol:'f',new_text:''`:                                          "give one of these as the symbol:\n  f@3  void f(int x)\n  f@4  void f(long x)",
		`path:'a.cc',symbol:'f',old_text:'long',new_text:'int'`:                       "names 3 definitions",
		`path:'a.c',symbol:'a',new_text:'int c;'`:                                     "shares its statement",
		`path:'open.c',symbol:'f',old_text:'int',new_text:'long'`:                     "do not balance",
		`path:'cr.py',symbol:'f',new_text:''`:                                         "bare CR",
		`path:'a.rb',symbol:'f',new_text:''`:                                          "known language. symbol works in these: C, ",
		`path:'a.go',symbol:'func (*T) G()',new_text:''`:                              "the file has g.",
		`path:'a.go',symbol:'h',new_text:''`:                                          `no definition of "h"`,
		`path:'a.go',symbol:'f',old_text:'g()',new_text:'h()'`:                        "not found in f (lines 3-5). The file has it outside",
		`path:'a.go',symbol:'g',old_text:'  return 1',new_text:''`:                    "Nearest passage, line 8",
		`path:'a.go',symbol:'f',new_text:'return 2'`:                                  "holds no definition",
		`path:'a.go',symbol:'f'`:                                                      "new_text is missing",
		`path:'a.go',symbol:'f',replacement:''`:                                       "new_text is missing",
		`path:'a.go',symbol:'f',new_text:' \n'`:                                       "only blanks",
		`path:'a.go',symbol:'',new_text:''`:                                           "old_text is missing",
		`path:'a.go',symbol:'f',position:'after',new_text:''`:                         "no new_text to insert",
		`path:'a.go',symbol:'f',mode:'regex',pattern:'',new_text:''`:                  "pattern is missing",
		`path:'a.go',symbol:'f',old_text:'',new_text:'',replace_all:true`:             "old_text is missing",
		`path:'a.go',symbol:'f',start_line:4,end_line:4,new_text:''`:                  "no range of lines",
		`path:'a.go',symbol:'f',old_text:'1',position:'after',new_text:'2'`:           "two changes",
		`path:'a.go',symbol:'f',mode:'replace',position:'after',new_text:'var v int'`: "two changes",
	} {
		h.fails("edit_file", "{"+args+"}", want)
		h.wantTree(before)
	}
}

func TestTheLineOfASymbolIsThatBeforeTheCall(t *testing.T) {
	for tool, call := range map[string]string{
		"multi_edit":       `{path:'a.cc',edits:[{symbol:'f@3',new_text:''},{symbol:'SECOND',new_text:''}]}`,
		"batch_operations": `{request:{operations:[{type:'edit',path:'a.cc',symbol:'f@3',new_text:''},{type:'extract',source:'a.cc',symbol:'SECOND',destination:'b.cc'}]}}`,
	} {
		h := newHarness(t, files{"a.cc": overloads})
		h.fails(tool, strings.Replace(call, "SECOND", "f", 1), "f@4  void f(long x)", "f@5  void f(char x)")
		h.fails(tool, strings.Replace(call, "SECOND", "f@3", 1), "overlap an earlier edit")
		h.ok(tool, strings.Replace(call, "SECOND", "f@4", 1))
		h.wantFile("a.cc", "int a;\n\nvoid f(char x) {}\n")
	}

	h := newHarness(t, files{"a.cc": overloads})
	h.fails("edit_file", `{path:'a.cc',symbol:'f',new_text:''}`, "f@4")
	h.write("a.cc", "\n"+overloads)
	h.fails("edit_file", `{path:'a.cc',symbol:'f@4',new_text:''}`, "It now has")
}

func TestExtractBySymbol(t *testing.T) {
	const move = `{request:{operations:[{type:'extract',source:'a.py',destination:'b.py',append:true,WHAT}]}}`
	for form, store := range fileForms {
		t.Run(form, func(t *testing.T) {
			h := newHarness(t, files{"a.py": store("class C:\n    # Doc.\n    @cache\n    def f(é): pass\n\n    n = 1\n"), "b.py": store("import os\nimport re\n")})
			h.fails("batch_operations", strings.Replace(move, "WHAT", "symbol:''", 1), "needs symbol")
			h.fails("batch_operations", strings.Replace(move, "WHAT", "symbol:'f',start_line:1", 1), "not both")
			h.ok("batch_operations", strings.Replace(move, "WHAT", "symbol:'C.f'", 1), "C.f, 3 lines of a.py")
			h.wantFile("a.py", store("class C:\n    n = 1\n"))
			moved := store("import os\nimport re\n\n# Doc.\n@cache\ndef f(é): pass\n")
			if form == "no final newline" {
				moved += "\n" // as after any extract
			}
			h.wantFile("b.py", moved)
		})
	}
}
