package ignore

// A nameSet finds which of many segments match a name, in time that depends on
// the name and hardly on their number.
//
// Each segment is filed under one of its literals: the one it starts with, the
// one it ends with, or one inside. A lookup hashes the name byte by byte, from
// its start, from its end and from each byte that begins an inner literal. The
// table holds every prefix of every key, so each probe stops at the first byte
// that no key shares. Hashes ignore case and may collide: the table only offers
// candidates, and segment.match decides.
type nameSet struct {
	members []member
	slots   []slot // open addressing; at most a quarter full, as most probes miss
	used    int
	keyless int32      // the members that hold no literal
	begins  [256]place // for each byte, the places where a key begins with it
}

// A member is a segment and the value that its owner attached.
type member struct {
	segment
	value uint32
	next  int32 // the previous member under the same key, counted from 1
}

type slot struct {
	hash  uint32 // never 0 in a used slot
	first int32  // the latest member under this key, counted from 1
}

// A place says where in a name a key is looked for.
type place uint8

const (
	atStart place = 1 << iota
	atEnd
	inside
)

// crowded is the number of members under one key at which a segment's other
// literals are worth trying.
const crowded = 4

func step(hash uint32, b byte) uint32 {
	return (hash<<7|hash>>25+uint32(b|0x20))*0x9E3779B1 | 1
}

// A key is a literal and its place.
type key struct {
	text  string
	place place
}

// at returns the key's i'th byte in the order of a lookup.
func (k key) at(i int) byte {
	if k.place == atEnd {
		i = len(k.text) - 1 - i
	}
	return k.text[i]
}

// About how many bytes each of these takes, spare capacity included.
const (
	setSize    = 1000 // with its node
	memberSize = 128
	tokenSize  = 48
	slotSize   = 64
)

// add returns about how many bytes the segment takes.
func (s *nameSet) add(seg segment, value uint32) (size int) {
	size = memberSize + tokenSize*len(seg.tokens)
	if len(s.members) == 0 {
		size += setSize
	}
	first := &s.keyless
	if k := s.chooseKey(seg.tokens); k.text != "" {
		s.reserve(len(k.text))
		s.begins[k.at(0)] |= k.place
		s.begins[otherCase(rune(k.at(0)))] |= k.place
		hash := uint32(k.place)
		for i := range len(k.text) {
			hash = step(hash, k.at(i))
			sl := s.find(hash)
			if sl.hash == 0 {
				sl.hash = hash
				s.used, size = s.used+1, size+slotSize
			}
			first = &sl.first
		}
	}
	s.members = append(s.members, member{seg, value, *first})
	*first = int32(len(s.members))
	return size
}

// chooseKey picks the literal that should offer the fewest false candidates.
func (s *nameSet) chooseKey(tokens []token) key {
	var best key
	bestScore := 0
	for i, t := range tokens {
		if t.kind != literalToken {
			continue
		}
		k, score := key{t.text, inside}, len(t.text)
		if i == len(tokens)-1 {
			k.place, score = atEnd, score+2
		} else if i == 0 {
			k.place, score = atStart, score+2
		}
		if !s.isCrowded(k) {
			score += 1 << 16
		}
		if score > bestScore {
			best, bestScore = k, score
		}
	}
	return best
}

func (s *nameSet) isCrowded(k key) bool {
	if len(s.members) < crowded || s.used == 0 {
		return false
	}
	hash := uint32(k.place)
	for i := range len(k.text) {
		hash = step(hash, k.at(i))
	}
	n := 0
	for m := s.find(hash).first; m != 0 && n < crowded; m = s.members[m-1].next {
		n++
	}
	return n == crowded
}

// reserve makes room for n more slots.
func (s *nameSet) reserve(n int) {
	size := max(len(s.slots), 32)
	for size < 4*(s.used+n) {
		size *= 4
	}
	if size == len(s.slots) {
		return
	}
	old := s.slots
	s.slots = make([]slot, size)
	for _, sl := range old {
		if sl.hash != 0 {
			*s.find(sl.hash) = sl
		}
	}
}

// find returns the slot that holds hash, or the empty one where it belongs.
func (s *nameSet) find(hash uint32) *slot {
	size := uint64(len(s.slots))
	for i := uint64(hash) * size >> 32; ; i = (i + 1) & (size - 1) {
		if sl := &s.slots[i]; sl.hash == hash || sl.hash == 0 {
			return sl
		}
	}
}

// each calls visit with the value of every member that matches name, perhaps
// more than once.
func (s *nameSet) each(name string, visit func(value uint32)) {
	if s.keyless != 0 {
		s.verify(s.keyless, name, visit)
	}
	if name == "" {
		return
	}
	if s.begins[name[0]]&atStart != 0 {
		s.probe(name, atStart, 0, 1, visit)
	}
	if s.begins[name[len(name)-1]]&atEnd != 0 {
		s.probe(name, atEnd, len(name)-1, -1, visit)
	}
	for i := range len(name) {
		if s.begins[name[i]]&inside != 0 {
			s.probe(name, inside, i, 1, visit)
		}
	}
}

func (s *nameSet) probe(name string, p place, i, direction int, visit func(uint32)) {
	for hash := uint32(p); uint(i) < uint(len(name)); i += direction {
		hash = step(hash, name[i])
		sl := s.find(hash)
		if sl.hash == 0 {
			return
		}
		if sl.first != 0 {
			s.verify(sl.first, name, visit)
		}
	}
}

func (s *nameSet) verify(first int32, name string, visit func(uint32)) {
	for i := first; i != 0; i = s.members[i-1].next {
		if m := &s.members[i-1]; m.match(name) {
			visit(m.value)
		}
	}
}
