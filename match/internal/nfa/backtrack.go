package nfa

import (
	"slices"

	"fsu/match/internal/syntax"
)

// maxVisitedBits bounds the backtracker's table at 1 MiB. Longer matches go to
// the slower Pike machine, whose memory does not depend on the text.
const maxVisitedBits = 8 << 20

// A Machine runs a forward program. It is not safe for concurrent use.
type Machine struct {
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
	pos     int
}

// NewMachine returns a machine that tracks the given number of groups, counting
// the whole match.
func NewMachine(p *Program, groups int) *Machine {
	return &Machine{prog: p, slots: make([]int, 2*groups)}
}

// Groups returns the start and end of each group in the preferred match of exactly
// hay[start:end], or nil if there is none. The next call reuses the result.
func (m *Machine) Groups(hay []byte, start, end int) []int {
	if (end-start+1)*len(m.prog.Insts) > maxVisitedBits {
		return m.pike(hay, start, end, true)
	}
	return m.backtrack(hay, start, end)
}

func (m *Machine) resetSlots(start int) {
	for i := range m.slots {
		m.slots[i] = -1
	}
	m.slots[0] = start
}

// backtrack tries each instruction at each position at most once, so it takes linear time.
func (m *Machine) backtrack(hay []byte, start, end int) []int {
	words := (end-start+1)*len(m.prog.Insts)/64 + 1
	m.visited = slices.Grow(m.visited[:0], words)[:words]
	clear(m.visited)
	m.resetSlots(start)
	m.stack = append(m.stack[:0], job{index: m.prog.Start, pos: start})
	for len(m.stack) > 0 {
		j := m.pop()
		if j.restore {
			m.slots[j.index] = j.pos
		} else if m.follow(hay, j.index, j.pos, start, end) {
			m.slots[1] = end
			return m.slots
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
		m.stack = append(m.stack, job{slot, true, m.slots[slot]})
		m.slots[slot] = pos
	}
}

// follow takes the preferred path from pc, stacking the others, until it fails or matches.
func (m *Machine) follow(hay []byte, pc uint32, pos, start, end int) bool {
	p := m.prog
	for {
		bit := uint((pos-start)*len(p.Insts)) + uint(pc)
		if m.visited[bit/64]>>(bit%64)&1 != 0 {
			return false
		}
		m.visited[bit/64] |= 1 << (bit % 64)
		inst := &p.Insts[pc]
		switch inst.Op {
		case OpMatch:
			return pos == end
		case OpClass:
			if pos == end {
				return false
			}
			r, size := p.read(hay, pos)
			if pos += size; pos > end || !p.Classes[inst.Arg].Contains(r) {
				return false
			}
		case OpSplit:
			m.stack = append(m.stack, job{index: inst.Arg, pos: pos})
		case OpLook:
			if p.holding(hay, pos)&syntax.Look(inst.Arg) == 0 {
				return false
			}
		case OpSave:
			m.save(inst.Arg, pos)
		}
		pc = inst.Next
	}
}
