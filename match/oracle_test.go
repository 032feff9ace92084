package match

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"fsu/match/internal/nfa"
	"fsu/match/internal/syntax"
)

var seed = flag.Uint64("seed", 1, "seed of the property tests")

// A dialect is the pieces of random patterns and texts on which this package and
// package regexp agree.
type dialect struct {
	name  string
	atoms []string
	text  []string
}

var dialects = []dialect{
	{
		"ascii",
		strings.Fields(`a b c ab abc ca k s x _ 1 \. \x20 . [ab] [^a] [a-c] \w \W \d \s \S \b \B ^ $ \A \z (?i:a) (?i:ks) (?:)`),
		[]string{"a", "b", "c", "abc", "A", "k", "S", "x", "_", "1", ".", " ", "\n"},
	},
	{
		"unicode",
		strings.Fields(`a b k s é я 世 😀 яя . [aя] [^a] [^я] [а-я] [é-世] \p{Greek} \pL \PL \p{Han} ^ $ (?i:ks) (?i:é) (?i:σ) (?i:[а-в])`),
		[]string{"a", "b", "k", "\u212A", "ſ", "s", "é", "É", "я", "Б", "世", "界", "😀", "σ", "ς", "Σ", "\u0800", "\U00010000", " ", "\n"},
	},
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func randomPattern(r *rand.Rand, atoms []string, depth int) string {
	if depth == 0 {
		return pick(r, atoms)
	}
	sub := func() string { return randomPattern(r, atoms, r.IntN(depth)) }
	switch r.IntN(8) {
	case 0:
		return "(" + sub() + ")"
	case 1:
		return "(?:" + sub() + "|" + sub() + "|" + sub() + ")"
	case 2:
		return "(" + sub() + "|" + sub() + ")"
	case 3, 4:
		return "(?:" + sub() + ")" + pick(r, strings.Fields("* + ? *? +? ?? {2} {1,3} {0,2}? {2,}"))
	}
	return sub() + sub() + sub()
}

// randomText has long dull stretches, so that kernels and lanes get to run.
func randomText(r *rand.Rand, pieces []string) []byte {
	var text []byte
	for range r.IntN(8) {
		for range r.IntN(12) {
			text = append(text, pick(r, pieces)...)
		}
		if r.IntN(3) == 0 {
			text = append(text, strings.Repeat(pick(r, pieces)+pick(r, pieces), r.IntN(100))...)
		}
	}
	return text
}

// engines has a way to send a search down each path.
var engines = map[string]func(m *Matcher){
	"default":       func(*Matcher) {},
	"unfiltered":    func(m *Matcher) { m.filter = nil },
	"tiny cache":    func(m *Matcher) { m.filter, m.cacheLimit = nil, 2000 },
	"paused filter": func(m *Matcher) { m.score = filterScore{pause: 40} },
	"bit-parallel":  func(m *Matcher) { m.parallel = nfa.NewParallel(m.p.program()) },
}

// variants returns a matcher for each of the named engines, or for all.
func variants(p *Pattern, names ...string) map[string]*Matcher {
	matchers := map[string]*Matcher{}
	for name, choose := range engines {
		if len(names) == 0 || slices.Contains(names, name) {
			m := p.Matcher()
			choose(m)
			matchers[name] = m
		}
	}
	return matchers
}

// pike returns the plainest engine.
func pike(program *nfa.Program, groups int) *nfa.Machine {
	machine := nfa.NewMachine(program, groups)
	machine.MaxVisited = 0
	return machine
}

func matchingLines(m *Matcher, text []byte) (lines []Span) {
	for line, ok := m.FindLine(text, 0); ok; line, ok = m.FindLine(text, line.End) {
		lines = append(lines, line)
	}
	return lines
}

func flatten(groups []Span) (slots []int) {
	for _, g := range groups {
		slots = append(slots, g.Start, g.End)
	}
	return slots
}

var insideWord = regexp.MustCompile(`^\w\w`)

// satisfies reports whether the part of text within a span meets need.
func satisfies(need *Need, text []byte, within Span) bool {
	switch need.Op {
	case NeedText:
		part, want := text[within.Start:within.End], need.Text
		if need.FoldASCII {
			part, want = lowerASCII(part), lowerASCII(want)
		}
		joins := func(at int) bool { return within.Start+at > 0 && insideWord.Match(text[within.Start+at-1:]) }
		for at := range part {
			if bytes.HasPrefix(part[at:], want) && (!need.BreakBefore || !joins(at)) && (!need.BreakAfter || !joins(at+len(want))) {
				return true
			}
		}
		return false
	case NeedAll:
		return !slices.ContainsFunc(need.Parts, func(part *Need) bool { return !satisfies(part, text, within) })
	case NeedAny:
		return slices.ContainsFunc(need.Parts, func(part *Need) bool { return satisfies(part, text, within) })
	}
	return true
}

func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] |= 0x20
		}
	}
	return lower
}

