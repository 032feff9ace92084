package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/match"
)

// A Query is a search pattern, and how it is to be read.
type Query struct {
	Text string
	// Literal is nil if the caller did not say whether text is a regex.
	Literal                          *bool
	IgnoreCase, WholeWord, Multiline bool
}

// A CompiledQuery is a compiled query.
type CompiledQuery struct {
	// Pattern finds every hit, in one pass.
	Pattern *match.Pattern
	// Exact and Regex are set if a hit may be either, and tell the two apart.
	Exact, Regex *match.Pattern
	// WhyExact is set if the text had to be taken as exact, and says why.
	WhyExact string
}

// Compile reads q as its caller said or, if they did not, in each way that
// makes sense, so that a wrong guess can never give a false "no matches".
func (q Query) Compile() (*CompiledQuery, error) {
	if q.Literal != nil && !*q.Literal {
		pattern, err := q.compileRegex()
		if err != nil {
			return nil, fmt.Errorf("%s\nFor exact text, pass literal:true", withoutFlagAdvice(err.Error()))
		}
		return &CompiledQuery{Pattern: pattern}, nil
	}
	exact, err := q.compileExact()
	if err != nil || q.Literal != nil || !strings.ContainsAny(q.Text, `\.+*?()|[]{}^$`) {
		return &CompiledQuery{Pattern: exact}, err
	}
	regex, err := q.compileRegex()
	if fault, ok := errors.AsType[*match.Error](err); ok {
		return &CompiledQuery{Pattern: exact, WhyExact: fmt.Sprintf("it is not a valid regex (%.150s)", withoutFlagAdvice(fault.Reason))}, nil
	} else if err != nil {
		return nil, err
	}
	if hasEmptyBranch(q.Text) {
		return &CompiledQuery{Pattern: exact, WhyExact: "it holds an empty group or alternative"}, nil
	}
	both := &CompiledQuery{Pattern: regex, Exact: exact, Regex: regex}
	if !q.regexCoversExact(regex) {
		both.Pattern, err = match.Compile([]string{q.exactSource(), q.Text}, regex.Options())
	}
	return both, err
}

// withoutFlagAdvice drops what a pattern's error says of a flag that only fsu-grep has.
func withoutFlagAdvice(reason string) string {
	return strings.TrimSuffix(reason, " without backtracking (-P)")
}

func (q Query) options() match.Options {
	opts := match.Options{CRLF: true, LoneCR: true, StrictBreaks: true, Word: q.WholeWord, Multiline: q.Multiline || strings.Contains(q.Text, "\n")}
	if q.IgnoreCase {
		opts.Case = match.CaseInsensitive
	}
	return opts
}

func (q Query) compileExact() (*match.Pattern, error) {
	opts := q.options()
	opts.Multiline = strings.ContainsAny(q.Text, "\r\n")
	return match.Compile([]string{q.exactSource()}, opts)
}

func (q Query) compileRegex() (*match.Pattern, error) {
	opts := q.options()
	pattern, err := match.Compile([]string{q.Text}, opts)
	// As in a change, a match may span lines if the pattern names an end of the file, or
	// spells a line break, which is an error only while matches stay within a line.
	if !opts.Multiline && (err != nil || pattern.NamesTextStart() || pattern.NamesTextEnd()) {
		opts.Multiline = true
		pattern, err = match.Compile([]string{q.Text}, opts)
	}
	return pattern, err
}

// exactSource returns a regex for the exact text. Its line breaks are LF, which also matches CRLF.
func (q Query) exactSource() string { return match.Quote(strings.ReplaceAll(q.Text, "\r\n", "\n")) }

var assertions = []string{"^", "$", `\b`, `\B`, `\A`, `\z`, `\<`, `\>`}

// regexCoversExact reports whether regex is sure to match wherever the exact
// text occurs, as a.b does. Searching for it alone is then enough, and faster.
func (q Query) regexCoversExact(regex *match.Pattern) bool {
	if q.WholeWord || regex.Options().Multiline || strings.Contains(q.Text, "(?") {
		return false
	}
	for rest := q.Text; rest != ""; {
		var token string
		// What an assertion says of the text alone need not hold in its context.
		token, rest = nextToken(rest)
		if slices.Contains(assertions, token) {
			return false
		}
	}
	_, found := regex.Matcher().Find([]byte(q.Text), 0)
	return found
}

// hasEmptyBranch reports whether a regex holds an empty group or alternative,
// which is a sign of code such as f() or a || b.
func hasEmptyBranch(regex string) bool {
	empty := true
	for regex != "" {
		var token string
		token, regex = nextToken(regex)
		if empty && (token == "|" || token == ")") {
			return true
		}
		empty = token == "|" || token == "(" || token == "(?:"
	}
	return empty
}

// nextToken cuts an escape, a class, a CRLF, "(?:" or one byte off a regex.
func nextToken(regex string) (token, rest string) {
	n := 1
	switch {
	case regex[0] == '\\' || strings.HasPrefix(regex, "\r\n"):
		n = min(2, len(regex))
	case strings.HasPrefix(regex, "(?:"):
		n = 3
	case regex[0] == '[':
		n = classLength(regex)
	}
	return regex[:n], regex[n:]
}

// classLength returns the length of the class, which may nest, that starts regex.
func classLength(regex string) int {
	depth := 0
	for i := 0; i < len(regex); i++ {
		switch regex[i] {
		case '\\':
			i++
		case '[':
			depth++
			// A bracket that comes first in a class stands for itself.
			rest := strings.TrimPrefix(strings.TrimPrefix(regex[i+1:], "^"), "]")
			i = len(regex) - len(rest) - 1
		case ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(regex)
}
