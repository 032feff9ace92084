package index_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"fsu/match"
	"fsu/scan/index"
)

// mapFile maps a file for writing, and closes its descriptor.
func (f *fixture) mapFile(name string) []byte {
	file, err := os.OpenFile(f.path(name), os.O_RDWR, 0)
	must(f, err)
	defer file.Close()
	data, err := syscall.Mmap(int(file.Fd()), 0, len("first_text"), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	must(f, err)
	f.Cleanup(func() { must(f, syscall.Munmap(data)) })
	return data
}

func TestWritesThroughAMapping(t *testing.T) {
	f := newFixture(t, map[string]string{"early": "first_text\n", "late": "first_text\n"})
	var fs syscall.Statfs_t
	if syscall.Statfs(f.tree.Dir, &fs) == nil && fs.Type == 0x794c7630 {
		t.Skip("overlayfs does not count a mapping whose descriptor is closed")
	}
	early := f.mapFile("early")
	copy(early, "dirty_page")
	live := f.watchOrSkip()
	copy(early, "other_word")
	f.finds(live, "other_word")
	f.finds(f.cache, "other_word")

	late := f.mapFile("late")
	copy(late, "late_write")
	f.finds(live.Swept(), "late_write")
	f.finds(f.cache, "late_write")
	live.Update()
	copy(late, "once_again")
	f.finds(live, "once_again")
}

// inOwnMounts reports whether the test may mount. If not, it has run the test
// again in a namespace where it may.
func inOwnMounts(t *testing.T) bool {
	const marker = "FSU_TEST_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("no mounts here: %v %s", err, out)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func (f *fixture) bind(source, name string) {
	if err := syscall.Mount(source, f.path(name), "", syscall.MS_BIND|syscall.MS_REC, ""); err != nil {
		f.Skip(err)
	}
	f.Cleanup(func() { must(f, syscall.Unmount(f.path(name), syscall.MNT_DETACH)) })
}

func TestBindMountedFiles(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	f := newFixture(t, map[string]string{"d/a file": "", "e/.ignore": "", "e/b": "hidden_word\n"})
	outside := newFixture(t, map[string]string{"text": "first_text\n", "rules": "b\n"})
	f.bind(outside.path("text"), "d/a file")
	f.bind(outside.path("rules"), "e/.ignore")
	live := f.watchOrSkip()
	outside.write("text", "other_word\n")
	f.finds(live, "other_word")
	outside.write("rules", "c\n")
	f.finds(live, "hidden_word")
}

func TestVirtualFileSystemsAreNotIndexedUnasked(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	f := newFixture(t, map[string]string{"a": "some_word\n", "kernel/covered": ""})
	f.bind("/proc/sys/kernel/random", "kernel")
	var entered bool
	f.tree.Deny = func(rel string, _ bool) bool {
		entered = entered || strings.HasPrefix(rel, "kernel/")
		return false
	}
	live := f.watch(0)
	if entered {
		t.Error("the virtual directory was listed")
	}
	if got := f.agree(live, f.request("^[0-9]+$", match.Options{})); !strings.Contains(got, "poolsize") {
		t.Errorf("a search left it out:\n%s", got)
	}
	if live, err := f.cache.Watch(index.Tree{Dir: f.path("kernel")}); err == nil {
		live.Close()
		t.Error("a virtual root is watched")
	}
}

func TestIgnoreFilesThatChangeUnderAnotherName(t *testing.T) {
	for kind, link := range map[string]func(target, name string) error{"symbolic": os.Symlink, "hard": os.Link} {
		for _, dir := range []string{"", "d"} {
			t.Run(kind+" in ./"+dir, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, map[string]string{filepath.Join(dir, "a"): "hidden_word\n"})
				f.tree.Rules.Ceiling = ""
				outside := newFixture(t, map[string]string{"rules": "a\n"})
				must(t, link(outside.path("rules"), f.path(filepath.Join(dir, ".ignore"))))
				live := f.watchOrSkip()
				outside.write("rules", "b\n")
				f.finds(live, "hidden_word")
			})
		}
	}
}

// The server's searches follow no link, not even for an ignore file.
func TestLinkedIgnoreFileHidesNothingUnderACeiling(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "some_word\n", "rules": "a\n"})
	must(t, os.Symlink("rules", f.path(".ignore")))
	f.finds(f.watchOrSkip(), "some_word")
}
