// Package match finds patterns in bytes.
package match

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
)

// A Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// A Pattern is a compiled set of patterns, safe for concurrent use.
type Pattern struct {
	opts Options
	re   *regexp.Regexp
}

// Compile builds a Pattern that matches wherever one of patterns does.
func Compile(patterns []string, opts Options) (*Pattern, error) {
	parts := []string{`[^\x00-\x{10FFFF}]`}
	for _, p := range patterns {
		if opts.Literal {
			p = Quote(p)
		}
		parts = append(parts, "(?:"+p+")")
	}
	expr := "(?:" + strings.Join(parts, "|") + ")"
	if opts.WholeLine {
		expr = "^" + expr + "$"
	} else if opts.Word {
		expr = `\b` + expr + `\b`
	}
	all := strings.Join(patterns, "")
	if opts.Case == CaseInsensitive || opts.Case == CaseSmart && all == strings.ToLower(all) {
		expr = "(?i)" + expr
	}
	if opts.DotAll {
		expr = "(?s)" + expr
	}
	re, err := regexp.Compile("(?m)" + expr)
	if err != nil {
		return nil, &Error{Pattern: all, Reason: err.Error()}
	}
	return &Pattern{opts, re}, nil
}

// Quote returns a pattern that matches exactly text.
func Quote(text string) string { return regexp.QuoteMeta(text) }

// Options returns the options that p was compiled with.
func (p *Pattern) Options() Options { return p.opts }

// Terminator returns the byte that ends a line.
func (p *Pattern) Terminator() byte { return p.opts.terminator() }

// SpansLines reports whether p must see the whole input at once.
func (p *Pattern) SpansLines() bool { return p.opts.Multiline }

// Groups returns the number of capture groups, not counting the whole match.
func (p *Pattern) Groups() int { return p.re.NumSubexp() }

// GroupIndex returns the number of the named group, or -1.
func (p *Pattern) GroupIndex(name string) int { return p.re.SubexpIndex(name) }

// Matcher returns a new Matcher for one goroutine.
func (p *Pattern) Matcher() *Matcher { return &Matcher{p} }

// A Matcher searches for a Pattern. It is not safe for concurrent use.
type Matcher struct{ p *Pattern }

// FindLine returns the first line from at that holds a match, terminator included.
func (m *Matcher) FindLine(lines []byte, at int) (line Span, ok bool) {
	for at < len(lines) {
		end, next := len(lines), len(lines)
		if i := bytes.IndexByte(lines[at:], m.p.Terminator()); i >= 0 {
			end, next = at+i, at+i+1
		}
		if m.p.re.Match(lines[at:end]) {
			return Span{at, next}, true
		}
		at = next
	}
	return Span{}, false
}

// Find returns the first match that starts at or after at.
func (m *Matcher) Find(hay []byte, at int) (Span, bool) {
	for s := range m.All(hay) {
		if s.Start >= at {
			return s, true
		}
	}
	return Span{}, false
}

// All yields successive matches.
func (m *Matcher) All(hay []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, s := range m.p.re.FindAllIndex(hay, -1) {
			if !yield(Span{s[0], s[1]}) {
				return
			}
		}
	}
}

// Captures returns the groups of a match. Index 0 is the whole match.
func (m *Matcher) Captures(hay []byte, match Span) []Span {
	var groups []Span
	for _, s := range m.p.re.FindAllSubmatchIndex(hay, -1) {
		for i := 0; s[0] == match.Start && i < len(s); i += 2 {
			groups = append(groups, Span{s[i], s[i+1]})
		}
	}
	return groups
}

// Err returns and clears the error of a Backtrack search that ran out of time.
func (m *Matcher) Err() error { return nil }

// Count returns the number of times b occurs in hay.
func Count(hay []byte, b byte) int { return bytes.Count(hay, []byte{b}) }

// LastIndex returns the offset of the last b in hay, or -1.
func LastIndex(hay []byte, b byte) int { return bytes.LastIndexByte(hay, b) }

// NeedOp is the kind of a Need.
type NeedOp int

// The kinds of Need.
const (
	NeedNothing NeedOp = iota // always holds
	NeedText                  // Text occurs
	NeedAll                   // every part holds
	NeedAny                   // some part holds; with no parts, nothing can match
)

// A Need is a condition that any text holding a match satisfies.
type Need struct {
	Op        NeedOp
	Text      []byte
	FoldASCII bool
	Parts     []*Need
}

// Required returns a condition that any text holding a match satisfies.
func (p *Pattern) Required() *Need { return &Need{} }
