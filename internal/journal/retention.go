package journal

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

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
	// sizeGrace is how long the size cap spares each session's latest change, so
	// that one agent's large change does not take away another's undo.
	sizeGrace = time.Hour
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
// The newest stays, and so does any that holds trash, was interrupted or cannot
// be read.
func (j *Journal) sweep(ws *workspace.Workspace, now time.Time) error {
	var doomed []*record
	var size int64
	var count int
	sessions := map[string]bool{}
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
		spared := !sessions[v.plan.Session] && !v.spent && now.Sub(v.plan.Time) < sizeGrace
		sessions[v.plan.Session] = true
		due := now.After(v.plan.Expires) || size > j.config.MaxSize && !spared || counted && count > j.config.MaxCount
		if due && !newest && v.commit.Salvaged == nil {
			doomed = append(doomed, v.record)
		}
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
// write, and returns them. The newest of ws stays, as does any that holds trash.
func (j *Journal) Cleanup(ctx context.Context, ws *workspace.Workspace, pick func(Entry) bool, dryRun bool) ([]Entry, error) {
	var entries []Entry
	err := j.expire(ctx, dryRun, func() ([]string, error) {
		var doomed []*record
		newest := true
		for v, err := range j.history() {
			if err != nil {
				return nil, err
			}
			e, visible := j.entry(ws, v)
			if visible && !newest && pick(e) && !v.holdsTrash() && v.writableIn(ws, opsAbout(v.ops(), "")) {
				doomed, entries = append(doomed, v.record), append(entries, e)
			}
			newest = newest && !visible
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
	l, err := j.lock(ctx, nil)
	if err != nil {
		return err
	}
	paths, err := choose()
	for _, path := range paths {
		if err == nil && exists(path) {
			err = renameNew(path, j.store.path(areaExpired, newToken()))
		}
	}
	l.release()
	return errors.Join(err, j.emptyExpired())
}

func (j *Journal) emptyExpired() error {
	names, err := readNames(j.store.path(areaExpired))
	for _, name := range names {
		err = errors.Join(err, removeTree(j.store.path(areaExpired, name)))
	}
	return err
}
