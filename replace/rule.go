package replace

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/regexsrc"
	"fsu/internal/text"
	"fsu/match"
)

// Options say what a pattern and its replacement mean.
type Options struct {
	// Literal, among these, applies to the replacement too.
	match.Options
	// PreserveCase finds every case form of a plain pattern (fooBar, FooBar,
	// FOO_BAR, foo_bar, foo-bar), ignores case in any other, and gives each
	// replacement the form of the text that it replaces.
	PreserveCase bool
	// AnyEnding lets a line break in a pattern match both LF and CRLF.
	AnyEnding bool
}

// A Rule says what to find and what to put in its place. It is immutable, and
// safe for concurrent use.
type Rule struct {
	pattern  *match.Pattern
	template *match.Template
	literal  bool
	casing   *casing // nil unless case is preserved
	// exactEndings is set for a rule that is about line endings. Any other
	// leaves each file with the endings that it has.
	exactEndings bool
	// addsUnicode is set if the replacement's bytes depend on the encoding.
	addsUnicode bool
}

// Compile returns the rule that replaces each match of any of patterns. Unless
// they are literal, replacement may name groups as $1 or ${name}, and naming a
// group that does not exist is an error.
func Compile(patterns []string, replacement string, opts Options) (*Rule, error) {
	if slices.Contains(patterns, "") {
		return nil, edit.ErrEmptyText
	}
	if opts.NullData {
		return nil, errors.New("lines that end in NUL cannot be replaced: such files are binary")
	}
	r := &Rule{literal: opts.Literal, addsUnicode: utf8.ValidString(replacement) && !text.IsASCII([]byte(replacement))}
	r.exactEndings = slices.ContainsFunc(patterns, func(p string) bool { return aboutEndings(p, replacement, opts) })
	if opts.PreserveCase {
		r.casing = new(casing)
	}
	var err error
	if r.pattern, err = r.compile(patterns, opts); err != nil {
		return nil, err
	}
	if opts.Literal {
		r.template = match.LiteralTemplate(replacement)
		return r, nil
	}
	r.template = r.pattern.Template(replacement)
	if err := r.template.Check(); err != nil {
		return nil, err
	}
	return r, nil
}

// Pattern returns what r looks for.
func (r *Rule) Pattern() *match.Pattern { return r.pattern }

// Template returns r's replacement, as it is before [Rule.Recase].
func (r *Rule) Template() *match.Template { return r.template }

func (r *Rule) compile(patterns []string, opts Options) (*match.Pattern, error) {
	if opts.PreserveCase {
		opts.Case = match.CaseInsensitive
	}
	// Compiling the patterns as given makes an error quote the user's own text.
	asGiven, err := match.Compile(patterns, opts.Options)
	// Widening also keeps a change of LF to CRLF from doubling the CRs that are there.
	seeksCR := r.exactEndings && slices.ContainsFunc(patterns, func(p string) bool {
		return strings.Contains(p, "\r") || !opts.Literal && edit.SpellsCR(p, "")
	})
	widen := opts.AnyEnding && opts.Multiline && !seeksCR
	if err != nil || !widen && !opts.PreserveCase {
		return asGiven, err
	}
	exprs := slices.Clone(patterns)
	for i, p := range patterns {
		if widen && opts.Literal {
			p = string(text.LF.Apply([]byte(p)))
		}
		if opts.PreserveCase && (opts.Literal || isPlain(p)) {
			exprs[i] = r.casing.forms(p)
		} else if opts.Literal {
			exprs[i] = match.Quote(p)
		}
		if widen {
			exprs[i] = regexsrc.AnyLineBreak(exprs[i])
		}
	}
	opts.Literal = false
	return match.Compile(exprs, opts.Options)
}

// isPlain reports whether pattern matches only its own text.
func isPlain(pattern string) bool { return !strings.ContainsAny(pattern, `\.+*?()|[]{}^$`) }
