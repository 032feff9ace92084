package overlay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charlievieth/fastwalk"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A Tree is an entry and everything below it.
type Tree struct {
	Path        string
	Items       []Member // the top first
	Size        int64
	Copied      bool // the items have their digests
	Unrenamable bool // its top cannot be renamed, even in its own directory
}

// A Member is an item of a tree.
type Member struct {
	Item
	Rel    string    // the path from the top
	Digest edit.Hash // of its copy; for the top, of the whole
}

// A treeError is a failure at one entry of a tree.
type treeError struct {
	rel string
	err error
}

func (e *treeError) Error() string { return e.err.Error() }
func (e *treeError) Unwrap() error { return e.err }

// Explain words a failure in t for the entry that caused it.
func (t *Tree) Explain(ws *workspace.Workspace, err error) error {
	if e, ok := errors.AsType[*treeError](err); ok {
		return ws.Explain(filepath.Join(t.Path, e.rel), e.err)
	}
	return err
}

// ScanDisk lists the tree at path as it is on disk.
func ScanDisk(path, hide string) (*Tree, error) {
	top, err := ItemAt(path)
	if err != nil {
		return nil, err
	}
	return scanTree(context.Background(), top, path, hide, func(it Item) Item { return it })
}

func scanTree(ctx context.Context, top Item, path, hide string, asStaged func(Item) Item) (*Tree, error) {
	t := &Tree{Path: path}
	err := t.add(ctx, Member{Item: top}, hide)
	for i := 0; err == nil && i < len(t.Items); i++ {
		if m := &t.Items[i]; m.IsFile() {
			m.Item = asStaged(m.Item)
			t.Size += m.Size()
		}
	}
	return t, err
}

func (t *Tree) add(ctx context.Context, m Member, hide string) error {
	t.Items = append(t.Items, m)
	if !m.Info.IsDir() {
		return nil
	}
	if m.DryRun == nil && len(m.children) == 0 {
		return t.walk(ctx, m, hide)
	}
	names, err := m.Names(hide)
	if err != nil {
		return &treeError{m.Rel, err}
	}
	for _, name := range names {
		child := Member{Rel: filepath.Join(m.Rel, name)}
		if child.Item, err = m.Child(name).Item(); err != nil {
			return &treeError{child.Rel, err}
		}
		if err := t.add(ctx, child, hide); err != nil {
			return err
		}
	}
	return nil
}

// walk adds what lies below a directory that the overlay leaves alone.
func (t *Tree) walk(ctx context.Context, dir Member, hide string) error {
	rel := func(path string) string {
		return filepath.Join(dir.Rel, strings.TrimLeft(path[len(dir.Origin):], disk.Separator))
	}
	paths, err := listTree(ctx, dir.Origin, hide)
	if at, ok := errors.AsType[*treeError](err); ok {
		return &treeError{rel(at.rel), at.err}
	} else if err != nil {
		return &treeError{dir.Rel, err}
	}
	nodes, first := make([]Node, len(paths)), len(t.Items)
	t.Items = append(t.Items, make([]Member, len(paths))...)
	err = parallel.ForWith(ctx, len(paths), disk.Workers(), func(c *sys.Cursor, i int) error {
		info, err := c.Lstat(paths[i])
		nodes[i].Origin = paths[i]
		t.Items[first+i] = Member{Node: &nodes[i], Info: info, Rel: rel(paths[i])}
		return err
	})
	if err != nil {
		// The name may have come through a link swapped in, so it is not shown.
		return &treeError{dir.Rel, err}
	}
	return nil
}

// Sort puts each directory before what it holds, in the order that digests use.
func (t *Tree) Sort() {
	slices.SortFunc(t.Items, func(a, b Member) int { return strings.Compare(a.Rel, b.Rel) })
}

// Mode returns the mode of the top entry.
func (t *Tree) Mode() fs.FileMode { return t.Items[0].Info.Mode() }

// Rename returns the rename that takes t to the path to.
func (t *Tree) Rename(to string, role store.Role, slot int) store.Rename {
	return store.Rename{From: store.RawPath(t.Path), To: store.RawPath(to), Role: role, Slot: slot, Origin: t.Items[0].Origin, IsDir: t.Mode().IsDir()}
}

// IsSmallFile reports whether t is one file that is worth hashing.
func (t *Tree) IsSmallFile() bool { return t.Mode().IsRegular() && t.Size <= maxHashedMove }

