package match

import (
	"bytes"
	"cmp"
	"iter"

	"fsu/match/internal/dfa"
	"fsu/match/internal/nfa"
	"fsu/match/internal/prefilter"
	"fsu/match/internal/simd"
	"fsu/match/internal/syntax"
)

// A Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// A Matcher searches for a Pattern, and keeps what it learns for later searches.
// It is not safe for concurrent use.
type Matcher struct {
	p      *Pattern
	score  filterScore
	groups []Span
	err    error

	// The last match that Find searched for ended at lastEnd in lastHay.
	lastHay []byte
	lastEnd int

	filter     *prefilter.Filter // nil if none is likely to save time
	cacheLimit int

	// The engines are made when first needed.
	forward, reverse *dfa.DFA
	machine          *nfa.Machine
	// parallel stands in for forward once that builds states too fast.
	parallel                       *nfa.Parallel
	readSinceReview, builtAtReview int

	backtracker *backtracker // nil unless the pattern needs one
}

// Matcher returns a new Matcher. It is cheap: caches grow as they are used.
func (p *Pattern) Matcher() *Matcher {
	m := &Matcher{p: p, filter: p.filter(), score: filterScore{saved: maxSaved}, cacheLimit: cmp.Or(p.opts.CacheLimit, DefaultCacheLimit)}
	if p.backtrack != nil {
		m.backtracker = &backtracker{Searcher: p.backtrack.Searcher()}
	}
	return m
}

// FindLine returns the first line from at that holds a match, with its terminator.
// The text must be whole lines, of which only the last may lack a terminator, and
// at must be the start of one. The pattern must not span lines.
func (m *Matcher) FindLine(lines []byte, at int) (line Span, ok bool) {
	if at >= len(lines) {
		return Span{}, false
	}
	if m.backtracker != nil {
		return m.backtrackLine(lines, at)
	}
	hit, ok := m.search(lines, at, true)
	if !ok {
		return Span{}, false
	}
	line = m.lineAround(lines, at, hit.end)
	if line.Start == len(lines) {
		return Span{}, false
	}
	return Span{line.Start, min(line.End+1, len(lines))}, true
}

// lineAround returns the line that holds pos, without its terminator.
func (m *Matcher) lineAround(lines []byte, at, pos int) Span {
	before, after := simd.Around(lines, pos, m.p.opts.terminator())
	return Span{max(at, before+1), after}
}

// Find returns the leftmost match that starts at or after at, and among those the
// one that the pattern prefers. Assertions see the text before at. A call that goes
// on from the last match in the same slice may assume that its bytes are unchanged.
func (m *Matcher) Find(hay []byte, at int) (Span, bool) {
	if at > len(hay) {
		return Span{}, false
	}
	if m.backtracker != nil {
		return m.backtrackFind(hay, at)
	}
	// A filter gains nothing on a single byte, or in a short text.
	if literal := m.p.literal; len(literal) == 1 || len(literal) > 1 && len(hay)-at < nearBytes {
		if i := bytes.Index(hay[at:], literal); i >= 0 {
			return Span{at + i, at + i + len(literal)}, true
		}
		return Span{}, false
	}
	// Only an empty match can start inside a character, where a DFA cannot.
	for ; m.p.chars && syntax.CharStart(hay, at) != at; at++ {
		if m.p.root.MinLen == 0 && m.nfa().Groups(hay, at, at) != nil {
			return Span{at, at}, true
		}
	}
	if m.forward != nil && !m.continues(hay, at) {
		m.forward.ForgetDeadEnds()
	}
	hit, ok := m.search(hay, at, false)
	m.lastHay, m.lastEnd = hay, hit.end
	switch root := m.p.root; {
	case !ok:
		return Span{}, false
	case hit.exact:
		return Span{hit.from, hit.end}, true
	case root.MinLen == root.MaxLen:
		return Span{hit.end - root.MinLen, hit.end}, true
	}
	if m.reverse == nil {
		m.reverse = m.p.reverse().DFA(m.cacheLimit)
	}
	return Span{m.reverse.Backward(hay, hit.from, hit.end), hit.end}, true
}

// continues reports whether a search from at goes on from the last match.
func (m *Matcher) continues(hay []byte, at int) bool {
	return at > 0 && (at == m.lastEnd || at == m.lastEnd+1) && len(hay) == len(m.lastHay) && &hay[0] == &m.lastHay[0]
}

// All yields the successive matches in hay. They do not overlap, and an empty match
// right after another match is skipped.
func (m *Matcher) All(hay []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		match, ok := m.Find(hay, 0)
		for ok && yield(match) {
			match, ok = m.findAfter(hay, match)
		}
	}
}

func (m *Matcher) findAfter(hay []byte, last Span) (Span, bool) {
	if last.Start < last.End {
		if match, ok := m.Find(hay, last.End); !ok || match.End > last.End {
			return match, ok
		}
	}
	return m.Find(hay, last.End+1)
}

// Captures returns the groups of a match that m found in hay. Index 0 is the whole
// match, and a group that took no part is {-1, -1}. The next call reuses the slice.
func (m *Matcher) Captures(hay []byte, match Span) []Span {
	m.groups = append(m.groups[:0], match)
	if m.p.Groups() == 0 {
		return m.groups
	}
	var slots []int
	if m.backtracker != nil {
		slots = m.backtrackGroups(hay, match)
	} else {
		slots = m.nfa().Groups(hay, match.Start, match.End)
	}
	for i := 1; i <= m.p.Groups(); i++ {
		group := Span{-1, -1}
		if slots != nil {
			group = Span{slots[2*i], slots[2*i+1]}
		}
		m.groups = append(m.groups, group)
	}
	return m.groups
}

// Err returns and clears the error of a Backtrack search that passed its time
// limit. Such a search reports no match.
func (m *Matcher) Err() error {
	err := m.err
	m.err = nil
	return err
}

func (m *Matcher) nfa() *nfa.Machine {
	if m.machine == nil {
		m.machine = nfa.NewMachine(m.p.program(), len(m.p.names))
	}
	return m.machine
}
