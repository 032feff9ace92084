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

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// DefaultMaxAge is how long backups are kept under a zero [Config].
const DefaultMaxAge = 7 * 24 * time.Hour

// Config says where a journal keeps its data, and for how long.
type Config struct {
	// StateDir holds the lock. The default is [workspace.StateDir].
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

	prepared atomic.Bool // the directories have been made

	foreign        sync.Map // the directory of a dead transaction, to the workspace that may not recover it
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
	return &Journal{
		config:  c,
		store:   store.In(c.BackupDir),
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
	j.prepared.Store(true)
	return use()
}

// prepare makes the store, and registers it so that a process with another
// store can still recover this one's transactions.
func (j *Journal) prepare() error {
	entry := filepath.Join(j.registry(), edit.Sum([]byte(j.store)).String())
	dirs := []string{j.registry()}
	for _, area := range []string{store.AreaActive, store.AreaEntries, store.AreaTrash, store.AreaErased, store.AreaExpired} {
		dirs = append(dirs, j.store.Path(area))
	}
	known, _ := os.ReadFile(entry)
	if string(known) == string(j.store) && !slices.ContainsFunc(dirs, disk.Absent) {
		return nil
	}
	var grown disk.PathSet // the directories that gain an entry
	for _, dir := range dirs {
		for missing := dir; disk.Absent(missing) && missing != disk.Parent(missing); missing = disk.Parent(missing) {
			grown.Add(disk.Parent(missing))
		}
		if err := os.MkdirAll(dir, disk.PrivateDir); err != nil {
			return err
		}
	}
	// A backup directory inside a repository must not end up in a commit.
	if err := os.WriteFile(j.store.Path(".gitignore"), []byte("*\n"), disk.PrivateRW); err != nil {
		return err
	}
	if err := os.WriteFile(entry, []byte(j.store), disk.PrivateRW); err != nil {
		return err
	}
	return disk.SyncPaths(append(grown.List, entry, j.registry(), string(j.store)), 0)
}

func (j *Journal) registry() string { return filepath.Join(j.config.StateDir, "stores") }

// stores returns every store that shares this journal's lock.
func (j *Journal) stores() []store.Store {
	all := []store.Store{j.store}
	names, _ := disk.ReadNames(j.registry()) // Without the registry there is still our own.
	for _, name := range names {
		if name == edit.Sum([]byte(j.store)).String() {
			continue
		}
		if dir, err := os.ReadFile(filepath.Join(j.registry(), name)); err == nil && filepath.IsAbs(string(dir)) {
			all = append(all, store.Store(dir))
		}
	}
	return all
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
