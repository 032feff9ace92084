package edit

import (
	"bytes"

	"fsu/edit/internal/indent"
	"fsu/edit/internal/view"
)

// looseMatches finds want with any blanks. It falls back on the exact matches
// for text of blanks alone, and where tolerance would only make want ambiguous.
func (r Replace) looseMatches(old, want []byte, exact []Span) ([]Span, error) {
	if len(bytes.TrimSpace(want)) == 0 {
		return exact, nil
	}
	from, to := r.region(old, want)
	found, err := r.matches(view.LoosePart(old, from, to), view.Loose(want).Text)
	matches, previousEnd := found[:0], 0
	for _, s := range found {
		// If want starts or ends with blanks, the file must have blanks there too,
		// or the start or end of a line.
		start, end := s.Start, s.End
		if isBlank(want[0]) {
			for s.Start > previousEnd && isBlank(old[s.Start-1]) {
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
		matches, previousEnd = append(matches, s), s.End
	}
	if len(matches) == 0 || len(matches) > 1 && len(exact) == 1 && r.Which == (Which{}) {
		return exact, err
	}
	return matches, err
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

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
