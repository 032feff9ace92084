package backtrack

import (
	"slices"
	"unicode"

	"fsu/match/internal/syntax"
)

// Relax returns a pattern that needs no backtracking, and that matches somewhere in
// every text in which root does. No match of root may hold edge.
func Relax(root *syntax.Node, edge syntax.Edge) *syntax.Node {
	r := relaxer{anything: syntax.Chars(without(edge, syntax.Class{{Lo: 0, Hi: 0xD7FF}, {Lo: 0xE000, Hi: unicode.MaxRune}}))}
	if root.RawBytes {
		r.anything = syntax.Bytes(without(edge, syntax.Class{{Lo: 0, Hi: unicode.MaxLatin1}}))
	}
	return r.relax(root, true, true)
}

func without(edge syntax.Edge, c syntax.Class) syntax.Class {
	return c.Minus(syntax.Class{{Lo: rune(edge), Hi: rune(edge)}})
}

type relaxer struct{ anything *syntax.Node }

// relax is told whether n comes first or last in the pattern. There, the text that a
// look-around requires can be matched like any other, which keeps its literals.
func (r relaxer) relax(n *syntax.Node, first, last bool) *syntax.Node {
	switch {
	case !n.Backtracks:
		return n
	case n.Op == syntax.OpBackref || n.Op == syntax.OpGrapheme:
		return syntax.Repeat(r.anything, 0, syntax.Unbounded, false)
	case n.Op == syntax.OpAround && !n.Negate && (n.Behind && first || !n.Behind && last):
		return r.relax(n.Subs[0], n.Behind, !n.Behind)
	case n.Op == syntax.OpAround || len(n.Subs) == 0:
		return syntax.Empty()
	case n.Op == syntax.OpCondition:
		return r.relax(syntax.Alternate(n.Subs[1:]...), first, last)
	case n.Op == syntax.OpAtomic:
		return r.relax(n.Subs[0], first, last)
	case n.Op == syntax.OpRepeat:
		first, last = false, false
	}
	subs := slices.Clone(n.Subs)
	inOrder := n.Op == syntax.OpConcat
	if inOrder && last {
		subs = dropOptionalTail(subs)
	}
	for i, sub := range subs {
		subs[i] = r.relax(sub, first && (!inOrder || i == 0), last && (!inOrder || i == len(subs)-1))
	}
	return n.With(subs)
}

// dropOptionalTail makes a look-ahead last if all that follows it can be empty.
func dropOptionalTail(items []*syntax.Node) []*syntax.Node {
	for i := len(items) - 1; i >= 0 && items[i].MinLen == 0; i-- {
		if n := items[i]; n.Op == syntax.OpAround && !n.Behind && !n.Negate {
			return items[:i+1]
		}
	}
	return items
}
