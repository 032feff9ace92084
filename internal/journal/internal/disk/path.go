package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// Separator is [filepath.Separator] as a string.
const Separator = string(filepath.Separator)

// Hidden reports whether name starts with prefix. An empty prefix hides nothing.
func Hidden(name, prefix string) bool { return prefix != "" && strings.HasPrefix(name, prefix) }

// Exists is false only when it is certain that nothing is at path.
func Exists(path string) bool { return !Absent(path) }

// Absent is true only when it is certain that nothing is at path.
func Absent(path string) bool {
	_, err := os.Lstat(path)
	return workspace.IsMissing(err)
}

// Present is true only when it is certain that something is at path.
func Present(path string) bool {
	_, err := sys.ByPath.Lstat(path)
	return err == nil
}

// IsGone reports whether a path no longer leads where it did.
func IsGone(err error) bool {
	return workspace.IsMissing(err) || errors.Is(err, workspace.ErrSwapped)
}

// ReadNames lists one of our own directories. A missing one is empty.
func ReadNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

// ListDir lists the directory at a real path.
func ListDir(path string) ([]string, error) {
	dir, _, err := sys.OpenReal(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// A PathSet is a list of paths without repeats.
type PathSet struct {
	List []string
	// known is true for the paths in the list, and false for the directories above them.
	known map[string]bool
}

// Add adds path unless the set has it.
func (s *PathSet) Add(path string) {
	if s.known == nil {
		s.known = map[string]bool{}
	}
	if s.known[path] {
		return
	}
	s.known[path], s.List = true, append(s.List, path)
	for dir := filepath.Dir(path); !s.AnyWithin(dir); dir = filepath.Dir(dir) {
		s.known[dir] = false
	}
}

// AnyWithin reports whether one of the paths is dir or lies below it.
func (s *PathSet) AnyWithin(dir string) bool {
	_, known := s.known[dir]
	return known
}

// Holds reports whether path is one of the paths or lies below one.
func (s *PathSet) Holds(path string) bool {
	for above := ""; len(s.List) > 0 && path != above; path, above = filepath.Dir(path), path {
		if s.known[path] {
			return true
		}
	}
	return false
}
