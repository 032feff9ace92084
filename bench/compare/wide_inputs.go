package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// writeWideInputs fills dir with the inputs of the wide suite, the same each time.
func writeWideInputs(dir, goSource string, goFiles []string) error {
	random := rand.New(rand.NewPCG(1, 1))
	code, err := joinFiles(goSource, goFiles, 54<<20)
	if err != nil {
		return err
	}
	words, text := drawWords(random, code, 10_000), prose(random, 32<<20)
	utf16, utf16Err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	sjis, sjisErr := encoding.ReplaceUnsupported(japanese.ShiftJIS.NewEncoder()).Bytes(text)
	cyrillic, cyrillicErr := encoding.ReplaceUnsupported(charmap.Windows1251.NewEncoder()).Bytes(text)
	files := map[string][]byte{
		"code": code, "code-head": code[:512<<10], "prose": text, "prose-utf16": utf16, "prose-sjis": sjis, "prose-1251": cyrillic,
		"cold/large/code": bytes.Repeat(code, 4),
		"log":             longLines(random, 48<<20), "bits": bitLines(random, 1<<20),
		"words":   formatEach(words, "%s"),
		"regexes": formatEach(words[:1000], `%s\(\w+`, `\b%s\s*=`, `\.%s\b`),
		"rules":   formatEach(words[:5000], "%s", "*.%s", "/%s/", "**/%s/*.o", "%s*.tmp", "!%s.go", "%s-[0-9]*"),
	}
	for i := range 100_000 {
		files[fmt.Sprintf("flat/%08x-%d.c", random.Uint32(), i)] = fmt.Appendf(nil, "int value_%05d;\n", i)
	}
	for i := range 10_000 {
		branch, depth := i/200, i%200
		files[fmt.Sprintf("deep/%d/%sfile.c", branch, strings.Repeat("sub/", depth))] = fmt.Appendf(nil, "int value_%05d;\n", i)
	}
	for i := range 100 {
		const size = 256 << 10
		files[fmt.Sprintf("gzip/%d.gz", i)] = compress(code[i*size:][:size])
	}
	if err := errors.Join(utf16Err, sjisErr, cyrillicErr); err != nil {
		return err
	}
	for name, data := range files {
		if err := writeFile(filepath.Join(dir, name), data); err != nil {
			return err
		}
	}
	return shell(dir, `mkdir links; ln -s "$1"/* links; cp -RL "$1" cold/go; chmod -R u+w cold; sync`, goSource).run()
}

func joinFiles(dir string, paths []string, size int) (joined []byte, err error) {
	for i := 0; len(joined) < size; i++ {
		data, err := os.ReadFile(filepath.Join(dir, paths[i%len(paths)]))
		if err != nil {
			return nil, err
		}
		joined = append(joined, data...)
	}
	return joined, nil
}

// drawWords returns n distinct names from all over code.
func drawWords(random *rand.Rand, code []byte, n int) (words []string) {
	name, drawn := regexp.MustCompile(`\W([A-Za-z]{6,})\W`), map[string]bool{}
	for len(words) < n {
		if m := name.FindSubmatch(code[random.IntN(len(code)):]); m != nil && !drawn[string(m[1])] {
			drawn[string(m[1])], words = true, append(words, string(m[1]))
		}
	}
	return words
}

// formatEach makes a line of each word, with the formats in turn.
func formatEach(words []string, formats ...string) (lines []byte) {
	for i, word := range words {
		lines = fmt.Appendf(lines, formats[i%len(formats)]+"\n", word)
	}
	return lines
}

// prose returns lines of made-up Russian, Greek and Japanese, in which letters
// and words are about as unevenly common as in real text.
func prose(random *rand.Rand, size int) (text []byte) {
	languages := [][]string{
		vocabulary(random, "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэф", 12, "и", "мир", "жизнь"),
		vocabulary(random, "αοιετσνηυρπκμλςόωδγχθφβξζψ", 12, "και", "λόγος"),
		vocabulary(random, "のにはをたがでてとしれ日人大年本中出国世生界", 4, "世界"),
	}
	rank := rand.NewZipf(random, 1.1, 2, uint64(len(languages[0])-1))
	for len(text) < size {
		words := languages[random.IntN(len(languages))]
		for range 5 + random.IntN(20) {
			word := []rune(words[rank.Uint64()])
			if random.IntN(12) == 0 {
				word[0] = []rune(strings.ToUpper(string(word[0])))[0]
			}
			text = append(append(text, string(word)...), ' ')
		}
		text = append(text[:len(text)-1], ".\n"...)
	}
	return text
}

// vocabulary returns words from the commonest down, with the known ones among them.
func vocabulary(random *rand.Rand, alphabet string, longest int, known ...string) []string {
	letters, words := []rune(alphabet), make([]string, 20_000)
	for i := range words {
		for range 2 + random.IntN(longest-1) {
			words[i] += string(letters[random.IntN(1+random.IntN(len(letters)))])
		}
	}
	for i, word := range known {
		words[10+200*i] = word
	}
	return words
}

// longLines returns a log of JSON lines of up to 400 KB.
func longLines(random *rand.Rand, size int) (log []byte) {
	levels := append(slices.Repeat([]string{"INFO"}, 19), "ERROR")
	outcomes := append(slices.Repeat([]string{"ok", "cached", "retried"}, 300), "timeout")
	for len(log) < size {
		log = fmt.Appendf(log, `{"level":%q,"requests":[`, levels[random.IntN(len(levels))])
		for range 1 << random.IntN(13) {
			log = fmt.Appendf(log, `{"id":"%016x","user":"u%d","from":"10.0.%d.%d","ms":%d,"outcome":%q},`,
				random.Uint64(), random.IntN(1e6), random.IntN(256), random.IntN(256), random.IntN(900), outcomes[random.IntN(len(outcomes))])
		}
		log = append(log[:len(log)-1], "]}\n"...)
	}
	return log
}

// bitLines returns random binary digits, which lead a DFA through all its states.
func bitLines(random *rand.Rand, size int) (lines []byte) {
	for len(lines) < size {
		lines = fmt.Appendf(lines, "%064b%064b\n", random.Uint64(), random.Uint64())
	}
	return lines
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a Buffer cannot fail
	_ = w.Close()
	return packed.Bytes()
}
