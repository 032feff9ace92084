package journal

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"fsu/edit"
	"fsu/internal/sys"
)

// A node is an entry of the tree as the transaction would leave it. Only the
// entries that were created, moved or removed have lasting nodes, with the
// directories above them; the rest are read from the disk. New content for an
// existing file is not here but in Tx.written, so that all its names share it.
//
// The zero node is a missing entry.
type node struct {
	origin string           // where it is on disk until the commit
	ghost  *ghost           // or, in a dry run, what it would be
	made   bool             // it is a directory that Mkdir has staged
	kids   map[string]*node // the children that differ from those on disk

	folded  map[string]bool // the names of the children removed, in lower case
	listing []string        // the names on disk, once hidesByCase has needed them
}

// A ghost is something that a dry run pretends to have made.
type ghost struct {
	mode    fs.FileMode
	size    int64
	content content // of a file; for a symlink, data is its target
}

// A content is the bytes of the file at path or, without a path, data.
type content struct {
	path string
	data []byte
}

func (n *node) missing() bool { return n.origin == "" && n.ghost == nil }

func (n *node) child(name string) *node {
	if kid := n.kids[name]; kid != nil {
		return kid
	}
	if n.origin == "" || n.hidesByCase(name) {
		return &node{}
	}
	return &node{origin: join(n.origin, name)}
}

// hidesByCase reports whether name is on disk only as another spelling of a
// child that has gone, as it is on a file system that ignores case.
func (n *node) hidesByCase(name string) bool {
	if n.folded == nil || !n.folded[strings.ToLower(name)] || absent(filepath.Join(n.origin, name)) {
		return false
	}
	if n.listing == nil {
		var err error
		if n.listing, err = listDir(n.origin); err != nil {
			return false
		}
		slices.Sort(n.listing)
	}
	_, spelled := slices.BinarySearch(n.listing, name)
	return !spelled
}

func (tx *Tx) find(path string) *node {
	if len(tx.tops) == 0 {
		return &node{origin: path}
	}
	top := path[:min(len(filepath.VolumeName(path))+1, len(path))]
	n := cmp.Or(tx.tops[top], &node{origin: top})
	for rest := path[len(top):]; rest != "" && !n.missing(); {
		if n.kids == nil && n.origin != "" {
			return &node{origin: join(n.origin, rest)}
		}
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		n = n.child(name)
	}
	return n
}

// A knownDir is what a transaction has found out about a directory on disk, so
// that a thousand operations in it ask once. Should that go out of date, the
// call that relies on it fails.
type knownDir struct {
	info     fs.FileInfo
	volume   func() (sys.Volume, error)
	writable func() error
}

// look returns the item at path.
func (tx *Tx) look(path string) (item, error) {
	if tx.finished {
		return item{}, errFinished
	}
	n := tx.find(path)
	if dir := tx.dirs[n.origin]; dir != nil {
		return item{node: n, info: dir.info}, nil
	}
	origin := n.origin
	if origin == "" || origin == parent(origin) {
		return n.item()
	}
	// Of two cursors, one tends to stay with the sources and one with the destinations.
	if !tx.cursors[0].IsAt(origin) {
		tx.cursors[0], tx.cursors[1] = tx.cursors[1], tx.cursors[0]
	}
	info, err := tx.cursors[0].Lstat(origin)
	if err == nil && info.IsDir() {
		tx.dirs[origin] = &knownDir{
			info:     info,
			volume:   sync.OnceValues(func() (sys.Volume, error) { return sys.VolumeOf(origin) }),
			writable: sync.OnceValue(func() error { return sys.CheckWritable(origin, info) }),
		}
	}
	return item{node: n, info: info}, err
}

// volumeOf returns the volume of a directory on disk.
func (tx *Tx) volumeOf(origin string) (sys.Volume, error) {
	if dir := tx.dirs[origin]; dir != nil {
		return dir.volume()
	}
	return sys.VolumeOf(origin)
}

// checkWritable checks that entries can be added to and removed from a
// directory that look has returned.
func (tx *Tx) checkWritable(dir item) error {
	if known := tx.dirs[dir.origin]; known != nil {
		return known.writable()
	}
	if dir.ghost != nil {
		return nil
	}
	return sys.CheckWritable(dir.origin, dir.info)
}