// CheckCopyable fails if t holds a pipe, a socket or a device.
func (t *Tree) CheckCopyable() error {
	for _, it := range t.Items {
		if !it.IsFile() && !it.IsLink() && !it.Info.IsDir() {
			return it.wrapError(workspace.ErrSpecial)
		}
	}
	return nil
}

// DryRunCopy returns a dry run's copy of t.
func (t *Tree) DryRunCopy() *Node {
	t.Sort()
	nodes := map[string]*Node{}
	for i, it := range t.Items {
		n := DryRunNode(it.Info.Mode(), it.Size(), it.Content())
		if it.IsLink() {
			target, _ := it.linkTarget() // A link that has just gone leads nowhere.
			n.DryRun.Content = disk.Content{Data: []byte(target)}
		}
		if it.Info.IsDir() {
			n.children = map[string]*Node{}
		}
		if i > 0 {
			nodes[filepath.Dir(it.Rel)].children[filepath.Base(it.Rel)] = n
		}
		nodes[filepath.Clean(it.Rel)] = n
	}
	return nodes["."]
}

// Digest identifies the names, types, contents and link targets in t. For a
// lone file it is the content hash.
func (t *Tree) Digest(ctx context.Context) (edit.Hash, error) {
	t.Sort()
	err := t.Each(ctx, func(_ *sys.Cursor, m *Member) (err error) {
		switch {
		case m.IsFile():
			m.Digest, err = m.Content().CopyTo(nil)
		case m.IsLink():
			var target string
			target, err = m.linkTarget()
			m.Digest = edit.Sum([]byte(target))
		}
		return err
	})
	return t.combine(), err
}

// combine sums up the digests of the sorted items.
func (t *Tree) combine() edit.Hash {
	if t.Mode().IsRegular() {
		return t.Items[0].Digest
	}
	h := edit.NewHasher()
	for _, m := range t.Items {
		fmt.Fprintf(h, "%x %s %s\x00", uint32(m.Info.Mode().Type()), m.Digest, filepath.ToSlash(m.Rel))
	}
	return h.Sum()
}

// EmptyDirDigest returns the digest of a directory that holds nothing.
func EmptyDirDigest() edit.Hash {
	t := Tree{Items: []Member{{Info: sys.Describe("", fs.ModeDir, 0, time.Time{})}}}
	return t.combine()
}

// DigestOnDisk returns the digest of the tree at path, less the names that start with hide.
func DigestOnDisk(path, hide string) (edit.Hash, error) {
	t, err := ScanDisk(path, hide)
	if err != nil {
		return edit.Hash{}, err
	}
	return t.Digest(context.Background())
}

// Each visits the items concurrently.
func (t *Tree) Each(ctx context.Context, visit func(*sys.Cursor, *Member) error) error {
	return parallel.ForWith(ctx, len(t.Items), disk.Workers(), func(c *sys.Cursor, i int) error { return t.Items[i].wrapError(visit(c, &t.Items[i])) })
}

// wrapError marks err, if there is one, as a failure at m.
func (m *Member) wrapError(err error) error {
	if err == nil {
		return nil
	}
	return &treeError{m.Rel, err}
}

// maxHashedMove is the largest file that is hashed merely for being moved.
// Beyond it, reading the file would cost far more than the rename.
const maxHashedMove = 16 << 20

// listTree returns what lies below top but for names that start with hide, a
// directory at a time. It goes by path, so each must be used with links
// forbidden. A treeError from it holds a whole path.
func listTree(ctx context.Context, top, hide string) ([]string, error) {
	var mu sync.Mutex
	byDir, total := map[string][]string{}, 0
	config := fastwalk.Config{NumWorkers: disk.Workers()}
	err := fastwalk.Walk(&config, top, func(path string, d fs.DirEntry, err error) error {
		switch _, ours := errors.AsType[*treeError](err); {
		case ours:
			return err
		case err != nil:
			return &treeError{path, err}
		case ctx.Err() != nil:
			return &treeError{top, ctx.Err()}
		case path == top:
			return nil
		case disk.Hidden(d.Name(), hide) && d.IsDir():
			return fs.SkipDir
		case disk.Hidden(d.Name(), hide):
			return nil
		}
		dir, _ := filepath.Split(path)
		mu.Lock()
		defer mu.Unlock()
		byDir[dir], total = append(byDir[dir], path), total+1
		return nil
	})
	all := make([]string, 0, total)
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		all = append(all, byDir[dir]...)
	}
	return all, err
}
