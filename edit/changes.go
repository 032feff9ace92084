package edit

import "slices"

// changes is the sum of some edits, as spans of the original text. They are held
// in blocks, so that an edit anywhere moves only the spans near it.
type changes struct {
	// all is the spans in one list, or nil after a change to blocks. Those are cut
	// from it when a second edit needs them.
	all    []Span
	blocks []block
}

const spansPerBlock = 64

type block struct {
	spans []Span // never empty, and never changed in place
	// end is that of the last span, and growth that of all.
	end, growth int
}

func cutBlocks(spans []Span) (blocks []block) {
	for len(spans) > 0 {
		n := len(spans)
		if n >= 2*spansPerBlock {
			n = spansPerBlock
		}
		b := block{spans: spans[:n], end: spans[n-1].End}
		for i := range b.spans {
			b.growth += spans[i].growth()
		}
		blocks, spans = append(blocks, b), spans[n:]
	}
	return blocks
}

func joinBlocks(blocks []block) []Span {
	if len(blocks) == 1 {
		return blocks[0].spans
	}
	lists := make([][]Span, len(blocks))
	for i := range blocks {
		lists[i] = blocks[i].spans
	}
	return slices.Concat(lists...)
}

func (c *changes) cut() []block {
	if c.blocks == nil {
		c.blocks = cutBlocks(c.all)
	}
	return c.blocks
}

func (c *changes) spans() []Span {
	if c.all == nil {
		c.all = joinBlocks(c.blocks)
	}
	return slices.Clip(c.all)
}

// carry returns the part of the current text that s, a span of the original,
// has become, widened to any changes that overlap it.
func (c *changes) carry(s Span) (start, end int, overlaps bool) {
	blocks, grown, inside := c.cut(), 0, 0
	for ; len(blocks) > 0 && blocks[0].end <= s.Start; blocks = blocks[1:] {
		grown += blocks[0].growth
	}
	for ; len(blocks) > 0 && blocks[0].spans[0].Start <= s.End; blocks = blocks[1:] {
		for _, done := range blocks[0].spans {
			if !overlaps && done.End <= s.Start {
				grown += done.growth()
			} else if done.Start < s.End {
				s.Start, s.End = min(s.Start, done.Start), max(s.End, done.End)
				inside, overlaps = inside+done.growth(), true
			}
		}
	}
	return s.Start + grown, s.End + grown + inside, overlaps
}

// add adds the effect of later, which are spans of the current text.
func (c *changes) add(later []Span, current *pages) {
	blocks, first, ahead := c.cut(), 0, 0
	if len(blocks) == 0 {
		c.all = later
		return
	}
	for ; first < len(blocks)-1 && blocks[first].end+ahead+blocks[first].growth < later[0].Start; first++ {
		ahead += blocks[first].growth
	}
	next, grown := first+1, ahead+blocks[first].growth
	for ; next < len(blocks) && blocks[next].spans[0].Start+grown <= later[len(later)-1].End; next++ {
		grown += blocks[next].growth
	}
	merged := mergeSpans(joinBlocks(blocks[first:next]), ahead, later, current)
	if c.all, c.blocks = merged, nil; next-first < len(blocks) {
		c.all, c.blocks = nil, slices.Replace(blocks, first, next, cutBlocks(merged)...)
	}
}

// mergeSpans returns the sum of earlier, which are spans of the original, and later.
// ahead is the growth of the spans before those.
func mergeSpans(earlier []Span, ahead int, later []Span, current *pages) []Span {
	merged := make([]Span, 0, len(earlier)+len(later))
	for len(later) > 0 {
		start := later[0].Start
		if len(earlier) > 0 {
			start = min(start, earlier[0].Start+ahead)
		}
		// Take the next span, and all those of both lists that overlap it or one another.
		from, end, e, l := start-ahead, start, 0, 0
		for limit := start + 1; ; limit = end {
			if e < len(earlier) && earlier[e].Start+ahead < limit {
				ahead += earlier[e].growth()
				end, e = max(end, earlier[e].End+ahead), e+1
			} else if l < len(later) && later[l].Start < limit {
				end, l = max(end, later[l].End), l+1
			} else {
				break
			}
		}
		switch {
		case e == 1 && l == 0:
			merged = append(merged, earlier[0])
		case e == 0 && l == 1:
			merged = append(merged, Span{from, end - ahead, later[0].New})
		default:
			merged = append(merged, Span{from, end - ahead, spliceAt(current.slice(start, end), start, later[:l])})
		}
		earlier, later = earlier[e:], later[l:]
	}
	return append(merged, earlier...)
}
