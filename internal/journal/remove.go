package journal

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// Trash moves a file, a symlink or a tree to the trash. The [Change] in the
// result of the commit has its id.
func (tx *Tx) Trash(path string) error {
	return tx.atomically(path, func() error { return tx.remove(path, Trashed, "") })
}

// Delete removes a file, a symlink or a tree, and keeps no copy.
func (tx *Tx) Delete(path string) error {
	return tx.atomically(path, func() error { return tx.remove(path, Deleted, "") })
}

// remove takes path out of the tree. If it came from the trash as trashID and
// that place is still free, it goes back there.
func (tx *Tx) remove(path string, kind Kind, trashID string) error {
	t, err := tx.source(path, workspace.Remove)
	if err != nil {
		return err
	}
	if err := tx.awaitNoWriters(tx.ctx, t); err != nil {
		return err
	}
	o := &op{Kind: kind, Path: rawPath(path), Mode: t.mode(), Size: t.size}
	if !tx.options.DryRun {
		if err := tx.stageRemoval(t, o); err != nil {
			return err
		}
		if home := tx.journal.store.trashPath(trashID); home != "" && absent(home) {
			slot := slotPath(tx.record.dir, o.Slot)
			back := rename{From: rawPath(slot), To: rawPath(home), origin: slot, isDir: t.mode().IsDir()}
			if !t.copied {
				back.origin = t.items[0].origin
			}
			o.Item, o.renames = trashID, append(o.renames, back)
		}
	}
	tx.set(path, &node{})
	tx.ops = append(tx.ops, o)
	return nil
}

func (tx *Tx) stageRemoval(t *tree, o *op) error {
	if err := tx.probe(t); err != nil {
		return err
	}
	o.Slot = tx.newSlot()
	slot := slotPath(tx.record.dir, o.Slot)
	if o.Kind != Deleted && tx.canRename(t, tx.volume) {
		o.renames = []rename{t.rename(slot, roleKeep, o.Slot)}
		return nil
	}
	tx.scrap(t, o)
	if o.Kind == Deleted {
		return nil
	}
	return tx.stageCopy(t, slot, o)
}

// probe opens the transaction and finds out whether t is anchored.
func (tx *Tx) probe(t *tree) error {
	if err := tx.open(); err != nil {
		return err
	}
	top := t.items[0].origin
	if !t.mode().IsDir() || !sys.IsOverlay(top) {
		return nil
	}
	// A rename over a directory that is not empty always fails, and how tells.
	temp, err := tx.newTemp(filepath.Dir(top))
	if err != nil {
		return err
	}
	if err = errors.Join(sys.MakeDir(temp, privateDir), sys.MakeDir(filepath.Join(temp, "full"), privateDir)); err == nil {
		t.anchored = errors.Is(sys.RenameOver(top, temp), syscall.EXDEV)
	}
	return cmp.Or(err, removeTree(temp))
}

// scrap gives o the renames that set t aside until the commit.
func (tx *Tx) scrap(t *tree, o *op) {
	aside := func() string { return filepath.Join(filepath.Dir(t.path), tx.newName()) }
	if !t.anchored {
		o.renames = []rename{t.rename(aside(), roleScrap, o.Slot)}
		return
	}
	t.sort()
	for i, it := range slices.Backward(t.items) {
		path := rawPath(filepath.Join(t.path, it.rel))
		if it.info.IsDir() {
			o.Hollow = append(o.Hollow, path)
			continue
		}
		o.renames = append(o.renames, rename{From: path, To: rawPath(aside()), Role: roleScrap, Slot: tx.newSlot(), origin: it.origin, item: i})
	}
}
