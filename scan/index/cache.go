package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"fsu/scan/tree"
)

// The files of one index, beside its segments.
const (
	catalogName = "catalog"
	treeName    = "tree" // holds the tree's path; its time is that of the last use
	lockName    = "lock" // held by the one process that may write
)

// DefaultLimit is room for the indexes of 100 GB of text.
const DefaultLimit = 8 << 30

// A Cache is a directory of indexes, one for each tree, shared by any number
// of processes. As a Source it offers the index of the nearest indexed
// directory at or above a search's root, unless that root is quicker to scan
// than the index is to load. It never writes one.
type Cache struct {
	// Dir holds the indexes in a subdirectory, and nothing else in it is touched.
	Dir string
	// Limit bounds the bytes of all indexes; zero means DefaultLimit. The least
	// recently used go first, and the one just built stays whatever its size.
	Limit int64
}

func (c *Cache) home() string { return filepath.Join(c.Dir, "index") }

func (c *Cache) dirFor(root string) string {
	return filepath.Join(c.home(), fmt.Sprintf("%016x", xxhash.Sum64String(root)))
}

func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// Plan implements Source.
func (c *Cache) Plan(q Query) *Plan {
	if _, err := os.Stat(c.home()); err != nil {
		return nil
	}
	root, err := realPath(q.Root.Abs)
	if err != nil {
		return nil
	}
	for top, below := root, ""; top != below; top, below = filepath.Dir(top), top {
		stored, err := os.Stat(filepath.Join(c.dirFor(top), catalogName))
		if err != nil {
			continue
		}
		if top != root && budgetLeft(root, catalogCost*stored.Size()) > 0 {
			return nil
		}
		if s, err := openSnapshot(c.dirFor(top)); err == nil {
			defer s.close()
			noteUse(c.dirFor(top))
			return newPlan(s, q, top, root)
		}
	}
	return nil
}

// catalogCost is the number of bytes that could be searched in the time that
// it takes to load one of a catalog.
const catalogCost = 2

// budgetLeft takes the cost of scanning dir from a budget of bytes, and returns what
// is left. It looks no further once that is nothing.
func budgetLeft(dir string, budget int64) int64 {
	// The separator keeps anything but a directory from being opened.
	f, err := os.Open(dir + string(filepath.Separator))
	if err != nil {
		return budget
	}
	defer f.Close()
	for budget > 0 && err == nil {
		var entries []fs.DirEntry
		entries, err = f.ReadDir(64)
		budget -= tree.OpenCost * int64(len(entries))
		for _, e := range entries {
			if budget <= 0 {
				break
			}
			if e.IsDir() {
				budget = budgetLeft(filepath.Join(dir, e.Name()), budget)
			} else if info, err := e.Info(); err == nil {
				budget -= info.Size()
			}
		}
	}
	return budget
}

// noteUse keeps an index from being evicted. A failure only makes that likelier.
func noteUse(dir string) {
	path := filepath.Join(dir, treeName)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// lock waits until this process alone may write the index of the tree at root.
func (c *Cache) lock(ctx context.Context, root string) (unlock func(), err error) {
	dir := c.dirFor(root)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Close() }
	if err := os.WriteFile(filepath.Join(dir, treeName), []byte(root), 0o600); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// dropUnused removes the files in dir that c does not name: old segments, and
// what a killed build left. One that cannot go now goes after a later build.
func dropUnused(dir string, c *catalog) {
	keep := []string{catalogName, treeName, lockName}
	for _, s := range c.segments {
		keep = append(keep, segmentName(s.ID))
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !slices.Contains(keep, e.Name()) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

type storedIndex struct {
	dir  string
	size int64
	used time.Time
	gone bool // its tree no longer exists
}

// prune removes the indexes of trees that are gone, and those past the limit.
// It leaves any that is being written, such as the caller's.
func (c *Cache) prune() {
	var stored []storedIndex
	entries, _ := os.ReadDir(c.home())
	for _, e := range entries {
		if index, ok := c.describe(filepath.Join(c.home(), e.Name())); ok {
			stored = append(stored, index)
		}
	}
	slices.SortFunc(stored, func(a, b storedIndex) int { return b.used.Compare(a.used) })
	room := cmp.Or(c.Limit, DefaultLimit)
	for _, index := range stored {
		if (index.gone || index.size > room) && removeIndex(index.dir) {
			continue
		}
		room -= index.size
	}
}

// describe fails for a directory that is not one of our indexes.
func (c *Cache) describe(dir string) (storedIndex, bool) {
	root, err := os.ReadFile(filepath.Join(dir, treeName))
	if err != nil || c.dirFor(string(root)) != dir {
		return storedIndex{}, false
	}
	_, err = os.Stat(string(root))
	index := storedIndex{dir: dir, gone: errors.Is(err, fs.ErrNotExist)}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			index.size += info.Size()
			if e.Name() == treeName {
				index.used = info.ModTime()
			}
		}
	}
	return index, true
}

func removeIndex(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName))
	if free, _ := lock.TryLock(); !free {
		return false
	}
	// Windows cannot remove a file that is open or mapped. While a segment
	// stays, so must the name of the tree, or no later prune would know the index.
	_ = os.Remove(filepath.Join(dir, catalogName))
	dropUnused(dir, emptyCatalog())
	left, _ := os.ReadDir(dir)
	_ = lock.Close()
	return len(left) <= len([]string{treeName, lockName}) && os.RemoveAll(dir) == nil
}
