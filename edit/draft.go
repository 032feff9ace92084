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

	original, text []byte
	spans          []Span
	impact         Impact
}

// NewDraft starts a draft of original, which it never modifies.
func NewDraft(original []byte) *Draft {
	return &Draft{original: original, text: original, impact: Impact{Size: len(original)}}
}

// Text returns the text after the edits so far.
func (d *Draft) Text() []byte { return d.text }

// Spans returns the spans that turn the original into [Draft.Text].
func (d *Draft) Spans() []Span { return d.spans }

// Impact returns how much the edits so far have touched.
func (d *Draft) Impact() Impact { return d.impact }

// Apply makes one edit, or on an error leaves the draft as it was. An edit sees
// the result of those before it, except that [Lines] numbers the lines of the
// original, and fails if they have been changed.
func (d *Draft) Apply(e Edit) error {
	spans, err := d.locate(e)
	if err != nil {
		return err
	}
	if _, exempt := e.(Insert); !exempt && !d.AllowRewrite {
		if err := CheckRewrite(len(d.text), spans); err != nil {
			return err
		}
	}
	d.impact.Add(spans)
	d.spans, d.text = compose(d.spans, d.text, spans), Splice(d.text, spans)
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
		start, end := d.carry(s)
		if now := d.text[start:end]; !bytes.Contains(now, s.New) || len(s.New) == 0 && len(now) > 0 {
			return false
		}
	}
	return true
}

// carry returns the part of the current text that s, a span of the original,
// has become, widened to the changes that overlap it.
func (d *Draft) carry(s Span) (start, end int) {
	before, inside := 0, 0
	for _, done := range d.spans {
		switch {
		case done.End <= s.Start:
			before += done.growth()
		case done.Start < s.End:
			s.Start, s.End = min(s.Start, done.Start), max(s.End, done.End)
			inside += done.growth()
		}
	}
	return s.Start + before, s.End + before + inside
}

// locate returns the spans of e in the current text.
func (d *Draft) locate(e Edit) ([]Span, error) {
	lines, ok := e.(Lines)
	if !ok {
		return e.Spans(d.text)
	}
	spans, err := lines.Spans(d.original)
	if err != nil {
		return nil, err
	}
	s := spans[0]
	if slices.ContainsFunc(d.spans, func(done Span) bool { return done.Start < s.End && done.End > s.Start }) {
		return nil, fmt.Errorf("lines %d-%d overlap an earlier edit (line numbers refer to the original file)", lines.First, lines.Last)
	}
	s.Start, s.End = d.carry(s)
	return []Span{s}, nil
}

// compose returns spans of some text with the effect of first and then second.
// middle is the text between the two, to which second refers.
func compose(first []Span, middle []byte, second []Span) []Span {
	if len(first) == 0 {
		return second
	}
	var out []Span
	grown := 0 // how far middle is ahead of the original, past the spans taken from first
	for len(first)+len(second) > 0 {
		start := len(middle)
		if len(first) > 0 {
			start = first[0].Start + grown
		}
		if len(second) > 0 {
			start = min(start, second[0].Start)
		}
		// Gather the spans of both lists that touch one another.
		from, end, n := start-grown, start, 0
		for {
			if len(first) > 0 && first[0].Start+grown <= end {
				grown += first[0].growth()
				end, first = max(end, first[0].End+grown), first[1:]
			} else if n < len(second) && second[n].Start <= end {
				end, n = max(end, second[n].End), n+1
			} else {
				break
			}
		}
		out = append(out, Span{from, end - grown, Splice(middle[start:end], shift(slices.Clone(second[:n]), -start))})
		second = second[n:]
	}
	return out
}
