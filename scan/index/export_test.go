package index

import "time"

// WatchTuned is Watch with another pace, and a limit on watches if positive.
func (c *Cache) WatchTuned(tree Tree, tick time.Duration, maxWatches int) (*Live, error) {
	return c.watch(tree, tuning{tick: tick, maxWatches: maxWatches})
}

// Update does at once what the background does when an update is due.
func (l *Live) Update() { l.update() }

// Watches counts the directories being watched.
func (l *Live) Watches() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.resident == nil {
		return 0
	}
	return len(l.resident.dirs)
}

var ErrWatchLimit, ErrLostEvents = errWatchLimit, errLostEvents
