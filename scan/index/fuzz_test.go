package index_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"fsu/match"
	"fsu/scan"
)

var vocabulary = strings.Fields(`alpha_bravo ALPHA_BRAVO alphaBravo Kelvin Kelvin straſſe STRASSE école ÉCOLE
	σίσυφος ΣΊΣΥΦΟΣ x86_64 __init__ foo(bar) a.b.c 12345678 get_user_pages`)

// corpus has each word in few places, some beside the ends of blocks, in every kind of file.
func corpus(t testing.TB, rng *rand.Rand) map[string]string {
	text := func(lines int) string {
		var b strings.Builder
		for range lines {
			if b.WriteString("filler filler filler"); rng.IntN(max(1, lines/8)) == 0 || (b.Len()+50)%(64<<10) < 100 {
				b.WriteString([]string{" ", "\n", "\r\n"}[rng.IntN(3)] + vocabulary[rng.IntN(len(vocabulary))])
				b.WriteString([]string{" ", "\n", ""}[rng.IntN(3)] + vocabulary[rng.IntN(len(vocabulary))])
			}
			b.WriteByte('\n')
		}
		return b.String()
	}
	files := map[string]string{
		"large": text(16_000), "marked": "\xef\xbb\xbf" + text(9000), "utf16": toUTF16(t, text(4000)), "empty": "",
		"one line": strings.ReplaceAll(text(14_000), "\n", " "), "late NUL": text(4000) + "\x00", "latin1": "\xe9cole\n",
	}
	for _, word := range vocabulary {
		files["small/"+string(rune('a'+len(files)-7))] = word
	}
	return files
}

func randomPattern(rng *rand.Rand, depth int) string {
	if depth == 0 {
		word := []rune(vocabulary[rng.IntN(len(vocabulary))])
		from := rng.IntN(3)
		return match.Quote(string(word[from : len(word)-rng.IntN(2)]))
	}
	a, b := randomPattern(rng, depth-1), randomPattern(rng, rng.IntN(depth))
	return []string{
		"(?:" + a + "|" + b + ")", a + `.*` + b, a + `\s*` + b, a + `\w*\n\w*` + b, "(?i:" + a + ")", a + "(?:" + b + ")?",
		"[a-cK]?" + a, a + `(?s:.*)` + b, "^" + a, "(?:" + a + "){1,2}", `\b` + a + `\b`, `\s` + a + `\W*$`,
	}[rng.IntN(12)]
}

func FuzzIndexHidesNoMatch(f *testing.F) {
	rng := rand.New(rand.NewPCG(4, 4))
	fix := newFixture(f, corpus(f, rng))
	time.Sleep(100 * time.Millisecond) // Large files take longer to be trusted.
	if stats := fix.build(); stats.Files != int64(7+len(vocabulary)) {
		f.Fatalf("%+v", stats)
	}
	for range 300 {
		f.Add(randomPattern(rng, rng.IntN(3)), uint8(rng.Uint32()))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		pattern, err := match.Compile([]string{text}, match.Options{
			Case: match.Case(flags & 1), Multiline: flags&2 != 0 || strings.Contains(text, `\n`), CRLF: flags&4 != 0, Word: flags&0x18 == 0,
		})
		if err != nil {
			t.Skip(err)
		}
		own := fixture{t, fix.tree, fix.cache}
		req := own.request("", match.Options{})
		req.Pattern, req.Binary, req.MaxCount = pattern, scan.Binary(flags>>5&3), int64(flags>>7)*2
		own.agree(fix.cache, req, text, flags)
	})
}
