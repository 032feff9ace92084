package journal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// ErrChanged says that a file no longer holds what the caller read.
var ErrChanged = errors.New("stale edit: file content changed since read")

var errFinished = errors.New("the transaction is over")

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
	ctx     context.Context
	journal *Journal
	ws      *workspace.Workspace
	options Options
	reverts reversion
	putBack bool // it restores things, whose names need no vetting
	// metWriter says that a file has been refused for being open for writing.
	metWriter atomic.Bool

	noting sync.Mutex // orders the frames that parallel writes add

	mu          sync.Mutex
	lock        *commitLock
	record      *record    // nil until something is staged
	volume      sys.Volume // of the record
	ops         []*op
	tops        map[string]*node     // the overlay, by volume
	dirs        map[string]*knownDir // by their paths on disk
	cursors     [2]sys.Cursor        // for look
	inNotedTree map[string]bool      // directories whose tree is in the record
	written     map[fileKey]*op      // the latest write to each file
	began       time.Time
	epoch       int      // writes to one file merge while it stays the same
	rewind      []func() // takes back each change to the overlay, for Try
	unsynced    []string // staged files and directories
	staged      int64    // their bytes
	names       int      // temporary names given out
	slots       int      // slots given out
	finished    bool
}

// Begin starts a transaction on the files of ws. It must end in Commit or
// Abort. Cancelling ctx fails it at any point before files start to change.
func (j *Journal) Begin(ctx context.Context, ws *workspace.Workspace, o Options) (*Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tx := &Tx{ctx: ctx, began: time.Now(), journal: j, ws: ws, options: o, tops: map[string]*node{}, dirs: map[string]*knownDir{}, written: map[fileKey]*op{}}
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
	tx.abort()
}

func (tx *Tx) abort() {
	if !tx.finished && tx.record != nil {
		_ = tx.record.discard() // Recovery deletes whatever this cannot.
	}
	tx.finish()
}

func (tx *Tx) finish() {
	tx.finished = true
	tx.cursors[0].Close()
	tx.cursors[1].Close()
	if tx.record != nil {
		tx.record.release()
	}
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
	point := tx.savepoint()
	tx.mu.Unlock()
	err := stage()
	if err != nil {
		tx.mu.Lock()
		defer tx.mu.Unlock()
		tx.rewindTo(point)
	}
	return err
}

type savepoint struct{ ops, rewind, unsynced int }

func (tx *Tx) savepoint() savepoint {
	tx.epoch++
	return savepoint{len(tx.ops), len(tx.rewind), len(tx.unsynced)}
}

func (tx *Tx) rewindTo(p savepoint) {
	for _, back := range slices.Backward(tx.rewind[p.rewind:]) {
		back()
	}
	tx.ops, tx.rewind, tx.unsynced = tx.ops[:p.ops], tx.rewind[:p.rewind], tx.unsynced[:p.unsynced]
	tx.epoch++
}

// atomically runs one operation that reshapes the tree. An error that names no
// path of its own is worded for path.
func (tx *Tx) atomically(path string, operation func() error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.usable(); err != nil {
		return err
	}
	point := tx.savepoint()
	err := operation()
	if err != nil {
		tx.rewindTo(point)
	}
	return tx.ws.Explain(path, err)
}

func (tx *Tx) usable() error {
	if tx.finished {
		return errFinished
	}
	return tx.ctx.Err()
}

// check is the workspace's check, plus the journal's care for its own files.
func (tx *Tx) check(path string, access workspace.Access) error {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return fmt.Errorf("%q is not a resolved path", path)
	}
	for _, own := range []string{tx.journal.config.StateDir, string(tx.journal.store)} {
		if workspace.Within(path, own) || access == workspace.Remove && workspace.Within(own, path) {
			return tx.ws.Explain(path, workspace.ErrPrivate)
		}
	}
	return tx.ws.Check(path, access)
}

// open makes the transaction's directory in the store, if it has none yet.
func (tx *Tx) open() (err error) {
	if tx.record != nil {
		return nil
	}
	if tx.record, err = tx.journal.newRecord(); err != nil {
		return err
	}
	tx.record.oneDrive = true
	tx.inNotedTree = map[string]bool{}
	tx.volume, err = sys.VolumeOf(tx.record.dir)
	return err
}

func (tx *Tx) newSlot() int {
	tx.slots++
	return tx.slots
}
