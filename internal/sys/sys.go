// Package sys holds the system calls that differ by platform, apart from those
// of the search's inner loop, which are in scan/internal/fsys.
//
// A real path is absolute and holds no symlink. A call that takes one fails with
// [ErrSwapped] rather than follow a link that has appeared in it since.
package sys

import "errors"

// The errors of a call on a real path.
var (
	ErrSpecial = errors.New("not a regular file: pipes, sockets and devices are never opened")
	ErrSwapped = errors.New("part of the path became a symbolic link while in use")
)

// A FileID is the same for every name of a file, and differs from that of every other file.
type FileID struct{ Device, Inode uint64 }

// A Volume is a file system as mounted at one place. A rename cannot leave it.
type Volume struct{ device, mount uint64 }

// Workers lowers a number of workers to what the limit on open files allows.
// Each may hold four, and as many are left to the rest of the process.
func Workers(wanted int) int { return max(1, min(wanted, MaxOpen()/8)) }

// InjectFault is asked before each change to the disk. Only tests set it.
var InjectFault func() error

// FaultPoint returns the error, if any, that a test wants the next change to fail with.
func FaultPoint() error {
	if InjectFault != nil {
		return InjectFault()
	}
	return nil
}

// A DirID identifies a directory in a way that outlasts a remount, at which the
// number of a device can change. A field that the file system lacks is zero.
type DirID struct {
	Inode uint64 `json:"inode,omitzero"`
	Born  int64  `json:"born,omitzero"` // in nanoseconds; tells apart equal inodes of two file systems
}

// BulkSyncFiles is the number of paths from which one syncfs is the quicker
// way: for 1,265 new files it took 25 ms, and 16 fsyncs at a time took 65.
const BulkSyncFiles = 64
