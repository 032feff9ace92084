package nfa

import (
	"math"
	"slices"
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

// maxVisitedBits bounds the backtracker's table at 1 MiB. Longer matches go to
// the slower Pike machine, whose memory does not depend on the text, unless that
// would take even more: it keeps every group for every thread.
const maxVisitedBits = 8 << 20

// A Machine runs a forward program. It is not safe for concurrent use.
type Machine struct {
	// MaxVisited is the most pairs of a position and an instruction to backtrack over.
	MaxVisited int

	prog *Program
	// slots holds the start and end of each group, or -1.
	slots   []int
	stack   []job
	visited []uint64
	now     threads
	later   threads
	best    []int
}

// A job is an alternative to try at a position, or a slot to restore to one.
type job struct {
	index   uint32
	restore bool
	// earlier is how many of the positions before pos to try after it.
	earlier uint16
	pos     int
}

// NewMachine returns a machine that tracks the given number of groups, counting
// the whole match.
func NewMachine(p *Program, groups int) *Machine {
	const bitsPerGroup = 2 * 64
	return &Machine{MaxVisited: max(maxVisitedBits, len(p.Insts)*groups*bitsPerGroup), prog: p, stack: make([]job, 0, 8), slots: make([]int, 2*groups)}
}

// Groups returns the start and end of each group in the preferred match of exactly
// hay[start:end], or nil if there is none. The next call reuses the result.
func (m *Machine) Groups(hay []byte, start, end int) []int {
	return m.search(hay, start, end, true)
}

// Find returns the groups of the first match from at, or nil. The next call reuses
// the result.
func (m *Machine) Find(hay []byte, at int) []int { return m.search(hay, at, len(hay), false) }

// search looks in hay[start:end]. If exact, the match must be all of that.
func (m *Machine) search(hay []byte, start, end int, exact bool) []int {
	if (end-start+1)*len(m.prog.Insts) > m.MaxVisited {
		return m.pike(hay, start, end, exact)
	}
	return m.backtrack(hay, start, end, exact)
}

func (m *Machine) resetSlots(start int) {
	for i := range m.slots {
		m.slots[i] = -1
	}
	m.slots[0] = start
}

// backtrack tries each instruction at each position at most once, so it takes linear time.
func (m *Machine) backtrack(hay []byte, start, end int, exact bool) []int {
	p := m.prog
	words := (end-start+1)*len(p.Insts)/64 + 1
	m.visited = slices.Grow(m.visited[:0], words)[:words]
	clear(m.visited)
	m.resetSlots(start)
	for from := start; from <= end && (from == start || !exact); from++ {
		if !exact && p.Chars && syntax.CharStart(hay, from) != from {
			continue
		}
		m.stack = append(m.stack[:0], job{index: p.Start, pos: from})
		for len(m.stack) > 0 {
			j := m.pop()
			if j.restore {
				m.slots[j.index] = j.pos
				continue
			}
			if j.earlier > 0 {
				m.stack = append(m.stack, job{index: j.index, earlier: j.earlier - 1, pos: j.pos - 1})
			}
			if pos, ok := m.follow(hay, j.index, j.pos, start, end); ok && (pos == end || !exact) {
				m.slots[0], m.slots[1] = from, pos
				return m.slots
			}
		}
	}
	return nil
}

func (m *Machine) pop() job {
	j := m.stack[len(m.stack)-1]
	m.stack = m.stack[:len(m.stack)-1]
	return j
}

func (m *Machine) save(slot uint32, pos int) {
	if int(slot) < len(m.slots) {
		m.stack = append(m.stack, job{index: slot, restore: true, pos: m.slots[slot]})
		m.slots[slot] = pos
	}
}

// visit reports whether this is the first time that pc is tried at that offset.
func (m *Machine) visit(pc uint32, offset int) bool {
	bit := uint(offset*len(m.prog.Insts)) + uint(pc)
	word := &m.visited[bit/64]
	seen := *word
	*word |= 1 << (bit % 64)
	return seen != *word
}

// follow takes the preferred path from pc, stacking the others, until it fails or matches.
func (m *Machine) follow(hay []byte, pc uint32, pos, start, end int) (matchEnd int, ok bool) {
	p := m.prog
	for ; m.visit(pc, pos-start); pc = p.Insts[pc].Next {
		switch inst := &p.Insts[pc]; inst.Op {
		case OpMatch:
			return pos, true
		case OpClass:
			if pos == end {
				return 0, false
			}
			r, size := p.read(hay, pos)
			pos += size
			if pos > end || !p.Classes[inst.Arg].Contains(r) {
				return 0, false
			}
		case OpSplit:
			// A greedy repeat of one class takes a run of ASCII for the price of one job.
			from := pos
			if body := &p.Insts[inst.Next]; body.Op == OpClass && body.Next == pc {
				class, limit := &p.Classes[body.Arg], min(end, pos+math.MaxUint16)
				for pos < limit && hay[pos] < utf8.RuneSelf && class.Contains(rune(hay[pos])) && m.visit(inst.Next, pos-start) && m.visit(pc, pos+1-start) {
					pos++
				}
			}
			m.stack = append(m.stack, job{index: inst.Arg, earlier: uint16(pos - from), pos: pos})
		case OpLook:
			if p.holding(hay, pos)&syntax.Look(inst.Arg) == 0 {
				return 0, false
			}
		case OpSave:
			m.save(inst.Arg, pos)
		}
	}
	return 0, false
}