// checkAgainstRegexp compares matches and groups over the whole text, and matching
// lines one by one.
func checkAgainstRegexp(t *testing.T, expr string, texts [][]byte, engines ...string) {
	t.Helper()
	re := regexp.MustCompile("(?m)" + expr)
	p := mustCompile(t, Options{Multiline: true}, expr)
	matchers := variants(p, engines...)
	for _, text := range texts {
		want := re.FindAllSubmatchIndex(text, -1)
		for name, m := range matchers {
			var got [][]int
			for match := range m.All(text) {
				if !satisfies(p.Required(), text, match) {
					t.Fatalf("%#q: Required hides the match %q", expr, text[match.Start:match.End])
				}
				if syntax.CharStart(text, match.Start) == match.Start { // regexp never splits a character
					got = append(got, flatten(m.Captures(text, match)))
				}
			}
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%#q (%s) in %q:\n got %v\nwant %v", expr, name, text, got, want)
			}
		}
	}
	p, err := Compile([]string{expr}, Options{})
	if err != nil {
		return // it spells a newline
	}
	matchers = variants(p, engines...)
	for _, text := range texts {
		want := linesWhere(text, re.Match)
		for name, m := range matchers {
			if got := matchingLines(m, text); !slices.Equal(got, want) {
				t.Fatalf("%#q (%s) in the lines %q:\n got %v\nwant %v", expr, name, text, got, want)
			}
		}
	}
}

func linesWhere(text []byte, matches func([]byte) bool) (lines []Span) {
	at := 0
	for line := range bytes.Lines(text) {
		if matches(bytes.TrimSuffix(line, []byte("\n"))) {
			lines = append(lines, Span{at, at + len(line)})
		}
		at += len(line)
	}
	return lines
}

func mustCompile(t testing.TB, opts Options, patterns ...string) *Pattern {
	t.Helper()
	p, err := Compile(patterns, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAgreesWithRegexp(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, *seed))
			for range 600 {
				texts := [][]byte{randomText(r, d.text), randomText(r, d.text), randomText(r, d.text)}
				checkAgainstRegexp(t, randomPattern(r, d.atoms, 4), texts)
			}
		})
	}
}

// On a long line, a needle from inside the pattern is paired with one from its start.
func TestLongLinesAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"QX", "JZ", "@#%&!", "\n", "\nQX", "é", strings.Repeat("e", 250), strings.Repeat("t ", 200)}
	texts := make([][]byte, 40)
	for i := range texts {
		for range r.IntN(16) {
			texts[i] = append(texts[i], pick(r, pieces)...)
		}
	}
	for _, start := range []string{"QX", "^QX", "(QX|JZ)", "(?i:qx)", "Q?X", "e"} {
		for _, middle := range []string{".*", ".*?", ".{0,300}", "[a-z]+"} {
			checkAgainstRegexp(t, start+middle+"@#%&!", texts)
		}
	}
}

func TestWordListsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(2, *seed))
	letters := strings.Split("abcdeksé", "")
	for _, count := range []int{2, 5, 9, 30, 100, 400} {
		for _, flags := range []string{"", "(?i)"} {
			words := make([]string, count)
			for i := range words {
				for range 2 + r.IntN(6) {
					words[i] += pick(r, letters)
				}
			}
			pieces := slices.Concat(words, letters, []string{"\n", " ", "K", "ſ", strings.ToUpper(words[0])})
			checkAgainstRegexp(t, flags+strings.Join(words, "|"), [][]byte{randomText(r, pieces), randomText(r, pieces)})
		}
	}
}

// So many long words are found by hashing.
func TestLongWordListsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(4, *seed))
	letters := strings.Split("abé", "")
	for _, shortest := range []int{4, 6, 9, 62} {
		words := make([]string, 200)
		for i := range words {
			for range shortest + r.IntN(6) {
				words[i] += pick(r, letters)
			}
		}
		pieces := slices.Concat(words[:40], slices.Repeat(letters, 20), slices.Repeat([]string{"\n", " "}, 5))
		list := strings.Join(words, "|")
		for _, expr := range []string{list, "(" + list + ")", "^(?:" + list + ")", "^" + strings.Join(words, "a*|"), strings.Join(words, "$|"), list + "|" + words[0] + "b+|" + words[1][:4] + "$"} {
			checkAgainstRegexp(t, expr, [][]byte{randomText(r, pieces), randomText(r, pieces), []byte(words[0])})
		}
	}
}

// Package regexp has no Unicode word boundaries or raw bytes. For those the oracle
// is the plainest engine: the Pike machine reading bytes.
func TestEnginesAgreeOnBrokenText(t *testing.T) {
	atoms := strings.Fields(`a я 世 😀 ab . \w \W \d \s [^a] \b \B \< \> \b{start-half} \b{end-half} ^ $ (?R:^) (?R:$)
		\b \B \w (?-u:\b) (?-u:\B) (?-u:\xD1) (?-u:.)`)
	pieces := []string{"a", "b", "я", "世", "😀", "٣", "—", " ", "\n", "\r", "\xff", "\xd1", "\x8f", "\xe4\xb8", "\xf0\x9f\x98", "\xed\xa0\x80", "\xe0\x80"}
	r := rand.New(rand.NewPCG(3, *seed))
	for range 400 {
		expr := randomPattern(r, atoms, 3)
		p := mustCompile(t, Options{Multiline: r.IntN(2) == 0, Word: r.IntN(4) == 0}, expr)
		program := *p.program()
		if p.chars {
			program = *nfa.Compile(syntax.ToBytes(p.root), program.Edge, false)
			program.Chars = false
		}
		oracle := pike(&program, len(p.names))
		text := randomText(r, pieces)
		text = text[:min(len(text), 400)]
		for range 6 {
			at := r.IntN(len(text) + 1)
			want := oracle.Find(text, at)
			for name, m := range variants(p) {
				var got []int
				if match, ok := m.Find(text, at); ok {
					got = flatten(m.Captures(text, match))
				}
				if !slices.Equal(got, want) {
					t.Fatalf("%#q (%s, %+v) in %q from %d:\n got %v\nwant %v", expr, name, p.opts, text, at, got, want)
				}
			}
		}
	}
}

// choices is a source of randomness that a fuzzer writes, a byte for each choice.
type choices []byte

func (c *choices) Uint64() uint64 {
	if len(*c) == 0 {
		return 1 << 32 // always the first choice, which ends the pattern soonest
	}
	next := (*c)[0]
	*c = (*c)[1:]
	return (uint64(next) + 1) * 0x9E3779B97F4A7C15
}

