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
	f, info, err := sys.OpenReal(path)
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
	info, err := sys.LstatReal(path)
	return info, w.Explain(path, err)
}
