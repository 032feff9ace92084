package replace

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/text"
	"fsu/match"
	"fsu/match/code"
)

// Options say what a pattern and its replacement mean.
type Options struct {
	// Literal, among these, applies to the replacement too.
	match.Options
	// PreserveCase finds every case form of a plain pattern (fooBar, FooBar,
	// FOO_BAR, foo_bar, foo-bar), ignores case in any other, and gives each
	// replacement the form of the text that it replaces.
	PreserveCase bool
	// Filter confines the matches. With a Pattern, that takes the place of the
	// patterns and the other options, and the replacement is code with its holes.
	Filter code.Filter
}

// A Rule is an [edit.Rule] that may also preserve case, or follow the structure of
// source code. It is safe for concurrent use.
type Rule struct {
	*edit.Rule
	casing *casing // nil unless case is preserved
	// addsUnicode is set if the replacement's bytes depend on the encoding.
	addsUnicode bool
	filter      code.Filter
	rewrite     *code.Template // nil unless the filter has a pattern
}

// Compile is [edit.Compile] with the options of a replace.
func Compile(patterns []string, replacement string, opts Options) (*Rule, error) {
	r := &Rule{addsUnicode: utf8.ValidString(replacement) && !text.IsASCII([]byte(replacement))}
	r.filter = opts.Filter
	err := r.filter.Check()
	if err != nil {
		return nil, err
	}
	if pattern := r.filter.Pattern; pattern != nil {
		if opts.PreserveCase {
			return nil, errors.New("a structural replace cannot preserve case")
		}
		if r.rewrite, err = pattern.Template(replacement); err != nil {
			return nil, err
		}
		// The embedded rule only finds the files to parse.
		patterns, replacement, opts.Options = []string{pattern.Regex()}, "", match.Options{Multiline: true}
	}
	// Compiling the patterns as given makes an error quote the user's own text.
	r.Rule, err = edit.Compile(patterns, replacement, opts.Options)
	if err == nil && opts.PreserveCase {
		r.casing = new(casing)
		r.Rule, err = r.casing.compile(patterns, replacement, opts.Options)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// needsWhole reports whether r must see all of a file at once.
func (r *Rule) needsWhole() bool { return r.Pattern().SpansLines() || r.filter.IsSet() }

// compile returns the rule that finds every case form of patterns.
func (c *casing) compile(patterns []string, replacement string, opts match.Options) (*edit.Rule, error) {
	exprs := slices.Clone(patterns)
	for i, p := range patterns {
		if opts.Literal || isPlain(p) {
			exprs[i] = c.forms(string(text.LF.Apply([]byte(p))))
		}
	}
	if opts.Literal {
		replacement = strings.ReplaceAll(string(text.LF.Apply([]byte(replacement))), "$", "$$")
	}
	opts.Literal, opts.Case = false, match.CaseInsensitive
	return edit.Compile(exprs, replacement, opts)
}

// isPlain reports whether pattern matches only its own text.
func isPlain(pattern string) bool { return !strings.ContainsAny(pattern, `\.+*?()|[]{}^$`) }
