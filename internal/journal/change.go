package journal

import (
	"io/fs"
	"slices"

	"fsu/edit"
	"fsu/internal/journal/internal/store"
)

// A Kind is a sort of change.
type Kind = store.Kind

// The kinds of change; see [store.Kind].
const (
	Written  = store.Written
	Created  = store.Created
	MadeDir  = store.MadeDir
	Moved    = store.Moved
	Trashed  = store.Trashed
	Removed  = store.Removed
	Deleted  = store.Deleted
	Restored = store.Restored
)

// A Change is what happened to one path. Changes are listed in the order in
// which they apply, and a change to a directory stands for all that it holds.
type Change struct {
	Kind store.Kind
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

// ChangesOf describes the ops of the transaction id as its user sees them:
// several writes to a file are one change, and so are the halves of a move.
func ChangesOf(id string, ops []*store.Op) []Change {
	changes := make([]Change, 0, len(ops))
	files := map[store.RawPath]int{}
	interim := map[store.RawPath]store.RawPath{}
	linked := map[store.RawPath]bool{}
	for _, o := range ops {
		if o.Linked {
			linked[o.Path] = true
		}
		if i, ok := files[o.Path]; ok && o.Kind == store.Written {
			changes[i].New = o.New
			continue
		}
		c := Change{Kind: o.Kind, Path: string(o.Path), From: string(o.From), Mode: o.Mode, Size: o.Size, Old: o.Old, Links: o.Links}
		if o.Mode.IsRegular() {
			c.New = o.New
		}
		if o.Kind == store.Trashed && id != "" {
			c.TrashID = o.TrashID(id)
		}
		if i, ok := files[o.Path]; ok && o.Kind.Gone() && changes[i].Kind == store.Written && !linked[o.Path] {
			changes[i].New = changes[i].Old // The write has left no trace.
		}
		delete(files, o.From)
		delete(files, o.Path)
		switch {
		case o.Kind == store.Written || o.Kind == store.Created && o.Mode.IsRegular():
			files[o.Path] = len(changes)
		case o.Mode.IsDir() && o.Kind != store.MadeDir:
			clear(files)
		}
		if o.Kind == store.Moved && store.IsInterimName(o.Path) {
			interim[o.Path] = o.From
			continue
		}
		if from, ok := interim[o.From]; ok {
			c.From = string(from)
		}
		changes = append(changes, c)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Kind == store.Written && c.Old == c.New })
}
