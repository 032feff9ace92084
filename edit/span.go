package edit

import (
	"io"
	"iter"
	"slices"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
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
func Splice(old []byte, spans []Span) []byte { return AppendSplice(nil, old, 0, spans) }

// AppendSplice appends old[start:], with the spans applied, to out.
func AppendSplice(out, old []byte, start int, spans []Span) []byte {
	size := len(old) - start
	for i := range spans {
		size += spans[i].growth()
	}
	if out == nil {
		out = make([]byte, 0, size)
	}
	out = slices.Grow(out, size)
	done := start
	for i := range spans {
		s := &spans[i]
		s.check(done, len(old))
		out = append(out, old[done:s.Start]...)
		out = append(out, s.New...)
		done = s.End
	}
	return append(out, old[done:]...)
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
		out = s.AppendChangedLines(out, old)
	}
	for i, s := range out {
		was := old[s.Start:s.End]
		head := lines.CommonPrefix(was, s.New)
		tail := lines.CommonSuffix(was[head:], s.New[head:])
		out[i] = Span{s.Start + head, s.End - tail, s.New[head : len(s.New)-tail]}
	}
	return out
}

// AppendChangedLines appends to out the parts of s that change old, leaving out
// the lines that stay the same.
func (s Span) AppendChangedLines(out []Span, old []byte) []Span {
	// A small change to a large text is found without listing all its lines.
	head := text.LineStart(s.New, lines.CommonPrefix(old[s.Start:s.End], s.New))
	s.Start, s.New = s.Start+head, s.New[head:]
	tail := len(s.New) - text.LineEnd(s.New, len(s.New)-lines.CommonSuffix(old[s.Start:s.End], s.New))
	s.End, s.New = s.End-tail, s.New[:len(s.New)-tail]
	before, after := lines.Split(old[s.Start:s.End]), lines.Split(s.New)
	line, offset, rest := 0, s.Start, s.New
	for _, d := range lines.Diff(before, after) {
		same, added := lines.TotalLen(before[line:d.Start]), lines.TotalLen(after[d.ReplStart:d.ReplEnd])
		start := offset + same
		line, offset = d.End, start+lines.TotalLen(before[d.Start:d.End])
		out, rest = append(out, Span{start, offset, rest[same:][:added]}), rest[same+added:]
	}
	return out
}
