package index_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"fsu/match"
)

func toUTF16(t testing.TB, text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return encoded
}

func TestShortNamesNarrowTheSearch(t *testing.T) {
	files := map[string]string{"wanted": "\trq = f(rq); // theCmds\n"}
	for i := range 200 {
		files[fmt.Sprint("other", i)] = fmt.Sprintf("cmd irq rq_%d %drq\n%s", i, i, strings.Repeat(" ", 500))
	}
	f := newFixture(t, files)
	watched := &spy{Source: f.watchOrSkip()}
	for pattern, opts := range map[string]match.Options{
		`rq`: {Word: true}, `RQ`: {Word: true, Case: match.CaseInsensitive}, `\brq\b`: {}, `\(rq\)`: {}, `^\s*rq\s*=`: {}, `Cmd`: {},
	} {
		if got := f.agree(watched, f.request(pattern, opts)); !strings.Contains(got, "f(rq)") || watched.candidates > len(files)/4 {
			t.Errorf("%#q has %d candidates and finds %s", pattern, watched.candidates, got)
		}
	}
}

// Each text is in a file of its own, where no other word can stand in for a missing key.
func TestKeysHideNoWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	pick := func(from []string) string { return from[rng.IntN(len(from))] }
	parts := []string{"a", "Rq", "k", "\u212A", "s", "ſ", "é", "世", "_", "7", "x86_64", "get_user_pages", "\u0301"}
	neighbours := []string{"", " ", "\n", "\r\n", "(", "é", "\u00a0", "\xff", "\xc3", "9", "_"}
	files, words := map[string]string{}, []string{}
	for i := range 90 {
		word := ""
		for range 1 + rng.IntN(4) {
			word += pick(parts)
		}
		text := pick(neighbours) + word + pick(neighbours)
		switch i % 3 {
		case 1:
			text = "\xef\xbb\xbf" + text
		case 2:
			text = toUTF16(t, text)
		}
		files[fmt.Sprint(i)], words = text, append(words, word)
	}
	f := newFixture(t, files)
	f.build()
	forms := []string{`%s`, `\b%s\b`, `(?-u:\b)%s(?-u:\b)`, `\B%s\b`, `\b%s\B`, `^%s$`, `\W%s\W`, `\s*%s\s*\b`, `\b.?%s.?\b`, `(^|é)%s(\(|$)`, `\n%s\r?\n`}
	for _, word := range words {
		for range 4 {
			form := pick(forms)
			opts := match.Options{Word: form == `%s`, Case: match.Case(rng.IntN(2)), CRLF: rng.IntN(2) == 0, Multiline: strings.Contains(form, `\n`)}
			if opts.Case == match.CaseInsensitive {
				word = strings.ToUpper(word)
			}
			f.agree(f.cache, f.request(fmt.Sprintf(form, word), opts), form, word, opts)
		}
	}
}

func TestKeysHoldWordsAtTheEdgesOfReadsAndBlocks(t *testing.T) {
	const word, block, read = "the_longest_word_that_has_a_key_", 64 << 10, 256 << 10
	files := map[string]string{}
	for _, before := range []int{0, 1, 9, len(word) - 1, len(word)} {
		for _, edge := range []int{block, read} {
			text := strings.Repeat(" ", edge-before) + word + " \n"
			files[fmt.Sprint(edge, before, "line")] = text
			files[fmt.Sprint(edge, before, "lines")] = strings.Replace(text, " "+word, "\n"+word, 1)
		}
	}
	// Decoded text comes in many short reads.
	for i := range 12 {
		files[fmt.Sprint("decoded", i)] = toUTF16(t, strings.Repeat(" ", 2048<<(i%2)-3*i)+word)
	}
	f := newFixture(t, files)
	time.Sleep(100 * time.Millisecond) // Large files take longer to be trusted.
	if stats := f.build(); stats.Files != int64(len(files)) {
		t.Fatalf("%+v", stats)
	}
	f.agree(f.cache, f.request(word, match.Options{Word: true}))
}
