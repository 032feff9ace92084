package scan_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// A memoryView shows files at a root that is empty on the disk.
type memoryView struct {
	root  string
	files fstest.MapFS
}

func (v memoryView) name(path string) string {
	return "." + filepath.ToSlash(strings.TrimPrefix(path, v.root))
}

func (v memoryView) ReadFile(path string) ([]byte, error) {
	return v.files.ReadFile(strings.TrimPrefix(v.name(path), "./"))
}

func (v memoryView) ReadDir(path string) (infos []fs.FileInfo, err error) {
	entries, err := v.files.ReadDir(strings.TrimPrefix(v.name(path), "./"))
	for _, e := range entries {
		info, _ := e.Info() // It cannot fail in memory.
		infos = append(infos, info)
	}
	return infos, err
}

func TestAViewHasTheScopeOfAWalk(t *testing.T) {
	view := memoryView{t.TempDir(), fstest.MapFS{
		".ignore": {Data: []byte("*.o\n")}, "a.c": {}, "a.o": {}, "denied/b.c": {}, "link": {Mode: os.ModeSymlink},
		"sub/.ignore": {Data: []byte("!kept.o\n")}, "sub/kept.o": {}, "sub/other.o": {}, "sub/skipped": {},
	}}
	scope := walk.Scope{
		Rules: ignore.Config{NoGlobal: true, Ceiling: view.root},
		Skip:  func(rel string, _ bool) bool { return rel == "sub/skipped" },
		Deny:  func(rel string, _ bool) bool { return rel == "denied" },
	}
	var got []string
	err := scan.ViewFiles(t.Context(), scope, view, view.root, func(path string) error {
		got = append(got, view.name(path))
		return nil
	})
	if want := []string{"./a.c", "./sub/kept.o"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
