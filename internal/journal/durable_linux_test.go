package journal_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A kill loses nothing that was written, so it cannot show that a sync is
// missing. This test has strace list the system calls of real commits, and
// works out at each step what a power cut could still take back.

// A drive tracks what has been changed and not yet synced.
type drive struct {
	t           *testing.T
	tree, state string
	data        map[string]bool // files whose content is not durable
	names       map[string]bool // paths whose creation or removal is not durable
	record      string          // of the transaction that is running
	noted       bool            // the record has been synced with a frame in it
	marked      bool
	changes     int // to the user's files, in this transaction
	line        string
}

var (
	tracedCall = regexp.MustCompile(`^ *(\w+)\((.*)\) += \d`)
	// tracedPath matches the path of a descriptor, and any name that follows it.
	tracedPath = regexp.MustCompile(`(?:\d+|AT_FDCWD)<([^>]*)>(?:, "([^"]*)")?`)
)

// reported is what the child prints when a transaction has returned.
const reported = "the transaction has returned"

// callsIn returns the calls of a trace in the order in which they ended. strace
// splits a call in two when another thread comes between.
func callsIn(trace string) (calls []string) {
	begun := map[string]string{}
	for line := range strings.Lines(trace) {
		thread, call, _ := strings.Cut(line, " ")
		if start, unfinished := strings.CutSuffix(call, " <unfinished ...>\n"); unfinished {
			begun[thread] = start
		} else if _, end, resumed := strings.Cut(call, " resumed>"); resumed {
			calls = append(calls, begun[thread]+end)
		} else {
			calls = append(calls, call)
		}
	}
	return calls
}

func (d *drive) replay(line string) {
	call := tracedCall.FindStringSubmatch(line)
	if call == nil {
		return
	}
	d.line = line
	name, args := call[1], call[2]
	var files, paths []string
	for _, m := range tracedPath.FindAllStringSubmatch(args, 2) {
		path := m[2]
		if !filepath.IsAbs(path) {
			path = filepath.Join(m[1], path)
		}
		files, paths = append(files, m[1]), append(paths, path)
	}
	switch {
	case strings.Contains(args, reported):
		d.report()
	case len(files) == 0:
	case name == "fsync" || name == "fdatasync":
		d.sync(files[0])
	case name == "syncfs":
		d.syncVolume(files[0])
	case name == "write" || name == "pwrite64" || name == "ftruncate":
		d.write(files[0], args)
	case name == "mkdirat" || name == "openat" && (strings.Contains(args, "O_EXCL") || strings.Contains(args, "O_TRUNC")):
		d.create(paths[0])
	case name == "linkat":
		d.names[paths[1]] = true
	case name == "unlinkat":
		d.remove(paths[0])
	case strings.HasPrefix(name, "renameat"):
		d.rename(paths[0], paths[1], strings.Contains(args, "RENAME_EXCHANGE"))
	}
}

func (d *drive) isUsers(path string) bool {
	return workspace.Within(path, d.tree) && !d.isTemp(path)
}

func (d *drive) isTemp(path string) bool {
	return workspace.Within(path, d.tree) && slices.ContainsFunc(strings.Split(path, "/"), store.IsTemp)
}

// require fails the test if set has a path that picks accepts.
func (d *drive) require(what string, set map[string]bool, picks func(path string) bool) {
	for _, path := range slices.Sorted(maps.Keys(set)) {
		if picks(path) {
			d.t.Fatalf("%s is not durable: %s\nat %s", what, path, d.line)
		}
	}
}

func (d *drive) requireRecord() {
	d.require("the record", d.data, func(path string) bool { return path == d.record })
	d.require("the way to the record", d.names, func(path string) bool { return workspace.Within(d.record, path) })
	registry := filepath.Join(d.state, "stores")
	for _, set := range []map[string]bool{d.data, d.names} {
		d.require("the list of stores", set, func(path string) bool { return workspace.Within(path, registry) })
	}
}

// requireChange checks that the user's files and their backups are durable.
func (d *drive) requireChange() {
	counts := func(path string) bool { return d.isUsers(path) || workspace.Within(path, filepath.Dir(d.record)) }
	d.require("content", d.data, counts)
	d.require("a name", d.names, counts)
}

func (d *drive) sync(path string) {
	d.noted = d.noted || path == d.record && d.data[path]
	delete(d.data, path)
	maps.DeleteFunc(d.names, func(name string, _ bool) bool { return filepath.Dir(name) == path })
}

func (d *drive) syncVolume(member string) {
	sameVolume := func(path string, _ bool) bool {
		return workspace.Within(path, memoryFS) == workspace.Within(member, memoryFS)
	}
	maps.DeleteFunc(d.data, sameVolume)
	maps.DeleteFunc(d.names, sameVolume)
}

