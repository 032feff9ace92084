package tools

import (
	"sync"

	"fsu/edit"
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
	if written := b.files[path].written; written <= since {
		b.set(path, baseline{hash, written})
	}
}

// wrote records a write. The zero hash clears the baseline.
func (b *baselines) wrote(path string, hash edit.Hash) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writes++
	b.set(path, baseline{hash, b.writes})
}

func (b *baselines) set(path string, entry baseline) {
	if b.files == nil {
		b.files = map[string]baseline{}
	}
	b.files[path] = entry
}

// of returns the baseline of a file, or the zero hash.
func (b *baselines) of(path string) edit.Hash {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.files[path].hash
}
