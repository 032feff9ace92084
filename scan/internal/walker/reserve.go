package walker

import (
	"io/fs"
	"strings"
	"sync"

	"fsu/internal/sys"
	"fsu/scan/internal/fsys"
)

// A directory with work still to come would keep a descriptor for as long as
// the walk is below it. So that a deep tree does not use them all up, only the
// first openLevels levels do, and one in every anchorLevels after those. The
// others are opened again from the nearest of these, their anchor.
const anchorLevels = 24

// openLevels leaves descriptors for several chains of directories, and for files.
var openLevels = sync.OnceValue(func() int { return sys.MaxOpen() / 16 })

func (d *Dir) anchorOrSelf() *Dir {
	if d.anchor != nil {
		return d.anchor
	}
	return d
}

// anchorBelow gives a directory that has just been opened its anchor, if it needs one.
func (d *Dir) anchorBelow(parent *Dir) {
	if d.depth > anchorLevels && d.depth%anchorLevels != 0 && d.depth > openLevels() {
		d.anchor = parent.anchorOrSelf()
		d.anchor.Hold(1)
	}
}

// Hold keeps the directory open for n more calls of Release.
func (d *Dir) Hold(n int) { d.users.Add(int32(n)) }

// Release ends one use of the directory.
func (d *Dir) Release() {
	if d.users.Add(-1) == 0 {
		d.Handle.Close()
		if d.anchor != nil {
			d.anchor.Release()
		}
	}
}

// Reserve allows n calls of Claim. Unlike Hold, it may let the directory close
// in the meantime.
func (d *Dir) Reserve(n int) { d.anchorOrSelf().Hold(n) }

// Claim takes up one reservation, and returns the directory open, for the
// caller to Release. The result is nil after an error, which is reported.
func (d *Dir) Claim(report func(error)) *Dir {
	if d.anchor == nil {
		return d
	}
	handle, err := d.reopen()
	if err != nil {
		d.anchor.Release()
		report(&fs.PathError{Op: "open", Path: d.Path(), Err: err})
		return nil
	}
	again := &Dir{
		Handle: handle, Prefix: d.Prefix, Rel: d.Rel, Rules: d.Rules,
		walker: d.walker, parent: d.parent, anchor: d.anchor, depth: d.depth, id: d.id, confined: d.confined,
	}
	again.users.Store(1)
	return again
}

// reopen goes one name at a time, so that it follows no link that the walk would not.
func (d *Dir) reopen() (fsys.Dir, error) {
	handle := d.anchor.Handle
	for i, name := range strings.Split(d.Rel[len(d.anchor.Rel):len(d.Rel)-1], "/") {
		next, err := handle.OpenDir(name, d.Follows())
		if i > 0 {
			handle.Close()
		}
		handle = next
		if err != nil {
			return handle, err
		}
	}
	return handle, nil
}
