package fsys

import "golang.org/x/sys/unix"

// DiskReads returns a count that grows when the process reads what the page cache lacks.
func DiskReads() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return int64(usage.Inblock) //nolint:unconvert // Its type differs between processors.
}

// Prefetch starts to bring the first size bytes into the page cache, and does not wait.
func (f File) Prefetch(size int64) { _ = unix.Fadvise(f.fd, 0, size, unix.FADV_WILLNEED) }

// Sequential has the kernel read twice as far ahead.
func (f File) Sequential() { _ = unix.Fadvise(f.fd, 0, 0, unix.FADV_SEQUENTIAL) }
