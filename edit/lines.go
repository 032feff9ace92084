package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/edit/internal/lines"
	"fsu/edit/internal/view"
	"fsu/internal/text"
)

// Lines replaces whole lines, or deletes them when New is empty.
type Lines struct {
	// First and Last count from 1 and are both included. A Last past the end
	// means the last line.
	First, Last int
	// New gets a final newline if the lines that it replaces had one.
	New string
}

// Spans implements [Edit].
func (l Lines) Spans(old []byte) ([]Span, error) {
	if l.First < 1 || l.Last < l.First {
		return nil, fmt.Errorf("%d-%d is not a range of lines: they count from 1, and the end may not come before the start", l.First, l.Last)
	}
	start := lines.Skip(old, 0, l.First-1)
	if start == len(old) {
		return nil, fmt.Errorf("line %d is past the end of the file, whose line count is %d", l.First, text.CountLines(old))
	}
	s := Span{start, lines.Skip(old, start, l.Last-l.First+1), []byte(l.New)}
	if lines.Complete(old[:s.End]) && !lines.Complete(s.New) {
		s.New = append(s.New, '\n')
	}
	return []Span{NewFitter(old).Fit(s)}, nil
}

// Insert adds lines beside the lines that hold Anchor, which stay as they are.
type Insert struct {
	// Anchor is literal text, found as [Replace] finds Old.
	Anchor string
	New    string
	// Before puts New above the anchor's first line instead of below its last.
	Before bool
	Which  Which
	Scope  Scope
	// These mean what they do in [Replace].
	WholeWord, IgnoreCase, TolerantWhitespace bool
}

// Spans implements [Edit].
func (in Insert) Spans(old []byte) ([]Span, error) {
	if in.New == "" {
		return nil, errors.New("the text to insert is empty")
	}
	if in.Scope.Symbol == "" && view.EndsLinesWithCR(old) {
		// With LF in place of each CR, the offsets are the same.
		in.Anchor = strings.ReplaceAll(string(text.CR.Apply([]byte(in.Anchor))), "\r", "\n")
		in.New = strings.ReplaceAll(string(text.CR.Apply([]byte(in.New))), "\r", "\n")
		spans, err := in.Spans(view.LF(old).Text)
		for i := range spans {
			spans[i].New = text.CR.Apply(spans[i].New)
		}
		return spans, err
	}
	anchor := text.LF.Apply([]byte(in.Anchor))
	search := Replace{Which: in.Which, Scope: in.Scope, WholeWord: in.WholeWord, IgnoreCase: in.IgnoreCase, TolerantWhitespace: in.TolerantWhitespace}
	matches, err := search.find(old, anchor, fitEndings)
	if err != nil {
		return nil, err
	}
	if len(in.New) > MaxSize/len(matches) {
		return nil, ErrTooLarge
	}
	// The new lines stand between two line breaks, as if they followed the anchor's last.
	inserted := slices.Concat([]byte("\n"), bytes.TrimSuffix(text.LF.Apply([]byte(in.New)), []byte("\n")), []byte("\n"))
	matches, spans, neighbours := in.place(old, anchor, matches, inserted)
	if in.TolerantWhitespace {
		for i, inString := range stringLines(in.Scope.Language, old, matches, spans) {
			spans[i].New = reindent(old, Span{matches[i].Start, matches[i].End, inserted}, anchor, inString).New
		}
	}
	for i, s := range spans {
		_, added, _ := bytes.Cut(s.New, []byte("\n"))
		if !lines.Complete(old[:s.Start]) { // the file goes on lacking a final newline
			added = append([]byte("\n"), added[:len(added)-1]...)
		}
		spans[i].New = text.EndingAt(old, neighbours[i]).Apply(text.KeepCRs(added))
	}
	return spans, nil
}

// place keeps one match for a line. For each it returns the span that adds inserted,
// and an offset in the line next to that.
func (in Insert) place(old, anchor []byte, matches []Span, inserted []byte) (kept, spans []Span, neighbours []int) {
	kept, lineEnd := matches[:0], 0
	for _, m := range matches {
		if m.End <= lineEnd {
			continue
		}
		lineEnd = text.LineEnd(old, m.End-1)
		at, neighbour := lineEnd, m.End-1
		if in.Before {
			neighbour = m.Start
			if anchor[0] == '\n' && len(anchor) > 1 { // that newline ends the line above
				neighbour = min(text.LineEnd(old, m.Start), m.End-1)
			}
			at = text.LineStart(old, neighbour)
		}
		kept = append(kept, m)
		spans = append(spans, Span{at, at, inserted})
		neighbours = append(neighbours, neighbour)
	}
	return kept, spans, neighbours
}
