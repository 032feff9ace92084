package code_test

import (
	"errors"
	"strings"
	"testing"

	"fsu/match/code"
)

func splice(text string, spans ...code.Span) string {
	var b strings.Builder
	at := 0
	for _, span := range spans {
		b.WriteString(text[at:span.Start])
		b.Write(span.New)
		at = span.End
	}
	return b.String() + text[at:]
}

var (
	replace = (*code.Definition).Replace
	before  = (*code.Definition).InsertBefore
	after   = (*code.Definition).InsertAfter
)

func TestChanges(t *testing.T) {
	for _, c := range []struct {
		kind, text, symbol string
		change             func(*code.Definition, []byte) (code.Span, error)
		with, want         string
	}{
		{"go", "type T struct{}\n", "T", replace, "type T int\n", "type T int\n"},
		{"js", "export const n = 1;\n", "n", replace, "export const n = 2;", "export const n = 2;\n"},
		{"go", "const (\n\tA = 1 // why\n)\n", "A", replace, "const A = 2", "const (\n\tA = 2 // why\n)\n"},
		{"js", "f({\n\ta() {},\n})\n", "a", replace, "a(b) {},", "f({\n\ta(b) {},\n})\n"},
		{"c", "int a; int b;\n", "a", replace, "long a; // why", "long a; // why\n int b;\n"},

		// The doc comment and the decorators stay, unless the new text has its own.
		{"py", "# Old.\n@old\ndef f(): pass\n", "f", replace, "def g(): pass", "# Old.\n@old\ndef g(): pass\n"},
		{"py", "# Old.\n@old\ndef f(): pass\n", "f", replace, "@new\ndef g(): pass", "# Old.\n@new\ndef g(): pass\n"},
		{"py", "# Old.\n@old\ndef f(): pass\n", "f", replace, "# New.\ndef g(): pass", "# New.\n@old\ndef g(): pass\n"},
		{"py", "# Old.\n@old\ndef f(): pass\n", "f", replace, "# New.\n@new\ndef g(): pass", "# New.\n@new\ndef g(): pass\n"},
		{"c", "#define A 1\n", "A", replace, "#define A 2", "#define A 2\n"},

		// The code shifts; the string does not.
		{"py", "class C:\n    def f(): pass\n", "C.f", replace, "def f():\n    return '''a\n b\n'''", "class C:\n    def f():\n        return '''a\n b\n'''\n"},
		{"js", "class C {\n  f() {}\n}\n", "f", replace, "    f() {\n      `a\n    ${b}`\n    }", "class C {\n  f() {\n    `a\n    ${b}`\n  }\n}\n"},
		{"java", "class C {\n  void f() {}\n}\n", "f", replace, "void f() {\n    g();\n  }", "class C {\n  void f() {\n    g();\n  }\n}\n"},

		{"py", "a = 1\n\n# Doc.\n@cache\ndef f(): pass\n\nb = 2\n", "f", replace, "", "a = 1\n\nb = 2\n"},
		{"rust", "/// Doc.\n\n#[inline]\nfn f() {} // why\n\nfn g() {}\n", "f", replace, " \n", "fn g() {}\n"},
		{"java", "class C {\n\tint a;\n\n\tvoid f() {}\n}\n", "f", replace, "", "class C {\n\tint a;\n}\n"},
		{"py", "class C:\n    def f():\n        pass\n        # mine\n# not mine\n", "f", replace, "", "class C:\n    pass\n# not mine\n"},
		{"js", "f({ a() {}, b() {} })\n", "a", replace, "", "f({ b() {} })\n"},
		{"js", "let a = 1, b = [2, 3];\n", "a", replace, "", "let b = [2, 3];\n"},
		{"java", "class C { int a, b = 2; }\n", "b", replace, "", "class C { int a; }\n"},
		{"js", "a = b\nconst f = 2;\n[c].map(g)\n", "f", replace, "", "a = b\n;\n[c].map(g)\n"},
		{"go", "const (\n\tA = iota\n\tB\n\tC\n)\n", "B", replace, "", "const (\n\tA = iota\n\tC\n)\n"},
		{"md", "# A\n\n## B\ntext\n\n# C\n", "B", replace, "", "# A\n\n# C\n"},

		{"py", "M = {\n1: 2,\n}\nN = 1\n", "M", after, "K = 0", "M = {\n1: 2,\n}\n\nK = 0\nN = 1\n"},
		{"py", "M = 1", "M", after, "K = 0\n", "M = 1\nK = 0"},
		{"go", "var a = 1 // why", "a", after, "var b = 2", "var a = 1 // why\nvar b = 2"},
		{"go", "package p\n\n// Doc.\nfunc f() {}\n", "f", before, "func g() {}", "package p\n\nfunc g() {}\n\n// Doc.\nfunc f() {}\n"},
		{"js", "f({\n\ta() {}\n})\n", "a", after, "b() {}", "f({\n\ta() {},\n\tb() {}\n})\n"},
		{"js", "f({\n\ta() {}\n})\n", "a", before, "b() {}", "f({\n\tb() {},\n\ta() {}\n})\n"},

		{"c", "int f(void);\nint f(void) {}\n", "f", replace, "", "int f(void);\n"},
		{"cpp", "struct A { A(); };\n", "A", replace, "", ""},
		{"cpp", "void f(int) {}\nvoid f(long) {}\n", "f@2", replace, "", "void f(int) {}\n"},
		{"cpp", "void A::f() {}\nvoid B::f() {}\n", "B::f", replace, "", "void A::f() {}\n"},
	} {
		for i, text := range variants(c.text)[:3] {
			d, err := parse(t, c.kind, text).Resolve(c.symbol)
			if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			span, err := c.change(d, []byte(c.with))
			want := variants(c.want)[i]
			if i == 1 && text == c.text {
				want = c.want // a text of one line has no line ending to follow
			}
			if got := splice(text, span); err != nil || got != want {
				t.Errorf("%q with %q:\n got %q, %v\nwant %q", text, c.with, got, err, want)
			}
		}
	}
}

