package edit

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"fsu/edit/internal/view"
	"fsu/internal/text"
	"fsu/match"
)

// A Rule is a compiled pattern and its replacement. It is safe for concurrent use.
//
// A match stays within a line, unless the options say Multiline, or the pattern spells
// a line break or names an end of the text with \A or \z. Lines match as if they ended
// in LF, and new lines take the ending next to them, unless the pattern looks for a CR.
// A CR with no LF after it ends a line only in a text that holds no LF.
type Rule struct {
	pattern  *match.Pattern
	template *match.Template
	policy   endingPolicy
	// ignoresEndings is set if the matches are the same with any line ending.
	ignoresEndings bool
	// multiline returns the pattern as Multiline would have it, or nil if that is no different.
	multiline func() *match.Pattern
	matchers  sync.Pool
}

// Compile returns the rule that replaces each match of any of patterns. Unless they
// are literal, replacement may name groups as $1 or ${name}, and naming a group that
// does not exist is an error.
func Compile(patterns []string, replacement string, opts match.Options) (*Rule, error) {
	if slices.Contains(patterns, "") {
		return nil, ErrEmptyText
	}
	if opts.NullData {
		return nil, errors.New("lines that end in NUL cannot be replaced: such files are binary")
	}
	r := new(Rule)
	if opts.Literal {
		patterns = r.setLiteral(patterns, replacement)
	} else {
		r.policy = regexEndings(strings.Join(patterns, "|"), replacement)
	}
	var err error
	r.pattern, err = CompilePattern(patterns, opts)
	if err != nil {
		return nil, err
	}
	r.ignoresEndings = opts.Literal && !opts.WholeLine && !r.pattern.SpansLines()
	r.multiline = sync.OnceValue(func() *match.Pattern {
		opts.Multiline = true
		if p, err := match.Compile(patterns, opts); err == nil && p.CanMatchLF() && !r.pattern.CanMatchLF() {
			return p
		}
		return nil
	})
	if opts.Literal {
		return r, nil
	}
	r.template = r.pattern.Template(replacement)
	if err := r.template.Check(); err != nil {
		return nil, err
	}
	return r, nil
}

// setLiteral sets the policy and the template for exact texts, and returns the texts to match.
func (r *Rule) setLiteral(patterns []string, replacement string) []string {
	texts := make([]string, len(patterns))
	r.template = match.LiteralTemplate(string(text.LF.Apply([]byte(replacement))))
	for i, p := range patterns {
		find, _, policy := literalEndings(p, replacement)
		texts[i], r.policy = string(find), max(r.policy, policy)
	}
	if r.policy != fitEndings {
		r.template = match.LiteralTemplate(replacement)
	}
	return texts
}

// CompilePattern compiles patterns as a [Rule] does: to match within a line, unless
// they ask to span lines.
func CompilePattern(patterns []string, opts match.Options) (*match.Pattern, error) {
	if !opts.Multiline {
		opts.StrictBreaks = true // Spelling a line break is then an error.
		p, err := match.Compile(patterns, opts)
		if err == nil && !p.NamesTextStart() && !p.NamesTextEnd() && !choosesLineBreak(patterns, opts) {
			return p, nil
		}
	}
	opts.Multiline = true
	return match.Compile(patterns, opts)
}

// choosesLineBreak reports whether a pattern has a class of nothing but LF and CR.
// The option CRLF makes that an error.
func choosesLineBreak(patterns []string, opts match.Options) bool {
	if !slices.ContainsFunc(patterns, func(p string) bool { return strings.Contains(p, `\n`) }) {
		return false
	}
	opts.CRLF = true
	_, err := match.Compile(patterns, opts)
	return err != nil
}

// Pattern returns what r looks for, in text whose lines end in LF.
func (r *Rule) Pattern() *match.Pattern { return r.pattern }

// Candidates returns a pattern with which a search finds every file that r would change.
func (r *Rule) Candidates() *match.Pattern { return r.pattern.Candidates(r.policy != exactEndings) }

// Template returns r's replacement.
func (r *Rule) Template() *match.Template { return r.template }

// ConfinedToLines reports whether r might match more with the option Multiline.
func (r *Rule) ConfinedToLines() bool { return r.multiline() != nil }

// The new texts of a rule share buffers of up to maxBuffer bytes. Most fit in usualText.
const usualText, maxBuffer = 128, 1 << 20

// maxAdded and maxMatches are variables so that tests can reach them.
var maxAdded, maxMatches = MaxSize, MaxMatches

