//go:build unix

package sys

import (
	"math"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// MaxOpen returns how many files the process may have open, or 0 if that is not known.
var MaxOpen = sync.OnceValue(func() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, math.MaxInt32))
})

// IdentifyOpen returns the identity and the size of an open file.
func IdentifyOpen(f *os.File) (FileID, int64, error) {
	info, err := f.Stat()
	if err != nil {
		return FileID{}, 0, err
	}
	st := info.Sys().(*syscall.Stat_t)
	return FileID{uint64(st.Dev), st.Ino}, info.Size(), nil //nolint:unconvert // Dev is narrower on macOS.
}
