//go:build darwin || windows

package sys

import "os"

// IsOverlay reports false, since only Linux has overlay file systems.
func IsOverlay(string) bool { return false }

// FixDirID has nothing to do without overlays.
func FixDirID(string) {}

// StartWriteback does nothing here.
func StartWriteback(*os.File) {}

// SyncVolume reports that it has synced nothing.
func SyncVolume(string, int, int64) (bool, error) { return false, nil }

// HasWriter reports false, since only Linux can tell.
func (*Cursor) HasWriter(string) bool { return false }
