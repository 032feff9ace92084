//go:build unix && !(linux && (amd64 || arm64))

package fsys

import (
	"os"

	"golang.org/x/sys/unix"
)

func (d Dir) openat(name string, flags int) (int, error) { return unix.Openat(d.fd, name, flags, 0) }

func (f File) pread(p []byte, offset int64) (int, error) { return unix.Pread(f.fd, p, offset) }

// Close releases the file. Nothing was written, so nothing can fail to be.
func (f File) Close() { _ = unix.Close(f.fd) }

func (d Dir) fstatat(name string, st *unix.Stat_t, flags int) error {
	return unix.Fstatat(d.fd, name, st, flags)
}

func isLocal(int) bool { return false }

func (l *Lister) read(d Dir) error {
	fd, err := unix.FcntlInt(uintptr(d.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), ".")
	defer f.Close()
	return l.readPortably(f)
}
