package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// An Outcome is what recovery did with a transaction. The values are part of
// the store's format.
type Outcome string

// The outcomes of a recovery.
const (
	Finished    Outcome = "finished"    // every step had been done, so it stands
	RolledBack  Outcome = "rolled back" // its entry keeps the new contents
	LeftPartial Outcome = "partial"     // its files have been touched since, so its entry is the part that was done
	NotBegun    Outcome = "not begun"   // it had changed nothing, and has no entry
)

// A Recovery tells of a commit whose process died.
type Recovery struct {
	ID        string
	Operation string
	Outcome   Outcome
}

// Describe says what was done, for the user. undo is the caller's way to undo r.ID.
func (r Recovery) Describe(undo string) string {
	what := fmt.Sprintf("An earlier change (%s) was interrupted", r.Operation)
	switch r.Outcome {
	case Finished:
		return what + " after its last step, and stands. To revert: " + undo
	case RolledBack:
		return what + ", and has now been rolled back. To make it after all: " + undo
	case LeftPartial:
		return what + " part of the way. Its files have been touched since, so they stay as they are. To revert the part that was done: " + undo
	}
	return what + ", and changed nothing."
}

// Recover settles the transactions of processes that died, where ws may write.
// Every write does so too; a server calls this when it starts. If none is under
// way it creates nothing and does not wait for the lock.
func (j *Journal) Recover(ctx context.Context, ws *workspace.Workspace) error {
	if len(j.active()) == 0 {
		return nil
	}
	l, err := j.acquire(ctx)
	if err != nil {
		return err
	}
	defer l.release()
	return j.recoverAll(ws)
}

// lock takes the commit lock and deals with what dead processes left behind.
// A transaction that cannot be recovered does not hold up other work: it stays
// for the next attempt, and [Journal.Recover] reports it.
func (j *Journal) lock(ctx context.Context, ws *workspace.Workspace) (*commitLock, error) {
	l, err := j.acquire(ctx)
	if err == nil {
		_ = j.recoverAll(ws)
	}
	return l, err
}

// active lists the directories of the transactions that have not been filed.
func (j *Journal) active() []string {
	var dirs []string
	for _, s := range j.stores() {
		names, _ := readNames(s.path(areaActive)) // An unreachable store has to wait.
		for _, name := range names {
			dirs = append(dirs, s.path(areaActive, name))
		}
	}
	return dirs
}

// recoverAll needs the commit lock.
func (j *Journal) recoverAll(ws *workspace.Workspace) error {
	var errs []error
	for _, dir := range j.active() {
		// A large record is slow to read, and may wait for its own tree for days.
		if refused, _ := j.foreign.Load(dir); refused == ws {
			continue
		}
		if err := j.recover(ws, &record{dir: dir}); err != nil && !errors.Is(err, errClaimed) {
			errs = append(errs, fmt.Errorf("cannot recover the transaction in %s: %w", dir, err))
		}
	}
	return errors.Join(errs...)
}

func (j *Journal) recover(ws *workspace.Workspace, r *record) (err error) {
	if err := r.claim(0); err != nil {
		return err
	}
	defer r.release()
	if err := r.load(); err != nil {
		return err
	}
	switch {
	case !j.worksIn(ws, r):
		j.foreign.Store(r.dir, ws)
		return nil
	case r.plan == nil:
		if r.renames == nil {
			r.findStrays()
		}
		return r.discard()
	case r.commit == nil:
		err = r.settleInterrupted()
	default:
		_, err = r.tidy()
	}
	if err != nil {
		return err
	}
	outcome := r.outcome()
	j.session.tookBack.Store(outcome == RolledBack || outcome == NotBegun)
	if j.config.Recovered != nil {
		j.config.Recovered(Recovery{r.plan.ID, r.plan.Operation, outcome})
	}
	return nil
}

// outcome says how a transaction that recovery has settled came out.
func (r *record) outcome() Outcome {
	switch {
	case r.commit == nil:
		return NotBegun
	case r.commit.holdsOriginals():
		return LeftPartial
	}
	return cmp.Or(r.commit.Outcome, Finished)
}

// A rollbackCause says who began a rollback.
type rollbackCause string

