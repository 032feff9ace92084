package match

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// TestWordEnds tries each substring of a text with package regexp.
func TestWordEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(n int, pieces ...string) (s string) {
		for range n {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 1000 {
		source := join(1+random.IntN(3), "a", "b+", `\(`, "-", "a?", ".", "(?:a|-)", "(ab|b)", "-*")
		hay := join(1+random.IntN(7), "a", "b", "(", "-")
		inWord := func(i int) bool { return i > 0 && i < len(hay) && strings.Trim(hay[i-1:i+1], "ab") == "" }
		whole, want := regexp.MustCompile("^(?:"+source+")$"), false
		for start := range len(hay) + 1 {
			for end := start; end <= len(hay); end++ {
				want = want || !inWord(start) && !inWord(end) && whole.MatchString(hay[start:end])
			}
		}
		pattern, err := Compile([]string{source}, Options{WordEnds: true})
		if err != nil {
			t.Fatal(err)
		}
		if _, got := pattern.Matcher().Find([]byte(hay), 0); got != want {
			t.Errorf("%q in %q: got %v", source, hay, got)
		}
	}
}
