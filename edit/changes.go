package edit

import "slices"

// changes is the sum of some edits, as spans of the original text. It is a gap
// buffer: the next edit is usually near the last, and then moves few spans.
type changes struct {
	// The spans are all[:before] and all[after:].
	all           []Span
	before, after int
	// grown is the growth of the spans before the gap.
	grown int
}

// moveGap puts the gap after the spans that lie before some place. isBefore is
// given each span with the growth of those that precede it.
func (c *changes) moveGap(isBefore func(s *Span, grown int) bool) {
	for ; c.before > 0; c.before, c.after = c.before-1, c.after-1 {
		s := &c.all[c.before-1]
		if isBefore(s, c.grown-s.growth()) {
			break
		}
		c.all[c.after-1], c.grown = *s, c.grown-s.growth()
	}
	for ; c.after < len(c.all) && isBefore(&c.all[c.after], c.grown); c.after++ {
		c.push(c.all[c.after])
	}
}

func (c *changes) push(s Span) {
	c.all[c.before], c.before, c.grown = s, c.before+1, c.grown+s.growth()
}

func (c *changes) spans() []Span {
	c.moveGap(func(*Span, int) bool { return true })
	return slices.Clip(c.all[:c.before])
}

// carry returns the part of the current text that s, a span of the original,
// has become, widened to any changes that overlap it.
func (c *changes) carry(s Span) (start, end int, overlaps bool) {
	c.moveGap(func(done *Span, _ int) bool { return done.End <= s.Start })
	inside := 0
	for _, done := range c.all[c.after:] {
		if done.Start >= s.End {
			break
		}
		s.Start, s.End = min(s.Start, done.Start), max(s.End, done.End)
		inside, overlaps = inside+done.growth(), true
	}
	return s.Start + c.grown, s.End + c.grown + inside, overlaps
}

// add adds the effect of later, which are spans of the current text.
func (c *changes) add(later []Span, current *pages) {
	if len(c.all) == 0 {
		c.all = later
		return
	}
	c.moveGap(func(s *Span, grown int) bool { return s.Start+grown+len(s.New) < later[0].Start })
	if c.after-c.before < len(later) {
		room := len(later) + len(c.all)/2
		c.all, c.after = slices.Concat(c.all[:c.after], make([]Span, room), c.all[c.after:]), c.after+room
	}
	for ahead := c.grown; len(later) > 0; {
		start := later[0].Start
		if c.after < len(c.all) {
			start = min(start, c.all[c.after].Start+ahead)
		}
		// Take the next span, and all those of both lists that overlap it or one another.
		from, end, first, n := start-ahead, start, c.after, 0
		for limit := start + 1; ; limit = end {
			if c.after < len(c.all) && c.all[c.after].Start+ahead < limit {
				ahead += c.all[c.after].growth()
				end, c.after = max(end, c.all[c.after].End+ahead), c.after+1
			} else if n < len(later) && later[n].Start < limit {
				end, n = max(end, later[n].End), n+1
			} else {
				break
			}
		}
		switch {
		case c.after == first+1 && n == 0:
			c.push(c.all[first])
		case c.after == first && n == 1:
			c.push(Span{from, end - ahead, later[0].New})
		default:
			c.push(Span{from, end - ahead, spliceAt(current.slice(start, end), start, later[:n])})
		}
		later = later[n:]
	}
}
