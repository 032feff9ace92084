package journal

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// Move gives a file, a symlink or a directory the new path to, creating its
// parents. If something is there already the result is [fs.ErrExist], unless
// overwrite is set: then a file is replaced and kept as a backup, and a
// directory is replaced whole, by a directory, and goes to the trash.
func (tx *Tx) Move(from, to string, overwrite bool) error {
	return tx.atomically(to, func() (err error) {
		if from != to && strings.EqualFold(from, to) {
			// Where case is ignored, the destination is the source itself.
			if from, err = tx.planner.moveToInterimName(from); err != nil {
				return err
			}
		}
		return tx.planner.move(from, to, overwrite)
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
				if moves[i].From, err = tx.planner.moveToInterimName(m.From); err != nil {
					return tx.ws.Explain(m.From, err)
				}
			}
		}
		for _, m := range moves {
			if err := tx.planner.move(m.From, m.To, false); err != nil {
				return tx.ws.Explain(m.To, err)
			}
		}
		return nil
	})
}

func (p *planner) moveToInterimName(path string) (string, error) {
	interim := filepath.Join(filepath.Dir(path), store.InterimPrefix+p.journal.session.Token+"-"+strconv.Itoa(len(p.ops)))
	return interim, p.move(path, interim, false)
}

func (p *planner) move(from, to string, overwrite bool) error {
	t, err := p.source(from, workspace.Remove)
	if err != nil {
		return err
	}
	if overwrite && t.Items[0].IsLink() && !p.restoring && p.view.LeadsThrough(from, to) {
		return errOntoTarget
	}
	if err := p.relocate(t, &store.Op{Kind: store.Moved, Path: store.RawPath(to), From: store.RawPath(from)}, overwrite); err != nil {
		return err
	}
	p.view.Set(from, &overlay.Node{})
	return nil
}

// relocate brings t to o.Path: by a rename or, across file systems, by a copy.
func (p *planner) relocate(t *overlay.Tree, o *store.Op, overwrite bool) error {
	to := string(o.Path)
	if err := p.makeRoom(t, to, overwrite); err != nil {
		return err
	}
	s, err := p.checkVacant(to)
	if err != nil {
		return err
	}
	o.Mode, o.Size = t.Mode(), t.Size
	if !p.options.DryRun {
		if err := p.staging.testRename(t); err != nil {
			return err
		}
		vol, err := p.view.VolumeOf(s.origin)
		if err != nil {
			return err
		}
		if !p.view.CanRename(t, vol) {
			// After a rename a writer would still reach the file, but not after a copy.
			if err := p.writers.checkTree(p.ctx, t); err != nil {
				return err
			}
			o.Slot = p.staging.newSlot()
			p.staging.scrap(t, o)
			return p.copyIn(t, o)
		}
	}
	if t.IsSmallFile() {
		if sum, err := t.Items[0].Content().CopyTo(nil); err == nil { // A file can be moved without being readable.
			o.New = sum
		}
	}
	o.Renames = []store.Rename{t.Rename(to, "", 0)}
	return p.attach(t.Items[0].Node, o)
}

var errOntoTarget = errors.New("the source is a symlink that leads here, so it would replace its own target")
