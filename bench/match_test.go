package bench

import "testing"

// patterns has one entry for each way in which a pattern is searched.
var patterns = []struct{ name, text string }{
	{"literal", rareName},
	{"common", "return"},
	{"folded", "(?i)pm_resume"},
	{"word", `\bpage_lock\b`},
	{"alternatives", "DMA_MASK|IRQ_WORK|PM_STATE|" + rareName},
	{"suffix", "[A-Z]+_RESUME"},
	{"inner", `^static int \w+_suspend\(`},
	{"noliteral", `\w{6}\s+\w{2}\s+\w{6}`},
}

func BenchmarkMatch(b *testing.B) {
	text := newGenerator().text(1 << 20)
	for _, p := range patterns {
		b.Run(p.name, func(b *testing.B) {
			matcher := compile(b, p.text).Matcher()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				found := 0
				for at := 0; at < len(text); found++ {
					line, ok := matcher.FindLine(text, at)
					if !ok {
						break
					}
					at = line.End
				}
				if found == 0 {
					b.Fatal("no line matched")
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		for _, p := range patterns {
			compile(b, p.text)
		}
	}
}

// BenchmarkFirstSearch builds the engines that compiling leaves until they are needed.
func BenchmarkFirstSearch(b *testing.B) {
	text := newGenerator().text(4 << 10)
	for b.Loop() {
		for _, p := range patterns {
			compile(b, p.text).Matcher().Find(text, 0)
		}
	}
}
