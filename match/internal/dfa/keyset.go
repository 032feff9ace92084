package dfa

import (
	"bytes"
	"hash/maphash"
)

// A keySet numbers distinct keys from zero. Unlike a map of strings it allocates
// nothing for each key and holds no pointers, which halves the cost of a new state.
type keySet struct {
	seed maphash.Seed
	// Key i is text[ends[i]:ends[i+1]].
	text []byte
	ends []uint32
	// slots is an open-addressed table, at most half full.
	slots []slot
}

type slot struct {
	hash    uint32
	ordinal uint32 // the key's number plus one, or 0 if the slot is free
}

// keyOverhead is about what a keySet spends on a key besides its bytes.
const keyOverhead = 32

func newKeySet() keySet {
	return keySet{seed: maphash.MakeSeed(), ends: []uint32{0}, slots: make([]slot, 64)}
}

func (s *keySet) len() int { return len(s.ends) - 1 }

func (s *keySet) key(i uint32) []byte { return s.text[s.ends[i]:s.ends[i+1]] }

func (s *keySet) clear() {
	s.text, s.ends = s.text[:0], s.ends[:1]
	clear(s.slots)
}

// add returns the number of key, and whether it is new.
func (s *keySet) add(key []byte) (number uint32, added bool) {
	hash, mask := uint32(maphash.Bytes(s.seed, key)), uint32(len(s.slots)-1)
	i := hash & mask
	for ; s.slots[i].ordinal != 0; i = (i + 1) & mask {
		if number := s.slots[i].ordinal - 1; s.slots[i].hash == hash && bytes.Equal(s.key(number), key) {
			return number, false
		}
	}
	s.text = append(grow(s.text, len(key)), key...)
	s.ends = append(grow(s.ends, 1), uint32(len(s.text)))
	s.slots[i] = slot{hash, uint32(s.len())}
	if 2*s.len() > len(s.slots) {
		s.rehash()
	}
	return uint32(s.len() - 1), true
}

func (s *keySet) rehash() {
	old := s.slots
	s.slots = make([]slot, 2*len(old))
	mask := uint32(len(s.slots) - 1)
	for _, entry := range old {
		i := entry.hash & mask
		for entry.ordinal != 0 && s.slots[i].ordinal != 0 {
			i = (i + 1) & mask
		}
		if entry.ordinal != 0 {
			s.slots[i] = entry
		}
	}
}

// grow makes room for n more elements. Page faults are most of what a large DFA
// costs to build, so it copies seldom, and unlike slices.Grow leaves the spare
// capacity untouched.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 4*(len(s)+n)), s...)
}
