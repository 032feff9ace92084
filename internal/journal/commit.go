package journal

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// ErrIncomplete is wrapped by the error of a commit that failed and could not
// be rolled back at once. The next write, or [Journal.Recover], settles it. Any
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
	defer tx.abort()
	if err := tx.usable(); err != nil {
		return Result{}, err
	}
	ops := tx.effectiveOps()
	if err := tx.hashMoved(ops); err != nil {
		return Result{}, err
	}
	if tx.options.DryRun || len(ops) == 0 && tx.reverts.ID == "" {
		return Result{Changes: changesOf("", ops)}, nil
	}
	if err := tx.prepare(ops); err != nil {
		return Result{}, err
	}
	tx.finished = true // From here on, only a rollback may discard what is staged.
	r := tx.record
	if err := tx.apply(ops); err != nil {
		return Result{}, r.fail(err)
	}
	// The change stands whether or not it can be filed: recovery tries again.
	leftovers, _ := r.tidy()
	tx.finish()
	tx.journal.session.committed(r.plan)
	tx.journal.sweepIfDue(tx.ws, backupSize(ops))
	return Result{ID: r.plan.ID, Changes: changesOf(r.plan.ID, ops), Leftovers: leftovers}, nil
}

// effectiveOps leaves out the writes that later ones have cancelled.
func (tx *Tx) effectiveOps() []*op {
	return slices.DeleteFunc(slices.Clone(tx.ops), func(o *op) bool { return o.Kind == Written && o.Old == o.New })
}

