package journal

import (
	"errors"
	"os"
	"slices"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// ErrIncomplete is wrapped by the error of a commit that failed and could not
// be rolled back at once. The next write, or [Journal.Recover], deals with it. Any
// other error from a commit means that nothing was changed.
var ErrIncomplete = errors.New("some files may be changed until the next write, or a restart, recovers them")

// A Result says what a transaction did.
type Result struct {
	// ID names the backup. It is "" for a dry run, and if nothing changed.
	ID      string
	Changes []Change
	// Leftovers are temporary entries that could not be deleted afterwards.
	Leftovers []string
}

// Commit makes the staged changes, all or none, and ends the transaction. When
// it returns without an error they are on disk.
func (tx *Tx) Commit() (Result, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	defer tx.finish()
	if err := tx.usable(); err != nil {
		return Result{}, err
	}
	ops := tx.planner.effectiveOps()
	if tx.options.DryRun || len(ops) == 0 && tx.reverts.ID == "" {
		return Result{Changes: ChangesOf("", ops)}, nil
	}
	c, err := tx.prepare(ops)
	if err != nil {
		return Result{}, err
	}
	tx.finished = true // From here on, only a rollback may discard what is staged.
	r := c.record
	if err := c.apply(); err != nil {
		return Result{}, c.fail(err)
	}
	// The change stands whether or not it can be filed: recovery tries again.
	leftovers, _ := r.FileAsEntry()
	tx.finish()
	tx.journal.session.committed(r.Plan)
	if committed := tx.journal.config.Committed; committed != nil {
		committed(tx.ws, store.BackupSize(ops))
	}
	return Result{ID: r.Plan.ID, Changes: ChangesOf(r.Plan.ID, ops), Leftovers: leftovers}, nil
}

// effectiveOps leaves out the writes that later ones have cancelled.
func (p *planner) effectiveOps() []*store.Op {
	return slices.DeleteFunc(slices.Clone(p.ops), func(o *store.Op) bool { return o.Kind == store.Written && o.Old == o.New })
}

// prepare takes the lock and puts on disk all that a rollback would need.
func (tx *Tx) prepare(ops []*store.Op) (c *committer, err error) {
	if err := tx.staging.open(); err != nil {
		return nil, err
	}
	if tx.lock == nil {
		if tx.lock, err = tx.journal.lock(tx.ctx, tx.ws); err != nil {
			return nil, err
		}
	}
	for _, o := range tx.planner.ops {
		if o.Write != nil && o.Old == o.New {
			o.Write.Drop()
		}
		if o.Kind != store.Written && o.Kind != store.Created && o.Kind != store.MadeDir {
			tx.staging.record.OneDrive = false // Only newTemp looks where an op acts.
		}
	}
	r, writes := tx.staging.record, store.WritesOf(ops)
	paths, size := tx.staging.unsynced, tx.staging.staged
	if r.OnDisk && tx.staging.slots > 0 {
		paths = append(paths, r.Dir)
	}
	for _, o := range writes {
		o.Inode = o.Write.Inode
		paths, size = append(paths, o.Write.Content.Path), size+o.Write.Size
	}
	if tx.journal.config.Shell == nil {
		if err := tx.journal.session.announce(); err != nil {
			return nil, err
		}
	}
	if err := tx.staging.noteTrees(ops); err != nil {
		return nil, err
	}
	j, now := tx.journal, time.Now().UTC()
	p := &store.Plan{
		ID: tx.lock.nextID(now), Time: now, Expires: now.Add(j.config.MaxAge),
		Operation: tx.options.Operation, Description: tx.options.Description,
		Session: j.session.Token, Program: j.program, PID: os.Getpid(), Shell: j.config.Shell != nil,
		Reverts: tx.reverts, Ops: ops,
	}
	if err := r.Append(store.Frame{Plan: p}); err != nil {
		return nil, err
	}
	c = &committer{ws: tx.ws, record: r, writers: tx.writers}
	if len(writes) == 0 {
		if err := c.recordRenames(false); err != nil {
			return nil, err
		}
	}
	if err := r.Sync(paths, size); err != nil {
		return nil, err
	}
	// Most conflicts show here, before anyone can see a file change.
	return c, parallel.ForWith(tx.ctx, len(writes), disk.Workers(), func(cursor *sys.Cursor, i int) error {
		return tx.ws.Explain(string(writes[i].Path), checkUntouched(cursor, writes[i]))
	})
}

func checkUntouched(c *sys.Cursor, o *store.Op) error {
	now, err := c.Lstat(o.Target())
	if err != nil && !workspace.IsMissing(err) {
		return err
	}
	if err != nil || !disk.SameStamp(o.Write.Seen, now) {
		return ErrChanged
	}
	if _, links := sys.Identify(o.Target(), now); links > 1 && !o.Linked && !o.Write.Detach {
		return ErrChanged // An exchange would split the new link.
	}
	return nil
}
