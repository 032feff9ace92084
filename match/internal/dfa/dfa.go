// Package dfa runs an nfa.Program as a deterministic automaton whose states are
// built when a search first needs them.
//
// The table is indexed by bytes, so the search loops never decode. For a program
// that reads characters, a state also holds the bytes of an unfinished one, and
// the threads advance when it is complete. Both neighbours of a position are then
// known, which makes Unicode word boundaries as cheap as any other step. It also
// means that a match is seen one character late: the state says how many bytes ago
// it ended.
//
// When the table reaches its limit it is emptied. Building a state takes time
// linear in the program and each byte builds at most one, so a search stays linear
// in the text.
package dfa

import (
	"encoding/binary"
	"unicode/utf8"

	"fsu/match/internal/nfa"
	"fsu/match/internal/syntax"
)

// A state is the offset of its row in the table. A row has a transition for each
// column, one for the end of the text, and last the state's facts.
//
// A transition is a state, with the special bit set if the search must look at its
// facts, or else unknown.
const (
	special = 1 << 31
	unknown = 1<<32 - 1
)

// The facts of a state are its lag, two bits, and above those the number of its key.
const (
	lagMask    = 7  // bytes read since a match ended, or 0 for no match
	dead       = 8  // no further match is possible
	byEarly    = 16 // that match was made by an early thread
	indexShift = 5
)

// A key identifies a state. It has these bytes, then four for each thread.
const (
	keyKind     = iota // of the last character
	keySeeking         // 1 while a new match may start at each position
	keyLag             // as in the facts, with byEarly
	keyEarly           // how many of the first threads are early, or notCounted
	keyPartials        // how many of the next three bytes are an unfinished character
	keyPartial
	keyThreads = keyPartial + utf8.UTFMax - 1
)

// An early thread is one that started where the DFA was last idle. Its match starts
// there too, which spares a search backwards. The count of them is notCounted until the
// first character from there is complete.
const notCounted = 0xFF

const (
	// endOfText stands in for a byte after the last.
	endOfText = 256
	// A table of more than largeTable cells is moved once, to room for reservedTable.
	// That is address space: memory is only taken as rows are written.
	largeTable, reservedTable = 512 << 10, 16 << 20
	// maxLimit keeps every state below the special bit.
	maxLimit = 1 << 31
)

// A DFA is the states of an Automaton that one goroutine has needed so far.
type DFA struct {
	*Automaton
	table []uint32
	keys  keySet
	// firstSteps remembers what a match that starts at some character does first,
	// which for a long list of words is most of the work of a step.
	firstSteps map[firstInput]firstStep

	// starts has the first state for each kind of preceding character. They take
	// the rows below startsEnd. Going forward, to be in one is to be idle: no match
	// is under way.
	starts    [syntax.NumKinds]uint32
	startsEnd uint32

	size, limit   int
	built, resets int
	// countsEarly is only set once a start is wanted, since it adds states.
	countsEarly bool
	// gap is a running mean of the distance to the next match.
	gap int

	// deadEnds is nil until a search has read far past its match.
	deadEnds map[deadEnd]struct{}

	key           []byte
	threads       []uint32
	stack         []uint32
	seen, reached nfa.Set
}

// DFA returns a new DFA whose states take about limit bytes at most.
func (a *Automaton) DFA(limit int) *DFA {
	d := &DFA{
		Automaton: a, limit: min(limit, maxLimit), keys: newKeySet(), firstSteps: map[firstInput]firstStep{},
		seen: nfa.NewSet(a.prog), reached: nfa.NewSet(a.prog),
	}
	d.reset()
	return d
}

// Built returns how many states d has ever built.
func (d *DFA) Built() int { return d.built }

func (d *DFA) reset() {
	d.keys.clear()
	d.ForgetDeadEnds()
	clear(d.firstSteps)
	d.table, d.size = d.table[:0], 0
	d.resets++
	for kind, merged := range d.kinds {
		key := make([]byte, keyThreads, keyThreads+4)
		key[keyKind] = byte(merged)
		if d.prog.Reverse {
			key = binary.LittleEndian.AppendUint32(key, d.prog.Start)
		} else {
			key[keySeeking] = 1
		}
		d.starts[kind] = d.intern(key)
	}
	d.startsEnd = uint32(len(d.table))
}

// intern returns the transition into the state with the given key.
func (d *DFA) intern(key []byte) uint32 {
	facts := uint32(key[keyLag])
	if key[keySeeking] == 0 && len(key) == keyThreads {
		facts |= dead
	}
	number, added := d.keys.add(key)
	stride := d.width + 2
	state := number * stride
	if added {
		if len(d.table) > largeTable && cap(d.table) < reservedTable {
			d.table = append(make([]uint32, 0, reservedTable), d.table...)
		}
		d.table = grow(d.table, int(stride))[:state+stride]
		row := d.table[state:]
		for i := range row {
			row[i] = unknown
		}
		row[stride-1] = facts | number<<indexShift
		d.size += 4*len(row) + len(key) + keyOverhead
		d.built++
	}
	if facts != 0 {
		return state | special
	}
	return state
}

func (d *DFA) facts(state uint32) uint32 { return d.table[state+d.width+1] }

// next returns the transition from state on a byte or endOfText. Building it may
// empty the table, which invalidates every other state that the caller holds.
func (d *DFA) next(state uint32, input int) uint32 {
	cell := state + d.width
	if input != endOfText {
		cell = state + uint32(d.columns[input])
	}
	if to := d.table[cell]; to != unknown {
		return to
	}
	key := d.successor(d.keys.key(d.facts(state)>>indexShift), input)
	if d.size > d.limit {
		d.reset()
		return d.intern(key)
	}
	to := d.intern(key)
	d.table[cell] = to
	return to
}
