package replace

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"fsu/edit"
	"fsu/internal/text"
	"fsu/match"
	"fsu/match/code"
)

// A finder applies a rule to the blocks of one file after another. It is for one goroutine.
type finder struct {
	rule     *Rule
	maxLines int64

	lines int64 // with a match, in this file so far
	spans []edit.Span
	// The language of the file, and its structure, are for a rule with a filter.
	lang   *code.Language
	source code.Source
}

// find returns the spans that change block, the next whole lines of a file, and
// the number of matches that would change nothing. The spans last until the next call.
func (f *finder) find(block []byte) (spans []edit.Span, unchanged int, err error) {
	f.spans, err = f.appendSpans(f.spans[:0], block)
	if err != nil {
		return nil, 0, err
	}
	spans = f.withinMaxLines(block, f.spans)
	if f.rule.casing != nil {
		for i, s := range spans {
			spans[i].New = f.rule.casing.recase(block, match.Span{Start: s.Start, End: s.End}, s.New)
		}
	}
	matches := len(spans)
	spans = slices.DeleteFunc(spans, func(s edit.Span) bool { return bytes.Equal(s.New, block[s.Start:s.End]) })
	return spans, matches - len(spans), nil
}

func (f *finder) appendSpans(spans []edit.Span, block []byte) ([]edit.Span, error) {
	switch {
	case f.rule.rewrite != nil:
		f.source.Reset(f.lang, block)
		for _, s := range f.source.Rewrite(f.rule.rewrite) {
			spans = append(spans, edit.Span(s))
		}
		return spans, f.source.Err()
	case f.rule.filter.IsSet():
		spans, err := f.rule.AppendPicked(spans, block, f.filtered)
		return spans, cmp.Or(err, f.source.Err())
	}
	return f.rule.AppendSpans(spans, block)
}

func (f *finder) filtered(m *match.Matcher, text []byte) iter.Seq2[[]byte, match.Span] {
	f.source.Reset(f.lang, text)
	return f.source.Matches(&f.rule.filter, m)
}

// withinMaxLines drops the spans that a search with the same MaxCount would not show.
// A search counts lines or, if the pattern spans lines, matches. It shows all the
// matches of its last line.
func (f *finder) withinMaxLines(block []byte, spans []edit.Span) []edit.Span {
	if f.maxLines <= 0 {
		return spans
	}
	lineEnd := 0
	for i, s := range spans {
		startsLine := s.Start >= lineEnd && (i == 0 || s.Start < len(block))
		if startsLine && f.lines >= f.maxLines {
			return spans[:i]
		}
		if startsLine || f.rule.Pattern().SpansLines() {
			f.lines++
		}
		if last := max(s.Start, s.End-1); last >= lineEnd {
			lineEnd = text.LineEnd(block, last)
		}
	}
	return spans
}
