package nfa

import (
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

// A Parallel runs a small program with one bit for each instruction that consumes.
// It is several times slower than a DFA whose states are built, but builds none, so
// it suits patterns such as a.{30}b that have millions. It finds where a match ends
// first, not which match is preferred. It is not safe for concurrent use.
//
// The compiler numbers instructions from the end of the pattern, so most pass on to
// the bit below: one shift moves all of those. Bit 0 is the match.
type Parallel struct {
	prog *Program
	pcs  []uint32 // for each bit
	bit  []uint8  // for each instruction
	// byClass has the bits of each class, and bySmall those that accept a character.
	byClass []bitSet
	bySmall [256]bitSet
	kinds   [256]syntax.Kind
	moves   [syntax.NumKinds][syntax.NumKinds]*moves
}

// maxParallel is the number of bits in a bitSet.
const maxParallel = 256

// A bitSet is a struct so that the compiler keeps it in registers.
type bitSet struct{ a, b, c, d uint64 }

func single(i int) bitSet {
	var words [4]uint64
	words[i/64] = 1 << (i % 64)
	return bitSet{words[0], words[1], words[2], words[3]}
}

func (s bitSet) empty() bool         { return s.a|s.b|s.c|s.d == 0 }
func (s bitSet) or(t bitSet) bitSet  { return bitSet{s.a | t.a, s.b | t.b, s.c | t.c, s.d | t.d} }
func (s bitSet) and(t bitSet) bitSet { return bitSet{s.a & t.a, s.b & t.b, s.c & t.c, s.d & t.d} }
func (s bitSet) xor(t bitSet) bitSet { return bitSet{s.a ^ t.a, s.b ^ t.b, s.c ^ t.c, s.d ^ t.d} }
func (s bitSet) down() bitSet {
	return bitSet{s.a>>1 | s.b<<63, s.b>>1 | s.c<<63, s.c>>1 | s.d<<63, s.d >> 1}
}

// moves says which instructions come next, between two kinds of character.
type moves struct {
	start, shifting bitSet
	jumps           []jump
}

type jump struct{ from, to bitSet }

// NewParallel returns a Parallel for a forward program, or nil if it is too large.
func NewParallel(p *Program) *Parallel {
	m := &Parallel{prog: p, bit: make([]uint8, len(p.Insts)), byClass: make([]bitSet, len(p.Classes))}
	for pc, inst := range p.Insts {
		if inst.Op != OpClass && inst.Op != OpMatch {
			continue
		}
		if len(m.pcs) == maxParallel {
			return nil
		}
		if inst.Op == OpClass {
			m.byClass[inst.Arg] = m.byClass[inst.Arg].or(single(len(m.pcs)))
		}
		m.bit[pc], m.pcs = uint8(len(m.pcs)), append(m.pcs, uint32(pc))
	}
	for r := range rune(len(m.bySmall)) {
		m.bySmall[r], m.kinds[r] = m.accepting(r), m.kind(r)
	}
	return m
}

func (m *Parallel) accepting(r rune) (set bitSet) {
	for i := range m.byClass {
		if m.prog.Classes[i].Contains(r) {
			set = set.or(m.byClass[i])
		}
	}
	return set
}

func (m *Parallel) kind(r rune) syntax.Kind {
	if m.prog.Looks == 0 || r >= utf8.RuneSelf && m.prog.Looks&syntax.LooksUnicode == 0 {
		return syntax.KindOther
	}
	return m.prog.Edge.Kind(r)
}

func (m *Parallel) buildMoves(before, after syntax.Kind) *moves {
	machine, reached := NewMachine(m.prog, 0), threads{seen: NewSet(m.prog)}
	closure := func(pc uint32) (set bitSet) {
		reached.clear()
		machine.addThreads(&reached, pc, 0, syntax.Holding(before, after))
		for _, pc := range reached.pcs {
			set = set.or(single(int(m.bit[pc])))
		}
		return set
	}
	built := &moves{start: closure(m.prog.Start)}
	for i := 1; i < len(m.pcs); i++ {
		to := closure(m.prog.Insts[m.pcs[i]].Next)
		if below := single(i - 1); !to.and(below).empty() {
			built.shifting, to = built.shifting.or(single(i)), to.xor(below)
		}
		if last := len(built.jumps) - 1; last >= 0 && built.jumps[last].to == to {
			built.jumps[last].from = built.jumps[last].from.or(single(i))
		} else if !to.empty() {
			built.jumps = append(built.jumps, jump{single(i), to})
		}
	}
	m.moves[before][after] = built
	return built
}

// Scan looks for the first end of a match that starts from at, the start of a
// character, and also returns a position that no match starts before. It gives up at
// the first position from until where no match is under way, and returns that; past
// the end of hay it is len(hay)+1.
func (m *Parallel) Scan(hay []byte, at, until int) (from, pos int, found bool) {
	var active bitSet
	before := m.prog.Edge.Before(hay, at)
	for pos = at; pos <= len(hay); {
		if active.empty() {
			from = pos
		}
		if from >= until {
			break
		}
		accepting, after, size := bitSet{}, syntax.KindEdge, 1
		if pos < len(hay) {
			if b := hay[pos]; b < utf8.RuneSelf || !m.prog.Chars {
				accepting, after = m.bySmall[b], m.kinds[b]
			} else {
				var r rune
				r, size = syntax.Decode(hay[pos:])
				accepting, after = m.accepting(r), m.kind(r)
			}
		}
		moves := m.moves[before][after]
		if moves == nil {
			moves = m.buildMoves(before, after)
		}
		next := active.and(moves.shifting).down().or(moves.start)
		for i := range moves.jumps {
			if j := &moves.jumps[i]; !active.and(j.from).empty() {
				next = next.or(j.to)
			}
		}
		if next.a&1 != 0 {
			return from, pos, true
		}
		active, before, pos = next.and(accepting), after, pos+size
	}
	return from, pos, false
}
