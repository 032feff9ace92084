package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
)

// rollBack reverses whatever part of the plan was done. It can be interrupted
// and run again. An original that cannot go back, because someone has used its
// place since, is filed in an entry rather than lost.
func (r unfinished) rollBack(cause store.RollbackCause) error {
	// If the note is lost and this is cut short, recovery leaves the files as they are.
	if r.Append(store.Frame{Rollback: cause}) == nil {
		_ = r.Sync(nil, 0)
	}
	var salvaged []*store.Op
	var dirty disk.PathSet
	for _, n := range slices.Backward(r.Renames) {
		o, err := r.unrename(n, &dirty)
		if err != nil {
			return err
		}
		if o != nil {
			salvaged = append(salvaged, o)
		}
	}
	for _, w := range slices.Backward(store.WritesOf(r.Plan.Ops)) {
		o, err := r.uninstall(w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.Target(), err)
		}
		if o != nil {
			salvaged = append(salvaged, o)
		}
		dirty.Add(filepath.Dir(w.Target()))
	}
	dirty.Add(r.Dir)
	if err := disk.SyncPaths(dirty.List, 0); err != nil {
		return err
	}
	if salvaged == nil && cause == store.ByRecovery {
		return r.fileRolledBack()
	}
	if salvaged == nil {
		_ = r.Discard() // The files are as they were; recovery deletes what this cannot.
		return nil
	}
	slices.Reverse(salvaged)
	return r.MarkAndFile(&store.Commit{Salvaged: salvaged, Scraps: r.scrapsBeside(salvaged)})
}

// unrename reverses n, if it was done and nobody has built on it.
func (r unfinished) unrename(n store.Rename, dirty *disk.PathSet) (salvaged *store.Op, err error) {
	from, to := string(n.From), string(n.To)
	info, err := sys.LstatReal(to)
	if disk.IsGone(err) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Whatever is at a name of our own making, the rename put there.
	ownName := n.ToOwnName()
	if id, _ := sys.Identify(to, info); !ownName && id.Inode != n.Inode {
		return nil, nil
	}
	if n.Role == store.RolePlace {
		if digest, err := overlay.DigestOnDisk(to, r.TempPrefix()); err != nil || digest != n.Digest {
			return nil, err
		}
	}
	if info.IsDir() {
		if err := dirty.SyncIfWithin(to); err != nil {
			return nil, err
		}
	}
	err = sys.RenameNew(to, from)
	dirty.Add(filepath.Dir(from))
	dirty.Add(filepath.Dir(to))
	if !errors.Is(err, fs.ErrExist) && !disk.IsGone(err) {
		return nil, err
	}
	if !ownName {
		return nil, nil // It stays in the tree, under its new name.
	}
	t, err := overlay.ScanDisk(to, r.TempPrefix())
	if err != nil {
		return nil, err
	}
	o := &store.Op{Kind: store.Trashed, Path: n.From, Mode: t.Mode(), Size: t.Size, Slot: n.Slot}
	if n.Role == store.RoleScrap {
		o.Temp = n.To
		err = r.salvage(to, n.Slot)
	}
	return o, err
}

// salvage copies the user's entry at path to a slot.
func (r unfinished) salvage(path string, slot int) error {
	unsynced, err := r.copyToSlot(path, slot)
	if err != nil {
		return err
	}
	return disk.SyncPaths(unsynced, 0)
}

func (r unfinished) copyToSlot(path string, slot int) (unsynced []string, err error) {
	dest := store.SlotPath(r.Dir, slot)
	if err := disk.RemoveTree(dest); err != nil {
		return nil, err
	}
	t, err := overlay.ScanDisk(path, r.TempPrefix())
	if err != nil {
		return nil, err
	}
	return t.CopyTo(context.Background(), dest, true)
}

// scrapsBeside lists all that was staged or set aside, but for the salvaged slots.
func (r unfinished) scrapsBeside(salvaged []*store.Op) []store.RawPath {
	scraps := slices.Clone(r.Temps)
	keep := map[string]bool{r.Path(): true}
	for _, o := range salvaged {
		keep[r.BackupPath(o)] = true
		if o.Temp != "" {
			scraps = append(scraps, o.Temp)
		}
	}
	names, _ := disk.ReadNames(r.Dir) // What is not listed goes when the entry expires.
	for _, name := range names {
		if path := filepath.Join(r.Dir, name); !keep[path] {
			scraps = append(scraps, store.RawPath(path))
		}
	}
	return scraps
}

// uninstall takes back a write, if it was done. If someone has changed the file
// since, it leaves the file alone and returns an op that keeps the original.
func (r unfinished) uninstall(o *store.Op) (salvaged *store.Op, err error) {
	if disk.Exists(store.KeptPath(r.Dir, o.Slot)) {
		return r.uninstallInPlace(o)
	}
	staged, target := r.StagedPath(o), o.Target()
	if err := disk.ResolveSwap(staged, target); err != nil {
		return nil, err
	}
	inode, err := sys.ByPath.InodeAt(staged)
	if disk.IsGone(err) || err == nil && inode == o.Inode {
		return nil, nil
	}
	displaced, err := disk.HashIfFile(staged)
	if err != nil || displaced == o.New {
		return nil, err
	}
	switch current, err := disk.HashIfFile(target); {
	case err != nil:
		return nil, err
	case current == o.New:
		return nil, o.Swap(staged)
	case current == displaced:
		return nil, nil
	}
	if o.Temp != "" {
		if err := r.salvage(staged, o.Slot); err != nil {
			return nil, err
		}
	}
	return salvagedWrite(o, displaced), nil
}

