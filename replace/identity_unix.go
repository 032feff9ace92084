//go:build unix

package replace

import (
	"os"
	"syscall"
)

// identify returns the identity and the size of an open file.
func identify(f *os.File) (identity, int64, error) {
	info, err := f.Stat()
	if err != nil {
		return identity{}, 0, err
	}
	stat := info.Sys().(*syscall.Stat_t)                          //nolint:errcheck // It has no other type on these systems.
	return identity{uint64(stat.Dev), stat.Ino}, info.Size(), nil //nolint:unconvert // Dev is narrower on macOS.
}
