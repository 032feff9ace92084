package match

import (
	"slices"

	"fsu/match/internal/syntax"
)

// Candidates returns a pattern with which a search finds every text in which a [Matcher]
// of p finds a match. With asLF, that is once the text's line endings, CRLF or CR, have
// become LF. It may find other texts too, and its matches and groups mean nothing.
func (p *Pattern) Candidates(asLF bool) *Pattern {
	root := p.root
	if asLF {
		root = mapLeaves(root, anyEnding)
	}
	if root.MinLen == 0 && p.NamesTextEnd() {
		// A search passes over an empty match after the final newline.
		root = syntax.Empty()
	}
	if root == p.root && (p.backtrack == nil || !asLF) {
		return p
	}
	wide := &Pattern{opts: p.opts, root: root, edge: p.edge, names: p.names, spansLines: p.spansLines}
	wide.analyze()
	return wide
}

var (
	cr = syntax.Chars(syntax.Class{{Lo: '\r', Hi: '\r'}})
	lf = syntax.Chars(syntax.Class{{Lo: '\n', Hi: '\n'}})
)

// anyEnding makes a leaf take CRLF and CR for LF.
func anyEnding(leaf *syntax.Node) *syntax.Node {
	switch {
	case leaf.Look == syntax.LookStartLine:
		return syntax.Assert(syntax.LookStartCRLF)
	case leaf.Look == syntax.LookEndLine:
		return syntax.Assert(syntax.LookEndCRLF)
	case leaf.Class.Contains('\n'):
		return syntax.Alternate(orCRLF(leaf), cr)
	}
	return leaf
}

// orCRLF makes a leaf that matches LF match CRLF too.
func orCRLF(leaf *syntax.Node) *syntax.Node {
	if !leaf.Class.Contains('\n') {
		return leaf
	}
	return syntax.Alternate(syntax.Concat(cr, lf), leaf)
}

// mapLeaves returns n with each leaf changed. That is n itself if none changes.
func mapLeaves(n *syntax.Node, change func(*syntax.Node) *syntax.Node) *syntax.Node {
	if len(n.Subs) == 0 {
		return change(n)
	}
	subs := make([]*syntax.Node, len(n.Subs))
	for i, sub := range n.Subs {
		subs[i] = mapLeaves(sub, change)
	}
	if slices.Equal(subs, n.Subs) {
		return n
	}
	return n.With(subs)
}
