package index

import "time"

// WatchTuned is Watch with another pace, and a limit on watches if positive.
func (c *Cache) WatchTuned(tree Tree, tick time.Duration, maxWatches int) (*Live, error) {
	return c.watch(tree, tick, maxWatches)
}

// Update does at once what the background does when an update is due.
func (l *Live) Update() { _, _ = l.update() }

// Watches counts the directories being watched.
func (l *Live) Watches() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tree == nil {
		return 0
	}
	return l.tree.Status().Watches
}

// Backlog is the work that the unindexed files add to a search.
func (l *Live) Backlog() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchUp()
	return l.tree.Status().Backlog
}
