package edit

import (
	"bytes"
	"iter"

	"fsu/edit/internal/indent"
	"fsu/edit/internal/view"
	"fsu/internal/text"
	"fsu/match/code"
)

// looseMatches finds want with any blanks. It falls back on the exact matches
// for text of blanks alone, and where tolerance would only make want ambiguous.
func (r Replace) looseMatches(old, want []byte, within extent, exact []Span) ([]Span, error) {
	if len(bytes.TrimSpace(want)) == 0 {
		return exact, nil
	}
	from, to := r.region(old, want)
	found, err := r.matches(view.LoosePart(old, from, to), view.Loose(want).Text, within)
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
func reindent(old []byte, s Span, want []byte, inString indent.Strings) Span {
	s.Start = beforeCR(old, s.Start)
	s.New = indent.Like(old, s.Start, s.End, want, s.New, inString)
	return s
}

// stringLines yields, for each match, which of its lines start inside a string, and
// the same for the new text of its change. The caller may alter the spans so far.
func stringLines(language *code.Language, old []byte, matches, changes []Span) iter.Seq2[int, indent.Strings] {
	return func(yield func(int, indent.Strings) bool) {
		var before, after code.File
		var now []byte
		known := mayHoldLongString(changes[0].New) && before.Parse(language, old) == nil
		if known {
			now = Splice(old, changes)
			known = after.Parse(language, now) == nil
		}
		growth := 0
		for i, change := range changes {
			var inString indent.Strings
			if known {
				start := change.Start + growth
				inString.Old = startInString(&before, old[:matches[i].End], matches[i].Start)
				inString.New = startInString(&after, now[:start+len(change.New)], start)
				growth += change.growth()
			}
			if !yield(i, inString) {
				return
			}
		}
	}
}

// mayHoldLongString spares most edits the reading of their file as code.
func mayHoldLongString(now []byte) bool {
	return bytes.IndexByte(now, '\n') >= 0 && bytes.ContainsAny(now, "\"'`")
}

// startInString tells, for each line of src[start:], whether a string runs into it.
// src is the text of file, or its beginning.
func startInString(file *code.File, src []byte, start int) []bool {
	marks := []bool{start > 0 && file.RegionAt(start-1) == code.String}
	for start < len(src) {
		start = text.LineEnd(src, start)
		if src[start-1] == '\n' {
			marks = append(marks, file.RegionAt(start-1) == code.String)
		}
	}
	return marks
}