func (d *drive) write(path, args string) {
	switch {
	case filepath.Base(path) == store.RecordName && strings.Contains(args, `{\"overwritten\"`):
		return // Recovery can do without this note.
	case filepath.Base(path) == store.RecordName && strings.Contains(args, `{\"`):
		d.record = path
		if strings.Contains(args, `{\"commit\"`) {
			d.requireChange()
			d.marked = true
		}
	case d.isUsers(path):
		d.requireRecord()
		isBackup := func(path string) bool { return strings.HasSuffix(path, ".kept") }
		d.require("the backup of a write in place", d.data, isBackup)
		d.require("the backup of a write in place", d.names, isBackup)
		d.changes++
	}
	d.data[path] = true
}

func (d *drive) create(path string) {
	if d.isTemp(path) && !d.noted {
		d.t.Fatalf("no durable note says where temporary files lie\nat %s", d.line)
	}
	d.names[path] = true
}

func (d *drive) remove(path string) {
	if d.marked || path == d.record {
		// What is deleted now may be the only way back, or the only sign of a rollback.
		d.requireChange()
	}
	delete(d.data, path)
	d.names[path] = d.isTemp(path)
	maps.DeleteFunc(d.names, func(name string, unsynced bool) bool {
		return !unsynced || name != path && workspace.Within(name, path)
	})
}

func (d *drive) rename(from, to string, exchange bool) {
	if from == filepath.Dir(d.record) {
		d.requireChange() // Recovery does not look at a transaction that has been filed.
		return
	}
	if d.isUsers(from) || d.isUsers(to) {
		d.requireRecord()
		d.changes++
	}
	if d.isUsers(to) {
		d.require("staged content", d.data, func(path string) bool { return workspace.Within(path, from) })
	}
	d.require("a name in a directory that moves", d.names, func(path string) bool { return path != from && workspace.Within(path, from) })
	if exchange && d.isUsers(to) && !d.isTemp(from) && d.changes == 1 {
		d.require("a slot", d.names, func(path string) bool { return path == from })
	}
	d.data[to], d.data[from] = d.data[from], exchange && d.data[to]
	maps.DeleteFunc(d.data, func(_ string, unsynced bool) bool { return !unsynced })
	d.names[from], d.names[to] = true, true
}

func (d *drive) report() {
	if d.changes == 0 {
		d.t.Fatal("the trace shows no change to the tree")
	}
	inTree := func(path string) bool { return workspace.Within(path, d.tree) }
	d.require("a change that was reported", d.data, inTree)
	d.require("a change that was reported", d.names, inTree)
	d.record, d.noted, d.marked, d.changes = "", false, false, 0
}

// commitEveryKind runs transactions, and shows in the trace where each ends.
func commitEveryKind(t *testing.T) {
	r := childRig(t)
	end := func() { _, _ = os.Stdout.WriteString(reported + "\n") }
	var many []string
	for i := range sys.BulkSyncFiles {
		many = append(many, fmt.Sprintf("write many/%d 2", i))
	}
	for _, commands := range [][]string{
		{"write a 2"}, {"write a 3"}, {"write h 2"}, {"write a 4"}, {"write n/m 1"}, {"move n o"}, {"trash o"},
		{"write a 5", "write d/b 5"}, {"write node_modules/p 2"}, everyRoute, many, {"copy many more"},
	} {
		r.do(commands...)
		end()
	}
	r.undo(history.UndoRequest{})
	end()

	// The name is taken at the last moment, so the commit is rolled back.
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		defer func() { ok(r.t, os.Symlink("a", r.path("taken"))) }()
		return r.run(tx, "write a 6", "write h 6", "write e/b 6", "move e g", "write taken 1")
	})
	wantErr(r.t, err, os.ErrExist)
	end()
}

func TestOrderOfWritesSyncsAndRenames(t *testing.T) {
	if inChild() {
		commitEveryKind(t)
		return
	}
	if out, err := exec.Command("strace", "-o", os.DevNull, "true").CombinedOutput(); err != nil {
		t.Skipf("strace: %v %s", err, out)
	}
	for _, l := range []layout{{name: "plain", inMemory: true}, {name: "state elsewhere", otherFS: true}} {
		t.Run(l.name, func(t *testing.T) {
			r := l.rig(t, append([]string{"p=1", "node_modules/p==p"}, everyRouteTree...)...)
			for i := range sys.BulkSyncFiles {
				r.make(fmt.Sprintf("many/%d=1", i))
			}
			trace, commits := filepath.Join(t.TempDir(), "trace"), child(t, r.env())
			const calls = "trace=/^(openat|mkdirat|linkat|unlinkat|renameat2?|write|pwrite64|ftruncate|fsync|fdatasync|syncfs)$"
			cmd := exec.Command("strace", append([]string{"-f", "--seccomp-bpf", "-y", "-s", "64", "-e", calls, "-o", trace}, commits.Args...)...)
			cmd.Env = commits.Env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			lines, err := os.ReadFile(trace)
			ok(t, err)
			if !strings.Contains(string(lines), reported) {
				t.Fatal("the trace shows no transaction")
			}
			d := &drive{t: t, tree: r.dir, state: r.config.StateDir, data: map[string]bool{}, names: map[string]bool{}}
			for _, call := range callsIn(string(lines)) {
				d.replay(call)
			}
		})
	}
}
