package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Draft applies edits one after another, and keeps their sum as spans of the
// original text.
type Draft struct {
	// AllowRewrite turns off the guard described at [RewriteError].
	AllowRewrite bool

	original []byte
	text     *pages
	spans    []Span
	impact   Impact
	// passed is a number of spans, and grown their growth. It stays near the last
	// edit, since the next is usually close by.
	passed, grown int
}

// NewDraft starts a draft of original, which it never modifies.
func NewDraft(original []byte) *Draft {
	return &Draft{original: original, text: newPages(original), impact: Impact{Size: len(original)}}
}

// Text returns the text after the edits so far.
func (d *Draft) Text() []byte { return d.text.bytes() }

// Spans returns the spans that turn the original into [Draft.Text]. The next
// edit may reuse the slice.
func (d *Draft) Spans() []Span { return d.spans }

// Impact returns how much the edits so far have touched.
func (d *Draft) Impact() Impact { return d.impact }

// Apply makes one edit, or on an error leaves the draft as it was. An edit sees
// the result of those before it, except that [Lines] numbers the lines of the
// original, and fails if they have been changed.
func (d *Draft) Apply(e Edit) error {
	spans, err := d.locate(e)
	if err != nil || len(spans) == 0 {
		return err
	}
	if _, exempt := e.(Insert); !exempt && !d.AllowRewrite {
		if err := CheckRewrite(d.text.size, spans); err != nil {
			return err
		}
	}
	d.impact.Add(spans)
	d.compose(spans)
	d.text.splice(spans)
	return nil
}

// Superseded reports whether e failed with err only because earlier edits have
// already made its change: its old text was there, and now its new text is.
func (d *Draft) Superseded(e Edit, err error) bool {
	r, ok := e.(Replace)
	if _, missed := errors.AsType[*NotFoundError](err); !ok || !missed {
		return false
	}
	spans, err := r.Spans(d.original)
	if err != nil {
		return false
	}
	// The new text must stand where the old did, not just anywhere in the file.
	for _, s := range spans {
		start, end, _ := d.carry(s)
		if now := d.text.slice(start, end); !bytes.Contains(now, s.New) || len(s.New) == 0 && len(now) > 0 {
			return false
		}
	}
	return true
}

// pass sets d.passed to the number of spans that lie before some place. before is
// given each span with the growth of those that precede it.
func (d *Draft) pass(before func(s *Span, grown int) bool) {
	for ; d.passed > 0; d.passed-- {
		s := &d.spans[d.passed-1]
		if before(s, d.grown-s.growth()) {
			break
		}
		d.grown -= s.growth()
	}
	for ; d.passed < len(d.spans) && before(&d.spans[d.passed], d.grown); d.passed++ {
		d.grown += d.spans[d.passed].growth()
	}
}

// carry returns the part of the current text that s, a span of the original,
// has become, widened to any changes that overlap it.
func (d *Draft) carry(s Span) (start, end int, overlaps bool) {
	d.pass(func(done *Span, _ int) bool { return done.End <= s.Start })
	inside := 0
	for _, done := range d.spans[d.passed:] {
		if done.Start >= s.End {
			break
		}
		s.Start, s.End = min(s.Start, done.Start), max(s.End, done.End)
		inside, overlaps = inside+done.growth(), true
	}
	return s.Start + d.grown, s.End + d.grown + inside, overlaps
}

// locate returns the spans of e in the current text.
func (d *Draft) locate(e Edit) ([]Span, error) {
	var search Replace
	switch e := e.(type) {
	case Lines:
		return d.locateLines(e)
	case Replace:
		search = e
	case Insert:
		search = e.search()
	}
	if start, end := d.text.around(search.clues([]byte(search.Old))); end-start < d.text.size {
		// An error would count lines from the wrong place, and miss what is nearly right.
		if spans, err := e.Spans(d.text.slice(start, end)); err == nil {
			return shift(spans, start), nil
		}
	}
	return e.Spans(d.Text())
}

func (d *Draft) locateLines(lines Lines) ([]Span, error) {
	spans, err := lines.Spans(d.original)
	if err != nil {
		return nil, err
	}
	start, end, overlaps := d.carry(spans[0])
	if overlaps {
		return nil, fmt.Errorf("lines %d-%d overlap an earlier edit (line numbers refer to the original file)", lines.First, lines.Last)
	}
	return []Span{{start, end, spans[0].New}}, nil
}

// compose adds the effect of later, which are spans of the current text, to d.spans.
func (d *Draft) compose(later []Span) {
	if len(d.spans) == 0 {
		d.spans = later
		return
	}
	d.pass(func(s *Span, grown int) bool { return s.Start+grown+len(s.New) < later[0].Start })
	const maxGuess = 32 // earlier spans between two later ones, to make room for at once
	earlier, grown := d.spans[d.passed:], d.grown
	out := make([]Span, 0, len(later)+min(len(earlier), maxGuess*(len(later)-1)))
	for len(later) > 0 {
		start := later[0].Start
		if len(earlier) > 0 {
			start = min(start, earlier[0].Start+grown)
		}
		// Gather the spans of both lists that touch one another.
		from, end, n, first := start-grown, start, 0, earlier
		for {
			if len(earlier) > 0 && earlier[0].Start+grown <= end {
				grown += earlier[0].growth()
				end, earlier = max(end, earlier[0].End+grown), earlier[1:]
			} else if n < len(later) && later[n].Start <= end {
				end, n = max(end, later[n].End), n+1
			} else {
				break
			}
		}
		s := Span{Start: from, End: end - grown}
		switch taken := len(first) - len(earlier); {
		case taken == 1 && n == 0:
			s.New = first[0].New
		case taken == 0 && n == 1:
			s.New = later[0].New
		default:
			s.New = spliceAt(d.text.slice(start, end), start, later[:n])
		}
		out, later = append(out, s), later[n:]
	}
	d.spans = slices.Replace(d.spans, d.passed, len(d.spans)-len(earlier), out...)
}
