package journal

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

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
	// sizeGrace is how long the size cap spares a backup, so that one agent's
	// large change does not take away another's undo.
	sizeGrace = 24 * time.Hour
	// erasedLife is the age at which an erased entry's record goes too. By then,
	// nearly all that an undo could reach by stepping over it has expired.
	erasedLife = 2 * DefaultMaxAge
)

// sweepIfDue starts a sweep in the background, after a commit that kept size
// bytes. A commit pays one stat for it.
func (j *Journal) sweepIfDue(ws *workspace.Workspace, size int64) {
	stamp := j.store.path("swept")
	due := j.unswept.Add(size+entryOverhead) > j.config.MaxSize/sweepShare || j.config.MaxCount > 0
	if !due {
		info, err := os.Stat(stamp)
		due = err != nil || time.Since(info.ModTime()).Abs() > sweepInterval
	}
	if !due {
		return
	}
	j.unswept.Store(0)
	// Failing to expire a backup harms nobody, and the next sweep tries again.
	_ = os.WriteFile(stamp, []byte("\n"), privateRW)
	j.sweeper.start(func() { _ = j.sweep(ws, time.Now()) })
}

// sweep expires the entries that are past their age, the size cap or the count.
// The newest stays, and so does any that holds trash or originals that a rollback
// could not return, or cannot be read.
func (j *Journal) sweep(ws *workspace.Workspace, now time.Time) error {
	var doomed []*record
	var size int64
	var count int
	for v, err := range j.history() {
		if err != nil {
			return err
		}
		newest := size == 0
		size += backupSize(v.ops()) + entryOverhead
		counted := j.config.MaxCount > 0 && v.writableIn(ws, opsAbout(v.ops(), ""))
		if counted {
			count++
		}
		// An interrupted change is kept from when it was settled, which may be long after.
		age := now.Sub(cmp.Or(v.commit.Settled, v.plan.Time))
		due := age > v.plan.Expires.Sub(v.plan.Time) || size > j.config.MaxSize && age >= sizeGrace || counted && count > j.config.MaxCount
		if due && !newest && !v.commit.holdsOriginals() {
			doomed = append(doomed, v.record)
		}
	}
	if err := j.forgetErased(now); err != nil {
		return err
	}
	if len(doomed) == 0 {
		return j.emptyExpired()
	}
	return j.expire(context.Background(), false, func() ([]string, error) { return dirsWithoutTrash(doomed), nil })
}

func dirsWithoutTrash(records []*record) []string {
	var dirs []string
	// Oldest first: an undo must not go before the entry that it marks as undone.
	for _, r := range slices.Backward(records) {
		if !r.holdsTrash() {
			dirs = append(dirs, r.dir)
		}
	}
	return dirs
}

// Cleanup deletes the entries that pick accepts, among those wholly where ws may
// write, and returns them. It asks about each that ws may see, newest first. Any
// that holds trash stays.
func (j *Journal) Cleanup(ctx context.Context, ws *workspace.Workspace, pick func(Entry) bool, dryRun bool) ([]Entry, error) {
	var entries []Entry
	err := j.expire(ctx, dryRun, func() ([]string, error) {
		var doomed []*record
		for v, err := range j.history() {
			if err != nil {
				return nil, err
			}
			e, visible := j.entry(ws, v)
			if visible && pick(e) && !v.holdsTrash() && v.writableIn(ws, opsAbout(v.ops(), "")) {
				doomed, entries = append(doomed, v.record), append(entries, e)
			}
		}
		return dirsWithoutTrash(doomed), nil
	})
	return entries, err
}

// expire deletes the paths in the store that choose returns. Under the lock it
// only renames them, so that writers do not wait for the deleting.
func (j *Journal) expire(ctx context.Context, dryRun bool, choose func() ([]string, error)) error {
	if dryRun {
		_, err := choose()
		return err
	}
	l, err := j.acquire(ctx)
	if err != nil {
		return err
	}
	paths, err := choose()
	var erased []string
	for _, path := range paths {
		if err != nil || absent(path) {
			continue
		}
		to := j.store.path(areaExpired, newToken())
		if id := filepath.Base(path); validID(id) {
			to = j.store.path(areaErased, id)
			erased = append(erased, to)
		}
		err = sys.RenameNew(path, to)
	}
	l.release()
	for _, dir := range erased {
		err = errors.Join(err, stripErased(dir))
	}
	return errors.Join(err, j.emptyExpired())
}

// stripErased deletes all of an erased entry but its record.
func stripErased(dir string) error {
	names, err := readNames(dir)
	return cmp.Or(err, parallel.For(context.Background(), len(names), cpuWorkers(), func(i int) error {
		if names[i] == recordName {
			return nil
		}
		return removeTree(join(dir, names[i]))
	}))
}

// forgetErased deletes the old records of erased entries, and notes the newest id among them.
func (j *Journal) forgetErased(now time.Time) error {
	dirs, err := j.store.list(areaErased)
	first := slices.IndexFunc(dirs, func(dir string) bool {
		made, _ := parseID(filepath.Base(dir))
		return now.Sub(made) > erasedLife
	})
	if first < 0 {
		return err
	}
	newest := max(filepath.Base(dirs[first]), j.store.forgottenUpTo())
	err = os.WriteFile(j.store.path(forgottenName), []byte(newest), privateRW)
	for _, dir := range dirs[first:] {
		if err == nil {
			err = removeTree(dir)
		}
	}
	return err
}

// forgottenUpTo returns the id of the newest entry of which no trace is left, or "".
func (s store) forgottenUpTo() string {
	id, _ := os.ReadFile(s.path(forgottenName))
	return string(id)
}

func (j *Journal) emptyExpired() error {
	names, err := readNames(j.store.path(areaExpired))
	for _, name := range names {
		err = errors.Join(err, removeTree(j.store.path(areaExpired, name)))
	}
	return err
}
