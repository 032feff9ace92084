package edit

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"fsu/edit/internal/view"
	"fsu/internal/text"
)

var all = Which{All: true}

func apply(old string, edits ...Edit) (string, error) {
	d := NewDraft([]byte(old))
	for _, e := range edits {
		if err := d.Apply(e); err != nil {
			return "", err
		}
	}
	return string(Splice([]byte(old), d.Spans())), nil
}

func randomText(rng *rand.Rand, pieces int) []byte {
	alphabet := []string{"a", "b", "cc", " ", "\t", "é", "\n", "\n", "\n", "\r\n", "\\", "-- "}
	var out []byte
	for range rng.IntN(pieces + 1) {
		out = append(out, alphabet[rng.IntN(len(alphabet))]...)
	}
	return out
}

func randomSpans(rng *rand.Rand, old []byte) []Span {
	var spans []Span
	for at := 0; rng.IntN(6) > 0; {
		start := min(len(old), at+rng.IntN(1+rng.IntN(60)))
		at = min(len(old), start+rng.IntN(1+rng.IntN(20)))
		spans = append(spans, Span{start, at, randomText(rng, rng.IntN(12))})
	}
	return spans
}

func loose(old, now string) Replace { return Replace{Old: old, New: now, TolerantWhitespace: true} }

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		name, old string
		edit      Edit
		want      string
	}{
		{"LF matches CRLF", "up\r\ndown\r\n", Replace{Old: "up\ndown", New: "in\nout"}, "in\r\nout\r\n"},
		{"CRLF matches LF", "up\ndown\n", Replace{Old: "up\r\ndown", New: "in\r\nout"}, "in\nout\n"},
		{"LF matches CR", "up\rdown\r", Replace{Old: "up\ndown", New: "in\nout"}, "in\rout\r"},
		{"ending next to it", "p\r\nq\r\nr\n", Replace{Old: "p", New: "p\nz"}, "p\r\nz\r\nq\r\nr\n"},
		{"mixed endings stay", "p\r\nq\nr\r\ns\n", Replace{Old: "p\nq\nr\ns\n", New: "P\nr\nx\ns\n"}, "P\r\nr\r\nx\r\ns\n"},
		{"a second CR is text", "a\r\r\nb\r\r\n", Replace{Old: "a\r\r\nb", New: "c\r\r\nd"}, "c\r\r\nd\r\r\n"},
		{"a second CR, captured", "a\r\r\nb\r\r\n", Regex{Pattern: `a(\s+)b`, Replacement: "c${1}d", Multiline: true}, "c\r\r\nd\r\r\n"},
		{"a second CR, inserted", "a\r\r\n", Insert{Anchor: "a", New: "b\r\r\n"}, "a\r\r\nb\r\r\n"},
		{"starts at an ending", "a\r\nb\r\n", Replace{Old: "\nb", New: ""}, "a\r\n"},
		{"only endings differ", "a\r\nb\r\n", Replace{Old: "\r\n", New: "\n", Which: all}, "a\nb\n"},
		{"dollars are plain", "kill pid\n", Replace{Old: "PID", New: "$$ ${1} $0", IgnoreCase: true}, "kill $$ ${1} $0\n"},
		{"escapes are plain", "x\n", Replace{Old: "x", New: `a\nb`}, "a\\nb\n"},
		{"no second pass", "log log", Replace{Old: "log", New: "catalog", Which: all}, "catalog catalog"},
		{"part of a line", "one\ntwo three\n", Replace{Old: "one\ntwo", New: "1\n2"}, "1\n2 three\n"},
		{"occurrence", "x x x", Replace{Old: "x", New: "y", Which: Which{Occurrence: 2}}, "x y x"},
		{"last occurrence", "x x x", Replace{Old: "x", New: "y", Which: Which{Occurrence: -1}}, "x x y"},
		{"expected count", "x x", Replace{Old: "x", New: "y", Which: Which{Expected: 2}}, "y y"},
		{"whole word", "café caf", Replace{Old: "caf", New: "bar", WholeWord: true}, "café bar"},
		{"lines not fused", "a\nb\n", Replace{Old: "a\n", New: "x", KeepLineBreak: true}, "x\nb\n"},
		{"line deleted", "a\nb\n", Replace{Old: "a\n", KeepLineBreak: true}, "b\n"},
		{"lines joined", "a\nb\n", Replace{Old: "a\n", New: "a", KeepLineBreak: true}, "ab\n"},

		{"tab kept", "all:\n\tcc m.c\n", loose("all:\n  cc m.c", "all:\n  cc -O m.c\n  strip m"), "all:\n\tcc -O m.c\n\tstrip m\n"},
		{"one indented line", "all:\n\tcc m.c\n", loose("    cc m.c", "    cc n.c"), "all:\n\tcc n.c\n"},
		{"deeper level", "f {\r\n\tg()\r\n}\r\n", loose("  g()\n", "  if x {\n    g()\n  }\n"), "f {\r\n\tif x {\r\n\t\tg()\r\n\t}\r\n}\r\n"},
		{"dedented block", "def f():\n    if a:\n        b()\n", loose("if a:\n  b()", "if a:\n  b()\nelse:\n  c()"), "def f():\n    if a:\n        b()\n    else:\n        c()\n"},
		{"tabs to spaces", "a:\n  b:\n    c\n", loose("\tb:\n\t\tc", "\tb:\n\t\td:\n\t\t\te\nf"), "a:\n  b:\n    d:\n      e\nf\n"},
		{"untouched blanks stay", "a  = 1 \nb  = 2\n", loose("a = 1\nb = 2", "a = 1\nb = 3"), "a  = 1 \nb = 3\n"},
		{"part of an indent", "        a\n", loose("    a", "    a\n    b"), "        a\n        b\n"},
		{"exact breaks a tie", "a  b\na b\n", loose("a b", "c"), "a  b\nc\n"},
		{"blank is not nothing", "ab\n\tb\n", loose(" b", " c"), "ab\n\tc\n"},

		{"groups", "f(a, b)\n", Regex{Pattern: `\((\w), (?P<y>\w)\)`, Replacement: "(${y}, $1)"}, "f(b, a)\n"},
		{"regex on CRLF", "a\r\nb\r\n", Regex{Pattern: `^(.*)$`, Replacement: "<$1>", Which: all}, "<a>\r\n<b>\r\n"},
		{"regex across CRLF", "a\r\nb\r\n", Regex{Pattern: `a\r?\n(b)`, Replacement: "$1\na"}, "b\r\na\r\n"},
		{"regex line ends", "a\r\nb\r\n", Regex{Pattern: `$`, Replacement: ";", Which: all}, "a;\r\nb;\r\n"},
		{"regex strips CR", "a\r\nb\r\n", Regex{Pattern: `\r`, Which: all}, "a\nb\n"},
		{"characters stay whole", "é€", Regex{Pattern: `x*`, Replacement: "-", Which: all}, "-é-€-"},
		{"a regex stays in its line", "a \n\nb\n", Regex{Pattern: `\s+$`, Which: all}, "a\n\nb\n"},
		{"multiline", "a \n\nb\n", Regex{Pattern: `\s+$`, Which: all, Multiline: true}, "a\nb"},
		{"the ends of the text", "a\nb\n", Regex{Pattern: `\A|\z`, Replacement: "#", Which: all}, "#a\nb\n#"},
		{"a class of line breaks", "a\r\n\r\nb", Regex{Pattern: `[\r\n]+`, Replacement: " ", Which: all}, "a b"},
		{"a CR is no line break", "a \r\n\r\nb", Regex{Pattern: `\s*\r$`, Which: all}, "a\n\nb"},
		{"CRs are not doubled", "a\r\nb\n", Replace{Old: "\n", New: "\r\n", Which: all}, "a\r\nb\r\n"},
		{"exact text strips CR", "a\r\nb\r\n", Replace{Old: "\r", Which: all}, "a\nb\n"},
		{"insert with CR", "a\rb\r", Insert{Anchor: "a", New: "new"}, "a\rnew\rb\r"},
		{"insert before with CR", "a\rb\rc", Insert{Anchor: "b\rc", New: "x\ny\r", Before: true}, "a\rx\ry\rb\rc"},
		{"regex limit", "xxx", Regex{Pattern: `x`, Replacement: "y", Which: Which{Limit: 2}}, "yyx"},

		{"delete lines", "a\nb\nc\n", Lines{First: 2, Last: 99}, "a\n"},
		{"replace lines", "a\r\nb\r\nc", Lines{First: 1, Last: 2, New: "x\ny"}, "x\r\ny\r\nc"},
		{"replace last line", "a\r\nb", Lines{First: 2, Last: 2, New: "x\ny"}, "a\r\nx\r\ny"},
		{"insert after", "a b\r\nc\n", Insert{Anchor: "a", New: "x"}, "a b\r\nx\r\nc\n"},
		{"insert before", "a\n\tb\n", Insert{Anchor: "b", New: "x\n", Before: true}, "a\nx\n\tb\n"},
		{"insert before a line start", "a\r\nb\r\n", Insert{Anchor: "\nb", New: "x", Before: true}, "a\r\nx\r\nb\r\n"},
		{"insert at the end", "a\r\nb", Insert{Anchor: "b", New: "x\n"}, "a\r\nb\r\nx"},
		{"insert tolerantly", "a\n\tb\n", Insert{Anchor: "  b", New: "  c", TolerantWhitespace: true}, "a\n\tb\n\tc\n"},
	} {
		if got, err := apply(c.old, c.edit); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		old  string
		edit Edit
		want string
	}{
		{"x\ny x\n", Replace{Old: "x"}, "found 2 times, at lines 1, 2"},
		{"x\nx\nx\n", Replace{Old: "x\nx"}, "found 2 times, at lines 1, 2"},
		{"x", Replace{Old: "x", Which: Which{Expected: 2}}, "found once, at line 1, but the expected count is 2"},
		{"x x", Replace{Old: "x", Which: Which{Occurrence: -3}}, "no occurrence -3"},
		{"x\nx x\nx", Replace{Old: "x"}, "found 4 times, at lines 1, 2 (2 times), 3"},
		{"x", Replace{}, "empty"},
		{strings.Repeat("x", 1<<16), Replace{Old: "x", New: strings.Repeat("y", 1<<15), Which: all}, "over 1 GiB"},
		{"if ok {\n\tsave()\n}", loose("if ok {\n\twipe()\n}", ""), "Line 2 differs:\n  file:  \"\\tsave()\"\n  yours: \"\\twipe()\""},
		{"a\nreturn total + 1\n", Replace{Old: "return totl + 1"}, "Nearest passage, line 2:"},
		{"x", Regex{Pattern: "(x)", Replacement: "$1x"}, "1x"},
		{"x", Regex{Pattern: "y"}, "not found"},
		{"a\r\nb", Regex{Pattern: `a\sb`}, "only across lines"},
		{"a b", Regex{Pattern: `(a) (b)`, Replacement: `\2 \1`}, "write ${2}"},
		{"a\n", Lines{First: 2, Last: 2}, "past the end"},
		{"a\nb\n", Lines{First: 2, Last: 1}, "not a range"},
		{"a\na\n", Insert{Anchor: "a", New: "x"}, "found 2 times"},
	} {
		if got, err := apply(c.old, c.edit); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80v on %.80q: got %.80q, %v; want error %q", c.edit, c.old, got, err, c.want)
		}
	}
}

