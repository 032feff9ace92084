package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"fsu/internal/workspace"
)

// A trash id is this prefix, the id of an entry and, but for the first, a slot.
const trashPrefix = "sd-"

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

// fillsTrash reports whether o makes a new trash item.
func (o *op) fillsTrash() bool { return o.Kind == Trashed && o.Item == "" }

func (o *op) trashID(entry string) string {
	switch {
	case o.Item != "":
		return o.Item
	case o.Slot == 1:
		return trashPrefix + entry
	}
	return trashPrefix + entry + "-" + strconv.Itoa(o.Slot)
}

func parseTrashID(id string) (entry string, slot int, ok bool) {
	rest, ok := strings.CutPrefix(id, trashPrefix)
	if !ok || len(rest) < idLength {
		return "", 0, false
	}
	if len(rest) == idLength {
		return rest, 1, true
	}
	slot, err := strconv.Atoi(rest[idLength+1:])
	return rest[:idLength], slot, err == nil && slot > 1
}

// trashPath returns the place of a trash item, whether or not it is there now,
// or "" if its entry is gone.
func (s store) trashPath(id string) string {
	if entry, slot, ok := parseTrashID(id); ok {
		if dir := s.find(entry); dir != "" {
			return slotPath(dir, slot)
		}
	}
	return ""
}

// trash returns the ops of r whose items are in the trash now.
func (r *record) trash() []*op {
	return slices.DeleteFunc(slices.Clone(r.ops()), func(o *op) bool {
		return !o.fillsTrash() || absent(slotPath(r.dir, o.Slot))
	})
}

// Trash lists the trash items that ws may see, newest first.
func (j *Journal) Trash(ws *workspace.Workspace) ([]TrashItem, error) {
	dirs, err := j.store.list(areaTrash)
	if err != nil {
		return nil, err
	}
	var items []TrashItem
	for _, dir := range dirs {
		r, err := j.records.load(dir)
		if err != nil {
			continue
		}
		for _, o := range r.trash() {
			if o.allowedIn(ws, workspace.Read) {
				items = append(items, TrashItem{o.trashID(r.plan.ID), r.plan.Time, string(o.Path), o.Mode, o.Size, r.inOtherTree()})
			}
		}
	}
	return items, nil
}

// RestoreTrash moves a trash item back to its path, creating the parents. If
// the path is taken, the result is [fs.ErrExist].
func (j *Journal) RestoreTrash(ctx context.Context, ws *workspace.Workspace, id string, dryRun bool) (Result, error) {
	return j.Do(ctx, ws, Options{Operation: "restore_trash", DryRun: dryRun, Lock: true}, func(tx *Tx) error {
		tx.putBack = true
		entry, _, _ := parseTrashID(id)
		r, err := j.load(ws, entry)
		if err != nil && !errors.Is(err, ErrNoEntry) {
			return err
		}
		if err == nil {
			for _, o := range r.trash() {
				if o.trashID(entry) != id || !o.allowedIn(ws, workspace.Read) {
					continue
				}
				if r.inOtherTree() {
					return fmt.Errorf("cannot take back the deletion %s: %w", entry, ErrOtherTree)
				}
				return tx.atomically(string(o.Path), func() error { return tx.restore(r, o, false) })
			}
		}
		return fmt.Errorf("trash item %.80q: %w", id, ErrNoEntry)
	})
}

// PurgeTrash deletes for good the items that pick accepts, among those at whose
// paths ws may write, and returns them.
func (j *Journal) PurgeTrash(ctx context.Context, ws *workspace.Workspace, pick func(TrashItem) bool, dryRun bool) ([]TrashItem, error) {
	var items []TrashItem
	err := j.expire(ctx, dryRun, func() (paths []string, err error) {
		items, err = j.Trash(ws)
		items = slices.DeleteFunc(items, func(it TrashItem) bool { return !ws.Allows(it.Path, workspace.Write) || !pick(it) })
		for _, it := range items {
			paths = append(paths, j.store.trashPath(it.ID))
		}
		return paths, err
	})
	return items, err
}

// holdsTrash reports whether the entry r has an item in the trash.
func (r *record) holdsTrash() bool {
	return r.area() == areaTrash && len(r.trash()) > 0
}
