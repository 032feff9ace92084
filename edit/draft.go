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
	// AllowRewrite turns off the guards described at [RewriteError] and [ErrNoDefinition].
	AllowRewrite bool

	original []byte
	// changes is the sum of the edits so far, as spans of the original.
	changes []Span
	impact  Impact
	// pending is the last edit. It is not applied to text until Text is called, so a
	// single edit copies nothing. The two buffers, text and spare, then change places.
	pending     []Span
	text, spare []byte
	copied      bool // text is no longer the original
}

// NewDraft starts a draft of original, which it never modifies.
func NewDraft(original []byte) *Draft {
	return &Draft{original: original, text: original, impact: Impact{Size: len(original)}}
}

// Text returns the text after the edits so far. It is valid until the next edit.
func (d *Draft) Text() []byte {
	if d.pending != nil {
		previous := d.text
		d.text = AppendSplice(d.spare[:0], previous, 0, d.pending)
		if d.copied {
			d.spare = previous
		}
		d.pending, d.copied = nil, true
	}
	return d.text
}

// Spans returns the spans that turn the original into [Draft.Text]. They must not be
// changed, and are valid until the next edit.
func (d *Draft) Spans() []Span { return slices.Clip(d.changes) }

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
	if err := d.guard(e, spans); err != nil {
		return err
	}
	d.impact.Add(spans)
	d.changes = compose(d.changes, spans, d.Text())
	d.pending = spans
	return nil
}

// guard refuses the spans of an edit that was probably not meant.
func (d *Draft) guard(e Edit, spans []Span) error {
	_, inserts := e.(Insert)
	whole, isDefinition := e.(Definition)
	if d.AllowRewrite || inserts || whole.Place != Instead {
		return nil
	}
	if isDefinition {
		if err := whole.checkDefines(d.Text(), spans[0]); err != nil {
			return err
		}
	}
	return checkRewrite(len(d.Text()), spans)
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
	rest, growth := d.changes, 0
	for _, s := range spans {
		rest, growth = skipBefore(rest, growth, s.Start)
		start, end, _ := currentRange(rest, growth, s)
		now := d.Text()[start:end]
		if !bytes.Contains(now, s.New) || len(s.New) == 0 && len(now) > 0 {
			return false
		}
	}
	return true
}

// locate returns the spans of e in the current text.
func (d *Draft) locate(e Edit) ([]Span, error) {
	byNumber, ok := e.(Lines)
	if !ok {
		return e.Spans(d.Text())
	}
	spans, err := byNumber.Spans(d.original)
	if err != nil {
		return nil, err
	}
	rest, growth := skipBefore(d.changes, 0, spans[0].Start)
	start, end, overlaps := currentRange(rest, growth, spans[0])
	if overlaps {
		return nil, fmt.Errorf("lines %d-%d overlap an earlier edit (line numbers refer to the original file)", byNumber.First, byNumber.Last)
	}
	return []Span{{start, end, spans[0].New}}, nil
}

// skipBefore drops the changes that end by offset, and adds their growth to growth.
func skipBefore(changes []Span, growth, offset int) ([]Span, int) {
	for len(changes) > 0 && changes[0].End <= offset {
		growth += changes[0].growth()
		changes = changes[1:]
	}
	return changes, growth
}

// currentRange returns the part of the current text that s, a span of the original,
// has become, widened to any changes that overlap it. It takes the results of skipBefore.
func currentRange(changes []Span, growth int, s Span) (start, end int, overlaps bool) {
	inside := 0
	for _, c := range changes {
		if c.Start >= s.End {
			break
		}
		s.Start, s.End = min(s.Start, c.Start), max(s.End, c.End)
		inside += c.growth()
		overlaps = true
	}
	return s.Start + growth, s.End + growth + inside, overlaps
}

// compose returns the sum of earlier, which are spans of the original, and later,
// which are spans of current. It reuses the memory of earlier.
func compose(earlier, later []Span, current []byte) []Span {
	if len(earlier) == 0 {
		return later
	}
	// earlier[:first] stays as it is. growth is that of earlier[:next].
	first, growth := 0, 0
	for first < len(earlier) && earlier[first].Start+growth+len(earlier[first].New) < later[0].Start {
		growth += earlier[first].growth()
		first++
	}
	next, merged := first, make([]Span, 0, len(later))
	for len(later) > 0 {
		start := later[0].Start
		if next < len(earlier) {
			start = min(start, earlier[next].Start+growth)
		}
		// Take the next span, and all those of both lists that overlap it or one another.
		from, end, taken := start-growth, start, 0
		for limit := start + 1; ; limit = end {
			if next < len(earlier) && earlier[next].Start+growth < limit {
				growth += earlier[next].growth()
				end = max(end, earlier[next].End+growth)
				next++
			} else if taken < len(later) && later[taken].Start < limit {
				end = max(end, later[taken].End)
				taken++
			} else {
				break
			}
		}
		sum := Span{Start: from, End: end - growth}
		if taken == 0 {
			sum.New = earlier[next-1].New
		} else {
			sum.New = AppendSplice(nil, current[:end], start, later[:taken])
		}
		merged, later = append(merged, sum), later[taken:]
	}
	return slices.Replace(earlier, first, next, merged...)
}
