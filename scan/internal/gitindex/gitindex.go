// Package gitindex reads which paths a git work tree tracks, without running git.
//
// It knows versions 2 to 4, split and sparse indexes, and both sizes of hash. An
// index is kept in memory, and read again only when its stamp has changed.
package gitindex

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"fsu/scan/internal/fsys"
	"fsu/scan/internal/stamp"
)

// An Index holds slash-separated paths below the top of a work tree, in byte order.
type Index struct {
	// Paths names each file, link and submodule.
	Paths []string
	// Sparse holds those that git does not check out. In a sparse index, one that
	// ends in a slash stands for all that is below it.
	Sparse []string

	fold   sync.Once
	folded []string
}

// Folded returns Paths as [Fold] spells them.
func (x *Index) Folded() []string {
	x.fold.Do(func() {
		for _, path := range x.Paths {
			x.folded = append(x.folded, Fold(path))
		}
		slices.Sort(x.folded)
	})
	return x.folded
}

// Fold puts ASCII letters in lower case. Git's core.ignoreCase folds no others.
func Fold(path string) string {
	folded := []byte(path)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// maxCachedPaths bounds the cache at about 100 MB, unless one index is larger.
const maxCachedPaths = 1_500_000

// A location says which index to read, and how.
type location struct {
	gitDir   string
	hashSize int
}

type cached struct {
	index *Index
	stamp uint64 // zero if the file could change and keep it
}

var (
	empty = new(Index)

	cacheMu sync.Mutex
	cache   = map[location]cached{}
)

// Load returns the index in gitDir as it is now, which is empty if there is none or
// after an error. While its paths stay the same, so as a rule does the pointer.
func Load(gitDir string, hashSize int) (*Index, error) {
	at, began := location{gitDir, hashSize}, time.Now()
	info, err := fsys.WorkingDir().Stat(filepath.Join(gitDir, "index"), true)
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	} else if err != nil {
		return empty, err
	}
	cacheMu.Lock()
	old, found := cache[at]
	cacheMu.Unlock()
	now := cached{stamp: stamp.Maker{}.Of(gitDir, info)}
	if !found {
		old.index = empty
	} else if old.stamp != 0 && old.stamp == now.stamp {
		return old.index, nil
	}
	now.index, err = at.read(old.index)
	if err != nil {
		return empty, err
	}
	info.Size = 0 // Git renames a finished file into place, so no write is still under way.
	if began.Before(stamp.SettlesAt(info, true)) {
		now.stamp = 0
	}
	store(at, now)
	return now.index, nil
}

func store(at location, entry cached) {
	cacheMu.Lock()
	defer cacheMu.Unlock()
	delete(cache, at)
	total := len(entry.index.Paths)
	for other, kept := range cache {
		total += len(kept.index.Paths)
		if total > maxCachedPaths {
			delete(cache, other)
		}
	}
	cache[at] = entry
}

// read returns old if the index still says the same.
func (at location) read(old *Index) (*Index, error) {
	f, err := decodeFile(filepath.Join(at.gitDir, "index"), at.hashSize, old.Paths)
	if err == nil && f.link != nil {
		err = at.addShared(f, old)
	}
	if err != nil {
		return nil, err
	}
	x := &Index{Paths: f.paths}
	for i, skipped := range f.skipped {
		if skipped {
			x.Sparse = append(x.Sparse, f.paths[i])
		}
	}
	if !slices.Equal(x.Paths, old.Paths) {
		// A split index adds its own paths at the end, and a conflict repeats one.
		slices.Sort(x.Paths)
		x.Paths = slices.Compact(x.Paths)
	}
	slices.Sort(x.Sparse)
	if slices.Equal(x.Paths, old.Paths) && slices.Equal(x.Sparse, old.Sparse) {
		return old, nil
	}
	return x, nil
}

// addShared adds the entries that a split index keeps in another file.
func (at location) addShared(f *file, old *Index) error {
	if len(f.link) < at.hashSize {
		return errDamaged
	}
	hash := hex.EncodeToString(f.link[:at.hashSize])
	if strings.Trim(hash, "0") == "" {
		return nil
	}
	shared, err := decodeFile(filepath.Join(at.gitDir, "sharedindex."+hash), at.hashSize, old.Paths)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("its shared part: %w", err)
	}
	return f.applyTo(shared, f.link[at.hashSize:])
}
