package prefilter

import (
	"math"
	"slices"

	"fsu/match/internal/simd"
)

// Rough costs in processor cycles, which rank the ways to search for a pattern.
const (
	probeCost     = 0.1  // for each byte
	teddyCost     = 0.06 // for each byte and offset
	automatonCost = 1.7  // for each byte, with no filter
	refineCost    = 25   // for a position that passes a kernel's first stage
	maxRefineCost = 0.7  // for each byte: at worst, every vector takes both stages
	candidateCost = 60   // to leave the kernel and compare the needles
	confirmCost   = 100  // to run the automaton round a needle

	// neighbourBias is how much likelier a byte is, next to another of the same
	// needle, than its frequency says.
	neighbourBias = 2.5
	infiniteCost  = math.MaxFloat64
)

// A plan is the offsets at which a kernel tests for a set of needles.
type plan struct {
	offsets       []int
	probe, narrow bool
	cost          float64 // for each byte of text
}

func (x *extractor) plan(needles []needle) plan {
	shortest, longest, confirms := maxNeedleLen, 0, 0.0
	for i := range needles {
		n := &needles[i]
		shortest, longest = min(shortest, len(n.places)), max(longest, len(n.places))
		if !n.certain() {
			rate := 1 / neighbourBias
			for _, p := range n.places {
				rate *= biased(p.rate)
			}
			confirms += rate
		}
	}
	if shortest == 0 || longest == 0 {
		return plan{cost: infiniteCost}
	}
	stops := func(first, both float64) float64 { return min(first*refineCost, maxRefineCost) + both*candidateCost }
	offsets, rates := rarestOffsets([]needle{x.mergeForProbe(needles, shortest)}, shortest, simd.ProbeOffsets)
	best := plan{offsets: offsets, probe: true, cost: probeCost + stops(rates[2], rates[simd.ProbeOffsets-1])}
	if best.cost > 3*teddyCost {
		offsets, rates = rarestOffsets(needles, longest, simd.TeddyOffsets)
		// Needles that share a bucket let mixtures of themselves through.
		crowding := max(1, float64(len(needles))/buckets)
		for width := 3; width <= 4; width++ {
			cost := teddyCost*float64(width) + stops(rates[width-1]*crowding*crowding, rates[simd.TeddyOffsets-1]*crowding)
			if cost < best.cost {
				best = plan{offsets: offsets, narrow: width == 3, cost: cost}
			}
		}
	}
	best.cost += confirms * confirmCost
	return best
}

// mergeForProbe returns the needle that a simd.Probe can test in place of all the given
// ones. It only counts on offsets where at most one bit varies.
func (x *extractor) mergeForProbe(needles []needle, length int) needle {
	merged := needle{places: make([]*place, length)}
	places := make([]place, length)
	for i := range places {
		switch mask, value := patternAt(needles, i); {
		case mask == 0:
			places[i].rate = x.frequencies[value]
		case mask&(mask-1) == 0:
			places[i].rate = x.frequencies[value] + x.frequencies[value&^mask]
		default:
			places[i].rate = 1
		}
		merged.places[i] = &places[i]
	}
	return merged
}

func patternAt(needles []needle, offset int) (mask, value byte) {
	var all byteSet
	for i := range needles {
		all.addSet(&needles[i].places[offset].set)
	}
	return all.pattern()
}

// rarestOffsets greedily picks the offsets below length that let the fewest
// positions pass. It also returns the share that passes after each.
func rarestOffsets(needles []needle, length, count int) (offsets []int, rates []float64) {
	offsets, rates = make([]int, 0, count), make([]float64, 0, count)
	passing := slices.Repeat([]float64{1}, len(needles))
	for range min(count, length) {
		rateAt := func(n *needle, offset int, neighbour bool) float64 {
			if neighbour {
				return biased(n.rate(offset))
			}
			return n.rate(offset)
		}
		best, bestRate, bestNeighbour := 0, infiniteCost, false
		for offset := range length {
			if slices.Contains(offsets, offset) {
				continue
			}
			rate, neighbour := 0.0, slices.Contains(offsets, offset-1) || slices.Contains(offsets, offset+1)
			for i := range needles {
				rate += passing[i] * rateAt(&needles[i], offset, neighbour)
			}
			if rate < bestRate {
				best, bestRate, bestNeighbour = offset, rate, neighbour
			}
		}
		for i := range needles {
			passing[i] *= rateAt(&needles[i], best, bestNeighbour)
		}
		offsets, rates = append(offsets, best), append(rates, bestRate)
	}
	for len(offsets) < count {
		offsets, rates = append(offsets, offsets[0]), append(rates, rates[len(rates)-1])
	}
	return offsets, rates
}

func biased(rate float64) float64 { return min(rate*neighbourBias, (1+rate)/2) }

func newProbe(needles []needle, p plan) *simd.Probe {
	probe := &simd.Probe{Offsets: [simd.ProbeOffsets]int(p.offsets), Reach: slices.Max(p.offsets)}
	for k, offset := range p.offsets {
		probe.Masks[k], probe.Values[k] = patternAt(needles, offset)
	}
	return probe
}
