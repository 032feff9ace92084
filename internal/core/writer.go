package core

import (
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/seen"
)

// A Writer changes files for one operation, from one goroutine at a time. It
// records each commit as the client's own.
type Writer struct {
	*Reader
	Journal *history.History
	// Mirror, if set, adds copies of a change to its transaction, so that one undo
	// takes back both. The copies are no part of the result. MirrorNote is what it returned.
	Mirror     func(*journal.Tx) string
	MirrorNote string
	// LinkNote tells of the hard links that changed along with the operation's files.
	LinkNote string

	before  map[journal.FileKey]*fileBefore
	effects map[string]seen.Effect
}

// NewWriter lets the operation that r reads for change files too.
func (c *Core) NewWriter(r *Reader) *Writer {
	return &Writer{Reader: r, Journal: c.journal, before: map[journal.FileKey]*fileBefore{}, effects: map[string]seen.Effect{}}
}

// Alone runs one operation, such as [Writer.Edit], in a transaction of its own. It
// returns that transaction's id, unless nothing was written.
func (w *Writer) Alone[Request, Result any](name string, dryRun bool, stage func(*journal.Tx, Request) (Result, error), request Request) (result Result, id string, _ error) {
	done, err := w.Transact(journal.Options{Operation: name, DryRun: dryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		result, err = stage(tx, request)
		return err
	})
	return result, done.ID, err
}

// Transact runs stage in a transaction and commits it.
func (w *Writer) Transact(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if w.Mirror == nil {
		return w.transact(o, stage)
	}
	own, note := 0, ""
	result, err := w.transact(o, func(tx *journal.Tx) error {
		if err := stage(tx); err != nil {
			return err
		}
		own = len(tx.Changes())
		note = w.Mirror(tx)
		return nil
	})
	if err == nil {
		result.Changes, w.MirrorNote = result.Changes[:min(own, len(result.Changes))], note
	}
	return result, err
}

func (w *Writer) transact(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if o.DryRun {
		return w.Journal.Do(w.Ctx, w.WS, o, stage)
	}
	if o.Lock {
		return w.commit(func() (journal.Result, error) { return w.Journal.Do(w.Ctx, w.WS, o, stage) })
	}
	tx, err := w.Journal.Begin(w.Ctx, w.WS, o)
	if err != nil {
		return journal.Result{}, err
	}
	defer tx.Abort()
	if err := stage(tx); err != nil {
		return journal.Result{}, err
	}
	return w.commit(tx.Commit)
}

// commit runs a journal call that commits. The commits of a Core take turns, so
// that none meets the result of another before that is recorded. Calls must not nest.
func (w *Writer) commit(run func() (journal.Result, error)) (journal.Result, error) {
	select {
	case w.core.writing <- struct{}{}:
		defer func() { <-w.core.writing }()
	case <-w.Ctx.Done():
		return journal.Result{}, w.Ctx.Err()
	}
	result, err := run()
	if err == nil && result.ID != "" {
		w.LinkNote = result.LinkNote(w.WS)
		w.Seen.Wrote(result, w.effects)
	}
	return result, err
}
