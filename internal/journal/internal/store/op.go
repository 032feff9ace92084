package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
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

// An Op is one operation. Its paths are as they stood after the ops before it.
type Op struct {
	Kind    Kind        `json:"kind"`
	Path    RawPath     `json:"path"`
	From    RawPath     `json:"from,omitzero"`
	Mode    fs.FileMode `json:"mode"`
	Size    int64       `json:"size,omitzero"` // of what was displaced, or else of what was made
	Old     edit.Hash   `json:"old,omitzero"`
	New     edit.Hash   `json:"new,omitzero"` // for a directory or symlink, its digest
	Slot    int         `json:"slot,omitzero"`
	Item    string      `json:"item,omitzero"`   // an earlier trash item that it took out or put back
	Emptied []RawPath   `json:"hollow,omitzero"` // see Commit.Emptied

	// The rest is for writes. They are done before any rename, so at the place
	// where the file was when the transaction began.
	Origin RawPath `json:"origin,omitzero"` // that place, if it is not Path
	Temp   RawPath `json:"temp,omitzero"`   // the staged file, if it is not in Slot
	Inode  uint64  `json:"inode,omitzero"`  // of the staged file
	Linked bool    `json:"linked,omitzero"` // the file has several names
	Alias  bool    `json:"alias,omitzero"`  // another op writes it, by another name

	// These are not stored. Only the process that stages the op knows them.
	Renames []Rename      `json:"-"`
	Write   *PendingWrite `json:"-"`
	Links   uint64        `json:"-"` // how many names a Linked file has
}

// Target is the path at which a write is carried out.
func (o *Op) Target() string { return string(cmp.Or(o.Origin, o.Path)) }

// Subject is the path that an error about o should name.
func (o *Op) Subject() string {
	if o.Kind == Moved {
		return string(o.From)
	}
	return string(o.Path)
}

// Paths returns where o acts.
func (o *Op) Paths() []string {
	if o.From == "" {
		return []string{string(o.Path)}
	}
	return []string{string(o.Path), string(o.From)}
}

// FillsTrash reports whether o makes a new trash item.
func (o *Op) FillsTrash() bool { return o.Kind == Trashed && o.Item == "" }

// InterimPrefix starts the name that an entry has halfway through a move.
const InterimPrefix = ".fsu-moving-"

// IsInterimName reports whether path is that of an entry halfway through a move.
func IsInterimName(path RawPath) bool {
	return strings.HasPrefix(filepath.Base(string(path)), InterimPrefix)
}

// WritesOf returns the ops that have content to install. Those to linked files
// come last, since a name must be detached before the others are written.
func WritesOf(ops []*Op) []*Op {
	var single, linked []*Op
	for _, o := range ops {
		switch {
		case o.Kind != Written || o.Alias:
		case o.Linked:
			linked = append(linked, o)
		default:
			single = append(single, o)
		}
	}
	return append(single, linked...)
}

// BackupSize returns the bytes that ops keep in the store, trash aside.
func BackupSize(ops []*Op) (size int64) {
	for _, o := range ops {
		if o.Kind == Written && !o.Alias || o.Kind == Removed {
			size += o.Size
		}
	}
	return size
}

// EmptiedBy lists the directories that ops empty because they cannot rename them.
func EmptiedBy(ops []*Op) (dirs []RawPath) {
	for _, o := range ops {
		dirs = append(dirs, o.Emptied...)
	}
	return dirs
}

// A PendingWrite is the staged content of a file, until it is committed.
type PendingWrite struct {
	Content disk.Content
	Size    int64
	Hash    edit.Hash
	Inode   uint64
	Seen    fs.FileInfo // the target, when this was staged
	InPlace bool        // a rename would split links, or lose an owner or attribute
	Stacked bool        // an earlier op writes the same file
	Detach  bool        // the file's other hard links keep the old content
	InSteps bool        // the file system's exchange is not to be trusted
	Epoch   int
}

// Drop deletes staged content that is no longer wanted.
func (w *PendingWrite) Drop() {
	if w.Content.Path != "" {
		_ = os.Remove(w.Content.Path)
	}
}

// Swap exchanges the file that o writes with staged. Recovery does not know the
// file system's exchange to be a true one, and does without it.
func (o *Op) Swap(staged string) error {
	if o.Write != nil && !o.Write.InSteps {
		if err := disk.Exchange(staged, o.Target()); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return disk.SwapInSteps(staged, o.Target())
}
