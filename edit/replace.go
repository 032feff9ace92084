package edit

import (
	"bytes"
	"slices"

	"fsu/edit/internal/lines"
	"fsu/edit/internal/view"
	"fsu/internal/text"
	"fsu/match"
)

// Replace changes literal text. LF and CRLF match each other, and new lines
// take the ending next to them, unless Old and New differ in nothing but line
// endings or Old ends in a CR: then they mean their bytes.
type Replace struct {
	Old, New string
	Which    Which
	Scope    Scope
	// WholeWord skips matches that start or end inside a word.
	WholeWord bool
	// IgnoreCase matches letters of either case.
	IgnoreCase bool
	// TolerantWhitespace overlooks differences in indentation, in trailing
	// blanks and in the length of a run of blanks. New is then indented as the
	// file is, except within a string of the Scope's language.
	TolerantWhitespace bool
	// KeepLineBreak keeps the newline that ends Old when New lacks one and
	// more text follows, so that two lines are not joined by an oversight.
	KeepLineBreak bool
}

// Spans implements [Edit].
func (r Replace) Spans(old []byte) ([]Span, error) {
	want, now, policy := literalEndings(r.Old, r.New)
	spans, err := r.find(old, want, policy)
	if err != nil {
		return nil, err
	}
	if len(now) > MaxSize/len(spans) {
		return nil, ErrTooLarge
	}
	for i := range spans {
		spans[i].New = now
	}
	if policy == fitEndings && r.TolerantWhitespace {
		for i, inString := range stringLines(r.Scope.Language, old, spans, spans) {
			spans[i] = reindent(old, spans[i], want, inString)
		}
	}
	for i := range spans {
		s := &spans[i]
		if policy == fitEndings && r.KeepLineBreak && s.End < len(old) && dropsLineBreak(want, now) {
			s.New = append(bytes.Clone(s.New), '\n')
		}
	}
	policy.apply(old, spans)
	return spans, nil
}

// dropsLineBreak reports whether now lacks the newline that ends want, and
// removing that newline is not the whole purpose.
func dropsLineBreak(want, now []byte) bool {
	line, ok := bytes.CutSuffix(want, []byte("\n"))
	return ok && len(line) > 0 && !lines.Complete(now) && !bytes.Equal(line, now)
}

// find returns the chosen matches of want, with no new text yet.
func (r Replace) find(old, want []byte, policy endingPolicy) ([]Span, error) {
	if len(want) == 0 {
		return nil, ErrEmptyText
	}
	within, err := r.Scope.extent(old)
	if err != nil {
		return nil, err
	}
	v := &view.View{Text: old}
	if policy != exactEndings && bytes.IndexByte(want, '\n') >= 0 {
		from, to := r.region(old, want)
		v = view.LFPart(old, from, to)
	}
	matches, err := r.matches(v, want, within)
	if err == nil && r.TolerantWhitespace && policy == fitEndings {
		matches, err = r.looseMatches(old, want, within, matches)
	}
	if err != nil {
		return nil, err
	}
	if len(matches) == 0 {
		return nil, r.Scope.notFound(old, within, want)
	}
	return r.Which.pick(old, matches)
}

// region returns a run of whole lines that holds every match of want, whatever its line
// endings and blanks. Viewing only those makes many edits of a large text 20 times as fast.
func (r Replace) region(old, want []byte) (from, to int) {
	words := bytes.Fields(want)
	if r.IgnoreCase || len(words) == 0 {
		return 0, len(old)
	}
	longest := slices.MaxFunc(words, func(a, b []byte) int { return len(a) - len(b) })
	first := match.Index(old, longest)
	if first < 0 {
		return 0, 0
	}
	end := 0 // of the last line that holds the word
	for next := first; next >= 0; next = match.Index(old[end:], longest) {
		end = text.LineEnd(old, end+next)
	}
	breaks := match.Count(want, '\n')
	return lines.Back(old, text.LineStart(old, first), breaks), lines.Skip(old, end, breaks)
}

// matches returns each place of want in v, within an extent. When there must be only
// one, it includes a second that overlaps the first, which makes want ambiguous too.
func (r Replace) matches(v *view.View, want []byte, within extent) ([]Span, error) {
	next, err := r.finder(v.Text, want)
	if err != nil {
		return nil, err
	}
	var found []Span
	for m, ok := next(0); ok; {
		if len(found) == MaxMatches {
			return nil, ErrTooManyMatches
		}
		start, end := v.Range(m.Start, m.End)
		if end > within.end {
			break
		}
		if start < within.start {
			m, ok = next(m.Start + 1)
			continue
		}
		found = append(found, Span{Start: start, End: end})
		first := m
		m, ok = next(m.End)
		if !ok && len(found) == 1 && r.Which == (Which{}) {
			m, ok = next(first.Start + 1)
		}
	}
	return found, nil
}

// finder returns a function that finds the first want at or after an offset.
func (r Replace) finder(hay, want []byte) (func(at int) (match.Span, bool), error) {
	if !r.WholeWord && !r.IgnoreCase {
		return func(at int) (match.Span, bool) {
			i := match.Index(hay[at:], want)
			return match.Span{Start: at + i, End: at + i + len(want)}, i >= 0
		}, nil
	}
	pattern, err := match.Compile([]string{string(want)}, match.Options{Literal: true, Multiline: true, WordEnds: r.WholeWord, Case: caseOf(r.IgnoreCase)})
	if err != nil {
		return nil, err
	}
	m := pattern.Matcher()
	return func(at int) (match.Span, bool) { return m.Find(hay, at) }, nil
}
