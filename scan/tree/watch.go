package tree

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"fsu/scan/internal/fsys"
	"fsu/scan/internal/stamp"
)

// The reasons why a tree cannot follow changes, or no longer does.
var (
	ErrWatchLimit = errors.New("the limit on inotify watches is reached")
	ErrLostEvents = errors.New("too many changes came at once, or a mount changed")
	errNotWatched = errors.New("the tree is not watched")
	errNotLocal   = errors.New("the tree is not all on a local file system")
	errTwoPaths   = errors.New("a directory is reached by two paths")
	errLongPath   = errors.New("a path is too long to open in one step")
	errManyLinks  = errors.New("many files have hard links")
	errNewRules   = errors.New("ignore rules changed")
	errUnread     = errors.New("a directory could not be read just then")
	errMoved      = errors.New("a directory was replaced")
)

// Temporary reports whether a new tree may do better than one that failed with err.
func Temporary(err error) bool {
	return slices.Contains([]error{ErrLostEvents, errNewRules, errMoved, errUnread}, err)
}

const (
	// maxDirPath leaves room for a name within PATH_MAX.
	maxDirPath = 4096 - 256
	// maxLinked is the number of files with several names past which a parallel
	// stat of every file is faster than checking those one by one.
	maxLinked = 10_000
	// maxRounds is how often to try again for directories that keep moving.
	maxRounds = 4
)

// OpenCost is the number of bytes that could be searched in the time of an open.
const OpenCost = 32 << 10

// watchState is what a tree needs to follow changes.
type watchState struct {
	watcher *watcher  // nil if there is none
	began   time.Time // of the first survey
	lister  fsys.Lister

	// surveying guards dirs and failure during a survey, which is parallel.
	surveying sync.Mutex
	dirs      map[int32]*dirNode // by their watches
	failure   error

	// ruleFiles holds the stamps of the files that rules came from, and that can change with no event.
	ruleFiles map[string]uint64
	linked    map[*dirNode]bool // the directories that hold files with several names
	missed    []*change         // of directories that were not in their place
	forgotten []uint64          // see CatchUp
	backlog   int64
	events    int

	// indexOwners holds the topmost directory in each repository whose index counts.
	indexOwners map[*dirNode]bool
}

func (t *Tree) startWatcher() {
	t.dirs, t.ruleFiles, t.linked = map[int32]*dirNode{}, map[string]uint64{}, map[*dirNode]bool{}
	t.indexOwners = map[*dirNode]bool{}
	t.failure = errNotWatched
	if t.cfg.Watch {
		t.watcher, t.failure = newWatcher()
	}
}

// Start ends the survey. The numbers of the files' records now refer to catalog.
func (t *Tree) Start(catalog Catalog) {
	t.catalog = catalog
	t.track(t.root, t.began)
}

// Close stops watching. The tree lists nothing afterwards.
func (t *Tree) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fail(errNotWatched)
	if t.watcher != nil {
		// Closing waits for the kernel to retire every watch.
		go t.watcher.close()
		t.watcher = nil
	}
}

// A Status describes a tree as of the last CatchUp.
type Status struct {
	// Watches counts the directories being watched, and Events all that was heard of them.
	Watches, Events int
	// Backlog estimates what the files with no record add to each search, in bytes.
	Backlog int64
}

// Status describes the tree.
func (t *Tree) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Status{Watches: len(t.dirs), Events: t.events, Backlog: t.backlog}
}

// fail keeps the first error.
func (t *Tree) fail(err error) { t.failure = cmp.Or(t.failure, err) }

func (t *Tree) addWatch(d *dirNode, handle fsys.Dir) {
	t.surveying.Lock()
	defer t.surveying.Unlock()
	switch {
	case t.failure != nil:
	case !handle.Local():
		t.fail(errNotLocal)
	case len(d.rel) > maxDirPath:
		t.fail(errLongPath)
	case t.cfg.MaxWatches > 0 && len(t.dirs) >= t.cfg.MaxWatches:
		t.fail(ErrWatchLimit)
	default:
		id, err := t.watcher.add(handle)
		switch {
		case err != nil:
			t.fail(err)
		case t.dirs[id] == nil:
			d.watch, t.dirs[id] = id, d
		case t.root == nil:
			t.fail(errTwoPaths)
		default: // Once the first survey is over, the likely cause is a move.
			t.fail(errMoved)
		}
	}
}

// track notes what must be checked from now on at and below top, which a survey
// that began at the given time has filled in.
func (t *Tree) track(top *dirNode, began time.Time) {
	top.each(func(d *dirNode) {
		d.listing = nil
		for i := range d.nodes {
			if n := &d.nodes[i]; n.linked {
				t.linked[d] = true
			} else if n.dir == nil && n.record == 0 {
				t.dropRecord(n, 0)
			}
		}
		// No event will say that such a problem is over.
		if slices.ContainsFunc(d.problems, isResourceError) {
			t.fail(errUnread)
		}
		if d.rules == nil {
			return
		}
		if d.rules.OwnsIndex() {
			t.indexOwners[d] = true
		}
		for _, path := range slices.Concat(d.rules.Inputs(), d.linkedRules) {
			now, settles := ruleFileStamp(path)
			// If it changed about when it was read, the rules may be older than the stamp.
			if old, seen := t.ruleFiles[path]; settles.After(began) || seen && old != now {
				t.fail(errNewRules)
			}
			t.ruleFiles[path] = now
		}
	})
}

// isResourceError reports whether a problem is the machine's rather than the tree's.
func isResourceError(problem error) bool {
	errno, _ := errors.AsType[syscall.Errno](problem)
	return slices.Contains([]syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EIO}, errno)
}

// dropRecord makes searches read a file. It counts once in the backlog, however often it changes.
func (t *Tree) dropRecord(n *node, size int64) {
	t.backlog += OpenCost + size - n.backlog
	n.record, n.backlog = 0, OpenCost+size
}

func ruleFileStamp(path string) (_ uint64, settles time.Time) {
	info, err := fsys.WorkingDir().Stat(path, true)
	if err != nil {
		return 0, time.Time{}
	}
	if info.Kind != fsys.Regular {
		// Of a .git directory, only the presence matters.
		return stamp.Maker{}.Of(path, fsys.Info{ID: info.ID}), time.Time{}
	}
	return stamp.Maker{}.Of(path, info), stamp.SettlesAt(info, true)
}
