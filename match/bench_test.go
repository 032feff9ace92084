package match

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const benchSize = 1 << 20

func randomWords(r *rand.Rand, letters string, count, shortest int) []string {
	alphabet, words := strings.Split(letters, ""), make([]string, count)
	for i := range words {
		for range shortest + r.IntN(7) {
			words[i] += alphabet[min(r.IntN(len(alphabet)), r.IntN(len(alphabet)))]
		}
	}
	return words
}

// benchText makes lines of words whose letters are listed from common to rare.
func benchText(letters string, extra ...string) []byte {
	r := rand.New(rand.NewPCG(1, 1))
	words := randomWords(r, letters, 2000, 2)
	var text []byte
	for len(text) < benchSize {
		for range r.IntN(9) {
			text = append(append(text, pick(r, words)...), " (  ,._ "[r.IntN(8)])
		}
		if r.IntN(20) == 0 {
			text = fmt.Append(text, pick(r, extra), r.IntN(1000))
		}
		text = append(text, '\n')
	}
	return text
}

const (
	latin    = "etairnsocdlupmfhgbvxykwqzj"
	cyrillic = "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэф"
)

var benchCases = []struct {
	name     string
	cyrillic bool
	opts     Options
	patterns func() []string
}{
	{"literal", false, Options{}, just("tcp_v4_connect")},
	{"common", false, Options{}, just("return")},
	{"fold", false, Options{Case: CaseInsensitive}, just("pm_resume")},
	{"word", false, Options{Word: true}, just("return")},
	{"suffix", false, Options{}, just(`[A-Z]+_RESUME`)},
	{"alternation", false, Options{Case: CaseInsensitive}, just("ERR_SYS|PME_TURN_OFF|LINK_REQ_RST|CFG_BME_EVT")},
	{"classes", false, Options{}, just(`\b\d{1,3}(\.\d{1,3}){3}\b`)},
	{"no-literal", false, Options{}, just(`\w{5}\s+\w{5}\s+\w{5}\s+\w{5}\s+\w{5}`)},
	{"exponential", false, Options{}, just(`[a-m].{25}[n-z]\b\d`)},
	{"list", false, Options{}, func() []string { return randomWords(rand.New(rand.NewPCG(2, 2)), latin, 10_000, 7) }},
	{"cyrillic-fold", true, Options{Case: CaseInsensitive}, just("шерлок холмс")},
	{"cyrillic-boundary", true, Options{}, just(`\b\w{8}\s\w{8}\b`)},
}

func just(pattern string) func() []string { return func() []string { return []string{pattern} } }

func BenchmarkFindLine(b *testing.B) {
	texts := map[bool][]byte{false: benchText(latin, " return ", "PM_", "10."), true: benchText(cyrillic, "Шерлок ")}
	for _, c := range benchCases {
		b.Run(c.name, func(b *testing.B) {
			m, text := mustCompile(b, c.opts, c.patterns()...).Matcher(), texts[c.cyrillic]
			matchingLines(m, text)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				for line, ok := m.FindLine(text, 0); ok; {
					line, ok = m.FindLine(text, line.End)
				}
			}
		})
	}
}

// BenchmarkStart is what a short search pays: compiling, and a first line.
func BenchmarkStart(b *testing.B) {
	for _, c := range benchCases {
		b.Run(c.name, func(b *testing.B) {
			patterns, text := c.patterns(), []byte("static int driver_resume(struct device *dev)\n")
			b.ReportAllocs()
			for b.Loop() {
				mustCompile(b, c.opts, patterns...).Matcher().FindLine(text, 0)
			}
		})
	}
}

func BenchmarkReplace(b *testing.B) {
	p, text := mustCompile(b, Options{}, `(\w+)\((\w+)`), benchText(latin, " ")
	m, template := p.Matcher(), p.Template("$2.$1(")
	var out []byte
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for match := range m.All(text) {
			out = template.Append(out[:0], m, text, match)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	text := benchText(latin, " ")[:64<<10]
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Count(text, '\n')
	}
}