const (
	byFailure  rollbackCause = "failure"
	byRecovery rollbackCause = "recovery"
)

// rollBack reverses whatever part of the plan was done. It can be interrupted
// and run again. An original that cannot go back, because someone has used its
// place since, is filed in an entry rather than lost.
func (r *record) rollBack(cause rollbackCause) error {
	// If the note is lost and this is cut short, recovery leaves the files as they are.
	if r.append(frame{Rollback: cause}) == nil {
		_ = r.sync(nil, 0)
	}
	var salvaged []*op
	var dirty pathSet
	for _, n := range slices.Backward(r.renames) {
		o, err := r.unrename(n, &dirty)
		if err != nil {
			return err
		}
		if o != nil {
			salvaged = append(salvaged, o)
		}
	}
	for _, w := range slices.Backward(writesOf(r.plan.Ops)) {
		o, err := r.uninstall(w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.target(), err)
		}
		if o != nil {
			salvaged = append(salvaged, o)
		}
		dirty.add(parent(w.target()))
	}
	dirty.add(r.dir)
	if err := syncPaths(dirty.list, 0); err != nil {
		return err
	}
	if salvaged == nil && cause == byRecovery {
		return r.fileRolledBack()
	}
	if salvaged == nil {
		_ = r.discard() // The files are as they were; recovery deletes what this cannot.
		return nil
	}
	slices.Reverse(salvaged)
	return r.markAndFile(&commit{Salvaged: salvaged, Scraps: r.scrapsBeside(salvaged)})
}

// unrename reverses n, if it was done and nobody has built on it.
func (r *record) unrename(n rename, dirty *pathSet) (salvaged *op, err error) {
	from, to := string(n.From), string(n.To)
	info, err := sys.LstatReal(to)
	if isGone(err) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Whatever is at a name of our own making, the rename put there.
	ownName := n.toOwnName()
	if id, _ := sys.Identify(to, info); !ownName && id.Inode != n.Inode {
		return nil, nil
	}
	if n.Role == rolePlace {
		if digest, err := digestOnDisk(to, r.tempPrefix()); err != nil || digest != n.Digest {
			return nil, err
		}
	}
	if info.IsDir() {
		if err := dirty.syncIfWithin(to); err != nil {
			return nil, err
		}
	}
	err = sys.RenameNew(to, from)
	dirty.add(parent(from))
	dirty.add(parent(to))
	if !errors.Is(err, fs.ErrExist) && !isGone(err) {
		return nil, err
	}
	if !ownName {
		return nil, nil // It stays in the tree, under its new name.
	}
	t, err := scanDisk(to, r.tempPrefix())
	if err != nil {
		return nil, err
	}
	o := &op{Kind: Trashed, Path: n.From, Mode: t.mode(), Size: t.size, Slot: n.Slot}
	if n.Role == roleScrap {
		o.Temp = n.To
		err = r.salvage(to, n.Slot)
	}
	return o, err
}

// salvage copies the user's entry at path to a slot.
func (r *record) salvage(path string, slot int) error {
	unsynced, err := r.copyToSlot(path, slot)
	if err != nil {
		return err
	}
	return syncPaths(unsynced, 0)
}

func (r *record) copyToSlot(path string, slot int) (unsynced []string, err error) {
	dest := slotPath(r.dir, slot)
	if err := removeTree(dest); err != nil {
		return nil, err
	}
	t, err := scanDisk(path, r.tempPrefix())
	if err != nil {
		return nil, err
	}
	return t.copyTo(context.Background(), dest, true)
}

// scrapsBeside lists all that was staged or set aside, but for the salvaged slots.
func (r *record) scrapsBeside(salvaged []*op) []rawPath {
	scraps := slices.Clone(r.temps)
	keep := map[string]bool{r.path(): true}
	for _, o := range salvaged {
		keep[r.backupPath(o)] = true
		if o.Temp != "" {
			scraps = append(scraps, o.Temp)
		}
	}
	names, _ := readNames(r.dir) // What is not listed goes when the entry expires.
	for _, name := range names {
		if path := filepath.Join(r.dir, name); !keep[path] {
			scraps = append(scraps, rawPath(path))
		}
	}
	return scraps
}
