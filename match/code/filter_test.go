package code

import (
	"testing"

	"fsu/match"
)

func TestRegexOffersEveryMatch(t *testing.T) {
	for _, c := range []struct{ lang, pattern, text, other string }{
		{"c", "copy($A, size)", "copy /* x */ (\r\n\tp, size,\n)", "recopy(p, size); copy(p, sizes)"},
		{"c", "$A + $B", "a+b", "a-b"},
		{"js", "$.get($A)", "$.get(1)", "$.set(1)"},
		{"go", `é("a\tb")`, `é( "a\tb" )`, `é("a b")`},
		// C and Python have "long" and "mid" in different orders.
		{"py", "f(a // long,\n mid, long)", "f(a // long, mid, long)", "f(a, mid)"},
		{"c", "f(a // long,\n , mid, long)", "f(a, mid, long)", "f(a, mid)"},
	} {
		p, err := Compile(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		regex, err := match.Compile([]string{p.Regex()}, match.Options{Multiline: true})
		if err != nil {
			t.Fatal(err)
		}
		var f File
		if err := f.Parse(ForType(c.lang), []byte(c.text)); err != nil {
			t.Fatal(err)
		}
		found, err := p.Find(&f)
		_, offered := regex.Matcher().Find([]byte(c.text), 0)
		_, offeredOther := regex.Matcher().Find([]byte(c.other), 0)
		if len(found) == 0 || err != nil || !offered || offeredOther || !regex.SpansLines() {
			t.Errorf("%q as %s: %d matches, %v; offered %v, and the other %v", c.pattern, p.Regex(), len(found), err, offered, offeredOther)
		}
	}
}
