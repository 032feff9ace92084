package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/workspace"
)

// A Recovery tells of a commit whose process died.
type Recovery struct {
	ID        string
	Operation string
	// Finished is true if the change stands, and false if it was rolled back.
	Finished bool
	// LeftAlone counts the paths that a rollback found changed by someone else.
	// The entry with this ID has their originals.
	LeftAlone int
}

// Recover finishes or rolls back the transactions of processes that died.
// Every write does so too; a server calls this when it starts. If none is under
// way it creates nothing and does not wait for the lock.
func (j *Journal) Recover(ctx context.Context) ([]Recovery, error) {
	if len(j.active()) == 0 {
		return nil, nil
	}
	l, err := j.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer l.release()
	return j.recoverAll()
}

// lock takes the commit lock and deals with what dead processes left behind.
// A transaction that cannot be recovered does not hold up other work: it stays
// for the next attempt, and [Journal.Recover] reports it.
func (j *Journal) lock(ctx context.Context, _ *workspace.Workspace) (*commitLock, error) {
	l, err := j.acquire(ctx)
	if err == nil {
		_, _ = j.recoverAll()
	}
	return l, err
}

// active lists the directories of the transactions that have not been filed,
// but for our own spares.
func (j *Journal) active() []string {
	var dirs []string
	spares := j.spares.dirs()
	for _, s := range j.stores() {
		names, _ := readNames(s.path(areaActive)) // An unreachable store has to wait.
		for _, name := range names {
			if dir := s.path(areaActive, name); !slices.Contains(spares, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// recoverAll needs the commit lock.
func (j *Journal) recoverAll() ([]Recovery, error) {
	var done []Recovery
	var errs []error
	for _, dir := range j.active() {
		r := &record{dir: dir}
		err := r.recover()
		switch {
		case errors.Is(err, errClaimed):
		case err != nil:
			errs = append(errs, fmt.Errorf("cannot recover the transaction in %s: %w", dir, err))
		case r.plan != nil:
			rec := Recovery{ID: r.plan.ID, Operation: r.plan.Operation}
			if r.commit != nil {
				rec.Finished, rec.LeftAlone = r.commit.Salvaged == nil, len(r.commit.Salvaged)
			}
			done = append(done, rec)
		}
	}
	return done, errors.Join(errs...)
}

func (r *record) recover() error {
	if err := r.claim(0); err != nil {
		return err
	}
	defer r.release()
	if err := r.load(); err != nil {
		return err
	}
	if r.commit == nil && r.plan != nil && r.plan.Lone {
		if err := r.adoptExchange(r.plan.Ops[0]); err != nil {
			return err
		}
	}
	switch {
	case r.commit != nil:
		_, err := r.tidy()
		return err
	case r.plan != nil:
		return r.rollBack()
	case r.renames == nil:
		r.findStrays()
	}
	return r.discard()
}

// adoptExchange counts a lone write as committed if its slot holds the old content.
func (r *record) adoptExchange(o *op) error {
	if sum, err := hashIfFile(r.stagedPath(o)); err != nil || sum != o.Old {
		return err
	}
	r.commit = &commit{}
	return syncPaths([]string{r.dir, parent(o.target())}, 0)
}

// rollBack reverses whatever part of the plan was done. It can be interrupted
// and run again. An original that cannot go back, because someone has used its
// place since, is filed in an entry rather than lost.
func (r *record) rollBack() error {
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
	if salvaged == nil {
		_ = r.discard() // The files are as they were; recovery deletes what this cannot.
		return nil
	}
	slices.Reverse(salvaged)
	if err := r.mark(&commit{Salvaged: salvaged, Scraps: r.scrapsBeside(salvaged)}); err != nil {
		return err
	}
	_, err := r.tidy()
	return err
}

// unrename reverses n, if it was done and nobody has built on it.
func (r *record) unrename(n rename, dirty *pathSet) (salvaged *op, err error) {
	from, to := string(n.From), string(n.To)
	info, err := workspace.LstatReal(to)
	if isGone(err) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Whatever is at a name of our own making, the rename put there.
	ownName := n.Role == roleKeep || n.Role == roleScrap
	if id, _ := identify(to, info); !ownName && id.inode != n.Inode {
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
	err = renameNew(to, from)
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
	dest := slotPath(r.dir, slot)
	if err := removeTree(dest); err != nil {
		return err
	}
	t, err := scanDisk(path, r.tempPrefix())
	if err != nil {
		return err
	}
	unsynced, err := t.copyTo(context.Background(), dest, true)
	if err != nil {
		return err
	}
	return syncPaths(unsynced, t.size)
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
