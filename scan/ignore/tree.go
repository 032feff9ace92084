package ignore

import "slices"

// A node is a point in a tree of globs, reached by matching their leading
// segments against directories. Globs that start alike share their nodes.
type node struct {
	last     *nameSet // final segments, valued by rule
	next     *nameSet // other segments, valued by index in children
	children []*node
	byKey    map[string]*node
	deep     *node // what follows a **
	isDeep   bool  // follows a **, so it holds in every directory below
}

// A rule is a glob's line in its file, or its place in a list, above two flags.
// Later rules are greater, and 0 means that none matched.
type rule uint32

const (
	negated rule = 1 << iota
	dirOnly
	ruleStep
)

func (r rule) excludes() bool { return r != 0 && r&negated == 0 }

// add files a glob. One that is not anchored matches at any depth. It returns
// about how many bytes that takes.
func (n *node) add(glob []segment, anchored bool, r rule) (size int) {
	if !anchored {
		n = n.deepChild()
	}
	last := glob[len(glob)-1]
	for _, seg := range glob[:len(glob)-1] {
		n = n.child(seg, &size)
	}
	if last.isDeep() {
		n = n.deepChild()
	}
	if n.last == nil {
		n.last = new(nameSet)
	}
	return size + n.last.add(last, uint32(r))
}

func (n *node) deepChild() *node {
	if n.isDeep {
		return n
	}
	if n.deep == nil {
		n.deep = &node{isDeep: true}
	}
	return n.deep
}

// child adds to size what seg takes, even if only as part of its rule's tokens.
func (n *node) child(seg segment, size *int) *node {
	*size += tokenSize * len(seg.tokens)
	if seg.isDeep() {
		return n.deepChild()
	}
	key := seg.key()
	if child := n.byKey[key]; child != nil {
		return child
	}
	if n.next == nil {
		n.next, n.byKey = new(nameSet), map[string]*node{}
	}
	child := new(node)
	*size += n.next.add(seg, uint32(len(n.children)))
	n.children, n.byKey[key] = append(n.children, child), child
	return child
}

// A cursor is a node that applies in some directory, with the rank of its list.
type cursor struct {
	*node
	rank rank
}

// A rank orders lists of rules: by source, then by the depth of the directory.
type rank uint32

const depthBits = 24

func rankOf(s source, depth int) rank { return rank(s)<<depthBits | rank(depth) }

func (r rank) source() source { return source(r >> depthBits) }

// cursors are all the globs that can still match in or below one directory.
// Directories share them, so they are never changed in place.
type cursors []cursor

// with returns cs and the tree at root.
func (cs cursors) with(root *node, r rank) cursors {
	if root == nil {
		return cs
	}
	return slices.Clip(cs).enter(root, r)
}

func (cs cursors) enter(n *node, r rank) cursors {
	for ; n != nil; n = n.deep {
		if c := (cursor{n, r}); (n.last != nil || n.next != nil) && !slices.Contains(cs, c) {
			cs = append(cs, c)
		}
	}
	return cs
}

// descend returns the cursors of the subdirectory name.
func (cs cursors) descend(name string) cursors {
	below := slices.Clip(cs)
	if spent := func(c cursor) bool { return !c.isDeep }; slices.ContainsFunc(cs, spent) {
		below = slices.DeleteFunc(slices.Clone(cs), spent)
	}
	for _, c := range cs {
		if c.next != nil {
			c.next.each(name, func(i uint32) { below = below.enter(c.children[i], c.rank) })
		}
	}
	return below
}

// match returns the rule that decides name: the last to match, in the list of
// highest rank that has one.
func (cs cursors) match(name string, isDir bool) rule {
	r, _ := cs.best(name, isDir)
	return r
}

// best is match, with the rank of the rule's list.
func (cs cursors) best(name string, isDir bool) (rule, rank) {
	var best uint64
	for _, c := range cs {
		if c.last == nil {
			continue
		}
		c.last.each(name, func(r uint32) {
			if isDir || rule(r)&dirOnly == 0 {
				best = max(best, uint64(c.rank)<<32|uint64(r))
			}
		})
	}
	return rule(best), rank(best >> 32)
}
