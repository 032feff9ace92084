// Package stamp tells whether a file or directory is as it was, from a stat alone.
//
// A stamp is a hash of a name, identity, size and times; zero stands for none.
// A file is named by its last element, so that it stays known when a directory
// above it moves. A directory is named by its whole path.
package stamp

import (
	"time"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"fsu/scan/internal/fsys"
)

// A Maker makes the stamps of one tree.
type Maker struct{ rootDevice uint64 }

// For returns the Maker of the tree at dir.
func For(dir string) Maker {
	info, _ := fsys.WorkingDir().Stat(dir, true) // After a failure, stamps only fail to match.
	return Maker{info.ID.Device}
}

// Of returns a stamp. It leaves out the number of the tree's own device, which can
// change at a remount, except where times are too coarse to tell two disk images apart.
func (m Maker) Of(name string, info fsys.Info) uint64 {
	if info.ID.Inode == 0 {
		return 0
	}
	if info.ID.Device == m.rootDevice && !hasCoarseTimes(info) {
		info.ID.Device = 0
	}
	facts := [...]uint64{
		xxhash.Sum64String(name), uint64(info.Size), uint64(info.Modified), uint64(info.Changed),
		info.ID.Device, info.ID.Inode, uint64(info.Kind),
	}
	return xxhash.Sum64((*[unsafe.Sizeof(facts)]byte)(unsafe.Pointer(&facts))[:])
}

const (
	// FineMargin is several ticks of the clock that a kernel stamps files with.
	FineMargin = 50 * time.Millisecond
	// coarseMargin covers the two-second times of FAT, and a server's clock.
	coarseMargin = 3 * time.Second
	// writeTimePerKiB allows for a write that stamps the file and is still
	// copying, at 50 MB a second.
	writeTimePerKiB = 20 * time.Microsecond
)

func hasCoarseTimes(info fsys.Info) bool { return info.Changed%int64(10*time.Millisecond) == 0 }

// SettlesAt returns the time after which any further change to a file must
// change its stamp. What is read of it earlier may not be indexed.
func SettlesAt(info fsys.Info, local bool) time.Time {
	margin := FineMargin
	if !local || hasCoarseTimes(info) {
		margin = coarseMargin
	}
	changed := info.Changed
	// FAT has no change time. A modification time far ahead was set by hand.
	if info.Modified > changed && info.Modified < time.Now().Add(margin).UnixNano() {
		changed = info.Modified
	}
	return time.Unix(0, changed).Add(margin + time.Duration(info.Size>>10)*writeTimePerKiB)
}
