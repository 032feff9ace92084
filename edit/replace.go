package edit

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
	"fsu/match"
)

// Replace changes literal text. LF and CRLF match each other, and new lines
// take the ending next to them, unless Old and New differ in nothing but line
// endings: then both mean exactly their bytes.
type Replace struct {
	Old, New string
	Which    Which
	// WholeWord skips matches that have a word character on either side.
	WholeWord bool
	// IgnoreCase matches letters of either case.
	IgnoreCase bool
	// TolerantWhitespace overlooks differences in indentation, in trailing
	// blanks and in the length of a run of blanks. New is then indented as the
	// file is.
	TolerantWhitespace bool
	// KeepLineBreak keeps the newline that ends Old when New lacks one and
	// more text follows, so that two lines are not joined by an oversight.
	KeepLineBreak bool
}

// Spans implements [Edit].
func (r Replace) Spans(old []byte) ([]Span, error) {
	want, now := text.LF.Apply([]byte(r.Old)), text.LF.Apply([]byte(r.New))
	endingsOnly := r.Old != r.New && bytes.Equal(want, now)
	if endingsOnly {
		want, now = []byte(r.Old), []byte(r.New)
	}
	spans, err := r.find(old, want, endingsOnly)
	if err != nil {
		return nil, err
	}
	if len(now) > MaxSize/len(spans) {
		return nil, ErrTooLarge
	}
	// Text within one line is the same everywhere, and cannot split a line ending.
	asGiven := endingsOnly || !r.TolerantWhitespace && !bytes.ContainsAny(want, "\r\n") && !bytes.ContainsAny(now, "\r\n")
	fitter := NewFitter(old)
	for i := range spans {
		if spans[i].New = now; asGiven {
			continue
		}
		s := spans[i]
		if r.TolerantWhitespace {
			s = reindent(old, s, want)
		}
		if r.KeepLineBreak && s.End < len(old) && dropsLineBreak(want, now) {
			s.New = append(bytes.Clone(s.New), '\n')
		}
		spans[i] = fitter.fitLF(s)
	}
	return spans, nil
}

// dropsLineBreak reports whether now lacks the newline that ends want, and
// removing that newline is not the whole purpose.
func dropsLineBreak(want, now []byte) bool {
	line, ok := bytes.CutSuffix(want, []byte("\n"))
	return ok && len(line) > 0 && !lines.Complete(now) && !bytes.Equal(line, now)
}

// find returns the chosen matches of want, with no new text yet.
func (r Replace) find(old, want []byte, exactEndings bool) ([]Span, error) {
	if len(want) == 0 {
		return nil, ErrEmptyText
	}
	v := &view{text: old}
	if !exactEndings && bytes.IndexByte(want, '\n') >= 0 {
		v = lfView(old, r.clues(want))
	}
	matches, err := r.matches(v, want)
	if err == nil && r.TolerantWhitespace && !exactEndings {
		matches, err = r.looseMatches(old, want, matches)
	}
	if err != nil {
		return nil, err
	}
	if len(matches) == 0 {
		return nil, &NotFoundError{sync.OnceValue(func() *NearMiss { return findNearMiss(old, want) })}
	}
	return r.Which.pick(old, matches)
}

