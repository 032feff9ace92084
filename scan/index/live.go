package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// A Live keeps the index of one tree fresh in the background, for a process
// that searches it many times. Until the index is there, searches scan.
//
// A search that uses it must deny just what its Tree denies.
type Live struct {
	cache  *Cache
	tree   Tree
	tuning tuning
	ctx    context.Context
	stop   context.CancelFunc
	done   chan struct{}
	calls  atomic.Int32
	// yieldFrom is when the background work began to give way, in Unix nanoseconds, or 0.
	yieldFrom atomic.Int64
	load      sync.Once

	// readers is held for reading by queries, which take it under mu and go on
	// without mu. Changing the resident tree or closing the snapshot waits for them.
	readers sync.RWMutex

	mu       sync.Mutex
	snapshot *snapshot
	resident *resident // nil while searches sweep
	suspects []stamp   // since the last update began
	stale    bool      // an update is due at once
	status   Status
}

// Status describes a Live index.
type Status struct {
	// Ready is set once the whole tree has been indexed.
	Ready bool
	Stats Stats
	// Sweeps, if set, is why each search stats the files instead of trusting events.
	Sweeps error
	// Err is why the last update failed.
	Err error
}

// tuning holds what tests change.
type tuning struct {
	tick       time.Duration
	maxWatches int
}

// Watch starts to keep the index of a tree. It returns at once, and
// refuses a tree on a virtual file system, where reading a file may download it.
func (c *Cache) Watch(tree Tree) (*Live, error) { return c.watch(tree, tuning{tick: tick}) }

func (c *Cache) watch(tree Tree, t tuning) (_ *Live, err error) {
	if tree.Dir, err = realPath(tree.Dir); err != nil {
		return nil, err
	}
	root, err := fsys.WorkingDir().OpenDir(tree.Dir, false)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: tree.Dir, Err: err}
	}
	defer root.Close()
	if root.Virtual() {
		return nil, fmt.Errorf("%s is on a FUSE or virtual file system, which is indexed only on request", tree.Dir)
	}
	l := &Live{cache: c, tree: tree, tuning: t, done: make(chan struct{})}
	l.ctx, l.stop = context.WithCancel(context.Background())
	go l.maintain()
	return l, nil
}

// Close stops the background work. Later searches scan.
func (l *Live) Close() {
	l.stop()
	<-l.done
	l.load.Do(func() {})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dropResident(l.ctx.Err())
	l.setSnapshot(nil)
}

// Status describes the index.
func (l *Live) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// Plan implements Source.
func (l *Live) Plan(q Query) *Plan { return l.plan(q, true) }

// Swept returns the index as a Source that stats every file that it skips. That
// also finds a write through a hard link made outside the tree, which raises no
// event, so it is the one to use before changing files.
func (l *Live) Swept() Source { return swept{l} }

type swept struct{ live *Live }

func (s swept) Plan(q Query) *Plan { return s.live.plan(q, false) }

func (l *Live) plan(q Query, trustEvents bool) *Plan {
	rel, inside := l.below(q.Root)
	if !inside {
		return nil
	}
	l.loadStored()
	var plan *Plan
	var damaged *snapshot
	l.read(q.Root, rel, trustEvents && !q.EveryFile && l.covers(q.Scope), func(s *snapshot, top *dirNode) {
		if plan = newPlan(s, q, l.tree.Dir, q.Root.Abs); plan == nil {
			damaged = s
		} else if top != nil {
			plan.Listed = plan.list(q, top)
		}
	})
	if damaged != nil {
		l.discard(damaged)
	}
	return plan
}

// read calls use with the snapshot, if there is one, after applying every
// change made so far. If resident is set and the tree in memory holds root,
// which is at rel, then top is its node. Several reads may run at once.
func (l *Live) read(root *walk.Dir, rel string, resident bool, use func(s *snapshot, top *dirNode)) {
	s, top := func() (_ *snapshot, top *dirNode) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.catchUp(); resident && l.resident != nil {
			top = l.resident.locate(root, rel)
		}
		l.readers.RLock()
		return l.snapshot, top
	}()
	defer l.readers.RUnlock()
	if s != nil {
		use(s, top)
	}
}

// discard has a damaged snapshot built again, unless it has been replaced already.
func (l *Live) discard(s *snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.snapshot == s {
		l.dropResident(errDamaged)
		l.setSnapshot(nil)
		l.stale, l.status.Ready = true, false
	}
}

func (l *Live) below(root *walk.Dir) (rel string, inside bool) {
	return strings.CutPrefix(dirPrefix(root.Abs), dirPrefix(l.tree.Dir))
}

// covers reports whether the resident tree is the scope s, before its Skip.
func (l *Live) covers(s *walk.Scope) bool {
	return !s.Follow && !s.OneFileSystem && s.MaxDepth == nil && s.MaxFileSize == nil &&
		reflect.DeepEqual(s.Rules, l.tree.Rules)
}

// loadStored lets searches use the index that an earlier process left.
func (l *Live) loadStored() {
	l.load.Do(func() {
		if s, err := openSnapshot(l.cache.dirFor(l.tree.Dir)); err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.setSnapshot(s)
		}
	})
}

func (l *Live) setSnapshot(s *snapshot) {
	if l.snapshot != nil {
		l.readers.Lock()
		defer l.readers.Unlock()
		l.snapshot.close()
	}
	l.snapshot = s
}

func (l *Live) catchUp() {
	r := l.resident
	if r == nil {
		return
	}
	r.catchUp(l.ctx)
	l.suspects, r.suspects = append(l.suspects, r.suspects...), nil
	if r.failure != nil {
		l.dropResident(r.failure)
	}
}

func (l *Live) dropResident(why error) {
	if r := l.resident; r != nil {
		// Closing waits for the kernel to retire every watch.
		go r.watcher.close()
	}
	l.resident, l.status.Sweeps = nil, why
	l.stale = l.stale || passes(why)
}

// passes reports whether a new resident tree may do better than one that failed with err.
func passes(err error) bool {
	return errors.Is(err, errLostEvents) || errors.Is(err, errNewRules) || errors.Is(err, errMoved) || errors.Is(err, errUnread)
}
