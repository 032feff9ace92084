package recovery

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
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

// A touchCheck looks for the work of others among the files of a transaction.
type touchCheck struct {
	*progress
	moved   map[uint64]bool     // the inodes that its own renames have stamped
	checked map[sys.FileID]bool // the files that are as its own steps left them
}

func (p *progress) touched() bool {
	c := &touchCheck{p, map[uint64]bool{}, map[sys.FileID]bool{}}
	for i, n := range p.Renames[:p.renamed] {
		c.moved[n.Inode] = true
		if i < p.intact && p.Rollback == "" && !p.arrived(i, p.renamed) {
			return true
		}
	}
	writes := store.WritesOf(p.Plan.Ops)
	for _, o := range writes {
		// A swap in steps stamps the file that an earlier write left, by setting it aside.
		if inode, err := sys.ByPath.InodeAt(p.now(p.StagedPath(o)) + disk.AsideSuffix); err == nil {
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
	return slices.ContainsFunc(writes, c.writeTouched) || c.placesTouched()
}

// newer reports whether a file was written after modified, or changed in any way
// after changed. A rollback that was cut short has itself done the latter.
func (c *touchCheck) newer(info fs.FileInfo, id sys.FileID, modified, changed int64) bool {
	if c.moved[id.Inode] || c.Rollback != "" {
		return info.ModTime().UnixNano() > modified
	}
	return disk.LastChange(info) > changed
}

func (c *touchCheck) writeTouched(o *store.Op) bool {
	target, staged := c.now(o.Target()), c.now(c.StagedPath(o))
	midSwap := disk.Present(staged + disk.AsideSuffix)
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
	planned, kept := c.Plan.Time.UnixNano(), store.KeptPath(c.Dir, o.Slot)
	ended, noted := c.OverwrittenAt[o.Slot]
	switch {
	case noted && c.Rollback == "":
		return c.newer(info, id, ended, ended)
	case c.written[o.Slot] == notWritten && c.Rollback != "":
		sum, err := disk.HashIfFile(target)
		return err != nil || sum != o.Old && c.newer(info, id, planned, planned)
	case c.written[o.Slot] == notWritten:
		return c.newer(info, id, planned, planned)
	case disk.Exists(kept): // It was being written when the process died.
		ours, err := disk.IsPartlyOverwritten(target, kept, staged)
		return err != nil || !ours
	}
	original, err := sys.LstatReal(c.displaced(o))
	if err != nil || !midSwap && !disk.Present(staged) || id.Inode != o.Inode || info.Mode() != o.Mode {
		return true
	}
	return info.ModTime().After(c.Plan.Time) || c.newer(info, id, planned, disk.LastChange(original)+swapSkew)
}

// placesTouched looks at and below the paths that are created, moved or removed.
func (c *touchCheck) placesTouched() bool {
	whole, _ := c.wholeOps()
	var seen disk.PathSet
	for i, o := range c.Plan.Ops {
		if o.Kind == store.Written {
			continue
		}
		// What has yet to be moved or removed must still be there.
		source := o.Subject()
		waiting := i > whole || i == whole && c.Renames == nil
		if waiting && (o.Kind == store.Moved || o.Kind.Gone()) && c.Rollback == "" && !seen.Holds(source) && !disk.Present(source) && c.now(source) == source {
			return true
		}
		for _, path := range o.Paths() {
			if !seen.Holds(path) && c.treeTouched(path) {
				return true
			}
			seen.Add(path)
		}
	}
	return false
}

// treeTouched passes over the times of directories, which the transaction's own
// steps change.
func (c *touchCheck) treeTouched(top string) (touched bool) {
	planned := c.Plan.Time.UnixNano()
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || disk.Hidden(entry.Name(), c.TempPrefix()) {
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