// The fuzzer steers the pattern generator, so that every pattern means the same to
// both packages, and writes the text itself. Each run tries one engine.
func FuzzAgreesWithRegexp(f *testing.F) {
	names := slices.Sorted(maps.Keys(engines))
	for i := range names {
		f.Add(uint8(i), []byte(names[i]), []byte(strings.Repeat(strings.Join(dialects[i%2].text, ""), 4)))
	}
	f.Fuzz(func(t *testing.T, engine uint8, steps, text []byte) {
		const longest = 300 // enough for kernels and lanes
		d := dialects[1]
		text = bytes.ToValidUTF8(text[:min(len(text), longest)], nil)
		if !bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == '\v' }) {
			d = dialects[0]
		}
		expr := randomPattern(rand.New((*choices)(&steps)), d.atoms, 3)
		checkAgainstRegexp(t, expr, [][]byte{text}, names[int(engine)%len(names)])
	})
}

// checkRelaxation checks that the relaxed pattern hides no match of the real one.
func checkRelaxation(t *testing.T, p *Pattern, text []byte) {
	t.Helper()
	alone := p.backtrack.Searcher()
	matches := func(text []byte) bool {
		alone.Load(text, 0, len(text))
		ok, _ := alone.Matches()
		return ok
	}
	if p.SpansLines() {
		if _, got := p.Matcher().Find(text, 0); got != matches(text) {
			t.Fatalf("in %q: got %v", text, got)
		}
	} else if got, want := matchingLines(p.Matcher(), text), linesWhere(text, matches); !slices.Equal(got, want) {
		t.Fatalf("in %q: got %v, want %v", text, got, want)
	}
}

func TestRelaxationHidesNoMatch(t *testing.T) {
	atoms := strings.Fields(`a b é ab . \s ^ $ \A \z (?-u:\b) (?-u:\B) (?-u:\xA9) \K \1 (?i:\1) a++ (?>a|ab)
		(?=a) (?=.*b) (?!a) (?<=a) (?<=é(?=b)) (?<!b) (?=(?<=a)b) (?=b$) (?<=^a) \G \X (?(1)a|b) (?(?=a)ab|é)`)
	r := rand.New(rand.NewPCG(5, *seed))
	for range 500 {
		expr := randomPattern(r, atoms, 2) + "|(a|é)x"
		p, err := Compile([]string{expr}, Options{Backtrack: true, Multiline: r.IntN(2) == 0, CRLF: r.IntN(2) == 0})
		if err == nil && p.backtrack != nil {
			text := randomText(r, []string{"a", "b", "A", "é", " ", "\n", "\r", "\xff"})
			t.Run(expr, func(t *testing.T) { checkRelaxation(t, p, text[:min(len(text), 24)]) })
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, expr := range []string{`(?P<n>a|\b{end})+?[[:^alpha:]&&\pL--\x{41}]{1,2}`, `(?x-u) \xFF # c`, `(?<=a)\1\K`} {
		f.Add(expr, []byte("a\xffé\n"), uint8(0))
		f.Add(expr, []byte("aa\n"), uint8(8))
	}
	f.Add("\xa8\\X", []byte("\x90\xa8%"), uint8(4|8))
	f.Add("().a(|\xee)\\1", []byte("\xda\xdaa"), uint8(1|8))
	f.Fuzz(func(t *testing.T, expr string, text []byte, bits uint8) {
		opts := Options{SizeLimit: 1 << 18, Multiline: bits&1 != 0, CRLF: bits&2 != 0, Word: bits&4 != 0, Backtrack: bits&8 != 0}
		p, err := Compile([]string{expr}, opts)
		if err != nil {
			if err.Error() == "" {
				t.Error("the error is blank")
			}
			return
		}
		if p.backtrack != nil {
			checkRelaxation(t, p, text[:min(len(text), 16)])
			return
		}
		want := pike(p.program(), len(p.names)).Find(text, 0)
		for name, m := range variants(p) {
			var got []int
			if match, ok := m.Find(text, 0); ok {
				got = flatten(m.Captures(text, match))
			}
			if !slices.Equal(got, want) || got != nil && !satisfies(p.Required(), text, Span{got[0], got[1]}) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	})
}
