package journal

import (
	"io/fs"
	"slices"

	"fsu/edit"
)

// A Kind is a sort of change. The values are part of the store's format.
type Kind string

// The kinds of change.
const (
	Written  Kind = "write"   // a file got new content
	Created  Kind = "create"  // a file, symlink or whole tree is new
	MadeDir  Kind = "mkdir"   // an empty directory is new
	Moved    Kind = "move"    // an entry came from From
	Trashed  Kind = "trash"   // an entry went to the trash
	Removed  Kind = "remove"  // an entry gave way, and is kept as a backup
	Deleted  Kind = "delete"  // an entry is gone for good
	Restored Kind = "restore" // an entry came back from the trash or a backup
)

// Gone reports whether a change of this kind leaves nothing at its path.
func (k Kind) Gone() bool { return k == Trashed || k == Removed || k == Deleted }

// A Change is what happened to one path. Changes are listed in the order in
// which they apply, and a change to a directory stands for all that it holds.
type Change struct {
	Kind Kind
	Path string
	From string // for Moved
	Mode fs.FileMode
	// Size is the bytes displaced or, if there were none, the bytes made or moved.
	Size int64
	// Old is the content hash before a write. New is the content hash of the
	// regular file now at Path; it is zero for a large file that only moved.
	Old, New edit.Hash
	TrashID  string // for Trashed; "" in a dry run
	Links    uint64 // for a write that changes several hard links, how many
}

// changesOf describes the ops of the transaction id as its user sees them:
// several writes to a file are one change, and so are the halves of a move.
func changesOf(id string, ops []*op) []Change {
	changes := make([]Change, 0, len(ops))
	files := map[rawPath]int{}
	parked := map[rawPath]rawPath{}
	linked := map[rawPath]bool{}
	for _, o := range ops {
		if o.Linked {
			linked[o.Path] = true
		}
		if i, ok := files[o.Path]; ok && o.Kind == Written {
			changes[i].New = o.New
			continue
		}
		c := Change{Kind: o.Kind, Path: string(o.Path), From: string(o.From), Mode: o.Mode, Size: o.Size, Old: o.Old, Links: o.links}
		if o.Mode.IsRegular() {
			c.New = o.New
		}
		if o.Kind == Trashed && id != "" {
			c.TrashID = o.trashID(id)
		}
		if i, ok := files[o.Path]; ok && o.Kind.Gone() && changes[i].Kind == Written && !linked[o.Path] {
			changes[i].New = changes[i].Old // The write has left no trace.
		}
		delete(files, o.From)
		delete(files, o.Path)
		switch {
		case o.Kind == Written || o.Kind == Created && o.Mode.IsRegular():
			files[o.Path] = len(changes)
		case o.Mode.IsDir() && o.Kind != MadeDir:
			clear(files)
		}
		if o.Kind == Moved && isParked(o.Path) {
			parked[o.Path] = o.From
			continue
		}
		if from, ok := parked[o.From]; ok {
			c.From = string(from)
		}
		changes = append(changes, c)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Kind == Written && c.Old == c.New })
}

// backupSize returns the bytes that ops keep in the store, trash aside.
func backupSize(ops []*op) (size int64) {
	for _, o := range ops {
		if o.Kind == Written && !o.Alias || o.Kind == Removed {
			size += o.Size
		}
	}
	return size
}
