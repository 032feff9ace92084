// Package match finds regular expressions and literals in bytes, with the syntax
// and meaning that ripgrep gives them, in time linear in the text.
//
// [Compile] makes a [Pattern], which all goroutines share. Each takes its own
// [Matcher] from it. The text need not be valid UTF-8.
//
// A search lets a vector kernel skip to the places that hold a rare part of the
// pattern, and runs a lazily built DFA only near those. With no such part, the DFA
// reads several stretches of the text at once. Both are built on first use.
package match

import (
	"fmt"
	"slices"
	"sync"

	"fsu/match/internal/backtrack"
	"fsu/match/internal/dfa"
	"fsu/match/internal/nfa"
	"fsu/match/internal/prefilter"
	"fsu/match/internal/simd"
	"fsu/match/internal/syntax"
)

// bytesPerInstruction is what an instruction of the automaton costs against
// Options.SizeLimit: itself, its node, and a Matcher's scratch space.
const bytesPerInstruction = 24

// bytesPerSourceByte is what a byte of the source for regexp2 costs, as a rune.
const bytesPerSourceByte = 4

// A Pattern is a compiled set of patterns. It is immutable, and safe for
// concurrent use.
type Pattern struct {
	opts       Options
	root       *syntax.Node
	runnable   *syntax.Node // root, in the form that the automata read
	edge       syntax.Edge
	names      []string
	spansLines bool
	// looks are the assertions in the pattern as written.
	looks       syntax.Look
	emptyBranch bool
	// anchored means that a match can only start where the text does.
	anchored bool
	// literal is the only text that matches, if the pattern is so plain and short.
	literal []byte
	// chars means that the automata read whole characters.
	chars bool
	// backtrack is nil unless the pattern needs it. Then root is a relaxed form.
	backtrack *backtrack.Program

	// No search needs all of these, so they are built on first use.
	filter           func() *prefilter.Filter // nil if none is likely to save time
	program          func() *nfa.Program
	forward, reverse func() *dfa.Automaton
	required         func() *Need
}

// Compile builds a Pattern that matches wherever one of patterns does, preferring
// earlier ones. With none, it matches nothing. An error is an [*Error].
func Compile(patterns []string, opts Options) (*Pattern, error) {
	config := opts.syntax()
	tree, fault := syntax.Parse(patterns, config)
	if fault != nil {
		return nil, opts.explain(fault)
	}
	p := &Pattern{opts: opts, root: opts.surround(tree.Root), names: tree.Names, emptyBranch: tree.EmptyBranch}
	if config.LoneCR && opts.Multiline {
		p.root = mapLeaves(p.root, orCRLF)
	}
	p.looks = p.root.Looks
	p.spansLines = opts.spansLines(p.root)
	p.edge = syntax.Edge(opts.terminator())
	if p.spansLines {
		p.edge = syntax.NoEdge
	}
	if p.root.Backtracks {
		var err error
		p.backtrack, err = backtrack.Compile(p.root, len(p.names), opts.sizeLimit()/bytesPerSourceByte, BacktrackLimit)
		if err != nil {
			return nil, opts.explain(&syntax.Error{Offset: -1, Reason: err.Error()})
		}
		p.root = backtrack.Relax(p.root, p.edge)
	}
	p.analyze()
	if p.runnable.Size > config.MaxSize {
		return nil, opts.explain(&syntax.Error{Offset: -1, Reason: syntax.TooBig})
	}
	return p, nil
}

// analyze fills in the fields that follow from root.
func (p *Pattern) analyze() {
	p.runnable, p.chars = p.root, nfa.ReadsChars(p.root)
	if !p.chars {
		p.runnable = syntax.ToBytes(p.root)
	}
	p.anchored = p.spansLines && p.root.StartsText()
	if size := p.root.MaxLen; size == p.root.MinLen && size < nearBytes && p.root.Looks == 0 {
		if text := syntax.AppendLiteral(make([]byte, 0, size), p.root.Sequence()); len(text) == size {
			p.literal = text
		}
	}
	p.filter = sync.OnceValue(func() *prefilter.Filter { return prefilter.New(p.root, p.edge) })
	p.program = sync.OnceValue(func() *nfa.Program { return nfa.Compile(p.runnable, p.edge, false) })
	p.forward = sync.OnceValue(func() *dfa.Automaton { return dfa.New(p.program()) })
	p.reverse = sync.OnceValue(func() *dfa.Automaton { return dfa.New(nfa.Compile(p.runnable, p.edge, true)) })
	p.required = sync.OnceValue(func() *Need { return needOf(p.root) })
}

func (o Options) explain(fault *syntax.Error) *Error {
	err := &Error{Pattern: fault.Pattern, Offset: fault.Offset, Reason: fault.Reason}
	if fault.Reason == syntax.TooBig {
		err.Reason = fmt.Sprintf("%s of %d bytes", fault.Reason, o.sizeLimit())
	}
	return err
}

// Quote returns a pattern that matches exactly text.
func Quote(text string) string { return syntax.Quote(text) }

// Options returns the options that p was compiled with.
func (p *Pattern) Options() Options { return p.opts }

// Terminator returns the byte that ends a line.
func (p *Pattern) Terminator() byte { return p.opts.terminator() }

// SpansLines reports whether p must see the whole input at once. That is so under
// Multiline if a match can hold a terminator, and as in ripgrep, if the pattern has
// an anchor or is in PCRE's syntax.
func (p *Pattern) SpansLines() bool { return p.spansLines }

// NamesTextStart reports whether p asserts the start of the text, as \A does.
func (p *Pattern) NamesTextStart() bool { return p.looks&syntax.LookStartText != 0 }

// NamesTextEnd reports whether p asserts the end of the text, as \z does.
func (p *Pattern) NamesTextEnd() bool { return p.looks&syntax.LookEndText != 0 }

// HasEmptyBranch reports whether p has a group or an alternative with nothing in it.
func (p *Pattern) HasEmptyBranch() bool { return p.emptyBranch }

// CanMatchLF reports whether any part of p matches a newline.
func (p *Pattern) CanMatchLF() bool {
	return p.root.Any(func(n *syntax.Node) bool { return n.Class.Contains('\n') })
}

// Groups returns the number of capture groups, not counting the whole match.
func (p *Pattern) Groups() int { return len(p.names) - 1 }

// GroupIndex returns the number of the named group, or -1.
func (p *Pattern) GroupIndex(name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(p.names, name)
}

// Index is bytes.Index, and on a long text several times as fast.
func Index(hay, needle []byte) int { return simd.Index(hay, needle) }

// Count returns the number of times b occurs in hay.
func Count(hay []byte, b byte) int { return simd.Count(hay, b) }

// LastIndex returns the offset of the last b in hay, or -1.
func LastIndex(hay []byte, b byte) int { return simd.LastIndex(hay, b) }
