package syntax

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A Range is the characters or bytes from Lo to Hi, inclusive.
type Range struct{ Lo, Hi rune }

// A Class is a set, held as sorted ranges that neither touch nor overlap.
// Operations never change their operands.
type Class []Range

var (
	allChars = Class{{0, 0xD7FF}, {0xE000, unicode.MaxRune}}
	allBytes = Class{{0, 0xFF}}
	allASCII = Class{{0, unicode.MaxASCII}}
	// The members of these fit a Range, but are no character or no byte.
	notChars = Class{{0xD800, 0xDFFF}}
	notBytes = Class{{0x100, unicode.MaxRune}}
)

// NewClass sorts and merges ranges in place.
func NewClass(ranges []Range) Class {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Lo, b.Lo) })
	c := Class(ranges[:0])
	for _, r := range ranges {
		c = c.push(r)
	}
	return c
}

// push adds a range that starts no earlier than any in c.
func (c Class) push(r Range) Class {
	if last := len(c) - 1; last >= 0 && r.Lo <= c[last].Hi+1 {
		c[last].Hi = max(c[last].Hi, r.Hi)
		return c
	}
	return append(c, r)
}

// IsASCII reports whether every member is ASCII.
func (c Class) IsASCII() bool { return len(c) == 0 || c[len(c)-1].Hi < utf8.RuneSelf }

// CutASCII returns the members that are ASCII, and the others.
func (c Class) CutASCII() (ascii, rest Class) {
	if i := c.search(utf8.RuneSelf); i == len(c) || c[i].Lo >= utf8.RuneSelf {
		return c[:i:i], c[i:]
	}
	return c.intersect(allASCII), c.Minus(allASCII)
}

// Count returns the number of members.
func (c Class) Count() int {
	n := 0
	for _, r := range c {
		n += int(r.Hi-r.Lo) + 1
	}
	return n
}

// Members yields every member in order.
func (c Class) Members(yield func(rune) bool) {
	for _, r := range c {
		for member := r.Lo; member <= r.Hi; member++ {
			if !yield(member) {
				return
			}
		}
	}
}

// Contains reports whether r is a member.
func (c Class) Contains(r rune) bool {
	i := c.search(r)
	return i < len(c) && c[i].Lo <= r
}

// search returns the index of the first range that does not end before r.
func (c Class) search(r rune) int {
	lo, hi := 0, len(c)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); c[mid].Hi < r {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

func (c Class) union(d Class) Class {
	out := make(Class, 0, len(c)+len(d))
	for len(c)+len(d) > 0 {
		if len(c) == 0 || len(d) > 0 && d[0].Lo < c[0].Lo {
			c, d = d, c
		}
		out, c = out.push(c[0]), c[1:]
	}
	return out
}

func (c Class) intersect(d Class) Class {
	if len(c) > len(d) {
		c, d = d, c
	}
	var out Class
	for _, r := range c {
		d = d[d.search(r.Lo):]
		n := d.search(r.Hi)
		if n < len(d) && d[n].Lo <= r.Hi {
			n++
		}
		if first := len(out); n > 0 {
			out = append(out, d[:n]...)
			out[first].Lo, out[first+n-1].Hi = max(r.Lo, d[0].Lo), min(r.Hi, d[n-1].Hi)
		}
	}
	return out
}

// Minus returns the members of c that are not in d.
func (c Class) Minus(d Class) Class {
	overlaps := func(r Range) bool {
		i := c.search(r.Lo)
		return i < len(c) && c[i].Lo <= r.Hi
	}
	if !slices.ContainsFunc(d, overlaps) {
		return c
	}
	gaps := make(Class, 0, len(d)+1)
	next := rune(0)
	for _, r := range d {
		if next < r.Lo {
			gaps = append(gaps, Range{next, r.Lo - 1})
		}
		next = max(next, r.Hi+1)
	}
	return c.intersect(append(gaps, Range{next, unicode.MaxRune + 1}))
}

// foldASCII adds the other case of every ASCII letter.
func (c Class) foldASCII() Class {
	out := slices.Clone(c)
	for _, r := range c.intersect(Class{{'A', 'Z'}, {'a', 'z'}}) {
		out = append(out, Range{r.Lo ^ 0x20, r.Hi ^ 0x20})
	}
	return NewClass(out)
}

// foldOnly are characters that simple folding may relate to others although they
// have no case mapping, and so are missing from unicode.CaseRanges.
var foldOnly = Class{{0xDF, 0xDF}, {0x390, 0x390}, {0x3B0, 0x3B0}, {0x1FD3, 0x1FD3}, {0x1FE3, 0x1FE3}, {0xFB05, 0xFB06}}

// fold adds every character that simple case folding equates with a member.
func (c Class) fold() Class {
	cased := c
	if c.Count() > len(unicode.CaseRanges) {
		cased = make(Class, 0, len(unicode.CaseRanges))
		for _, r := range unicode.CaseRanges {
			cased = cased.push(Range{rune(r.Lo), rune(r.Hi)})
		}
		cased = cased.union(foldOnly).intersect(c)
	}
	var added []Range
	for r := range cased.Members {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if !c.Contains(other) {
				added = append(added, Range{other, other})
			}
		}
	}
	return c.union(NewClass(added))
}
