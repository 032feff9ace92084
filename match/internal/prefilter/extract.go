package prefilter

import (
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

const (
	// maxWork bounds the work of extraction, in needles handled, at a few milliseconds.
	maxWork = 40_000
	// maxStarts bounds how far into a sequence needles are sought.
	maxStarts = 256
)

// A factor is a set of needles of which every match holds one.
type factor struct {
	needles []needle
	// before is the pieces of the pattern that may precede the needle in a match,
	// and distance is the most bytes that they take.
	before   []*syntax.Node
	distance int
	cost     float64
}

type extractor struct {
	edge syntax.Edge
	// nonASCII means that the pattern asks for a character above ASCII.
	nonASCII    bool
	frequencies *frequencies
	spelled     map[*syntax.Node][]needle
	workLeft    int
}

func newExtractor(root *syntax.Node, edge syntax.Edge) *extractor {
	nonASCII := (root.Wide || root.RawBytes) && root.Any(func(n *syntax.Node) bool {
		return len(n.Class) > 0 && n.Class[0].Lo >= utf8.RuneSelf
	})
	expected := asciiFrequencies
	if nonASCII {
		expected = nonASCIIFrequencies
	}
	return &extractor{
		edge: edge, nonASCII: nonASCII, frequencies: expected(),
		spelled: map[*syntax.Node][]needle{}, workLeft: maxWork,
	}
}

// best returns the cheapest factor of n. Its needles can only be certain if whole
// is set, which says that n is the whole pattern.
func (x *extractor) best(n *syntax.Node, whole bool) factor {
	for n.Op == syntax.OpCapture {
		n = n.Subs[0]
	}
	items := n.Sequence()
	best := x.factor(x.extendAll([]needle{{open: true, loose: !whole}}, items))
	distance := 0
	for i, item := range items[:min(len(items), maxStarts)] {
		consider := func(f factor) {
			if f.cost < best.cost {
				f.before = append(f.before, items[:i]...)
				f.distance = min(f.distance+distance, syntax.Unbounded)
				best = f
			}
		}
		if x.workLeft < 0 {
			break
		}
		// Needles that start right after a plain byte are only shorter.
		if i > 0 && (!isPlain(items[i-1]) || i%(maxNeedleLen/2) == 0) {
			consider(x.factor(x.extendAll(x.lastByte(items[i-1]), items[i:])))
		}
		if item.MinLen > 0 && item.Op != syntax.OpClass {
			consider(x.inside(item))
		}
		distance = min(distance+item.MaxLen, syntax.Unbounded)
	}
	return best
}

func isPlain(n *syntax.Node) bool { return n.Op == syntax.OpClass && n.MinLen == n.MaxLen }

// inside returns the cheapest factor that lies within n, which cannot match empty.
func (x *extractor) inside(n *syntax.Node) factor {
	if n.Op != syntax.OpAlternate {
		return x.best(n.Subs[0], false)
	}
	var all factor
	for _, sub := range n.Subs {
		f := x.best(sub, false)
		all.needles, all.before = append(all.needles, f.needles...), append(all.before, f.before...)
		all.distance = max(all.distance, f.distance)
		if max(len(n.Subs), len(all.needles)) > maxNeedles {
			return factor{cost: infiniteCost}
		}
	}
	all.cost = x.factor(all.needles).cost
	return all
}

func (x *extractor) factor(needles []needle) factor {
	x.workLeft -= 8 * len(needles)
	return factor{needles: needles, cost: x.plan(needles).cost}
}

// lastByte returns a needle to start from after n: its last byte, if that is easy
// to tell. This is what finds the digit before the dot in \d+\.\d+.
func (x *extractor) lastByte(n *syntax.Node) []needle {
	for n.Op == syntax.OpCapture || n.Op == syntax.OpConcat || n.Op == syntax.OpRepeat && n.Min > 0 {
		n = n.Subs[len(n.Subs)-1]
	}
	start := needle{open: true, loose: true}
	if n.Op == syntax.OpClass {
		start.places = []*place{x.place(classBytes(n, 0xBF))}
	}
	return []needle{start}
}

// classBytes returns the single bytes of a class, and if it has longer encodings,
// every byte above ASCII up to limit.
func classBytes(n *syntax.Node, limit rune) (set byteSet) {
	for _, r := range n.Class {
		if n.Wide && r.Hi >= utf8.RuneSelf {
			set.addRange(syntax.Range{Lo: min(r.Lo, utf8.RuneSelf), Hi: limit})
			break
		}
		set.addRange(r)
	}
	return set
}

// bytesOf returns a set with every byte that the nodes can match.
func bytesOf(nodes []*syntax.Node) (set byteSet) {
	for _, n := range nodes {
		own, below := classBytes(n, 0xFF), bytesOf(n.Subs)
		set.addSet(&own)
		set.addSet(&below)
	}
	return set
}
