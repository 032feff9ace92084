package walk

import (
	"context"
	"io/fs"

	"fsu/scan/internal/fsys"
)

// A Node is an entry that [Walker.Tree] found.
type Node struct {
	Name string
	// Depth is 1 for an entry of the root.
	Depth int
	// Type is fs.ModeDir, fs.ModeSymlink, fs.ModeIrregular, or 0 for a file.
	Type fs.FileMode
	// Ignored marks a directory that the rules keep a search out of.
	Ignored bool
}

var nodeTypes = [...]fs.FileMode{fsys.Special: fs.ModeIrregular, fsys.Directory: fs.ModeDir, fsys.Symlink: fs.ModeSymlink}

// A Memory may know a tree well enough to spare [Walker.Tree] its walk.
type Memory interface {
	Tree(root *Dir, scope *Scope, depth int, visit func(Node), report func(error)) (done bool)
}

// Tree visits, in path order and down to depth levels, every entry of root and
// of the directories in scope below it. Only Skip and Deny hide an entry; the
// rules decide which directories are entered. What cannot be read is reported.
// memory may be nil.
func (w *Walker) Tree(ctx context.Context, root Root, memory Memory, depth int, visit func(Node), report func(error)) error {
	var lister fsys.Lister
	var descend func(d *Dir)
	descend = func(d *Dir) {
		if d == nil {
			return
		}
		defer d.Release()
		for _, node := range d.nodes(&lister, report) {
			visit(node)
			if node.Type.IsDir() && !node.Ignored && node.Depth < depth && ctx.Err() == nil {
				descend(d.Enter(node.Name, report))
			}
		}
	}
	if top := w.Open(root, report); top != nil && memory != nil && memory.Tree(top, w.scope, depth, visit, report) {
		top.Release()
	} else {
		descend(top)
	}
	return ctx.Err()
}

// LeftOut returns the entries that Tree shows of a listing beside those that Select kept.
func (d *Dir) LeftOut(listing, kept []fsys.Entry) (nodes []Node) {
	for _, e := range listing {
		if isDir := e.Kind == fsys.Directory; len(kept) > 0 && kept[0].Name == e.Name {
			kept = kept[1:]
		} else if !d.walker.scope.rejects(d.Rel+e.Name, isDir) {
			nodes = append(nodes, Node{Name: e.Name, Depth: d.depth + 1, Type: nodeTypes[e.Kind], Ignored: isDir})
		}
	}
	return nodes
}

func (d *Dir) nodes(lister *fsys.Lister, report func(error)) []Node {
	listing := d.List(lister, report)
	kept, _ := d.Select(listing, report)
	left := d.LeftOut(listing, kept)
	nodes := make([]Node, 0, len(left)+len(kept))
	for _, e := range kept {
		for ; len(left) > 0 && left[0].Name < e.Name; left = left[1:] {
			nodes = append(nodes, left[0])
		}
		nodes = append(nodes, Node{Name: e.Name, Depth: d.depth + 1, Type: nodeTypes[e.Kind]})
	}
	return append(nodes, left...)
}
