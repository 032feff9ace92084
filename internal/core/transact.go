package core

import (
	"fsu/internal/journal"
)

// Transact runs stage in a transaction and commits it. Every tool changes files
// through transact or commit, which record the change as the client's own.
func (c *Writer) Transact(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if c.core.config.WSLAutoSync {
		return c.transactMirrored(o, stage)
	}
	return c.TransactUnmirrored(o, stage)
}

func (c *Writer) TransactUnmirrored(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if o.DryRun {
		return c.Journal.Do(c.Ctx, c.WS, o, stage)
	}
	if o.Lock {
		return c.commit(func() (journal.Result, error) { return c.Journal.Do(c.Ctx, c.WS, o, stage) })
	}
	tx, err := c.Journal.Begin(c.Ctx, c.WS, o)
	if err != nil {
		return journal.Result{}, err
	}
	defer tx.Abort()
	if err := stage(tx); err != nil {
		return journal.Result{}, err
	}
	return c.commit(tx.Commit)
}

// commit runs a journal call that commits by itself, such as an undo. The
// session's commits take turns, so that none meets the result of another before
// that is recorded. Calls to commit must not nest.
func (c *Writer) commit(run func() (journal.Result, error)) (journal.Result, error) {
	select {
	case c.core.writing <- struct{}{}:
		defer func() { <-c.core.writing }()
	case <-c.Ctx.Done():
		return journal.Result{}, c.Ctx.Err()
	}
	result, err := run()
	if err == nil && result.ID != "" {
		c.LinkNote = result.LinkNote(c.WS)
		c.Seen.Wrote(result, c.files.effects)
	}
	return result, err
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
