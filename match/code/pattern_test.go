package code_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fsu/match/code"
)

func compile(t testing.TB, pattern string) *code.Pattern {
	t.Helper()
	p, err := code.Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ kind, pattern, text, want string }{
		{"js", "f($A, $B)", "f(/*c*/ 1, 2,); f(1); f(1, 2, 3); 'f(1, 2)' // f(1, 2)", "f(/*c*/ 1, 2,)"},
		{"js", "f($A)", "f(f(1)); a.f(2); ff(3); f(); `${f(4)}`", "f(f(1)) | f(1) | f(4)"},
		{"js", "f($A, $$$B)", "f(); f(1); f(1, 2, 3)", "f(1) | f(1, 2, 3)"},
		{"js", "f($$$, $B, 0)", "f(1, 0); f(1, 2, 0); f(0)", "f(1, 0) | f(1, 2, 0)"},
		{"js", "$A == $A", "a.b == a . b; a == b; c + a == a", "a.b == a . b"},
		{"js", "$_ == $_", "a == b", "a == b"},
		{"js", "$A.f()", "x = -a.b(1).f().f()", "a.b(1).f().f() | a.b(1).f()"},
		{"js", "$A.f()", "for (const [a] of [b].f()) of(c).f()", "[b].f() | of(c).f()"},
		{"js", "$A + $B", "a * b + c * d < e; x - y + z", "a * b + c * d | x - y + z"},
		{"js", "x = $A", "x = async function () {}; x == 1; x += 1; x = a ? b : c", "x = async function () {} | x = a ? b : c"},
		{"js", "f($$$A)", "function f(a) {}\nclass C { f(b) {} }\nf(c)", "f(c)"},
		{"js", "function $F($$$P) { $$$B }", "function f(a) { b; c }", "function f(a) { b; c }"},
		{"js", "<A b={$B} />", "x = <A b={1 + 2}/>", "<A b={1 + 2}/>"},
		{"c", "f($$$A)", "int f(int);\n#define g(a) f(a)\n#define f(b) 0\nvoid h(void) { if (a) f(1); p->f(2); }", "f(a) | f(1)"},
		{"c", "f($A, $B)", "int n = f(1,\n#if A\n2\n#endif\n);", ""},
		{"c", "-$A", "int n = a - b, m = -c->d + 1;", "-c->d"},
		{"cpp", "f($A)", "int n = f(g<a, b>(c)) + f(a < b, c > d);", "f(g<a, b>(c))"},
		{"go", "$A != nil", "if x := f(); a.b != nil && c {\n}", "a.b != nil"},
		{"go", "return $A", "return\nf()\nreturn T{1}\nreturn a, b\n", "return T{1}"},
		{"go", "if $A { $$$B }", "if a == b {\n\tf()\n\tg()\n}", "if a == b {\n\tf()\n\tg()\n}"},
		{"py", "f($A)", "f(lambda a, b: c); f(x for x, y in z)", "f(lambda a, b: c) | f(x for x, y in z)"},
		{"py", "x = ($A)", "x = (a,)\nx = (b)", "x = (b)"},
		{"py", "$A in $B", "for a in b:\n    c in d", "c in d"},
		{"py", "a()\nb()", "if x:\n  a()\nb()\na()\nb()", "a()\nb()"},
		{"py", "a()\n$$$B\nb()", "def f():\n  a()\ndef g():\n  b()", ""},
		{"py", "if $A:\n  a()\n  b()", "if x:\n  a()\nb()\nif y:\n    a()\n    b()", "if y:\n    a()\n    b()"},
		{"py", "if $A: a()", "if x:\n  a()\n  b()\nif y:\n  a()\nb()", "if y:\n  a()"},
		{"java", "$A.push($B)", "class C { int n = new T<A, B>().push(1).push(g(a.push(2))); }", "new T<A, B>().push(1).push(g(a.push(2))) | new T<A, B>().push(1) | a.push(2)"},
		{"rust", "$A.map($F)", "let x = a?.b::<T>().map(|a, b| c);", "a?.b::<T>().map(|a, b| c)"},
		{"md", "f($A)", "f(1)", ""},
	} {
		p := compile(t, c.pattern)
		for _, text := range variants(c.text) {
			matches, err := p.Find(parse(t, c.kind, text))
			var got []string
			for _, m := range matches {
				got = append(got, strings.ReplaceAll(text[m.Start:m.End], "\r", ""))
				for _, literal := range p.Literals() {
					if !strings.Contains(text[m.Start:m.End], literal) {
						t.Errorf("%s: a match lacks %q", c.pattern, literal)
					}
				}
			}
			if err != nil || strings.Join(got, " | ") != c.want {
				t.Errorf("%s on %q:\n got %q, %v\nwant %s", c.pattern, text, got, err, c.want)
				break
			}
		}
	}
}

