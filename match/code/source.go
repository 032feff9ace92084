package code

import (
	"iter"
	"slices"

	"fsu/match"
	"fsu/match/code/internal/lex"
)

// A Source is a text that is parsed only once a question needs that. The zero
// value is ready for Reset, and keeps its buffers. It is for one goroutine.
type Source struct {
	file File
	lang *Language
	text []byte
	// parsed says that file holds all of the text, and not the last of so many sections.
	parsed   bool
	sections int
	err      error
	names    []match.Span
}

// Reset makes text the subject of s. It must not change while s is in use.
func (s *Source) Reset(lang *Language, text []byte) {
	s.lang, s.text, s.parsed, s.sections, s.err = lang, text, false, 0, nil
}

// Err returns why a question since Reset had no full answer, or nil. A nil
// language is ErrUnknownLanguage only if the text had to be parsed.
func (s *Source) Err() error { return s.err }

// File returns the parsed text, or nil after an error.
func (s *Source) File() *File {
	if !s.parsed {
		s.parsed, s.err = true, s.file.Parse(s.lang, s.text)
	}
	if s.err != nil {
		return nil
	}
	return &s.file
}

// Lookup is [File.Lookup], but parses only round the lines that may define the
// symbol. The definitions are good until the next question, and may refuse changes.
func (s *Source) Lookup(symbol string) []*Definition {
	first, last, found := s.mayDefine(SymbolName(symbol))
	if !found || s.around(first, last) == nil {
		return nil
	}
	return s.file.Lookup(symbol)
}

// Enclosing is [File.Enclosing], but parses only round the offset. The definition
// is good until the next question.
func (s *Source) Enclosing(offset int) *Definition {
	if s.around(offset, offset) == nil {
		return nil
	}
	return s.file.Enclosing(offset)
}

// MayDefine reports whether [Language.MayDefine] holds of any line, for a symbol's name.
func (s *Source) MayDefine(symbol string) bool {
	_, _, found := s.mayDefine(SymbolName(symbol))
	return found
}

// mayDefine returns the starts of the first and last lines that may define name.
func (s *Source) mayDefine(name string) (first, last int, found bool) {
	if s.lang == nil || name == "" || lex.WordEnd([]byte(name), 0) < len(name) || s.lang.family == lex.FamilyMarkdown {
		return 0, len(s.text), true
	}
	for at, needle := 0, []byte(name); at < len(s.text); {
		n := match.Index(s.text[at:], needle)
		if n < 0 {
			break
		}
		start := at + match.LastIndex(s.text[at:at+n], '\n') + 1
		at = lex.LineEnd(s.text, at+n)
		if !s.lang.MayDefine(s.text[start:at], name) {
			continue
		}
		if !found {
			first = start
		}
		last, found = start, true
	}
	return first, last, found
}

// Matches yields in order the matches of m that q keeps, which do not overlap. With
// each comes the text in which m found it, for its groups. Of q.Pattern's matches it
// yields the outermost. With a Symbol, the text is parsed only if it may define that.
func (s *Source) Matches(q *Filter, m *match.Matcher) iter.Seq2[[]byte, match.Span] {
	return func(yield func([]byte, match.Span) bool) {
		switch {
		case q.Pattern != nil:
			s.yieldPattern(q.Pattern, yield)
		case q.In == InDefinitions:
			s.yieldNames(q.Symbol, m, yield)
		case s.File() != nil:
			s.yieldRegion(Region(q.In-InCode), m, yield)
		}
	}
}

// Rewrite returns the spans of [Template.Rewrite].
func (s *Source) Rewrite(t *Template) (spans []Span) {
	if s.File() != nil {
		spans, _, s.err = t.Rewrite(&s.file)
	}
	return spans
}

type matchYield = func([]byte, match.Span) bool

func (s *Source) yieldPattern(p *Pattern, yield matchYield) {
	if s.File() == nil {
		return
	}
	var matches []Match
	matches, s.err = p.Find(&s.file)
	done := 0
	for _, m := range matches {
		if m.Start < done {
			continue
		}
		if !yield(s.text, match.Span{Start: m.Start, End: m.End}) {
			return
		}
		done = m.End
	}
}

func (s *Source) yieldNames(symbol string, m *match.Matcher, yield matchYield) {
	names := s.nameSpans(symbol)
	for found := range m.All(s.text) {
		for len(names) > 0 && names[0].End <= found.Start {
			names = names[1:]
		}
		if len(names) == 0 {
			return
		}
		if names[0].Start < max(found.End, found.Start+1) && !yield(s.text, found) {
			return
		}
	}
}

// nameSpans returns in order where the definitions of symbol, or all, have their names.
func (s *Source) nameSpans(symbol string) []match.Span {
	s.names = s.names[:0]
	add := func(d *Definition) {
		s.names = append(s.names, match.Span{Start: d.NameStart, End: d.NameStart + len(d.Name)})
	}
	if symbol != "" {
		for _, d := range s.Lookup(symbol) {
			add(d)
		}
	} else if s.File() != nil {
		defs := s.file.Definitions()
		for i := range defs {
			add(&defs[i])
		}
	}
	slices.SortFunc(s.names, func(a, b match.Span) int { return a.Start - b.Start })
	return s.names
}

func (s *Source) yieldRegion(region Region, m *match.Matcher, yield matchYield) {
	lastEnd := -1
	for at := 0; at <= len(s.text); {
		hay := s.text
		found, ok := m.Find(hay, at)
		if !ok {
			return
		}
		if s.file.RegionAt(found.Start) != region {
			// What the match runs over may hold another that starts in the region.
			at = found.Start + 1
			for at < found.End && s.file.RegionAt(at) != region {
				at++
			}
			continue
		}
		if end := s.regionEnd(region, found); end < found.End {
			// A shorter match may fit, as when .* has run past the end of a comment.
			hay = hay[:end]
			found, ok = m.Find(hay, found.Start)
			if !ok || s.file.RegionAt(found.Start) != region {
				at = end
				continue
			}
		}
		if found.End > lastEnd && !yield(hay, found) {
			return
		}
		lastEnd, at = found.End, max(found.End, found.Start+1)
	}
}

// regionEnd returns how far a match that starts in region may go.
func (s *Source) regionEnd(region Region, found match.Span) int {
	if region == Code {
		return found.End
	}
	end := found.Start
	for at := found.Start; at < found.End; at++ {
		if s.file.RegionAt(at) == region {
			end = at + 1
		} else if s.text[at] > ' ' {
			break
		}
	}
	return end
}
