package edit

import (
	"bytes"
	"sort"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
	"fsu/match"
)

// view is text with the differences that a search should overlook taken out,
// and the way back to the original's offsets.
type view struct {
	text []byte
	gaps []gap
}

// gap says that, from text[at] on, the original is that many bytes ahead.
type gap struct{ at, ahead int }

// keep appends original[start:end].
func (v *view) keep(original []byte, start, end int) {
	if start == end {
		return
	}
	if last := len(v.gaps) - 1; last < 0 || v.gaps[last].ahead != start-len(v.text) {
		v.gaps = append(v.gaps, gap{len(v.text), start - len(v.text)})
	}
	v.text = append(v.text, original[start:end]...)
}

// offset returns where text[i] is in the original.
func (v *view) offset(i int) int {
	if n := sort.Search(len(v.gaps), func(g int) bool { return v.gaps[g].at > i }); n > 0 {
		return i + v.gaps[n-1].ahead
	}
	return i
}

// span returns where text[start:end] is in the original.
func (v *view) span(start, end int) Span {
	if len(v.gaps) == 0 {
		return Span{Start: start, End: end}
	}
	if start == end {
		return Span{Start: v.offset(start), End: v.offset(start)}
	}
	return Span{Start: v.offset(start), End: v.offset(end-1) + 1}
}

func whole(data []byte) match.Span { return match.Span{End: len(data)} }

// endsLinesWithCR reports whether data has CR, and nothing else, for line endings.
func endsLinesWithCR(data []byte) bool {
	return bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') >= 0
}

// lfView shows every line ending as LF. It may leave out what lies outside region.
func lfView(original []byte, region match.Span) *view {
	switch {
	case endsLinesWithCR(original):
		return &view{text: bytes.ReplaceAll(original, []byte(text.CR), []byte(text.LF))}
	case bytes.IndexByte(original, '\r') < 0:
		return &view{text: original}
	}
	v := &view{text: make([]byte, 0, region.End-region.Start)}
	v.addLF(original[:region.End], region.Start)
	return v
}

func (v *view) addLF(original []byte, start int) {
	for {
		n := bytes.Index(original[start:], []byte(text.CRLF))
		if n < 0 {
			v.keep(original, start, len(original))
			return
		}
		v.keep(original, start, start+n)
		start += n + 1
	}
}

// looseView drops the blanks at both ends of each line, shows any other run of
// them as one space, and shows CRLF as LF. It leaves out what lies outside region.
func looseView(original []byte, region match.Span) *view {
	v := &view{text: make([]byte, 0, region.End-region.Start)}
	v.addLoose(original[:region.End], region.Start)
	return v
}

func (v *view) addLoose(original []byte, i int) {
	for i < len(original) {
		start := i
		for ; i < len(original); i++ {
			// One space between two words is already as it should be.
			if b := original[i]; b == '\t' || b == '\r' || b == ' ' && (i == start || original[i-1] == '\n' || i+1 == len(original) || original[i+1] <= ' ') {
				break
			}
		}
		v.keep(original, start, i)
		start = i
		for i < len(original) && (isBlank(original[i]) || original[i] == '\r') {
			i++
		}
		if !lines.Complete(v.text) && i < len(original) && original[i] != '\n' {
			v.keep(original, start, start+1)
			v.text[len(v.text)-1] = ' '
		}
	}
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }
