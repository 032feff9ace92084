//go:build linux || darwin

package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fsu/internal/workspace"
)

// A cursor acts on entries through their directory, opened with symlinks
// forbidden so that nothing can be redirected. It keeps the last one open.
type cursor struct {
	dir string // "" if none is open
	fd  int
}

func (c *cursor) close() {
	if c.dir != "" {
		unix.Close(c.fd)
		c.dir = ""
	}
}

// isAt reports whether the directory of path is open.
func (c *cursor) isAt(path string) bool {
	dir, _ := filepath.Split(path)
	return dir == c.dir && dir != ""
}

// enter opens the directory of path. Going down one level needs no walk from the top.
func (c *cursor) enter(path string) (err error) {
	const flags = searchOnly | unix.O_DIRECTORY
	dir, _ := filepath.Split(path)
	fd := -1
	if name, below := strings.CutPrefix(dir, c.dir); below && c.dir != "" && strings.Count(name, "/") == 1 {
		fd, err = unix.Openat(c.fd, name[:len(name)-1], flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	}
	c.close()
	if fd < 0 || err != nil {
		if fd, err = workspace.OpenFD(parent(path), flags); err != nil {
			return err
		}
	}
	c.dir, c.fd = dir, fd
	return nil
}

func (c *cursor) at(action, path string, call func(dir int, name string) error) (err error) {
	if c == nil {
		c = &cursor{}
		defer c.close()
	}
	if len(path) >= unix.PathMax {
		err = unix.ENAMETOOLONG // What was made there, nothing could reach by its path.
	} else if !c.isAt(path) {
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

func (c *cursor) lstat(path string) (fs.FileInfo, error) {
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
	id, links := fileID{uint64(st.Dev), st.Ino}, uint64(st.Nlink) //nolint:unconvert // The types vary by platform.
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
	id    fileID
	links uint64
}

func (c *cursor) open(path string, flags int, perm fs.FileMode) (f *os.File, err error) {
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
func (c *cursor) change(action, path string, call func(dir int, name string) error) error {
	if err := faultPoint(); err != nil {
		return err
	}
	return c.at(action, path, call)
}

// between is change for a call on two entries.
func (c *cursor) between(action, from string, dest *cursor, to string, call func(int, string, int, string) error) error {
	return c.change(action, from, func(fromDir int, from string) error {
		return dest.at(action, to, func(toDir int, to string) error { return call(fromDir, from, toDir, to) })
	})
}
