package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fsu/internal/sys"
)

// A transaction ends in one of two ways: marked and filed, or discarded.

var errUndecided = errors.New("the commit mark could be neither written nor withdrawn")

// mark makes the commit durable.
func (r *record) mark(c *commit) error {
	size := r.size
	err := r.append(frame{Commit: c})
	if err == nil {
		err = r.sync(nil, 0)
	}
	if err == nil {
		return nil
	}
	// The mark may have reached the disk, and must not outlive a rollback.
	r.commit, r.size = nil, size
	if sys.FaultPoint() != nil || r.file.Truncate(size) != nil || r.sync(nil, 0) != nil {
		return fmt.Errorf("%w: %w", errUndecided, err)
	}
	return err
}

func (r *record) markAndFile(c *commit) error {
	err := r.mark(c)
	if err == nil {
		_, err = r.tidy()
	}
	return err
}

// fail rolls back a commit that stopped with err.
func (r *record) fail(err error) error {
	if errors.Is(err, errUndecided) {
		return fmt.Errorf("%w; %w", err, ErrIncomplete)
	}
	if rollbackErr := r.rollBack(byFailure); rollbackErr != nil {
		return fmt.Errorf("%w; rolling back failed too (%w), so %w", err, rollbackErr, ErrIncomplete)
	}
	if r.commit != nil {
		return fmt.Errorf("%w; files that someone else changed meanwhile were left alone, and backup %s has their originals", err, r.plan.ID)
	}
	return err
}

// tidy deletes the scraps of a committed transaction and files it as an entry.
func (r *record) tidy() (leftovers []string, err error) {
	if leftovers, err = removeTemps(r.commit.Scraps); err != nil {
		return leftovers, err
	}
	for _, dir := range r.commit.Hollow {
		if err := sys.RemoveDir(string(dir)); err != nil && !isGone(err) {
			leftovers = append(leftovers, string(dir))
		}
	}
	area := areaEntries
	if slices.ContainsFunc(r.ops(), (*op).fillsTrash) {
		area = areaTrash
	}
	r.release() // Windows cannot rename a directory that holds an open file.
	return leftovers, sys.RenameNew(r.dir, r.store().path(area, r.plan.ID))
}

// discard deletes all that a transaction staged. Nothing of the user's may be
// among it: the transaction has changed nothing, or has been rolled back.
func (r *record) discard() error {
	defer r.release()
	if left, err := removeTemps(r.temps); err != nil || left != nil {
		return cmp.Or(err, fmt.Errorf("cannot delete %q", left))
	}
	// The record goes first, so that no recovery reads it beside half its slots.
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if err := sys.RemoveLocked(r.file); err != nil {
		return err
	}
	return removeTree(r.dir)
}
