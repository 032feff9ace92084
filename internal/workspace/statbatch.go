package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A StatBatch describes many entries in a row. When several share a directory, it
// opens that directory once. The zero value is ready for use by one goroutine,
// which must Close it.
type StatBatch struct {
	dir    string
	asked  int      // how many entries of dir were asked for in a row
	opened *os.Root // dir, once enough were
}

// Plain resolves a caller's name and describes it in one step. The info is nil
// unless the name is clean, may be read, exists and passes through no symlink.
func (s *StatBatch) Plain(w *Workspace, name string) (path string, info fs.FileInfo) {
	path, err := w.Absolute(name)
	if err != nil || filepath.Clean(path) != path || !w.Allows(path, Read) {
		return "", nil
	}
	info, err = s.LstatReal(path)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() || onDisk(path) != path {
		return "", nil
	}
	return path, info
}

// LstatReal is like the function of that name.
func (s *StatBatch) LstatReal(path string) (fs.FileInfo, error) {
	if dir := filepath.Dir(path); dir != s.dir {
		s.Close()
		s.dir, s.asked = dir, 0
	}
	const worthOpening = 5 // Opening costs as much as looking up that many whole paths.
	s.asked++
	if s.asked == worthOpening {
		s.opened = OpenRootReal(s.dir)
	}
	if s.opened != nil {
		if info, err := s.opened.Lstat(filepath.Base(path)); err == nil {
			return info, nil
		}
	}
	return LstatReal(path)
}

// OpenRootReal opens the directory dir. It returns nil if that fails, or if any part of dir is a symlink.
func OpenRootReal(dir string) *os.Root {
	want, err := LstatReal(dir)
	if err != nil || !want.IsDir() {
		return nil
	}
	// With the dot, a pipe that takes the directory's place is not opened.
	root, err := os.OpenRoot(dir + separator + ".")
	if err != nil {
		return nil
	}
	if got, err := root.Stat("."); err != nil || !os.SameFile(got, want) {
		root.Close()
		return nil
	}
	return root
}

// Close releases the directory that the batch holds open.
func (s *StatBatch) Close() {
	if s.opened != nil {
		s.opened.Close()
		s.opened = nil
	}
}
