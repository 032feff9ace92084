package edit

import (
	"errors"
	"slices"
	"unicode/utf8"

	"fsu/internal/text"
)

// ErrSplitsCharacter means that a change may take half of a character.
var ErrSplitsCharacter = errors.New("the file is not UTF-8, and unless its encoding is named this change may split a character of two bytes, as in Shift-JIS, GBK, Big5 or ISO-2022-JP")

// CheckCuts fails if a span may start or end inside a character of raw, which is
// whole lines in an encoding that nobody has named.
func CheckCuts(raw []byte, spans []Span) error {
	pairs := text.PairFinder{Data: raw}
	splits := func(s Span) bool { return pairs.Inside(s.Start) || pairs.Inside(s.End) }
	if slices.ContainsFunc(spans, splits) && !utf8.Valid(raw) || cutsShiftedRun(raw, spans) {
		return ErrSplitsCharacter
	}
	return nil
}

// cutsShiftedRun reports whether a span starts or ends inside a [text.ShiftedRun].
func cutsShiftedRun(raw []byte, spans []Span) bool {
	var start, end int // the first run that ends after the last cut
	for _, s := range spans {
		for _, cut := range [...]int{s.Start, s.End} {
			for end <= cut {
				from, to := text.ShiftedRun(raw[end:])
				if from < 0 {
					return false
				}
				start, end = end+from, end+to
			}
			if start < cut {
				return true
			}
		}
	}
	return false
}
