package journal

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A state directory has a registry of the stores in use, so that any process can
// recover their transactions, and undo them by id.
//
// Some clients start a server without the variables that move the state
// directory, so a server and a shell of one user can have different ones. They
// meet in [workspace.HomeStateDir], which both know. A process whose state
// directory is elsewhere takes the lock there after its own, and registers its
// store there too. If it may not, as in a sandbox, it goes on without.

// A registry is a directory in which a file names each store.
type registry string

func registryIn(stateDir string) registry { return registry(filepath.Join(stateDir, "stores")) }

func (r registry) entry(s store.Store) string {
	return filepath.Join(string(r), edit.Sum([]byte(s)).String())
}

func (r registry) has(s store.Store) bool {
	known, _ := os.ReadFile(r.entry(s))
	return string(known) == string(s)
}

func (r registry) add(s store.Store) error {
	if err := os.WriteFile(r.entry(s), []byte(s), disk.PrivateRW); err != nil {
		return err
	}
	return disk.SyncPaths([]string{r.entry(s), string(r)}, 0)
}

// list returns the registered stores, but for those that are known.
func (r registry) list(known ...store.Store) []store.Store {
	var stores []store.Store
	names, _ := disk.ReadNames(string(r)) // Without the registry there is still our own store.
	for _, name := range names {
		entry := filepath.Join(string(r), name)
		if slices.ContainsFunc(known, func(s store.Store) bool { return r.entry(s) == entry }) {
			continue
		}
		if dir, err := os.ReadFile(entry); err == nil && filepath.IsAbs(string(dir)) {
			stores = append(stores, store.Store(dir))
		}
	}
	return stores
}

// Stores returns every store that shares a lock with the journal, its own first.
func (j *Journal) Stores() []store.Store {
	all := []store.Store{j.store}
	all = append(all, registryIn(j.config.StateDir).list(all...)...)
	if j.home != "" {
		all = append(all, registryIn(j.home).list(all...)...)
	}
	// Someone else may have made a deleted store's path again, as in /tmp.
	return slices.DeleteFunc(all, func(s store.Store) bool { return s != j.store && !sys.IsOwn(string(s)) })
}

// Find returns the directory of the entry with the given id, in any store, or "".
func (j *Journal) Find(id string) string {
	if dir := j.store.Find(id); dir != "" {
		return dir
	}
	for _, s := range j.Stores()[1:] {
		if dir := s.Find(id); dir != "" {
			return dir
		}
	}
	return ""
}

// homeStateDir returns the real path of the home state directory, or "" if the
// user has no home. Under sudo, $HOME may be someone else's.
func homeStateDir() string {
	if home, err := os.UserHomeDir(); err != nil || !sys.IsOwn(home) {
		return ""
	}
	dir, err := workspace.HomeStateDir()
	if err == nil {
		dir, err = workspace.RealPrivate(dir)
	}
	if err != nil {
		return ""
	}
	return dir
}

// registerAtHome adds the journal's store to the home registry, and takes out
// the stores that have been deleted.
func (j *Journal) registerAtHome() {
	r := registryIn(j.home)
	if j.home == "" || r.has(j.store) || os.MkdirAll(string(r), disk.PrivateDir) != nil {
		return
	}
	for _, s := range r.list() {
		if disk.Absent(string(s)) {
			_ = os.Remove(r.entry(s)) // It costs only a read.
		}
	}
	_ = r.add(j.store) // Our own registry has it.
}

// lockHome takes the home lock as well as l.
func (j *Journal) lockHome(ctx context.Context, l *commitLock) error {
	if j.home == "" {
		return nil
	}
	f, err := openLock(j.home)
	if err != nil {
		return nil
	}
	// Through a bind mount or a link, the two may be one file.
	own, ownErr := l.file.Stat()
	if home, err := f.Stat(); err != nil || ownErr != nil || os.SameFile(own, home) {
		return f.Close()
	}
	l.home, err = j.take(ctx, f)
	return err
}