func TestLimitsOfARule(t *testing.T) {
	defer func(added, matches int) { maxAdded, maxMatches = added, matches }(maxAdded, maxMatches)
	maxAdded, maxMatches = 9, 3
	for rule, want := range map[[2]string]error{{"a", "123"}: nil, {"a", "1234"}: ErrTooLarge, {"b", ""}: ErrTooManyMatches} {
		if _, err := apply("aaa bbbb", Regex{Pattern: rule[0], Replacement: rule[1], Which: all}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", rule, err, want)
		}
	}
}

func nearMiss(old, want string) *NearMiss {
	_, err := apply(old, Replace{Old: want})
	miss, _ := errors.AsType[*NotFoundError](err)
	return miss.Near()
}

func similarLines() (file, nearly string) {
	var lines []string
	for i := range 20000 {
		lines = append(lines, fmt.Sprintf("\tvalue%d := compute(input, %d)\n", i, i))
	}
	return strings.Join(lines, ""), strings.Replace(strings.Join(lines[15000:15040], ""), "input, 15020", "inpvt, 15020", 1)
}

func TestNearMiss(t *testing.T) {
	if n := nearMiss(similarLines()); n.First != 15001 || n.Last != 15040 || n.Line != 15021 {
		t.Errorf("among similar lines: %v", n)
	}
	if n := nearMiss("all:\n\tcc m.c\n", "all:\n    cc m.c"); n.Cause != CauseWhitespace || n.Line != 2 {
		t.Errorf("spaces for a tab: %+v", n)
	}
	if n := nearMiss("z\none\ntwo\n", `one\ntwo`); n.Cause != CauseEscapes || n.Line != 2 {
		t.Errorf("escaped newline: %+v", n)
	}
	for _, numbered := range []string{"  2| one\n  3| two", "   2\tone\n   3\ttwo", "2:one\n3-two", "2→one"} {
		if n := nearMiss("z\none\ntwo\n", numbered); n.Cause != CauseLineNumbers || n.Line != 2 {
			t.Errorf("%q: %+v", numbered, n)
		}
	}
	if n := nearMiss("func ReadWhile(source []byte)\n", "func RuneAt("); n != nil {
		t.Errorf("a short text with a little in common: %v", n)
	}
	if n := nearMiss("package main\n", "something else entirely"); n != nil {
		t.Errorf("unrelated text: %v", n)
	}
}

