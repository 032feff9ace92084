package edit

import (
	"bytes"
	"errors"
	"fmt"

	"fsu/match"
)

// Draft applies edits one after another, and keeps their sum as spans of the
// original text.
type Draft struct {
	// AllowRewrite turns off the guard described at [RewriteError].
	AllowRewrite bool

	original []byte
	text     *pages
	// pending is the last edit, until something needs the text that it leaves.
	pending []Span
	changes changes
	impact  Impact
	// lineStarts has the offset of every linesPerStart'th line of the original, as far as needed.
	lineStarts []int
}

const linesPerStart = 64

// NewDraft starts a draft of original, which it never modifies.
func NewDraft(original []byte) *Draft {
	return &Draft{original: original, text: newPages(original), impact: Impact{Size: len(original)}, lineStarts: []int{0}}
}

func (d *Draft) current() *pages {
	if d.pending != nil {
		d.text.splice(d.pending)
		d.pending = nil
	}
	return d.text
}

// Text returns the text after the edits so far.
func (d *Draft) Text() []byte { return d.current().bytes() }

// Len returns the length of [Draft.Text], without putting that together.
func (d *Draft) Len() int { return d.current().size }

// Spans returns the spans that turn the original into [Draft.Text]. They must not be
// changed, and are valid until the next edit.
func (d *Draft) Spans() []Span { return d.changes.spans() }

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
		if err := checkRewrite(d.current().size, spans); err != nil {
			return err
		}
	}
	d.impact.Add(spans)
	d.changes.add(spans, d.current())
	d.pending = spans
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
		start, end, _ := d.changes.carry(s)
		if now := d.current().slice(start, end); !bytes.Contains(now, s.New) || len(s.New) == 0 && len(now) > 0 {
			return false
		}
	}
	return true
}

// locate returns the spans of e in the current text.
func (d *Draft) locate(e Edit) ([]Span, error) {
	var search Replace
	switch e := e.(type) {
	case Lines:
		return d.locateLines(e)
	case CurrentLines:
		return d.locateCurrentLines(e.Lines)
	case Replace:
		search = e
	case Insert:
		search = e.search()
	}
	if start, end := d.current().around(search.clues([]byte(search.Old))); end-start < d.current().size {
		// An error would count lines from the wrong place, and miss what is nearly right.
		if spans, err := e.Spans(d.current().slice(start, end)); err == nil {
			return shift(spans, start), nil
		}
	}
	return e.Spans(d.Text())
}

// CurrentLines is [Lines] that in a draft too numbers the lines as they now are.
type CurrentLines struct{ Lines }

// locateCurrentLines looks only at the pages that hold the lines, and one to each side.
func (d *Draft) locateCurrentLines(lines Lines) ([]Span, error) {
	start, end, above := 0, 0, 0
	list, passed := d.current().list, 0
	for i := 0; i < len(list) && passed < lines.Last; i++ {
		n := match.Count(list[i].text, '\n')
		if n > 0 && passed+n < lines.First { // A last line with no ending takes that of the one above.
			start, above = list[i].start, passed
		}
		end, passed = list[min(i+1, len(list)-1)].end(), passed+n
	}
	if spans, err := lines.spansFrom(d.current().slice(start, end), 0, above); err == nil {
		return shift(spans, start), nil
	}
	return lines.Spans(d.Text())
}

func (d *Draft) locateLines(lines Lines) ([]Span, error) {
	known := max(lines.First-1, 0) / linesPerStart
	for last := len(d.lineStarts) - 1; last < known && d.lineStarts[last] < len(d.original); last++ {
		d.lineStarts = append(d.lineStarts, skipLines(d.original, d.lineStarts[last], linesPerStart))
	}
	known = min(known, len(d.lineStarts)-1)
	spans, err := lines.spansFrom(d.original, d.lineStarts[known], known*linesPerStart)
	if err != nil {
		return nil, err
	}
	start, end, overlaps := d.changes.carry(spans[0])
	if overlaps {
		return nil, fmt.Errorf("lines %d-%d overlap an earlier edit (line numbers refer to the original file)", lines.First, lines.Last)
	}
	return []Span{{start, end, spans[0].New}}, nil
}
