package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// A TrashItem is something that was deleted and can be restored.
type TrashItem struct {
	ID   string
	Time time.Time
	Path string // where it was
	Mode fs.FileMode
	Size int64
	// OtherTree says that it was in another directory that had the same path.
	OtherTree bool
}

// trashOf returns the ops of r whose items are in the trash now.
func trashOf(r *store.Record) []*store.Op {
	return slices.DeleteFunc(slices.Clone(r.Ops()), func(o *store.Op) bool {
		return !o.FillsTrash() || disk.Absent(store.SlotPath(r.Dir, o.Slot))
	})
}

// Trash lists the trash items that ws may see, newest first.
func (h *History) Trash(ws *workspace.Workspace) ([]TrashItem, error) {
	dirs, err := h.Store().List(store.AreaTrash)
	if err != nil {
		return nil, err
	}
	var items []TrashItem
	for _, dir := range dirs {
		r, err := store.LoadEntry(dir)
		if err != nil {
			continue
		}
		for _, o := range trashOf(r) {
			if allows(ws, o, workspace.Read) {
				items = append(items, TrashItem{o.TrashID(r.Plan.ID), r.Plan.Time, string(o.Path), o.Mode, o.Size, r.InOtherTree()})
			}
		}
	}
	return items, nil
}

// RestoreTrash moves a trash item back to its path, creating the parents. If
// the path is taken, the result is [fs.ErrExist].
func (h *History) RestoreTrash(ctx context.Context, ws *workspace.Workspace, id string, dryRun bool) (journal.Result, error) {
	return h.Do(ctx, ws, journal.Options{Operation: "restore_trash", DryRun: dryRun, Lock: true}, func(tx *journal.Tx) error {
		entry, _, _ := store.ParseTrashID(id)
		r, err := h.load(ws, entry)
		if err != nil && !errors.Is(err, ErrNoEntry) {
			return err
		}
		if err == nil {
			for _, o := range trashOf(r) {
				if o.TrashID(entry) != id || !allows(ws, o, workspace.Read) {
					continue
				}
				if r.InOtherTree() {
					return fmt.Errorf("cannot take back the deletion %s: %w", entry, ErrOtherTree)
				}
				return tx.Restore(r, o)
			}
		}
		return fmt.Errorf("trash item %.80q: %w", id, ErrNoEntry)
	})
}

// PurgeTrash deletes for good the items that pick accepts, among those at whose
// paths ws may write, and returns them.
func (h *History) PurgeTrash(ctx context.Context, ws *workspace.Workspace, pick func(TrashItem) bool, dryRun bool) ([]TrashItem, error) {
	var items []TrashItem
	err := h.expire(ctx, dryRun, func() (paths []string, err error) {
		items, err = h.Trash(ws)
		items = slices.DeleteFunc(items, func(it TrashItem) bool { return !ws.Allows(it.Path, workspace.Write) || !pick(it) })
		for _, it := range items {
			paths = append(paths, h.Store().TrashPath(it.ID))
		}
		return paths, err
	})
	return items, err
}

// holdsTrash reports whether the entry r has an item in the trash.
func holdsTrash(r *store.Record) bool {
	return r.Area() == store.AreaTrash && len(trashOf(r)) > 0
}
