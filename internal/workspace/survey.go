package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A Survey describes many entries at one moment, and opens only once the
// directory that a run of them shares. The zero Survey is ready for one
// goroutine, which must Close it.
type Survey struct {
	dir    string
	asked  int      // entries of dir in a row
	opened *os.Root // dir, once that pays
}

// Plain resolves a caller's name and describes it in one look. It returns a nil
// info unless the name is clean, may be read, and leads through no link to what exists.
func (s *Survey) Plain(w *Workspace, name string) (path string, info fs.FileInfo) {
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
func (s *Survey) LstatReal(path string) (fs.FileInfo, error) {
	if dir := filepath.Dir(path); dir != s.dir {
		s.Close()
		s.dir, s.asked = dir, 0
	}
	const worthOpening = 5 // It costs as much as looking up that many whole paths.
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

// OpenRootReal returns nil unless it opens the directory that dir reaches through no symlink.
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

// Close releases the directory that the survey holds open.
func (s *Survey) Close() {
	if s.opened != nil {
		s.opened.Close()
		s.opened = nil
	}
}
