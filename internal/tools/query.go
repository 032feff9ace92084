package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/regexsrc"
	"fsu/match"
)

// A query is a search pattern, and how it is to be read.
type query struct {
	text string
	// literal is nil if the caller did not say whether text is a regex.
	literal                          *bool
	ignoreCase, wholeWord, multiline bool
}

// A reading is a compiled query.
type reading struct {
	// pattern finds every hit, in one pass.
	pattern *match.Pattern
	// exact and regex are set if a hit may be either, and tell the two apart.
	exact, regex *match.Pattern
	// whyExact is set if the text had to be taken as exact, and says why.
	whyExact string
}

// compile reads q as its caller said or, if they did not, in each way that
// makes sense, so that a wrong guess can never give a false "no matches".
func (q query) compile() (*reading, error) {
	if q.literal != nil && !*q.literal {
		pattern, err := q.compileRegex()
		if err != nil {
			return nil, fmt.Errorf("%s\nFor exact text, pass literal:true", withoutFlagAdvice(err.Error()))
		}
		return &reading{pattern: pattern}, nil
	}
	exact, err := q.compileExact()
	if err != nil || q.literal != nil || !strings.ContainsAny(q.text, `\.+*?()|[]{}^$`) {
		return &reading{pattern: exact}, err
	}
	regex, err := q.compileRegex()
	if fault, ok := errors.AsType[*match.Error](err); ok {
		return &reading{pattern: exact, whyExact: fmt.Sprintf("it is not a valid regex (%.150s)", withoutFlagAdvice(fault.Reason))}, nil
	} else if err != nil {
		return nil, err
	}
	if hasEmptyBranch(q.text) {
		return &reading{pattern: exact, whyExact: "it holds an empty group or alternative"}, nil
	}
	both := &reading{pattern: regex, exact: exact, regex: regex}
	if !q.regexCoversExact(regex) {
		both.pattern, err = match.Compile([]string{q.exactSource(), q.regexSource(regex.Options().Multiline)}, regex.Options())
	}
	return both, err
}

// withoutFlagAdvice drops what a pattern's error says of a flag that only fsu-grep has.
func withoutFlagAdvice(reason string) string {
	return strings.TrimSuffix(reason, " without backtracking (-P)")
}

func (q query) options() match.Options {
	opts := match.Options{CRLF: true, LoneCR: true, StrictBreaks: true, Word: q.wholeWord, Multiline: q.multiline || strings.Contains(q.text, "\n")}
	if q.ignoreCase {
		opts.Case = match.CaseInsensitive
	}
	return opts
}

func (q query) compileExact() (*match.Pattern, error) {
	opts := q.options()
	opts.Multiline = strings.ContainsAny(q.text, "\r\n")
	return match.Compile([]string{q.exactSource()}, opts)
}

func (q query) compileRegex() (*match.Pattern, error) {
	opts := q.options()
	pattern, err := match.Compile([]string{q.text}, opts)
	if err != nil && !opts.Multiline {
		// Spelling a line break as \n is an error only while matches stay within a line.
		opts.Multiline = true
		pattern, err = match.Compile([]string{q.text}, opts)
	}
	if source := q.regexSource(opts.Multiline); err == nil && source != q.text {
		return match.Compile([]string{source}, opts)
	}
	return pattern, err
}

// exactSource returns a regex for the exact text, with either kind of line break.
func (q query) exactSource() string {
	lines := strings.Split(strings.ReplaceAll(q.text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = match.Quote(line)
	}
	return strings.Join(lines, `\r?\n`)
}

func (q query) regexSource(multiline bool) string {
	if multiline {
		return regexsrc.AnyLineBreak(q.text)
	}
	return q.text
}

var assertions = []string{"^", "$", `\b`, `\B`, `\A`, `\z`, `\<`, `\>`}

// regexCoversExact reports whether regex is sure to match wherever the exact
// text occurs, as a.b does. Searching for it alone is then enough, and faster.
func (q query) regexCoversExact(regex *match.Pattern) bool {
	if q.wholeWord || regex.Options().Multiline || strings.Contains(q.text, "(?") {
		return false
	}
	for rest := q.text; rest != ""; {
		var token string
		// What an assertion says of the text alone need not hold in its context.
		if token, rest = regexsrc.NextToken(rest); slices.Contains(assertions, token) {
			return false
		}
	}
	_, found := regex.Matcher().Find([]byte(q.text), 0)
	return found
}

// hasEmptyBranch reports whether a regex holds an empty group or alternative,
// which is a sign of code such as f() or a || b.
func hasEmptyBranch(regex string) bool {
	empty := true
	for regex != "" {
		var token string
		if token, regex = regexsrc.NextToken(regex); empty && (token == "|" || token == ")") {
			return true
		}
		empty = token == "|" || token == "(" || token == "(?:"
	}
	return empty
}
