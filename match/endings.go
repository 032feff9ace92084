package match

import "fsu/match/internal/syntax"

// Candidates returns a pattern with which a search finds every text in which a [Matcher]
// of p finds a match. With asLF, that is once the text's line endings, CRLF or CR, have
// become LF. It may find other texts too, and its matches and groups mean nothing.
func (p *Pattern) Candidates(asLF bool) *Pattern {
	root := p.root
	if asLF {
		root = anyEnding(root)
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

// anyEnding returns n itself if line endings make no difference to it.
func anyEnding(n *syntax.Node) *syntax.Node {
	switch {
	case n.Look == syntax.LookStartLine:
		return syntax.Assert(syntax.LookStartCRLF)
	case n.Look == syntax.LookEndLine:
		return syntax.Assert(syntax.LookEndCRLF)
	case n.Class.Contains('\n'):
		cr, lf := syntax.Chars(syntax.Class{{Lo: '\r', Hi: '\r'}}), syntax.Chars(syntax.Class{{Lo: '\n', Hi: '\n'}})
		return syntax.Alternate(n, syntax.Concat(cr, syntax.Repeat(lf, 0, 1, false)))
	}
	subs, changed := make([]*syntax.Node, len(n.Subs)), false
	for i, sub := range n.Subs {
		subs[i] = anyEnding(sub)
		changed = changed || subs[i] != sub
	}
	if !changed {
		return n
	}
	return n.With(subs)
}
