package prefilter

import (
	"encoding/binary"
	"math/bits"

	"fsu/match/internal/syntax"
)

// A check compares text with one needle, eight bytes at a time where it can.
type check struct {
	places []*place
	words  []word
	// stricter lists the places that allow less than the words do.
	stricter      []int
	before, after syntax.Look
	verdict       Verdict
}

// A word is eight places. Text fits it if text|mask == value.
type word struct{ mask, value uint64 }

func newCheck(n needle, verdict Verdict) check {
	c := check{places: n.places, words: make([]word, (len(n.places)+7)/8), before: n.before, after: n.after, verdict: verdict}
	for i := range 8 * len(c.words) {
		mask, value := byte(0xFF), byte(0xFF)
		if i < len(n.places) {
			set := &n.places[i].set
			mask, value = set.pattern()
			if set.count() != 1<<bits.OnesCount8(mask) {
				c.stricter = append(c.stricter, i)
			}
		}
		c.words[i/8].mask |= uint64(mask) << (i % 8 * 8)
		c.words[i/8].value |= uint64(value) << (i % 8 * 8)
	}
	return c
}

// fits reports whether text starts with the needle.
func (c *check) fits(text []byte) bool {
	if len(text) >= 8*len(c.words) {
		for i, w := range c.words {
			if binary.LittleEndian.Uint64(text[8*i:])|w.mask != w.value {
				return false
			}
		}
		for _, i := range c.stricter {
			if !c.places[i].set.has(text[i]) {
				return false
			}
		}
		return true
	}
	for i, p := range c.places {
		if i == len(text) || !p.set.has(text[i]) {
			return false
		}
	}
	return true
}

// holds reports whether the assertions hold round a needle that fits hay[at:].
func (c *check) holds(hay []byte, at int, edge syntax.Edge) bool {
	holdsAt := func(looks syntax.Look, at int) bool {
		return looks == 0 || looks&^syntax.Holding(edge.Before(hay, at), edge.After(hay, at)) == 0
	}
	return holdsAt(c.before, at) && holdsAt(c.after, at+len(c.places))
}
