package overlay

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
)

// A Node is an entry of the tree as the transaction would leave it. Only the
// entries that were created, moved or removed have lasting nodes, with the
// directories above them; the rest are read from the disk. New content for an
// existing file is not here but in [View.Written], so that all its names share it.
//
// The zero node is a missing entry.
type Node struct {
	Origin   string           // where it is on disk until the commit
	DryRun   *DryRunEntry     // or, in a dry run, what it would be
	Made     bool             // it is a directory that Mkdir has staged
	children map[string]*Node // the children that differ from those on disk

	folded  map[string]bool // the names of the children removed, in lower case
	listing []string        // the names on disk, once hidesByCase has needed them
}

// A DryRunEntry is something that a dry run pretends to have made.
type DryRunEntry struct {
	Mode    fs.FileMode
	Size    int64
	Content disk.Content // of a file; for a symlink, data is its target
}

func (n *Node) missing() bool { return n.Origin == "" && n.DryRun == nil }

// Child returns the node of an entry in the directory n.
func (n *Node) Child(name string) *Node {
	if child := n.children[name]; child != nil {
		return child
	}
	if n.Origin == "" || n.hidesByCase(name) {
		return &Node{}
	}
	return &Node{Origin: filepath.Join(n.Origin, name)}
}

// hidesByCase reports whether name is on disk only as another spelling of a
// child that has gone, as it is on a file system that ignores case.
func (n *Node) hidesByCase(name string) bool {
	if n.folded == nil || !n.folded[strings.ToLower(name)] || disk.Absent(filepath.Join(n.Origin, name)) {
		return false
	}
	if n.listing == nil {
		var err error
		if n.listing, err = disk.ListDir(n.Origin); err != nil {
			return false
		}
		slices.Sort(n.listing)
	}
	_, spelled := slices.BinarySearch(n.listing, name)
	return !spelled
}

// An Item is a node that exists, and its description.
type Item struct {
	*Node
	Info   fs.FileInfo         // of what is on disk, whatever is staged for it
	Staged *store.PendingWrite // its new content, once AsStaged has looked
}

// ItemAt returns the item that is on disk at path.
func ItemAt(path string) (Item, error) { return (&Node{Origin: path}).Item() }

// Item describes n, or fails if it is missing.
func (n *Node) Item() (Item, error) {
	switch {
	case n.DryRun != nil:
		return Item{Node: n, Info: sys.Describe("", n.DryRun.Mode, n.DryRun.Size, time.Now())}, nil
	case n.Origin == "":
		return Item{}, fs.ErrNotExist
	}
	info, err := sys.LstatReal(n.Origin)
	return Item{Node: n, Info: info}, err
}

// Open opens the regular file that n is on disk.
func (n *Node) Open() (*os.File, fs.FileInfo, error) {
	if n.Origin == "" {
		return nil, nil, fs.ErrNotExist
	}
	return disk.OpenRegular(n.Origin)
}

// IsFile reports whether it is a regular file.
func (it Item) IsFile() bool { return it.Info.Mode().IsRegular() }

// IsLink reports whether it is a symlink.
func (it Item) IsLink() bool { return it.Info.Mode()&fs.ModeSymlink != 0 }

func (it Item) linkTarget() (string, error) {
	if it.DryRun != nil {
		return string(it.DryRun.Content.Data), nil
	}
	return sys.ReadLink(it.Origin)
}

// Names lists a directory in order, leaving out names that start with hide.
func (n *Node) Names(hide string) ([]string, error) {
	var names []string
	if n.Origin != "" {
		var err error
		if names, err = disk.ListDir(n.Origin); err != nil {
			return nil, err
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return n.children[name] != nil || disk.Hidden(name, hide) })
	for name, child := range n.children {
		if !child.missing() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Size returns the size of the content that it will have.
func (it Item) Size() int64 {
	if it.Staged != nil {
		return it.Staged.Size
	}
	return it.Info.Size()
}

// Content returns what a regular file holds.
func (it Item) Content() disk.Content {
	switch {
	case it.DryRun != nil:
		return it.DryRun.Content
	case it.Staged != nil:
		return it.Staged.Content
	}
	return disk.Content{Path: it.Origin}
}

// DryRunNode returns the node of something that a dry run pretends to have made.
func DryRunNode(mode fs.FileMode, size int64, c disk.Content) *Node {
	return &Node{DryRun: &DryRunEntry{mode, size, c}}
}

// Describe returns it as callers of the journal see it.
func (it Item) Describe(name string) fs.FileInfo {
	return sys.Describe(name, it.Info.Mode(), it.Size(), it.Info.ModTime())
}

// A FileKey tells files apart: by identity if they have several names, and by
// path otherwise, since some file systems make up their inode numbers.
type FileKey struct {
	id   sys.FileID
	Path string
}

// KeyOf returns the key of a file on disk.
func KeyOf(it Item) FileKey {
	if id, links := sys.Identify(it.Origin, it.Info); links > 1 {
		return FileKey{id: id}
	}
	return FileKey{Path: it.Origin}
}
