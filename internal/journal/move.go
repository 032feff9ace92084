package journal

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/parallel"
	"fsu/internal/workspace"
)

// maxHashedMove is the largest file that is hashed merely for being moved.
// Beyond it, reading the file would cost far more than the rename.
const maxHashedMove = 16 << 20

// Move gives a file, a symlink or a directory the new path to, creating its
// parents. If something is there already the result is [fs.ErrExist], unless
// overwrite is set: then a file is replaced and kept as a backup, and a
// directory is replaced whole, by a directory, and goes to the trash.
func (tx *Tx) Move(from, to string, overwrite bool) error {
	return tx.atomically(to, func() (err error) {
		if from != to && strings.EqualFold(from, to) {
			// Where case is ignored, the destination is the source itself.
			if from, err = tx.park(from); err != nil {
				return err
			}
		}
		return tx.move(from, to, overwrite)
	})
}

// A Renaming is one move of [Tx.MoveAll].
type Renaming struct{ From, To string }

// MoveAll does the moves as if all at once, so that they may form chains and
// cycles. It overwrites nothing.
func (tx *Tx) MoveAll(moves []Renaming) error {
	moves = slices.DeleteFunc(slices.Clone(moves), func(m Renaming) bool { return m.From == m.To })
	wanted := map[string]bool{}
	for _, m := range moves {
		wanted[strings.ToLower(m.To)] = true
	}
	return tx.atomically("", func() (err error) {
		for i, m := range moves {
			if wanted[strings.ToLower(m.From)] {
				if moves[i].From, err = tx.park(m.From); err != nil {
					return tx.ws.Explain(m.From, err)
				}
			}
		}
		for _, m := range moves {
			if err := tx.move(m.From, m.To, false); err != nil {
				return tx.ws.Explain(m.To, err)
			}
		}
		return nil
	})
}

// parkPrefix starts the name that an entry has halfway through a move.
const parkPrefix = ".fsu-moving-"

func isParked(path rawPath) bool { return strings.HasPrefix(filepath.Base(string(path)), parkPrefix) }

func (tx *Tx) park(path string) (string, error) {
	parked := filepath.Join(filepath.Dir(path), parkPrefix+tx.journal.session.token+"-"+strconv.Itoa(len(tx.ops)))
	return parked, tx.move(path, parked, false)
}

func (tx *Tx) move(from, to string, overwrite bool) error {
	t, err := tx.source(from, workspace.Remove)
	if err != nil {
		return err
	}
	if overwrite && t.items[0].isLink() && !tx.putBack && tx.leadsThrough(from, to) {
		return errOntoTarget
	}
	if err := tx.relocate(t, &op{Kind: Moved, Path: rawPath(to), From: rawPath(from)}, overwrite); err != nil {
		return err
	}
	tx.set(from, &node{})
	return nil
}

// hashMoved hashes the moved files, all at once.
func (tx *Tx) hashMoved(ops []*op) error {
	moved := slices.DeleteFunc(slices.Clone(ops), func(o *op) bool { return o.unhashed == nil })
	return parallel.For(tx.ctx, len(moved), cpuWorkers(), func(i int) error {
		if sum, err := moved[i].unhashed.hash(); err == nil { // A file can be moved without being readable.
			moved[i].New = sum
		}
		return nil
	})
}

// relocate brings t to o.Path: by a rename or, across file systems, by a copy.
func (tx *Tx) relocate(t *tree, o *op, overwrite bool) error {
	to := string(o.Path)
	if err := tx.clear(t, to, overwrite); err != nil {
		return err
	}
	s, err := tx.vacant(to)
	if err != nil {
		return err
	}
	o.Mode, o.Size = t.mode(), t.size
	if !tx.options.DryRun {
		if err := tx.probe(t); err != nil {
			return err
		}
		vol, err := tx.volumeOf(s.origin)
		if err != nil {
			return err
		}
		if !tx.canRename(t, vol) {
			// After a rename a writer would still reach the file, but not after a copy.
			if err := tx.awaitNoWriters(tx.ctx, t); err != nil {
				return err
			}
			o.Slot = tx.newSlot()
			tx.scrap(t, o)
			return tx.copyIn(t, o)
		}
	}
	if t.isSmallFile() {
		o.unhashed = new(t.items[0].content())
	}
	o.renames = []rename{t.rename(to, "", 0)}
	return tx.attach(t.items[0].node, o)
}
