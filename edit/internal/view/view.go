// Package view hides from a search the differences that it should overlook, and maps
// the offsets that it finds back to the original text.
package view

import (
	"bytes"
	"sort"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
)

// A View is a text with some bytes left out or changed. With only Text set, it is that text as it is.
type View struct {
	Text []byte
	gaps []gap
}

// A gap says that, from Text[at] on, offsets in the original are larger by ahead.
type gap struct{ at, ahead int }

// keep appends original[start:end].
func (v *View) keep(original []byte, start, end int) {
	if start == end {
		return
	}
	if last := len(v.gaps) - 1; last < 0 || v.gaps[last].ahead != start-len(v.Text) {
		v.gaps = append(v.gaps, gap{len(v.Text), start - len(v.Text)})
	}
	v.Text = append(v.Text, original[start:end]...)
}

// Offset returns where Text[i] is in the original.
func (v *View) Offset(i int) int {
	if n := sort.Search(len(v.gaps), func(g int) bool { return v.gaps[g].at > i }); n > 0 {
		return i + v.gaps[n-1].ahead
	}
	return i
}

// Range returns where Text[start:end] is in the original.
func (v *View) Range(start, end int) (from, to int) {
	switch {
	case len(v.gaps) == 0:
		return start, end
	case start == end:
		return v.Offset(start), v.Offset(start)
	}
	return v.Offset(start), v.Offset(end-1) + 1
}

// EndsLinesWithCR reports whether data has CR, and nothing else, for line endings.
func EndsLinesWithCR(data []byte) bool {
	return bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') >= 0
}

// LF shows every line ending as LF.
func LF(original []byte) *View { return LFPart(original, 0, len(original)) }

// LFPart is [LF], but may leave out what lies outside the whole lines original[from:to].
func LFPart(original []byte, from, to int) *View {
	switch {
	case EndsLinesWithCR(original):
		return &View{Text: bytes.ReplaceAll(original, []byte(text.CR), []byte(text.LF))}
	case bytes.IndexByte(original, '\r') < 0:
		return &View{Text: original}
	}
	v := &View{Text: make([]byte, 0, to-from)}
	start := from
	for piece := range bytes.SplitSeq(original[from:to], []byte(text.CRLF)) {
		// Each piece but the first starts with the LF of the CRLF before it.
		v.keep(original, max(start-1, from), start+len(piece))
		start += len(piece) + len(text.CRLF)
	}
	return v
}

// Loose drops the blanks at both ends of each line, shows any other run of them as
// one space, and shows CRLF as LF.
func Loose(original []byte) *View { return LoosePart(original, 0, len(original)) }

// LoosePart is [Loose] for the whole lines original[from:to].
func LoosePart(original []byte, from, to int) *View {
	original = original[:to]
	v := &View{Text: make([]byte, 0, to-from)}
	for i := from; i < len(original); {
		start := i
		for i < len(original) && (!isSpace(original[i]) || i > start && isSingleSpace(original, i)) {
			i++
		}
		v.keep(original, start, i)
		start = i
		for i < len(original) && isSpace(original[i]) {
			i++
		}
		if !lines.Complete(v.Text) && i < len(original) && original[i] != '\n' {
			v.keep(original, start, start+1)
			v.Text[len(v.Text)-1] = ' '
		}
	}
	return v
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// isSingleSpace reports whether data[i], which follows no blank, is one space between two words.
func isSingleSpace(data []byte, i int) bool {
	return data[i] == ' ' && data[i-1] != '\n' && i+1 < len(data) && data[i+1] > ' '
}
