package index

import (
	"errors"
	"runtime"
	"runtime/debug"
	"time"

	"fsu/scan/tree"
)

const (
	// startDelay leaves a process that has just started free to answer its first calls.
	startDelay = 20 * time.Millisecond
	// tick is how often events are drained while no search does it.
	tick = 500 * time.Millisecond
	// maxBacklog is the unindexed work that costs a search about a millisecond.
	maxBacklog = 8 << 20
	// maxYield is how long calls can keep the background work from running;
	// it then runs for as long, so that a stream of calls cannot starve it.
	maxYield = 2 * time.Second
	// manyFiles is the size of tree whose update leaves garbage worth returning to the system.
	manyFiles = 50_000
)

// Yield makes the background work give way until resume is called.
func (l *Live) Yield() (resume func()) {
	l.calls.Add(1)
	return func() { l.calls.Add(-1) }
}

func (l *Live) pause() {
	// Windows cannot rename a directory while anything below it is open. A
	// rename there waits for the survey to move on, so the survey must not stop.
	if runtime.GOOS == "windows" {
		return
	}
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

func (l *Live) maintain() {
	defer close(l.done)
	var p pace
	for rested := minIdleRest; l.sleep(startDelay); {
		l.loadStored()
		worked, err := l.update()
		p.note(rested, worked, err != nil)
		for ended := time.Now(); l.sleep(l.tick); {
			rested = time.Since(ended)
			if p.due(rested, l.need()) {
				break
			}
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

// need drains the events, and says how much an update would help.
func (l *Live) need() need {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchUp()
	var now tree.Status
	if l.tree != nil {
		now = l.tree.Status()
	}
	busy := now.Events > l.events
	l.events = now.Events
	switch {
	case l.stale:
		return needNow
	case now.Backlog <= maxBacklog:
		return needNone
	case busy:
		return needSoon
	}
	return needNow
}

// update makes a new index and a new tree in memory while the old ones
// serve, and returns how long it took. The new tree has a watcher of
// its own, whose events wait in the kernel until it takes over.
func (l *Live) update() (time.Duration, error) {
	u := update{ctx: l.ctx, cache: l.cache, config: l.config, pause: l.pause}
	l.mu.Lock()
	l.catchUp()
	u.suspects, l.suspects, l.stale = l.suspects, nil, false
	first := !l.status.Ready
	// Queries check what they read, and damage that they find clears Ready.
	u.trustsSegments = !first && l.status.Err == nil
	l.mu.Unlock()

	began := time.Now()
	err := u.run()
	if err == nil {
		u.tree.Start(u.snapshot.catalog)
	}
	l.install(&u, err)
	stats := u.stats // so that the rest of u, with the old catalog, is garbage
	if stats.ReadBytes > segmentSize || stats.Files > manyFiles {
		debug.FreeOSMemory()
	}
	worked := time.Since(began)
	if first && err == nil {
		// A long first build says nothing of what the next update will cost.
		worked = min(worked, time.Duration(stats.Files)*10*time.Microsecond)
	}
	return worked, err
}

func (l *Live) install(u *update, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchUp()
	l.status.Err = err
	if err != nil {
		l.suspects = append(l.suspects, u.suspects...)
		if u.tree != nil {
			u.tree.Close()
		}
		return
	}
	hadTree := l.tree != nil
	l.dropTree(nil)
	u.snapshot.forgetAll(l.suspects)
	l.setSnapshot(u.snapshot)
	l.tree, l.stale = u.tree, false
	l.status.Ready, l.status.Stats = true, u.stats
	l.catchUp()
	// The old tree's watches may be what kept the new one from having enough.
	if hadTree && errors.Is(l.status.Sweeps, tree.ErrWatchLimit) {
		l.stale = true
	}
}
