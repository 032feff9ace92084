// Package core holds the operations that fsu-grep and the tools of fsu-mcp share:
// search, read, change and undo.
//
// A [Core] lasts as long as its process. Each operation takes a [Reader] from it,
// and one that changes files makes a [Writer] of that.
package core

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/seen"
	"fsu/internal/workspace"
)

// Config is what a command line decides about a [Core].
type Config struct {
	// StateDir and CacheDir override the usual places if they are not empty.
	StateDir, CacheDir string
	// BackupDir, if set, holds backups and trash in place of StateDir.
	BackupDir    string
	BackupMaxAge time.Duration
	// BackupMaxCount, if positive, is the most backups that are kept.
	BackupMaxCount int
	// AutoOCC is off, warn or block.
	AutoOCC string
	// ParallelOps is the most workers that one operation uses; zero means one for
	// each processor.
	ParallelOps int
	NoIndex     bool
	// Shell, for a command that is run from a shell, holds the real paths that it works at.
	Shell []string
	// Log receives diagnostics.
	Log *slog.Logger
}

// A Core is the state that outlasts one operation.
type Core struct {
	Indexes *Indexes

	config  Config
	journal *history.History
	seen    seen.Files
	// writing holds a token while an operation commits.
	writing chan struct{}
	// endRecovery waits for the recovery that runs in the background, if any does.
	endRecovery func()
}

// Open returns a Core, which the caller must Close. It tells recovered of each
// interrupted change that it settles.
func Open(config Config, recovered func(journal.Recovery)) (*Core, error) {
	j, err := history.Open(history.Config{
		StateDir: config.StateDir, BackupDir: config.BackupDir,
		MaxAge: config.BackupMaxAge, MaxCount: config.BackupMaxCount,
		Shell: config.Shell, Recovered: recovered,
	})
	if err != nil {
		return nil, err
	}
	return &Core{Indexes: NewIndexes(config), config: config, journal: j, writing: make(chan struct{}, 1), endRecovery: func() {}}, nil
}

// recoveryPatience is how long Close lets recovery wait for the write lock.
const recoveryPatience = time.Second

// StartRecovery settles in the background whatever a killed process left half done
// in ws. The channel is closed when that has ended, or has waited a second for the
// write lock: reads do not queue behind another process, and a change recovers for itself.
func (c *Core) StartRecovery(ws *workspace.Workspace) <-chan struct{} {
	ready, ended := make(chan struct{}), make(chan struct{})
	signalReady := sync.OnceFunc(func() { close(ready) })
	ctx, cancel := context.WithCancel(context.Background())
	ctx = journal.WithWaitNotice(ctx, func(string) { signalReady() })
	go func() {
		defer close(ended)
		defer signalReady()
		if err := c.journal.Recover(ctx, ws); err != nil && ctx.Err() == nil {
			c.config.Log.Error("cannot settle an interrupted change", "error", err)
		}
	}()
	c.endRecovery = func() {
		defer cancel()
		defer time.AfterFunc(recoveryPatience, cancel).Stop()
		<-ended
	}
	return ready
}

// Close releases what c holds. No operation may be running.
func (c *Core) Close() error {
	c.Indexes.close()
	c.endRecovery()
	return c.journal.Close()
}

// A Reader searches and reads files for one operation.
type Reader struct {
	Ctx context.Context
	// WS stays the same for the whole operation, even if a client changes its roots.
	WS *workspace.Workspace
	// Seen holds which version of each file the caller has been shown.
	Seen *seen.Files

	core *Core
	// began and since are the start of the operation, by the clock and among the core's writes.
	began time.Time
	since seen.Time
}

// NewReader starts an operation that is confined to ws.
func (c *Core) NewReader(ctx context.Context, ws *workspace.Workspace) *Reader {
	return &Reader{Ctx: ctx, WS: ws, Seen: &c.seen, core: c, began: time.Now(), since: c.seen.Now()}
}
