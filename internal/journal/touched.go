package journal

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fsu/internal/sys"
)

// Whether someone has touched the files of a dead transaction is judged by
// identity and times. Content cannot tell: whoever finishes the change by hand
// writes the very bytes that the transaction would have.
//
// A file that the transaction did not reach is older than the plan. A file that
// it swapped in was staged before the plan, and last changed by the swap, which
// stamped the displaced original too. Any doubt counts as a touch.

// swapSkew is how far apart one swap may stamp its two files.
const swapSkew = int64(time.Millisecond)

// An overwritten says when a write in place ended, by the file's own clock.
type overwritten struct {
	Slot int   `json:"slot"`
	Time int64 `json:"time"`
}

// noteOverwritten records the end of the write o, which was done in place.
// Without the note, recovery judges that one file by its content.
func (tx *Tx) noteOverwritten(o *op) {
	if info, err := sys.LstatReal(o.target()); err == nil {
		tx.noting.Lock()
		defer tx.noting.Unlock()
		_ = tx.record.append(frame{Overwritten: &overwritten{o.Slot, lastChange(info)}})
	}
}

// lastChange returns the time of the last change of any kind, where the system
// keeps it, and otherwise that of the last write.
func lastChange(info fs.FileInfo) int64 {
	if changed := sys.ChangeTime(info); changed != 0 {
		return changed
	}
	return info.ModTime().UnixNano()
}

// A touchCheck looks for the work of others among the files of a transaction.
type touchCheck struct {
	*progress
	moved   map[uint64]bool     // the inodes that its own renames have stamped
	checked map[sys.FileID]bool // the files that are as its own steps left them
}

func (p *progress) touched() bool {
	c := &touchCheck{p, map[uint64]bool{}, map[sys.FileID]bool{}}
	for i, n := range p.renames[:p.renamed] {
		c.moved[n.Inode] = true
		if i < p.sound && p.rollback == "" && !p.arrived(i, p.renamed) {
			return true
		}
	}
	writes := writesOf(p.plan.Ops)
	for _, o := range writes {
		// A swap in steps stamps the file that an earlier write left, by setting it aside.
		if inode, err := sys.ByPath.InodeAt(p.now(p.stagedPath(o)) + asideSuffix); err == nil {
			c.moved[inode] = true
		}
	}
	// Of several writes to one file, the last that was begun says how it should
	// be, or else the first.
	for _, o := range slices.Backward(writes) {
		if p.written[o.Slot] != notWritten && c.writeTouched(o) {
			return true
		}
	}
	if slices.ContainsFunc(writes, c.writeTouched) {
		return true
	}
	return c.placesTouched()
}

// newer reports whether a file was written after modified, or changed in any way
// after changed. A rollback that was cut short has itself done the latter.
func (c *touchCheck) newer(info fs.FileInfo, id sys.FileID, modified, changed int64) bool {
	if c.moved[id.Inode] || c.rollback != "" {
		return info.ModTime().UnixNano() > modified
	}
	return lastChange(info) > changed
}

func (c *touchCheck) writeTouched(o *op) bool {
	target, staged := c.now(o.target()), c.now(c.stagedPath(o))
	midSwap := present(staged + asideSuffix)
	info, err := sys.LstatReal(target)
	if err != nil {
		return !midSwap
	}
	id, _ := sys.Identify(target, info)
	if c.checked[id] {
		return false
	}
	c.checked[id] = true
	c.moved[id.Inode] = c.moved[id.Inode] || midSwap
	planned, kept := c.plan.Time.UnixNano(), keptPath(c.dir, o.Slot)
	ended, noted := c.overwritten[o.Slot]
	switch {
	case noted && c.rollback == "":
		return c.newer(info, id, ended, ended)
	case c.written[o.Slot] == notWritten && c.rollback != "":
		sum, err := hashIfFile(target)
		return err != nil || sum != o.Old && c.newer(info, id, planned, planned)
	case c.written[o.Slot] == notWritten:
		return c.newer(info, id, planned, planned)
	case exists(kept): // It was being written when the process died.
		ours, err := isBlend(target, kept, staged)
		return err != nil || !ours
	}
	original, err := sys.LstatReal(c.displaced(o))
	if err != nil || !midSwap && !present(staged) || id.Inode != o.Inode || info.Mode() != o.Mode {
		return true
	}
	return info.ModTime().After(c.plan.Time) || c.newer(info, id, planned, lastChange(original)+swapSkew)
}

// placesTouched looks at and below the paths that are created, moved or removed.
func (c *touchCheck) placesTouched() bool {
	whole, _ := c.wholeOps()
	var seen pathSet
	for i, o := range c.plan.Ops {
		if o.Kind == Written {
			continue
		}
		// What has yet to be moved or removed must still be there.
		source := o.subject()
		waiting := i > whole || i == whole && c.renames == nil
		if waiting && (o.Kind == Moved || o.Kind.Gone()) && c.rollback == "" && !seen.holds(source) && !present(source) && !c.wasRenamed(source) {
			return true
		}
		for _, path := range o.paths() {
			if !seen.holds(path) && c.treeTouched(path) {
				return true
			}
			seen.add(path)
		}
	}
	return false
}

func (c *touchCheck) wasRenamed(path string) bool { return c.now(path) != path }

// treeTouched passes over the times of directories, which the transaction's own
// steps change.
func (c *touchCheck) treeTouched(top string) (touched bool) {
	planned := c.plan.Time.UnixNano()
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || hidden(entry.Name(), c.tempPrefix()) {
			return nil //nolint:nilerr // Nothing is there, or the transaction could not see it either.
		}
		if info, err := os.Lstat(path); err == nil {
			id, _ := sys.Identify(path, info)
			touched = touched || !c.checked[id] && c.newer(info, id, planned, planned)
		}
		return nil
	})
	return touched
}
