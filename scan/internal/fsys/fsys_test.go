package fsys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/internal/testenv"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// scratch opens a new directory that holds the named files, each with its name as its content.
func scratch(t *testing.T, names ...string) (string, Dir) {
	t.Helper()
	path := t.TempDir()
	for _, name := range names {
		check(os.WriteFile(filepath.Join(path, name), []byte(name), 0o644))
	}
	d := must(WorkingDir().OpenDir(path, false))
	t.Cleanup(d.Close)
	return path, d
}

func content(f File) string {
	defer f.Close()
	buf := make([]byte, 1<<10)
	return string(buf[:must(f.Fill(buf, 0))])
}

func TestListSpansSeveralBuffers(t *testing.T) {
	names := []string{".hidden", "Upper", "with space", "日本語😀"}
	for i := range 600 {
		names = append(names, fmt.Sprint(strings.Repeat("n", 100), i))
	}
	path, d := scratch(t, names...)
	check(os.Mkdir(filepath.Join(path, "dir"), 0o755))
	want := []Entry{{Name: "dir", Kind: Directory}}
	for _, name := range names {
		want = append(want, Entry{Name: name, Kind: Regular})
	}
	slices.SortFunc(want, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })

	var lister Lister
	// Wine gives dot files the hidden attribute, and Windows does not.
	same := func(a, b Entry) bool { return a.Name == b.Name && a.Kind == b.Kind }
	if got := must(lister.List(d)); !slices.EqualFunc(got, want, same) {
		t.Errorf("listed %d entries, want %d:\n%v", len(got), len(want), got)
	}
	for _, name := range names[:5] {
		if got := content(must(d.Open(name, false))); got != name {
			t.Errorf("%s holds %q", name, got)
		}
	}
	empty := must(d.OpenDir("dir", false))
	defer empty.Close()
	if got := must(lister.List(empty)); len(got) > 0 {
		t.Errorf("an empty directory lists %v", got)
	}
}

// The index compares what one route found with what another finds.
func TestEveryRouteGivesOneInfo(t *testing.T) {
	dir, d := scratch(t, "file", "other")
	path := filepath.Join(dir, "file")
	want, theirs := must(d.Stat("file", false)), must(os.Stat(path))
	if want.Kind != Regular || want.Size != 4 || want.Links != 1 || want.Changed == 0 || want.Modified != theirs.ModTime().UnixNano() {
		t.Errorf("Stat = %+v, and os.Stat = %+v", want, theirs)
	}
	if other := must(d.Stat("other", false)); other.ID == want.ID {
		t.Errorf("two files have the ID %v", want.ID)
	}
	osFile := must(os.Open(path))
	defer osFile.Close()
	infos := []Info{must(d.Stat("file", true)), must(WorkingDir().Stat(path, false)), must(WorkingDir().Stat(path, true))}
	for _, f := range []File{must(d.Open("file", false)), must(WorkingDir().Open(path, true)), must(FileOf(osFile))} {
		infos = append(infos, must(f.Info()))
		if got := content(f); got != "file" {
			t.Errorf("read %q", got)
		}
	}
	for route, got := range infos {
		if got != want {
			t.Errorf("route %d gives %+v, want %+v", route, got, want)
		}
	}
}

func TestDirOfListsFromTheStart(t *testing.T) {
	path, _ := scratch(t, "a", "b")
	osDir := must(os.Open(path))
	defer osDir.Close()
	for range 2 {
		d := must(DirOf(osDir))
		if got := must(new(Lister).List(d)); len(got) != 2 {
			t.Errorf("listed %v", got)
		}
		d.Close()
	}
}

func TestErrorsAreThoseOfPackageOS(t *testing.T) {
	_, d := scratch(t, "file")
	if _, err := d.Open("missing", false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("opening a missing file: %v", err)
	}
	if _, err := d.OpenDir("file", false); err == nil {
		t.Error("a file opened as a directory")
	}
}

func TestAnOpenFileBlocksNoEdit(t *testing.T) {
	dir, d := scratch(t, "file")
	path := filepath.Join(dir, "file")
	f := must(d.Open("file", false))
	check(os.WriteFile(path, []byte("edited"), 0o644))
	check(os.Rename(path, path+".old"))
	check(os.Remove(path + ".old"))
	if got := content(f); got != "edited" {
		t.Errorf("read %q", got)
	}
}

func TestALinkIsFollowedOnlyOnRequest(t *testing.T) {
	outside, _ := scratch(t, "secret")
	path, d := scratch(t)
	check(testenv.Symlink(t, outside, filepath.Join(path, "link")))
	if got := must(new(Lister).List(d)); !slices.Equal(got, []Entry{{Name: "link", Kind: Symlink}}) {
		t.Errorf("listed %v", got)
	}
	if own, target := must(d.Stat("link", false)), must(d.Stat("link", true)); own.Kind != Symlink || target.Kind != Directory {
		t.Errorf("the link is %+v, and its target %+v", own, target)
	}
	if _, err := d.OpenDir("link", false); err == nil {
		t.Error("the link was followed")
	}
	target := must(d.OpenDir("link", true))
	defer target.Close()
	if got := content(must(target.Open("secret", false))); got != "secret" {
		t.Errorf("read %q", got)
	}
}
