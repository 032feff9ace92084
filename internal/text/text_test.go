package text

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMarksAreSniffedAndDecoded(t *testing.T) {
	for raw, want := range map[string]BOM{"é": NoBOM, "\uFEFFé": UTF8, "\xff\xfe\xe9\x00": UTF16LE, "\xfe\xff\x00\xe9": UTF16BE} {
		bom := SniffBOM([]byte(raw))
		got, err := io.ReadAll(bom.Reader(strings.NewReader(raw[bom.Len():])))
		if bom != want || string(got) != "é" || err != nil {
			t.Errorf("%q: %v, %q, %v", raw, bom, got, err)
		}
	}
	if bom := SniffBOM([]byte("\xef\xbb")); bom != NoBOM {
		t.Errorf("part of a mark is %v", bom)
	}
}

func TestEndingAt(t *testing.T) {
	for _, c := range []struct {
		data   string
		offset int
		want   Ending
	}{{"", 0, LF}, {"a\r\nb\n", 2, CRLF}, {"a\r\nb\n", 3, LF}, {"a\nb\r\nc", 6, CRLF}, {"a\r\n", 3, CRLF}, {"a\rb", 0, CR}, {"a\rb\n", 0, LF}} {
		if got := EndingAt([]byte(c.data), c.offset); got != c.want {
			t.Errorf("EndingAt(%q, %d) = %q, want %q", c.data, c.offset, got, c.want)
		}
	}
}

func TestExcerptsDoNotDependOnHowTheStreamIsCut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		data := make([]byte, rng.IntN(60))
		for i := range data {
			data[i] = "abc\n"[rng.IntN(4)]
		}
		line, skip, limit := 1+rng.IntN(8), rng.IntN(4), 1+rng.IntN(20)
		head, tail := NewHead(line, int64(skip), limit), NewTail(limit)
		for chunk := range slices.Chunk(data, 1+rng.IntN(40)) {
			_, _ = io.MultiWriter(head, tail).Write(chunk)
		}
		check := func(e *Excerpt, start, end int) {
			got, gotLine, midLine := e.Kept()
			right := gotLine == 1+bytes.Count(data[:start], []byte(LF)) && midLine == (start != LineStart(data, start))
			if !bytes.Equal(got, data[start:end]) || len(got) > 0 && !right || e.Lines() != CountLines(data) {
				t.Fatalf("%q, line %d, skip %d, limit %d: %+v", data, line, skip, limit, e)
			}
		}
		start := 0
		for range line - 1 {
			start = LineEnd(data, start)
		}
		start = min(len(data), start+skip)
		check(head, start, min(len(data), start+limit))
		kept, _, _ := tail.Kept()
		check(tail, len(data)-min(max(len(kept), limit), 2*limit, len(data)), len(data))
	}
}
