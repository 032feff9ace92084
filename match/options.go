package match

import (
	"cmp"
	"slices"

	"fsu/match/internal/syntax"
)

// Case says how letters of different case compare.
type Case int

const (
	// CaseSensitive tells upper from lower case.
	CaseSensitive Case = iota
	// CaseInsensitive applies Unicode simple case folding.
	CaseInsensitive
	// CaseSmart ignores case if the patterns spell at least one literal
	// character and none in upper case.
	CaseSmart
)

// Options changes what a pattern means. The zero value is ripgrep's default.
type Options struct {
	Case Case
	// Literal takes each pattern as plain bytes.
	Literal bool
	// Word keeps matches that have no word character on either side.
	Word bool
	// WordEnds keeps matches that neither start nor end inside a word. Unlike Word,
	// which overrides it, it lets f( match in f(x).
	WordEnds bool
	// WholeLine keeps matches that run from the start of a line to the end of
	// one. It overrides Word.
	WholeLine bool
	// Multiline lets a match hold line terminators. Without it they are
	// removed from every class, and a pattern that spells one is an error.
	// Either way, ^ and $ match at the ends of each line.
	Multiline bool
	// DotAll lets . match a newline under Multiline.
	DotAll bool
	// CRLF makes ^, $ and . treat "\r\n" as a line ending.
	CRLF bool
	// LoneCR lets . and classes match, under CRLF, a CR that no LF follows. With
	// Multiline, whatever matches LF then also matches CRLF as one character.
	LoneCR bool
	// StrictBreaks makes it an error to spell a line terminator even in a choice of
	// single characters, as in (,|\n), which ripgrep takes for a class.
	StrictBreaks bool
	// NullData ends lines with NUL instead of a newline.
	NullData bool
	// NoUnicode makes classes, word boundaries and case folding ASCII only, and
	// lets . match any single byte.
	NoUnicode bool
	// Backtrack selects the syntax of PCRE. A pattern that then uses look-around,
	// back-references or atomic groups gives up the guarantee of linear time for
	// [BacktrackLimit]: see [Matcher.Err].
	Backtrack bool
	// SizeLimit bounds the compiled pattern, in bytes. Zero means
	// [DefaultSizeLimit].
	SizeLimit int
	// CacheLimit bounds each of a Matcher's automaton caches, in bytes. Zero
	// means [DefaultCacheLimit].
	CacheLimit int
}

const (
	// DefaultSizeLimit admits a list of some hundred thousand words.
	DefaultSizeLimit = 100 << 20
	// DefaultCacheLimit holds some hundred thousand states. Memory is only taken as
	// states are needed, and a full cache slows a search but never fails it.
	DefaultCacheLimit = 64 << 20
)

func (o Options) terminator() byte {
	if o.NullData {
		return 0
	}
	return '\n'
}

func (o Options) sizeLimit() int { return cmp.Or(o.SizeLimit, DefaultSizeLimit) }

func (o Options) syntax() syntax.Config {
	config := syntax.Config{
		Flags:      syntax.LineAnchors,
		SmartCase:  o.Case == CaseSmart,
		Literal:    o.Literal,
		Perl:       o.Backtrack,
		LoneCR:     o.CRLF && o.LoneCR,
		StrictBans: o.StrictBreaks,
		// Instructions are numbered in 32 bits.
		MaxSize: min(o.sizeLimit()/bytesPerInstruction, 1<<31),
	}
	set := func(on bool, flag syntax.Flags) {
		if on {
			config.Flags |= flag
		}
	}
	set(o.Case == CaseInsensitive, syntax.FoldCase)
	set(o.Multiline && o.DotAll, syntax.DotAll)
	set(o.CRLF, syntax.CRLF)
	set(!o.NoUnicode, syntax.Unicode)
	switch {
	case o.Multiline:
	case o.NullData:
		config.Banned = syntax.Class{{Lo: 0, Hi: 0}}
	case o.CRLF && !o.Backtrack:
		config.Banned = syntax.Class{{Lo: '\n', Hi: '\n'}, {Lo: '\r', Hi: '\r'}}
	default:
		config.Banned = syntax.Class{{Lo: '\n', Hi: '\n'}}
	}
	return config
}

// surround adds the assertions of WholeLine, Word or WordEnds.
func (o Options) surround(root *syntax.Node) *syntax.Node {
	var before, after syntax.Look
	switch {
	case o.WholeLine && o.CRLF:
		before, after = syntax.LookStartCRLF, syntax.LookEndCRLF
	case o.WholeLine:
		before, after = syntax.LookStartLine, syntax.LookEndLine
	case o.Word && o.NoUnicode:
		before, after = syntax.LookNoWordBefore.ASCII(), syntax.LookNoWordAfter.ASCII()
	case o.Word:
		before, after = syntax.LookNoWordBefore, syntax.LookNoWordAfter
	case o.WordEnds:
		return syntax.Concat(o.outsideWord(root, false), root, o.outsideWord(root, true))
	default:
		return root
	}
	return syntax.Concat(syntax.Assert(before), root, syntax.Assert(after))
}

// outsideWord asserts that the start of root, or its end, is not between two word characters.
func (o Options) outsideWord(root *syntax.Node, end bool) *syntax.Node {
	outer, inner := syntax.LookNoWordBefore, syntax.LookNoWordAfter
	if end {
		outer, inner = inner, outer
	}
	if o.NoUnicode {
		outer, inner = outer.ASCII(), inner.ASCII()
	}
	// The prefilter can check a single assertion, but not a choice of two.
	if hasWordEdge(root, end) {
		return syntax.Assert(outer)
	}
	return syntax.Alternate(syntax.Assert(outer), syntax.Assert(inner))
}

// hasWordEdge reports whether each match of n surely starts, or ends, with a word character.
func hasWordEdge(n *syntax.Node, end bool) bool {
	switch n.Op {
	case syntax.OpClass:
		return len(n.Class.Minus(asciiWord)) == 0
	case syntax.OpAlternate:
		return !slices.ContainsFunc(n.Subs, func(sub *syntax.Node) bool { return !hasWordEdge(sub, end) })
	case syntax.OpConcat, syntax.OpCapture, syntax.OpRepeat:
		sub := n.Subs[0]
		if end {
			sub = n.Subs[len(n.Subs)-1]
		}
		return n.MinLen > 0 && hasWordEdge(sub, end)
	}
	return false
}

func (o Options) spansLines(root *syntax.Node) bool {
	anchors := syntax.LooksStart | syntax.LooksEnd
	if o.NullData {
		anchors = syntax.LookStartText | syntax.LookEndText
	}
	terminator := rune(o.terminator())
	holdsTerminator := func(n *syntax.Node) bool {
		return len(n.Class) > 0 && n.Class[0].Lo <= terminator && n.Class.Contains(terminator)
	}
	return o.Multiline && (o.Backtrack || root.Looks&anchors != 0 || root.Any(holdsTerminator))
}
