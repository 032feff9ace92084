//go:build unix && !(linux && (amd64 || arm64))

package fsys

import (
	"os"

	"golang.org/x/sys/unix"
)

func openat(dir int, name string, flags int) (int, error) { return unix.Openat(dir, name, flags, 0) }

func fstatat(dir int, name string, st *unix.Stat_t, flags int) error {
	return unix.Fstatat(dir, name, st, flags)
}

// Local reports whether a short read in d is known to be the end of the file.
func (d Dir) Local() bool { return false }

func (l *Lister) read(d Dir) error {
	fd, err := unix.FcntlInt(uintptr(d.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), ".")
	defer f.Close()
	return l.readPortably(f)
}
