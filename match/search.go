package match

import (
	"fsu/match/internal/dfa"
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
	case !m.p.chars && m.p.root.Looks&syntax.LooksUnicode != 0:
		// A Unicode word boundary needs whole characters, and this DFA would have bytes.
		if slots := m.nfa().Find(hay, at); slots != nil {
			return hit{slots[0], slots[1], true}, true
		}
		return hit{}, false
	case m.p.anchored:
		end, ok := m.dfa().Forward(hay, at, 1, eager)
		return hit{at, end, true}, ok
	case m.p.filter == nil:
		return m.scan(hay, at, len(hay)+1, eager)
	}
	for at < len(hay) {
		var h hit
		var ok bool
		if m.ledger.rest > 0 {
			h, ok = m.scan(hay, at, at+m.ledger.rest, eager)
			m.ledger.rest -= h.end - at + 1
		} else {
			h, ok = m.skim(hay, at, eager)
		}
		if ok {
			return h, true
		}
		at = h.end
	}
	return hit{}, false
}

// scan reads every byte with the DFA. With no match, the hit's end is where to go
// on, at until or later.
func (m *Matcher) scan(hay []byte, at, until int, eager bool) (hit, bool) {
	d := m.dfa()
	if !eager {
		// Matches come in runs, and reading a near one twice would cost more than lanes save.
		const near = 256
		end, ok := d.Forward(hay, at, min(until, at+near), false)
		if ok || end >= until {
			return hit{from: at, end: end}, ok
		}
		at = end
	}
	from, end, ok := d.Scan(hay, at, until)
	if ok && !eager {
		end, _ = d.Forward(hay, from, len(hay)+1, false)
	}
	return hit{from: from, end: end}, ok
}

// skim runs the DFA only round the filter's candidates, until the text ends or the
// filter stops paying. With no match, the hit's end is where to go on. The DFA never
// returns to text that it has read, which keeps the search linear.
func (m *Matcher) skim(hay []byte, at int, eager bool) (hit, bool) {
	filter, root := m.p.filter, m.p.root
	for next := at; next < len(hay); {
		candidate, verdict := filter.Next(hay, next)
		m.ledger.earn(candidate - next)
		switch {
		case verdict == prefilter.Exhausted:
			return hit{end: len(hay)}, false
		case verdict == prefilter.Certain && (eager || root.MinLen == root.MaxLen):
			return hit{candidate, candidate + root.MinLen, true}, true
		case verdict == prefilter.False:
			if next = candidate + 1; !m.ledger.spend(falseCandidateCost) {
				return hit{end: m.earliest(hay, at, candidate)}, false
			}
			continue
		}
		from := m.earliest(hay, at, candidate)
		end, ok := m.dfa().Forward(hay, from, candidate+1, eager)
		if verdict == prefilter.Certain {
			return hit{candidate, end, true}, true
		}
		if ok {
			return hit{from: from, end: end}, true
		}
		if at, next = end, end; !m.ledger.spend(falseNeedleCost + confirmedByteCost*(end-from)) {
			return hit{end: end}, false
		}
	}
	return hit{end: len(hay)}, false
}

// earliest returns where the DFA must start to see every match from candidate on.
func (m *Matcher) earliest(hay []byte, at, candidate int) int {
	return max(at, syntax.CharStart(hay, m.p.filter.Earliest(hay, at, candidate)))
}

func (m *Matcher) dfa() *dfa.DFA {
	if m.forward == nil {
		m.forward = m.p.forward().DFA(m.p.opts.cacheLimit())
	}
	return m.forward
}

// A ledger tracks whether the filter pays on this text. Its unit is the time that
// the DFA takes to scan a byte.
type ledger struct {
	credit int
	// rest is how many more bytes to scan before the filter gets another chance.
	rest int
}

const (
	falseCandidateCost = 16
	falseNeedleCost    = 32
	confirmedByteCost  = 2
	// maxCredit carries the filter through a bad patch of some hundred candidates.
	maxCredit = 8 << 10
	// restBytes makes retrying a hopeless filter cost a few percent.
	restBytes = 32 * maxCredit
)

func (l *ledger) earn(skipped int) { l.credit = min(l.credit+skipped, maxCredit) }

// spend reports whether the filter is still worth using.
func (l *ledger) spend(cost int) bool {
	if l.credit -= cost; l.credit < 0 {
		l.credit, l.rest = maxCredit, restBytes
	}
	return l.rest <= 0
}
