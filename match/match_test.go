package match

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestNoPatternsMatchNothing(t *testing.T) {
	if lines := matchingLines(mustCompile(t, Options{}).Matcher(), []byte("a\n\n")); lines != nil {
		t.Errorf("got %v", lines)
	}
}

func TestNoLineFollowsTheLastTerminator(t *testing.T) {
	for _, pattern := range []string{"", "^", "$", "^$|a", "(?!x)"} {
		got := matchingLines(mustCompile(t, Options{Backtrack: true}, pattern).Matcher(), []byte("a\n\n"))
		if want := []Span{{0, 2}, {2, 3}}; !slices.Equal(got, want) {
			t.Errorf("%#q: got %v, want %v", pattern, got, want)
		}
	}
}

func TestQuoteMatchesAnyBytes(t *testing.T) {
	var text []byte
	for b := range 256 {
		text = append(text, byte(b))
	}
	for _, p := range []*Pattern{
		mustCompile(t, Options{Multiline: true}, Quote(string(text))),
		mustCompile(t, Options{Multiline: true, Backtrack: true}, Quote(string(text))),
		mustCompile(t, Options{Multiline: true, Literal: true}, string(text)),
	} {
		if got, _ := p.Matcher().Find(append([]byte("é"), text...), 0); got != (Span{2, 258}) {
			t.Errorf("%+v: got %v", p.opts, got)
		}
	}
}

func TestSmartCaseSeesACapitalAfterItsSmallLetter(t *testing.T) {
	if _, ok := mustCompile(t, Options{Case: CaseSmart}, "(?i:aA)b").Matcher().Find([]byte("aaB"), 0); ok {
		t.Error("the case of b was ignored")
	}
}

func TestSpansLines(t *testing.T) {
	for pattern, want := range map[string]bool{`a.b`: false, `\w+\b`: false, `a\sb`: true, `(?s).`: true, `\Aa`: true, `a$`: true} {
		if got := mustCompile(t, Options{Multiline: true}, pattern).SpansLines(); got != want {
			t.Errorf("%#q: got %v", pattern, got)
		}
		if mustCompile(t, Options{}, pattern).SpansLines() {
			t.Errorf("%#q spans lines without Multiline", pattern)
		}
	}
}

