package scan

import (
	"bytes"
	"slices"
)

// A lineRing keeps the last lines pushed. Most leave it before their record is
// reused, so it copies a line only when told to detach.
type lineRing struct {
	slots        []ringSlot
	first, count int
	borrowed     int // the newest lines, which still point into a record
}

type ringSlot struct {
	Line
	copied []byte // reused for the text
}

func (r *lineRing) clear() { r.first, r.count, r.borrowed = 0, 0, 0 }

func (r *lineRing) at(i int) *ringSlot { return &r.slots[(r.first+i)%len(r.slots)] }

func (r *lineRing) push(line *Line, limit int) {
	switch {
	case limit == 0:
		return
	case r.count == limit:
		r.first = (r.first + 1) % limit
	default:
		// The ring is emptied whole, so it wraps only once it has all its slots.
		r.count++
		if r.count > len(r.slots) {
			r.slots = append(r.slots, ringSlot{})
		}
	}
	slot := r.at(r.count - 1)
	slot.Line = *line
	slot.Replacements = slices.Clone(line.Replacements)
	r.borrowed = min(r.borrowed+1, r.count)
}

// drain shows the lines, oldest first, and empties the ring.
func (r *lineRing) drain(show func(*Line) error) (err error) {
	for i := 0; i < r.count && err == nil; i++ {
		err = show(&r.at(i).Line)
	}
	r.clear()
	return err
}

func (r *lineRing) detach() {
	for ; r.borrowed > 0; r.borrowed-- {
		slot := r.at(r.count - r.borrowed)
		slot.copied = append(grow(slot.copied[:0], len(slot.Text)), slot.Text...)
		slot.Text, slot.Matches = slot.copied, slices.Clone(slot.Matches)
		for i, replacement := range slot.Replacements {
			slot.Replacements[i] = bytes.Clone(replacement)
		}
	}
}
