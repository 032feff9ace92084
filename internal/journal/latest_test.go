package journal_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
)

// wantNeedsID checks that an undo is refused, and gives id as the one to name.
func (r *rig) wantNeedsID(req history.UndoRequest, id, words string) {
	r.t.Helper()
	_, err := r.tryUndo(req)
	if e, is := errors.AsType[*history.NeedsIDError](err); !is || e.ID != id || !strings.Contains(e.Error(), id) || !strings.Contains(e.Error(), words) {
		r.t.Fatalf("error is %v, want %q and the id %s", err, words, id)
	}
}

func TestUndoTakesBackOnlyOwnWork(t *testing.T) {
	r := newRig(t, "a=1", "b=1", "c=1")
	early, shell := r.another(), r.command(".")
	shell.do("write c 2")
	byServer := r.do("write a 2").ID
	during := r.another()
	for _, req := range []history.UndoRequest{{}, {Path: r.path("a")}} {
		early.wantNeedsID(req, byServer, "another session")
		during.wantNeedsID(req, byServer, "another session")
		ok(t, r.Close()) // That it has ended since changes nothing.
	}

	busy := r.another()
	busy.do("write b 2")
	busy.undo(history.UndoRequest{})
	busy.wantNeedsID(history.UndoRequest{}, byServer, "another session")

	r.command(".").undo(history.UndoRequest{Under: r.dir})
	r.want("a=2", "b=1", "c=1")
	shell.wantNeedsID(history.UndoRequest{Under: r.dir}, byServer, "another session")

	byShell := shell.do("write c 3").ID
	heir := r.another()
	heir.undo(history.UndoRequest{})
	r.want("a=1", "b=1", "c=3")
	heir.wantNeedsID(history.UndoRequest{}, byShell, "another session")
	heir.undo(history.UndoRequest{ID: byShell})
	r.want("a=1", "b=1", "c=1")
}

// replaceTree puts another directory at the rig's path, as a second container would see it.
func (r *rig) replaceTree(entries ...string) (putBack func()) {
	ok(r.t, errors.Join(os.Rename(r.dir, r.dir+".first"), os.Mkdir(r.dir, 0o755)))
	r.make(entries...)
	return func() { ok(r.t, errors.Join(os.RemoveAll(r.dir), os.Rename(r.dir+".first", r.dir))) }
}

func TestEntriesBelongToATree(t *testing.T) {
	r := newRig(t, "a=1", "t=1")
	done := r.do("write a 2", "trash t")
	ok(t, r.Close())
	putBack := r.replaceTree("a=2")
	other := r.another()
	other.wantNeedsID(history.UndoRequest{Force: true}, done.ID, "another directory")
	_, err := other.tryUndo(history.UndoRequest{ID: done.ID})
	wantErr(t, err, history.ErrOtherTree)
	_, err = other.RestoreTrash(t.Context(), r.ws, done.Changes[1].TrashID, false)
	wantErr(t, err, history.ErrOtherTree)
	_, err = other.tryUndo(history.UndoRequest{ID: done.ID, Force: true, DryRun: true})
	ok(t, err)
	r.want("a=2")

	putBack()
	other.undo(history.UndoRequest{})
	r.want("a=1", "t=1")
}

func TestUndoStopsAtAMissingStep(t *testing.T) {
	for name, c := range map[string]struct {
		lose       func(r *rig, id string) error
		onlyOwnSee bool
	}{
		"cleaned up": {lose: func(r *rig, id string) error {
			_, err := r.Cleanup(t.Context(), r.ws, func(e history.Entry) bool { return e.ID == id }, false)
			if names, _ := disk.ReadNames(r.Store().Path(store.AreaErased, id)); len(names) != 1 {
				t.Errorf("left of the entry: %q", names)
			}
			return err
		}},
		"damaged": {lose: func(r *rig, id string) error {
			return os.WriteFile(filepath.Join(r.Store().Find(id), store.RecordName), nil, disk.PrivateRW)
		}},
		"deleted by hand": {onlyOwnSee: true, lose: func(r *rig, id string) error { return os.RemoveAll(r.Store().Find(id)) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a=1", "b=1", "c=1")
			ok(t, errors.Join(r.Prepare(), os.WriteFile(r.Store().Path("swept"), nil, disk.PrivateRW)))
			first, second := r.do("write a 2").ID, r.do("write b 2").ID
			r.do("write c 2")
			ok(t, c.lose(r, second))
			r.undo(history.UndoRequest{})
			r.wantNeedsID(history.UndoRequest{}, first, second)
			if !c.onlyOwnSee {
				ok(t, r.Close())
				r.another().wantNeedsID(history.UndoRequest{}, first, second)
			}
			r.want("a=2", "b=2", "c=1")
		})
	}
}

func TestUndoStopsAtAStepLongForgotten(t *testing.T) {
	r := newRig(t, "t=1", "b=1", "c=1")
	first := r.do("trash t").ID
	r.do("write b 2")
	r.do("write c 2")
	for range 2 {
		ok(t, errors.Join(r.Close(), r.Sweep(r.ws, time.Now().Add(2*journal.DefaultMaxAge+time.Hour))))
	}
	if names, _ := disk.ReadNames(r.Store().Path(store.AreaErased)); len(names) > 0 {
		t.Errorf("records are left: %q", names)
	}
	heir := r.another()
	heir.undo(history.UndoRequest{})
	heir.wantNeedsID(history.UndoRequest{}, first, "expired")
}

// An undo goes on from where the last one stopped, but only if that gives the same answer.
func TestChainOfUndosSeesWhatHappensBetweenThem(t *testing.T) {
	var latest history.UndoRequest
	t.Run("a commit", func(t *testing.T) {
		r := newRig(t, "a=1", "b=1").command(".")
		r.do("write a 2")
		r.do("write b 2")
		r.undo(latest)
		r.command(".").do("write b 3")
		r.undo(latest)
		r.want("a=2", "b=1")
	})
	t.Run("another request", func(t *testing.T) {
		r := newRig(t, "a=1", "b=1")
		r.do("write a 2")
		r.do("write b 2")
		r.do("write b 3")
		r.undo(latest)
		r.undo(history.UndoRequest{Path: r.path("a")})
		r.want("a=1", "b=2")
	})
	t.Run("a cleanup", func(t *testing.T) {
		r := newRig(t, "a=1", "b=1")
		r.do("write a 2")
		r.do("write b 2")
		firstUndo := r.undo(latest).ID
		r.do("write b 3")
		r.undo(latest)
		_, err := r.Cleanup(t.Context(), r.ws, func(e history.Entry) bool { return e.ID == firstUndo }, false)
		ok(t, err)
		r.undo(latest)
		r.want("a=1", "b=1")
	})
	t.Run("another tree", func(t *testing.T) {
		r := newRig(t, "a=1", "b=1")
		other := r.dir + ".other"
		swapTrees := func() {
			ok(t, errors.Join(os.Rename(r.dir, r.dir+".0"), os.Rename(other, r.dir), os.Rename(r.dir+".0", other)))
		}
		ok(t, os.Mkdir(other, 0o755))
		r.do("write a 2")
		swapTrees()
		r.do("write x 1")
		swapTrees()
		r.do("write b 2")
		swapTrees()
		r.undo(latest)
		swapTrees()
		r.undo(latest)
		r.want("a=2", "b=1")
	})
}
