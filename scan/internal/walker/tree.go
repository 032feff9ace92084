package walker

import (
	"context"
	"io/fs"

	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

var nodeTypes = [...]fs.FileMode{fsys.Special: fs.ModeIrregular, fsys.Directory: fs.ModeDir, fsys.Symlink: fs.ModeSymlink}

// Tree is scan.List for one root.
func (w *Walker) Tree(ctx context.Context, root walk.Root, depth int, visit func(walk.Node), report func(error)) error {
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

func (d *Dir) nodes(lister *fsys.Lister, report func(error)) []walk.Node {
	listing := d.List(lister, report)
	kept, _ := d.Select(listing, report)
	nodes := make([]walk.Node, 0, len(listing))
	for _, e := range listing {
		node := walk.Node{Name: e.Name, Depth: d.depth + 1}
		if len(kept) > 0 && kept[0].Name == e.Name {
			e, kept = kept[0], kept[1:]
		} else if isDir := e.Kind == fsys.Directory; d.walker.scope.Rejects(d.Rel+e.Name, isDir) {
			continue
		} else {
			node.Ignored = isDir
		}
		node.Type = nodeTypes[e.Kind]
		nodes = append(nodes, node)
	}
	return nodes
}
