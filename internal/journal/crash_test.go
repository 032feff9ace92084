package journal_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
)

var errInjected = errors.New("injected fault")

// withFaults runs do, failing each change to the disk whose number fails picks.
// It reports whether any failed.
func (r *rig) withFaults(fails func(n int) bool, do func()) bool {
	// A sweep in the background would take some of the faults.
	ok(r.t, errors.Join(r.Prepare(), os.WriteFile(r.Store().Path("swept"), nil, disk.PrivateRW)))
	var count atomic.Int64
	var hit atomic.Bool
	sys.InjectFault = func() error {
		if fails(int(count.Add(1))) {
			hit.Store(true)
			return errInjected
		}
		return nil
	}
	defer func() { sys.InjectFault = nil }()
	do()
	return hit.Load()
}

// everyRoute takes each route through a commit.
var (
	everyRouteTree = []string{"a=1", "d/b=2", "h=333", "i==h", "t/x=4", "u=5", "v=6", "w=7"}
	everyRoute     = []string{
		"write a 8", "write d/b 9", "write h 0", "write n/new 1", "move d e", "write e/b 2",
		"write h 4444", "trash t", "delete u", "swap v w", "copy e f",
	}
)

// eachCommit tests every route at once, and one write.
func eachCommit(t *testing.T, test func(*testing.T, layout, []string)) {
	eachLayout(t, func(t *testing.T, l layout) {
		t.Run("every route", func(t *testing.T) { test(t, l, everyRoute) })
		t.Run("one write", func(t *testing.T) { test(t, l, []string{"write a 8"}) })
		t.Run("one write in place", func(t *testing.T) { test(t, l, []string{"write h 8"}) })
	})
}

func TestFailureAtEveryStep(t *testing.T) {
	eachCommit(t, func(t *testing.T, l layout, commands []string) {
		model := l.rig(t, everyRouteTree...)
		before := model.snapshot(true)
		model.do(commands...)
		after := model.snapshot(true)

		for step := 1; ; step++ {
			r := l.rig(t, everyRouteTree...)
			var err error
			if !r.withFaults(func(n int) bool { return n == step }, func() { _, err = r.try(commands...) }) {
				t.Logf("%d steps", step-1)
				break
			}
			if err != nil {
				r.wantSame(before)
			}
			r.recover()
			if err == nil {
				// A scrap that could not be deleted is reported, and stays.
				got := slices.DeleteFunc(r.snapshot(true), func(line string) bool { return strings.Contains(line, ".fsu-") })
				if !slices.Equal(got, after) || len(r.entries()) != 1 {
					t.Fatalf("step %d: reported success, but the tree is %q", step, got)
				}
			}
		}
	})
}

// Death is imitated by failing every change from some step on. Recovery is then
// cut short in the same way before it is allowed to finish.
func TestDeathAtEveryStep(t *testing.T) {
	eachCommit(t, func(t *testing.T, l layout, commands []string) {
		model := l.rig(t, everyRouteTree...)
		before := model.snapshot(true)
		model.do(commands...)
		after := model.snapshot(true)

		for step := 1; ; step++ {
			r := l.rig(t, everyRouteTree...)
			var err error
			if !r.withFaults(func(n int) bool { return n >= step }, func() { _, err = r.try(commands...) }) {
				break
			}
			ok(t, r.Close())
			next := r.another()
			next.withFaults(func(n int) bool { return n > step%23 }, func() { _ = next.Recover(t.Context(), next.ws) })
			next.recover()
			entries := next.entries()
			switch stands := len(entries) == 1 && entries[0].Outcome != store.RolledBack; {
			case stands && err != nil && !errors.Is(err, journal.ErrIncomplete), !stands && err == nil:
				t.Fatalf("step %d: the commit said %v, yet stands is %t", step, err, stands)
			case stands:
				r.wantSame(after)
			case len(entries) == 1 && (len(commands) == 1 || slices.ContainsFunc(entries[0].Changes, func(c journal.Change) bool { return c.Kind == store.Removed })):
				r.wantSame(before)
				next.undo(history.UndoRequest{ID: entries[0].ID})
				r.wantSame(after)
			default:
				r.wantSame(before)
			}
		}
	})
}

