package edit

import (
	"errors"
	"slices"
	"unicode/utf8"

	"fsu/internal/text"
)

// ErrSplitsCharacter means that a change may take half of a character.
var ErrSplitsCharacter = errors.New("the file is not UTF-8, and unless its encoding is named this change may split a character of two bytes, as in Shift-JIS, GBK or Big5")

// CheckCuts fails if a span may start or end inside a character of raw, which is
// whole lines in an encoding that nobody has named.
func CheckCuts(raw []byte, spans []Span) error {
	pairs := text.PairFinder{Data: raw}
	splits := func(s Span) bool { return pairs.Inside(s.Start) || pairs.Inside(s.End) }
	if slices.ContainsFunc(spans, splits) && !utf8.Valid(raw) {
		return ErrSplitsCharacter
	}
	return nil
}
