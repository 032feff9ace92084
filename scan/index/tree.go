package index

import (
	"io/fs"

	"fsu/scan/walk"
)

// Tree does what walk.Walker.Tree does for the open root of scope, from memory.
// If it cannot vouch for the result, it does nothing and returns false.
func (l *Live) Tree(root *walk.Dir, scope *walk.Scope, depth int, visit func(walk.Node), report func(error)) bool {
	rel, inside := l.below(root)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.catchUp(); !inside || l.resident == nil || !l.covers(scope) || scope.Skip != nil {
		return false
	}
	top := l.resident.locate(root, rel)
	if top == nil {
		return false
	}
	var descend func(d *dirNode, level int)
	descend = func(d *dirNode, level int) {
		for _, err := range d.problems {
			report(seenFrom(root, len(rel), err))
		}
		for nodes, leftOut := d.nodes, d.leftOut; len(nodes)+len(leftOut) > 0; {
			var next walk.Node
			var child *dirNode
			if len(nodes) == 0 || len(leftOut) > 0 && leftOut[0].Name < nodes[0].path[len(d.rel):] {
				next, leftOut = leftOut[0], leftOut[1:]
			} else {
				next.Name, child, nodes = nodes[0].path[len(d.rel):], nodes[0].dir, nodes[1:]
			}
			if next.Depth = level; child != nil {
				next.Type = fs.ModeDir
			}
			if visit(next); child != nil && level < depth {
				descend(child, level+1)
			}
		}
	}
	descend(top, 1)
	return true
}
