package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/charlievieth/fastwalk"

	"fsu/edit"
	"fsu/internal/workspace"
)

// A tree is an entry and everything below it.
type tree struct {
	path     string
	items    []item    // the top first, and each directory before what it holds
	contents []content // of those items that are regular files
	sizes    []int64
	size     int64
	digests  []edit.Hash // once it is copied: of the whole, then of each file
	anchored bool        // its top cannot be renamed, even in its own directory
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
	t, err := scanTree(tx.ctx, top, tx.tempPrefix(), tx.contentOf)
	t.path = path
	return t, tx.explainIn(t, err)
}

// scanDisk lists the tree at path as it is on disk.
func scanDisk(path, hide string) (*tree, error) {
	top, err := (&node{origin: path}).item()
	if err != nil {
		return nil, err
	}
	return scanTree(context.Background(), top, hide, func(it item) (content, int64) {
		return content{path: it.origin}, it.info.Size()
	})
}

func scanTree(ctx context.Context, top item, hide string, contentOf func(item) (content, int64)) (*tree, error) {
	t := &tree{}
	if err := t.add(ctx, top, hide); err != nil {
		return t, err
	}
	slices.SortFunc(t.items, func(a, b item) int { return strings.Compare(a.rel, b.rel) })
	t.contents, t.sizes = make([]content, len(t.items)), make([]int64, len(t.items))
	for i, it := range t.items {
		if it.isFile() {
			t.contents[i], t.sizes[i] = contentOf(it)
			t.size += t.sizes[i]
		}
	}
	return t, nil
}

func (t *tree) add(ctx context.Context, it item, hide string) error {
	t.items = append(t.items, it)
	if !it.info.IsDir() {
		return nil
	}
	if it.ghost == nil && len(it.kids) == 0 {
		return t.walk(ctx, it, hide)
	}
	names, err := it.names(hide)
	if err != nil {
		return &treeError{it.rel, err}
	}
	for _, name := range names {
		kid, err := it.child(name).item()
		if kid.rel = filepath.Join(it.rel, name); err != nil {
			return &treeError{kid.rel, err}
		}
		if err := t.add(ctx, kid, hide); err != nil {
			return err
		}
	}
	return nil
}

// walk adds what lies below a directory that the overlay leaves alone. The walk
// goes by path, so each name that it finds is looked up with links forbidden.
func (t *tree) walk(ctx context.Context, dir item, hide string) error {
	var mu sync.Mutex
	config := fastwalk.Config{NumWorkers: cpuWorkers()}
	return fastwalk.Walk(&config, dir.origin, func(path string, d fs.DirEntry, err error) error {
		if _, ours := errors.AsType[*treeError](err); ours {
			return err
		}
		rel := filepath.Join(dir.rel, strings.TrimLeft(path[len(dir.origin):], string(filepath.Separator)))
		switch {
		case err != nil:
			return &treeError{rel, err}
		case ctx.Err() != nil:
			return &treeError{dir.rel, ctx.Err()}
		case path == dir.origin:
			return nil
		case hidden(d.Name(), hide) && d.IsDir():
			return fs.SkipDir
		case hidden(d.Name(), hide):
			return nil
		}
		info, err := workspace.LstatReal(path)
		if err != nil {
			// The name may have come through a link swapped in, so it is not shown.
			return &treeError{dir.rel, err}
		}
		mu.Lock()
		defer mu.Unlock()
		t.items = append(t.items, item{node: &node{origin: path}, info: info, rel: rel})
		return nil
	})
}

func (t *tree) mode() fs.FileMode { return t.items[0].info.Mode() }

// renamesTo reports whether a rename can take t to vol.
func (t *tree) renamesTo(vol volume) bool {
	own, err := volumeOf(filepath.Dir(t.items[0].origin))
	return err == nil && own == vol && !t.anchored
}

func (t *tree) rename(to string, role role, slot int) rename {
	return rename{From: rawPath(t.path), To: rawPath(to), Role: role, Slot: slot, origin: t.items[0].origin, isDir: t.mode().IsDir()}
}

// smallFileHash returns the hash of t if it is one file of modest size.
func (t *tree) smallFileHash() (edit.Hash, error) {
	if !t.mode().IsRegular() || t.size > maxHashedMove {
		return edit.Hash{}, nil
	}
	return t.contents[0].hash()
}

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
	nodes := map[string]*node{}
	for i, it := range t.items {
		g := &ghost{mode: it.info.Mode(), size: t.sizes[i], content: t.contents[i]}
		if it.isLink() {
			target, _ := it.linkTarget() // A link that has just gone leads nowhere.
			g.content.data = []byte(target)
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
	sums := make([]edit.Hash, len(t.items))
	err := t.each(ctx, func(i int, it item) (err error) {
		switch {
		case it.isFile():
			sums[i], err = t.contents[i].hash()
		case it.isLink():
			var target string
			target, err = it.linkTarget()
			sums[i] = edit.Sum([]byte(target))
		}
		return err
	})
	return t.combine(sums), err
}

func (t *tree) combine(sums []edit.Hash) edit.Hash {
	if t.mode().IsRegular() {
		return sums[0]
	}
	h := edit.NewHasher()
	for i, it := range t.items {
		fmt.Fprintf(h, "%x %s %s\x00", uint32(it.info.Mode().Type()), sums[i], filepath.ToSlash(it.rel))
	}
	return h.Sum()
}

func emptyDirDigest() edit.Hash {
	t := tree{items: []item{{info: fileInfo{mode: fs.ModeDir}}}}
	return t.combine([]edit.Hash{{}})
}

func digestOnDisk(path, hide string) (edit.Hash, error) {
	t, err := scanDisk(path, hide)
	if err != nil {
		return edit.Hash{}, err
	}
	return t.digest(context.Background())
}

// each visits the items concurrently.
func (t *tree) each(ctx context.Context, visit func(int, item) error) error {
	return inParallel(ctx, len(t.items), cpuWorkers(), func(i int) error {
		if err := visit(i, t.items[i]); err != nil {
			return &treeError{t.items[i].rel, err}
		}
		return nil
	})
}