func TestRewrite(t *testing.T) {
	for _, c := range []struct{ kind, pattern, replacement, text, want string }{
		{"js", "dbl($A)", "$A*2", "dbl(x+1)", "(x+1)*2"},
		{"js", "dbl($A)", "$A*2", "dbl(x.y) + 1; a / dbl(x); dbl(x).y", "x.y*2 + 1; a / (x*2); (x*2).y"},
		{"js", "dbl($A)", "$A*2", "dbl(1 + dbl(a - b))", "(1 + (a - b)*2)*2"},
		{"js", "inc($A)", "1 + $A", "inc(inc(x))", "1 + (1 + x)"},
		{"js", "id($A)", "$A", "id(a + b) * 2; f(id(a + b))", "(a + b) * 2; f(a + b)"},
		{"js", "neg($A)", "-$A", "neg(-x)", "-(-x)"},
		{"js", "neg($A)", "-$A", "a-neg(x)", "a-(-x)"},
		{"js", "str($A)", "$A.toString()", "str(1); str(await a); str(a ? b : c)", "(1).toString(); (await a).toString(); (a ? b : c).toString()"},
		{"js", "($A)", "$A", "return(a)", "return a"},
		{"js", "or($A, $B)", "$A ?? $B", "or(a && b, c)", "(a && b) ?? c"},
		{"js", "f($A, $B)", "g($B, $A)", "f(/*c*/ 1, 2,)", "g(2, /*c*/ 1)"},
		{"js", "f($A, $B)", "g($B, $A)", "f(1, 2 // two\n)", "g(2 // two\n, 1)"},
		{"js", "f($$$A)", "g($$$A)", "f(\n\t1, // one\n\t2, // two\n)", "g(1, // one\n\t2 // two\n)"},
		{"js", "f($$$A)", "g(0, $$$A)", "f(); f(1, 2,)", "g(0); g(0, 1, 2)"},
		{"js", "f($$$A)", "g($$$A, 0)", "f(); f(1, 2,)", "g(0); g(1, 2, 0)"},
		{"js", "f($A)", "g('$A', `${$A}`)", "f(1)", "g('$A', `${1}`)"},
		{"js", "$A.f()", "g($A)", "a.f().f()", "g(g(a))"},
		{"js", "log($$$_);", "", "a; log(1); b", "a;  b"},
		{"js", "f($A);", "a($A);\nb(`\n`);", "{\n\tf(1);\n}", "{\n\ta(1);\n\tb(`\n`);\n}"},
		{"c", "f($A)", "$A->b", "int n = f((T *) p) + f(*p) + f((T *)&p) + f(p[1]);", "int n = ((T *) p)->b + (*p)->b + ((T *)&p)->b + p[1]->b;"},
		{"c", "f($A)", "(long)$A", "int n = f(a + b);", "int n = (long)(a + b);"},
		{"go", "dbl($A)", "2 * $A", "var n = dbl(a | b) + dbl(c << 1)", "var n = 2 * (a | b) + 2 * (c << 1)"},
		{"py", "sq($A)", "$A ** 2", "sq(-a), sq(a ** b), sq(a if b else c)", "(-a) ** 2, (a ** b) ** 2, (a if b else c) ** 2"},
		{"py", "no($A)", "not $A", "no(a or b), no(a == b), no(a) == c", "not (a or b), not a == b, (not a) == c"},
		{"py", "f($A)", "return $A", "f(a +\n  b)", "return (a +\n  b)"},
		{"py", "f($A)", "g($A, 1)", "f(x for x in y)", "g((x for x in y), 1)"},
		{"rust", "f($A)", "$A.g()", "f(&a); f(a as u8); f(m!(a))", "(&a).g(); (a as u8).g(); m!(a).g()"},
	} {
		template, err := compile(t, c.pattern).Template(c.replacement)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range variants(c.text) {
			spans, _, err := template.Rewrite(parse(t, c.kind, text))
			if got, want := splice(text, spans...), variants(c.want)[i]; err != nil || got != want {
				t.Errorf("%s to %s on %q:\n got %q, %v\nwant %q", c.pattern, c.replacement, text, got, err, want)
				break
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, want string }{
		{"f($A)", "g($A, $B)", "it uses $B, which is not a named hole of the pattern"},
		{"f($A)", "g($$$A)", "it uses $$$A"},
		{"f($_)", "g($_)", "it uses $_"},
		{"f($A)", "g($A", `"(" is not closed`},
		{"f($A", "", `"(" is not closed`},
		{"f($A, $$$A)", "", "the same name"},
		{"$A", "", "needs some code"},
		{"", "", "needs some code"},
		{"f $$$A", "", "code on both sides"},
		{strings.Repeat("a ", 2001), "", "over 2000 tokens"},
	} {
		p, err := code.Compile(c.pattern)
		if err == nil {
			_, err = p.Template(c.replacement)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20s to %s: got %v", c.pattern, c.replacement, err)
		}
	}
}

func TestLiterals(t *testing.T) {
	if got := compile(t, "copy_from_user($A, 'b',)").Literals(); !slices.Equal(got, []string{"copy_from_user", "'b'", "(", ")"}) {
		t.Errorf("got %q", got)
	}
}

func TestRunawayWorkIsRefused(t *testing.T) {
	f := parse(t, "js", "f("+strings.Repeat("1, ", 300)+")")
	if _, err := compile(t, "f($$$, $$$, $$$, $$$, $$$, 2)").Find(f); !errors.Is(err, code.ErrTooComplex) {
		t.Errorf("matching gives %v", err)
	}
	template, err := compile(t, "f($A)").Template("g($A)")
	if err != nil {
		t.Fatal(err)
	}
	f = parse(t, "js", strings.Repeat("f(", 2000)+"1"+strings.Repeat(")", 2000))
	if _, _, err := template.Rewrite(f); !errors.Is(err, code.ErrTooComplex) {
		t.Errorf("rewriting gives %v", err)
	}
}