func TestTextToMove(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"py", "class C:\n    # Doc.\n    @cache\n    def f():\n        '''a\n    b'''\n", "# Doc.\n@cache\ndef f():\n    '''a\n    b'''\n"},
		{"go", "var (\n\t// Doc.\n\tf = 1 // why\n)", "// Doc.\nvar f = 1 // why\n"},
	} {
		got, err := parse(t, c.kind, c.text).Lookup("f")[0].Text()
		if err != nil || string(got) != c.want {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestAmbiguity(t *testing.T) {
	_, err := parse(t, "java", "class A {\n\tvoid f(int a) {}\n\tvoid f(long a) {}\n}").Resolve("f")
	want := "\"f\" names 2 definitions; give one of these as the symbol:\n  A.f@2  void f(int a)\n  A.f@3  void f(long a)"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	for _, c := range [][2]string{
		{"cpp", "void f(int);\nvoid f(long) {}"},
		{"c", "#if A\nint f(void) {}\n#else\nint f(void) {}\n#endif"},
		{"go", "func f() {}\nfunc (T) f() {}"},
		{"go", "func g() {}"},
	} {
		if _, err := parse(t, c[0], c[1]).Resolve("f"); !isError[*code.SymbolError](err) {
			t.Errorf("%q: got %v", c[1], err)
		}
	}
	if got := code.SymbolName("ns::T.f@12"); got != "f" {
		t.Errorf("SymbolName gives %q", got)
	}
}

func isError[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestConstantThatLendsItsValueIsNotDeleted(t *testing.T) {
	d := parse(t, "go", "const (\n\tA = 1\n\tB = 2\n\tC\n)").Lookup("B")[0]
	if _, err := d.Delete(); !isError[*code.DoubtError](err) {
		t.Errorf("got %v", err)
	}
}

func TestDoubtRefusesEveryChange(t *testing.T) {
	for _, c := range [][2]string{
		{"c", "int f(void) { if (a) {\n}\nint g(void) {}"},
		{"c", "#if A\nint f(int a)\n#else\nint g(void)\n#endif\n{}"},
		{"c", "int *f, g;"},
		{"ts", "let f = new A <B, C, D>()"},
		{"cpp", "REGISTER(a)\nvoid f() {}"},
		{"js", "let f = 1,\n\t// About g.\n\tg = 2"},
	} {
		d := parse(t, c[0], c[1]).Lookup("f")[0]
		_, deleteErr := d.Delete()
		_, replaceErr := d.Replace([]byte("x"))
		_, beforeErr := d.InsertBefore([]byte("x"))
		_, afterErr := d.InsertAfter([]byte("x"))
		_, textErr := d.Text()
		for i, err := range []error{deleteErr, replaceErr, beforeErr, afterErr, textErr} {
			if !isError[*code.DoubtError](err) {
				t.Errorf("%q: change %d gives %v", c[1], i, err)
			}
		}
	}
}
