package prefilter

import (
	"math"
	"math/bits"
	"slices"

	"fsu/match/internal/simd"
)

// Rough costs in processor cycles, which rank the ways to search for a pattern.
const (
	probeCost     = 0.06 // for each byte
	teddyCost     = 0.06 // for each byte and offset
	automatonCost = 1.5  // for each byte, with no filter
	candidateCost = 40   // to leave the kernel and compare the needles
	confirmCost   = 100  // to run the automaton round a needle

	// neighbourBias is how much likelier a byte is, next to another of the same
	// needle, than its frequency says.
	neighbourBias = 2.5
	useless       = math.MaxFloat64
)

// A plan is the offsets at which a kernel tests for a set of needles.
type plan struct {
	offsets []int
	probe   bool
	cost    float64 // for each byte of text
}

func (x *extractor) plan(needles []needle) plan {
	shortest, longest, confirms := maxNeedleLen, 0, 0.0
	for i := range needles {
		n := &needles[i]
		shortest, longest = min(shortest, len(n.places)), max(longest, len(n.places))
		if !n.certain() {
			rate := 1 / neighbourBias
			for _, p := range n.places {
				rate *= min(p.rate*neighbourBias, (1+p.rate)/2)
			}
			confirms += rate
		}
	}
	if shortest == 0 || longest == 0 {
		return plan{cost: useless}
	}
	offsets, rates := rarestOffsets([]needle{x.probeable(needles, shortest)}, shortest, 3)
	best := plan{offsets, true, probeCost + rates[2]*candidateCost}
	offsets, rates = rarestOffsets(needles, longest, 4)
	// Needles that share a bucket let mixtures of themselves through.
	crowding := math.Pow(max(1, float64(len(needles))/buckets), 1.2)
	for width := 3; width <= 4; width++ {
		if cost := teddyCost*float64(width) + rates[width-1]*crowding*candidateCost; cost < best.cost {
			best = plan{offsets[:width], false, cost}
		}
	}
	best.cost += confirms * confirmCost
	return best
}

// probeable returns the needle that a simd.Probe can test in place of all the given
// ones: at each offset, the bytes that agree in every bit that never varies.
func (x *extractor) probeable(needles []needle, length int) needle {
	merged := needle{places: make([]*place, length)}
	places := make([]place, length)
	for i := range places {
		mask, value := maskAt(needles, i)
		for varied := mask; ; varied = (varied - 1) & mask {
			places[i].rate += x.frequencies[value&^varied]
			if varied == 0 || places[i].rate >= 1 {
				break
			}
		}
		places[i].rate = min(places[i].rate, 1)
		merged.places[i] = &places[i]
	}
	return merged
}

// maskAt returns the bits that vary among the bytes allowed at an offset, and what
// each of those bytes becomes with them set.
func maskAt(needles []needle, offset int) (mask, value byte) {
	var all byteSet
	for i := range needles {
		all.addSet(&needles[i].places[offset].set)
	}
	common := byte(0xFF)
	for b := range all.members {
		common, value = common&b, value|b
	}
	return value &^ common, value
}

// rarestOffsets greedily picks the offsets below length that let the fewest
// positions pass. It also returns the share that passes after each.
func rarestOffsets(needles []needle, length, count int) (offsets []int, rates []float64) {
	passing := slices.Repeat([]float64{1}, len(needles))
	for range count {
		best, bestRate := 0, useless
		for offset := range length {
			rate := 0.0
			for i := range needles {
				rate += passing[i] * rateGiven(&needles[i], offset, offsets)
			}
			if rate < bestRate {
				best, bestRate = offset, rate
			}
		}
		for i := range needles {
			passing[i] *= rateGiven(&needles[i], best, offsets)
		}
		offsets, rates = append(offsets, best), append(rates, bestRate)
	}
	return offsets, rates
}

// rateGiven estimates how often n fits at an offset when it fits at some others.
func rateGiven(n *needle, offset int, others []int) float64 {
	rate := n.rate(offset)
	for _, other := range others {
		if other == offset {
			return 1
		}
		if other == offset-1 || other == offset+1 {
			rate = min(rate*neighbourBias, (1+rate)/2)
		}
	}
	return rate
}

func newProbe(needles []needle, offsets []int) *simd.Probe {
	var p simd.Probe
	for k, offset := range offsets {
		p.Offsets[k] = offset
		p.Masks[k], p.Values[k] = maskAt(needles, offset)
	}
	return &p
}

const buckets = 8

// nibbles holds, for each offset, a bit for each low and each high half of a byte
// that a bucket allows.
type nibbles [4]struct{ low, high uint16 }

func (b nibbles) with(n *needle, offsets []int) nibbles {
	for k, offset := range offsets {
		if offset >= len(n.places) {
			b[k].low, b[k].high = 0xFFFF, 0xFFFF
			continue
		}
		for high := range 16 {
			if lows := uint16(n.places[offset].set[high/4] >> (high % 4 * 16)); lows != 0 {
				b[k].low, b[k].high = b[k].low|lows, b[k].high|1<<high
			}
		}
	}
	return b
}

// bucketRate estimates how many positions a bucket lets pass.
func (x *extractor) bucketRate(b nibbles, width int) float64 {
	rate := 1.0
	for _, allowed := range b[:width] {
		sum := 0.0
		for high := allowed.high; high != 0 && sum < 1; high &= high - 1 {
			for low := allowed.low; low != 0; low &= low - 1 {
				sum += x.frequencies[bits.TrailingZeros16(high)<<4|bits.TrailingZeros16(low)]
			}
		}
		rate *= min(sum, 1)
	}
	return rate
}

// newTeddy puts each needle in the bucket where it adds the fewest false candidates.
func (x *extractor) newTeddy(needles []needle, offsets []int) (t *simd.Teddy, members [buckets][]needle) {
	var allowed [buckets]nibbles
	var rates [buckets]float64
	for _, n := range needles {
		best, bestRate := 0, useless
		for i := range allowed {
			if rate := x.bucketRate(allowed[i].with(&n, offsets), len(offsets)); rate-rates[i] < bestRate-rates[best] {
				best, bestRate = i, rate
			}
		}
		allowed[best], rates[best] = allowed[best].with(&n, offsets), bestRate
		members[best] = append(members[best], n)
	}
	t = &simd.Teddy{Width: len(offsets)}
	copy(t.Offsets[:], offsets)
	for i, bucket := range allowed {
		for k := range offsets {
			for half := range 16 {
				t.Low[k][half] |= byte(bucket[k].low>>half&1) << i
				t.High[k][half] |= byte(bucket[k].high>>half&1) << i
			}
		}
	}
	return t, members
}
