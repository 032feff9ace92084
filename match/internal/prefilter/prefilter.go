// Package prefilter finds the places where a pattern might match, many times faster
// than an automaton reads text. It may offer a false candidate, and never misses a
// match.
//
// From anywhere in the pattern it takes a set of needles, one of which every match
// must hold. A needle has a set of bytes at each offset, so that literals, ignored
// case and classes such as \d\.\d are all the same to it. A kernel tests the
// offsets expected to be rarest, and the needles are compared where it stops.
package prefilter

import (
	"math/bits"
	"slices"
	"sync"

	"fsu/match/internal/simd"
	"fsu/match/internal/syntax"
)

// A Filter searches for the needles of one pattern. It is immutable.
type Filter struct {
	// Lead is how far before a match its needle may start: 0 or 1.
	Lead int
	// Needles is how many needles there are.
	Needles int
	// tail is how near the end of the text a needle may be cut short.
	tail int
	edge syntax.Edge

	// One of these finds the candidates.
	probe *simd.Probe
	teddy *simd.Teddy
	words *wordSet
	// checks lists the needles of each of teddy's buckets. With a probe, all are
	// in the first.
	checks [buckets][]check

	// A match has at most distance bytes before its needle, all of them in before.
	before   byteSet
	distance int
	// leading is set if distance is above maxLookBack. It may return nil.
	leading func() *Filter
}

// maxLookBack is how far a match may seem to reach back from its needle before it is
// worth searching for its start. Only long lines, as in logs, get that far.
const maxLookBack = 256

// costTolerance admits filters that look somewhat worse than none. The estimates are
// rough, and a search drops a filter that does not save time.
const costTolerance = 5

// New returns a filter for the pattern, or nil if none is likely to save time.
func New(root *syntax.Node, edge syntax.Edge) *Filter {
	x := newExtractor(root, edge)
	best := x.best(root, true)
	// The candidates of a few plain literals are matches, so none is wasted.
	plain := len(best.needles) <= buckets && !slices.ContainsFunc(best.needles, func(n needle) bool { return !n.certain() })
	// Characters above ASCII are costed as common, but much text has none.
	if best.cost == infiniteCost || best.cost > costTolerance*automatonCost && !plain && !x.nonASCII {
		if words := newWordSet(root); words != nil {
			return &Filter{words: words}
		}
		return nil
	}
	f := x.filter(best)
	if f.distance > maxLookBack {
		f.leading = sync.OnceValue(func() *Filter { return newLeading(root, edge) })
	}
	return f
}

// newLeading returns a filter for the start of the pattern, or nil if that is common.
func newLeading(root *syntax.Node, edge syntax.Edge) *Filter {
	x := newExtractor(root, edge)
	if start := x.factor(x.extend([]needle{{open: true, loose: true}}, root)); start.cost < automatonCost/2 {
		return x.filter(start)
	}
	return nil
}

func (x *extractor) filter(best factor) *Filter {
	f := &Filter{Needles: len(best.needles), edge: x.edge, before: bytesOf(best.before), distance: best.distance}
	for _, n := range best.needles {
		if n.leads {
			f.Lead = 1
		}
		if n.trails {
			f.tail = max(f.tail, len(n.places))
		}
	}
	var members [buckets][]needle
	if plan := x.plan(best.needles); plan.probe {
		f.probe, members[0] = newProbe(best.needles, plan), best.needles
	} else {
		f.teddy, members = x.newTeddy(best.needles, plan)
	}
	for i, bucket := range members {
		for _, n := range bucket {
			verdict := Possible
			if n.certain() && f.Lead == 0 {
				verdict = Certain
			}
			f.checks[i] = append(f.checks[i], newCheck(n, verdict))
		}
	}
	return f
}

// A Verdict is what a filter knows of a candidate.
type Verdict uint8

// The verdicts.
const (
	NoCandidate Verdict = iota // there is no candidate
	Rejected                   // no needle starts here after all
	Possible                   // a needle starts here
	Certain                    // a match starts here, and none earlier
	Undecided                  // the filter cannot judge the rest of the text
)

// Next returns the first candidate from at. No needle starts before it. To find
// the matches from some position on, pass that position minus Lead.
func (f *Filter) Next(hay []byte, at int) (int, Verdict) {
	if at < 0 {
		return at, Possible
	}
	var i int
	candidates := byte(1)
	switch {
	case f.probe != nil:
		i = f.probe.Index(hay[at:])
	case f.teddy != nil:
		i, candidates = f.teddy.Index(hay[at:])
	default:
		return f.words.next(hay, at)
	}
	if f.tail > 0 && (i < 0 || at+i > len(hay)-f.tail) {
		return max(at, len(hay)-f.tail), Undecided
	}
	if i < 0 {
		return len(hay), NoCandidate
	}
	at += i
	verdict := Rejected
	for ; candidates != 0 && verdict != Certain; candidates &= candidates - 1 {
		checks := f.checks[bits.TrailingZeros8(candidates)%buckets]
		for i := range checks {
			if c := &checks[i]; c.verdict > verdict && c.fits(hay[at:]) && c.holds(hay, at, f.edge) {
				verdict = c.verdict
			}
		}
	}
	return at, verdict
}

// Length returns that of the match that text starts with, where Next was Certain of
// one, or 0 if it takes an automaton to tell.
func (f *Filter) Length(text []byte) int {
	if f.words == nil {
		return 0
	}
	length, _ := f.words.preferred(text)
	return length
}

// Earliest returns a position, not before from, that no match precedes if no needle
// starts between from and candidate.
func (f *Filter) Earliest(hay []byte, from, candidate int) int {
	at := f.back(hay, max(from, candidate-min(f.distance, maxLookBack)), candidate)
	if f.leading == nil || at != candidate-maxLookBack {
		return at
	}
	if leading := f.leading(); leading != nil {
		start, _ := leading.Next(hay, from-leading.Lead)
		from = max(from, start)
	}
	return f.back(hay, max(from, candidate-f.distance), at)
}

// back moves at back to limit, or to just past a byte that cannot precede a needle.
func (f *Filter) back(hay []byte, limit, at int) int {
	for at > limit && f.before.has(hay[at-1]) {
		at--
	}
	return max(limit, at)
}
