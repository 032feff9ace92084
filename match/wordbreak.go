package match

import (
	"slices"

	"fsu/match/internal/syntax"
)

// A side is what a piece of a pattern says of the place where it starts, or where
// it ends. A later constant says more.
type side int

const (
	mayJoinWord   side = iota // the place may be inside an ASCII word
	breaksOrEmpty             // it is not, unless the piece matches no text
	breaksWord                // it is not
)

var asciiWord = syntax.Class{{Lo: '0', Hi: '9'}, {Lo: 'A', Hi: 'Z'}, {Lo: '_', Hi: '_'}, {Lo: 'a', Hi: 'z'}}

// sideOf judges the start of n, or its end.
func sideOf(n *syntax.Node, end bool) side {
	switch n.Op {
	case syntax.OpEmpty:
		return breaksOrEmpty
	case syntax.OpLook:
		if n.Look&(syntax.LookNotBoundary|syntax.LookNotBoundary.ASCII()) != 0 {
			return breaksOrEmpty
		}
		return breaksWord
	case syntax.OpClass:
		if slices.Equal(asciiWord.Minus(n.Class), asciiWord) {
			return breaksWord
		}
	case syntax.OpRepeat:
		if n.Min == 0 {
			return min(breaksOrEmpty, sideOf(n.Subs[0], end))
		}
		return sideOf(n.Subs[0], end)
	case syntax.OpAlternate:
		least := breaksWord
		for _, sub := range n.Subs {
			least = min(least, sideOf(sub, end))
		}
		return least
	case syntax.OpConcat, syntax.OpCapture:
		for i := range n.Subs {
			if end {
				i = len(n.Subs) - 1 - i
			}
			if s := sideOf(n.Subs[i], end); s != breaksOrEmpty {
				return s
			}
		}
		return breaksOrEmpty
	}
	return mayJoinWord
}

// wordBreaks reports, for each piece of a sequence, whether the place after it is
// never inside an ASCII word, as after foo and after \s* in foo\s*\(.
func wordBreaks(pieces []*syntax.Node) []bool {
	breaks := make([]bool, len(pieces))
	known := false
	for i, piece := range pieces {
		known = sideOf(piece, true).breaksWith(known)
		breaks[i] = known
	}
	known = false
	for i := len(pieces) - 1; i > 0; i-- {
		known = sideOf(pieces[i], false).breaksWith(known)
		breaks[i-1] = breaks[i-1] || known
	}
	return breaks
}

// breaksWith reports whether there is a break at this side, given whether there is one at the other.
func (s side) breaksWith(other bool) bool { return s == breaksWord || s == breaksOrEmpty && other }
