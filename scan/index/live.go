package index

import (
	"context"
	"errors"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"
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

const (
	// startDelay leaves a process that has just started free to answer its first calls.
	startDelay = 20 * time.Millisecond
	// tick is how often events are drained while no search does it.
	tick = 500 * time.Millisecond
	// maxBacklog is the unindexed work that costs a search about a millisecond.
	maxBacklog = 8 << 20
	// An update that is due rests dueRest times as long as the last one worked,
	// and one that only checks rests idleRest times as long, or minIdleRest.
	dueRest     = 4
	idleRest    = 500
	minIdleRest = time.Minute
	// maxYield is how long calls can keep the background work from running;
	// it then runs for as long, so that a stream of calls cannot starve it.
	maxYield = 400 * time.Millisecond
)

// Watch starts to keep the index of a tree. It returns at once.
func (c *Cache) Watch(tree Tree) (*Live, error) { return c.watch(tree, tuning{tick: tick}) }

func (c *Cache) watch(tree Tree, t tuning) (_ *Live, err error) {
	if tree.Dir, err = realPath(tree.Dir); err != nil {
		return nil, err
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

// Yield makes the background work give way until resume is called.
func (l *Live) Yield() (resume func()) {
	l.calls.Add(1)
	return func() { l.calls.Add(-1) }
}

func (l *Live) pause() {
	for l.calls.Load() > 0 && l.ctx.Err() == nil {
		now := time.Now().UnixNano()
		switch from := l.yieldFrom.Load(); {
		case now-from > int64(2*maxYield):
			l.yieldFrom.Store(now)
		case now-from > int64(maxYield):
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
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
	rel, inside := strings.CutPrefix(dirPrefix(q.Root.Abs), dirPrefix(l.tree.Dir))
	if !inside {
		return nil
	}
	l.loadStored()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.catchUp(); l.snapshot == nil {
		return nil
	}
	plan, err := newPlan(l.snapshot, q, q.Root.Abs)
	if err != nil {
		l.dropResident(err)
		l.setSnapshot(nil)
		l.stale, l.status.Ready = true, false
		return nil
	}
	if trustEvents && l.resident != nil && l.covers(q) {
		plan.Listed = l.resident.list(q, rel, plan)
	}
	return plan
}

// covers reports whether the resident tree is the scope of q, before its Skip.
func (l *Live) covers(q Query) bool {
	s := q.Scope
	return !q.EveryFile && !s.Follow && !s.OneFileSystem && s.MaxDepth == nil && s.MaxFileSize == nil &&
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
	return errors.Is(err, errLostEvents) || errors.Is(err, errNewRules) || errors.Is(err, errMoved)
}

func (l *Live) maintain() {
	defer close(l.done)
	for l.sleep(startDelay) {
		l.loadStored()
		worked := l.update()
		ended := time.Now()
		for l.sleep(l.tuning.tick) && !l.due(time.Since(ended), worked) {
			continue
		}
	}
}

// sleep reports false if the index was closed meanwhile.
func (l *Live) sleep(d time.Duration) bool {
	select {
	case <-l.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// due drains the events, and reports whether to update after resting so long.
func (l *Live) due(rested, worked time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := false
	if l.catchUp(); l.resident != nil {
		// While files are still changing, most would only have to be read again.
		behind = l.resident.backlog > maxBacklog && l.resident.events == 0
		l.resident.events = 0
	}
	return (behind || l.stale) && rested > dueRest*worked || rested > max(minIdleRest, idleRest*worked)
}

// update sweeps the tree into a new index and a new resident tree, while the
// old ones serve, and returns how long it took. The new tree has a watcher of
// its own, whose events wait in the kernel until it takes over.
func (l *Live) update() time.Duration {
	u := update{cache: l.cache, tree: l.tree, survey: survey{ctx: l.ctx, pause: l.pause}}
	r := &resident{dir: l.tree.Dir, dirs: map[int32]*dirNode{}, inputs: map[string]stamp{}, linked: map[*dirNode]bool{}, maxWatches: l.tuning.maxWatches}
	if r.watcher, r.failure = newWatcher(); r.failure == nil {
		u.survey.watch = r.watch
	}
	l.mu.Lock()
	l.catchUp()
	u.suspects, l.suspects, l.stale = l.suspects, nil, false
	l.mu.Unlock()

	began := time.Now()
	err := u.run()
	if err == nil {
		r.walker, r.catalog, r.root = u.walker, u.snapshot.catalog, u.root
		r.adopt(r.root, u.survey.began)
	}
	l.install(&u, r, err)
	if u.stats.ReadBytes > segmentSize {
		debug.FreeOSMemory()
	}
	// A long first build says nothing of what the next update will cost.
	return min(time.Since(began), time.Duration(u.stats.Files)*10*time.Microsecond)
}

func (l *Live) install(u *update, r *resident, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchUp()
	if l.status.Err = err; err != nil {
		l.suspects = append(l.suspects, u.suspects...)
		if r.watcher != nil {
			go r.watcher.close()
		}
		return
	}
	// The old tree's watches may be what kept the new one from having enough.
	l.stale = l.resident != nil && errors.Is(r.failure, errWatchLimit)
	l.dropResident(nil)
	u.snapshot.forgetAll(l.suspects)
	l.setSnapshot(u.snapshot)
	l.status.Ready, l.status.Stats = true, u.stats
	if l.status.Sweeps = r.failure; r.watcher != nil {
		l.resident = r
		l.catchUp()
	}
}
