package tools

import (
	"cmp"
	"sync"

	"fsu/edit"
	"fsu/internal/journal"
)

// baselines holds the hash of each file as this session last read or wrote it,
// by real path, so that an edit can tell when someone else has changed it since.
type baselines struct {
	mu     sync.Mutex
	writes uint64 // a clock that ticks on each write
	files  map[string]baseline
}

type baseline struct {
	hash    edit.Hash // zero if there is none
	written uint64
	backup  string // the id of the last write
}

// now returns the time to pass to saw, for a read that is about to start.
func (b *baselines) now() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.writes
}

// saw records a read, unless the session itself wrote the file while it ran:
// the older hash would then make that write look like someone else's.
func (b *baselines) saw(path string, hash edit.Hash, since uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if entry := b.files[path]; entry.written <= since {
		entry.hash = hash
		b.set(path, entry)
	}
}

// wrote records a commit. A path whose new content is not known has no baseline.
func (b *baselines) wrote(commit journal.Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writes++
	// A directory that is moved, replaced or removed takes with it what is known
	// of the files below. displaced holds the last such change of each, from 1.
	displaced := map[string]int{}
	for i, change := range commit.Changes {
		if change.Mode.IsDir() && change.Kind != journal.MadeDir {
			displaced[change.Path], displaced[cmp.Or(change.From, change.Path)] = i+1, i+1
		}
	}
	displacedAfter := func(change int, path string) bool {
		for dir := range upFrom(path) {
			if displaced[dir] > change {
				return true
			}
		}
		return false
	}
	unknown := baseline{written: b.writes}
	if len(displaced) > 0 {
		for path := range b.files {
			if displacedAfter(0, path) {
				b.files[path] = unknown
			}
		}
	}
	for i, change := range commit.Changes {
		if change.From != "" {
			b.set(change.From, unknown)
		}
		if change.Kind.Gone() || len(displaced) > 0 && displacedAfter(i+1, change.Path) {
			change.New = edit.Hash{}
		}
		b.set(change.Path, baseline{change.New, b.writes, commit.ID})
	}
}

func (b *baselines) set(path string, entry baseline) {
	if b.files == nil {
		b.files = map[string]baseline{}
	}
	b.files[path] = entry
}

// of returns the baseline of a file.
func (b *baselines) of(path string) baseline {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.files[path]
}

// holding returns the paths whose baseline is hash.
func (b *baselines) holding(hash edit.Hash) (paths []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for path, entry := range b.files {
		if entry.hash == hash {
			paths = append(paths, path)
		}
	}
	return paths
}
