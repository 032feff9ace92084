package journal_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/sys"
	"fsu/internal/testenv"
	"fsu/internal/workspace"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Skip(args ...any)
}

// A rig is a journal and the tree that it works on.
type rig struct {
	t tester
	*history.History
	config history.Config
	ws     *workspace.Workspace
	dir    string
}

// A layout is an arrangement under which commits take different routes.
type layout struct {
	name       string
	otherFS    bool // the state directory is on another file system
	noExchange bool
	inMemory   bool // if possible, since these tests make thousands of syncs
}

var layouts = []layout{
	{name: "plain", inMemory: true},
	{name: "state elsewhere", otherFS: true},
	{name: "no exchange", noExchange: true, inMemory: true},
}

func eachLayout(t *testing.T, test func(*testing.T, layout)) {
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) { test(t, l) })
	}
}

func ok(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantErr(t tester, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("error is %v, want %v", err, want)
	}
}

func scratchIn(t tester, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "fsu-test-")
	ok(t, err)
	t.Cleanup(func() { _ = disk.RemoveTree(dir) })
	dir, err = workspace.Real(dir)
	ok(t, err)
	return dir
}

const memoryFS = "/dev/shm"

func hasMemoryFS() bool {
	shm, err := sys.VolumeOf(memoryFS)
	tmp, _ := sys.VolumeOf(os.TempDir())
	return err == nil && shm != tmp
}

// otherFS returns a directory that a rename from the usual one cannot reach.
func otherFS(t tester) string {
	t.Helper()
	if !hasMemoryFS() {
		t.Skip("no second file system")
	}
	return scratchIn(t, memoryFS)
}

// rig builds a tree from lines such as "a/f=text", "a/", "l->target" for a
// symlink and "h==a/f" for a hard link.
func (l layout) rig(t tester, entries ...string) *rig {
	t.Helper()
	parent := ""
	if l.inMemory && hasMemoryFS() {
		parent = memoryFS
	}
	scratch := scratchIn(t, parent)
	state := filepath.Join(scratch, "state")
	if l.otherFS {
		state = otherFS(t)
	}
	if l.noExchange {
		disk.Exchange = func(string, string) error { return errors.ErrUnsupported }
		t.Cleanup(func() { disk.Exchange = sys.Exchange })
	}
	r := openRig(t, filepath.Join(scratch, "work"), history.Config{StateDir: state})
	r.make(entries...)
	return r
}

func newRig(t tester, entries ...string) *rig { return layout{}.rig(t, entries...) }

