//go:build unix && !(linux && (amd64 || arm64))

package fsys

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func (d Dir) openat(name string, flags int) (int, error) { return unix.Openat(d.fd, name, flags, 0) }

func (Dir) openOnMount(string, int) (fd int, ok bool) { return -1, false }

func (f File) pread(p []byte, offset int64) (int, error) { return unix.Pread(f.fd, p, offset) }

// Close releases the file. Nothing was written, so nothing can fail to be.
func (f File) Close() { _ = unix.Close(f.fd) }

func (d Dir) fstatat(name string, st *unix.Stat_t, flags int) error {
	return unix.Fstatat(d.fd, name, st, flags)
}

// read goes through package os, which is one pass of readdir. On macOS, x/sys
// has no getattrlistbulk, and imitates getdirentries by opening the directory
// again and reading it from the start for each buffer.
func (l *Lister) read(d Dir) error {
	fd, err := unix.FcntlInt(uintptr(d.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), ".")
	defer f.Close()
	entries, err := f.ReadDir(-1)
	for _, e := range entries {
		l.entries = append(l.entries, Entry{Name: e.Name(), Kind: kindOf(e.Type())})
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func kindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return Regular
	case fs.ModeDir:
		return Directory
	case fs.ModeSymlink:
		return Symlink
	}
	return Special
}
