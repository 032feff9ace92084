package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/edit"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A tree is an entry and everything below it.
type tree struct {
	path     string
	items    []member // the top first
	size     int64
	copied   bool // the items have their digests
	anchored bool // its top cannot be renamed, even in its own directory
}

// A member is an item of a tree.
type member struct {
	item
	rel    string    // the path from the top
	digest edit.Hash // of its copy; for the top, of the whole
}

// A treeError is a failure at one entry of a tree.
type treeError struct {
	rel string
	err error
}

func (e *treeError) Error() string { return e.err.Error() }
func (e *treeError) Unwrap() error { return e.err }

// explainIn words a failure in t for the entry that caused it.
func (tx *Tx) explainIn(t *tree, err error) error {
	if e, ok := errors.AsType[*treeError](err); ok {
		return tx.ws.Explain(filepath.Join(t.path, e.rel), e.err)
	}
	return err
}

// scan lists the tree whose top, at path, is top, as the overlay shows it.
func (tx *Tx) scan(top item, path string) (*tree, error) {
	t, err := scanTree(tx.ctx, top, path, tx.tempPrefix(), tx.asStaged)
	return t, tx.explainIn(t, err)
}

// scanDisk lists the tree at path as it is on disk.
func scanDisk(path, hide string) (*tree, error) {
	top, err := itemAt(path)
	if err != nil {
		return nil, err
	}
	return scanTree(context.Background(), top, path, hide, func(it item) item { return it })
}

func scanTree(ctx context.Context, top item, path, hide string, asStaged func(item) item) (*tree, error) {
	t := &tree{path: path}
	err := t.add(ctx, member{item: top}, hide)
	for i := 0; err == nil && i < len(t.items); i++ {
		if m := &t.items[i]; m.isFile() {
			m.item = asStaged(m.item)
			t.size += m.size()
		}
	}
	return t, err
}

func (t *tree) add(ctx context.Context, m member, hide string) error {
	t.items = append(t.items, m)
	if !m.info.IsDir() {
		return nil
	}
	if m.ghost == nil && len(m.kids) == 0 {
		return t.walk(ctx, m, hide)
	}
	names, err := m.names(hide)
	if err != nil {
		return &treeError{m.rel, err}
	}
	for _, name := range names {
		kid := member{rel: filepath.Join(m.rel, name)}
		if kid.item, err = m.child(name).item(); err != nil {
			return &treeError{kid.rel, err}
		}
		if err := t.add(ctx, kid, hide); err != nil {
			return err
		}
	}
	return nil
}

// walk adds what lies below a directory that the overlay leaves alone.
func (t *tree) walk(ctx context.Context, dir member, hide string) error {
	rel := func(path string) string { return join(dir.rel, strings.TrimLeft(path[len(dir.origin):], separator)) }
	paths, err := listTree(ctx, dir.origin, hide)
	if at, ok := errors.AsType[*treeError](err); ok {
		return &treeError{rel(at.rel), at.err}
	} else if err != nil {
		return &treeError{dir.rel, err}
	}
	nodes, first := make([]node, len(paths)), len(t.items)
	t.items = append(t.items, make([]member, len(paths))...)
	err = parallel.ForWith(ctx, len(paths), cpuWorkers(), func(c *sys.Cursor, i int) error {
		info, err := c.Lstat(paths[i])
		nodes[i].origin = paths[i]
		t.items[first+i] = member{node: &nodes[i], info: info, rel: rel(paths[i])}
		return err
	})
	if err != nil {
		// The name may have come through a link swapped in, so it is not shown.
		return &treeError{dir.rel, err}
	}
	return nil
}

// sort puts each directory before what it holds, in the order that digests use.
func (t *tree) sort() {
	slices.SortFunc(t.items, func(a, b member) int { return strings.Compare(a.rel, b.rel) })
}

func (t *tree) mode() fs.FileMode { return t.items[0].info.Mode() }

// canRename reports whether a rename can take t to vol.
func (tx *Tx) canRename(t *tree, vol sys.Volume) bool {
	own, err := tx.volumeOf(parent(t.items[0].origin))
	return err == nil && own == vol && !t.anchored
}

func (t *tree) rename(to string, role role, slot int) rename {
	return rename{From: rawPath(t.path), To: rawPath(to), Role: role, Slot: slot, origin: t.items[0].origin, isDir: t.mode().IsDir()}
}

// isSmallFile reports whether t is one file that is worth hashing.
func (t *tree) isSmallFile() bool { return t.mode().IsRegular() && t.size <= maxHashedMove }

func (tx *Tx) copyable(t *tree) error {
	for _, it := range t.items {
		if !it.isFile() && !it.isLink() && !it.info.IsDir() {
			return tx.ws.Explain(filepath.Join(t.path, it.rel), workspace.ErrSpecial)
		}
	}
	return nil
}

// ghost returns a dry run's copy of t.
func (t *tree) ghost() *node {
	t.sort()
	nodes := map[string]*node{}
	for i, it := range t.items {
		g := &ghost{mode: it.info.Mode(), size: it.size(), content: it.content()}
		if it.isLink() {
			target, _ := it.linkTarget() // A link that has just gone leads nowhere.
			g.content = content{data: []byte(target)}
		}
		n := &node{ghost: g}
		if it.info.IsDir() {
			n.kids = map[string]*node{}
		}
		if i > 0 {
			nodes[filepath.Dir(it.rel)].kids[filepath.Base(it.rel)] = n
		}
		nodes[filepath.Clean(it.rel)] = n
	}
	return nodes["."]
}

// digest identifies the names, types, contents and link targets in t. For a
// lone file it is the content hash.
func (t *tree) digest(ctx context.Context) (edit.Hash, error) {
	t.sort()
	err := t.each(ctx, func(_ *sys.Cursor, m *member) (err error) {
		switch {
		case m.isFile():
			m.digest, err = m.content().hash()
		case m.isLink():
			var target string
			target, err = m.linkTarget()
			m.digest = edit.Sum([]byte(target))
		}
		return err
	})
	return t.combine(), err
}

// combine sums up the digests of the sorted items.
func (t *tree) combine() edit.Hash {
	if t.mode().IsRegular() {
		return t.items[0].digest
	}
	h := edit.NewHasher()
	for _, m := range t.items {
		fmt.Fprintf(h, "%x %s %s\x00", uint32(m.info.Mode().Type()), m.digest, filepath.ToSlash(m.rel))
	}
	return h.Sum()
}

func emptyDirDigest() edit.Hash {
	t := tree{items: []member{{info: sys.Describe("", fs.ModeDir, 0, time.Time{})}}}
	return t.combine()
}

func digestOnDisk(path, hide string) (edit.Hash, error) {
	t, err := scanDisk(path, hide)
	if err != nil {
		return edit.Hash{}, err
	}
	return t.digest(context.Background())
}

// each visits the items concurrently.
func (t *tree) each(ctx context.Context, visit func(*sys.Cursor, *member) error) error {
	return parallel.ForWith(ctx, len(t.items), cpuWorkers(), func(c *sys.Cursor, i int) error { return t.items[i].blame(visit(c, &t.items[i])) })
}

// blame marks err, if there is one, as a failure at m.
func (m *member) blame(err error) error {
	if err == nil {
		return nil
	}
	return &treeError{m.rel, err}
}
