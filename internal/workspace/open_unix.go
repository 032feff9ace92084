//go:build linux || darwin

package workspace

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// OpenFD opens a real path with the given open(2) flags and returns the
// descriptor. It fails with [ErrSwapped] if any part of the path is a symlink.
func OpenFD(path string, flags int) (int, error) {
	for {
		fd, err := openFD(path, flags|unix.O_CLOEXEC)
		if errors.Is(err, unix.ELOOP) {
			return -1, ErrSwapped
		}
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func openNoLinks(path string) (*os.File, error) {
	// Without O_NONBLOCK, a pipe swapped in at the last moment would hang us.
	fd, err := OpenFD(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
