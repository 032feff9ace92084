package core

import (
	"errors"
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/match"
	"fsu/match/code"
)

// A Query is a search pattern, and how it is to be read.
type Query struct {
	Text string
	// Literal is nil if the caller did not say whether Text is a regex.
	Literal                          *bool
	IgnoreCase, WholeWord, Multiline bool
	Structure
}

// A CompiledQuery is a query that is ready to search with.
type CompiledQuery struct {
	Query
	// Pattern finds every hit, in one pass.
	Pattern *match.Pattern
	// Filter picks among those hits or, for a structural query, takes their place.
	Filter code.Filter
	// WhyExact is set if the text had to be taken as exact, and says why.
	WhyExact string
	// exact and regex are set if a hit may be either, and tell the two apart.
	exact, regex *match.Pattern
}

// A RegexError says why a query that has to be a regex is not one.
type RegexError string

func (e RegexError) Error() string { return string(e) }

// Compile reads q as its caller said or, if they did not, in each way that
// makes sense, so that a wrong guess can never give a false "no matches".
func (q Query) Compile() (c *CompiledQuery, err error) {
	c = &CompiledQuery{Query: q}
	c.Filter, err = q.CodeFilter(q.Text, q.IgnoreCase)
	if err != nil {
		return nil, err
	}
	if q.Structural {
		c.Pattern, err = match.Compile([]string{c.Filter.Pattern.Regex()}, match.Options{Multiline: true})
		return c, err
	}
	if q.Literal != nil && !*q.Literal {
		c.Pattern, err = q.compile(q.Text, q.Multiline)
		if err != nil {
			return nil, RegexError(withoutFlagAdvice(err.Error()))
		}
		return c, nil
	}
	// LF in a pattern matches CRLF too.
	quoted := match.Quote(strings.ReplaceAll(q.Text, "\r\n", "\n"))
	c.Pattern, err = q.compile(quoted, false)
	if err != nil || q.Literal != nil || !strings.ContainsAny(q.Text, `\.+*?()|[]{}^$`) {
		return c, err
	}
	regex, err := q.compile(q.Text, q.Multiline)
	if fault, ok := errors.AsType[*match.Error](err); ok {
		c.WhyExact = fmt.Sprintf("it is not a valid regex (%.150s)", withoutFlagAdvice(fault.Reason))
		return c, nil
	}
	if regex.HasEmptyBranch() {
		// That is a sign of code, such as f() or a || b.
		c.WhyExact = "it holds an empty group or alternative"
		return c, nil
	}
	c.Pattern, c.exact, c.regex = regex, c.Pattern, regex
	if !q.coveredBy(regex) {
		c.Pattern, err = match.Compile([]string{quoted, q.Text}, regex.Options())
	}
	return c, err
}

// withoutFlagAdvice drops what a pattern's error says of a flag that only fsu-grep has.
func withoutFlagAdvice(reason string) string {
	return strings.TrimSuffix(reason, " without backtracking (-P)")
}

// compile gives regex the meaning that it has in an edit.
func (q Query) compile(regex string, multiline bool) (*match.Pattern, error) {
	opts := match.Options{CRLF: true, LoneCR: true, WordEnds: q.WholeWord, Multiline: multiline || strings.Contains(q.Text, "\n")}
	if q.IgnoreCase {
		opts.Case = match.CaseInsensitive
	}
	return edit.CompilePattern([]string{regex}, opts)
}

// coveredBy reports whether regex is sure to match wherever q's exact text
// occurs, as a.b does. Searching for it alone is then enough, and faster.
func (q Query) coveredBy(regex *match.Pattern) bool {
	// What an assertion says of the text alone need not hold in its context.
	if q.WholeWord || regex.Options().Multiline || strings.ContainsAny(q.Text, `^$\`) || strings.Contains(q.Text, "(?") {
		return false
	}
	_, found := regex.Matcher().Find([]byte(q.Text), 0)
	return found
}
