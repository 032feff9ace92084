package prefilter

import (
	"slices"
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

const (
	// maxNeedles is where eight buckets are too crowded to rule much out.
	maxNeedles = 160
	// maxNeedleLen bounds the cost of checking a candidate.
	maxNeedleLen = 64
	// maxSpelled is the largest class whose encodings become separate needles.
	maxSpelled = 4
)

// A place is the bytes allowed at one offset of a needle.
type place struct {
	set  byteSet
	rate float64
}

// A needle is a generalized literal: a set of bytes for each offset.
type needle struct {
	places []*place
	// open means that the needle covers the pattern up to the node being read, so
	// that the next node may lengthen it.
	open bool
	// loose means that the needle may occur where the part of the pattern that it
	// covers does not match.
	loose bool
	// leads and trails mean that the first or last byte is a line ending next to
	// the match, which is missing where the text begins or ends.
	leads, trails bool
	// before and after are the assertions that must hold at its two ends.
	before, after syntax.Look
}

func (n *needle) certain() bool { return n.open && !n.loose }

// rate estimates how often the byte at an offset fits.
func (n *needle) rate(offset int) float64 {
	if offset >= len(n.places) {
		return 1
	}
	return n.places[offset].rate
}

func isOpen(n needle) bool { return n.open }

func closed(needles []needle) []needle {
	needles = slices.Clone(needles)
	for i := range needles {
		needles[i].open = false
	}
	return needles
}

// extend returns needles that cover what the given ones do, followed by n. Where
// that would take too many, it closes them instead.
func (x *extractor) extend(needles []needle, n *syntax.Node) []needle {
	if !slices.ContainsFunc(needles, isOpen) {
		return needles
	}
	x.workLeft -= len(needles)
	if x.workLeft < 0 {
		return closed(needles)
	}
	switch n.Op {
	case syntax.OpClass:
		return cross(needles, x.spell(n))
	case syntax.OpLook:
		return x.extendLook(needles, n.Look)
	case syntax.OpRepeat:
		return x.extendRepeat(needles, n)
	case syntax.OpAlternate:
		return x.branch(needles, len(n.Subs), func(open []needle, i int) []needle { return x.extend(open, n.Subs[i]) })
	}
	return x.extendAll(needles, n.Subs)
}

func (x *extractor) extendAll(needles []needle, items []*syntax.Node) []needle {
	for i := 0; i < len(items) && slices.ContainsFunc(needles, isOpen); i++ {
		// A run of ASCII classes is added at once, which spares a copy for each.
		var run []*place
		for ; i < len(items) && len(run) < maxNeedleLen-len(needles[0].places) && len(needles) == 1 && isASCII(items[i]); i++ {
			run = append(slices.Grow(run, 8), x.place(classBytes(items[i], 0)))
		}
		if run != nil {
			needles = cross(needles, []needle{{places: run, open: true}})
			x.workLeft -= len(run)
		}
		if i < len(items) {
			needles = x.extend(needles, items[i])
		}
	}
	return needles
}

func isASCII(n *syntax.Node) bool { return len(n.Class) > 0 && n.Class.IsASCII() }

// extendLook takes the line ending before a ^ or after a $ into the needles, and
// notes any other assertion.
func (x *extractor) extendLook(needles []needle, look syntax.Look) []needle {
	needles = slices.Clone(needles)
	for i := range needles {
		switch n := &needles[i]; {
		case !n.open:
		case look&syntax.LooksStart != 0 && len(n.places) == 0:
			*n = needle{places: []*place{x.lineEnding(look)}, open: true, loose: true, leads: true}
		case look&syntax.LooksEnd != 0:
			n.places, n.open, n.trails = append(slices.Clip(n.places), x.lineEnding(look)), false, true
			n.after = 0
		case len(n.places) == 0:
			n.before |= look
		default:
			n.after |= look
		}
	}
	return needles
}

func (x *extractor) lineEnding(look syntax.Look) *place {
	var set byteSet
	add := func(b rune) { set.addRange(syntax.Range{Lo: b, Hi: b}) }
	add('\n')
	if x.edge != syntax.NoEdge {
		add(rune(x.edge))
	}
	if look&(syntax.LookStartCRLF|syntax.LookEndCRLF) != 0 {
		add('\r')
	}
	return x.place(set)
}

func (x *extractor) extendRepeat(needles []needle, n *syntax.Node) []needle {
	for i := 0; i < n.Min && slices.ContainsFunc(needles, isOpen); i++ {
		needles = x.extend(needles, n.Subs[0])
	}
	if n.Max == n.Min {
		return needles
	}
	return x.branch(needles, 2, func(open []needle, i int) []needle {
		switch {
		case i == 0:
			return open
		case n.Max == n.Min+1:
			return x.extend(open, n.Subs[0])
		}
		return closed(x.extend(open, n.Subs[0]))
	})
}

// branch continues the open needles in each of several ways.
func (x *extractor) branch(needles []needle, ways int, follow func(open []needle, way int) []needle) []needle {
	if ways > maxNeedles {
		return closed(needles)
	}
	var open, all []needle
	for _, n := range needles {
		if n.open {
			open = append(open, n)
		} else {
			all = append(all, n)
		}
	}
	for way := range ways {
		all = append(all, follow(open, way)...)
		if len(all) > maxNeedles {
			return closed(needles)
		}
	}
	return all
}

// cross appends each of tails to each open needle.
func cross(needles, tails []needle) []needle {
	all := make([]needle, 0, len(needles)+len(tails))
	for _, n := range needles {
		if !n.open || len(n.places) >= maxNeedleLen {
			n.open = false
			all = append(all, n)
			continue
		}
		for _, tail := range tails {
			tail.places, tail.leads, tail.before = slices.Concat(n.places, tail.places), n.leads, n.before
			// An assertion that is now inside the needle goes unchecked.
			tail.loose = tail.loose || n.loose || n.after != 0
			all = append(all, tail)
		}
	}
	if len(all) > maxNeedles {
		return closed(needles)
	}
	return all
}

// spell returns needles that cover one class: one for each length of encoding.
func (x *extractor) spell(n *syntax.Node) []needle {
	if needles, known := x.spelled[n]; known {
		return needles
	}
	var needles []needle
	var leads byteSet
	class, wide := n.Class, n.Wide
	if ascii, rest := class.CutASCII(); wide && len(ascii) > 0 && (len(rest) > maxSpelled || rest.Count() > maxSpelled) {
		class, wide, leads = ascii, false, leadBytes(rest)
	}
	sets, members := encodingSets(class, wide)
	for i, count := range members {
		if count == 0 {
			continue
		}
		// Where ASCII is allowed, the rest is too rare to be worth following.
		spelled, combinations := needle{open: i == 0 || members[0] == 0}, 1
		for _, set := range sets[i][:i+1] {
			spelled.places = append(spelled.places, x.place(set))
			combinations *= set.count()
		}
		spelled.loose = combinations != count
		needles = append(needles, spelled)
	}
	if leads != (byteSet{}) {
		needles = append(needles, needle{places: []*place{x.place(leads)}})
	}
	x.spelled[n] = needles
	return needles
}

// leadBytes returns the first bytes of the encodings of c, which holds no ASCII.
func leadBytes(c syntax.Class) (set byteSet) {
	var lo, hi [utf8.UTFMax]byte
	for _, r := range c {
		utf8.EncodeRune(hi[:], r.Hi)
		if !set.has(hi[0]) {
			utf8.EncodeRune(lo[:], r.Lo)
			set.addRange(syntax.Range{Lo: rune(lo[0]), Hi: rune(hi[0])})
		}
	}
	return set
}

func (x *extractor) place(set byteSet) *place { return &place{set, x.frequencies.of(&set)} }

// encodingSets returns, for each length of encoding less one, the bytes that a
// class may have at each offset and its number of members.
func encodingSets(c syntax.Class, wide bool) (sets [utf8.UTFMax][utf8.UTFMax]byteSet, members [utf8.UTFMax]int) {
	add := func(ranges []syntax.Range) {
		count := 1
		for i, r := range ranges {
			sets[len(ranges)-1][i].addRange(r)
			count *= int(r.Hi-r.Lo) + 1
		}
		members[len(ranges)-1] += count
	}
	if wide {
		c.Encodings(add)
		return sets, members
	}
	for i := range c {
		add(c[i : i+1])
	}
	return sets, members
}
