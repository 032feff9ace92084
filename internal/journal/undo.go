package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
)

// Reverted says what [Tx.Revert] could not put back.
type Reverted struct {
	Lost []string // paths that cannot come back: deleted for good, or purged
	// Damaged are the paths that keep the change, because their backups are damaged.
	Damaged []string
	// Unlinked are the paths that had other names when they were written, and have
	// none now. Whatever bears those names still has the change.
	Unlinked []string
}

// Revert stages the undo of the picked ops of r, and must be the transaction's
// first operation. With force it goes ahead over later changes.
func (tx *Tx) Revert(r *store.Record, picked []int, force bool) (Reverted, error) {
	tx.planner.restoring = true
	tx.reverts = store.Reversion{ID: r.Plan.ID, Redo: r.Plan.IsUndo() != (r.Commit.Outcome == store.RolledBack)}
	if tx.reverts.Redo {
		tx.options.Operation = "redo"
	}
	u := &undoer{tx: tx, record: r, force: force}
	if err := u.revertAll(picked); err != nil {
		return Reverted{}, err
	}
	// What is left stays a step to be undone, so that a later undo stops there.
	picked = slices.DeleteFunc(picked, func(i int) bool { return u.damaged.Holds(string(r.Ops()[i].Path)) })
	if len(picked) == 0 {
		return Reverted{}, tx.ws.Explain(u.damaged.List[0], fmt.Errorf("cannot undo %s: %w", r.Plan.ID, store.ErrBackupDamaged))
	}
	if len(picked) < len(r.Ops()) {
		tx.reverts.Ops = picked
	}
	return Reverted{Lost: u.lost, Damaged: slices.Sorted(slices.Values(u.damaged.List)), Unlinked: u.unlinked}, nil
}

// Restore stages the return of what the op o of r removed.
func (tx *Tx) Restore(r *store.Record, o *store.Op) error {
	tx.planner.restoring = true
	return tx.atomically(string(o.Path), func() error { return tx.planner.restore(r, o, false) })
}

// An undoer stages the inverse of a record's ops.
type undoer struct {
	tx        *Tx
	record    *store.Record
	force     bool
	conflicts disk.PathSet
	damaged   disk.PathSet
	lost      []string
	unlinked  []string
	lostAt    disk.PathSet // where the lost entries were before the ops now being reverted
}

// revertAll goes through the picked ops from last to first.
func (u *undoer) revertAll(picked []int) error {
	var ops []*store.Op
	for _, i := range slices.Backward(picked) {
		ops = append(ops, u.record.Ops()[i])
	}
	for len(ops) > 0 {
		run := ops[:max(1, independentWrites(ops))]
		ops = ops[len(run):]
		errs := make([]error, len(run))
		err := parallel.For(u.tx.ctx, len(run), disk.Workers(), func(i int) error {
			errs[i] = u.revert(run[i])
			if errors.Is(errs[i], ErrChanged) || errors.Is(errs[i], fs.ErrExist) || errors.Is(errs[i], store.ErrBackupDamaged) {
				return nil
			}
			return errs[i]
		})
		if err != nil {
			return err
		}
		for i, o := range run {
			if errors.Is(errs[i], store.ErrBackupDamaged) {
				u.damaged.Add(string(o.Path))
			} else if errs[i] != nil {
				u.conflicts.Add(u.tx.ws.Display(u.conflictingPath(o)))
			}
		}
	}
	if paths := u.conflicts.List; len(paths) > 0 {
		slices.Sort(paths)
		return &ConflictError{ID: u.record.Plan.ID, Paths: paths}
	}
	return nil
}

// conflictingPath returns the path whose later change keeps o from being reverted.
func (u *undoer) conflictingPath(o *store.Op) string {
	if o.Kind == store.Moved {
		if _, err := u.tx.Stat(string(o.From)); err == nil {
			return string(o.From)
		}
	}
	return string(o.Path)
}

// independentWrites counts the leading ops that write to distinct files.
func independentWrites(ops []*store.Op) int {
	seen := map[store.RawPath]bool{}
	for i, o := range ops {
		if o.Kind != store.Written || o.Linked || seen[o.Path] {
			return i
		}
		seen[o.Path] = true
	}
	return len(ops)
}

func (u *undoer) revert(o *store.Op) error {
	path := string(o.Path)
	if u.damaged.Holds(path) {
		return nil // What came before the write that cannot be undone has to stay too.
	}
	if u.lostAt.Holds(path) && !o.Linked {
		if o.Kind == store.Moved {
			u.lostAt.Add(string(o.From))
		}
		return nil
	}
	switch o.Kind {
	case store.Written:
		return u.unwrite(o)
	case store.Moved:
		return u.tx.atomically(path, func() error { return u.unmove(o) })
	case store.Created, store.MadeDir, store.Restored:
		return u.tx.atomically(path, func() error { return u.uncreate(o) })
	case store.Trashed, store.Removed, store.Deleted:
		return u.tx.atomically(path, func() error { return u.unremove(o) })
	}
	return fmt.Errorf("backup %s: %w", u.record.Plan.ID, store.ErrNewerFormat)
}

