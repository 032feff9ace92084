package edit

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Span replaces old[Start:End] with New.
//
// A list of spans is in ascending order and has no overlap. The functions of
// this package return such lists, and panic when given any other.
type Span struct {
	Start, End int
	New        []byte
}

// growth is how many bytes longer s makes the text.
func (s Span) growth() int { return len(s.New) - (s.End - s.Start) }

// Splice returns a copy of old with the spans applied.
func Splice(old []byte, spans []Span) []byte {
	size := len(old)
	for _, s := range spans {
		size += s.growth()
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	_ = SpliceTo(out, old, slices.Values(spans)) // a bytes.Buffer cannot fail
	return out.Bytes()
}

// SpliceTo writes old with the spans applied to w. It keeps no span, so the
// sequence may reuse the memory of New. It makes two writes a span: buffer a
// file.
func SpliceTo(w io.Writer, old []byte, spans iter.Seq[Span]) error {
	done := 0
	for s := range spans {
		if s.Start < done || s.End < s.Start || s.End > len(old) {
			panic(fmt.Sprintf("edit: span [%d,%d) is outside [%d,%d)", s.Start, s.End, done, len(old)))
		}
		if _, err := w.Write(old[done:s.Start]); err != nil {
			return err
		}
		if _, err := w.Write(s.New); err != nil {
			return err
		}
		done = s.End
	}
	_, err := w.Write(old[done:])
	return err
}

// narrow returns spans with the same effect that leave out the lines, and the
// characters at either end, which would not change.
func narrow(old []byte, spans []Span) []Span {
	var out []Span
	for _, s := range spans {
		before, after := splitLines(old[s.Start:s.End]), splitLines(s.New)
		line, offset := 0, s.Start
		for _, d := range diffLines(before, after) {
			start := offset + totalLen(before[line:d.Start])
			line, offset = d.End, start+totalLen(before[d.Start:d.End])
			was, now := old[start:offset], bytes.Join(after[d.ReplStart:d.ReplEnd], nil)
			head := commonPrefix(was, now)
			tail := commonSuffix(was[head:], now[head:])
			out = append(out, Span{start + head, offset - tail, now[head : len(now)-tail]})
		}
	}
	return out
}

// splitLines cuts data after each LF.
func splitLines(data []byte) [][]byte { return slices.Collect(bytes.Lines(data)) }

func totalLen(lines [][]byte) (n int) {
	for _, line := range lines {
		n += len(line)
	}
	return n
}

// diffLines returns the runs of lines that differ. Past about a hundred
// differences it returns longer runs than needed, which bounds its time.
func diffLines(a, b [][]byte) []lcs.Diff {
	head := 0
	for len(a) > 0 && len(b) > 0 && bytes.Equal(a[0], b[0]) {
		a, b, head = a[1:], b[1:], head+1
	}
	for len(a) > 0 && len(b) > 0 && bytes.Equal(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	var diffs []lcs.Diff
	switch {
	case len(a)+len(b) == 0:
	case len(a) == 0 || len(b) == 0 || len(a)+len(b) == 2:
		diffs = []lcs.Diff{{End: len(a), ReplEnd: len(b)}}
	default:
		diffs = lcs.DiffLines(toStrings(a), toStrings(b))
	}
	for i, d := range diffs {
		diffs[i] = lcs.Diff{Start: d.Start + head, End: d.End + head, ReplStart: d.ReplStart + head, ReplEnd: d.ReplEnd + head}
	}
	return diffs
}

// alignLines gives each line of b the index of its counterpart in a, which is
// not empty: the equal line, else the one it replaces, else a neighbour.
func alignLines(a, b [][]byte) []int {
	partner := make([]int, 0, len(b))
	next := 0
	for _, d := range append(diffLines(a, b), lcs.Diff{Start: len(a), End: len(a)}) {
		for ; next < d.Start; next++ {
			partner = append(partner, next)
		}
		for i := range d.ReplEnd - d.ReplStart {
			partner = append(partner, max(0, min(d.Start+i, d.End-1)))
		}
		next = d.End
	}
	return partner
}

func toStrings(lines [][]byte) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = string(line)
	}
	return out
}

// commonPrefix returns the length of the whole characters that a and b start with.
func commonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}

// commonSuffix returns the length of the whole characters that a and b end with.
func commonSuffix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for n > 0 && !utf8.RuneStart(a[len(a)-n]) {
		n--
	}
	return n
}