// After a power cut, the exchange may or may not have reached the disk.
func TestRecoveryGoesByTheDiskForOneWrite(t *testing.T) {
	for want, entries := range map[string]int{"a=old": 0, "a=new": 1} {
		r := newRig(t, "a=old")
		tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
		ok(t, errors.Join(err, r.run(tx, "write a new"), tx.ApplyWrites(1)))
		if entries == 0 {
			ok(t, tx.Record().Plan.Ops[0].Swap(tx.Record().StagedPath(tx.Record().Plan.Ops[0])))
		}
		tx.Die()
		r.recover()
		r.want(want)
		if got := len(r.entries()); got != entries {
			t.Fatalf("%d entries for %s, want %d", got, want, entries)
		}
	}
}

func TestNextWriteRecoversAnotherStore(t *testing.T) {
	r := newRig(t, "a=old", "b=old")
	openRig(t, r.dir, history.Config{StateDir: r.config.StateDir, BackupDir: scratchIn(t, "")}).dieAfterWrites(1, "write a new", "write b new")
	r.do("write b later")
	r.want("a=old", "b=later")
}

func TestRecoveryLeavesALiveTransactionAlone(t *testing.T) {
	r := newRig(t, "a=1")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		defer r.another().do("write c 4")
		return r.run(tx, "write a 2", "write b 3")
	})
	ok(t, err)
	r.want("a=2", "b=3", "c=4")
}

func TestKillAtRandomMoments(t *testing.T) {
	const files, kills = 10, 10
	// Each generation rewrites every file and renames a directory after itself.
	generation := func(r *rig) (n int) {
		names, err := disk.ReadNames(r.dir)
		ok(r.t, err)
		_, err = fmt.Sscanf(slices.Max(names), "gen%d", &n)
		ok(r.t, err)
		return n
	}
	tree := func(n int) (lines []string) {
		for i := range files {
			lines = append(lines, fmt.Sprintf("f%02d=%s", i, strings.Repeat(fmt.Sprint(n), 2000)))
		}
		return append(lines, "g==f00", fmt.Sprintf("gen%d/", n), fmt.Sprintf("gen%d/x%d=", n, n))
	}
	if inChild() {
		r := childRig(t)
		for n := generation(r); ; n++ {
			commands := []string{
				fmt.Sprintf("trash gen%d/x%d", n, n), fmt.Sprintf("move gen%d gen%d", n, n+1), fmt.Sprintf("write gen%d/x%d", n+1, n+1),
			}
			for _, line := range tree(n + 1)[:files] {
				commands = append(commands, "write "+strings.Replace(line, "=", " ", 1))
			}
			r.do(commands...)
			fmt.Println(n + 1)
		}
	}
	for _, l := range layouts[:2] {
		t.Run(l.name, func(t *testing.T) {
			r, random := l.rig(t, tree(0)...), rand.New(rand.NewPCG(1, 2))
			for range kills {
				cmd := child(t, r.env())
				out, err := cmd.StdoutPipe()
				ok(t, errors.Join(err, cmd.Start()))
				lines, reported := bufio.NewScanner(out), ""
				lines.Scan()
				time.Sleep(time.Duration(random.Int64N(int64(15 * time.Millisecond))))
				ok(t, cmd.Process.Kill())
				for more := true; more; more = lines.Scan() {
					reported = lines.Text()
				}
				_ = cmd.Wait()
				r.recover()
				n := generation(r)
				r.want(tree(n)...)
				if reported != fmt.Sprint(n) && reported != fmt.Sprint(n-1) {
					t.Fatalf("the child reported %q, but the tree is at %d", reported, n)
				}
			}
			r = r.another()
			for n := generation(r); n > 0; n-- {
				r.undo(history.UndoRequest{})
			}
			r.want(tree(0)...)
		})
	}
}

// A power cut keeps of the record only what was synced.
func TestPowerCutLeavesNoTemporaries(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, commands := range [][]string{
			{"write d/n 1", "write d/m 1", "mkdir d/x/y"},
			{"write d/e/n 1", "write d/n 1", "write d/e/m 1", "copy d/e f/e", "write f/n 1", "write d/e/a 2", "write n 1", "write g/n 1"},
		} {
			r := l.rig(t, "d/e/a=1", "f/", "g/")
			before := r.snapshot(true)
			tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
			ok(t, errors.Join(err, r.run(tx, commands...)))
			if tx.Record().Synced == tx.Record().Size {
				t.Fatalf("%q synced every note", commands)
			}
			ok(t, tx.Record().Handle.Truncate(tx.Record().Synced))
			tx.Die()
			r.recover()
			r.wantSame(before)
		}
	})
}
