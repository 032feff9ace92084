package edit

import (
	"bytes"

	"fsu/edit/internal/indent"
)

// looseMatches finds want with any blanks. It falls back on the exact matches
// for text of blanks alone, and where tolerance would only make want ambiguous.
func (r Replace) looseMatches(old, want []byte, exact []Span) ([]Span, error) {
	if len(bytes.TrimSpace(want)) == 0 {
		return exact, nil
	}
	found, err := r.matches(looseView(old, r.region(old, want)), looseView(want, whole(want)).text)
	matches, floor := found[:0], 0
	for _, s := range found {
		// Blanks at an edge of want stand for the file's blanks there, or for
		// the edge of a line, but never for nothing inside a word.
		start, end := s.Start, s.End
		if isBlank(want[0]) {
			for s.Start > floor && isBlank(old[s.Start-1]) {
				s.Start--
			}
			if start > 0 && !isBlank(old[start-1]) && old[start-1] != '\n' && !atLineEnd(old, start) {
				continue
			}
		}
		if isBlank(want[len(want)-1]) {
			s.End += len(indent.Of(old[end:]))
			if s.End == end && !atLineEnd(old, end) && old[end-1] != '\n' {
				continue
			}
		}
		matches, floor = append(matches, s), s.End
	}
	if len(matches) == 0 || len(matches) > 1 && len(exact) == 1 && r.Which == (Which{}) {
		return exact, err
	}
	return matches, err
}

func atLineEnd(data []byte, offset int) bool {
	return offset == len(data) || data[offset] == '\n' || data[offset] == '\r'
}

// reindent rewrites s.New, which is indented like want, to be indented like the
// text that want matched.
func reindent(old []byte, s Span, want []byte) Span {
	s.Start = beforeCR(old, s.Start)
	s.New = indent.Like(old, s.Start, s.End, want, s.New)
	return s
}
