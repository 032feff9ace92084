package workspace

import (
	"io/fs"
	"os"

	"fsu/internal/sys"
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

// OpenReal is [sys.OpenReal].
func OpenReal(path string) (*os.File, fs.FileInfo, error) { return sys.OpenReal(path) }

// LstatReal is [sys.LstatReal].
func LstatReal(path string) (fs.FileInfo, error) { return sys.LstatReal(path) }
