// Package prefilter finds the places where a pattern might match, many times faster
// than an automaton reads text. It may offer a false candidate, and never misses a
// match.
//
// From anywhere in the pattern it takes a set of needles, one of which every match
// must hold. A needle has a set of bytes at each offset, so that literals, ignored
// case and classes such as \d\.\d are all the same to it. A kernel tests the three
// or four offsets expected to be rarest, and the needles are compared where it stops.
package prefilter

import (
	"math/bits"
	"slices"

	"fsu/match/internal/simd"
	"fsu/match/internal/syntax"
)

// A Filter searches for the needles of one pattern. It is immutable.
type Filter struct {
	probe *simd.Probe
	teddy *simd.Teddy // if probe is nil
	// members lists the needles of each of teddy's buckets. With a probe, all are
	// in the first.
	members [buckets][]needle

	// A match has at most distance bytes before its needle, all of them in before.
	before   byteSet
	distance int
}

// optimism admits filters that look somewhat worse than none. The estimates are
// rough, and a search drops a filter that does not pay.
const optimism = 2

// New returns a filter for the pattern, or nil if none is likely to pay.
func New(root *syntax.Node) *Filter {
	if root.MinLen == 0 {
		return nil
	}
	x := newExtractor(root)
	best := x.best(root, true)
	// The candidates of a few plain literals are matches, so none is wasted.
	plain := len(best.needles) <= buckets && !slices.ContainsFunc(best.needles, func(n needle) bool { return !n.certain() })
	if best.cost == useless || best.cost > optimism*automatonCost && !plain {
		return nil
	}
	f := &Filter{before: bytesOf(best.before), distance: best.distance}
	if plan := x.plan(best.needles); plan.probe {
		f.probe, f.members[0] = newProbe(best.needles, plan.offsets), best.needles
	} else {
		f.teddy, f.members = x.newTeddy(best.needles, plan.offsets)
	}
	return f
}

// A Verdict is what a filter knows of a candidate.
type Verdict uint8

// The verdicts.
const (
	Exhausted Verdict = iota // there is no candidate
	False                    // no needle starts here after all
	Possible                 // a needle starts here
	Certain                  // a match starts here, and none earlier
)

// Next returns the first candidate from at. No needle starts before it.
func (f *Filter) Next(hay []byte, at int) (int, Verdict) {
	var i int
	if f.probe != nil {
		i = f.probe.Index(hay[at:])
	} else {
		i = f.teddy.Index(hay[at:])
	}
	if i < 0 {
		return len(hay), Exhausted
	}
	at += i
	candidates := byte(1)
	if f.probe == nil {
		candidates = f.teddy.Buckets(hay, at)
	}
	verdict := False
	for ; candidates != 0; candidates &= candidates - 1 {
		needles := f.members[bits.TrailingZeros8(candidates)%buckets]
		for i := range needles {
			if n := &needles[i]; n.at(hay[at:]) {
				if n.certain() {
					return at, Certain
				}
				verdict = Possible
			}
		}
	}
	return at, verdict
}

// Earliest returns a position, not before from, that no match precedes if no needle
// starts between from and candidate.
func (f *Filter) Earliest(hay []byte, from, candidate int) int {
	at := candidate
	for limit := max(from, candidate-f.distance); at > limit && f.before.has(hay[at-1]); {
		at--
	}
	return at
}
