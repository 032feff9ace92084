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

func (d *DFA) resume(hay []byte, state uint32, at, until int, eager bool) (pos int, found bool) {
	table, columns, idle := d.table, &d.columns, d.startsEnd
	for ; uint(at) < uint(len(hay)); at++ {
		if at >= until && state < idle {
			return at, false
		}
		to := table[state+uint32(columns[hay[at]])]
		if to >= special {
			return d.finish(hay, state, at, until, eager)
		}
		state = to
	}
	return d.finish(hay, state, at, until, eager)
}

// finish is resume with the handling of special transitions, which would crowd the
// registers of the loop that most bytes go through.
func (d *DFA) finish(hay []byte, state uint32, at, until int, eager bool) (pos int, found bool) {
	for ; at < len(hay); at++ {
		if at >= until && state < d.startsEnd {
			return at, false
		}
		to := d.table[state+uint32(d.columns[hay[at]])]
		if to < special {
			state = to
			continue
		}
		if to == unknown {
			to = d.next(state, int(hay[at]))
		}
		state = to &^ special
		facts := d.facts(state)
		if lag := int(facts & lagMask); lag != 0 {
			pos, found = at+1-lag, true
		}
		if found && (eager || facts&dead != 0) {
			return pos, true
		}
	}
	if lag := int(d.facts(d.next(state, endOfText)&^special) & lagMask); lag != 0 {
		return at + 1 - lag, true
	}
	if !found {
		pos = at + 1
	}
	return pos, found
}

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
		if state = to &^ special; to >= special {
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
