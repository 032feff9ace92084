// Package simd holds the byte-scanning kernels. Each has a portable form here, and
// a vector form that is used when the processor has it and the text fills a vector.
// No kernel reads outside the slice it is given.
//
// The searching kernels work in two stages. Every vector of text takes the tests of
// the first half of the offsets, and only one that passes somewhere takes the rest.
// So a text in which the first bytes turn out common rarely leaves the kernel.
package simd

import (
	"bytes"
	"math/bits"
)

// The number of offsets that each kernel tests.
const (
	ProbeOffsets = 6
	TeddyOffsets = 8
)

// A Probe tests the bytes at fixed offsets from a position.
type Probe struct {
	// The test is hay[i+Offsets[k]]|Masks[k] == Values[k] for every k. A mask of
	// 0x20 ignores the case of a letter.
	Offsets       [ProbeOffsets]int
	Masks, Values [ProbeOffsets]byte
	// Reach is the largest offset.
	Reach int
}

// Index returns the first position that passes, or -1. Only the positions for
// which every offset lies within hay are tried.
func (p *Probe) Index(hay []byte) int {
	n := len(hay) - p.Reach
	if hasVectors && n >= vectorSize {
		return probeVector(&hay[0], n, p)
	}
	return p.indexPortable(hay)
}

func (p *Probe) indexPortable(hay []byte) int {
positions:
	for i := range len(hay) - p.Reach {
		for k := range p.Offsets {
			if hay[i+p.Offsets[k]]|p.Masks[k] != p.Values[k] {
				continue positions
			}
		}
		return i
	}
	return -1
}

// A Teddy tests a position against eight buckets of patterns at once. Each half of
// the byte at each offset selects the buckets that allow it, and a position passes
// if some bucket is left.
type Teddy struct {
	Low, High [TeddyOffsets][16]byte
	Offsets   [TeddyOffsets]int
	// Reach is the largest offset.
	Reach int
	// Narrow moves the fourth offset to the second stage.
	Narrow bool
}

// Index returns the first position that passes and a bit for each of its buckets,
// or -1. An offset past the end of hay rules nothing out.
func (t *Teddy) Index(hay []byte) (int, byte) {
	n := len(hay) - t.Reach
	if !hasVectors || n < vectorSize {
		return t.indexPortable(hay, 0)
	}
	if i, buckets := teddyVector(&hay[0], n, t); i >= 0 {
		return i, buckets
	}
	return t.indexPortable(hay, n)
}

func (t *Teddy) indexPortable(hay []byte, from int) (int, byte) {
	for i := from; i < len(hay); i++ {
		buckets := byte(0xFF)
		for k := 0; k < TeddyOffsets && buckets != 0; k++ {
			if at := i + t.Offsets[k]; uint(at) < uint(len(hay)) {
				buckets &= t.Low[k][hay[at]&15] & t.High[k][hay[at]>>4]
			}
		}
		if buckets != 0 {
			return i, buckets
		}
	}
	return -1, 0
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

// nearby is how far Around looks on each side before it falls back on loops, whose
// exits the processor cannot predict. Most lines are shorter.
const nearby = 64

// Around returns the offsets of the last b before hay[at] and of the first from it,
// or -1 and len(hay).
func Around(hay []byte, at int, b byte) (before, after int) {
	var left, right uint64
	if hasVectors && at >= nearby && at+nearby <= len(hay) {
		left, right = aroundVector(&hay[at], b)
	}
	before = at - 1 - bits.LeadingZeros64(left)
	if left == 0 {
		before = LastIndex(hay[:at], b)
	}
	if right != 0 {
		return before, at + bits.TrailingZeros64(right)
	}
	if i := bytes.IndexByte(hay[at:], b); i >= 0 {
		return before, at + i
	}
	return before, len(hay)
}