func BenchmarkNearMiss(b *testing.B) {
	file, nearly := similarLines()
	for b.Loop() {
		nearMiss(file, nearly)
	}
}

func TestLineRangesReferToTheOriginal(t *testing.T) {
	const old = "a\nb\nc\nd\ne\nf\n"
	got, err := apply(old, Lines{First: 1, Last: 2}, Replace{Old: "c", New: "c\nC"}, Lines{First: 5, Last: 5})
	if want := "c\nC\nd\nf\n"; got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := apply(old, Lines{First: 1, Last: 3}, Lines{First: 3, Last: 4}); err == nil {
		t.Error("overlapping ranges were accepted")
	}
}

func TestSuperseded(t *testing.T) {
	d := NewDraft([]byte("a b new"))
	if err := d.Apply(Replace{Old: "a b", New: "x y"}); err != nil {
		t.Fatal(err)
	}
	for e, want := range map[Replace]bool{{Old: "b", New: "y"}: true, {Old: "b", New: "new"}: false, {Old: "q", New: "y"}: false, {Old: "b"}: false} {
		if got := d.Superseded(e, d.Apply(e)); got != want {
			t.Errorf("%+v: superseded = %v", e, got)
		}
	}
}

func TestRisk(t *testing.T) {
	for impact, want := range map[Impact]Risk{
		{1000, 200, 49}: RiskLow, {1000, 201, 1}: RiskMedium, {1000, 50, 50}: RiskMedium, {1000, 750, 99}: RiskMedium,
		{1000, 751, 1}: RiskHigh, {1000, 100, 100}: RiskHigh, {1000, 899, 1}: RiskHigh, {1000, 900, 1}: RiskCritical, {0, 9, 1}: RiskLow,
	} {
		if got := DefaultThresholds().Assess(impact); got != want {
			t.Errorf("%+v = %v, want %v", impact, got, want)
		}
	}
}

