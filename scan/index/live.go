package index

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fsu/scan/internal/fsys"
	"fsu/scan/tree"
)

// A Live keeps the index of one tree fresh in the background, for a process
// that searches it many times. Until the index is there, searches scan.
//
// A search that uses it must deny just what its Tree denies.
type Live struct {
	cache  *Cache
	config tree.Config
	tick   time.Duration
	ctx    context.Context
	stop   context.CancelFunc
	done   chan struct{}
	calls  atomic.Int32
	// yieldFrom is when the background work began to give way, in Unix nanoseconds, or 0.
	yieldFrom atomic.Int64
	load      sync.Once

	// readers is held for reading by queries, which take it under mu and go on
	// without mu. Closing the snapshot waits for them.
	readers sync.RWMutex

	mu       sync.Mutex
	snapshot *snapshot
	tree     *tree.Tree // nil while searches stat each file
	events   int        // of the tree, when they were last counted
	suspects []uint64   // as in update, since the last one began
	stale    bool       // an update is due at once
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

// Watch starts to keep the index of a tree. It returns at once, and
// refuses a tree on a virtual file system, where reading a file may download it.
func (c *Cache) Watch(t Tree) (*Live, error) { return c.watch(t, tick, 0) }

func (c *Cache) watch(t Tree, tick time.Duration, maxWatches int) (*Live, error) {
	cfg, err := t.config()
	if err != nil {
		return nil, err
	}
	root, err := fsys.WorkingDir().OpenDir(cfg.Dir, false)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: cfg.Dir, Err: err}
	}
	defer root.Close()
	if root.Virtual() {
		return nil, fmt.Errorf("%s is on a FUSE or virtual file system, which is indexed only on request", cfg.Dir)
	}
	cfg.Watch, cfg.MaxWatches = true, maxWatches
	l := &Live{cache: c, config: cfg, tick: tick, done: make(chan struct{})}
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
	l.dropTree(l.ctx.Err())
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
	if !strings.HasPrefix(tree.Prefix(q.Root.Abs), tree.Prefix(l.config.Dir)) {
		return nil
	}
	l.loadStored()
	var plan *Plan
	var damaged *snapshot
	l.read(func(s *snapshot, t *tree.Tree) {
		plan = newPlan(s, q, l.config.Dir, q.Root.Abs)
		if plan == nil {
			damaged = s
		} else if t != nil && trustEvents && !q.EveryFile {
			plan.Listed = plan.list(t, q)
		}
	})
	if damaged != nil {
		l.discard(damaged)
	}
	return plan
}

// read applies every change made so far. If there is a snapshot, it then calls
// use with that and its tree, which may be nil. Several reads may run at once.
func (l *Live) read(use func(*snapshot, *tree.Tree)) {
	s, t := func() (*snapshot, *tree.Tree) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.catchUp()
		l.readers.RLock()
		return l.snapshot, l.tree
	}()
	defer l.readers.RUnlock()
	if s != nil {
		use(s, t)
	}
}

// discard has a damaged snapshot built again, unless it has been replaced already.
func (l *Live) discard(s *snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.snapshot == s {
		l.dropTree(errDamaged)
		l.setSnapshot(nil)
		l.stale, l.status.Ready = true, false
	}
}

// loadStored lets searches use the index that an earlier process left.
func (l *Live) loadStored() {
	l.load.Do(func() {
		if s, err := openSnapshot(l.cache.dirFor(l.config.Dir)); err == nil {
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
	if l.tree == nil {
		return
	}
	forgotten, err := l.tree.CatchUp(l.ctx)
	l.suspects = append(l.suspects, forgotten...)
	if err != nil {
		l.dropTree(err)
	}
}

// dropTree makes searches stat each file, for the given reason.
func (l *Live) dropTree(why error) {
	if l.tree != nil {
		l.tree.Close()
	}
	l.tree, l.events, l.status.Sweeps = nil, 0, why
	l.stale = l.stale || tree.Temporary(why)
}
