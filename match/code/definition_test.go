package code_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/match/code"
)

func parse(t testing.TB, kind, text string) *code.File {
	t.Helper()
	var f code.File
	if err := f.Parse(code.ForType(kind), []byte(text)); err != nil {
		t.Fatal(err)
	}
	return &f
}

// outline lists each definition as "kind name first-last", with ";" after a
// prototype and "?" after one in doubt.
func outline(f *code.File) string {
	var parts []string
	for _, d := range f.Definitions() {
		part := fmt.Sprintf("%s %s %d-%d", d.Kind, d.QualifiedName(), d.DocLine, d.EndLine)
		if d.Prototype {
			part += ";"
		}
		if d.Doubt != "" {
			part += "?"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// variants returns text as it is, with CRLF, with a byte order mark, and with
// a final newline.
func variants(text string) []string {
	return []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "\ufeff" + text, text + "\n"}
}

var definitionCases = []struct{ kind, text, want string }{
	{"c", "/* Doc. */\nstatic int\nf(void)\n{\n}\nint g(int);\nEXPORT_SYMBOL(f);", "function f 1-5, function g 6-6;"},
	{"c", "#define A(x) \\\n\t{ x\nint n __read_mostly = 1;\nint (*hook)(int);", "macro A 1-2, variable n 3-3, variable hook 4-4"},
	{"c", "typedef struct node {\n\tint a;\n} node_t;\ntypedef struct s { int a; } s;\nstruct t { int a; } __packed;", "type node_t 1-3, struct node 1-3?, struct s 4-4, struct t 5-5"},
	{"c", "static __printf(1, 2) void __log(const char *f, ...)\n\t__releases(lock)\n{\n}", "function __log 1-4"},
	{"c", "int f(a, b)\n\tint a, b;\n{\n}\nint c, d;", "function f 1-4, variable c 5-5?, variable d 5-5?"},
	{"cpp", "//! Doc.\nint f();\n/*!\n Doc. */\nint g();", "function f 1-2;, function g 3-5;"},
	{"c", "#if 0\nint f(void) {}\n#endif", "function f 2-2"},
	{"c", "MAKE(a)\nMAKE(b)\n\nint f(void) {}\nMAKE(c)\nint g(void) {}", "function f 4-4, function g 5-6?"},
	{"c", "// SPDX-License-Identifier: MIT\nint f(void) {}", "function f 2-2"},
	{"c", "int f(void) {\n#if A\n\tif (a) {\n#else\n\tif (b) {\n#endif\n\t}\n}\nint g(void) {}", "function f 1-8, function g 9-9"},
	{"c", "#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n}\nint g(void) {}", "function f 2-6?, function g 7-7"},
	{"c", "int f(void) {\n\tif (a) {\n}\nint g(void) {}", "function f 1-1?, function g 4-4?"},
	{"cpp", "namespace n {\ntemplate <class T, int N = 1>\nclass API A final : public B<T> {\npublic:\n\tA() : a{1}, b(2) {}\n\t~A();\n\tbool operator==(const A&) const;\n\tint field;\n};\n}", "module n 1-10, class n.A 2-9, method n.A.A 5-5, method n.A.~A 6-6;, method n.A.operator== 7-7;"},
	{"cpp", "auto s = R\"x(}\")x\";\nint k = 1'000;\nvoid A<T>::f() try {\n} catch (...) {\n}\nusing U = V<1, 2>;", "variable s 1-1, variable k 2-2, method A.f 3-5, type U 6-6"},
	{"cpp", "extern \"C\" {\nint class_of(struct class *new);\n}", "function class_of 2-2;"},
	{"java", "class A<T> {\n\t/** Doc. */\n\t@Named(\"}\")\n\t<U> U f() throws B, C {}\n\tString s = \"\"\"\n\t}\"\"\";\n\tenum E { X(1) {}, Y; void g() {} }\n\trecord R(int a) { R {} }\n}", "class A 1-9, method A.f 2-4, field A.s 5-6, enum A.E 7-7, method A.E.g 7-7, class A.R 8-8, method A.R.R 8-8"},
	{"cs", "namespace N;\n[Serializable]\nclass A(int x) : B(x) {\n\tstring P { get; } = @\"\\\"\"}\";\n\tint Q => 1;\n\t(int, int) F<T>() where T : new() => $\"{x:D2}{{\";\n\tstring r = $$\"\"\"{ {{x}} \"\"\";\n}", "class A 2-8, field A.P 4-4, field A.Q 5-5, method A.F 6-6, field A.r 7-7"},
	{"go", "package p\n\n// Doc.\nfunc (t *T[K]) M() struct{} {\n}\nconst (\n\tA = iota\n\tB\n)\nvar s = `\n}`\ntype I interface {\n\tM()\n}\nfunc asm() interface{}", "method T.M 3-5, constant A 7-7, constant B 8-8, variable s 10-11, interface I 12-14, method I.M 13-13;, function asm 15-15;"},
	{"rust", "//! Crate.\n#[derive(Debug)]\npub(crate) struct S<'a>(&'a str);\nimpl<'a> T for S<'a> {\n\tconst fn f(c: char) -> &'a str { '{'; r#\"\"}\"# }\n}\n/* /* } */ */\nmacro_rules! m { () => {} }", "struct S 2-3, impl S 4-6, method S.f 5-5, macro m 7-8"},
	{"py", "@cache\nasync def f(a,\nb):\n    '''\ndef no(): pass\n'''\n    x = f\"{a:#x} {b[\"}\"]}\"\n    def g(): pass\nclass C:\n    n: int = 1\nif a:\n    M = {\n1: 2,\n}", "function f 1-8, function f.g 8-8, class C 9-10, field C.n 10-10, variable M 12-14"},
	{"go", "var a = 1.\nfunc f() {}", "variable a 1-1, function f 2-2"},
	{"py", "a = b = 1\nc = 1; d = 2", "variable a 1-1?, variable c 2-2?"},
	{"js", "const r = /'/, n = a / 2\nif (a) /[/{]/.test(b)\nexport default function () {}\nconst t = `${`}`}{`\nA.prototype.m = function () {}", "constant r 1-1?, constant n 1-1?, function default 3-3, constant t 4-4, function A.m 5-5"},
	{"js", "const A = () => <p a=\"{\" {...b}>it's {c && <b/>}</p>\nfunction g() {}", "function A 1-1, function g 2-2"},
	{"js", "const api = {\n\tget() {},\n\tput: async (a) => {},\n\tn: 1,\n}\nclass C {\n\tstatic #n = 1\n\tget x() {}\n}", "constant api 1-5, method api.get 2-2, method api.put 3-3, class C 6-9, field C.#n 7-7, method C.x 8-8"},
	{"js", "if (a)\n\tb.f = () => {};", "function b.f 2-2?"},
	{"ts", "function f(a): a is { b: 1 } {\n}\nfunction g(): void\ntype T<A = B> =\n\t| { a: 1 }\n\t| B<A>\ninterface I {\n\tm(): void\n}\nconst n = <T>a", "function f 1-2, function g 3-3;, type T 4-6, interface I 7-9, method I.m 8-8;, constant n 10-10"},
	{"ts", "const f: A<<B, C>(b: B) => C, D>\nconst g = 1", "constant f 1-1, constant g 2-2"},
	{"tsx", "const f = <T,>(a: T) => <List<T> a={1} />\nlet g: <T>(a: T) => void\nfunction h() {}", "function f 1-1, variable g 2-2, function h 3-3"},
	{"md", "---\na: 1\n---\n# One #\n```\n# no\n```\n\nTwo\n---\ntext\n\n# Three", "heading One 4-11, heading Two 9-11, heading Three 13-13"},
}

func TestDefinitions(t *testing.T) {
	for _, c := range definitionCases {
		for _, text := range variants(c.text) {
			f := parse(t, c.kind, text)
			if got := outline(f); got != c.want {
				t.Errorf("%s %q:\n got %s\nwant %s", c.kind, text, got, c.want)
				break
			}
			checkInvariants(t, code.ForType(c.kind), f, text)
		}
	}
}

// The extents of this package's own functions are those of go/parser.
func TestAgreesWithGoParser(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var got, want [][3]int
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				doc := function.Pos()
				if function.Doc != nil {
					doc = function.Doc.Pos()
				}
				want = append(want, [3]int{int(doc - 1), int(function.Pos() - 1), int(function.End() - 1)})
			}
		}
		for _, d := range parse(t, "go", string(text)).Definitions() {
			if (d.Kind == code.Function || d.Kind == code.Method) && !d.Prototype {
				got = append(got, [3]int{d.DocStart, d.Start, d.End})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", path, got, want)
		}
	}
}

