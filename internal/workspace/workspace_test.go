package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fsu/internal/sys"
	"fsu/internal/testenv"
)

// scratch builds a tree from names, of which "a/" is a directory and "l->t" a
// symlink, and returns its real path. It holds the home and state directories.
func scratch(t testing.TB, names ...string) string {
	t.Helper()
	dir, err := Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for variable, sub := range map[string]string{
		"HOME": "w/home", "USERPROFILE": "w/home", "FSU_STATE_DIR": "w/p/state", "FSU_CACHE_DIR": "w/cache", "FSU_WSL_CONF": "wsl.conf",
	} {
		t.Setenv(variable, filepath.Join(dir, sub))
	}
	for _, entry := range append(names, "w/") {
		name, target, isLink := strings.Cut(entry, "->")
		path := filepath.Join(dir, name)
		switch err = os.MkdirAll(filepath.Dir(path), 0o755); {
		case err != nil:
		case isLink:
			err = testenv.Symlink(t, strings.Replace(target, "$", dir, 1), path)
		case strings.HasSuffix(name, "/"):
			err = os.MkdirAll(path, 0o755)
		default:
			err = os.WriteFile(path, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func confine(t testing.TB, dir string, c Config) *Workspace {
	t.Helper()
	c.Dirs = append([]string{filepath.Join(dir, "w")}, c.Dirs...)
	w, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestResolve(t *testing.T) {
	dir := scratch(t, "w/a/b/f", "w2/f", "w/in->a/b", "w/abs->$/w/a", "w/out->../w2", "w/dangling->a/new", "w/escape->../new",
		"w/loop->loop", "w/ro/rw/", "w/key.pem", "w/alias->key.pem", "w/named.pem->a/b/f", "w/.git/config", "w/g->.git",
		"w/home/.gitconfig->../dotfiles/git", "w/s/.git->../repo", "alias->w")
	w := confine(t, dir, Config{
		Dirs: []string{filepath.Join(dir, "w/ro/rw")}, ReadOnly: []string{filepath.Join(dir, "w/ro")},
		Deny: []string{"*.pem", "secrets/", "conf/*.key", "/top", "~/.ssh/**", filepath.Join(dir, "alias/x/*")},
	})
	for _, c := range []struct {
		name   string
		access Access
		want   any // a path below w, or an error
	}{
		{".", Read, "."},
		{"./a//b/", Read, "a/b"},
		{"a/new/er", Write, "a/new/er"},
		{"in/f", Write, "a/b/f"},
		{"in/../x", Read, "a/x"},
		{"abs/b", Read, "a/b"},
		{"dangling", Write, "a/new"},
		{"../alias/a", Read, "a"},
		{"~/x", Read, "home/x"},
		{"file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/w/a%20b#1", Read, "a b#1"},
		{"", Read, ErrEmpty},
		{"..", Read, ErrOutside},
		{"../w2/f", Read, ErrOutside},
		{"out/f", Read, ErrOutside},
		{"out/f/below", Read, ErrOutside},
		{"missing/../out/f", Read, ErrOutside},
		{"escape", Write, ErrOutside},

		{"ro/x", Read, "ro/x"},
		{"ro/x", Write, ErrReadOnly},
		{"RO/x", Write, ErrReadOnly},
		{"ro/rw/x", Write, "ro/rw/x"},
		{"ro/rw", Remove, ErrRoot},

		{"a/KEY.PEM", Read, ErrDenied},
		{"alias", Read, ErrDenied},
		{"named.pem", Read, ErrDenied},
		{"a/secrets/x/y", Read, ErrDenied},
		{"conf/a.key", Read, ErrDenied},
		{"a/conf/a.key", Read, "a/conf/a.key"},
		{"top/x", Read, ErrDenied},
		{"a/top", Read, "a/top"},
		{"home/.ssh/id", Read, ErrDenied},
		{"x/y", Read, ErrDenied},

		{".git/config", Read, ".git/config"},
		{"g/config", Write, ErrGit},
		{"a/.GiT/hooks/x", Write, ErrGit},
		{"a/.g\u200cit/x", Write, ErrGit},
		{"a/GIT~1/x", Write, ErrGit},
		{"s/.git/config", Write, ErrGit},
		{".github/x", Write, ".github/x"},
		{"~/.gitconfig", Write, ErrGit},
		{"dotfiles/git", Write, ErrGit},
		{"~/.config/git/config", Write, ErrGit},
		{"~/.config", Remove, ErrGit},

		{"p/state/lock", Read, ErrPrivate},
		{"cache", Write, ErrPrivate},
		{"p", Remove, ErrPrivate},
	} {
		got, err := w.Resolve(c.name, c.access)
		if want, ok := c.want.(error); ok {
			if !errors.Is(err, want) {
				t.Errorf("Resolve(%q) = %q, %v; want %v", c.name, got, err, want)
			}
		} else if err != nil || w.Display(got) != c.want {
			t.Errorf("Resolve(%q) = %q, %v; want %s", c.name, got, err, c.want)
		}
	}
	if got, err := w.ResolveEntry("out", Remove); err != nil || w.Display(got) != "out" {
		t.Errorf("ResolveEntry of a link gives %q, %v", got, err)
	}
	if _, err := w.Resolve("loop", Read); err == nil {
		t.Error("a loop of links resolved")
	}
	if _, err := w.Resolve("out/f", Read); strings.Contains(err.Error(), "w2") {
		t.Errorf("the refusal tells where the link leads: %v", err)
	}
}

func TestDeniedBelow(t *testing.T) {
	dir := scratch(t)
	top := filepath.Join(dir, "w")
	if confine(t, dir, Config{}).DeniedBelow(filepath.Join(top, "src")) != nil {
		t.Error("there is a predicate where nothing can be denied")
	}
	denied := confine(t, dir, Config{Deny: []string{".env", "w", "/top"}}).DeniedBelow(top)
	for name, want := range map[string]bool{"a/.env": true, "a/x.env": false, "top": true, "a/top": false, "cache": true, "cached": false, ".": false} {
		if denied(filepath.Join(top, name)) != want {
			t.Errorf("denied(%s) is %t", name, !want)
		}
	}
}

func TestBadConfig(t *testing.T) {
	dir := scratch(t, "f")
	for _, c := range []Config{
		{Dirs: []string{filepath.Join(dir, "missing")}}, {Dirs: []string{filepath.Join(dir, "f")}}, {ReadOnly: []string{""}}, {Deny: []string{"[a"}},
	} {
		if _, err := New(c); err == nil {
			t.Errorf("%+v was accepted", c)
		}
	}
}

func TestOpenRefusesALinkSwappedIn(t *testing.T) {
	dir := scratch(t, "w/d/f", "secret/f")
	path, err := confine(t, dir, Config{}).Resolve("d/f", Read)
	if err := errors.Join(err, os.RemoveAll(filepath.Dir(path))); err != nil {
		t.Fatal(err)
	}
	if err := testenv.Symlink(t, filepath.Join(dir, "secret"), filepath.Dir(path)); err != nil {
		t.Fatal(err)
	}
	if _, _, err := sys.OpenReal(path); !errors.Is(err, ErrSwapped) {
		t.Errorf("OpenReal gives %v", err)
	}
	if _, err := sys.LstatReal(path); !errors.Is(err, ErrSwapped) {
		t.Errorf("LstatReal gives %v", err)
	}
}

func TestCaseSuggestion(t *testing.T) {
	dir := scratch(t, "w/Src/Main.go")
	w := confine(t, dir, Config{})
	f, err := w.Open("src/main.go")
	if err == nil { // This file system ignores case.
		defer f.Close()
		if got := w.Display(f.Path); got != "Src/Main.go" {
			t.Errorf("the path is shown as %s", got)
		}
	} else if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "did you mean Src/Main.go?") {
		t.Errorf("the error is %v", err)
	}
}

func TestDriveMountsComeFromTheSettings(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("drives are native here")
	}
	dir := scratch(t, "w/c/Users/f")
	conf := "[network]\r\nroot=/no\r\n[automount] # drives\r\nroot = \"" + dir + "/w/\"\r\n"
	if err := os.WriteFile(filepath.Join(dir, "wsl.conf"), []byte(conf), 0o644); err != nil {
		t.Fatal(err)
	}
	if got, err := confine(t, dir, Config{}).Resolve(`C:\Users\f`, Read); err != nil || got != dir+"/w/c/Users/f" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNative(t *testing.T) {
	wsl := Host{Home: "/home/u", Mounts: "/mnt", Distro: "Debian"}
	windows := Host{Windows: true, Home: `C:\Users\u`, Mounts: "/mnt", Distro: "Debian"}
	for _, c := range []struct{ name, onWSL, onWindows string }{
		{`C:\a\b`, "/mnt/c/a/b", `C:\a\b`},
		{`d:/a`, "/mnt/d/a", `d:/a`},
		{`\\?\C:\a`, "/mnt/c/a", `C:\a`},
		{`/mnt/c/a/b`, "/mnt/c/a/b", `C:\a\b`},
		{`/mnt/data`, "/mnt/data", `\\wsl.localhost\Debian\mnt\data`},
		{`\\wsl$\debian\etc`, "/etc", `\\wsl$\debian\etc`},
		{`\\wsl.localhost\Other\etc`, "", `\\wsl.localhost\Other\etc`},
		{`\\server\share`, "", `\\server\share`},
		{`file:///c%3A/a%20b`, "/mnt/c/a b", `c:/a b`},
		{`file://localhost/mnt/c`, "/mnt/c", `C:\`},
		{`file:///100%`, "", ""},
		{`~/a`, "/home/u/a", `C:\Users\u/a`},
		{`~a`, "~a", "~a"},
		{`c:a`, "c:a", "c:a"},
		{"a\x00", "", ""},
	} {
		for host, want := range map[Host]string{wsl: c.onWSL, windows: c.onWindows} {
			if got, err := host.Native(c.name); got != want || (err != nil) != (want == "") {
				t.Errorf("Native(%q) with Windows=%t is %q, %v; want %q", c.name, host.Windows, got, err, want)
			}
		}
	}
}

func TestWindowsNames(t *testing.T) {
	for name, valid := range map[string]bool{
		`a\b.txt`: true, `..\console`: true, "com10": true,
		"nul": false, `a\CON.txt`: false, "Com1": false, "lpt² .x": false, "a:stream": false, "a.": false, `a \b`: false,
	} {
		if err := checkWindowsNames(name); (err == nil) != valid {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

// No name gets outside, and whatever is shown resolves to the same path again.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{
		"a/../..", "out/x", "./~", "./C:", `./c:\x`, "./file:/x", "a\nb", `./"a\nb"`, "gr\xfcn", `\\wsl$\d\x`, "file://", "~/..", "./\\\\x",
	} {
		f.Add(seed)
	}
	dir := scratch(f, "w/a/f", "w/out->..", "w/in->a")
	w := confine(f, dir, Config{})
	f.Fuzz(func(t *testing.T, name string) {
		path, err := w.Resolve(name, Read)
		if err != nil {
			return
		}
		if !Within(path, w.Base()) || Within(path, filepath.Join(w.Base(), "out")) || path != filepath.Clean(path) {
			t.Fatalf("%q resolves to %q", name, path)
		}
		shown := w.Display(path)
		if again, err := w.Resolve(shown, Read); again != path || quoteUnprintable(shown) != shown {
			t.Fatalf("%q is shown as %q, which resolves to %q, %v", path, shown, again, err)
		}
	})
}

// A Windows path comes back the same from its WSL spelling.
func FuzzDriveRoundTrip(f *testing.F) {
	f.Add(byte('C'), `Users\a b`)
	host := Host{Mounts: "/mnt"}
	f.Fuzz(func(t *testing.T, drive byte, rest string) {
		if drive < 'A' || drive > 'Z' || strings.Contains(rest, "/") {
			return
		}
		name := string(rune(drive)) + `:\` + rest
		posix, err := host.ToPOSIX(name)
		if back, backErr := host.ToWindows(posix); err != nil || backErr != nil || back != name {
			t.Fatalf("%q became %q, then %q", name, posix, back)
		}
	})
}

func TestPathLengthLimit(t *testing.T) {
	var w Workspace
	if _, err := w.Resolve(strings.Repeat("a/", maxPathLen), Read); !errors.Is(err, errPathLen) || len(err.Error()) > 200 {
		t.Errorf("got %.300v", err)
	}
}
