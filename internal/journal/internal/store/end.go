package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/parallel"
	"fsu/internal/sys"
)

// A transaction ends in one of two ways: marked and filed, or discarded.

// ErrUndecided says that only recovery can tell whether a commit stands.
var ErrUndecided = errors.New("the commit mark could be neither written nor withdrawn")

// Mark makes the commit durable.
func (r *Record) Mark(c *Commit) error {
	size := r.Size
	err := r.Append(Frame{Commit: c})
	if err == nil {
		err = r.Sync(nil, 0)
	}
	if err == nil {
		return nil
	}
	// The mark may have reached the disk, and must not outlive a rollback.
	r.Commit, r.Size = nil, size
	if sys.FaultPoint() != nil || r.Handle.Truncate(size) != nil || r.Sync(nil, 0) != nil {
		return fmt.Errorf("%w: %w", ErrUndecided, err)
	}
	return err
}

// MarkAndFile commits the transaction as c says, and files it as an entry.
func (r *Record) MarkAndFile(c *Commit) error {
	err := r.Mark(c)
	if err == nil {
		_, err = r.FileAsEntry()
	}
	return err
}

// FileAsEntry deletes the scraps of a committed transaction and files it as an entry.
func (r *Record) FileAsEntry() (leftovers []string, err error) {
	if leftovers, err = removeTemps(r.Commit.Scraps); err != nil {
		return leftovers, err
	}
	for _, dir := range r.Commit.Emptied {
		if err := sys.RemoveDir(string(dir)); err != nil && !disk.IsGone(err) {
			leftovers = append(leftovers, string(dir))
		}
	}
	area := AreaEntries
	if slices.ContainsFunc(r.Ops(), (*Op).FillsTrash) {
		area = AreaTrash
	}
	r.Release() // Windows cannot rename a directory that holds an open file.
	return leftovers, sys.RenameNew(r.Dir, r.Store().Path(area, r.Plan.ID))
}

// Discard deletes all that a transaction staged. Nothing of the user's may be
// among it: the transaction has changed nothing, or has been rolled back.
func (r *Record) Discard() error {
	defer r.Release()
	if left, err := removeTemps(r.Temps); err != nil || left != nil {
		return cmp.Or(err, fmt.Errorf("cannot delete %q", left))
	}
	// The record goes first, so that no recovery reads it beside half its slots.
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if err := sys.RemoveLocked(r.Handle); err != nil {
		return err
	}
	return disk.RemoveTree(r.Dir)
}

// removeTemps deletes entries, and returns those that it could not. The
// deletions in the user's tree are synced, since the record that names them is
// about to go.
func removeTemps(paths []RawPath) (left []string, err error) {
	errs := make([]error, len(paths))
	_ = parallel.For(context.Background(), len(paths), disk.Workers(), func(i int) error {
		errs[i] = sys.FaultPoint()
		if errs[i] == nil {
			errs[i] = os.Remove(string(paths[i]))
		}
		return nil
	})
	var dirs disk.PathSet
	for i, path := range paths {
		if errs[i] != nil && disk.RemoveTree(string(path)) != nil {
			left = append(left, string(path))
		} else if dir, name := filepath.Split(string(path)); IsTemp(name) {
			dirs.Add(filepath.Clean(dir))
		}
	}
	return left, disk.SyncPaths(dirs.List, 0)
}