func TestSignature(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"go", "func F(\n\ta int, // why\n\tb int,\n) error {\n}", "func F(a int, b int) error"},
		{"py", "@cache\ndef f(a: int = 1) -> int:\n    pass", "def f(a: int = 1) -> int"},
		{"js", "export const table = {\n\ta: 1,\n};", "export const table"},
		{"js", "export const n = 1;", "export const n = 1"},
		{"c", "#define MAX(a, b) \\\n\t(a > b)", "#define MAX(a, b)"},
		{"go", `const s = "` + strings.Repeat("é", 99) + `"`, `const s = "` + strings.Repeat("é", 74) + "…"},
	} {
		for _, text := range variants(c.text) {
			if got := parse(t, c.kind, text).Definitions()[0].Signature(); got != c.want {
				t.Errorf("%q: got %q, want %q", text, got, c.want)
			}
		}
	}
}

func TestEnclosing(t *testing.T) {
	text := "class A {\n\t// one\n\tvoid f() { two(); }\n\t/* three */\n\n}\n// four\n"
	f := parse(t, "java", text)
	for word, want := range map[string]string{"one": "A.f", "two": "A.f", "three": "A", "four": ""} {
		if got := f.Enclosing(strings.Index(text, word)).QualifiedName(); got != want {
			t.Errorf("%s is in %q, want %q", word, got, want)
		}
	}
}

