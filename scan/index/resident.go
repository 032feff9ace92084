package index

import (
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// The reasons why a resident tree cannot be kept, or no longer holds.
var (
	errWatchLimit = errors.New("the limit on inotify watches is reached")
	errNotLocal   = errors.New("the tree is not all on a local file system")
	errTwoPaths   = errors.New("a directory is reached by two paths")
	errLongPath   = errors.New("a path is too long to open in one step")
	errManyLinks  = errors.New("many files have hard links")
	errLostEvents = errors.New("too many changes came at once, or a mount changed")
	errNewRules   = errors.New("ignore rules changed")
	errUnread     = errors.New("a directory could not be read just then")
	errMoved      = errors.New("a directory was replaced")
)

const (
	// maxDirPath leaves room for a name within PATH_MAX.
	maxDirPath = 4096 - 256
	// maxLinked is the number of files with several names past which the
	// parallel sweep is faster than checking them one by one.
	maxLinked = 10_000
	// maxRounds is how often to chase directories that keep moving.
	maxRounds = 4
)

// A resident is a tree in memory that events keep equal to the one on disk.
// Once it fails it stays failed, and a new one is made in its place.
type resident struct {
	stamper
	watcher *watcher
	dir     string
	walker  *walk.Walker
	catalog *catalog
	root    *dirNode
	lister  fsys.Lister
	// changing is held while the tree changes, and keeps out queries.
	changing sync.Locker

	// mu guards dirs and failure during a survey, which is parallel.
	mu      sync.Mutex
	dirs    map[int32]*dirNode
	failure error
	// maxWatches, if set, stands in for the system's limit.
	maxWatches int

	// inputs are the files that rules came from, and that can change with no event.
	inputs map[string]stamp
	linked map[*dirNode]bool // the directories that hold files with several names
	missed []*change         // of directories that were not in their place
	// suspects are files that had an event and kept their stamp.
	suspects []stamp
	// backlog estimates what the unindexed files add to each search, in bytes.
	backlog int64
	events  int
}

// openCost is the number of bytes that could be searched in the time of an open.
const openCost = 32 << 10

func (r *resident) fail(err error) {
	if r.failure == nil {
		r.failure = err
	}
}

func (r *resident) watch(d *dirNode, handle fsys.Dir) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.failure != nil:
	case !handle.Local():
		r.fail(errNotLocal)
	case len(d.rel) > maxDirPath:
		r.fail(errLongPath)
	case r.maxWatches > 0 && len(r.dirs) >= r.maxWatches:
		r.fail(errWatchLimit)
	default:
		id, err := r.watcher.add(handle)
		if err == nil && r.dirs[id] != nil {
			// Once the first survey is over, the likely cause is a move.
			if err = errTwoPaths; r.root != nil {
				err = errMoved
			}
		}
		if r.fail(err); err == nil {
			d.watch, r.dirs[id] = id, d
		}
	}
}

// adopt takes note of what a survey that began at the given time found below top.
func (r *resident) adopt(top *dirNode, began time.Time) {
	top.each(func(d *dirNode) {
		for i := range d.nodes {
			if n := &d.nodes[i]; n.linked {
				r.linked[d] = true
			} else if n.dir == nil && n.record == 0 {
				r.owe(n, 0)
			}
		}
		// No event will say that such a problem is over.
		if slices.ContainsFunc(d.problems, isPassing) {
			r.fail(errUnread)
		}
		if d.rules == nil {
			return
		}
		for _, path := range slices.Concat(d.rules.Inputs(), d.linkedRules) {
			now, settles := inputStamp(path)
			// If it changed about when it was read, the rules may be older than the stamp.
			if old, seen := r.inputs[path]; settles.After(began) || seen && old != now {
				r.fail(errNewRules)
			}
			r.inputs[path] = now
		}
	})
}

// isPassing reports whether a problem is the machine's rather than the tree's.
func isPassing(problem error) bool {
	errno, _ := errors.AsType[syscall.Errno](problem)
	return slices.Contains([]syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EIO}, errno)
}

// owe notes that searches must now read a file, which counts once however often it changes.
func (r *resident) owe(n *node, size int64) {
	r.backlog += openCost + size - n.owed
	n.record, n.owed = 0, openCost+size
}

func inputStamp(path string) (s stamp, settles time.Time) {
	info, err := fsys.WorkingDir().Stat(path, true)
	if err != nil {
		return 0, time.Time{}
	}
	if info.Kind != fsys.Regular {
		// Of a .git directory, only the presence matters.
		return stamper{}.stampOf(path, fsys.Info{ID: info.ID}), time.Time{}
	}
	return stamper{}.stampOf(path, info), settlesAt(info, true)
}
