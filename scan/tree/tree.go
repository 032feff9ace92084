// Package tree keeps the files and directories of one scope in memory, so that
// a search needs neither a walk nor a stat of each file.
//
// [Survey] makes a tree with the same walk that a search uses. If it is asked to,
// it also watches each directory. The kernel queues an event before the writer's
// call returns, so after [Tree.CatchUp] the tree holds every change made before
// that call, and [Tree.List] gives what a walk would. A tree that can no longer
// promise this fails for good, and its owner surveys a new one.
//
// A tree knows nothing of what files contain. It holds for each file the number
// of a record in a [Catalog], and drops that number when the file changes. Files
// and directories are matched with the catalog by their stamps: hashes of their
// name, identity, size and times.
package tree

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/stamp"
	"fsu/scan/internal/walker"
	"fsu/scan/walk"
)

// A Catalog holds what is known of files and directories in an earlier state.
// Its methods are called from several goroutines.
type Catalog interface {
	// Find returns the number of the trusted record with a stamp, or 0.
	Find(stamp uint64) uint32
	// Record returns a record. Number 0 is Unknown.
	Record(number uint32) Record
	// Forget makes a record Unknown.
	Forget(number uint32)
	// Listing returns all the entries of the directory with a stamp, in order, or nil.
	Listing(stamp uint64) iter.Seq[Entry]
}

// A Record is what a catalog knows of one file.
type Record struct {
	Stamp uint64
	// Length is that of Text or, in a Binary file, the offset of the first NUL.
	Length  int64
	Content Content
}

// Content is what kind of bytes a file holds.
type Content uint8

// The kinds of content. A file whose content is Unknown is always searched.
const (
	Unknown Content = iota
	Text
	Binary
)

// An Entry is a name in a directory, or a path below one.
type Entry struct {
	Name string
	// Record is the catalog's number for the file, or 0.
	Record uint32
	// Kind is the type of file, in a code that a catalog need only store.
	Kind uint8
}

// A Tree is a directory and all that is in scope below it. After [Tree.Start],
// its methods are safe for concurrent use.
type Tree struct {
	cfg     Config
	catalog Catalog
	walker  *walker.Walker
	stamps  stamp.Maker
	root    *dirNode

	// readers is held for reading by List, which takes it under mu and goes on
	// without mu. Applying events waits for it.
	readers sync.RWMutex
	mu      sync.Mutex
	watchState
}

// A dirNode is a directory in scope.
type dirNode struct {
	rel      string // its path below the root and a slash, or empty
	id       fsys.ID
	rules    *ignore.Dir // nil if the directory could not be opened
	nodes    []node      // the entries in scope, in order
	leftOut  []string    // the names of the others, in order
	ignored  int
	omitted  []walk.Omission
	problems []error
	watch    int32
	parent   *dirNode
	summary  *summary // nil until asked for, and after a change
	// linkedRules are the paths of its ignore files that can change under another name.
	linkedRules []string

	// These are kept only until they are in a catalog. The stamp is zero if the
	// entries could change and leave it the same.
	stamp   uint64
	listing []fsys.Entry
}

// A node is a file, or a directory if dir is set.
type node struct {
	path    string // below the root
	dir     *dirNode
	record  uint32 // the catalog's number for the file as it is now, or 0
	linked  bool   // it has other names, through which it can change with no event
	inode   uint64
	backlog int64 // its share of the tree's
}

func (n *node) name() string { return path.Base(n.path) }

func (d *dirNode) nameOf(n *node) string { return n.path[len(d.rel):] }

func (d *dirNode) report(err error) { d.problems = append(d.problems, err) }

func (d *dirNode) find(name string) *node {
	i, found := slices.BinarySearchFunc(d.nodes, name, func(n node, name string) int {
		return strings.Compare(d.nameOf(&n), name)
	})
	if !found {
		return nil
	}
	return &d.nodes[i]
}

// setEntries makes blank nodes for the entries in scope, which it returns, and notes the rest.
// It copies the names, since one from a catalog would keep all of that in memory.
func (d *dirNode) setEntries(dir *walker.Dir, listing []fsys.Entry, report func(error)) []fsys.Entry {
	d.omitted, dir.Omitted = nil, &d.omitted
	kept, ignored := dir.Select(listing, report)
	d.nodes, d.leftOut, d.ignored = make([]node, 0, len(kept)), nil, ignored
	for _, e := range listing {
		switch {
		case len(d.nodes) == len(kept) || kept[len(d.nodes)].Name != e.Name:
			d.leftOut = append(d.leftOut, strings.Clone(e.Name))
		case d.rel == "":
			d.nodes = append(d.nodes, node{path: strings.Clone(e.Name)})
		default:
			d.nodes = append(d.nodes, node{path: d.rel + e.Name})
		}
	}
	return kept
}

// each visits d and then the directories below it, in path order.
func (d *dirNode) each(visit func(*dirNode)) {
	visit(d)
	for i := range d.nodes {
		if child := d.nodes[i].dir; child != nil {
			child.each(visit)
		}
	}
}

// Renumber replaces the number of each file's record. It takes the directories
// in path order, and a listing is quickest if the new numbers rise in that order.
func (t *Tree) Renumber(renumber func(old uint32) uint32) {
	t.root.each(func(d *dirNode) {
		for i := range d.nodes {
			if n := &d.nodes[i]; n.record != 0 {
				n.record = renumber(n.record)
			}
		}
	})
}

// Listings passes each directory that has a stamp to store, with all its entries,
// in scope or not. They are valid during the call. Start discards the listings.
func (t *Tree) Listings(store func(stamp uint64, entries []Entry)) {
	var entries []Entry
	t.root.each(func(d *dirNode) {
		if d.stamp == 0 {
			return
		}
		entries = entries[:0]
		nodes := d.nodes
		for _, e := range d.listing {
			entry := Entry{Name: e.Name, Kind: uint8(e.Kind)}
			if len(nodes) > 0 && d.nameOf(&nodes[0]) == e.Name {
				entry.Record, nodes = nodes[0].record, nodes[1:]
			}
			entries = append(entries, entry)
		}
		store(d.stamp, entries)
	})
}

// Prefix returns the form of a directory's path that starts the paths below it.
// With that as its name, a directory is stamped.
func Prefix(dir string) string { return strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/" }
