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
	"slices"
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

// The facts of a state are its lag, its dead bit, and above those its index.
const (
	lagMask    = 7 // bytes read since a match ended, or 0 for no match
	dead       = 8 // no further match is possible
	indexShift = 4
)

// A key identifies a state. It has these bytes, then four for each thread.
const (
	keyKind     = iota // of the last character
	keySeeking         // 1 while a new match may start at each position
	keyLag             // as in the facts
	keyPartials        // how many of the next three bytes are an unfinished character
	keyPartial
	keyThreads = keyPartial + utf8.UTFMax - 1
)

const (
	// endOfText stands in for a byte after the last.
	endOfText = 256
	// stateOverhead estimates what the index and the list of keys spend on a state.
	stateOverhead = 64
	// maxLimit keeps every state below the special bit.
	maxLimit = 1 << 32
)

// A DFA is the states of an Automaton that one goroutine has needed so far.
type DFA struct {
	*Automaton
	table []uint32
	keys  []string
	index map[string]uint32 // from a key to the transition into its state

	// starts has the first state for each kind of preceding character. They take
	// the rows below startsEnd. Going forward, to be in one is to be idle: no match
	// is under way.
	starts    [syntax.NumKinds]uint32
	startsEnd uint32

	size, limit int
	resets      int
	// gap is a running mean of the distance to the next match.
	gap int

	key          []byte
	threads      []uint32
	stack        []uint32
	seen, landed nfa.Set
}

// DFA returns a new DFA whose states take about limit bytes at most.
func (a *Automaton) DFA(limit int) *DFA {
	d := &DFA{
		Automaton: a, limit: min(limit, maxLimit), index: map[string]uint32{},
		seen: nfa.NewSet(a.prog), landed: nfa.NewSet(a.prog),
	}
	d.reset()
	return d
}

// States returns how many states are built.
func (d *DFA) States() int { return len(d.keys) }

func (d *DFA) reset() {
	clear(d.index)
	clear(d.keys)
	d.table, d.keys, d.size = d.table[:0], d.keys[:0], 0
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
	if to, known := d.index[string(key)]; known {
		return to
	}
	facts := uint32(key[keyLag])
	if key[keySeeking] == 0 && len(key) == keyThreads {
		facts |= dead
	}
	state, stride := len(d.table), int(d.width)+2
	to := uint32(state)
	if facts != 0 {
		to |= special
	}
	if state+stride > cap(d.table) {
		d.table = slices.Grow(d.table, max(state, 16*stride))
	}
	d.table = d.table[:state+stride]
	row := d.table[state:]
	for i := range row {
		row[i] = unknown
	}
	row[stride-1] = facts | uint32(len(d.keys))<<indexShift
	owned := string(key)
	d.keys, d.index[owned] = append(d.keys, owned), to
	d.size += 4*stride + len(key) + stateOverhead
	return to
}

func (d *DFA) facts(state uint32) uint32 { return d.table[state+d.width+1] }

// next returns the transition from state on a byte or endOfText. Building it may
// empty the table, which voids every other state that the caller holds.
func (d *DFA) next(state uint32, input int) uint32 {
	cell := state + d.width
	if input != endOfText {
		cell = state + uint32(d.columns[input])
	}
	if to := d.table[cell]; to != unknown {
		return to
	}
	key := d.successor(d.keys[d.facts(state)>>indexShift], input)
	if d.size > d.limit {
		d.reset()
		return d.intern(key)
	}
	to := d.intern(key)
	d.table[cell] = to
	return to
}

// successor returns the key of the state that follows from on input.
func (d *DFA) successor(from string, input int) []byte {
	d.key = append(d.key[:0], from...)
	d.threads = d.threads[:0]
	for rest := d.key[keyThreads:]; len(rest) > 0; rest = rest[4:] {
		d.threads = append(d.threads, binary.LittleEndian.Uint32(rest))
	}
	d.key = d.key[:keyThreads]
	d.key[keyLag] = 0

	var buf [utf8.UTFMax]byte
	unread := append(buf[:0], from[keyPartial:][:from[keyPartials]]...)
	if input == endOfText {
		for i := range unread {
			d.step(syntax.Invalid, syntax.KindInvalid, len(unread)-i+1)
		}
		d.step(syntax.Invalid, syntax.KindEdge, 1)
		unread = nil
	} else {
		unread = d.consume(append(unread, byte(input)))
	}
	clear(d.key[keyPartial:])
	d.key[keyPartials] = byte(copy(d.key[keyPartial:], unread))
	for _, pc := range d.threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	return d.key
}

// consume steps over the whole characters of unread and returns the rest.
func (d *DFA) consume(unread []byte) []byte {
	for len(unread) > 0 {
		r, size := rune(unread[0]), 1
		if d.prog.Chars {
			if !utf8.FullRune(unread) {
				d.canonicalize(unread)
				break
			}
			r, size = syntax.Decode(unread)
		}
		kind := syntax.KindOther
		if r < utf8.RuneSelf || d.prog.Looks&syntax.LooksUnicode != 0 {
			kind = d.prog.Edge.Kind(r)
		}
		d.step(r, kind, len(unread))
		unread = unread[size:]
	}
	return unread
}

// step advances the threads over one character, which began lag bytes ago.
func (d *DFA) step(r rune, kind syntax.Kind, lag int) {
	p, looks := d.prog, d.holding[d.key[keyKind]][kind]
	stack := d.stack[:0]
	if d.key[keySeeking] != 0 {
		stack = append(stack, p.Start)
	}
	for _, pc := range slices.Backward(d.threads) {
		stack = append(stack, pc)
	}
	d.seen.Clear()
	d.landed.Clear()
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !d.seen.Add(pc) {
			continue
		}
		switch inst := &p.Insts[pc]; inst.Op {
		case nfa.OpClass:
			if p.Classes[inst.Arg].Contains(r) {
				d.landed.Add(inst.Next)
			}
		case nfa.OpSplit:
			stack = append(stack, inst.Arg, inst.Next)
		case nfa.OpLook:
			if looks&syntax.Look(inst.Arg) != 0 {
				stack = append(stack, inst.Next)
			}
		case nfa.OpSave:
			stack = append(stack, inst.Next)
		case nfa.OpMatch:
			d.key[keyLag], d.key[keySeeking] = byte(lag), 0
			if !p.Reverse {
				stack = stack[:0] // leftmost-first: what is less preferred can never win
			}
		}
	}
	d.stack = stack
	d.threads = append(d.threads[:0], d.landed.Members...)
	d.key[keyKind] = byte(d.kinds[kind])
}
