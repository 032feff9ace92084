package ignore

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/internal/testenv"
)

// sandbox returns a directory that holds an empty home, and keeps the user's
// git configuration out of the test.
func sandbox(t *testing.T) string {
	t.Helper()
	dir := physical(t.TempDir())
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("USERPROFILE", filepath.Join(dir, "home"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_DIR", "GIT_INDEX_FILE", "RIPGREP_CONFIG_PATH"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	return dir
}

// A tree maps paths to contents. A path that ends in a slash is a directory.
type tree map[string]string

func (files tree) write(t *testing.T, dir string) {
	t.Helper()
	for name, content := range files {
		parent, base := path.Split(name)
		err := os.MkdirAll(filepath.Join(dir, parent), 0o755)
		if err == nil && base != "" {
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	testenv.NeedGit(t)
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %q: %v", args, err)
	}
	return string(out)
}

func splitSorted(out string) []string {
	return slices.Sorted(strings.FieldsFuncSeq(filepath.ToSlash(out), func(r rune) bool { return r == 0 }))
}

func untracked(t *testing.T, dir string) []string {
	t.Helper()
	return splitSorted(git(t, dir, "ls-files", "-z", "--others", "--exclude-standard"))
}

// walk lists the files in scope below start, as a real walker would.
func walk(t *testing.T, cfg Config, start string) (files []string, errs []error) {
	t.Helper()
	f, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	var visit func(d *Dir, rel string)
	visit = func(d *Dir, rel string) {
		entries, err := os.ReadDir(filepath.Join(start, rel))
		if err != nil {
			t.Fatal(err)
		}
		var has Markers
		for _, e := range entries {
			has |= MarkerOf(e.Name())
		}
		errs = append(errs, d.Load(has, func(name string) ([]byte, error) {
			return os.ReadFile(filepath.Join(start, rel, name))
		})...)
		for _, e := range entries {
			switch {
			case d.Decide(e.Name(), e.IsDir()) != Keep:
			case e.IsDir():
				visit(d.Child(e.Name()), path.Join(rel, e.Name()))
			default:
				files = append(files, path.Join(rel, e.Name()))
			}
		}
	}
	d, errs := f.Start(start)
	visit(d, "")
	slices.Sort(files)
	return files, errs
}

func wantFiles(t *testing.T, cfg Config, start string, want []string) {
	t.Helper()
	got, errs := walk(t, cfg, start)
	if len(errs) > 0 || !slices.Equal(got, want) {
		t.Errorf("in %s:\n got %q, errors %v\nwant %q", start, got, errs, want)
	}
}

// withGitignore returns a directory with these rules and no others.
func withGitignore(rules string) *Dir {
	d := &Dir{filter: new(Filter), gitRules: true}
	d.Load(markGitignore, func(string) ([]byte, error) { return []byte(rules), nil })
	return d
}

// isIgnored judges a path, which is a directory if it ends in a slash.
func isIgnored(d *Dir, path string) bool {
	for path != "" {
		name, rest, isDir := strings.Cut(path, "/")
		if d.Decide(name, isDir) == Ignored {
			return true
		}
		d, path = d.Child(name), rest
	}
	return false
}
