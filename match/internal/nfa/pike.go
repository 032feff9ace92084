package nfa

import "fsu/match/internal/syntax"

// threads are the paths alive at one position, most preferred first.
type threads struct {
	seen  Set
	pcs   []uint32 // each waits to consume or to accept
	slots []int    // a copy of Machine.slots for each
}

func (t *threads) clear() {
	t.seen.Clear()
	t.pcs, t.slots = t.pcs[:0], t.slots[:0]
}

// pike advances all paths in step. If exact, the match must be hay[pos:end].
func (m *Machine) pike(hay []byte, pos, end int, exact bool) []int {
	if m.now.seen.index == nil {
		m.now.seen, m.later.seen = NewSet(m.prog), NewSet(m.prog)
		m.best = make([]int, len(m.slots))
	}
	p, now, later, width := m.prog, &m.now, &m.later, len(m.slots)
	now.clear()
	var best []int
	looks := p.holding(hay, pos)
	for seed := true; pos <= end && (seed || len(now.pcs) > 0); seed = !exact && best == nil {
		if seed {
			m.resetSlots(pos)
			m.addThreads(now, p.Start, pos, looks)
		}
		r, size := syntax.Invalid, 1
		if pos < end {
			r, size = p.read(hay, pos)
			looks = p.holding(hay, pos+size)
		}
		later.clear()
		for i, pc := range now.pcs {
			inst, slots := p.Insts[pc], now.slots[i*width:][:width]
			if inst.Op == OpClass && p.Classes[inst.Arg].Contains(r) {
				copy(m.slots, slots)
				m.addThreads(later, inst.Next, pos+size, looks)
			} else if inst.Op == OpMatch && (!exact || pos == end) {
				best = m.best
				copy(best, slots)
				best[1] = pos
				break
			}
		}
		now, later, pos = later, now, pos+size
	}
	return best
}

// addThreads adds to t every thread that pc reaches without consuming.
func (m *Machine) addThreads(t *threads, pc uint32, pos int, looks syntax.Look) {
	m.stack = append(m.stack[:0], job{index: pc})
	for len(m.stack) > 0 {
		j := m.pop()
		if j.restore {
			m.slots[j.index] = j.pos
			continue
		}
		if !t.seen.Add(j.index) {
			continue
		}
		switch inst := m.prog.Insts[j.index]; inst.Op {
		case OpMatch, OpClass:
			t.pcs, t.slots = append(t.pcs, j.index), append(t.slots, m.slots...)
		case OpSplit:
			m.stack = append(m.stack, job{index: inst.Arg}, job{index: inst.Next})
		case OpLook:
			if looks&syntax.Look(inst.Arg) != 0 {
				m.stack = append(m.stack, job{index: inst.Next})
			}
		case OpSave:
			m.save(inst.Arg, pos)
			m.stack = append(m.stack, job{index: inst.Next})
		}
	}
}
