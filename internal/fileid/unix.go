//go:build unix

package fileid

import (
	"math"
	"os"
	"sync"
	"syscall"
)

// Of returns the identity and the size of an open file.
func Of(f *os.File) (ID, int64, error) {
	info, err := f.Stat()
	if err != nil {
		return ID{}, 0, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return ID{uint64(stat.Dev), stat.Ino}, info.Size(), nil //nolint:unconvert // Dev is narrower on macOS.
}

var openLimit = sync.OnceValue(func() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // A limit of zero leaves one worker.
	return int(min(limit.Cur, math.MaxInt32))
})