// AppendSpans appends a span for each match in old, which has no byte order mark.
// Bytes that are not UTF-8 match only patterns for bytes.
func (r *Rule) AppendSpans(spans []Span, old []byte) ([]Span, error) {
	return r.AppendPicked(spans, old, everyMatch)
}

// A Picker yields some of the matches of m in a text, in order and with no overlap.
// With each it gives the text, or the start of it, in which m found that match.
type Picker func(m *match.Matcher, text []byte) iter.Seq2[[]byte, match.Span]

func everyMatch(m *match.Matcher, text []byte) iter.Seq2[[]byte, match.Span] {
	return func(yield func([]byte, match.Span) bool) {
		for found := range m.All(text) {
			if !yield(text, found) {
				return
			}
		}
	}
}

// AppendPicked is AppendSpans for the matches that pick yields. The text that pick
// is given may have LF in place of old's line endings.
func (r *Rule) AppendPicked(spans []Span, old []byte, pick Picker) ([]Span, error) {
	m, ok := r.matchers.Get().(*match.Matcher)
	if !ok {
		m = r.pattern.Matcher()
	}
	defer r.matchers.Put(m)
	v := r.view(old)
	first, added := len(spans), 0
	var buffer []byte
	for hay, found := range pick(m, v.Text) {
		if found.Start == found.End && !r.takesEmptyMatch(v.Text, found.Start) {
			continue
		}
		if cap(buffer) < usualText {
			buffer = make([]byte, 0, min(added, maxBuffer)+2*usualText)
		}
		buffer = r.template.Append(buffer, m, hay, found)
		s := Span{New: slices.Clip(buffer)}
		s.Start, s.End = v.Range(found.Start, found.End)
		buffer = buffer[len(buffer):]
		added += len(s.New)
		switch {
		case added > maxAdded:
			return nil, ErrTooLarge
		case len(spans)-first == maxMatches:
			return nil, ErrTooManyMatches
		}
		spans = append(spans, s)
	}
	r.policy.apply(old, spans[first:])
	return spans, m.Err()
}

func (r *Rule) view(old []byte) *view.View {
	if r.policy == exactEndings || r.ignoresEndings {
		return &view.View{Text: old}
	}
	return view.LF(old)
}

// takesEmptyMatch reports whether new text may go at offset.
func (r *Rule) takesEmptyMatch(hay []byte, offset int) bool {
	if offset == len(hay) {
		// No line follows a final newline, so only \z means that place.
		return len(hay) > 0 && (hay[offset-1] != '\n' || r.pattern.NamesTextEnd())
	}
	start := text.RuneStart(hay, offset)
	_, size := utf8.DecodeRune(hay[start:])
	return offset == start || offset >= start+size
}

// Regex changes the matches of a regular expression, in the syntax of package
// match, as a [Rule] does.
type Regex struct {
	Pattern string
	// Replacement may name groups as $1 or ${name}. A missing group is an error.
	Replacement string
	Which       Which
	Scope       Scope
	WholeWord   bool
	IgnoreCase  bool
	// Multiline lets classes such as \s and [^x] match line breaks.
	Multiline bool

	compiled func() (*Rule, error) // or nil
}

// Reusable returns r made ready for many texts, from any goroutines: it keeps
// the compiled pattern between them. Its fields must then stay as they are.
func (r Regex) Reusable() Regex {
	r.compiled = sync.OnceValues(r.rule) // It is bound to a copy of r, with no compiled.
	return r
}

func (r Regex) rule() (*Rule, error) {
	if r.compiled != nil {
		return r.compiled()
	}
	return Compile([]string{r.Pattern}, r.Replacement, match.Options{WordEnds: r.WholeWord, Case: caseOf(r.IgnoreCase), Multiline: r.Multiline})
}

func caseOf(ignoreCase bool) match.Case {
	if ignoreCase {
		return match.CaseInsensitive
	}
	return match.CaseSensitive
}

// Spans implements [Edit].
func (r Regex) Spans(old []byte) ([]Span, error) {
	rule, err := r.rule()
	if err != nil {
		return nil, err
	}
	within, err := r.Scope.extent(old)
	if err != nil {
		return nil, err
	}
	spans, err := rule.AppendSpans(nil, old)
	if err != nil {
		return nil, err
	}
	spans = within.confine(spans)
	if len(spans) > 0 {
		return r.Which.pick(old, spans)
	}
	miss := r.Scope.notFound(old, within, nil)
	if rule.ConfinedToLines() {
		_, miss.AcrossLines = rule.multiline().Matcher().Find(rule.view(old[within.start:within.end]).Text, 0)
	}
	return nil, miss
}
