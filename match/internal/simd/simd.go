// Package simd holds the byte-scanning kernels. Each has a portable form here, and
// a vector form that is used when the processor has it and the text fills a vector.
// No kernel reads outside the slice it is given.
package simd

import "bytes"

// A Probe tests three bytes at fixed offsets from a position.
type Probe struct {
	// The test is hay[i+Offsets[k]]|Masks[k] == Values[k] for every k. A mask of
	// 0x20 ignores the case of a letter.
	Offsets       [3]int
	Masks, Values [3]byte
}

// Index returns the first position that passes, or -1. Only the positions for
// which every offset lies within hay are tried.
func (p *Probe) Index(hay []byte) int {
	n := len(hay) - max(p.Offsets[0], p.Offsets[1], p.Offsets[2])
	if hasVectors && n >= vectorSize {
		return probeVector(&hay[0], n, p)
	}
	return p.indexPortable(hay, n)
}

func (p *Probe) indexPortable(hay []byte, n int) int {
	if n <= 0 {
		return -1
	}
	first, second, third := hay[p.Offsets[0]:][:n], hay[p.Offsets[1]:][:n], hay[p.Offsets[2]:][:n]
	for i, b := range first {
		if b|p.Masks[0] == p.Values[0] && second[i]|p.Masks[1] == p.Values[1] && third[i]|p.Masks[2] == p.Values[2] {
			return i
		}
	}
	return -1
}

// A Teddy tests a position against eight buckets of patterns at once. Each half of
// the byte at each offset selects the buckets that allow it, and a position passes
// if some bucket is left.
type Teddy struct {
	Low, High [4][16]byte
	// Offsets that are not in use must be zero.
	Offsets [4]int
	// Width is the number of offsets in use: 3 or 4.
	Width int
}

// Buckets returns a bit for each bucket that allows position i. An offset past the
// end of hay rules nothing out.
func (t *Teddy) Buckets(hay []byte, i int) byte {
	buckets := byte(0xFF)
	for k, offset := range t.Offsets[:t.Width] {
		if uint(i+offset) < uint(len(hay)) {
			b := hay[i+offset]
			buckets &= t.Low[k&3][b&15] & t.High[k&3][b>>4]
		}
	}
	return buckets
}

// Index returns the first position with any Buckets, or -1.
func (t *Teddy) Index(hay []byte) int {
	n := len(hay) - max(t.Offsets[0], t.Offsets[1], t.Offsets[2], t.Offsets[3])
	if !hasVectors || n < vectorSize {
		return t.indexPortable(hay, 0)
	}
	if i := teddyVector(&hay[0], n, t); i >= 0 {
		return i
	}
	return t.indexPortable(hay, n)
}

func (t *Teddy) indexPortable(hay []byte, from int) int {
	for i := from; i < len(hay); i++ {
		if first := i + t.Offsets[0]; first < len(hay) && t.Low[0][hay[first]&15]&t.High[0][hay[first]>>4] == 0 {
			continue
		}
		if t.Buckets(hay, i) != 0 {
			return i
		}
	}
	return -1
}

// LastIndex returns the offset of the last b in hay, or -1.
func LastIndex(hay []byte, b byte) int {
	if hasVectors && len(hay) >= vectorSize {
		return lastIndexVector(&hay[0], len(hay), b)
	}
	return bytes.LastIndexByte(hay, b)
}

// Count returns the number of times b occurs in hay.
func Count(hay []byte, b byte) int {
	if hasVectors && len(hay) >= vectorSize {
		return countVector(&hay[0], len(hay), b)
	}
	return bytes.Count(hay, []byte{b})
}