// pin is find for a directory whose children are about to change.
func (tx *Tx) pin(dir string) *node {
	n := tx.find(dir)
	if n.kids != nil {
		return n
	}
	n.kids = map[string]*node{}
	if above := parent(dir); above != dir {
		tx.pin(above).kids[filepath.Base(dir)] = n
	} else {
		tx.tops[dir] = n
	}
	return n
}

// set puts n at path in the overlay.
func (tx *Tx) set(path string, n *node) {
	dir, name := tx.pin(parent(path)), filepath.Base(path)
	tx.put(dir.kids, name, n)
	if n.missing() {
		if dir.folded == nil {
			dir.folded = map[string]bool{}
		}
		tx.put(dir.folded, strings.ToLower(name), true)
	}
}

// put sets m[key] in a way that a savepoint can take back.
func (tx *Tx) put[K comparable, V any](m map[K]V, key K, value V) {
	old, had := m[key]
	m[key] = value
	tx.rewind = append(tx.rewind, func() {
		if delete(m, key); had {
			m[key] = old
		}
	})
}

// An item is a node that exists, and its description.
type item struct {
	*node
	info   fs.FileInfo   // of what is on disk, whatever is staged for it
	staged *pendingWrite // its new content, once asStaged has looked
}

func itemAt(path string) (item, error) { return (&node{origin: path}).item() }

func (n *node) item() (item, error) {
	switch {
	case n.ghost != nil:
		return item{node: n, info: sys.Describe("", n.ghost.mode, n.ghost.size, time.Now())}, nil
	case n.origin == "":
		return item{}, fs.ErrNotExist
	}
	info, err := sys.LstatReal(n.origin)
	return item{node: n, info: info}, err
}

// open opens the regular file that n is on disk.
func (n *node) open() (*os.File, fs.FileInfo, error) {
	if n.origin == "" {
		return nil, nil, fs.ErrNotExist
	}
	return openRegular(n.origin)
}

func (it item) isFile() bool { return it.info.Mode().IsRegular() }
func (it item) isLink() bool { return it.info.Mode()&fs.ModeSymlink != 0 }

func (it item) linkTarget() (string, error) {
	if it.ghost != nil {
		return string(it.ghost.content.data), nil
	}
	return sys.ReadLink(it.origin)
}

// names lists a directory in order, leaving out names that start with hide.
func (n *node) names(hide string) ([]string, error) {
	var names []string
	if n.origin != "" {
		var err error
		if names, err = listDir(n.origin); err != nil {
			return nil, err
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return n.kids[name] != nil || hidden(name, hide) })
	for name, kid := range n.kids {
		if !kid.missing() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func hidden(name, prefix string) bool { return prefix != "" && strings.HasPrefix(name, prefix) }

func listDir(path string) ([]string, error) {
	dir, _, err := sys.OpenReal(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// asStaged adds to it any content that the transaction has written to it.
func (tx *Tx) asStaged(it item) item {
	if len(tx.written) > 0 && it.ghost == nil && it.isFile() {
		// A hard link that has been detached goes by its path.
		if o := cmp.Or(tx.written[fileKey{path: it.origin}], tx.written[keyOf(it)]); o != nil {
			it.staged = o.write
		}
	}
	return it
}

func (it item) size() int64 {
	if it.staged != nil {
		return it.staged.size
	}
	return it.info.Size()
}

// content returns what a regular file holds.
func (it item) content() content {
	switch {
	case it.ghost != nil:
		return it.ghost.content
	case it.staged != nil:
		return it.staged.content
	}
	return content{path: it.origin}
}

func (c content) open() (io.ReadCloser, error) {
	if c.path == "" {
		return io.NopCloser(bytes.NewReader(c.data)), nil
	}
	f, _, err := openRegular(c.path)
	return f, err
}

// copyTo writes the content to w, if that is not nil, and returns its hash.
func (c content) copyTo(w io.Writer) (edit.Hash, error) {
	f, err := c.open()
	if err != nil {
		return edit.Hash{}, err
	}
	defer f.Close()
	return copyHashed(w, f)
}

func (c content) hash() (edit.Hash, error) { return c.copyTo(nil) }
