package tools

import (
	"context"
	"errors"
	"sync"
	"time"

	"fsu/internal/journal"
)

// openJournal opens the session's journal, and settles in the background
// whatever a killed process left half done.
func (s *Session) openJournal() (err error) {
	s.journal, err = journal.Open(journal.Config{
		StateDir: s.settings.StateDir, BackupDir: s.settings.BackupDir,
		MaxAge: s.settings.BackupMaxAge, MaxCount: s.settings.BackupMaxCount,
		Recovered: s.noteRecovery,
	})
	if err != nil {
		return err
	}
	s.writing, s.recovered = make(chan struct{}, 1), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	s.stopRecovery = cancel
	s.ready = make(chan struct{})
	admitCalls := sync.OnceFunc(func() { close(s.ready) })
	// Reads do not queue behind another process, and a change recovers for itself.
	ctx = journal.WithWaitNotice(ctx, func(string) { admitCalls() })
	go func() {
		defer close(s.recovered)
		defer admitCalls()
		err := s.journal.Recover(ctx, s.workspace.Load())
		if err != nil && ctx.Err() == nil {
			s.settings.Log.Error("cannot settle an interrupted change", "error", err)
		}
	}()
	return nil
}

// recoveryPatience is how long a closing session lets recovery wait for the lock.
const recoveryPatience = time.Second

func (s *Session) closeJournal() error {
	defer s.stopRecovery()
	defer time.AfterFunc(recoveryPatience, s.stopRecovery).Stop()
	<-s.recovered
	return s.journal.Close()
}

// transact runs stage in a transaction and commits it. Every tool changes files
// through transact or commit, which record the change as the client's own.
func (c *call) transact(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if c.settings.WSLAutoSync {
		return c.transactMirrored(o, stage)
	}
	return c.transactUnmirrored(o, stage)
}

func (c *call) transactUnmirrored(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	if o.DryRun {
		return c.journal.Do(c.ctx, c.ws, o, stage)
	}
	if o.Lock {
		return c.commit(func() (journal.Result, error) { return c.journal.Do(c.ctx, c.ws, o, stage) })
	}
	tx, err := c.journal.Begin(c.ctx, c.ws, o)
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
func (c *call) commit(run func() (journal.Result, error)) (journal.Result, error) {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-c.ctx.Done():
		return journal.Result{}, c.ctx.Err()
	}
	result, err := run()
	if errors.Is(err, journal.ErrIncomplete) {
		return result, reportError(err.Error()) // the usual "Nothing was written" would be untrue
	}
	if err == nil && result.ID != "" {
		c.linkNote = result.LinkNote(c.ws)
		c.baselines.Wrote(result, c.files.effects)
	}
	return result, err
}