func TestRewriteGuardNeedsEverySign(t *testing.T) {
	for sizes, blocked := range map[RewriteError]bool{
		{10, 501, 900}: true, {10, 500, 900}: false, {10, 600, 1200}: false, {300, 600, 1000}: false, {300, 601, 1000}: true, {500, 2000, 1000}: false,
	} {
		if err := checkRewrite(sizes.File, []Span{{0, sizes.Old, make([]byte, sizes.New)}}); (err != nil) != blocked {
			t.Errorf("%+v: %v", sizes, err)
		}
	}
	if _, err := apply("a\nb\n", Insert{Anchor: "a", New: strings.Repeat("x", 600)}); err != nil {
		t.Errorf("insert: %v", err)
	}
}

func TestOCC(t *testing.T) {
	now, other, none := Sum([]byte("a")), Sum([]byte("b")), Hash{}
	for _, c := range []struct {
		mode               OCCMode
		expected, baseline Hash
		warn, stale        bool
	}{
		{OCCWarn, none, other, true, false},
		{OCCBlock, none, other, false, true},
		{OCCOff, none, other, false, false},
		{OCCOff, other, now, false, true},
		{OCCBlock, now, other, false, false},
		{OCCBlock, none, none, false, false},
		{OCCBlock, none, now, false, false},
	} {
		if warn, err := c.mode.Check(now, c.expected, c.baseline); warn != c.warn || (err != nil) != c.stale {
			t.Errorf("%+v: %v, %v", c, warn, err)
		}
	}
}

