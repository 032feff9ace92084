package history

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

const (
	// sweepInterval spaces out sweeps, which read every record.
	sweepInterval = time.Hour
	// sweepShare is the part of the size cap by which one process may grow the
	// store before it sweeps regardless.
	sweepShare = 16
	// entryOverhead is what an entry's directory and record take on disk. Counting
	// it lets the size cap bound the number of entries too.
	entryOverhead = 8 << 10
	// sizeGrace is how long the size cap leaves a backup, so that one agent's
	// large change does not take away another's undo.
	sizeGrace = 24 * time.Hour
	// erasedLife is the age at which an erased entry's record goes too. By then,
	// nearly all that an undo could reach by stepping over it has expired.
	erasedLife = 2 * journal.DefaultMaxAge
)

// sweepIfDue starts a sweep in the background, after a commit that kept size
// bytes. A commit pays one stat for it.
func (h *History) sweepIfDue(ws *workspace.Workspace, size int64) {
	stamp := h.Store().Path("swept")
	due := h.unswept.Add(size+entryOverhead) > h.config.MaxSize/sweepShare || h.config.MaxCount > 0
	if !due {
		info, err := os.Stat(stamp)
		due = err != nil || time.Since(info.ModTime()).Abs() > sweepInterval
	}
	if !due {
		return
	}
	h.unswept.Store(0)
	// Failing to expire a backup harms nobody, and the next sweep tries again.
	_ = os.WriteFile(stamp, []byte("\n"), disk.PrivateRW)
	number := h.lastSweep.Add(1)
	h.sweeps.Go(func() {
		h.sweeping.Lock()
		defer h.sweeping.Unlock()
		// Of the sweeps that wait for one to end, only the last need run.
		if number == h.lastSweep.Load() {
			_ = h.Sweep(ws, time.Now())
		}
	})
}

// Sweep expires the entries that are past their age, the size cap or the count.
// The newest stays, and so does any that holds trash or originals that a rollback
// could not return, or cannot be read.
func (h *History) Sweep(ws *workspace.Workspace, now time.Time) error {
	var expired []*store.Record
	var size int64
	var count int
	w, err := h.walk(store.AreaEntries, store.AreaTrash)
	if err != nil {
		return err
	}
	for v := range w.readable {
		newest := size == 0
		size += store.BackupSize(v.Ops()) + entryOverhead
		counted := h.config.MaxCount > 0 && mayUndo(ws, v.Record, opsAbout(v.Ops(), ""))
		if counted {
			count++
		}
		// An interrupted change is kept from when it was recovered, which may be long after.
		age := now.Sub(cmp.Or(v.Commit.RecoveredAt, v.Plan.Time))
		due := age > v.Plan.Expires.Sub(v.Plan.Time) || size > h.config.MaxSize && age >= sizeGrace || counted && count > h.config.MaxCount
		if due && !newest && !v.Commit.HoldsOriginals() {
			expired = append(expired, v.Record)
		}
	}
	if err := h.forgetErased(now); err != nil {
		return err
	}
	if len(expired) == 0 {
		return h.emptyExpired()
	}
	return h.expire(context.Background(), false, func() ([]string, error) { return dirsWithoutTrash(expired), nil })
}

func dirsWithoutTrash(records []*store.Record) []string {
	var dirs []string
	// Oldest first: an undo must not go before the entry that it marks as undone.
	for _, r := range slices.Backward(records) {
		if !holdsTrash(r) {
			dirs = append(dirs, r.Dir)
		}
	}
	return dirs
}

// Cleanup deletes the entries that pick accepts, among those wholly where ws may
// write, and returns them. It asks about each that ws may see, newest first. Any
// that holds trash stays.
func (h *History) Cleanup(ctx context.Context, ws *workspace.Workspace, pick func(Entry) bool, dryRun bool) ([]Entry, error) {
	var entries []Entry
	err := h.expire(ctx, dryRun, func() ([]string, error) {
		var expired []*store.Record
		w, err := h.walk(store.AreaEntries, store.AreaTrash)
		for v := range w.readable {
			e, visible := h.entry(ws, v)
			if visible && pick(e) && !holdsTrash(v.Record) && mayUndo(ws, v.Record, opsAbout(v.Ops(), "")) {
				expired, entries = append(expired, v.Record), append(entries, e)
			}
		}
		return dirsWithoutTrash(expired), err
	})
	return entries, err
}

// expire deletes the paths in the store that choose returns. Under the lock it
// only renames them, so that writers do not wait for the deleting.
func (h *History) expire(ctx context.Context, dryRun bool, choose func() ([]string, error)) error {
	if dryRun {
		_, err := choose()
		return err
	}
	unlock, err := h.Lock(ctx)
	if err != nil {
		return err
	}
	paths, err := choose()
	var erased []string
	for _, path := range paths {
		if err != nil || disk.Absent(path) {
			continue
		}
		to := h.Store().Path(store.AreaExpired, store.NewToken())
		if id := filepath.Base(path); store.ValidID(id) {
			to = h.Store().Path(store.AreaErased, id)
			erased = append(erased, to)
		}
		err = sys.RenameNew(path, to)
	}
	unlock()
	for _, dir := range erased {
		err = errors.Join(err, stripErased(dir))
	}
	return errors.Join(err, h.emptyExpired())
}

// stripErased deletes all of an erased entry but its record.
func stripErased(dir string) error {
	names, err := disk.ReadNames(dir)
	return cmp.Or(err, parallel.For(context.Background(), len(names), disk.Workers(), func(i int) error {
		if names[i] == store.RecordName {
			return nil
		}
		return disk.RemoveTree(filepath.Join(dir, names[i]))
	}))
}

// forgetErased deletes the old records of erased entries, and notes the newest id among them.
func (h *History) forgetErased(now time.Time) error {
	dirs, err := h.Store().List(store.AreaErased)
	first := slices.IndexFunc(dirs, func(dir string) bool {
		made, _ := store.ParseID(filepath.Base(dir))
		return now.Sub(made) > erasedLife
	})
	if first < 0 {
		return err
	}
	newest := max(filepath.Base(dirs[first]), h.Store().ForgottenUpTo())
	err = os.WriteFile(h.Store().Path(store.ForgottenName), []byte(newest), disk.PrivateRW)
	for _, dir := range dirs[first:] {
		if err == nil {
			err = disk.RemoveTree(dir)
		}
	}
	return err
}

func (h *History) emptyExpired() error {
	names, err := disk.ReadNames(h.Store().Path(store.AreaExpired))
	for _, name := range names {
		err = errors.Join(err, disk.RemoveTree(h.Store().Path(store.AreaExpired, name)))
	}
	return err
}
