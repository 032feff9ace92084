//go:build linux

package journal_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

const nobody = 65534

// inOwnProcess reports whether this is a process that the test may alter. If it
// is not, it runs the test in one.
func inOwnProcess(t *testing.T, attr *syscall.SysProcAttr) bool {
	if inChild() {
		return true
	}
	cmd := child(t, nil)
	cmd.Args, cmd.SysProcAttr = append(cmd.Args, "-test.v"), attr
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil || err == nil && strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%v\n%s", err, out)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// withOwnMounts is inOwnProcess for a test whose mounts nobody else may see.
func withOwnMounts(t *testing.T) bool {
	return inOwnProcess(t, &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	})
}

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = unix.Unmount(target, unix.MNT_DETACH) })
}

func TestMetadataSurvives(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		r := l.rig(t, "a=1")
		path := r.path("a")
		if os.Getuid() == 0 {
			ok(t, os.Chown(path, nobody, nobody))
		}
		ok(t, os.Chmod(path, 0o750|fs.ModeSetgid))
		if err := unix.Setxattr(path, "user.note", []byte("kept"), 0); err != nil {
			t.Skip(err)
		}
		describe := func() string {
			var st unix.Stat_t
			note := make([]byte, 4)
			_, err := unix.Getxattr(path, "user.note", note)
			ok(t, errors.Join(err, unix.Stat(path, &st)))
			return fmt.Sprintf("%o %d:%d %s", st.Mode, st.Uid, st.Gid, note)
		}
		want := describe()
		for _, step := range []func(){func() { r.do("write a 2") }, func() { r.undo(history.UndoRequest{}) }} {
			if step(); describe() != want {
				t.Errorf("metadata is %s, want %s", describe(), want)
			}
		}
	})
}

func TestPipesAreNeverOpened(t *testing.T) {
	r := newRig(t, "d/a=1")
	ok(t, unix.Mkfifo(r.path("d/pipe"), 0o644))
	for _, command := range []string{"write d/pipe 1", "copy d/pipe p", "copy d e"} {
		_, err := r.try(command)
		wantErr(t, err, workspace.ErrSpecial)
	}
	r.do("move d e", "trash e/pipe")
	r.want("e/", "e/a=1")
}

func TestSoftDeleteCopiesNothing(t *testing.T) {
	r := newRig(t, "a=1")
	before, err := sys.ByPath.InodeAt(r.path("a"))
	ok(t, err)
	if after, err := sys.ByPath.InodeAt(r.Store().TrashPath(r.do("trash a").Changes[0].TrashID)); err != nil || after != before {
		t.Errorf("the inode went from %d to %d, %v", before, after, err)
	}
}

func TestPermissionsOfAnOrdinaryUser(t *testing.T) {
	if !inOwnProcess(t, nil) {
		return
	}
	r := newRig(t, "a=1", "closed/f=1", "ro=1", "shared=1", "tree/closed/f=1")
	if os.Getuid() == 0 {
		ok(t, filepath.WalkDir(filepath.Dir(r.dir), func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }))
		ok(t, errors.Join(os.Chown(r.path("shared"), 0, 0), os.Chmod(r.path("shared"), 0o666), syscall.Setgid(nobody), syscall.Setuid(nobody)))
	}
	ok(t, errors.Join(os.Chmod(r.path("ro"), 0o444), os.Chmod(r.path("closed"), 0o555), os.Chmod(r.path("tree/closed"), 0o555)))
	before := r.snapshot(true)
	for _, command := range []string{"write ro 2", "write closed/new 2", "trash closed/f"} {
		_, err := r.try("write a 2", command)
		wantErr(t, err, fs.ErrPermission)
		r.wantSame(before)
	}

	// Neither of these files can be replaced by a rename.
	owner := func() uint32 {
		var st unix.Stat_t
		ok(t, unix.Stat(r.path("shared"), &st))
		return st.Uid
	}
	want := owner()
	r.do("write closed/f 2", "write shared 2", "copy tree copy")
	r.undo(history.UndoRequest{})
	r.wantSame(before)
	if owner() != want {
		t.Errorf("the owner went from %d to %d", want, owner())
	}
	if result := r.do("delete tree"); len(result.Leftovers) > 0 {
		t.Errorf("left over: %q", result.Leftovers)
	}
}

// The disk is given one more page at a time, so that it fills at every step.
func TestFullDisk(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	for _, full := range []string{"both", "tree", "state"} {
		small, roomy := scratchIn(t, ""), scratchIn(t, "")
		mount(t, "tmpfs", small, "tmpfs", 0, "size=1m")
		tree, state := filepath.Join(small, "work"), filepath.Join(small, "state")
		switch full {
		case "tree":
			state = roomy
		case "state":
			tree = roomy
		}
		r := openRig(t, tree, history.Config{StateDir: state})
		r.make(everyRouteTree...)
		before := r.snapshot(true)
		commands := append([]string{"write i " + strings.Repeat("x", 20_000)}, everyRoute...)
		filler := filepath.Join(small, "filler")
		wantErr(t, os.WriteFile(filler, make([]byte, 2<<20), 0o644), unix.ENOSPC)
		for {
			_, err := r.try(commands...)
			if err == nil {
				break
			}
			wantErr(t, err, unix.ENOSPC)
			r.wantSame(before)
			r.recover()
			info, err := os.Stat(filler)
			ok(t, err)
			ok(t, os.Truncate(filler, info.Size()-int64(os.Getpagesize())))
		}
	}
}

func TestFileThatIsAMountPoint(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	r, host := newRig(t, "a="), newRig(t, "a=1")
	mount(t, host.path("a"), r.path("a"), "", unix.MS_BIND, "")
	r.do("write a 2")
	host.want("a=2")
	r.undo(history.UndoRequest{})
	host.want("a=1")
}

