// Package backtrack runs patterns with look-around, back-references or atomic
// groups on the regexp2 library, under a time limit.
package backtrack

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"fsu/match/internal/syntax"
)

const (
	// maxStack is in words: 64 MiB, enough to repeat a group a million times.
	maxStack = 8 << 20
	// invalidBase plus a byte of invalid UTF-8 stands for that byte. It is a
	// surrogate, so no class holds it.
	invalidBase = 0xDC00
	// rawBase does the same where a pattern reads bytes. Private-use characters have
	// no case; surrogates would not do, since regexp2 cannot tell classes of them apart.
	rawBase = 0xE000
)

// A Program is a compiled pattern. It is safe for concurrent use.
type Program struct {
	re     *regexp2.Regexp
	groups int
	bytes  bool // each rune given to re is one byte
}

// Compile builds the program for root, whose groups count the whole match as one.
// Its source may take maxSize bytes, and each search as long as limit.
func Compile(root *syntax.Node, groups, maxSize int, limit time.Duration) (*Program, error) {
	t := translator{keep: groups, maxSize: maxSize, bytes: root.RawBytes}
	if root.RawBytes {
		if root.Looks&syntax.LooksUnicode != 0 || root.Any(func(n *syntax.Node) bool { return n.Op == syntax.OpGrapheme }) {
			return nil, errors.New(`with backtracking, raw bytes cannot be mixed with \X or Unicode word boundaries; turn Unicode off for the whole pattern`)
		}
		t.node(syntax.ToBytes(root))
	} else {
		t.node(root)
	}
	if t.Len() > maxSize {
		return nil, errors.New(syntax.TooBig)
	}
	re, err := regexp2.Compile(t.String(), regexp2.OptionMaxBacktrackingStackSize(maxStack))
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = limit
	return &Program{re, groups, root.RawBytes}, nil
}

// A Searcher runs a Program on one text at a time. It is not safe for concurrent use.
type Searcher struct {
	*Program
	runes []rune
	// offsets has the position of each rune, and then of the end.
	offsets []int
	slots   []int
}

// Searcher returns a new Searcher.
func (p *Program) Searcher() *Searcher { return &Searcher{Program: p} }

// Load makes hay[start:end] the whole text. Positions stay relative to hay.
func (s *Searcher) Load(hay []byte, start, end int) {
	s.runes, s.offsets = slices.Grow(s.runes[:0], end-start), slices.Grow(s.offsets[:0], end-start+1)
	for at := start; at < end; {
		r, size := rune(hay[at]), 1
		if r >= utf8.RuneSelf && s.bytes {
			r += rawBase
		} else if r >= utf8.RuneSelf {
			r, size = syntax.Decode(hay[at:end])
			if r == syntax.Invalid {
				r = invalidBase + rune(hay[at])
			}
		}
		s.runes, s.offsets = append(s.runes, r), append(s.offsets, at)
		at += size
	}
	s.offsets = append(s.offsets, end)
}

// Matches reports whether the text holds a match.
func (s *Searcher) Matches() (bool, error) {
	ok, err := s.re.MatchRunes(s.runes)
	return ok, s.explain(err)
}

// Find returns the start and end of each group of the first match from at, or nil.
// The next call reuses the result.
func (s *Searcher) Find(at int) ([]int, error) {
	index, _ := slices.BinarySearch(s.offsets, at)
	if index == len(s.offsets) {
		return nil, nil
	}
	match, err := s.re.FindRunesMatchStartingAt(s.runes, index)
	if match == nil {
		return nil, s.explain(err)
	}
	s.slots = s.slots[:0]
	for i := range s.groups + 1 {
		start, end := -1, -1
		if g := match.GroupByNumber(i); g != nil && len(g.Captures) > 0 {
			start, end = s.offsets[g.RuneIndex], s.offsets[g.RuneIndex+g.RuneLength]
		}
		s.slots = append(s.slots, start, end)
	}
	// \K moves the start, though from inside a look-around never out of the match.
	s.slots[0] = min(max(s.slots[0], s.slots[2*s.groups]), s.slots[1])
	return s.slots[:2*s.groups], nil
}

// explain replaces regexp2's messages, which quote the whole text.
func (s *Searcher) explain(err error) error {
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout):
		return fmt.Errorf("the pattern backtracked for more than %v; simplify its nested repeats", s.re.MatchTimeout)
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return errors.New("the pattern needs too much memory to backtrack; simplify its repeated groups")
	}
	return err
}
