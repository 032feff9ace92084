package journal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/recovery"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// The outcomes of a recovery that a listing points out; see [store.Outcome].
const (
	RolledBack  = store.RolledBack
	LeftPartial = store.LeftPartial
)

// A Recovery tells of a commit whose process died.
type Recovery struct {
	ID        string
	Operation string
	Outcome   store.Outcome
}

// Describe says what was done, for the user. undo is the caller's way to undo r.ID.
func (r Recovery) Describe(undo string) string {
	what := fmt.Sprintf("An earlier change (%s) was interrupted", r.Operation)
	switch r.Outcome {
	case store.Finished:
		return what + " after its last step, and stands. To revert: " + undo
	case store.RolledBack:
		return what + ", and has now been rolled back. To make it after all: " + undo
	case store.LeftPartial:
		return what + " part of the way. Its files have been touched since, so they stay as they are. To revert the part that was done: " + undo
	}
	return what + ", and changed nothing."
}

// Recover ends the transactions of processes that died, where ws may write.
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
	for _, s := range j.Stores() {
		names, _ := disk.ReadNames(s.Path(store.AreaActive)) // An unreachable store has to wait.
		for _, name := range names {
			dirs = append(dirs, s.Path(store.AreaActive, name))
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
		if err := j.recover(ws, &store.Record{Dir: dir}); err != nil && !errors.Is(err, store.ErrClaimed) {
			errs = append(errs, fmt.Errorf("cannot recover the transaction in %s: %w", dir, err))
		}
	}
	return errors.Join(errs...)
}

func (j *Journal) recover(ws *workspace.Workspace, r *store.Record) error {
	if err := r.Claim(0); err != nil {
		return err
	}
	defer r.Release()
	if err := r.Load(); err != nil {
		return err
	}
	if !j.worksIn(ws, r) {
		j.foreign.Store(r.Dir, ws)
		return nil
	}
	outcome, err := recovery.Run(r)
	if err != nil || r.Plan == nil {
		return err
	}
	j.session.TookBack.Store(outcome == store.RolledBack || outcome == store.NotBegun)
	if j.config.Recovered != nil {
		j.config.Recovered(Recovery{r.Plan.ID, r.Plan.Operation, outcome})
	}
	return nil
}

// worksIn reports whether this process is working where r acts, and may write
// at every place there.
func (j *Journal) worksIn(ws *workspace.Workspace, r *store.Record) bool {
	var paths []string
	if r.Plan != nil {
		for _, o := range r.Plan.Ops {
			paths = append(paths, o.Paths()...)
		}
	} else {
		for _, temp := range r.Temps {
			if !workspace.Within(string(temp), string(r.Store())) {
				paths = append(paths, filepath.Dir(string(temp)))
			}
		}
	}
	if len(paths) == 0 {
		return true
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !ws.Allows(path, workspace.Write) }) || r.InOtherTree() {
		return false
	}
	if j.config.Shell == nil {
		return true
	}
	// A command may write anywhere, so what counts is where it was told to.
	sameDir := slices.ContainsFunc(r.Trees, func(t store.TreeID) bool { return string(t.Path) == ws.Base() })
	return slices.ContainsFunc(j.config.Shell, func(place string) bool {
		return sameDir && workspace.Within(place, ws.Base()) ||
			slices.ContainsFunc(paths, func(path string) bool { return workspace.Within(path, place) })
	})
}
