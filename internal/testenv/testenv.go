// Package testenv lets a test ask for what not every system has.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// FoldsCase says that the usual file system of this platform takes "A" and "a" for one name.
const FoldsCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"

// A Skipper is a test: testing.T, or that of a property check.
type Skipper interface{ Skip(args ...any) }

// HasSymlinks reports whether symbolic links can be made. Windows wants a
// privilege for that, and Wine reports success and makes nothing.
var HasSymlinks = sync.OnceValue(func() bool {
	dir, err := os.MkdirTemp("", "fsu-test-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, "link")
	_ = os.Symlink("target", link)
	_, err = os.Readlink(link)
	return err == nil
})

// Symlink is os.Symlink, but skips the test where there are no symbolic links.
func Symlink(t Skipper, target, name string) error {
	if !HasSymlinks() {
		t.Skip("symbolic links cannot be made here")
	}
	return os.Symlink(filepath.FromSlash(target), name)
}

// NeedGit skips the test where git is not installed, as under Wine.
func NeedGit(t Skipper) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
}

// NeedFaultAddresses skips a test that reads past the end of a mapped file.
// QEMU 7 raises that fault with no address, so Go takes it for a nil pointer.
func NeedFaultAddresses(t Skipper) {
	if os.Getenv("FSU_TEST_QEMU") != "" {
		t.Skip("QEMU gives no address with a bus error")
	}
}

// OwnHome gives the test an empty home directory, and returns it. Even with its
// own state directory, a writer takes the lock in the home one.
func OwnHome(t testing.TB) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "LocalAppData"} {
		t.Setenv(name, home)
	}
	return home
}
