package index

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"fsu/scan/internal/fsys"
)

// A stamp stands for one state of one file or directory; zero stands for none.
// A file is named by its last element, so that it stays known when a directory
// above it moves, and a directory by its whole path.
type stamp uint64

// A stamper makes the stamps of one tree.
type stamper struct{ rootDevice uint64 }

func stamperFor(tree string) stamper {
	info, _ := fsys.WorkingDir().Stat(tree, true) // After a failure, stamps only fail to match.
	return stamper{info.ID.Device}
}

// stampOf leaves out the number of the tree's own device, which can change at a
// remount. It keeps it where times are too coarse to tell two disk images apart.
func (s stamper) stampOf(name string, info fsys.Info) stamp {
	if info.ID.Inode == 0 {
		return 0
	}
	if info.ID.Device == s.rootDevice && !hasCoarseTimes(info) {
		info.ID.Device = 0
	}
	facts := [...]uint64{
		xxhash.Sum64String(name), uint64(info.Size), uint64(info.Modified), uint64(info.Changed),
		info.ID.Device, info.ID.Inode, uint64(info.Kind),
	}
	return stamp(xxhash.Sum64(asBytes(facts[:])))
}

const (
	// fineMargin is several ticks of the clock that a kernel stamps files with.
	fineMargin = 50 * time.Millisecond
	// coarseMargin covers the two-second times of FAT, and a server's clock.
	coarseMargin = 3 * time.Second
	// writeTimePerKiB allows for a write that stamps the file and is still
	// copying, at 50 MB a second.
	writeTimePerKiB = 20 * time.Microsecond
)

func hasCoarseTimes(info fsys.Info) bool { return info.Changed%int64(10*time.Millisecond) == 0 }

// settlesAt returns the time after which any further change to a file must
// change its stamp. What is read of it earlier may not be indexed.
func settlesAt(info fsys.Info, local bool) time.Time {
	margin := fineMargin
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
