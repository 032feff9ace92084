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

// Tree visits, in path order and down to depth levels, every entry of root and
// of the directories in scope below it. Only Skip and Deny hide an entry; the
// rules decide which directories are entered. What cannot be read is reported.
func (w *Walker) Tree(ctx context.Context, root Root, depth int, visit func(Node), report func(error)) error {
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
	descend(w.Open(root, report))
	return ctx.Err()
}

func (d *Dir) nodes(lister *fsys.Lister, report func(error)) []Node {
	listing := d.List(lister, report)
	kept, _ := d.Select(listing, report)
	nodes := make([]Node, 0, len(listing))
	for _, e := range listing {
		node := Node{Name: e.Name, Depth: d.depth + 1}
		if len(kept) > 0 && kept[0].Name == e.Name {
			e, kept = kept[0], kept[1:]
		} else if isDir := e.Kind == fsys.Directory; d.walker.scope.rejects(d.Rel+e.Name, isDir) {
			continue
		} else {
			node.Ignored = isDir
		}
		node.Type = nodeTypes[e.Kind]
		nodes = append(nodes, node)
	}
	return nodes
}
