//go:build linux || darwin

package sys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openRealFD opens a real path with the given open(2) flags.
func openRealFD(path string, flags int) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = openFD(path, flags|unix.O_CLOEXEC)
		return err
	})
	if errors.Is(err, unix.ELOOP) {
		return -1, ErrSwapped
	}
	return fd, err
}

func openNoLinks(path string) (*os.File, error) {
	// Without O_NONBLOCK, a pipe swapped in at the last moment would hang us.
	fd, err := openRealFD(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// A Cursor acts on entries through their directory, opened with symlinks
// forbidden so that nothing can be redirected. It keeps the last one open.
type Cursor struct {
	dir string // "" if none is open
	fd  int
}

// Close releases the open directory.
func (c *Cursor) Close() {
	if c.dir != "" {
		unix.Close(c.fd)
		c.dir = ""
	}
}

// IsAt reports whether the directory of path is open.
func (c *Cursor) IsAt(path string) bool {
	dir, _ := filepath.Split(path)
	return dir == c.dir && dir != ""
}

// enter opens the directory of path.
func (c *Cursor) enter(path string) (err error) {
	c.Close()
	if c.fd, err = openRealFD(filepath.Dir(path), searchOnly|unix.O_DIRECTORY); err == nil {
		c.dir, _ = filepath.Split(path)
	}
	return err
}

func (c *Cursor) at(action, path string, call func(dir int, name string) error) (err error) {
	if c == nil {
		c = &Cursor{}
		defer c.Close()
	}
	if len(path) >= unix.PathMax {
		err = unix.ENAMETOOLONG // What was made there, nothing could reach by its path.
	} else if !c.IsAt(path) {
		err = c.enter(path)
	}
	if err == nil {
		err = retry(func() error { return call(c.fd, path[len(c.dir):]) })
	}
	if _, wrapped := errors.AsType[*fs.PathError](err); err == nil || wrapped {
		return err
	}
	return &fs.PathError{Op: action, Path: path, Err: err}
}

// Lstat describes the entry at path.
func (c *Cursor) Lstat(path string) (fs.FileInfo, error) {
	var st unix.Stat_t
	err := c.at("lstat", path, func(dir int, name string) error { return unix.Fstatat(dir, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(st.Mode).Perm() | fileTypes[st.Mode>>12&15]
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= bit
		}
	}
	id, links := FileID{uint64(st.Dev), st.Ino}, uint64(st.Nlink) //nolint:unconvert // The types vary by platform.
	return &statInfo{fileInfo{filepath.Base(path), mode, st.Size, time.Unix(st.Mtim.Unix())}, id, links}, nil
}

// fileTypes translates the top four bits of st_mode; see inode(7).
var fileTypes = [16]fs.FileMode{
	unix.S_IFDIR >> 12: fs.ModeDir, unix.S_IFLNK >> 12: fs.ModeSymlink, unix.S_IFIFO >> 12: fs.ModeNamedPipe,
	unix.S_IFSOCK >> 12: fs.ModeSocket, unix.S_IFBLK >> 12: fs.ModeDevice, unix.S_IFCHR >> 12: fs.ModeDevice | fs.ModeCharDevice,
}

// A statInfo is a third the size of what package os returns, which tells in a large tree.
type statInfo struct {
	fileInfo
	id    FileID
	links uint64
}

func (c *Cursor) open(path string, flags int, perm fs.FileMode) (f *os.File, err error) {
	err = c.change("open", path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, flags|unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm))
		if err == nil {
			f = os.NewFile(uintptr(fd), path)
		}
		return err
	})
	return f, err
}

// change is at for a call that changes the disk.
func (c *Cursor) change(action, path string, call func(dir int, name string) error) error {
	if err := FaultPoint(); err != nil {
		return err
	}
	return c.at(action, path, call)
}

// between is change for a call on two entries.
func (c *Cursor) between(action, from string, dest *Cursor, to string, call func(int, string, int, string) error) error {
	return c.change(action, from, func(fromDir int, from string) error {
		return dest.at(action, to, func(toDir int, to string) error { return call(fromDir, from, toDir, to) })
	})
}

// retry repeats a call that a signal interrupted.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Identify returns the identity of the entry at path, which info describes, and its number of names.
func Identify(_ string, info fs.FileInfo) (id FileID, links uint64) {
	if st, ok := info.(*statInfo); ok {
		return st.id, st.links
	}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return FileID{uint64(st.Dev), st.Ino}, uint64(st.Nlink) //nolint:unconvert // The types vary by platform.
	}
	return FileID{}, 1
}

// SameFile is [os.SameFile] for descriptions that may come from a [Cursor].
func SameFile(a, b fs.FileInfo) bool {
	idA, _ := Identify("", a)
	idB, _ := Identify("", b)
	return idA == idB
}