// writesOf returns the ops that have content to install. Those to linked files
// come last, since a name must be detached before the others are written.
func writesOf(ops []*op) []*op {
	var single, linked []*op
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

// prepare takes the lock and puts on disk all that a rollback would need.
func (tx *Tx) prepare(ops []*op) (err error) {
	if err := tx.open(); err != nil {
		return err
	}
	if tx.lock == nil {
		if tx.lock, err = tx.journal.lock(tx.ctx, tx.ws); err != nil {
			return err
		}
	}
	for _, o := range tx.ops {
		if o.write != nil && o.Old == o.New {
			o.write.drop()
		}
		if o.Kind != Written && o.Kind != Created && o.Kind != MadeDir {
			tx.record.oneDrive = false // Only newTemp looks where an op acts.
		}
	}
	r, writes := tx.record, writesOf(ops)
	paths, size := tx.unsynced, tx.staged
	if r.onDisk && tx.slots > 0 {
		paths = append(paths, r.dir)
	}
	for _, o := range writes {
		o.Inode = o.write.inode
		paths, size = append(paths, o.write.content.path), size+o.write.size
	}
	if tx.journal.config.Shell == nil {
		if err := tx.journal.session.announce(); err != nil {
			return err
		}
	}
	if err := tx.noteTrees(ops); err != nil {
		return err
	}
	if err := r.append(frame{Plan: tx.plan(ops)}); err != nil {
		return err
	}
	if len(writes) == 0 {
		if err := tx.recordRenames(ops, false); err != nil {
			return err
		}
	}
	if err := r.sync(paths, size); err != nil {
		return err
	}
	// Most conflicts show here, before anyone can see a file change.
	return parallel.ForWith(tx.ctx, len(writes), cpuWorkers(), func(c *sys.Cursor, i int) error {
		return tx.ws.Explain(string(writes[i].Path), writes[i].checkUntouched(c))
	})
}

func (o *op) checkUntouched(c *sys.Cursor) error {
	now, err := c.Lstat(o.target())
	if err != nil && !workspace.IsMissing(err) {
		return err
	}
	if err != nil || !sameStamp(o.write.seen, now) {
		return ErrChanged
	}
	if _, links := sys.Identify(o.target(), now); links > 1 && !o.Linked && !o.write.detach {
		return ErrChanged // An exchange would split the new link.
	}
	return nil
}

func sameStamp(a, b fs.FileInfo) bool {
	return sys.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// recordRenames notes the renames, with what identifies each entry. Writes
// alter that, so it has to come after them.
func (tx *Tx) recordRenames(ops []*op, afterWrites bool) error {
	var renames []rename
	var owners []*op
	for _, o := range ops {
		for _, r := range o.renames {
			renames, owners = append(renames, r), append(owners, o)
		}
	}
	if renames == nil {
		return nil
	}
	err := parallel.ForWith(context.Background(), len(renames), cpuWorkers(), func(c *sys.Cursor, i int) (err error) {
		r := &renames[i]
		r.Inode, err = c.InodeAt(r.origin)
		return tx.ws.Explain(owners[i].subject(), err)
	})
	for i := 0; afterWrites && err == nil && i < len(renames); i++ {
		if r := &renames[i]; r.Role == rolePlace {
			r.Digest, err = digestOnDisk(r.origin, tx.tempPrefix())
			err = tx.ws.Explain(owners[i].subject(), err)
		}
	}
	if err != nil {
		return err
	}
	return tx.record.append(frame{Renames: renames})
}

// subject is the path that an error about o should name.
func (o *op) subject() string {
	if o.Kind == Moved {
		return string(o.From)
	}
	return string(o.Path)
}

// apply changes the user's files, up to and including the commit mark.
func (tx *Tx) apply(ops []*op) error {
	r := tx.record
	if writes := writesOf(ops); len(writes) > 0 {
		if err := tx.applyWrites(writes); err != nil {
			return err
		}
		if err := r.syncStep(r.dirtiedBy(writes)); err != nil {
			return err
		}
		if err := tx.recordRenames(ops, true); err != nil {
			return err
		}
		if r.renames != nil {
			if err := r.sync(nil, 0); err != nil {
				return err
			}
		}
	}
	if err := tx.applyRenames(); err != nil {
		return err
	}
	c := &commit{Scraps: r.scraps()}
	for _, o := range ops {
		c.Hollow = append(c.Hollow, o.Hollow...)
	}
	return r.mark(c)
}

// applyWrites does the first write to each file in parallel, and later ones in order.
func (tx *Tx) applyWrites(writes []*op) error {
	pass := func(workers int, picks func(*op) bool) error {
		return parallel.For(context.Background(), len(writes), workers, func(i int) error {
			o := writes[i]
			if !picks(o) {
				return nil
			}
			err := tx.install(o)
			if err == nil && o.write.inPlace {
				tx.noteOverwritten(o)
			}
			return tx.ws.Explain(string(o.Path), err)
		})
	}
	for _, linked := range []bool{false, true} {
		if err := pass(cpuWorkers(), func(o *op) bool { return !o.write.stacked && o.Linked == linked }); err != nil {
			return err
		}
	}
	return pass(1, func(o *op) bool { return o.write.stacked })
}

// dirtiedBy returns what has to be synced after writes, and about its size.
func (r *record) dirtiedBy(writes []*op) (dirty []string, size int64) {
	var paths pathSet
	paths.add(r.dir)
	for _, o := range writes {
		if !o.write.inPlace {
			paths.add(parent(o.target()))
			if o.Temp != "" {
				paths.add(slotPath(r.dir, o.Slot))
				size += o.Size
			}
		}
	}
	return paths.list, size
}

func (tx *Tx) applyRenames() error {
	r := tx.record
	var dirty pathSet
	var source, dest sys.Cursor
	defer source.Close()
	defer dest.Close()
	for _, n := range r.renames {
		from, to := string(n.From), string(n.To)
		if n.isDir && n.Role != rolePlace {
			// Directories that wait to be synced may be about to change their paths.
			if err := dirty.syncIfWithin(from); err != nil {
				return err
			}
		}
		shown := from
		if n.Role == rolePlace {
			shown = to
		}
		if err := source.RenameNew(from, &dest, to); errors.Is(err, fs.ErrExist) {
			return tx.ws.Explain(to, fs.ErrExist)
		} else if err != nil {
			return tx.ws.Explain(shown, err)
		}
		dirty.add(parent(from))
		dirty.add(parent(to))
		if n.Role == roleScrap && !n.Digest.IsZero() {
			if err := tx.checkScrap(n); err != nil {
				return err
			}
		}
	}
	return r.syncStep(dirty.list, 0)
}

// checkScrap checks that the copy of what n has set aside is still a true one,
// and will stay so, since only the copy will be left.
func (tx *Tx) checkScrap(n rename) error {
	from := string(n.From)
	t, err := scanDisk(string(n.To), tx.tempPrefix())
	if err != nil {
		return tx.ws.Explain(from, err)
	}
	t.path = from // Errors name its files as the user knows them.
	if err := tx.awaitNoWriters(context.Background(), t); err != nil {
		return err
	}
	if digest, err := t.digest(context.Background()); err != nil || digest != n.Digest {
		return tx.ws.Explain(from, cmp.Or(err, ErrChanged))
	}
	return nil
}

// scraps returns what is to be deleted after the commit, at the paths where
// the renames have left it.
func (r *record) scraps() []rawPath {
	var scraps []rawPath
	var dirs pathSet
	for _, o := range writesOf(r.plan.Ops) {
		if o.Temp != "" || o.write.inPlace {
			scraps = append(scraps, rawPath(r.stagedPath(o)))
			dirs.add(parent(r.stagedPath(o)))
		}
	}
	for _, n := range r.renames {
		for i := 0; n.isDir && dirs.anyWithin(string(n.From)) && i < len(scraps); i++ {
			if workspace.Within(string(scraps[i]), string(n.From)) {
				scraps[i] = n.To + scraps[i][len(n.From):]
				dirs.add(parent(string(scraps[i])))
			}
		}
		if n.Role == roleScrap {
			scraps = append(scraps, n.To)
			dirs.add(parent(string(n.To)))
		}
	}
	return scraps
}
