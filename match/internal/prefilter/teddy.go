package prefilter

import (
	"math/bits"
	"slices"

	"fsu/match/internal/simd"
)

const (
	buckets = 8
	// firstStage is how many of the offsets decide which bucket suits a needle.
	firstStage = 4
)

// nibbles has a bit for each low and each high half of a byte that a bucket allows.
// The bucket allows every pairing of the two.
type nibbles struct{ low, high uint16 }

var anyByte = nibbles{0xFFFF, 0xFFFF}

func (b nibbles) with(n *needle, offset int) nibbles {
	if offset >= len(n.places) {
		return anyByte
	}
	for high := range 16 {
		if lows := n.places[offset].set.lows(high); lows != 0 {
			b.low, b.high = b.low|lows, b.high|1<<high
		}
	}
	return b
}

func (x *extractor) nibbleRate(b nibbles) float64 {
	if b == anyByte {
		return 1
	}
	sum := 0.0
	for high := b.high; high != 0 && sum < 1; high &= high - 1 {
		for low := b.low; low != 0; low &= low - 1 {
			sum += x.frequencies[bits.TrailingZeros16(high)<<4|bits.TrailingZeros16(low)]
		}
	}
	return min(sum, 1)
}

// splitNeedles uses spare buckets for the sets that nibbles describe worst. One bucket
// for a tab or a space, say, would also allow a closing parenthesis.
func (x *extractor) splitNeedles(needles []needle, offsets []int) []needle {
	for len(needles) < buckets {
		worst, at, excess := -1, 0, 1.2
		for i, n := range needles {
			for _, offset := range offsets {
				if ratio := x.nibbleRate(nibbles{}.with(&n, offset)) / n.rate(offset); ratio > excess {
					worst, at, excess = i, offset, ratio
				}
			}
		}
		if worst < 0 {
			break
		}
		first, second := needles[worst], needles[worst]
		first.places, second.places = slices.Clone(first.places), slices.Clone(first.places)
		exact, rest := splitExact(first.places[at].set)
		first.places[at], second.places[at] = x.place(exact), x.place(rest)
		needles[worst], needles = first, append(needles, second)
	}
	return needles
}

// splitExact splits off a part of a set that nibbles describe exactly.
func splitExact(set byteSet) (exact, rest byteSet) {
	var wanted uint16
	for high := range 16 {
		if wanted == 0 {
			wanted = set.lows(high)
		}
		part := &rest
		if set.lows(high) == wanted {
			part = &exact
		}
		part[high/4] |= uint64(set.lows(high)) << (high % 4 * 16)
	}
	return exact, rest
}

// newTeddy puts each needle in the bucket where it adds the fewest false candidates.
func (x *extractor) newTeddy(needles []needle, p plan) (*simd.Teddy, [buckets][]needle) {
	var members [buckets][]needle
	var allowed [buckets][simd.TeddyOffsets]nibbles
	var rates [buckets]float64
	for _, n := range x.splitNeedles(needles, p.offsets[:firstStage]) {
		best, bestRate := 0, infiniteCost
		for i := range buckets {
			rate := 1.0
			for k, offset := range p.offsets[:firstStage] {
				rate *= x.nibbleRate(allowed[i][k].with(&n, offset))
			}
			if rate-rates[i] < bestRate-rates[best] {
				best, bestRate = i, rate
			}
			if len(members[i]) == 0 { // and so are the rest
				break
			}
		}
		for k, offset := range p.offsets {
			allowed[best][k] = allowed[best][k].with(&n, offset)
		}
		members[best], rates[best] = append(members[best], n), bestRate
	}
	t := &simd.Teddy{Offsets: [simd.TeddyOffsets]int(p.offsets), Reach: slices.Max(p.offsets), Narrow: p.narrow}
	for i, bucket := range allowed {
		for k, halves := range bucket {
			for half := range 16 {
				t.Low[k][half] |= byte(halves.low>>half&1) << i
				t.High[k][half] |= byte(halves.high>>half&1) << i
			}
		}
	}
	return t, members
}
