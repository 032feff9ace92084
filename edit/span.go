package edit

import (
	"bytes"
	"io"
	"iter"
	"unicode/utf8"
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

// check panics unless s lies between from and to.
func (s *Span) check(from, to int) {
	if s.Start < from || s.End < s.Start || s.End > to {
		panic("edit: a span is out of order or outside the text")
	}
}

// Splice returns a copy of old with the spans applied.
func Splice(old []byte, spans []Span) []byte { return spliceAt(old, 0, spans) }

// spliceAt is Splice for the part of a text that starts at base.
func spliceAt(part []byte, base int, spans []Span) []byte {
	size := len(part)
	for i := range spans {
		size += spans[i].growth()
	}
	out, done := make([]byte, 0, size), base
	for i := range spans {
		s := &spans[i]
		s.check(done, base+len(part))
		out, done = append(append(out, part[done-base:s.Start-base]...), s.New...), s.End
	}
	return append(out, part[done-base:]...)
}

// SpliceTo writes old with the spans applied to w. It keeps no span, so the
// sequence may reuse the memory of New. It makes two writes a span: buffer a
// file.
func SpliceTo(w io.Writer, old []byte, spans iter.Seq[Span]) error {
	done := 0
	for s := range spans {
		s.check(done, len(old))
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
		out = changedLines(out, old, s)
	}
	for i, s := range out {
		was := old[s.Start:s.End]
		head := commonPrefix(was, s.New)
		tail := commonSuffix(was[head:], s.New[head:])
		out[i] = Span{s.Start + head, s.End - tail, s.New[head : len(s.New)-tail]}
	}
	return out
}

// appendMatch is append for the matches in a text of some size. It makes room for
// as many as the text promises so far, since copying them is most of their cost.
func appendMatch(found []Span, s Span, size int) []Span {
	if n := len(found); n == cap(found) {
		const least, mostGrowth = 2, 32
		expected := int(float64(n) * float64(size) / float64(s.End+1))
		found = append(make([]Span, 0, min(expected+n/2, mostGrowth*n, MaxMatches)+least), found...)
	}
	return append(found, s)
}

// compareBlock is how many bytes are compared at once, before they are one by one.
const compareBlock = 256

// commonPrefix returns the length of the whole characters that a and b start with.
func commonPrefix(a, b []byte) int {
	n := 0
	for n+compareBlock <= min(len(a), len(b)) && bytes.Equal(a[n:][:compareBlock], b[n:][:compareBlock]) {
		n += compareBlock
	}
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
	for n+compareBlock <= min(len(a), len(b)) && bytes.Equal(a[len(a)-n-compareBlock:][:compareBlock], b[len(b)-n-compareBlock:][:compareBlock]) {
		n += compareBlock
	}
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for n > 0 && !utf8.RuneStart(a[len(a)-n]) {
		n--
	}
	return n
}
