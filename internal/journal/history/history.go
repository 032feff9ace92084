// Package history works on the transactions that a journal has committed: it
// lists them, picks the one to undo, keeps the trash, and expires old backups.
package history

import (
	"cmp"
	"sync"
	"sync/atomic"

	"fsu/internal/journal"
)

// DefaultMaxSize is about three rewrites of every file in the Linux tree.
const DefaultMaxSize = 4 << 30

// Config adds limits on the store to a journal's settings.
type Config struct {
	journal.Config
	// MaxSize caps the bytes of all backups in the store. Trash is not counted,
	// and nothing younger than a day is removed for it.
	MaxSize int64
	// MaxCount, if positive, caps the entries kept for the caller's directories.
	MaxCount int
}

// A History is a journal, and what has been committed to its store. It is safe
// for concurrent use.
type History struct {
	*journal.Journal
	config     Config
	lastSearch atomic.Pointer[undoSearch]
	unswept    atomic.Int64 // bytes of backup made since the last sweep
	sweeps     sync.WaitGroup
	lastSweep  atomic.Int64 // the number of the last sweep that was asked for
	sweeping   sync.Mutex
}

// Open returns a History. It creates nothing until something is changed.
func Open(c Config) (*History, error) {
	c.MaxSize = cmp.Or(c.MaxSize, DefaultMaxSize)
	h := &History{config: c}
	c.Committed = h.sweepIfDue
	var err error
	if h.Journal, err = journal.Open(c.Config); err != nil {
		return nil, err
	}
	return h, nil
}

// Close closes the journal, and waits for any expiry that is running.
func (h *History) Close() error {
	h.Journal.Close()
	h.sweeps.Wait()
	return nil
}
