package history

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// ErrNoEntry says that a backup or trash item does not exist, has expired, or
// lies outside the caller's directories.
var ErrNoEntry = errors.New("not found")

// An Entry is a committed transaction, as one workspace may see it.
type Entry struct {
	ID          string
	Time        time.Time
	Operation   string
	Description string
	Program     string // who made it
	PID         int
	Own         bool             // this Journal made it
	Reverts     string           // the id of the entry that it undid, if any
	Undone      bool             // a later entry undid all of it
	Interrupted bool             // it was rolled back, and holds only what could not go back
	Outcome     store.Outcome    // what recovery did with it, if it had to
	OtherTree   bool             // it was made in another directory that had the same path
	Changes     []journal.Change // those that the workspace may read
	Hidden      int              // how many others there are
	Size        int64            // bytes of backup and trash in Changes
}

// allows reports whether ws grants access to both ends of o.
func allows(ws *workspace.Workspace, o *store.Op, access workspace.Access) bool {
	return ws.Allows(string(o.Path), access) && (o.From == "" || ws.Allows(string(o.From), access))
}

// entry describes v. It reports false if ws may see none of it.
func (h *History) entry(ws *workspace.Workspace, v visit) (Entry, bool) {
	p := v.Plan
	ops := slices.DeleteFunc(slices.Clone(v.Ops()), func(o *store.Op) bool { return !allows(ws, o, workspace.Read) })
	e := Entry{
		ID: p.ID, Time: p.Time, Operation: p.Operation, Program: p.Program, PID: p.PID,
		Own: p.Session == h.Session().Token, Reverts: p.Reverts.ID, Undone: v.allUndone, Interrupted: v.Commit.HoldsOriginals(),
		Outcome: v.Commit.Outcome, OtherTree: v.InOtherTree(),
		Changes: journal.ChangesOf(p.ID, ops), Hidden: len(v.Ops()) - len(ops), Size: store.BackupSize(ops),
	}
	if e.Hidden == 0 {
		e.Description = p.Description
	}
	for _, o := range ops {
		if o.Kind == store.Trashed {
			e.Size += o.Size
		}
	}
	return e, len(ops) > 0
}

// Entries yields the entries that ws may see, newest first. Each is read only
// when it is reached. An error ends the sequence.
func (h *History) Entries(ws *workspace.Workspace) iter.Seq2[Entry, error] {
	return h.entriesWhere(ws, func(*visit) bool { return true })
}

// Chain is Entries for those that changed path. In each, Undone tells whether
// the change to that path has been undone.
func (h *History) Chain(ws *workspace.Workspace, path string) iter.Seq2[Entry, error] {
	return h.entriesWhere(ws, func(v *visit) bool {
		picked := opsAbout(v.Ops(), path)
		v.allUndone = len(v.pending(picked)) == 0
		return len(picked) > 0 && ws.Allows(path, workspace.Read)
	})
}

func (h *History) entriesWhere(ws *workspace.Workspace, keep func(*visit) bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		w, err := h.walk(store.AreaEntries, store.AreaTrash)
		if err != nil {
			yield(Entry{}, err)
		}
		for v := range w.readable {
			if !keep(&v) {
				continue
			}
			if e, ok := h.entry(ws, v); ok && !yield(e, nil) {
				return
			}
		}
	}
}

// Entry returns the entry with the given id.
func (h *History) Entry(ws *workspace.Workspace, id string) (Entry, error) {
	if _, err := h.load(ws, id); err != nil {
		return Entry{}, err
	}
	for e, err := range h.entriesWhere(ws, func(v *visit) bool { return v.Plan.ID == id }) {
		return e, err
	}
	return Entry{}, noEntry(id)
}

func noEntry(id string) error { return fmt.Errorf("backup %.80q: %w", id, ErrNoEntry) }

// load reads the record of an entry of which ws may see some part.
func (h *History) load(ws *workspace.Workspace, id string) (*store.Record, error) {
	dir := h.Find(id)
	if dir == "" {
		return nil, noEntry(id)
	}
	r, err := store.LoadEntry(dir)
	if err != nil {
		return nil, fmt.Errorf("backup %s cannot be read: %w", id, err)
	}
	if !slices.ContainsFunc(r.Ops(), func(o *store.Op) bool { return allows(ws, o, workspace.Read) }) {
		return nil, noEntry(id)
	}
	return r, nil
}

// OldContent writes to w what the file at path held before the entry id. If
// the entry created the file, the error wraps [fs.ErrNotExist].
func (h *History) OldContent(ws *workspace.Workspace, id, path string, w io.Writer) error {
	if err := ws.Check(path, workspace.Read); err != nil {
		return err
	}
	r, err := h.load(ws, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.Ops(), func(o *store.Op) bool { return string(o.Path) == path })
	if i < 0 {
		return ws.Explain(path, fmt.Errorf("%w in backup %s", ErrNoEntry, id))
	}
	switch o := r.Ops()[i]; {
	case o.Kind == store.Written:
		err = r.CopyBackup(o, w)
	case !o.Kind.Gone():
		return fmt.Errorf("before %s, %s: %w", id, ws.Display(path), fs.ErrNotExist)
	case !o.Mode.IsRegular():
		err = errors.New("it was not a regular file")
	case disk.Absent(r.RemovedPath(o)):
		err = errors.New("no copy is kept: it was deleted for good, purged or restored")
	default:
		_, err = disk.Content{Path: r.RemovedPath(o)}.CopyTo(w)
	}
	return ws.Explain(path, err)
}

// ErrOtherTree refuses to take back a change in a tree other than its own.
var ErrOtherTree = errors.New("it was made in another directory that had this path")
