package tools

import (
	"sync"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/workspace"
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
	for _, change := range commit.Changes {
		if change.Mode.IsDir() && change.Kind != journal.MadeDir {
			b.forgetBelow(change.Path, change.From)
		}
		if change.From != "" {
			b.set(change.From, baseline{written: b.writes})
		}
		if change.Kind.Gone() {
			change.New = edit.Hash{}
		}
		b.set(change.Path, baseline{change.New, b.writes, commit.ID})
	}
}

func (b *baselines) forgetBelow(dir, other string) {
	for path := range b.files {
		if workspace.Within(path, dir) || other != "" && workspace.Within(path, other) {
			b.files[path] = baseline{written: b.writes}
		}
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
