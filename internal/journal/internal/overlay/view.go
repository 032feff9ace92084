// Package overlay shows the tree as a transaction would leave it, and scans,
// hashes and copies whole trees as it shows them.
package overlay

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// ErrFinished refuses the use of a transaction that has ended.
var ErrFinished = errors.New("the transaction is over")

// A View is the tree as a transaction would leave it. It is not safe for concurrent use.
type View struct {
	// Hide starts the names of the transaction's temporary entries, if it has any.
	Hide string
	// Written has the latest write to each file.
	Written map[FileKey]*store.Op

	ctx     context.Context
	ws      *workspace.Workspace
	tops    map[string]*Node     // by volume
	dirs    map[string]*knownDir // by their paths on disk
	cursors [2]sys.Cursor
	rewind  []func() // takes back each change
	closed  bool
}

// New returns a view that shows what is on disk.
func New(ctx context.Context, ws *workspace.Workspace) *View {
	return &View{ctx: ctx, ws: ws, tops: map[string]*Node{}, dirs: map[string]*knownDir{}, Written: map[FileKey]*store.Op{}}
}

// Close releases the directories that v holds open.
func (v *View) Close() {
	v.closed = true
	v.cursors[0].Close()
	v.cursors[1].Close()
}

// OnRewind has takeBack called if the view returns to an earlier savepoint.
func (v *View) OnRewind(takeBack func()) { v.rewind = append(v.rewind, takeBack) }

// Savepoint returns a function that takes back every change made after this call.
func (v *View) Savepoint() (rewind func()) {
	first := len(v.rewind)
	return func() {
		for _, takeBack := range slices.Backward(v.rewind[first:]) {
			takeBack()
		}
		v.rewind = v.rewind[:first]
	}
}

// A knownDir is what a transaction has found out about a directory on disk, so
// that a thousand operations in it ask once. Should that go out of date, the
// call that relies on it fails.
type knownDir struct {
	info     fs.FileInfo
	volume   func() (sys.Volume, error)
	writable func() error
}

// Find returns the node at path, without checking that it is on disk.
func (v *View) Find(path string) *Node {
	if len(v.tops) == 0 {
		return &Node{Origin: path}
	}
	top := path[:min(len(filepath.VolumeName(path))+1, len(path))]
	n := cmp.Or(v.tops[top], &Node{Origin: top})
	for rest := path[len(top):]; rest != "" && !n.missing(); {
		if n.children == nil && n.Origin != "" {
			return &Node{Origin: filepath.Join(n.Origin, rest)}
		}
		var name string
		name, rest, _ = strings.Cut(rest, disk.Separator)
		n = n.Child(name)
	}
	return n
}

// Look returns the item at path.
func (v *View) Look(path string) (Item, error) {
	if v.closed {
		return Item{}, ErrFinished
	}
	n := v.Find(path)
	if dir := v.dirs[n.Origin]; dir != nil {
		return Item{Node: n, Info: dir.info}, nil
	}
	origin := n.Origin
	if origin == "" || origin == filepath.Dir(origin) {
		return n.Item()
	}
	// Of two cursors, one tends to stay with the sources and one with the destinations.
	if !v.cursors[0].IsAt(origin) {
		v.cursors[0], v.cursors[1] = v.cursors[1], v.cursors[0]
	}
	info, err := v.cursors[0].Lstat(origin)
	if err == nil && info.IsDir() {
		v.dirs[origin] = &knownDir{
			info:     info,
			volume:   sync.OnceValues(func() (sys.Volume, error) { return sys.VolumeOf(origin) }),
			writable: sync.OnceValue(func() error { return sys.CheckWritable(origin, info) }),
		}
	}
	return Item{Node: n, Info: info}, err
}

// VolumeOf returns the volume of a directory on disk.
func (v *View) VolumeOf(origin string) (sys.Volume, error) {
	if dir := v.dirs[origin]; dir != nil {
		return dir.volume()
	}
	return sys.VolumeOf(origin)
}

// CheckWritable checks that entries can be added to and removed from a
// directory that Look has returned.
func (v *View) CheckWritable(dir Item) error {
	if known := v.dirs[dir.Origin]; known != nil {
		return known.writable()
	}
	if dir.DryRun != nil {
		return nil
	}
	return sys.CheckWritable(dir.Origin, dir.Info)
}

// ensureNode is Find for a directory whose children are about to change.
func (v *View) ensureNode(dir string) *Node {
	n := v.Find(dir)
	if n.children != nil {
		return n
	}
	n.children = map[string]*Node{}
	if above := filepath.Dir(dir); above != dir {
		v.ensureNode(above).children[filepath.Base(dir)] = n
	} else {
		v.tops[dir] = n
	}
	return n
}

// Set puts n at path in the overlay.
func (v *View) Set(path string, n *Node) {
	dir, name := v.ensureNode(filepath.Dir(path)), filepath.Base(path)
	v.Put(dir.children, name, n)
	if n.missing() {
		if dir.folded == nil {
			dir.folded = map[string]bool{}
		}
		v.Put(dir.folded, strings.ToLower(name), true)
	}
}

// Put sets m[key] in a way that a savepoint can take back.
func (v *View) Put[K comparable, V any](m map[K]V, key K, value V) {
	old, had := m[key]
	m[key] = value
	v.OnRewind(func() {
		if had {
			m[key] = old
		} else {
			delete(m, key)
		}
	})
}

// AsStaged adds to it any content that the transaction has written to it.
func (v *View) AsStaged(it Item) Item {
	if len(v.Written) > 0 && it.DryRun == nil && it.IsFile() {
		// A hard link that has been detached goes by its path.
		if o := cmp.Or(v.Written[FileKey{Path: it.Origin}], v.Written[KeyOf(it)]); o != nil {
			it.Staged = o.Write
		}
	}
	return it
}

// Scan lists the tree whose top, at path, is top, as the overlay shows it.
func (v *View) Scan(top Item, path string) (*Tree, error) {
	t, err := scanTree(v.ctx, top, path, v.Hide, v.AsStaged)
	return t, t.Explain(v.ws, err)
}

// CanRename reports whether a rename can take t to vol.
func (v *View) CanRename(t *Tree, vol sys.Volume) bool {
	own, err := v.VolumeOf(filepath.Dir(t.Items[0].Origin))
	return err == nil && own == vol && !t.Unrenamable
}

// LinkTarget returns "" unless there is a symlink at path.
func (v *View) LinkTarget(path string) (string, error) {
	it, err := v.Look(path)
	switch {
	case workspace.IsMissing(err):
		return "", nil
	case err != nil || !it.IsLink():
		return "", err
	}
	return it.linkTarget()
}

// LeadsThrough reports whether following the symlink at link comes to path, at
// the end or on the way.
func (v *View) LeadsThrough(link, path string) (found bool) {
	watched := v.ws.WithLinks(func(step string) (string, error) {
		found = found || step == path
		return v.LinkTarget(step)
	})
	end, _ := watched.Resolve(link, workspace.Read) // The steps count even if it dangles or loops.
	return found || end == path
}
