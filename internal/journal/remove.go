package journal

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// Trash moves a file, a symlink or a tree to the trash. The [Change] in the
// result of the commit has its id.
func (tx *Tx) Trash(path string) error {
	return tx.atomically(path, func() error { return tx.planner.remove(path, store.Trashed, "") })
}

// Delete removes a file, a symlink or a tree, and keeps no copy.
func (tx *Tx) Delete(path string) error {
	return tx.atomically(path, func() error { return tx.planner.remove(path, store.Deleted, "") })
}

// remove takes path out of the tree. If it came from the trash as TrashID and
// that place is still free, it goes back there.
func (p *planner) remove(path string, kind store.Kind, trashID string) error {
	t, err := p.source(path, workspace.Remove)
	if err != nil {
		return err
	}
	if err := p.writers.checkTree(p.ctx, t); err != nil {
		return err
	}
	o := &store.Op{Kind: kind, Path: store.RawPath(path), Mode: t.Mode(), Size: t.Size}
	if !p.options.DryRun {
		if err := p.stageRemoval(t, o); err != nil {
			return err
		}
		if home := p.journal.store.TrashPath(trashID); home != "" && disk.Absent(home) {
			slot := store.SlotPath(p.staging.record.Dir, o.Slot)
			back := store.Rename{From: store.RawPath(slot), To: store.RawPath(home), Origin: slot, IsDir: t.Mode().IsDir()}
			if !t.Copied {
				back.Origin = t.Items[0].Origin
			}
			o.Item, o.Renames = trashID, append(o.Renames, back)
		}
	}
	p.view.Set(path, &overlay.Node{})
	p.ops = append(p.ops, o)
	return nil
}

func (p *planner) stageRemoval(t *overlay.Tree, o *store.Op) error {
	if err := p.staging.testRename(t); err != nil {
		return err
	}
	o.Slot = p.staging.newSlot()
	slot := store.SlotPath(p.staging.record.Dir, o.Slot)
	if o.Kind != store.Deleted && p.view.CanRename(t, p.staging.volume) {
		o.Renames = []store.Rename{t.Rename(slot, store.RoleKeep, o.Slot)}
		return nil
	}
	p.staging.scrap(t, o)
	if o.Kind == store.Deleted {
		return nil
	}
	return p.staging.stageCopy(t, slot, o)
}

// testRename opens the transaction and finds out whether its top can be renamed.
func (s *staging) testRename(t *overlay.Tree) error {
	if err := s.open(); err != nil {
		return err
	}
	top := t.Items[0].Origin
	if !t.Mode().IsDir() || !sys.IsOverlay(top) {
		return nil
	}
	// A rename over a directory that is not empty always fails, and how tells.
	temp, err := s.newTemp(filepath.Dir(top))
	if err != nil {
		return err
	}
	if err = errors.Join(sys.MakeDir(temp, disk.PrivateDir), sys.MakeDir(filepath.Join(temp, "full"), disk.PrivateDir)); err == nil {
		t.Unrenamable = errors.Is(sys.RenameOver(top, temp), syscall.EXDEV)
	}
	return cmp.Or(err, disk.RemoveTree(temp))
}

// scrap gives o the renames that set t aside until the commit.
func (s *staging) scrap(t *overlay.Tree, o *store.Op) {
	aside := func() string { return filepath.Join(filepath.Dir(t.Path), s.newName()) }
	if !t.Unrenamable {
		o.Renames = []store.Rename{t.Rename(aside(), store.RoleScrap, o.Slot)}
		return
	}
	t.Sort()
	for i, it := range slices.Backward(t.Items) {
		path := store.RawPath(filepath.Join(t.Path, it.Rel))
		if it.Info.IsDir() {
			o.Emptied = append(o.Emptied, path)
			continue
		}
		o.Renames = append(o.Renames, store.Rename{From: path, To: store.RawPath(aside()), Role: store.RoleScrap, Slot: s.newSlot(), Origin: it.Origin, Item: i})
	}
}
