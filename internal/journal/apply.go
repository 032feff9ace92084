package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/recovery"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A committer carries out a plan that is on disk.
type committer struct {
	ws      *workspace.Workspace
	record  *store.Record
	writers *writerCheck
	noting  sync.Mutex // orders the frames that parallel writes add
}

// apply changes the user's files, up to and including the commit mark.
func (c *committer) apply() error {
	r := c.record
	if writes := store.WritesOf(r.Plan.Ops); len(writes) > 0 {
		if err := c.applyWrites(writes); err != nil {
			return err
		}
		if err := r.SyncStep(dirtiedBy(r, writes)); err != nil {
			return err
		}
		if err := c.recordRenames(true); err != nil {
			return err
		}
		if r.Renames != nil {
			if err := r.Sync(nil, 0); err != nil {
				return err
			}
		}
	}
	if err := c.applyRenames(); err != nil {
		return err
	}
	return r.Mark(&store.Commit{Scraps: c.scraps(), Emptied: store.EmptiedBy(r.Plan.Ops)})
}

// recordRenames notes the renames, with what identifies each entry. Writes
// alter that, so it has to come after them.
func (c *committer) recordRenames(afterWrites bool) error {
	var renames []store.Rename
	var owners []*store.Op
	for _, o := range c.record.Plan.Ops {
		for _, r := range o.Renames {
			renames, owners = append(renames, r), append(owners, o)
		}
	}
	if renames == nil {
		return nil
	}
	err := parallel.ForWith(context.Background(), len(renames), disk.Workers(), func(cursor *sys.Cursor, i int) (err error) {
		r := &renames[i]
		r.Inode, err = cursor.InodeAt(r.Origin)
		return c.ws.Explain(owners[i].Subject(), err)
	})
	for i := 0; afterWrites && err == nil && i < len(renames); i++ {
		if r := &renames[i]; r.Role == store.RolePlace {
			r.Digest, err = overlay.DigestOnDisk(r.Origin, c.record.TempPrefix())
			err = c.ws.Explain(owners[i].Subject(), err)
		}
	}
	if err != nil {
		return err
	}
	return c.record.Append(store.Frame{Renames: renames})
}

// applyWrites does the first write to each file in parallel, and later ones in order.
func (c *committer) applyWrites(writes []*store.Op) error {
	pass := func(workers int, picks func(*store.Op) bool) error {
		return parallel.For(context.Background(), len(writes), workers, func(i int) error {
			o := writes[i]
			if !picks(o) {
				return nil
			}
			err := c.install(o)
			if err == nil && o.Write.InPlace {
				c.noteOverwritten(o)
			}
			return c.ws.Explain(string(o.Path), err)
		})
	}
	for _, linked := range []bool{false, true} {
		if err := pass(disk.Workers(), func(o *store.Op) bool { return !o.Write.Stacked && o.Linked == linked }); err != nil {
			return err
		}
	}
	return pass(1, func(o *store.Op) bool { return o.Write.Stacked })
}

// install puts a write's new content in the tree and the old in the store.
func (c *committer) install(o *store.Op) error {
	r := c.record
	if !o.Write.InPlace {
		staged := r.StagedPath(o)
		err := o.Swap(staged)
		if err == nil {
			return c.checkDisplaced(o)
		}
		if !sys.CannotReplace(err) || o.Write.Detach || disk.Exists(staged+disk.AsideSuffix) {
			return err
		}
		o.Write.InPlace = true
	}
	return c.installInPlace(o)
}

// checkDisplaced checks that what the swap took out is what had been read, and
// copies it to the store unless it is there already.
func (c *committer) checkDisplaced(o *store.Op) error {
	r := c.record
	f, _, err := disk.OpenRegular(r.StagedPath(o))
	if err != nil {
		return err
	}
	defer f.Close()
	if err := c.writers.checkFile(f); err != nil {
		return err
	}
	var sum edit.Hash
	if o.Temp == "" {
		sum, err = disk.CopyHashed(nil, f)
	} else {
		sum, err = disk.BackUp(string(o.Temp), store.SlotPath(r.Dir, o.Slot))
	}
	if err == nil && sum != o.Old {
		return ErrChanged
	}
	return err
}

func (c *committer) installInPlace(o *store.Op) error {
	r := c.record
	kept := store.KeptPath(r.Dir, o.Slot)
	sum, err := disk.BackUp(o.Target(), kept)
	if err != nil {
		return err
	}
	if err := disk.SyncPaths([]string{kept, r.Dir}, 0); err != nil {
		return err
	}
	// The sync took long enough for someone to have written, so look again.
	if err := c.writers.checkPath(o.Target()); err != nil {
		return cmp.Or(os.Remove(kept), err)
	}
	now, err := disk.HashFile(o.Target())
	if err != nil {
		return err
	}
	if sum != o.Old || now != o.Old {
		return cmp.Or(os.Remove(kept), ErrChanged)
	}
	return disk.Overwrite(o.Target(), r.StagedPath(o))
}