// salvagedWrite returns the op that keeps, as old, what the write o displaced.
func salvagedWrite(o *store.Op, old edit.Hash) *store.Op {
	return &store.Op{Kind: store.Written, Path: store.RawPath(o.Target()), Mode: o.Mode, Size: o.Size, Old: old, New: o.New, Slot: o.Slot}
}

func (r unfinished) uninstallInPlace(o *store.Op) (salvaged *store.Op, err error) {
	kept, target := store.KeptPath(r.Dir, o.Slot), o.Target()
	// Until the backup is whole, the file is not touched.
	if sum, err := disk.HashFile(kept); err != nil || sum != o.Old {
		return nil, err
	}
	current, err := disk.HashIfFile(target)
	if err != nil {
		return nil, err
	}
	if current != o.Old {
		ours := false
		if !current.IsZero() {
			if ours, err = disk.IsPartlyOverwritten(target, kept, r.StagedPath(o)); err != nil {
				return nil, err
			}
		}
		if !ours {
			return salvagedWrite(o, o.Old), nil
		}
		if err := disk.Overwrite(target, kept); err != nil {
			return nil, err
		}
	}
	// Without its backup the write counts as not begun, should this run again.
	return nil, disk.RemoveTree(kept)
}

// fileRolledBack keeps the new contents of a transaction that has been rolled
// back, in an entry that looks like its undo. Undoing that makes the change.
func (r unfinished) fileRolledBack() error {
	temps := map[string]string{} // by base name
	for _, temp := range r.Temps {
		temps[filepath.Base(string(temp))] = string(temp)
	}
	staged, renames := map[*store.Op]string{}, r.Renames
	lastSlot := 0
	for _, o := range r.Plan.Ops {
		lastSlot = max(lastSlot, o.Slot)
		if o.Kind != store.Written && len(renames) > 0 {
			staged[o] = temps[filepath.Base(string(renames[0].From))]
			renames = renames[r.renamesOf(o, renames):]
		}
	}
	var ops []*store.Op
	unsynced := []string{r.Dir}
	for _, o := range slices.Backward(r.Plan.Ops) {
		back := inverse(o)
		if back == nil {
			continue
		}
		source := string(o.Temp)
		if back.Kind == store.Removed {
			lastSlot++
			back.Slot, source = lastSlot, staged[o]
		}
		if back.Kind == store.Removed && source == "" {
			continue // Without the list of renames it was never in the tree.
		}
		copies, err := r.keepStaged(back, source)
		if disk.IsGone(err) {
			continue
		} else if err != nil {
			return err
		}
		ops, unsynced = append(ops, back), append(unsynced, copies...)
	}
	if ops == nil {
		return r.Discard()
	}
	if err := disk.SyncPaths(unsynced, 0); err != nil {
		return err
	}
	return r.MarkAndFile(&store.Commit{Outcome: store.RolledBack, RecoveredAt: time.Now().UTC(), Salvaged: ops, Scraps: r.scrapsBeside(ops)})
}

// inverse returns the op that an undo of o would record, less the slot of what it
// removes. It is nil for a return from a backup, which is still in its own entry.
func inverse(o *store.Op) *store.Op {
	back := &store.Op{Path: o.Path, Mode: o.Mode, Size: o.Size}
	switch {
	case o.Kind == store.Written:
		back.Kind, back.Old, back.New = store.Written, o.New, o.Old
		back.Slot, back.Linked, back.Alias = o.Slot, o.Linked, o.Alias
	case o.Kind == store.Moved:
		back.Kind, back.Path, back.From = store.Moved, o.From, o.Path
	case o.Kind.Gone():
		back.Kind = store.Restored
	case o.Kind != store.Restored:
		back.Kind = store.Removed
	case o.Item != "":
		back.Kind, back.Item = store.Trashed, o.Item
	default:
		return nil
	}
	return back
}

// keepStaged copies to the slot of o what was staged at temp, and returns what is
// to be synced. What was staged in the store is in its slot already.
func (r unfinished) keepStaged(o *store.Op, temp string) (unsynced []string, err error) {
	slot := store.SlotPath(r.Dir, o.Slot)
	if o.Kind == store.Removed {
		return r.copyToSlot(temp, o.Slot)
	}
	if o.Kind != store.Written || o.Alias {
		return nil, nil
	}
	if temp != "" {
		unsynced, err = []string{slot}, disk.CopyOver(temp, slot)
	}
	info, statErr := os.Lstat(slot)
	if statErr == nil {
		o.Size = info.Size()
	}
	return unsynced, cmp.Or(err, statErr)
}