func TestGroupsOfAMatchTooLongToBacktrack(t *testing.T) {
	const n = 300_000
	text := []byte(strings.Repeat("aé", n) + "b")
	m := mustCompile(t, Options{}, `(?:(a)|(é)|(x){20})*(b)`).Matcher()
	match, _ := m.Find(text, 0)
	want := []Span{{0, 3*n + 1}, {3*n - 3, 3*n - 2}, {3*n - 2, 3 * n}, {-1, -1}, {3 * n, 3*n + 1}}
	if got := m.Captures(text, match); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBacktrackGroupsOfAnEarlierMatch(t *testing.T) {
	text := []byte("x\né=1 b=2\n")
	m := mustCompile(t, Options{Backtrack: true}, `(\w)=\K(\d)(x)?`).Matcher()
	matches := slices.Collect(m.All(text))
	if got, want := m.Captures(text, matches[0]), []Span{{5, 6}, {2, 4}, {5, 6}, {-1, -1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExponentialPatternLeavesTheDFA(t *testing.T) {
	const pattern = `[ab][a-d]{30}\pL{3}[cd]{9}`
	r := rand.New(rand.NewPCG(4, *seed))
	var text []byte
	for range 2000 {
		for range 70 {
			text = append(text, "abcd"[r.IntN(4)])
		}
		text = append(text, '\n')
	}
	m := variants(mustCompile(t, Options{}, pattern))["unfiltered"]
	if got, want := matchingLines(m, text), linesWhere(text, regexp.MustCompile(pattern).Match); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if m.parallel == nil {
		t.Errorf("still on the DFA after %d states", m.forward.Built())
	}
}

// Each of these takes hours on an engine that backtracks or rereads.
func TestHostilePatternsFinish(t *testing.T) {
	text := bytes.Repeat([]byte("a"), 1<<20)
	for _, pattern := range []string{`(a*)*b`, `(a|aa)+\d`, `.*aaa.*\d`, `\w+aa\w+\s`, strings.Repeat("a", 200) + "b", `(?:a?){500}\d`} {
		if _, ok := mustCompile(t, Options{}, pattern).Matcher().Find(text, 0); ok {
			t.Errorf("%#q matched", pattern)
		}
	}
}

func TestSearchesDoNotAllocate(t *testing.T) {
	text := bytes.Repeat([]byte("static int föö_bar(void) { return 10.0.0.1; }\n"), 50)
	for _, pattern := range []string{`return`, `int|void`, `(\w+)_(\w+)\(`, `\w{3}\s+\w{3}`} {
		p := mustCompile(t, Options{}, pattern)
		m, template, out := p.Matcher(), p.Template("$2$1"), make([]byte, 0, 100)
		allocs := testing.AllocsPerRun(3, func() {
			m.FindLine(text, 0)
			for match := range m.All(text) {
				template.Append(out, m, text, match)
			}
		})
		if allocs != 0 {
			t.Errorf("%#q: %v allocations", pattern, allocs)
		}
	}
}

func TestPatternIsShared(t *testing.T) {
	p := mustCompile(t, Options{}, `\b(\w+)ing\b`)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if got, _ := p.Matcher().Find([]byte("a räging sea"), 0); got != (Span{2, 9}) || p.Required().Op != NeedText {
				t.Errorf("got %v", got)
			}
		})
	}
	wg.Wait()
}

func TestTemplate(t *testing.T) {
	p := mustCompile(t, Options{}, `(a)(?<name>b)(c)?`)
	for _, c := range []struct{ template, want, problem string }{
		{"$2$1$0", "baab", ""},
		{"${1}_b ${name}s $name [$3]", "a_b bs b []", ""},
		{"$$1 $ ${} ${1 } ${1", "$1 $ ${} ${1 } ${1", ""},
		{"<$1_b>", "<>", "write ${1}_b"},
		{"$names", "", "write ${name}s"},
		{"$4", "", "write $$"},
	} {
		template := p.Template(c.template)
		if got := template.Append(nil, p.Matcher(), []byte("ab"), Span{0, 2}); string(got) != c.want {
			t.Errorf("%q gives %q, want %q", c.template, got, c.want)
		}
		if err := template.Check(); (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q: Check says %v, want %q", c.template, err, c.problem)
		}
	}
	if got := LiteralTemplate("$1").Append(nil, p.Matcher(), []byte("ab"), Span{0, 2}); string(got) != "$1" {
		t.Errorf("a literal template gives %q", got)
	}
}

func TestCostlyPatternsAreRefused(t *testing.T) {
	var sets strings.Builder
	for r := range rune(2000) {
		fmt.Fprintf(&sets, "[%c]", 0x4E00+2*r)
	}
	for _, pattern := range []string{"[" + sets.String() + "]", "(?=a)" + strings.Repeat(`\b`, 20)} {
		_, err := Compile([]string{pattern}, Options{SizeLimit: 1 << 20, Backtrack: pattern[0] == '('})
		if err == nil || !strings.Contains(err.Error(), "size limit") {
			t.Errorf("%.20s: got %v", pattern, err)
		}
	}
}

func TestManyGroupsTakeLittleMemory(t *testing.T) {
	patterns := make([]string, 3000)
	for i := range patterns {
		patterns[i] = fmt.Sprintf(`(?<n%d>\w%d x+)`, i, i)
	}
	m, text := mustCompile(t, Options{}, patterns...).Matcher(), []byte("w17 "+strings.Repeat("x", 1000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := m.Captures(text, Span{0, len(text)})[18]
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; got != (Span{0, len(text)}) || taken > 50<<20 {
		t.Errorf("got %v, with %d bytes", got, taken)
	}
}

func TestMatchesThatLookFarAheadAgreeWithRegexp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{`.*x|a`, `(?:..)*x|a`, `a(?:[ab]*x)?`, `(?:...)*xb|a*`, `b[^x]*xx|a`} {
		m, oracle := mustCompile(t, Options{}, pattern).Matcher(), regexp.MustCompile(strings.ReplaceAll(pattern, "^x", `^x\n`))
		hay := make([]byte, 900) // Each text takes the place of the last.
		for range 8 {
			for i := range hay {
				hay[i] = "abb"[rng.IntN(3)]
			}
			for range rng.IntN(3) {
				hay[rng.IntN(len(hay))] = "xx\n"[rng.IntN(3)]
			}
			var got [][]int
			for found := range m.All(hay) {
				got = append(got, []int{found.Start, found.End})
			}
			if want := oracle.FindAllIndex(hay, -1); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s in %s: got %v, want %v", pattern, hay, got, want)
			}
		}
	}
}

func TestLoneCRTakesCRLFForOneLineBreak(t *testing.T) {
	for _, expr := range []string{`a\sb`, `a[^x]b`, `(?s)a.b`, `a[\n]b`, `a\x0ab`, `a\r\nb`, `a\r?\nb`, `a$\s^b`} {
		p, err := Compile([]string{expr}, Options{CRLF: true, LoneCR: true, Multiline: true})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := p.Matcher().Find([]byte("a\r\nb\r\n"), 0); got != (Span{0, 4}) {
			t.Errorf("%s: got %v, want the first four bytes", expr, got)
		}
	}
}
