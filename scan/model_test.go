package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"fsu/match"
	"fsu/scan/walk"
)

// model searches data in the plainest way, with regexp.
func model(re *regexp.Regexp, data []byte, o Options) string {
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	file := File{BinaryAt: -1}
	nul, textEnd := bytes.IndexByte(data, 0), len(data)
	if o.NamedBinary == BinaryAsText {
		nul = -1
	}
	if nul >= 0 {
		if textEnd = 0; nul >= BinaryProbe && o.NamedBinary != BinarySkip {
			textEnd = bytes.LastIndexByte(data[:nul], '\n') + 1
		}
	}
	var lines []Line
	offset := 0
	for text := range bytes.Lines(data[:textEnd]) {
		line := Line{Text: text, Number: int64(len(lines) + 1), Offset: int64(offset)}
		for _, m := range re.FindAllIndex(bytes.TrimSuffix(text, []byte("\n")), -1) {
			line.Matches = append(line.Matches, match.Span{Start: m[0], End: m[1]})
		}
		line.Context = (line.Matches != nil) == o.Invert
		lines, offset = append(lines, line), offset+len(text)
	}

	var out strings.Builder
	shown, afterLeft := -1, 0
	show := func(i int) {
		if lines[i].Gap, shown = shown >= 0 && shown != i-1, i; o.Detail == Lines {
			writeLine(&out, &lines[i])
		}
	}
	for i, line := range lines {
		switch {
		case !line.Context:
			for j := max(shown+1, i-o.Before); j < i; j++ {
				show(j)
			}
			show(i)
			afterLeft = o.After
			file.Lines++
			file.Matches += int64(len(line.Matches))
		case afterLeft > 0 || o.Passthru:
			afterLeft--
			show(i)
		}
		if file.Lines > 0 && o.Detail == Presence {
			nul = -1
			break
		}
	}
	if file.BinaryAt = int64(nul); nul >= 0 && o.NamedBinary == BinaryHide {
		for text := range bytes.Lines(bytes.ReplaceAll(data[textEnd:], []byte{0}, []byte("\n"))) {
			found := re.FindAllIndex(bytes.TrimSuffix(text, []byte("\n")), -1)
			if (found != nil) != o.Invert {
				file.Lines, file.Hidden, file.Matches = file.Lines+1, file.Hidden+1, file.Matches+int64(len(found))
				if o.Detail != Counts {
					break
				}
			}
		}
	}
	writeFile(&out, "f", &file)
	return out.String()
}

func randomText(rng *rand.Rand) []byte {
	var data []byte
	if rng.IntN(5) == 0 {
		data = []byte("\xef\xbb\xbf")
	}
	size := []int{0, 50, 2000, blockSize - 2, blockSize + 40_000}[rng.IntN(5)]
	rarity := []int{2, 20, 500}[rng.IntN(3)]
	for len(data) < size {
		length := rng.IntN(1 + size/400)
		if rng.IntN(3000) == 0 {
			length = blockSize + 100
		}
		data = append(data, bytes.Repeat([]byte{'.'}, length)...)
		if rng.IntN(rarity) == 0 {
			data = append(data, "needle needle"[:6+7*rng.IntN(2)]...)
		}
		data = append(data, '\n')
	}
	if len(data) > 3 {
		data = data[:len(data)-rng.IntN(2)]
		for range max(0, rng.IntN(6)-2) {
			data[len(data)-1-rng.IntN((len(data)-3)/(1+rng.IntN(20))+1)%(len(data)-3)] = 0
		}
	}
	return data
}

// dribble reads in pieces of random size, as a pipe does.
type dribble struct {
	r   io.Reader
	rng *rand.Rand
}

func (d dribble) Read(p []byte) (int, error) { return d.r.Read(p[:min(len(p), 1+d.rng.IntN(3000))]) }

func TestEveryWayOfReadingAgreesWithTheModel(t *testing.T) {
	defer func(size int64) { stretchSize = size }(stretchSize)
	dir, wideDir := t.TempDir(), t.TempDir()
	path := filepath.Join(dir, "f")
	for seed := range uint64(250) {
		rng := rand.New(rand.NewPCG(seed, 1))
		data := randomText(rng)
		must(t, os.WriteFile(path, data, 0o644))
		stretchSize = int64(500 + rng.IntN(20_000))
		pattern := []string{"needle", "^needle", "le$", "^$"}[rng.IntN(4)]
		opts := Options{
			Detail: Detail(max(0, rng.IntN(5)-2)), Invert: rng.IntN(5) == 0, NamedBinary: []Binary{BinarySkip, BinaryStop, BinaryHide, BinaryAsText}[rng.IntN(4)],
			Before: max(0, rng.IntN(9)-4), After: max(0, rng.IntN(9)-4), Passthru: rng.IntN(10) == 0,
			LineNumbers: true, Matches: true, EveryFile: true,
		}
		want := model(regexp.MustCompile(pattern), data, opts)
		wide, err := unicode.UTF16(seed%2 == 0, unicode.UseBOM).NewEncoder().Bytes(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))
		must(t, errors.Join(err, os.WriteFile(filepath.Join(wideDir, "f"), wide, 0o644)))
		for name, way := range map[string]struct {
			root    walk.Root
			workers int
		}{
			"in order": {walk.Root{Path: path}, 1},
			"split":    {walk.Root{Path: path}, 4},
			"stream":   {walk.Root{Path: "f", Stream: dribble{bytes.NewReader(data), rng}}, 2},
			"UTF-16":   {walk.Root{Path: filepath.Join(wideDir, "f")}, 4},
		} {
			if name == "UTF-16" && opts.NamedBinary == BinarySkip {
				continue // its mark makes it text
			}
			req := Request{Pattern: compile(t, pattern, match.Options{}), Options: opts, Workers: way.workers}
			req.Scope.Roots = []walk.Root{way.root}
			if first, _, _ := strings.Cut(want, "\n"); name == "split" && opts.Detail == Lines && first+"\n" != want {
				counting := &transcript{root: dir + string(filepath.Separator), onLine: func() error { return ErrCountRest }}
				_, err := Search(t.Context(), req, counting)
				must(t, err)
				sameText(t, fmt.Sprint("counting the rest, seed ", seed), counting.String(), first+want[strings.LastIndex(want, "\nf lines="):])
			}
			got, _ := run(t, filepath.Dir(way.root.Path), req)
			sameText(t, fmt.Sprintf("seed %d, %s, %q, %+v", seed, name, pattern, opts), got.String(), want)
		}
	}
}