func openRig(t tester, dir string, c history.Config) *rig {
	t.Helper()
	ok(t, os.MkdirAll(dir, 0o755))
	ws, err := workspace.New(workspace.Config{Dirs: []string{dir}})
	ok(t, err)
	j, err := history.Open(c)
	ok(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return &rig{t: t, History: j, config: c, ws: ws, dir: dir}
}

// another starts a second session on the same tree and store.
func (r *rig) another() *rig { return openRig(r.t, r.dir, r.config) }

// command starts a session as a shell command that works in the given places.
func (r *rig) command(places ...string) *rig {
	c := r.config
	for _, place := range places {
		c.Shell = append(c.Shell, r.path(place))
	}
	return openRig(r.t, r.dir, c)
}

func (r *rig) confine(c workspace.Config) {
	r.t.Helper()
	ws, err := workspace.New(c)
	ok(r.t, err)
	r.ws = ws
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

// make changes the tree as another program would.
func (r *rig) make(entries ...string) {
	r.t.Helper()
	for _, e := range entries {
		name := r.path(e[:strings.IndexAny(e+"=", "=-")])
		ok(r.t, os.MkdirAll(filepath.Dir(name), 0o755))
		if _, target, is := strings.Cut(e, "->"); is {
			ok(r.t, testenv.Symlink(r.t, target, name))
		} else if _, other, is := strings.Cut(e, "=="); is {
			ok(r.t, os.Link(r.path(other), name))
		} else if _, text, is := strings.Cut(e, "="); is {
			ok(r.t, os.WriteFile(name, []byte(text), 0o644))
		} else {
			ok(r.t, os.MkdirAll(name, 0o755))
		}
	}
}

// run carries out commands such as "write a text" and "move a b!", in which the
// exclamation mark means overwrite.
func (r *rig) run(tx *journal.Tx, commands ...string) error {
	for _, command := range commands {
		command, overwrite := strings.CutSuffix(command, "!")
		words := append(strings.Fields(command), "")
		a, b := r.path(words[1]), r.path(words[2])
		err := map[string]func() error{
			"write":  func() error { return tx.Write(a, edit.Hash{}, []byte(words[2])) },
			"mkdir":  func() error { return tx.Mkdir(a) },
			"move":   func() error { return tx.Move(a, b, overwrite) },
			"swap":   func() error { return tx.MoveAll([]journal.Renaming{{a, b}, {b, a}}) },
			"copy":   func() error { return tx.Copy(a, b, overwrite) },
			"trash":  func() error { return tx.Trash(a) },
			"delete": func() error { return tx.Delete(a) },
		}[words[0]]()
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *rig) try(commands ...string) (journal.Result, error) {
	return r.Do(context.Background(), r.ws, journal.Options{Operation: "test"}, func(tx *journal.Tx) error { return r.run(tx, commands...) })
}

func (r *rig) do(commands ...string) journal.Result {
	r.t.Helper()
	result, err := r.try(commands...)
	ok(r.t, err)
	return result
}

func (r *rig) tryUndo(req history.UndoRequest) (history.Undone, error) {
	return r.Undo(context.Background(), r.ws, req)
}

func (r *rig) undo(req history.UndoRequest) history.Undone {
	r.t.Helper()
	done, err := r.tryUndo(req)
	ok(r.t, err)
	return done
}

func (r *rig) recover() []journal.Recovery {
	r.t.Helper()
	var done []journal.Recovery
	r.Settings().Recovered = func(settled journal.Recovery) { done = append(done, settled) }
	ok(r.t, errors.Join(r.Recover(context.Background(), r.ws), r.Close()))
	r.Settings().Recovered = nil
	if left := r.Active(); len(left) > 0 {
		r.t.Fatalf("still active: %v", left)
	}
	return done
}

func (r *rig) entries() (entries []history.Entry) {
	r.t.Helper()
	for e, err := range r.Entries(r.ws) {
		ok(r.t, err)
		entries = append(entries, e)
	}
	return entries
}

// A snapshot lists a tree in the form that rig.make takes.
type snapshot []string

// snapshot describes the tree; with modes, each line ends in one.
func (r *rig) snapshot(modes bool) (lines snapshot) {
	r.t.Helper()
	first := map[sys.FileID]string{}
	ok(r.t, fs.WalkDir(os.DirFS(r.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := d.Info()
		ok(r.t, err)
		line := name + "/"
		if id, _ := sys.Identify(r.path(name), info); first[id] != "" {
			line = name + "==" + first[id]
		} else if info.Mode().IsRegular() {
			data, err := os.ReadFile(r.path(name))
			ok(r.t, err)
			line, first[id] = name+"="+string(data), name
		} else if target, err := os.Readlink(r.path(name)); err == nil {
			line = name + "->" + filepath.ToSlash(target)
		}
		if modes {
			line += " " + info.Mode().String()
		}
		lines = append(lines, line)
		return nil
	}))
	return lines
}

func (r *rig) want(lines ...string) {
	r.t.Helper()
	if got := r.snapshot(false); !slices.Equal(got, lines) {
		r.t.Fatalf("tree is\n%.200q, want\n%.200q", got, lines)
	}
}

func (r *rig) wantSame(want snapshot) {
	r.t.Helper()
	if got := r.snapshot(true); !slices.Equal(got, want) {
		r.t.Fatalf("tree is\n%.200q, want\n%.200q", got, want)
	}
}

// child returns a command that runs the current test again in a new process,
// with the given variables set.
func child(t *testing.T, env map[string]string) *exec.Cmd {
	top, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.Command(os.Args[0], "-test.run=^"+top+"$")
	cmd.Env = append(os.Environ(), "FSU_TEST_CHILD=1", "GORACE=atexit_sleep_ms=0")
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, fmt.Sprintf("FSU_TEST_%s=%s", name, env[name]))
	}
	return cmd
}

func inChild() bool { return os.Getenv("FSU_TEST_CHILD") != "" }

// env lets a child open the same rig with childRig.
func (r *rig) env() map[string]string {
	return map[string]string{"DIR": r.dir, "STATE": r.config.StateDir}
}

func childRig(t tester) *rig {
	return openRig(t, os.Getenv("FSU_TEST_DIR"), history.Config{StateDir: os.Getenv("FSU_TEST_STATE")})
}
