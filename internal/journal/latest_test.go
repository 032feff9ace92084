package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// wantNeedsID checks that an undo is refused, and gives id as the one to name.
func (r *rig) wantNeedsID(req UndoRequest, id, words string) {
	r.t.Helper()
	_, err := r.tryUndo(req)
	if e, is := errors.AsType[*NeedsIDError](err); !is || e.ID != id || !strings.Contains(e.Error(), id) || !strings.Contains(e.Error(), words) {
		r.t.Fatalf("error is %v, want %q and the id %s", err, words, id)
	}
}

func TestUndoTakesBackOnlyOwnWork(t *testing.T) {
	r := newRig(t, "a=1", "b=1", "c=1")
	early, shell := r.another(), r.command(".")
	byShell := shell.do("write c 2").ID
	byServer := r.do("write a 2").ID
	during := r.another()
	for _, req := range []UndoRequest{{}, {Path: r.path("a")}} {
		early.wantNeedsID(req, byServer, "another session")
		during.wantNeedsID(req, byServer, "another session")
		ok(t, r.Close()) // That it has ended since changes nothing.
	}

	busy := r.another()
	busy.do("write b 2")
	busy.undo(UndoRequest{})
	busy.wantNeedsID(UndoRequest{}, byServer, "another session")

	r.command(".").undo(UndoRequest{Under: r.dir})
	r.want("a=2", "b=1", "c=1")
	shell.wantNeedsID(UndoRequest{Under: r.dir}, byServer, "another session")

	byShell = shell.do("write c 3").ID
	heir := r.another()
	heir.undo(UndoRequest{})
	r.want("a=1", "b=1", "c=3")
	heir.wantNeedsID(UndoRequest{}, byShell, "another session")
	heir.undo(UndoRequest{ID: byShell})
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
	other.wantNeedsID(UndoRequest{Force: true}, done.ID, "another directory")
	_, err := other.tryUndo(UndoRequest{ID: done.ID})
	wantErr(t, err, ErrOtherTree)
	_, err = other.RestoreTrash(t.Context(), r.ws, done.Changes[1].TrashID, false)
	wantErr(t, err, ErrOtherTree)
	_, err = other.tryUndo(UndoRequest{ID: done.ID, Force: true, DryRun: true})
	ok(t, err)
	r.want("a=2")

	putBack()
	other.undo(UndoRequest{})
	r.want("a=1", "t=1")
}

func TestUndoStopsAtAMissingStep(t *testing.T) {
	for name, c := range map[string]struct {
		lose       func(r *rig, id string) error
		onlyOwnSee bool
	}{
		"cleaned up": {lose: func(r *rig, id string) error {
			_, err := r.Cleanup(t.Context(), r.ws, func(e Entry) bool { return e.ID == id }, false)
			if names, _ := readNames(r.store.path(areaErased, id)); len(names) != 1 {
				t.Errorf("left of the entry: %q", names)
			}
			return err
		}},
		"damaged": {lose: func(r *rig, id string) error {
			return os.WriteFile(filepath.Join(r.store.find(id), recordName), nil, privateRW)
		}},
		"deleted by hand": {onlyOwnSee: true, lose: func(r *rig, id string) error { return os.RemoveAll(r.store.find(id)) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a=1", "b=1", "c=1")
			ok(t, errors.Join(r.prepare(), os.WriteFile(r.store.path("swept"), nil, privateRW)))
			first, second := r.do("write a 2").ID, r.do("write b 2").ID
			r.do("write c 2")
			ok(t, c.lose(r, second))
			r.undo(UndoRequest{})
			r.wantNeedsID(UndoRequest{}, first, second)
			if !c.onlyOwnSee {
				ok(t, r.Close())
				r.another().wantNeedsID(UndoRequest{}, first, second)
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
		ok(t, errors.Join(r.Close(), r.sweep(r.ws, time.Now().Add(erasedLife+time.Hour))))
	}
	if names, _ := readNames(r.store.path(areaErased)); len(names) > 0 {
		t.Errorf("records are left: %q", names)
	}
	heir := r.another()
	heir.undo(UndoRequest{})
	heir.wantNeedsID(UndoRequest{}, first, "expired")
}
