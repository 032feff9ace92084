package dfa

import (
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

// start returns the idle state for hay[at].
func (d *DFA) start(hay []byte, at int) uint32 {
	if d.prog.Looks == 0 {
		return 0
	}
	return d.starts[d.prog.Edge.Before(hay, at)]
}

// Forward looks for the first match that starts from at, the start of a character.
// It returns the end of the preferred one, or if eager the first end of any. It
// gives up at the first position from until where no match is under way, and
// returns that position; past the end of hay it is len(hay)+1.
func (d *DFA) Forward(hay []byte, at, until int, eager bool) (pos int, found bool) {
	return d.resume(hay, d.start(hay, at), at, until, eager)
}

// Locate is Forward for the preferred match. It also returns the start of that, or
// -1 if only Backward can tell.
func (d *DFA) Locate(hay []byte, at, until int) (start, pos int, found bool) {
	if !d.countsEarly {
		d.countsEarly = true
		d.reset()
	}
	table, columns, idle := d.table, &d.columns, d.startsEnd
	state, lastIdle := d.start(hay, at), at
	for ; uint(at) < uint(len(hay)); at++ {
		if state < idle {
			lastIdle = at
		}
		to := table[state+uint32(columns[hay[at]])]
		if to >= special || lastIdle >= until {
			break
		}
		state = to
	}
	return d.finish(hay, state, lastIdle, at, until, false)
}

func (d *DFA) resume(hay []byte, state uint32, at, until int, eager bool) (pos int, found bool) {
	table, columns, idle := d.table, &d.columns, d.startsEnd
	for ; uint(at) < uint(len(hay)); at++ {
		if at >= until && state < idle {
			return at, false
		}
		to := table[state+uint32(columns[hay[at]])]
		if to >= special {
			break
		}
		state = to
	}
	_, pos, found = d.finish(hay, state, at, at, until, eager)
	return pos, found
}

// finish is resume with the handling of special transitions, which would crowd the
// registers of the loop that most bytes go through.
func (d *DFA) finish(hay []byte, state uint32, lastIdle, at, until int, eager bool) (start, pos int, found bool) {
	var matched uint32 // the facts of the last state with a match
	for ; at <= len(hay); at++ {
		if state < d.startsEnd {
			lastIdle = at
			if at >= until && at < len(hay) {
				return -1, at, false
			}
		}
		if matched != 0 && at%deadEndStride == 0 && (d.deadEnds != nil || at-pos > deadEndStride) && d.markDeadEnd(state, at) {
			break
		}
		to, input := uint32(unknown), endOfText
		if at < len(hay) {
			to, input = d.table[state+uint32(d.columns[hay[at]])], int(hay[at])
		}
		if to < special {
			state = to
			continue
		}
		if to == unknown {
			to = d.next(state, input)
		}
		state = to &^ special
		facts := d.facts(state)
		if lag := int(facts & lagMask); lag != 0 {
			pos, matched = at+1-lag, facts
		}
		if matched != 0 && (eager || facts&dead != 0) {
			break
		}
	}
	switch {
	case matched == 0:
		return -1, at, false
	case matched&byEarly == 0:
		return -1, pos, true
	}
	return lastIdle, pos, true
}

// A search may read far past its match in the hope of a better one, as .*x|a reads
// to the end of the line. Doing so for each match would take quadratic time. So it
// notes the states that it passes, and a later search of the same text stops when it
// is in the same state at the same position: it would find nothing there either.
// A note that is followed by a match does no harm, since later searches start after it.
type deadEnd struct{ state, stride uint32 }

// deadEndStride is the distance between two notes. It keeps them smaller than the text.
const deadEndStride = 128

// markDeadEnd notes a state, and reports whether it was noted before.
func (d *DFA) markDeadEnd(state uint32, at int) (known bool) {
	if d.deadEnds == nil {
		d.deadEnds = map[deadEnd]struct{}{}
	}
	key := deadEnd{state, uint32(at / deadEndStride)}
	_, known = d.deadEnds[key]
	d.deadEnds[key] = struct{}{}
	return known
}

// ForgetDeadEnds must be called before a search for a preferred match, unless that
// goes on from the end of the last one, in the same text.
func (d *DFA) ForgetDeadEnds() { d.deadEnds = nil }

// Backward returns the earliest start, not before from, of a match that ends at
// end. The program must be a reverse one, and there must be such a match.
func (d *DFA) Backward(hay []byte, from, end int) (start int) {
	var state uint32
	if d.prog.Looks != 0 {
		state = d.starts[d.prog.Edge.After(hay, end)]
	}
	for at := end; at >= from; {
		to, size := uint32(unknown), 1
		if at > 0 && hay[at-1] < utf8.RuneSelf {
			to = d.table[state+uint32(d.columns[hay[at-1]])]
		}
		if to == unknown {
			to, size = d.stepBack(state, hay[:at])
		}
		state = to &^ special
		if to >= special {
			facts := d.facts(state)
			if facts&lagMask != 0 {
				start = at
			}
			if facts&dead != 0 {
				break
			}
		}
		at -= size
	}
	return start
}

// stepBack reads the last character of text. Its bytes go in from left to right,
// so that both directions build their states alike.
func (d *DFA) stepBack(state uint32, text []byte) (to uint32, size int) {
	switch {
	case len(text) == 0:
		return d.next(state, endOfText), 1
	case !d.prog.Chars:
		return d.next(state, int(text[len(text)-1])), 1
	}
	r, size := syntax.DecodeLast(text)
	if r == syntax.Invalid {
		return d.next(state, 0xFF), 1
	}
	for _, b := range text[len(text)-size:] {
		state = d.next(state&^special, int(b))
	}
	return state, size
}
