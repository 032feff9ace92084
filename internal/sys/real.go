//go:build linux || darwin || windows

package sys

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// OpenReal opens the regular file or directory at a real path for reading. It
// fails with [ErrSwapped] if any part of the path is a symlink, and applies no
// other rule.
func OpenReal(path string) (*os.File, fs.FileInfo, error) {
	// Opening a device or a pipe can have effects of its own, so look first.
	if info, err := os.Lstat(path); err == nil && isSpecial(info.Mode()) {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: ErrSpecial}
	}
	f, err := openNoLinks(path)
	if err != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	info, err := f.Stat()
	if err == nil && isSpecial(info.Mode()) {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrSpecial}
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// LstatReal is os.Lstat, but fails if a directory above path is a symlink.
func LstatReal(path string) (fs.FileInfo, error) {
	if filepath.Dir(path) == path {
		return os.Lstat(path)
	}
	info, err := lstatNoLinks(path)
	if err != nil {
		return nil, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return info, nil
}

func isSpecial(mode fs.FileMode) bool {
	return mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0
}

// ByPath is the [Cursor] that keeps no directory open, for a call on its own.
var ByPath *Cursor

// Create makes a file that must not exist yet, and opens it for writing.
func (c *Cursor) Create(path string, perm fs.FileMode) (*os.File, error) {
	return c.open(path, os.O_CREATE|os.O_EXCL, perm)
}

// OpenToWrite opens an existing file for writing. It fails with [syscall.EAGAIN]
// while someone holds a lease on the file.
func OpenToWrite(path string) (*os.File, error) { return ByPath.open(path, writeFlags, 0) }

// RenameNew renames, and fails with [fs.ErrExist] rather than replace anything.
func RenameNew(from, to string) error { return ByPath.RenameNew(from, ByPath, to) }

// InodeAt returns the inode number of the entry at path.
func (c *Cursor) InodeAt(path string) (uint64, error) {
	info, err := c.Lstat(path)
	if err != nil {
		return 0, err
	}
	id, _ := Identify(path, info)
	return id.Inode, nil
}

// Describe returns a FileInfo that has just the given values.
func Describe(name string, mode fs.FileMode, size int64, modified time.Time) fs.FileInfo {
	return fileInfo{name, mode, size, modified}
}

type fileInfo struct {
	name string
	mode fs.FileMode
	size int64
	time time.Time
}

func (i fileInfo) Name() string { return i.name }

func (i fileInfo) Size() int64 { return i.size }

func (i fileInfo) Mode() fs.FileMode { return i.mode }

func (i fileInfo) ModTime() time.Time { return i.time }

func (i fileInfo) IsDir() bool { return i.mode.IsDir() }

func (i fileInfo) Sys() any { return nil }

// OpenRootReal opens the directory dir. It returns nil if that fails, or if any part of dir is a symlink.
func OpenRootReal(dir string) *os.Root {
	want, err := LstatReal(dir)
	if err != nil || !want.IsDir() {
		return nil
	}
	// With the dot, a pipe that takes the directory's place is not opened.
	root, err := os.OpenRoot(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	if got, err := root.Stat("."); err != nil || !os.SameFile(got, want) {
		root.Close()
		return nil
	}
	return root
}
