package match

import (
	"fsu/match/internal/dfa"
	"fsu/match/internal/nfa"
	"fsu/match/internal/prefilter"
	"fsu/match/internal/syntax"
)

// A hit is a match whose start may not be known yet.
type hit struct {
	from  int // the match starts here or later
	end   int
	exact bool // it starts at from
}

// search chooses the engines, and finds the first match from at. If eager, the hit's
// end is only some position in the first line with a match.
func (m *Matcher) search(hay []byte, at int, eager bool) (hit, bool) {
	switch {
	// A Unicode word boundary needs whole characters, which not every DFA reads.
	case !m.p.chars && m.p.root.Looks&syntax.LooksUnicode != 0:
		if slots := m.nfa().Find(hay, at); slots != nil {
			return hit{slots[0], slots[1], true}, true
		}
		return hit{}, false
	case m.p.anchored:
		end, ok := m.dfa().Forward(hay, at, 1, eager)
		return hit{at, end, true}, ok
	}
	for at <= len(hay) {
		var h hit
		var ok bool
		switch {
		case m.filter == nil:
			h, ok = m.scanLong(hay, at, at+scanBytes, eager)
		case m.score.pause > 0:
			h, ok = m.scanLong(hay, at, at+min(m.score.pause, scanBytes), eager)
			m.score.pause -= h.end - at + 1
		default:
			h, ok = m.checkCandidates(hay, at, eager)
		}
		if ok {
			return h, true
		}
		at = h.end
	}
	return hit{}, false
}

const (
	// scanBytes is how much text is scanned before the choice of engine is reviewed.
	scanBytes = 32 << 10
	// nearBytes is how far the DFA reads in order before it reads several lanes at
	// once. Lanes are faster, but only tell roughly where a match is.
	nearBytes = 128
	// cachedStates is about where a DFA outgrows the processor's cache.
	cachedStates = 5000
	// manyStates is more than a small pattern has, unless their number is exponential.
	manyStates = 40_000
	// bytesPerState is how much text the bit-parallel automaton reads in the time that
	// the DFA builds a state.
	bytesPerState = 30
)

// scanLong reads a long stretch of text. With no match, the hit's end is where to go on,
// at until or later.
func (m *Matcher) scanLong(hay []byte, at, until int, eager bool) (hit, bool) {
	if m.parallel != nil {
		return m.scanShort(hay, at, until, eager)
	}
	if !eager {
		h, ok := m.scanShort(hay, at, min(until, at+nearBytes), false)
		if ok || h.end >= until {
			return h, ok
		}
		at = h.end
	}
	from, end, ok := m.dfa().Scan(hay, at, until)
	h := hit{from: from, end: end}
	if ok && !eager {
		h, _ = m.runDFA(hay, from, len(hay)+1, false)
	}
	m.reviewEngine(h.end - at)
	return h, ok
}

// scanShort is scanLong for a short stretch.
func (m *Matcher) scanShort(hay []byte, at, until int, eager bool) (hit, bool) {
	if m.parallel != nil {
		from, end, ok := m.parallel.Scan(hay, at, until)
		if !ok || eager {
			return hit{from: from, end: end}, ok
		}
		at, until = from, len(hay)+1
	}
	h, ok := m.runDFA(hay, at, until, eager)
	m.reviewEngine(h.end - at)
	return h, ok
}

// runDFA reads the text in order, with no lanes.
func (m *Matcher) runDFA(hay []byte, at, until int, eager bool) (hit, bool) {
	if root := m.p.root; eager || root.MinLen == root.MaxLen {
		end, ok := m.dfa().Forward(hay, at, until, eager)
		return hit{from: at, end: end}, ok
	}
	start, end, ok := m.dfa().Locate(hay, at, until)
	return hit{max(at, start), end, start >= 0}, ok
}

// reviewEngine replaces a DFA that spends its time building states. It is told how many
// bytes the DFA has just read.
func (m *Matcher) reviewEngine(read int) {
	m.readSinceReview += read
	if m.forward.Built() > cachedStates {
		m.score.discount = slowScanDiscount
	}
	built := m.forward.Built() - m.builtAtReview
	if built < manyStates || m.parallel != nil {
		return
	}
	if m.readSinceReview < built*bytesPerState {
		m.parallel = nfa.NewParallel(m.p.program())
	}
	m.readSinceReview, m.builtAtReview = 0, m.forward.Built()
}

// checkCandidates runs the DFA only near the filter's candidates, until the text ends or
// the filter stops saving time. With no match, the hit's end is where to go on. The DFA
// never returns to text that it has read, which keeps the search linear.
func (m *Matcher) checkCandidates(hay []byte, at int, eager bool) (hit, bool) {
	filter, root := m.filter, m.p.root
	for next := at - filter.Lead; at <= len(hay); {
		candidate, verdict := filter.Next(hay, next)
		m.score.addSaving(candidate - next)
		if !eager {
			m.score.addSaving(candidate - next) // a scan would read much of it twice
		}
		until := candidate + filter.Lead + 1
		switch verdict {
		case prefilter.NoCandidate:
			return hit{end: len(hay) + 1}, false
		case prefilter.Rejected:
			next = candidate + 1
			if !m.score.addCost(falseCandidateCost + filter.Needles) {
				return hit{end: m.earliest(hay, at, candidate)}, false
			}
			continue
		case prefilter.Certain:
			end := candidate + root.MinLen
			if !eager && root.MinLen != root.MaxLen {
				end = candidate + filter.Length(hay[candidate:])
				if end == candidate {
					end, _ = m.dfa().Forward(hay, candidate, until, false)
				}
			}
			return hit{candidate, end, true}, true
		case prefilter.Undecided:
			until = len(hay) + 1
		}
		from := m.earliest(hay, at, candidate)
		h, ok := m.scanShort(hay, from, max(until, from+1), eager)
		if ok || !m.score.addCost(falseNeedleCost+filter.Needles+confirmedByteCost*(h.end-from)) {
			return h, ok
		}
		at, next = h.end, h.end-filter.Lead
	}
	return hit{end: at}, false
}

// earliest returns where the DFA must start to see every match from candidate on.
func (m *Matcher) earliest(hay []byte, at, candidate int) int {
	return max(at, syntax.CharStart(hay, m.filter.Earliest(hay, at, candidate)))
}

func (m *Matcher) dfa() *dfa.DFA {
	if m.forward == nil {
		m.forward = m.p.forward().DFA(m.cacheLimit)
	}
	return m.forward
}

// A filterScore tracks whether the filter saves time on this text. Its unit is the
// time that the DFA takes to scan a byte.
type filterScore struct {
	saved int
	// pause is how many more bytes to scan before the filter gets another chance.
	pause int
	// discount halves every cost that many times, when scanning has become slow.
	discount uint8
}

const (
	falseCandidateCost = 40
	falseNeedleCost    = 64
	confirmedByteCost  = 2
	slowScanDiscount   = 3
	// maxSaved keeps the filter in use through some hundred false candidates in a row.
	maxSaved = 8 << 10
	// pauseBytes makes retrying a filter that does not help cost a few percent.
	pauseBytes = 32 * maxSaved
)

func (s *filterScore) addSaving(skipped int) { s.saved = min(s.saved+skipped, maxSaved) }

// addCost reports whether the filter is still worth using.
func (s *filterScore) addCost(cost int) bool {
	s.saved -= cost >> s.discount
	if s.saved < 0 {
		s.saved, s.pause = maxSaved, pauseBytes
	}
	return s.pause <= 0
}