// matches returns each place of want in v. When there must be only one, it
// includes a second that overlaps the first: that is as ambiguous as any other.
func (r Replace) matches(v *view, want []byte) ([]Span, error) {
	next, err := r.finder(v.text, want)
	if err != nil {
		return nil, err
	}
	var found []Span
	if len(want) == 1 { // Counting is quick, and such matches are many.
		found = make([]Span, 0, min(match.Count(v.text, want[0]), MaxMatches))
	}
	for m, ok := next(0); ok; {
		if len(found) == MaxMatches {
			return nil, ErrTooManyMatches
		}
		found = appendMatch(found, v.span(m.Start, m.End), len(v.text))
		first := m
		if m, ok = next(m.End); !ok && len(found) == 1 && r.Which == (Which{}) {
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
	pattern, err := compile(string(want), match.Options{Literal: true, Word: r.WholeWord}, r.IgnoreCase)
	if err != nil {
		return nil, err
	}
	m := pattern.Matcher()
	return func(at int) (match.Span, bool) { return m.Find(hay, at) }, nil
}

func compile(pattern string, opts match.Options, ignoreCase bool) (*match.Pattern, error) {
	opts.Multiline = true
	if ignoreCase {
		opts.Case = match.CaseInsensitive
	}
	return match.Compile([]string{pattern}, opts)
}

// Regex changes the matches of a regular expression, in the syntax of package
// match. A match may span lines, ^ and $ match at the ends of each, and \n
// matches CRLF too, unless the pattern or the replacement spells a CR.
type Regex struct {
	Pattern string
	// Replacement may name groups as $1 or ${name}. A missing group is an error.
	Replacement string
	Which       Which
	WholeWord   bool
	IgnoreCase  bool

	matchers *sync.Pool // of *regexMatcher, or nil
}

// Reusable returns r made ready for many texts, from any goroutines: it keeps
// the compiled pattern between them. Its fields must then stay as they are.
func (r Regex) Reusable() Regex {
	r.matchers = new(sync.Pool)
	return r
}

type regexMatcher struct {
	*match.Matcher
	template *match.Template
}

func (r Regex) matcher() (*regexMatcher, error) {
	if r.matchers != nil {
		if m, ok := r.matchers.Get().(*regexMatcher); ok {
			return m, nil
		}
	}
	pattern, err := compile(r.Pattern, match.Options{Word: r.WholeWord}, r.IgnoreCase)
	if err != nil {
		return nil, err
	}
	m := &regexMatcher{pattern.Matcher(), pattern.Template(r.Replacement)}
	return m, m.template.Check()
}

// The new texts of a Regex share arrays of up to maxArena bytes. Most fit in arenaRoom.
const arenaRoom, maxArena = 128, 1 << 20

// Spans implements [Edit].
func (r Regex) Spans(old []byte) ([]Span, error) {
	if r.Pattern == "" {
		return nil, ErrEmptyText
	}
	m, err := r.matcher()
	if err != nil {
		return nil, err
	}
	if r.matchers != nil {
		defer r.matchers.Put(m)
	}
	v, fit := &view{text: old}, func(s Span) Span { return s }
	if !SpellsCR(r.Pattern, r.Replacement) {
		v, fit = lfView(old, clues{}), NewFitter(old).fitLF
	}
	var spans []Span
	var arena []byte
	added := 0
	for found := range m.All(v.text) {
		// No line follows a final newline, so only \z means that place.
		if found.Start == len(v.text) && found.Start > 0 && lines.Complete(v.text) && !strings.Contains(r.Pattern, `\z`) {
			break
		}
		// An empty match can fall between the bytes of one character.
		if text.RuneStart(v.text, found.Start) != found.Start || text.RuneStart(v.text, found.End) != found.End {
			continue
		}
		s := v.span(found.Start, found.End)
		if cap(arena) < arenaRoom {
			arena = make([]byte, 0, min(added, maxArena)+2*arenaRoom)
		}
		arena = m.template.Append(arena, m.Matcher, v.text, found)
		s.New, arena = slices.Clip(arena), arena[len(arena):]
		if added += len(s.New); added > MaxSize {
			return nil, ErrTooLarge
		}
		if len(spans) == MaxMatches {
			return nil, ErrTooManyMatches
		}
		spans = appendMatch(spans, fit(s), len(old))
	}
	if len(spans) == 0 {
		return nil, &NotFoundError{}
	}
	return r.Which.pick(old, spans)
}

// SpellsCR reports whether a regex or its replacement deals with carriage
// returns itself, so that line endings should be left to it.
func SpellsCR(pattern, replacement string) bool {
	pattern = strings.ReplaceAll(pattern, `\\`, "")
	// An optional CR, or one that a class excludes, only allows for CRLF.
	for _, idiom := range []string{`\r?\n`, `[^\r\n]`, `[^\n\r]`} {
		pattern = strings.ReplaceAll(pattern, idiom, "")
	}
	spellings := []string{"\r", `\r`, `\x0d`, `\x0D`, `\x{d}`, `\x{D}`, `\x{0d}`, `\x{0D}`, `\u000d`, `\u000D`}
	return strings.Contains(replacement, "\r") || slices.ContainsFunc(spellings, func(cr string) bool { return strings.Contains(pattern, cr) })
}
