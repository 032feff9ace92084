package journal_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"fsu/internal/journal/history"
	"fsu/internal/workspace"
)

// A user has a home of its own and one tree, and starts processes with or without a moved state directory.
type user struct {
	t       *testing.T
	scratch string
}

func newUser(t *testing.T) user {
	u := user{t, scratchIn(t, "")}
	for _, name := range []string{"HOME", "USERPROFILE", "LocalAppData"} {
		t.Setenv(name, u.scratch)
	}
	return u
}

// start opens a journal with variable, if there is one, set to the directory called name.
func (u user) start(variable, name string) *rig {
	u.t.Setenv("FSU_STATE_DIR", "")
	u.t.Setenv("XDG_STATE_HOME", "")
	if variable != "" {
		u.t.Setenv(variable, filepath.Join(u.scratch, name))
	}
	return openRig(u.t, filepath.Join(u.scratch, "work"), history.Config{})
}

// eachPair runs test with a process that has a variable and one that lacks it, in both roles.
func eachPair(t *testing.T, test func(t *testing.T, first, second *rig)) {
	for _, variable := range []string{"FSU_STATE_DIR", "XDG_STATE_HOME"} {
		t.Run("first has "+variable, func(t *testing.T) {
			u := newUser(t)
			test(t, u.start(variable, "moved"), u.start("", ""))
		})
		t.Run("second has "+variable, func(t *testing.T) {
			u := newUser(t)
			test(t, u.start("", ""), u.start(variable, "moved"))
		})
	}
}

// excludes reports whether other has to wait while r holds the lock.
func (r *rig) excludes(other *rig) bool {
	unlock, err := r.Lock(context.Background())
	ok(r.t, err)
	defer unlock()
	// A free lock is taken even under a cancelled context.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	unlockOther, err := other.Lock(ctx)
	if err == nil {
		unlockOther()
	}
	return err != nil
}

func TestMovedAndHomeExcludeEachOther(t *testing.T) {
	eachPair(t, func(t *testing.T, first, second *rig) {
		if !first.excludes(second) {
			t.Error("two hold the lock before either has written")
		}
		first.do("write a 1")
		second.do("write b 1")
		if !first.excludes(second) {
			t.Error("two hold the lock")
		}
	})
}

func TestMovedAndHomeUndoEachOther(t *testing.T) {
	eachPair(t, func(t *testing.T, first, second *rig) {
		first.make("a=1", "b=2")
		edited := first.do("write a 2")
		trashed := first.do("trash b")
		second.undo(history.UndoRequest{ID: edited.ID})
		second.undo(history.UndoRequest{ID: trashed.ID})
		first.want("a=1", "b=2")
	})
}

func TestMovedAndHomeRecoverEachOther(t *testing.T) {
	eachPair(t, func(_ *testing.T, first, second *rig) {
		first.make("a=1", "b=1")
		first.dieAfterWrites(1, "write a 2", "write b 2")
		second.do("write c 1")
		second.want("a=1", "b=1", "c=1")
	})
}

func TestAStoreThatIsNoLongerOursIsLeftOut(t *testing.T) {
	u := newUser(t)
	plain, moved := u.start("", ""), u.start("FSU_STATE_DIR", "moved")
	moved.do("write a 1")
	if got := plain.Stores(); len(got) != 2 {
		t.Fatalf("the stores are %v", got)
	}
	if os.Chown(string(moved.Store()), os.Geteuid()+1, -1) == nil && len(plain.Stores()) != 1 {
		t.Error("another user's store is followed")
	}
	ok(t, moved.Close())
	ok(t, os.RemoveAll(moved.Settings().StateDir))
	u.start("FSU_STATE_DIR", "next").do("write b 1")
	if got, _ := os.ReadDir(filepath.Join(plain.Settings().StateDir, "stores")); len(got) != 1 {
		t.Errorf("the registry has %v", got)
	}
}

func TestMovedStateDirectoryNeedsNoWritableHome(t *testing.T) {
	u := newUser(t)
	home, err := workspace.HomeStateDir()
	ok(t, err)
	ok(t, os.MkdirAll(filepath.Dir(home), 0o700))
	ok(t, os.WriteFile(home, nil, 0o600))
	moved := u.start("FSU_STATE_DIR", "moved")
	moved.undo(history.UndoRequest{ID: moved.do("write a 1").ID})
	moved.want()
}
