package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"fsu/internal/parallel"
	"fsu/internal/workspace"
)

// An UndoRequest picks what to undo.
//
// With an ID it is that entry, even one that is itself an undo. Otherwise it is
// the caller's latest change not yet undone, to Path or under Under if one is
// set. A command's changes are those of every command. A server's are its own
// and, for a Path or while it has none, those of servers that ended before it started.
type UndoRequest struct {
	ID     string
	Path   string // undo only what was done to this path
	Under  string // a directory
	Force  bool   // go ahead over later changes, which are backed up, and with an ID in another tree
	DryRun bool
	// Then, if set, may stage more in the undo's transaction before its commit.
	Then func(*Tx)
}

// An Undone says what an undo did. Undoing Result.ID redoes the change.
type Undone struct {
	Result
	Entry Entry    // what was undone
	Lost  []string // paths that cannot come back: deleted for good, or purged
	// Damaged are the paths that keep the change, because their backups are damaged.
	Damaged []string
	// Unlinked are the paths that had other names when they were written, and have
	// none now. Whatever bears those names still has the change.
	Unlinked []string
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

// Undo reverts one entry, or its part about one path, in a new transaction.
func (j *Journal) Undo(ctx context.Context, ws *workspace.Workspace, req UndoRequest) (Undone, error) {
	if req.Path != "" {
		if err := ws.Check(req.Path, workspace.Write); err != nil {
			return Undone{}, err
		}
	}
	tx, err := j.Begin(ctx, ws, Options{Operation: "undo", DryRun: req.DryRun, Lock: true})
	if err != nil {
		return Undone{}, err
	}
	defer tx.Abort()
	pick := j.pickLatest
	if req.ID != "" {
		pick = j.pickByID
	}
	v, picked, err := pick(ws, req)
	if err != nil {
		return Undone{}, err
	}
	tx.putBack, tx.reverts = true, reversion{ID: v.plan.ID, Redo: v.plan.isUndo() != (v.commit.Outcome == RolledBack)}
	if tx.reverts.Redo {
		tx.options.Operation = "redo"
	}
	u := &undoer{tx: tx, record: v.record, force: req.Force}
	if err := u.revertAll(picked); err != nil {
		return Undone{}, err
	}
	// What is left stays a step to be undone, so that a later undo stops there.
	picked = slices.DeleteFunc(picked, func(i int) bool { return u.damaged.holds(string(v.ops()[i].Path)) })
	if len(picked) == 0 {
		return Undone{}, ws.Explain(u.damaged.list[0], fmt.Errorf("cannot undo %s: %w", v.plan.ID, errBackupDamaged))
	}
	if len(picked) < len(v.ops()) {
		tx.reverts.Ops = picked
	}
	if req.Then != nil {
		req.Then(tx)
	}
	done := Undone{Lost: u.lost, Damaged: slices.Sorted(slices.Values(u.damaged.list)), Unlinked: u.unlinked}
	done.Entry, _ = j.entry(ws, v)
	done.Result, err = tx.Commit()
	return done, err
}

func (j *Journal) pickByID(ws *workspace.Workspace, req UndoRequest) (visit, []int, error) {
	r, err := j.load(ws, req.ID)
	if err != nil {
		return visit{}, nil, err
	}
	picked := opsAbout(r.ops(), req.Path)
	if len(picked) == 0 {
		return visit{}, nil, ws.Explain(req.Path, fmt.Errorf("%w in backup %s", ErrNoEntry, req.ID))
	}
	if !r.writableIn(ws, picked) {
		return visit{}, nil, fmt.Errorf("backup %s also changed paths that may not be written from here; restore its files one by one", req.ID)
	}
	if r.inOtherTree() && !req.Force {
		return visit{}, nil, fmt.Errorf("cannot undo %s: %w", req.ID, ErrOtherTree)
	}
	return newVisit(r, nil), picked, nil
}

// pending returns those of the picked ops that have not been undone.
func (v visit) pending(picked []int) []int {
	return slices.DeleteFunc(slices.Clone(picked), func(i int) bool { return v.undone[i] })
}

func (r *record) writableIn(ws *workspace.Workspace, picked []int) bool {
	return !slices.ContainsFunc(picked, func(i int) bool { return !r.ops()[i].allowedIn(ws, workspace.Write) })
}

// opsAbout returns the indexes of the ops on path and on the paths that moves
// tie to it, which cannot be undone apart. An empty path picks them all.
func opsAbout(ops []*op, path string) []int {
	tied := map[rawPath]bool{rawPath(path): true}
	if path != "" {
		moves := map[rawPath][]rawPath{}
		for _, o := range ops {
			if o.Kind == Moved {
				moves[o.From], moves[o.Path] = append(moves[o.From], o.Path), append(moves[o.Path], o.From)
			}
		}
		for queue := []rawPath{rawPath(path)}; len(queue) > 0; queue = queue[1:] {
			for _, other := range moves[queue[0]] {
				if !tied[other] {
					tied[other], queue = true, append(queue, other)
				}
			}
		}
	}
	var picked []int
	for i, o := range ops {
		if path == "" || tied[o.Path] {
			picked = append(picked, i)
		}
	}
	return picked
}

// An undoer stages the inverse of a record's ops.
type undoer struct {
	tx        *Tx
	record    *record
	force     bool
	conflicts pathSet
	damaged   pathSet
	lost      []string
	unlinked  []string
	lostAt    pathSet // where the lost entries were before the ops now being reverted
}

// revertAll goes through the picked ops from last to first.
func (u *undoer) revertAll(picked []int) error {
	var ops []*op
	for _, i := range slices.Backward(picked) {
		ops = append(ops, u.record.ops()[i])
	}
	for len(ops) > 0 {
		run := ops[:max(1, independentWrites(ops))]
		ops = ops[len(run):]
		errs := make([]error, len(run))
		err := parallel.For(u.tx.ctx, len(run), cpuWorkers(), func(i int) error {
			errs[i] = u.revert(run[i])
			if errors.Is(errs[i], ErrChanged) || errors.Is(errs[i], fs.ErrExist) || errors.Is(errs[i], errBackupDamaged) {
				return nil
			}
			return errs[i]
		})
		if err != nil {
			return err
		}
		for i, o := range run {
			if errors.Is(errs[i], errBackupDamaged) {
				u.damaged.add(string(o.Path))
			} else if errs[i] != nil {
				u.conflicts.add(u.tx.ws.Display(u.blame(o)))
			}
		}
	}
	if paths := u.conflicts.list; len(paths) > 0 {
		slices.Sort(paths)
		return &ConflictError{ID: u.record.plan.ID, Paths: paths}
	}
	return nil
}

// blame returns the path whose later change keeps o from being reverted.
func (u *undoer) blame(o *op) string {
	if o.Kind == Moved {
		if _, err := u.tx.Stat(string(o.From)); err == nil {
			return string(o.From)
		}
	}
	return string(o.Path)
}

// independentWrites counts the leading ops that write to distinct files.
func independentWrites(ops []*op) int {
	seen := map[rawPath]bool{}
	for i, o := range ops {
		if o.Kind != Written || o.Linked || seen[o.Path] {
			return i
		}
		seen[o.Path] = true
	}
	return len(ops)
}

func (u *undoer) revert(o *op) error {
	path := string(o.Path)
	if u.damaged.holds(path) {
		return nil // What came before the write that cannot be undone has to stay too.
	}
	if u.lostAt.holds(path) && !o.Linked {
		if o.Kind == Moved {
			u.lostAt.add(string(o.From))
		}
		return nil
	}
	switch o.Kind {
	case Written:
		return u.unwrite(o)
	case Moved:
		return u.tx.atomically(path, func() error { return u.unmove(o) })
	case Created, MadeDir, Restored:
		return u.tx.atomically(path, func() error { return u.uncreate(o) })
	case Trashed, Removed, Deleted:
		return u.tx.atomically(path, func() error { return u.unremove(o) })
	}
	return fmt.Errorf("backup %s: %w", u.record.plan.ID, errNewerFormat)
}

// unwrite copies the backup rather than moving it, so that the entry stays
// whole and the file gets a new modification time, which builds depend on.
func (u *undoer) unwrite(o *op) error {
	tx, path := u.tx, string(o.Path)
	if o.Linked && tx.hasOneName(path) {
		u.unlinked = append(u.unlinked, path)
	}
	fill := func(w io.Writer) error { return u.record.copyBackup(o, w) }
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
func (u *undoer) checkUnchanged(o *op, it item) error {
	switch {
	case u.force:
		return nil
	case it.info.Mode().Type() != o.Mode.Type():
		return ErrChanged
	case o.New.IsZero() || o.Kind != Created && !it.isFile():
		return nil
	}
	t, err := u.tx.scan(it, string(o.Path))
	if err != nil {
		return err
	}
	digest, err := t.digest(u.tx.ctx)
	if err == nil && digest != o.New {
		return ErrChanged
	}
	return u.tx.explainIn(t, err)
}

func (u *undoer) unmove(o *op) error {
	it, err := u.tx.look(string(o.Path))
	switch {
	case isGone(err) && u.force:
		return nil
	case isGone(err):
		return ErrChanged
	case err != nil:
		return err
	}
	if err := u.checkUnchanged(o, it); err != nil {
		return err
	}
	return u.tx.move(string(o.Path), string(o.From), u.force)
}

func (u *undoer) uncreate(o *op) error {
	path := string(o.Path)
	it, err := u.tx.look(path)
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if o.Kind == MadeDir {
		// A directory that has found another use since can simply stay.
		if !it.info.IsDir() {
			return nil
		}
		if names, err := it.names(u.tx.tempPrefix()); err != nil || len(names) > 0 {
			return err
		}
	}
	if err := u.checkUnchanged(o, it); err != nil {
		return err
	}
	if o.Item != "" {
		return u.tx.remove(path, Trashed, o.Item)
	}
	return u.tx.remove(path, Removed, "")
}

func (u *undoer) unremove(o *op) error {
	path := string(o.Path)
	if o.Kind != Deleted && exists(u.tx.journal.keptBy(u.record, o)) {
		return u.tx.restore(u.record, o, u.force)
	}
	// If something is there, the entry has already been restored.
	if _, err := u.tx.look(path); err != nil || o.Kind == Deleted {
		u.lost = append(u.lost, path)
		u.lostAt.add(path)
	}
	return nil
}

// restore brings back what the op o of r removed.
func (tx *Tx) restore(r *record, o *op, overwrite bool) error {
	kept := tx.journal.keptBy(r, o)
	top, err := itemAt(kept)
	if err != nil {
		return err
	}
	t, err := tx.scan(top, kept)
	if err != nil {
		return err
	}
	back := &op{Kind: Restored, Path: o.Path}
	if o.Kind == Trashed {
		back.Item = o.trashID(r.plan.ID)
	}
	return tx.relocate(t, back, overwrite)
}
