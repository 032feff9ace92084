package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A File is an open regular file or directory.
type File struct {
	*os.File
	Path string      // its real path
	Root string      // the outermost allowed directory that holds it; "" if unconfined
	Info fs.FileInfo // as of the open
}

// Open resolves a caller's name and opens the file or directory for reading.
func (w *Workspace) Open(name string) (*File, error) {
	path, err := w.Resolve(name, Read)
	if err != nil {
		return nil, err
	}
	f, info, err := OpenReal(path)
	if err != nil {
		return nil, w.Explain(path, err)
	}
	return &File{File: f, Path: path, Root: w.RootOf(path), Info: info}, nil
}

// OpenFile is Open for a name that must be a regular file.
func (w *Workspace) OpenFile(name string) (*File, error) {
	f, err := w.Open(name)
	if err == nil && f.Info.IsDir() {
		f.Close()
		return nil, w.Explain(f.Path, ErrIsDir)
	}
	return f, err
}

// Lstat describes the entry at a real path without following any symlink.
func (w *Workspace) Lstat(path string) (fs.FileInfo, error) {
	if err := w.Check(path, Read); err != nil {
		return nil, err
	}
	info, err := LstatReal(path)
	return info, w.Explain(path, err)
}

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
