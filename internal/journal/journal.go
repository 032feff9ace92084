// Package journal is the only code that changes users' files. A change is whole
// or absent, is on disk before it is reported, and can be undone.
//
// A [Tx] stages operations without altering anything that the user has, and
// shows their effect through an overlay. Its commit, under a lock shared by all
// processes, goes:
//
//  1. Write the plan to the transaction's record. Sync it and all that is staged.
//  2. Exchange each rewritten file with its staged copy, and check that what
//     came out is what was read.
//  3. Do the renames that create, move and remove entries.
//  4. Sync the directories, then mark the record committed and sync that.
//  5. Delete the scraps and file the transaction as an [Entry].
//
// Every action of steps 2 and 3 can be reversed by looking at the disk alone.
// A failure before the mark rolls back. After a kill, [Journal.Recover] does so
// too, unless every action was done or someone has touched the files since.
//
// All paths are real ones, as [workspace.Workspace.Resolve] returns them, and
// are checked against the workspace again here.
package journal

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"fsu/internal/workspace"
)

// The retention that a zero [Config] gives.
const (
	DefaultMaxAge  = 7 * 24 * time.Hour
	DefaultMaxSize = 4 << 30 // about three rewrites of every file in the Linux tree
)

// Config says where a journal keeps its data, and for how long.
type Config struct {
	// StateDir holds the lock. The default is [workspace.StateDir].
	StateDir string
	// BackupDir holds backups and trash. The default is StateDir. List it in
	// [workspace.Config.Private] too.
	BackupDir string
	// MaxAge is how long the backups that this journal makes are kept.
	MaxAge time.Duration
	// MaxSize caps the bytes of all backups in the store. Trash is not counted,
	// and nothing younger than a day is removed for it.
	MaxSize int64
	// MaxCount, if positive, caps the entries kept for the caller's directories.
	MaxCount int
	// Shell is set by a command, as opposed to a server. It lists the real paths
	// at and below which the command works.
	Shell []string
	// Recovered, if set, hears of each interrupted transaction that this journal settles.
	Recovered func(Recovery)
}

// A Journal is one session's handle on a store. It is safe for concurrent use.
type Journal struct {
	config  Config
	store   store
	session *session
	program string

	prepared atomic.Bool  // the directories have been made
	unswept  atomic.Int64 // bytes of backup made since the last sweep
	sweeper  background
	records  recordCache

	foreign        sync.Map // the directory of a dead transaction, to the workspace that may not settle it
	falseExchanges sync.Map // volume to bool, for those that have been tried
}

// Open returns a journal. It creates nothing until something is changed.
func Open(c Config) (*Journal, error) {
	var err error
	if c.StateDir == "" {
		if c.StateDir, err = workspace.StateDir(); err != nil {
			return nil, err
		}
	}
	if c.StateDir, err = workspace.RealPrivate(c.StateDir); err != nil {
		return nil, err
	}
	if c.BackupDir, err = workspace.RealPrivate(cmp.Or(c.BackupDir, c.StateDir)); err != nil {
		return nil, err
	}
	c.MaxAge = cmp.Or(c.MaxAge, DefaultMaxAge)
	c.MaxSize = cmp.Or(c.MaxSize, DefaultMaxSize)
	return &Journal{
		config:  c,
		store:   storeIn(c.BackupDir),
		session: startSession(c),
		program: filepath.Base(os.Args[0]),
	}, nil
}

// Close waits for background work, such as the expiry of old backups. No
// transaction may be running.
func (j *Journal) Close() error {
	j.session.end()
	j.sweeper.wg.Wait()
	return nil
}

// A token is 60 random bits that are fit for a file name.
const (
	tokenLength   = 12
	tokenAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" // that of rand.Text
)

func newToken() string { return rand.Text()[:tokenLength] }