// A container's overlay refuses to rename a directory that comes from its image.
func TestDirectoryOfAnImageLayer(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	layers := newRig(t, "lower/work/d/sub/a=1", "lower/work/t/b=2", "lower/work/x/c=3", "upper/", "scratch/", "top/")
	mount(t, "overlay", layers.path("top"), "overlay", 0,
		fmt.Sprintf("userxattr,lowerdir=%s,upperdir=%s,workdir=%s", layers.path("lower"), layers.path("upper"), layers.path("scratch")))
	r := openRig(t, layers.path("top/work"), history.Config{StateDir: layers.path("top/state")})
	before := r.snapshot(true)
	r.do("write d/sub/a 4", "move d e", "trash t")
	r.want("e/", "e/sub/", "e/sub/a=4", "x/", "x/c=3")
	r.undo(history.UndoRequest{})
	r.wantSame(before)
	r.do("delete x")
	r.want("d/", "d/sub/", "d/sub/a=1", "t/", "t/b=2")
}

func TestManyFilesWithFewDescriptors(t *testing.T) {
	if !inOwnProcess(t, nil) {
		return
	}
	const files = 2000
	r := layout{inMemory: true}.rig(t)
	for i := range files {
		r.make(fmt.Sprintf("d%d/f%d=%d", i%100, i, i))
	}
	before := r.snapshot(true)
	runtime.GOMAXPROCS(64)
	ok(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 64, Max: 64}))
	result, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		return parallel.For(t.Context(), files, 8, func(i int) error {
			return tx.Write(r.path(fmt.Sprintf("d%d/f%d", i%100, i)), edit.Hash{}, []byte("new"))
		})
	})
	if err != nil || len(result.Changes) != files {
		t.Fatalf("%d changes, %v", len(result.Changes), err)
	}
	r.undo(history.UndoRequest{})
	r.wantSame(before)
}

func TestTreeDeeperThanOpenFiles(t *testing.T) {
	if !inOwnProcess(t, nil) {
		return
	}
	r := newRig(t, "kept=1")
	for depth := range 50 {
		r.make("tree/" + strings.Repeat("d/", depth) + "f=1")
	}
	before := r.snapshot(true)
	ok(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 20, Max: 20}))
	r.do("copy tree twin")
	r.undo(history.UndoRequest{})
	r.wantSame(before)
	r.do("delete tree")
	r.want("kept=1")
}

func TestMemoryDoesNotGrowWithContent(t *testing.T) {
	const size = 64 << 20
	r, chunk := newRig(t, "a=1"), make([]byte, 1<<20)
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		return tx.WriteFrom(r.path("a"), edit.Hash{}, func(w io.Writer) (err error) {
			for range size / len(chunk) {
				_, err = w.Write(chunk)
			}
			return err
		})
	})
	ok(t, err)
	r.undo(history.UndoRequest{ID: r.undo(history.UndoRequest{}).ID})
	runtime.ReadMemStats(&end)
	if got := end.TotalAlloc - start.TotalAlloc; got > size/8 {
		t.Errorf("allocated %d bytes", got)
	}
}

func TestCursorDescribesEntriesAsLstatDoes(t *testing.T) {
	r := newRig(t, "d/e/f=text", "d/h==d/e/f", "l->d")
	ok(t, errors.Join(unix.Mkfifo(r.path("pipe"), 0o640), os.Chmod(r.path("d"), 0o750|os.ModeSticky|os.ModeSetgid), os.Chmod(r.path("d/h"), 0o700|os.ModeSetuid)))
	var c sys.Cursor
	defer c.Close()
	for _, path := range []string{r.path("d"), r.path("d/h"), r.path("d/e/f"), r.path("pipe"), "/dev/null", r.path("l")} {
		got, err := c.Lstat(path)
		want, wantErr := os.Lstat(path)
		ok(t, errors.Join(err, wantErr))
		_, gotLinks := sys.Identify(path, got)
		if _, links := sys.Identify(path, want); !disk.SameStamp(got, want) || got.Name() != want.Name() || gotLinks != links {
			t.Errorf("%s is %v, want %v", path, fs.FormatFileInfo(got), fs.FormatFileInfo(want))
		}
	}
	_, err := c.Lstat(r.path("l/h"))
	wantErr(t, err, workspace.ErrSwapped)
}

func TestTooLongANameLeavesNothingBehind(t *testing.T) {
	r := newRig(t, "a=1")
	level := strings.Repeat("d", 99) + "/"
	deep := strings.Repeat(level, (unix.PathMax-len(r.dir))/len(level)-1)
	deep += strings.Repeat("e", unix.PathMax-10-len(r.path(deep)))
	r.make(deep + "/")
	before, err := os.ReadDir(r.dir)
	ok(t, err)
	for _, commands := range [][]string{
		{"write new/" + strings.Repeat("n", 256) + " 1"},
		{"write a 2", "move a new/" + strings.Repeat("n", 256) + "/a"},
		{"write " + deep + "/f 1"}, // It fits, but a temporary name does not.
		{"mkdir new", "mkdir new/" + strings.Repeat(level, 20), "mkdir new/" + strings.Repeat(level, 41)},
	} {
		_, err := r.try(commands...)
		if wantErr(t, err, unix.ENAMETOOLONG); errors.Is(err, journal.ErrIncomplete) {
			t.Fatal(err)
		}
		r.recover()
		after, err := os.ReadDir(r.dir)
		inside, insideErr := disk.ListDir(r.path(deep))
		if ok(t, errors.Join(err, insideErr)); len(after) != len(before) || len(inside) > 0 {
			t.Fatalf("%.40q left %d entries, and %q", commands, len(after), inside)
		}
	}
}
