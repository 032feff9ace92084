package core

import (
	"fsu/internal/journal"
	"fsu/internal/journal/history"
)

// Undo takes back a change, or its part about one file.
func (w *Writer) Undo(r history.UndoRequest) (undone history.Undone, err error) {
	// An undo of a whole change covers its copies already.
	if w.Mirror != nil && r.Path != "" {
		r.Then = func(tx *journal.Tx) { w.MirrorNote = w.Mirror(tx) }
	}
	_, err = w.commit(func() (journal.Result, error) {
		undone, err = w.Journal.Undo(w.Ctx, w.WS, r)
		return undone.Result, err
	})
	return undone, err
}

// RestoreTrash puts back the deleted item that has the given id.
func (w *Writer) RestoreTrash(id string, dryRun bool) (journal.Result, error) {
	return w.commit(func() (journal.Result, error) { return w.Journal.RestoreTrash(w.Ctx, w.WS, id, dryRun) })
}
