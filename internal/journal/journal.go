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
//  5. Delete the scraps and file the transaction as an entry, for package history.
//
// Every action of steps 2 and 3 can be reversed by looking at the disk alone.
// A failure before the mark rolls back. After a kill, [Journal.Recover] does so
// too, unless every action was done or someone has touched the files since.
//
// Below this package, internal/store is the stored format, internal/overlay the
// view of staged changes, internal/recovery ends interrupted commits, and
// internal/disk has the actions on files that all of them use.
//
// All paths are real ones, as [workspace.Workspace.Resolve] returns them, and
// are checked against the workspace again here.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// DefaultMaxAge is how long backups are kept under a zero [Config].
const DefaultMaxAge = 7 * 24 * time.Hour

// Config says where a journal keeps its data, and for how long.
type Config struct {
	// StateDir holds the lock. The default is [workspace.StateDir], and
	// only then is the home state directory used too (see stores.go).
	StateDir string
	// BackupDir holds backups and trash. The default is StateDir. List it in
	// [workspace.Config.Private] too.
	BackupDir string
	// MaxAge is how long the backups that this journal makes are kept.
	MaxAge time.Duration
	// Shell is set by a command, as opposed to a server. It lists the real paths
	// at and below which the command works.
	Shell []string
	// Recovered, if set, hears of each interrupted transaction that this journal recovers.
	Recovered func(Recovery)
	// Committed, if set, hears of each commit, and of the bytes of backup that it keeps.
	Committed func(ws *workspace.Workspace, kept int64)
}

// A Journal is one session's handle on a store. It is safe for concurrent use.
type Journal struct {
	config  Config
	store   store.Store
	session *session
	program string
	home    string // the home state directory, if it is used and is not StateDir

	prepared atomic.Bool // the directories have been made

	foreign        sync.Map // the directory of a dead transaction, to the workspace that may not recover it
	falseExchanges sync.Map // volume to bool, for those that have been tried
}

// Open returns a journal. It creates nothing until something is changed.
func Open(c Config) (*Journal, error) {
	var err error
	var home string
	if c.StateDir == "" {
		home = homeStateDir()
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
	if home == c.StateDir {
		home = ""
	}
	c.MaxAge = cmp.Or(c.MaxAge, DefaultMaxAge)
	return &Journal{
		config:  c,
		store:   store.In(c.BackupDir),
		home:    home,
		session: startSession(c),
		program: filepath.Base(os.Args[0]),
	}, nil
}

// Close ends the session. No transaction may be running.
func (j *Journal) Close() { j.session.end() }

// Store returns the store in which the journal files its transactions.
func (j *Journal) Store() store.Store { return j.store }

// Session returns the journal's session.
func (j *Journal) Session() *session { return j.session }

// inStore runs use, making the journal's directories first if need be. They
// may have been deleted since the last call.
func (j *Journal) inStore(use func() error) error {
	if j.prepared.Load() {
		if err := use(); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := j.prepare(); err != nil {
		return fmt.Errorf("cannot keep backups (FSU_STATE_DIR says where): %w", err)
	}
	j.registerAtHome()
	j.prepared.Store(true)
	return use()
}

// prepare makes the store, and registers it so that a process with another
// store can still recover this one's transactions.
func (j *Journal) prepare() error {
	registry := registryIn(j.config.StateDir)
	dirs := []string{string(registry)}
	for _, area := range []string{store.AreaActive, store.AreaEntries, store.AreaTrash, store.AreaErased, store.AreaExpired} {
		dirs = append(dirs, j.store.Path(area))
	}
	if registry.has(j.store) && !slices.ContainsFunc(dirs, disk.Absent) {
		return nil
	}
	var grown disk.PathSet // the directories that gain an entry
	for _, dir := range dirs {
		for missing := dir; disk.Absent(missing) && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
			grown.Add(filepath.Dir(missing))
		}
		if err := os.MkdirAll(dir, disk.PrivateDir); err != nil {
			return err
		}
	}
	// A backup directory inside a repository must not end up in a commit.
	if err := os.WriteFile(j.store.Path(".gitignore"), []byte("*\n"), disk.PrivateRW); err != nil {
		return err
	}
	if err := registry.add(j.store); err != nil {
		return err
	}
	return disk.SyncPaths(append(grown.List, string(j.store)), 0)
}

// newRecord makes the directory of a transaction and locks its record, which
// is how recovery tells that it is alive.
func (j *Journal) newRecord() (r *store.Record, err error) {
	// Until it is locked, recovery may take it for dead and clear it away.
	const attempts = 100
	for range attempts {
		r = &store.Record{Dir: j.store.Path(store.AreaActive, store.NewToken())}
		if err := j.inStore(func() error { return sys.MakeDir(r.Dir, disk.PrivateDir) }); err != nil {
			return nil, err
		}
		err = r.Claim(os.O_EXCL)
		if !errors.Is(err, store.ErrClaimed) {
			break
		}
	}
	if err != nil {
		_ = os.RemoveAll(r.Dir)
		return nil, err
	}
	return r, nil
}