func TestHash(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), 999)
	h := NewHasher()
	_, _ = h.Write(data[:777])
	_, _ = h.Write(data[777:])
	if parsed, err := ParseHash(h.Sum().String()); err != nil || parsed != Sum(data) {
		t.Errorf("streamed and parsed = %v, %v; want %v", parsed, err, Sum(data))
	}
	if _, err := ParseHash("811c9dc5"); err == nil {
		t.Error("a short hash was accepted")
	}
}

// given is an edit that makes those spans.
type given []Span

func (g given) Spans([]byte) ([]Span, error) { return g, nil }

func TestComposeEqualsSplicingInTurn(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		old := randomText(rng, 80)
		now, d := old, NewDraft(old)
		for range 4 {
			spans := randomSpans(rng, now)
			if now = Splice(now, spans); d.Apply(given(spans)) != nil || !bytes.Equal(d.Text(), now) {
				t.Fatalf("%q: the draft is %q, want %q", old, d.Text(), now)
			}
		}
		sum := d.Spans()
		if got, narrowed := Splice(old, sum), Splice(old, narrow(old, sum)); !bytes.Equal(got, now) || !bytes.Equal(narrowed, now) {
			t.Fatalf("%q: composed %q, narrowed %q, want %q", old, got, narrowed, now)
		}
	}
}

func TestManySpansComposeInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		old := bytes.Repeat([]byte("abc\n"), 2000)
		now, d := old, NewDraft(old)
		d.AllowRewrite = true
		for range 1000 {
			var spans []Span
			for at := rng.IntN(len(now)); at < len(now) && (spans == nil || rng.IntN(2) == 0); at += 1 + rng.IntN(1<<rng.IntN(12)) {
				spans = append(spans, Span{at, min(at+rng.IntN(4), len(now)), []byte("xyz")[rng.IntN(4):]})
				at = spans[len(spans)-1].End
			}
			if now = Splice(now, spans); d.Apply(given(spans)) != nil {
				t.Fatal("the spans were refused")
			}
		}
		if sum := d.Spans(); !bytes.Equal(Splice(old, sum), now) || !bytes.Equal(d.Text(), now) || len(sum) < 256 {
			t.Fatalf("the sum of %d spans differs", len(sum))
		}
	}
}

