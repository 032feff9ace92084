package dfa

import (
	"unsafe"

	"fsu/match/internal/syntax"
)

// Each step of a DFA waits for the load before it, which leaves most of the
// processor unused. So Scan cuts a block of text into lanes and steps through them
// together. Every lane starts idle, and finds the matches that start within it; at
// its end it runs on alone until it is idle again.
const (
	lanes = 4
	// minLane is the shortest lane that repays its set-up.
	minLane = 24
	// maxLane bounds the work thrown away when an early lane has a match.
	maxLane = 4096
)

// Scan is an eager Forward for long stretches of text. When it finds a match, from
// is a position at which Forward would find the first.
func (d *DFA) Scan(hay []byte, at, until int) (from, pos int, found bool) {
	until = min(until, len(hay)+1)
	for pos = at; pos < until && !found; {
		from = pos
		expected := max(d.gap, pos-at)
		length := min(expected/lanes, maxLane, (min(until, len(hay))-pos)/lanes)
		if length >= minLane {
			from, pos, found = d.scanBlock(hay, pos, length)
		} else {
			pos, found = d.Forward(hay, pos, min(until, pos+lanes*minLane), true)
		}
	}
	if found {
		d.gap += (pos - at - d.gap) / 4
	} else {
		d.gap = max(d.gap, pos-at)
	}
	return from, pos, found
}

// A block is the lanes' progress.
type block struct {
	starts [lanes]int
	states [lanes]uint32
	// live counts the lanes before the first that has found a match. The others no
	// longer matter, and repeat the steps of lane 0.
	live int
}

func (d *DFA) scanBlock(hay []byte, at, length int) (from, pos int, found bool) {
	b := block{live: lanes}
	for i := range lanes {
		b.starts[i] = max(at, syntax.CharStart(hay, at+i*length))
		b.states[i] = d.start(hay, b.starts[i])
	}
	resets, done := d.resets, 0
	matchFrom, matchEnd := 0, -1
	for b.live > 0 && resets == d.resets {
		done = d.runLanes(hay, &b, done, length)
		if done == length {
			break
		}
		if lane, end := d.stepLanes(hay, &b, done); end >= 0 {
			matchFrom, matchEnd = b.starts[lane], end
			b.drop(lane)
		}
		done++
	}
	pos = at
	for i := 0; i < b.live && resets == d.resets; i++ {
		if end := b.starts[i] + length; pos < end {
			pos, found = d.resume(hay, b.states[i], end, at+(i+1)*length, true)
			if found {
				return b.starts[i], pos, true
			}
		}
	}
	switch {
	case resets != d.resets: // the table was emptied, so the lanes' states are invalid
		pos, found = d.Forward(hay, at, at+lanes*length, true)
		return at, pos, found
	case matchEnd >= 0:
		return matchFrom, matchEnd, true
	}
	return at, pos, false
}

func (b *block) drop(lane int) {
	b.live = lane
	for i := lane; i < lanes; i++ {
		b.starts[i], b.states[i] = b.starts[0], b.states[0]
	}
}

// stepLanes moves each lane one byte on, building states as needed, and stops at
// the first that has a match. It returns that lane and the match's end, or -1.
func (d *DFA) stepLanes(hay []byte, b *block, done int) (lane, end int) {
	for i, resets := 0, d.resets; i < lanes && resets == d.resets; i++ {
		at := b.starts[i] + done
		to := d.next(b.states[i], int(hay[at]))
		if to >= special {
			return i, at + 1 - int(d.facts(to&^special)&lagMask)
		}
		b.states[i] = to
	}
	return 0, -1
}

// runLanes moves all lanes from offset done until one meets a special transition or
// they reach length, and returns the new offset. Bounds checks would spill the
// states from their registers: the lanes lie within hay, and a state plus a column
// within the table.
func (d *DFA) runLanes(hay []byte, b *block, done, length int) int {
	table, columns := unsafe.Pointer(unsafe.SliceData(d.table)), &d.columns
	step := func(state uint32, last *byte, i int) uint32 {
		// Adding the column first leaves only the load itself to wait for the state.
		column := unsafe.Add(table, 4*uintptr(columns[*(*byte)(unsafe.Add(unsafe.Pointer(last), i))]))
		return *(*uint32)(unsafe.Add(column, 4*uintptr(state)))
	}
	last := length - 1
	p0, p1, p2, p3 := &hay[b.starts[0]+last], &hay[b.starts[1]+last], &hay[b.starts[2]+last], &hay[b.starts[3]+last]
	s0, s1, s2, s3 := b.states[0], b.states[1], b.states[2], b.states[3]
	i := done - last
	for ; i <= 0; i++ {
		b.states[0], b.states[1], b.states[2], b.states[3] = s0, s1, s2, s3
		s0, s1, s2, s3 = step(s0, p0, i), step(s1, p1, i), step(s2, p2, i), step(s3, p3, i)
		if int32(s0|s1|s2|s3) < 0 {
			return i + last
		}
	}
	b.states = [lanes]uint32{s0, s1, s2, s3}
	return length
}
