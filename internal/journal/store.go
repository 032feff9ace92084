package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/edit"
	"fsu/internal/workspace"
)

// A store is a directory with one subdirectory per transaction, which holds its
// record and, in numbered slots, what it displaced. A transaction's directory
// moves from one area of the store to the next by a single rename.
type store string

// The areas of a store.
const (
	areaActive  = "active"  // running, or left by a process that died
	areaEntries = "entries" // committed
	areaTrash   = "trash"   // committed, and put something in the trash
	areaErased  = "erased"  // expired or cleaned up, but for the record, which shows an undo the gap
	areaExpired = "expired" // being deleted
)

const (
	recordName = "record"
	// forgottenName is the file that stands for the erased entries whose records are gone too.
	forgottenName = "forgotten"
	privateDir    = 0o700
	privateRW     = 0o600
)

func storeIn(dir string) store { return store(filepath.Join(dir, "journal")) }

func (s store) path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

// find returns the directory of the entry with the given id, or "".
func (s store) find(id string) string {
	if !validID(id) {
		return ""
	}
	for _, area := range []string{areaEntries, areaTrash} {
		if dir := s.path(area, id); exists(dir) {
			return dir
		}
	}
	return ""
}

// list returns the directories of the entries in the given areas, newest first.
func (s store) list(areas ...string) ([]string, error) {
	var dirs []string
	for _, area := range areas {
		dir := s.path(area)
		names, err := readNames(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if validID(name) {
				dirs = append(dirs, join(dir, name))
			}
		}
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return strings.Compare(b[len(b)-idLength:], a[len(a)-idLength:])
	})
	return dirs, nil
}

// slotPath is where the transaction in dir keeps the thing numbered slot.
func slotPath(dir string, slot int) string { return join(dir, strconv.Itoa(slot)) }

// keptPath is where it keeps the old content of a file that it wrote in place.
func keptPath(dir string, slot int) string { return slotPath(dir, slot) + ".kept" }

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
	for _, area := range []string{areaActive, areaEntries, areaTrash, areaErased, areaExpired} {
		dirs = append(dirs, j.store.path(area))
	}
	known, _ := os.ReadFile(entry)
	if string(known) == string(j.store) && !slices.ContainsFunc(dirs, absent) {
		return nil
	}
	var grown pathSet // the directories that gain an entry
	for _, dir := range dirs {
		for missing := dir; absent(missing) && missing != parent(missing); missing = parent(missing) {
			grown.add(parent(missing))
		}
		if err := os.MkdirAll(dir, privateDir); err != nil {
			return err
		}
	}
	// A backup directory inside a repository must not end up in a commit.
	if err := os.WriteFile(j.store.path(".gitignore"), []byte("*\n"), privateRW); err != nil {
		return err
	}
	if err := os.WriteFile(entry, []byte(j.store), privateRW); err != nil {
		return err
	}
	return syncPaths(append(grown.list, entry, j.registry(), string(j.store)), 0)
}

func (j *Journal) registry() string { return filepath.Join(j.config.StateDir, "stores") }

// stores returns every store that shares this journal's lock.
func (j *Journal) stores() []store {
	all := []store{j.store}
	names, _ := readNames(j.registry()) // Without the registry there is still our own.
	for _, name := range names {
		if name == edit.Sum([]byte(j.store)).String() {
			continue
		}
		if dir, err := os.ReadFile(filepath.Join(j.registry(), name)); err == nil && filepath.IsAbs(string(dir)) {
			all = append(all, store(dir))
		}
	}
	return all
}

// readNames lists one of our own directories. A missing one is empty.
func readNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

func exists(path string) bool { return !absent(path) }

// absent is true only when it is certain that nothing is at path.
func absent(path string) bool {
	_, err := os.Lstat(path)
	return workspace.IsMissing(err)
}