// Whatever the line endings, an edit does to the LF form what the standard library does.
func TestEditsAgreeWithTheStandardLibrary(t *testing.T) {
	rng, lf := rand.New(rand.NewPCG(5, 6)), func(b []byte) string { return string(text.LF.Apply(b)) }
	for i := range 4000 {
		old, from, to := randomText(rng, 40), lf(randomText(rng, 3)), lf(randomText(rng, 4))
		if i%2 == 0 {
			old = text.CRLF.Apply(append(old, '\n'))
		}
		if from == "" {
			continue
		}
		want := strings.ReplaceAll(lf(old), from, to)
		for _, e := range []Edit{Replace{Old: from, New: to, Which: all}, Regex{Pattern: regexp.QuoteMeta(from), Replacement: to, Which: all}} {
			got, err := apply(string(old), e)
			if (err == nil) != strings.Contains(lf(old), from) || err == nil && lf([]byte(got)) != want {
				t.Fatalf("%#v on %q = %q, %v; want %q", e, old, got, err, want)
			}
			if i%2 == 0 && got != string(text.CRLF.Apply([]byte(got))) {
				t.Fatalf("%#v on %q = %q, which is not CRLF", e, old, got)
			}
		}
	}
}

// Tolerance may change blanks, and nothing else.
func TestToleranceChangesOnlyBlanks(t *testing.T) {
	rng, squeeze := rand.New(rand.NewPCG(7, 8)), strings.NewReplacer(" ", "", "\t", "", "\r", "").Replace
	for range 8000 {
		old, from, to := string(randomText(rng, 40)), string(randomText(rng, 4)), string(randomText(rng, 6))
		e := Replace{Old: from, New: to, Which: all, TolerantWhitespace: true}
		spans, _ := e.Spans([]byte(old))
		Splice([]byte(old), spans) // panics if they overlap
		for _, s := range spans {
			if squeeze(old[s.Start:s.End]) != squeeze(from) || squeeze(string(s.New)) != squeeze(to) {
				t.Fatalf("%#v on %q: %q becomes %q", e, old, old[s.Start:s.End], s.New)
			}
		}
		spans, _ = Insert{Anchor: from, New: to, Which: all, TolerantWhitespace: true}.Spans([]byte(old))
		for _, s := range spans {
			if got := squeeze(string(s.New)); strings.Trim(got, "\n") != strings.Trim(squeeze(to), "\n") {
				t.Fatalf("inserting %q at %q in %q added %q", to, from, old, s.New)
			}
		}
	}
}

// Ignoring case makes the region the whole text, and changes nothing else in a text with no capitals.
func TestRegionHidesNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for i := range 4000 {
		old, e := randomText(rng, 300), Replace{Old: string(randomText(rng, 5)), New: "x", Which: all, TolerantWhitespace: i%2 == 0}
		got, _ := e.Spans(old)
		e.IgnoreCase = true
		if want, _ := e.Spans(old); !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v on %q: got %v, want %v", e, old, got, want)
		}
	}
}

func TestLooseViewAgreesWithRegexp(t *testing.T) {
	rng, edges, runs := rand.New(rand.NewPCG(13, 14)), regexp.MustCompile(`(?m)^[ \t\r]+|[ \t\r]+$`), regexp.MustCompile(`[ \t\r]+`)
	for range 2000 {
		old := randomText(rng, 40)
		if got, want := view.Loose(old).Text, runs.ReplaceAll(edges.ReplaceAll(old, nil), []byte(" ")); !bytes.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", old, got, want)
		}
	}
}

func TestLineRangesInAnyOrder(t *testing.T) {
	var old, want strings.Builder
	edits := make([]Edit, 300)
	for i := range edits {
		fmt.Fprintf(&old, "%d\nkept\n", i)
		fmt.Fprintf(&want, "%d\nnew\nkept\n", -i)
		edits[i] = Lines{First: 2*i + 1, Last: 2*i + 1, New: fmt.Sprintf("%d\nnew", -i)}
	}
	rand.New(rand.NewPCG(15, 16)).Shuffle(len(edits), reflect.Swapper(edits))
	if got, err := apply(old.String(), edits...); got != want.String() {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := apply(old.String(), Lines{First: 1 << 30, Last: 1 << 30}); err == nil {
		t.Error("a line far past the end was accepted")
	}
}