// unwrite copies the backup rather than moving it, so that the entry stays
// whole and the file gets a new modification time, which builds depend on.
func (u *undoer) unwrite(o *store.Op) error {
	tx, path := u.tx, string(o.Path)
	if o.Linked && u.hasOneName(path) {
		u.unlinked = append(u.unlinked, path)
	}
	fill := func(w io.Writer) error { return u.record.CopyBackup(o, w) }
	err := tx.write(path, basis{hash: o.New, keepLinks: o.Linked}, fill)
	if err == nil {
		return nil
	}
	info, statErr := tx.Stat(path)
	switch {
	case statErr == nil && info.Mode().IsRegular():
		if !errors.Is(err, ErrChanged) {
			return err
		}
		switch now, err := tx.CopyTo(nil, path); {
		case err != nil || now == o.Old: // Someone may have undone it by hand.
			return err
		case u.force:
			return tx.write(path, basis{hash: now, keepLinks: o.Linked}, fill)
		}
		return ErrChanged
	case !u.force:
		return ErrChanged
	case statErr == nil:
		if err := tx.Trash(path); err != nil {
			return err
		}
	}
	return tx.ws.Explain(path, tx.create(path, o.Mode.Perm(), fill))
}

// checkUnchanged checks that it is still what o left at its path.
func (u *undoer) checkUnchanged(o *store.Op, it overlay.Item) error {
	switch {
	case u.force:
		return nil
	case it.Info.Mode().Type() != o.Mode.Type():
		return ErrChanged
	case o.New.IsZero() || o.Kind != store.Created && !it.IsFile():
		return nil
	}
	t, err := u.tx.view.Scan(it, string(o.Path))
	if err != nil {
		return err
	}
	digest, err := t.Digest(u.tx.ctx)
	if err == nil && digest != o.New {
		return ErrChanged
	}
	return t.Explain(u.tx.ws, err)
}

func (u *undoer) unmove(o *store.Op) error {
	it, err := u.tx.view.Look(string(o.Path))
	switch {
	case disk.IsGone(err) && u.force:
		return nil
	case disk.IsGone(err):
		return ErrChanged
	case err != nil:
		return err
	}
	if err := u.checkUnchanged(o, it); err != nil {
		return err
	}
	return u.tx.planner.move(string(o.Path), string(o.From), u.force)
}

func (u *undoer) uncreate(o *store.Op) error {
	path := string(o.Path)
	it, err := u.tx.view.Look(path)
	if disk.IsGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if o.Kind == store.MadeDir {
		// A directory that has found another use since can simply stay.
		if !it.Info.IsDir() {
			return nil
		}
		if names, err := it.Names(u.tx.view.Hide); err != nil || len(names) > 0 {
			return err
		}
	}
	if err := u.checkUnchanged(o, it); err != nil {
		return err
	}
	if o.Item != "" {
		return u.tx.planner.remove(path, store.Trashed, o.Item)
	}
	return u.tx.planner.remove(path, store.Removed, "")
}

func (u *undoer) unremove(o *store.Op) error {
	path := string(o.Path)
	if o.Kind != store.Deleted && disk.Exists(u.record.RemovedPath(o)) {
		return u.tx.planner.restore(u.record, o, u.force)
	}
	// If something is there, the entry has already been restored.
	if _, err := u.tx.view.Look(path); err != nil || o.Kind == store.Deleted {
		u.lost = append(u.lost, path)
		u.lostAt.Add(path)
	}
	return nil
}

// restore brings back what the op o of r removed.
func (p *planner) restore(r *store.Record, o *store.Op, overwrite bool) error {
	kept := r.RemovedPath(o)
	top, err := overlay.ItemAt(kept)
	if err != nil {
		return err
	}
	t, err := p.view.Scan(top, kept)
	if err != nil {
		return err
	}
	back := &store.Op{Kind: store.Restored, Path: o.Path}
	if o.Kind == store.Trashed {
		back.Item = o.TrashID(r.Plan.ID)
	}
	return p.relocate(t, back, overwrite)
}

// A ConflictError refuses an undo because paths have changed since.
type ConflictError struct {
	ID    string
	Paths []string // as they should be shown
}

func (e *ConflictError) Error() string {
	const maxShown = 10
	list := strings.Join(e.Paths[:min(len(e.Paths), maxShown)], ", ")
	if more := len(e.Paths) - maxShown; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("cannot undo %s: %s changed since", e.ID, list)
}

// hasOneName reports whether there is a file at path, with no other hard link.
func (u *undoer) hasOneName(path string) bool {
	u.tx.mu.Lock()
	defer u.tx.mu.Unlock()
	it, err := u.tx.view.Look(path)
	return err == nil && it.DryRun == nil && overlay.KeyOf(it).Path != ""
}
