package index

import (
	"io/fs"

	"fsu/scan/walk"
)

// Tree does what walk.Walker.Tree does for the open root of scope, from memory.
// If it cannot vouch for the result, it does nothing and returns false.
func (l *Live) Tree(root *walk.Dir, scope *walk.Scope, depth int, visit func(walk.Node), report func(error)) (done bool) {
	rel, inside := l.below(root)
	var descend func(d *dirNode, level int)
	descend = func(d *dirNode, level int) {
		for _, err := range d.problems {
			report(seenFrom(root, len(rel), err))
		}
		for nodes, leftOut := d.nodes, d.leftOut; len(nodes)+len(leftOut) > 0; {
			var next walk.Node
			var child *dirNode
			if len(nodes) == 0 || len(leftOut) > 0 && leftOut[0].Name < d.nameOf(&nodes[0]) {
				next, leftOut = leftOut[0], leftOut[1:]
			} else {
				next.Name, child, nodes = d.nameOf(&nodes[0]), nodes[0].dir, nodes[1:]
			}
			if next.Depth = level; child != nil {
				next.Type = fs.ModeDir
			}
			if visit(next); child != nil && level < depth {
				descend(child, level+1)
			}
		}
	}
	l.read(root, rel, inside && l.covers(scope) && scope.Skip == nil, func(_ *snapshot, top *dirNode) {
		if done = top != nil; done {
			descend(top, 1)
		}
	})
	return done
}
