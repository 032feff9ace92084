package match

import (
	"cmp"
	"time"

	"fsu/match/internal/backtrack"
)

// BacktrackLimit is how long a Backtrack pattern may take to find one match, or to
// rule out one line. A search that needs longer has almost always gone exponential.
const BacktrackLimit = 5 * time.Second

// A backtracker confirms the lines, or the whole text, that the linear engines find
// with a relaxed form of the pattern.
type backtracker struct {
	*backtrack.Searcher
	// loaded is the text in the Searcher, and slots the groups of its last match.
	hay    []byte
	loaded Span
	slots  []int
}

func (b *backtracker) load(hay []byte, text Span) {
	b.hay, b.loaded, b.slots = hay, text, nil
	b.Load(hay, text.Start, text.End)
}

// matchedIn reports whether the last search was of hay, and found a match.
func (b *backtracker) matchedIn(hay []byte) bool {
	return b.slots != nil && len(hay) > 0 && len(hay) == len(b.hay) && &hay[0] == &b.hay[0]
}

func (m *Matcher) backtrackLine(lines []byte, at int) (Span, bool) {
	m.backtracker.slots = nil
	for {
		text, ok := m.nextText(lines, at)
		if !ok || text.Start == len(lines) {
			return Span{}, false
		}
		m.backtracker.load(lines, text)
		at = min(text.End+1, len(lines))
		if ok, err := m.backtracker.Matches(); ok {
			return Span{text.Start, at}, true
		} else if err != nil || at == len(lines) {
			m.err = cmp.Or(err, m.err)
			return Span{}, false
		}
	}
}

func (m *Matcher) backtrackFind(hay []byte, at int) (Span, bool) {
	b := m.backtracker
	// Loading the text again for each of its matches would take quadratic time.
	loaded := b.matchedIn(hay) && max(1, b.slots[1]) <= at && at <= b.loaded.End
	b.slots = nil
	for ; at <= len(hay); at, loaded = b.loaded.End+1, false {
		if !loaded {
			text, ok := m.nextText(hay, m.textStart(hay, at))
			if !ok {
				break
			}
			b.load(hay, text)
		}
		var err error
		b.slots, err = b.Find(at)
		if b.slots != nil {
			return Span{b.slots[0], b.slots[1]}, true
		} else if err != nil {
			m.err = err
			break
		}
	}
	return Span{}, false
}

func (m *Matcher) textStart(hay []byte, at int) int {
	if m.p.spansLines {
		return 0
	}
	return LastIndex(hay[:at], m.p.Terminator()) + 1
}

// nextText returns the next line that may hold a match, without its terminator, or
// all of hay if matches span lines.
func (m *Matcher) nextText(hay []byte, at int) (Span, bool) {
	h, ok := m.search(hay, at, true)
	if !ok || m.p.spansLines {
		return Span{0, len(hay)}, ok
	}
	return m.lineAround(hay, at, h.end), true
}

func (m *Matcher) backtrackGroups(hay []byte, match Span) []int {
	b := m.backtracker
	if b.matchedIn(hay) && match == (Span{b.slots[0], b.slots[1]}) {
		return b.slots
	}
	// With \K, a match cannot be found again from its own start.
	from := m.textStart(hay, match.Start)
	for found, ok := m.Find(hay, from); ok && found.Start <= match.Start; found, ok = m.findAfter(hay, found) {
		if found == match {
			return b.slots
		}
	}
	return nil
}
