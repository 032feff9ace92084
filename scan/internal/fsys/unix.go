//go:build unix

package fsys

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"fsu/internal/sys"
)

// A Dir is an open directory.
type Dir File

// A File is a file open for reading.
type File struct {
	fd    int
	local bool
}

// O_NONBLOCK keeps a FIFO that took a file's place from hanging the open.
const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

// O_DIRECTORY refuses a FIFO by itself, and package os would hand a
// non-blocking descriptor to the poller before listing it.
const dirFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_DIRECTORY

// WorkingDir resolves paths as the process does. It is not listed or closed.
func WorkingDir() Dir { return Dir{fd: unix.AT_FDCWD} }

// DirOf opens the directory f again, with a position of its own.
func DirOf(f *os.File) (Dir, error) { return Dir{fd: int(f.Fd())}.OpenDir(".", false) }

// FileOf opens the file f again.
func FileOf(f *os.File) (File, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return File{fd: fd}, err
}

// OpenDir opens a directory in d.
func (d Dir) OpenDir(name string, follow bool) (Dir, error) {
	if fd, ok := d.openOnMount(name, dirFlags); ok {
		return Dir{fd, true}, nil
	}
	fd, err := d.open(name, dirFlags, follow)
	return Dir{fd, err == nil && sys.IsLocal(fd)}, err
}

// Open opens a file in d.
func (d Dir) Open(name string, follow bool) (File, error) {
	if d.local {
		if fd, err := d.open(name, readFlags, false); err == nil || !follow {
			return File{fd, true}, err
		}
	}
	// A link, or a path from the working directory, may lead to any file system.
	fd, err := d.open(name, readFlags, follow)
	return File{fd, err == nil && (d.local || d.fd == unix.AT_FDCWD) && sys.IsLocal(fd)}, err
}

func (d Dir) open(name string, flags int, follow bool) (int, error) {
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	for {
		if fd, err := d.openat(name, flags); !interrupted(err) {
			return fd, err
		}
	}
}

// Stat describes an entry of d.
func (d Dir) Stat(name string, follow bool) (Info, error) {
	flags := unix.AT_SYMLINK_NOFOLLOW
	if follow {
		flags = 0
	}
	var st unix.Stat_t
	for {
		if err := d.fstatat(name, &st, flags); !interrupted(err) {
			return infoOf(&st), err
		}
	}
}

// Info describes the directory itself.
func (d Dir) Info() (Info, error) { return File(d).Info() }

// Close releases the directory.
func (d Dir) Close() { File(d).Close() }

// Info describes the file.
func (f File) Info() (Info, error) {
	var st unix.Stat_t
	err := unix.Fstat(f.fd, &st)
	return infoOf(&st), err
}

func (f File) readAt(p []byte, offset int64) (int, error) {
	for {
		if n, err := f.pread(p, offset); !interrupted(err) {
			return n, err
		}
	}
}

// Map maps the first size bytes of the file. Reading past the end of a file
// that has shrunk since is a fault: see Guard.
func (f File) Map(size int) ([]byte, error) {
	return unix.Mmap(f.fd, 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

// Unmap releases what Map returned.
func Unmap(data []byte) { _ = unix.Munmap(data) }

func interrupted(err error) bool { return err == unix.EINTR }

//nolint:unconvert // The fields' types differ between platforms.
func infoOf(st *unix.Stat_t) Info {
	info := Info{
		Links:    uint32(st.Nlink),
		Size:     st.Size,
		Modified: int64(st.Mtim.Sec)*int64(time.Second) + int64(st.Mtim.Nsec),
		Changed:  int64(st.Ctim.Sec)*int64(time.Second) + int64(st.Ctim.Nsec),
		ID:       ID{Device: uint64(st.Dev), Inode: uint64(st.Ino)},
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = Regular
	case unix.S_IFDIR:
		info.Kind = Directory
	case unix.S_IFLNK:
		info.Kind = Symlink
	}
	return info
}

// HasWriter reports whether a process is known to have the file open for writing, or mapped so.
func (f File) HasWriter() bool { return sys.HasWriter(uintptr(f.fd)) }