// noteOverwritten records the end of the write o, which was done in place.
// Without the note, recovery judges that one file by its content.
func (c *committer) noteOverwritten(o *store.Op) {
	if info, err := sys.LstatReal(o.Target()); err == nil {
		c.noting.Lock()
		defer c.noting.Unlock()
		_ = c.record.Append(store.Frame{Overwritten: &store.Overwritten{Slot: o.Slot, Time: disk.LastChange(info)}})
	}
}

// dirtiedBy returns what has to be synced after writes, and about its size.
func dirtiedBy(r *store.Record, writes []*store.Op) (dirty []string, size int64) {
	var paths disk.PathSet
	paths.Add(r.Dir)
	for _, o := range writes {
		if !o.Write.InPlace {
			paths.Add(filepath.Dir(o.Target()))
			if o.Temp != "" {
				paths.Add(store.SlotPath(r.Dir, o.Slot))
				size += o.Size
			}
		}
	}
	return paths.List, size
}

func (c *committer) applyRenames() error {
	r := c.record
	var dirty disk.PathSet
	var source, dest sys.Cursor
	defer source.Close()
	defer dest.Close()
	for _, n := range r.Renames {
		from, to := string(n.From), string(n.To)
		if n.IsDir && n.Role != store.RolePlace {
			// Directories that wait to be synced may be about to change their paths.
			if err := dirty.SyncIfWithin(from); err != nil {
				return err
			}
		}
		shown := from
		if n.Role == store.RolePlace {
			shown = to
		}
		if err := source.RenameNew(from, &dest, to); errors.Is(err, fs.ErrExist) {
			return c.ws.Explain(to, fs.ErrExist)
		} else if err != nil {
			return c.ws.Explain(shown, err)
		}
		dirty.Add(filepath.Dir(from))
		dirty.Add(filepath.Dir(to))
		if n.Role == store.RoleScrap && !n.Digest.IsZero() {
			if err := c.checkScrap(n); err != nil {
				return err
			}
		}
	}
	return r.SyncStep(dirty.List, 0)
}

// checkScrap checks that the copy of what n has set aside is still a true one,
// and will stay so, since only the copy will be left.
func (c *committer) checkScrap(n store.Rename) error {
	from := string(n.From)
	t, err := overlay.ScanDisk(string(n.To), c.record.TempPrefix())
	if err != nil {
		return c.ws.Explain(from, err)
	}
	t.Path = from // Errors name its files as the user knows them.
	if err := c.writers.checkTree(context.Background(), t); err != nil {
		return err
	}
	if digest, err := t.Digest(context.Background()); err != nil || digest != n.Digest {
		return c.ws.Explain(from, cmp.Or(err, ErrChanged))
	}
	return nil
}

// scraps returns what is to be deleted after the commit, at the paths where
// the renames have left it.
func (c *committer) scraps() []store.RawPath {
	r := c.record
	var scraps []store.RawPath
	var dirs disk.PathSet
	for _, o := range store.WritesOf(r.Plan.Ops) {
		if o.Temp != "" || o.Write.InPlace {
			scraps = append(scraps, store.RawPath(r.StagedPath(o)))
			dirs.Add(filepath.Dir(r.StagedPath(o)))
		}
	}
	for _, n := range r.Renames {
		for i := 0; n.IsDir && dirs.AnyWithin(string(n.From)) && i < len(scraps); i++ {
			if workspace.Within(string(scraps[i]), string(n.From)) {
				scraps[i] = n.To + scraps[i][len(n.From):]
				dirs.Add(filepath.Dir(string(scraps[i])))
			}
		}
		if n.Role == store.RoleScrap {
			scraps = append(scraps, n.To)
			dirs.Add(filepath.Dir(string(n.To)))
		}
	}
	return scraps
}

// fail rolls back a commit that stopped with err.
func (c *committer) fail(err error) error {
	r := c.record
	if errors.Is(err, store.ErrUndecided) {
		return fmt.Errorf("%w; %w", err, ErrIncomplete)
	}
	if rollbackErr := recovery.RollBack(r); rollbackErr != nil {
		return fmt.Errorf("%w; rolling back failed too (%w), so %w", err, rollbackErr, ErrIncomplete)
	}
	if r.Commit != nil {
		return fmt.Errorf("%w; files that someone else changed meanwhile were left alone, and backup %s has their originals", err, r.Plan.ID)
	}
	return err
}
