package code_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"fsu/match/code"
)

// checkInvariants tests what must hold of any text at all.
func checkInvariants(t testing.TB, lang *code.Language, f *code.File, text string) {
	t.Helper()
	lines := strings.Split(text, "\n")
	defs := f.Definitions()
	for i := range defs {
		d := &defs[i]
		if d.DocStart > d.Start || d.Start > d.NameStart || d.NameStart >= d.End || d.End > len(text) {
			t.Fatalf("%s %q: offsets out of order in %+v", lang, text, d)
		}
		if p := d.Parent; p != nil && (p.DocStart > d.Start || p.End < d.End) {
			t.Fatalf("%s %q: %s is not inside %s", lang, text, d.Name, p.Name)
		}
		if !lang.MayDefine([]byte(lines[d.Line-1]), d.Name) {
			t.Fatalf("%s %q: MayDefine misses %q", lang, text, d.Name)
		}
		d.Signature()
		_, _ = d.Text()
		for _, change := range []func(*code.Definition, []byte) (code.Span, error){replace, before, after} {
			if span, err := change(d, []byte(text[d.Start:d.End])); err == nil {
				splice(text, span)
			}
		}
		if span, err := d.Delete(); err == nil && (span.Start > d.NameStart || span.End <= d.NameStart || span.End > len(text)) {
			t.Fatalf("%s %q: deleting %s gives %+v", lang, text, d.Name, span)
		}
	}
}

func exercise(t testing.TB, lang *code.Language, text string, templates ...*code.Template) {
	t.Helper()
	var f code.File
	if err := f.Parse(lang, []byte(text)); err != nil {
		t.Fatal(err)
	}
	checkInvariants(t, lang, &f, text)
	f.RegionAt(len(text) / 2)
	for _, template := range templates {
		if spans, _, err := template.Rewrite(&f); err == nil {
			splice(text, spans...)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range definitionCases {
		f.Add(c.text, "$A.f($$$B)", "$A + g($$$B)")
	}
	f.Fuzz(func(t *testing.T, text, pattern, replacement string) {
		var templates []*code.Template
		if p, err := code.Compile(pattern); err == nil {
			if template, err := p.Template(replacement); err == nil {
				templates = append(templates, template)
			}
		}
		for _, lang := range code.Languages() {
			exercise(t, lang, text, templates...)
		}
	})
}

var fragments = strings.Split("a|a|f|A_B|__a|1| | |\n|\n|\n\n|\r\n|\t|(|)|()|{|}|{}|[|]|[]|<|>|,|;|:|::|=|=>|->|.|*|&|~|@|#|!|?|/|\\|'|\"|`|${|\"\"\"|f\"|r#|R\"|$|//|/*|*/|</|/>|<a>|\ufeff|---|```|"+
	"class |struct |enum |typedef |operator|template|namespace |using |extern |def |func |fn |impl |function |const |var |type |interface |export |default |async |static |int |if |else |for |in |new |"+
	"\n#if a\n|\n#else\n|\n#endif\n|\n#define ", "|")

func randomText(random *rand.Rand, length int) string {
	var b strings.Builder
	for range length {
		b.WriteString(fragments[random.IntN(len(fragments))])
	}
	return b.String()
}

func TestRandomText(t *testing.T) {
	var templates []*code.Template
	for _, c := range [][2]string{{"$A($$$B)", "$A.g($$$B, 1)"}, {"$A = $B", "$B * $A"}, {"{$$$A; $B}", "$B"}} {
		template, err := compile(t, c[0]).Template(c[1])
		if err != nil {
			t.Fatal(err)
		}
		templates = append(templates, template)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := randomText(random, 1+random.IntN(14))
		for _, lang := range code.Languages() {
			exercise(t, lang, text, templates...)
		}
	}
}

// Unbounded recursion or a quadratic scan would not get through these.
func TestDeepAndLongText(t *testing.T) {
	const repeats = 20000
	for _, parts := range [][2]string{{"class a {", "}"}, {"fn a() {", "}"}, {"f({a:", "})"}, {"`${", "}`"}, {"<a>", "</a>"}, {"a < ", ""}, {"=/[", ""}} {
		text := strings.Repeat(parts[0], repeats) + strings.Repeat(parts[1], repeats)
		for _, kind := range []string{"cpp", "rust", "tsx"} {
			if n := len(parse(t, kind, text).Definitions()); n > 201 {
				t.Errorf("%s %q: %d definitions lie past the limit on depth", kind, parts[0], n)
			}
		}
	}
}
