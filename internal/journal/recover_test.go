package journal_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// dieAfterWrites leaves the first n writes of the commands done, and no more.
func (r *rig) dieAfterWrites(n int, commands ...string) {
	r.t.Helper()
	tx, err := r.Begin(context.Background(), r.ws, journal.Options{})
	ok(r.t, errors.Join(err, r.run(tx, commands...)))
	ok(r.t, tx.ApplyWrites(n))
	tx.Die()
	ok(r.t, r.Close())
}

// letClockTick waits until files get a later time than any so far.
func letClockTick() { time.Sleep(20 * time.Millisecond) }

func (r *rig) wantRecovered(want store.Outcome) (id string) {
	r.t.Helper()
	done := r.recover()
	if len(done) != 1 || done[0].Outcome != want {
		r.t.Fatalf("recovery reported %+v, want %s", done, want)
	}
	return done[0].ID
}

func TestChangeStandsIfEveryStepWasDone(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		r := l.rig(t, everyRouteTree...)
		before := slices.DeleteFunc(r.snapshot(true), func(line string) bool { return strings.HasPrefix(line, "u=") })
		tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
		ok(t, errors.Join(err, r.run(tx, everyRoute...)))
		ok(t, tx.Apply())
		ok(t, tx.Record().Handle.Truncate(tx.Record().Size-2))
		tx.Die()
		ok(t, errors.Join(r.Close(), os.Remove(r.path("a")), os.Remove(r.path("f/b"))))
		r.make("a=8", "f/b=2")
		r.wantRecovered(store.Finished)
		r.another().undo(history.UndoRequest{})
		r.wantSame(before)
	})
}

func TestRollbackKeepsWhatItReplaces(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		r := l.rig(t, "a=older", "b=old")
		r.do("write a old")
		r.dieAfterWrites(1, "write a new", "write b new")
		r = r.another()
		id := r.wantRecovered(store.RolledBack)
		r.want("a=old", "b=old")
		_, err := r.tryUndo(history.UndoRequest{})
		wantErr(t, err, history.ErrNothingToUndo)
		r.undo(history.UndoRequest{ID: id})
		r.want("a=new", "b=new")
	})
}

func TestRecoveringAnothersChangeLeavesOwnUndoAlone(t *testing.T) {
	r := newRig(t, "a=old", "b=old", "own=old")
	r.do("write own new")
	r.another().dieAfterWrites(1, "write a new", "write b new")
	r.wantRecovered(store.RolledBack)
	r.undo(history.UndoRequest{Path: r.path("own")})
	r.want("a=old", "b=old", "own=old")
}

func TestAnyTouchKeepsRecoveryFromRollingBack(t *testing.T) {
	replace := func(name, text string) func(*rig) error {
		return func(r *rig) error {
			r.make("sed=" + text)
			return os.Rename(r.path("sed"), r.path(name))
		}
	}
	rewrite := func(entry string) func(*rig) error {
		return func(r *rig) error { r.make(entry); return nil }
	}
	touches := map[string]func(*rig) error{
		"finished by hand":      replace("z", "new"),
		"same bytes, new file":  replace("a", "new"),
		"same bytes, same file": rewrite("a=new"),
		"same bytes, linked":    rewrite("h=new"),
		"not reached":           rewrite("z=old"),
		"created by hand":       rewrite("n=new"),
		"inside what is moved":  rewrite("d/x=1"),
		"deleted by hand":       func(r *rig) error { return os.Remove(r.path("t")) },
	}
	if runtime.GOOS != "windows" {
		touches["only its times"] = func(r *rig) error { return os.Chtimes(r.path("a"), time.Time{}, time.Unix(1e9, 0)) }
	}
	for _, l := range layouts[:2] {
		for name, touch := range touches {
			t.Run(l.name+"/"+name, func(t *testing.T) {
				r := l.rig(t, "a=old", "h=old", "i==h", "y=old", "z==y", "d/x=1", "t=1")
				r.dieAfterWrites(2, "write a new", "write h new", "write z new", "write n new", "move d e", "trash t")
				letClockTick()
				ok(t, touch(r))
				theirs := slices.DeleteFunc(r.snapshot(true), func(line string) bool { return strings.Contains(line, ".fsu-") })
				r.wantRecovered(store.LeftPartial)
				r.wantSame(theirs)
				r.another().undo(history.UndoRequest{})
				if got := r.snapshot(false); got[0] != "a=old" || !slices.Contains(got, "h=old") {
					t.Errorf("after the undo the tree is %q", got)
				}
			})
		}
	}
}

// Wherever the commit dies, the part that was done stays once a file has been
// touched, and one undo takes it back.
func TestPartOfAChangeCanBeUndoneAtEveryStep(t *testing.T) {
	commands := slices.DeleteFunc(slices.Clone(everyRoute), func(c string) bool { return c == "delete u" })
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			for step := 1; ; step++ {
				r := l.rig(t, everyRouteTree...)
				before := r.snapshot(true)
				if !r.withFaults(func(n int) bool { return n >= step }, func() { _, _ = r.try(commands...) }) {
					break
				}
				ok(t, r.Close())
				for died, now := time.Now(), int64(0); now <= died.UnixNano(); {
					time.Sleep(time.Millisecond)
					ok(t, os.Chtimes(r.path("a"), time.Now(), time.Now()))
					info, err := os.Lstat(r.path("a"))
					ok(t, err)
					now = disk.LastChange(info)
				}
				r.recover()
				if entries := r.entries(); len(entries) > 0 {
					if entries[0].Outcome == store.RolledBack {
						t.Fatalf("step %d: rolled back", step)
					}
					r.another().undo(history.UndoRequest{})
				}
				r.wantSame(before)
			}
		})
	}
}

func TestOnlyAProcessThatWorksThereRecovers(t *testing.T) {
	r := newRig(t, "p/a=old", "p/b=old", "q/c=old")
	r.dieAfterWrites(1, "write p/a new", "write p/b new")
	half := r.snapshot(true)
	leavesAlone := func(other *rig) {
		t.Helper()
		ok(t, other.Recover(t.Context(), other.ws))
		if len(r.Active()) != 1 {
			t.Fatal("it was settled")
		}
	}
	for _, c := range []workspace.Config{
		{Dirs: []string{r.path("q")}},
		{ReadOnly: []string{r.dir}},
		{Dirs: []string{r.dir}, Deny: []string{"b"}},
	} {
		other := r.another()
		other.confine(c)
		leavesAlone(other)
	}
	shell := r.command("q")
	var err error
	shell.ws, err = workspace.Unconfined()
	ok(t, err)
	leavesAlone(shell)
	putBack := r.replaceTree("p/a=new", "p/b=old")
	leavesAlone(r.another())
	putBack()
	r.wantSame(half)

	inTree := r.command("p")
	inTree.ws = shell.ws
	inTree.wantRecovered(store.RolledBack)
}

func TestInterruptedChangeIsKeptFromWhenItWasSettled(t *testing.T) {
	r := openRig(t, scratchIn(t, ""), history.Config{StateDir: scratchIn(t, ""), MaxAge: time.Hour})
	r.make("a=old", "b=old")
	r.dieAfterWrites(1, "write a new", "write b new")
	letClockTick()
	settled := time.Now()
	r.make("b=theirs")
	id := r.wantRecovered(store.LeftPartial)
	r.do("write c 1")
	ok(t, errors.Join(r.Close(), r.Sweep(r.ws, settled.Add(time.Hour))))
	r.undo(history.UndoRequest{ID: id})
	r.want("a=old", "b=theirs", "c=1")
}
