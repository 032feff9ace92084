package simd

import "bytes"

// Index is bytes.Index. It needs no preparation: the probe starts with bytes from all over
// needle, and after each false candidate it also tests the first byte that differed.
func Index(hay, needle []byte) int {
	last := len(needle) - 1
	if !hasVectors || last < 1 || len(hay)-last < vectorSize {
		return bytes.Index(hay, needle)
	}
	var p Probe
	p.Reach, p.Offsets = last, [ProbeOffsets]int{0, last, last / 2, last / 4, last - last/4, 1}
	for k := range p.Offsets {
		p.Values[k] = needle[p.Offsets[k]]
	}
	at := 0
	// Where nearly every position nearly matches, comparing would take quadratic time.
	for misses, compared := 0, 0; compared <= 4*(at+len(needle)); misses++ {
		i := p.Index(hay[at:])
		if i < 0 {
			return -1
		}
		candidate := hay[at+i:][:len(needle)]
		if bytes.Equal(candidate, needle) {
			return at + i
		}
		differs := 0
		for candidate[differs] == needle[differs] {
			differs++
		}
		p.Offsets[misses%ProbeOffsets], p.Values[misses%ProbeOffsets] = differs, needle[differs]
		at, compared = at+i+1, compared+differs
	}
	if i := bytes.Index(hay[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}
