//go:build !linux

package tree

import (
	"errors"

	"fsu/scan/internal/fsys"
)

// Only inotify promises that an event is queued before the writer's call
// returns, so other systems have no watcher, and sweep.
type watcher struct{ mountNames map[string]bool }

var errNoWatcher = errors.New("this system cannot report every change in time")

func newWatcher() (*watcher, error)          { return nil, errNoWatcher }
func (*watcher) add(fsys.Dir) (int32, error) { return 0, errNoWatcher }
func (*watcher) remove(int32)                {}
func (*watcher) drain(func(event)) bool      { return false }
func (*watcher) close()                      {}
