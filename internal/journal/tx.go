package journal

import (
	"context"
	"errors"
	"sync"
	"time"

	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// ErrChanged says that a file no longer holds what the caller read.
var ErrChanged = errors.New("stale edit: file content changed since read")

// Options describe a transaction.
type Options struct {
	// Operation names the tool or command, for listings.
	Operation string
	// Description is a short note on the change, for listings. Optional.
	Description string
	// DryRun keeps everything in memory. Neither the tree nor the store is
	// touched, and Commit only reports what would change.
	DryRun bool
	// Lock takes the commit lock at once rather than in Commit, so that no
	// other fsu writer can come between a read and the write based on it. Set
	// it for all but long jobs, which would keep other writers waiting.
	Lock bool
}

// A Tx is a transaction. Its methods that read see the effect of its earlier
// operations; nobody else does until Commit. An operation that fails has no
// effect, and the transaction can go on.
//
// Operations on unrelated paths may run concurrently.
type Tx struct {
	*setting
	began   time.Time
	reverts store.Reversion
	writers *writerCheck

	mu       sync.Mutex // guards the rest
	view     *overlay.View
	staging  *staging
	planner  *planner
	lock     *commitLock
	epoch    int // writes to one file merge while it stays the same
	finished bool
}

// A setting is what every part of a transaction works under.
type setting struct {
	ctx     context.Context
	journal *Journal
	ws      *workspace.Workspace
	options Options
}

// Begin starts a transaction on the files of ws. It must end in Commit or
// Abort. Cancelling ctx fails it at any point before files start to change.
func (j *Journal) Begin(ctx context.Context, ws *workspace.Workspace, o Options) (*Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in := &setting{ctx, j, ws, o}
	tx := &Tx{setting: in, began: time.Now(), writers: &writerCheck{ws: ws}, view: overlay.New(ctx, ws)}
	tx.staging = &staging{setting: in, view: tx.view, inNotedTree: map[string]bool{}}
	tx.planner = &planner{setting: in, view: tx.view, staging: tx.staging, writers: tx.writers}
	var err error
	switch {
	case o.DryRun:
	case o.Lock:
		tx.lock, err = j.lock(ctx, ws)
	case len(j.active()) > 0:
		// Nothing may be read from the half-done work of a process that died.
		var l *commitLock
		if l, err = j.lock(ctx, ws); err == nil {
			l.release()
		}
	}
	if err != nil {
		return nil, err
	}
	return tx, nil
}

// Do runs stage in a new transaction, and commits it if stage succeeds.
func (j *Journal) Do(ctx context.Context, ws *workspace.Workspace, o Options, stage func(*Tx) error) (Result, error) {
	tx, err := j.Begin(ctx, ws, o)
	if err != nil {
		return Result{}, err
	}
	defer tx.Abort()
	if err := stage(tx); err != nil {
		return Result{}, err
	}
	return tx.Commit()
}

// Abort ends the transaction with nothing changed. After Commit it does nothing.
func (tx *Tx) Abort() {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.finish()
}

// finish ends the transaction. Unless its commit has begun, it deletes what is staged.
func (tx *Tx) finish() {
	if r := tx.staging.record; r != nil {
		if !tx.finished {
			_ = r.Discard() // Recovery deletes whatever this cannot.
		}
		r.Release()
	}
	tx.finished = true
	tx.view.Close()
	if tx.lock != nil {
		tx.lock.release()
		tx.lock = nil
	}
}

// DryRun reports whether the transaction only pretends.
func (tx *Tx) DryRun() bool { return tx.options.DryRun }

// Workspace returns the transaction's workspace, made to resolve names through
// the overlay: a symlink that was moved or deleted is no longer followed.
func (tx *Tx) Workspace() *workspace.Workspace { return tx.ws.WithLinks(tx.linkTarget) }

// Try runs several operations as one: if stage fails, those that it did are
// taken back. Calls may nest, but nothing else may use tx during one.
func (tx *Tx) Try(stage func() error) error {
	tx.mu.Lock()
	rewind := tx.savepoint()
	tx.mu.Unlock()
	err := stage()
	if err != nil {
		tx.mu.Lock()
		defer tx.mu.Unlock()
		rewind()
	}
	return err
}

// savepoint returns a function that takes back every operation after this call.
func (tx *Tx) savepoint() (rewind func()) {
	tx.epoch++
	ops, unsynced, rewindView := len(tx.planner.ops), len(tx.staging.unsynced), tx.view.Savepoint()
	return func() {
		rewindView()
		tx.planner.ops, tx.staging.unsynced = tx.planner.ops[:ops], tx.staging.unsynced[:unsynced]
		tx.epoch++
	}
}

// atomically runs one operation that reshapes the tree. An error that names no
// path of its own is worded for path.
func (tx *Tx) atomically(path string, operation func() error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.usable(); err != nil {
		return err
	}
	rewind := tx.savepoint()
	err := operation()
	if err != nil {
		rewind()
	}
	return tx.ws.Explain(path, err)
}

func (tx *Tx) usable() error {
	if tx.finished {
		return overlay.ErrFinished
	}
	return tx.ctx.Err()
}