// In each text the letters C, M and S stand in code, a comment and a string.
func TestRegions(t *testing.T) {
	for _, c := range []struct{ kind, text string }{
		{"c", "C /* M */ \"S\\\"S\" 'S' // M \\\nM\n#define C \"S\" /* M */ C"},
		{"js", "C(`S${C + `S${C}`}S\\${S}`, /S/, C / C / C, <a b='S'>S{C /* M */}</a>)"},
		{"py", "C(f'S{C!r:S{C}} {{S}}', '{S}', r'\\'S') # M"},
		{"cs", "C($\"S{C}S\", @\"S\\\", C)"},
		{"rust", "C<'a>(C, r#\"S\"S\"#, 'S', b'S') /* /* M */ M */ C"},
	} {
		for _, text := range variants(c.text) {
			f := parse(t, c.kind, text)
			for at := range len(text) {
				if want := strings.IndexByte("CMS", text[at]); want >= 0 && f.RegionAt(at) != code.Region(want) {
					t.Errorf("%q: offset %d is in region %d, want %d", text, at, f.RegionAt(at), want)
				}
			}
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"c", "int f() {\n\tg(1;\n}", `line 2: "(" is not closed`},
		{"c", "int f() {}\n}", `line 2: "}" closes nothing`},
		{"c", "#error don't\nint a; /* b", "line 2: a comment is not closed"},
		{"py", "a = 1\nb = 'c\n", "line 2: a string is not closed"},
		{"rust", "fn f() { [1) }", `line 1: "[" is not closed`},
		{"js", "f(<a>)", "line 1: a JSX element is not closed"},
		{"rust", "fn f<'a>() { '}'; }", "<nil>"},
	} {
		if got := fmt.Sprint(parse(t, c.kind, c.text).Check()); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestRefusedInput(t *testing.T) {
	var f code.File
	if err := f.Parse(code.ForFile("a.unknown"), nil); !errors.Is(err, code.ErrUnknownLanguage) {
		t.Errorf("unknown language: %v", err)
	}
	if err := f.Parse(code.ForFile("dir.x/A.GO"), make([]byte, code.MaxSize+1)); !errors.Is(err, code.ErrTooLarge) {
		t.Errorf("large file: %v", err)
	}
	if code.ForFile("Makefile") != nil || code.ForType("") != nil {
		t.Error("a missing extension or type has a language")
	}
}

func TestMayDefineRulesOutUses(t *testing.T) {
	for kind, lines := range map[string][]string{
		"c":    {"\tf(a);", "\tp = f(a);", "\treturn f(a);", "\tif (!f(a))", "\tstruct f *p;", "int ff(void)", "\tp->f(a);", "#define A f(a)", "\tif (f(a))", " * the f path"},
		"cpp":  {"\tf(&a);", "\tf(a, \"b\");", "\tf(a->b);"},
		"java": {"\tf(a);"},
		"go":   {"\tx := f(a)", "\tp.f(a)", "\treturn f(a)"},
		"py":   {"    f(a)", "    x = f(a)"},
		"rust": {"    f(a);", "    x.f(a);"},
		"js":   {"  x = f(a)", "  a.f(b)"},
	} {
		for _, line := range lines {
			if code.ForType(kind).MayDefine([]byte(line), "f") {
				t.Errorf("%s: %q may define f", kind, line)
			}
		}
	}
}

func TestRank(t *testing.T) {
	previous := -1
	for _, c := range [][2]string{
		{"mm/slab.c", "int f(void) {}"},
		{"mm/slab.c", "static int f(void) {}"},
		{"tools/slab.c", "int f(void) {}"},
		{"mm/slab_test.c", "int f(void) {}"},
		{"vendor/slab.c", "int f(void) {}"},
		{"slab.h", "int f(void);"},
		{"slab.h", "#define f f"},
		{"README.md", "# f"},
	} {
		var f code.File
		if err := f.Parse(code.ForFile(c[0]), []byte(c[1])); err != nil {
			t.Fatal(err)
		}
		rank := code.Rank(c[0], &f.Definitions()[0])
		if rank <= previous {
			t.Errorf("%q does not come after the case before it", c)
		}
		previous = rank
	}
}
