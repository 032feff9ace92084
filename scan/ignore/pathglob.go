package ignore

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A PathGlob is a compiled set of globs over slash-separated relative paths.
// It is safe for concurrent use. The nil PathGlob matches nothing.
//
// A glob with no slash, or only a final one, matches a name at any depth; any
// other is anchored at the start of the path. A final slash matches only
// directories. * and ? stay within a name, ** spans directories, and [a-z],
// [!a-z], {a,b} and \ mean what they do in a shell. Unicode's normal form is ignored.
type PathGlob struct {
	top  cursors
	fold bool
	// anchored is set if some glob looks at more than a name.
	anchored bool
	literals []string
}

// CompileGlobs returns a matcher for paths that match any of the patterns.
func CompileGlobs(patterns []string, foldCase bool) (*PathGlob, error) {
	var list ruleList
	g := &PathGlob{fold: foldCase}
	for _, original := range patterns {
		pattern, flags := norm.NFC.String(original), rule(0)
		if foldCase {
			pattern = strings.ToLower(pattern)
		}
		if rest, ok := strings.CutSuffix(pattern, "/"); ok {
			pattern, flags = rest, dirOnly
		}
		body := strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		globs, err := parseGlob(body, syntax{strict: true, runes: true, empty: true, fold: foldCase})
		if err != nil {
			return nil, globError(original, err)
		}
		for i, glob := range globs {
			anchored := len(glob) > 1 || body != pattern
			if err := list.addGlobs(globs[i:i+1], anchored, flags); err != nil {
				return nil, globError(original, err)
			}
			g.anchored, g.literals = g.anchored || anchored, append(g.literals, longestLiteral(glob))
		}
	}
	g.top = cursors{}.with(list.root, 0)
	return g, nil
}

func longestLiteral(glob []segment) (longest string) {
	for _, segment := range glob {
		for _, t := range segment.tokens {
			if t.kind == literalToken && len(t.text) >= len(longest) {
				longest = t.text
			}
		}
	}
	return longest
}

// Literals returns texts, perhaps empty, one of which is in each path that matches, but for case.
func (g *PathGlob) Literals() []string {
	if g == nil {
		return nil
	}
	return g.literals
}

// Match reports whether path itself matches.
func (g *PathGlob) Match(path string, isDir bool) bool {
	if g != nil && !g.anchored {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return g != nil && g.top.matchPath(g.normal(path), isDir, false)
}

// Covers reports whether path, or a directory that it lies in, matches.
func (g *PathGlob) Covers(path string, isDir bool) bool {
	return g != nil && g.top.matchPath(g.normal(path), isDir, true)
}

// Reaches reports whether g may cover the directory dir or anything below it. If
// not, a walk can skip dir.
func (g *PathGlob) Reaches(dir string) bool {
	if g == nil {
		return false
	}
	cs := g.top
	for name := range strings.SplitSeq(g.normal(dir), "/") {
		if cs.match(name, true) != 0 {
			return true
		}
		cs = cs.descend(name)
	}
	return len(cs) > 0
}

// normal composes accents, and folds the letters that segments do not fold themselves.
func (g *PathGlob) normal(path string) string {
	for i := range len(path) {
		if path[i] >= 0x80 && g.fold {
			return strings.ToLower(norm.NFC.String(path))
		} else if path[i] >= 0x80 {
			return norm.NFC.String(path)
		}
	}
	return path
}

func (cs cursors) matchPath(path string, isDir, orParent bool) bool {
	for len(cs) > 0 {
		name, rest, more := strings.Cut(path, "/")
		if !more {
			return cs.match(name, isDir) != 0
		}
		if orParent && cs.match(name, true) != 0 {
			return true
		}
		cs, path = cs.descend(name), rest
	}
	return false
}
