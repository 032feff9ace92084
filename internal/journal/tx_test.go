package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/workspace"
)

func TestOperations(t *testing.T) {
	for _, c := range []struct{ tree, commands, want string }{
		{"a=1", "write a 2", "a=2"},
		{"a=1", "write a 2;write a 3;mkdir d;write a", "a= d/"},
		{"a=1", "write x/y/z 2;write x/y/z 3", "a=1 x/ x/y/ x/y/z=3"},
		{"a=1 b==a l->a", "write a 2", "a=2 b==a l->a"},
		{"a=1 b==a", "write a 2;write b 1;write a 333", "a=333 b==a"},
		{"a=1 b=2", "swap a b", "a=2 b=1"},
		{"a=1", "move a A", "A=1"},
		{"a=1 b=2", "move a b!", "b=1"},
		{"a=1 b=2 h==b", "copy a b!", "a=1 b=1 h==b"},
		{"d/a=1 d/l->a", "write d/a 2;move d e/f;write e/f/a 3;write e/f/n 4", "e/ e/f/ e/f/a=3 e/f/l->a e/f/n=4"},
		{"d/a=1 d/l->a", "write d/n 2;copy d e;write e/a 3;trash d", "e/ e/a=3 e/l->a e/n=2"},
		{"d/a=1 e/b=2", "move d e!", "e/ e/a=1"},
		{"a=1", "trash a;write a/b 2", "a/ a/b=2"},
		{"d/a=1 l->d", "trash l", "d/ d/a=1"},
		{"a/s.go=1 b/s.go=2", "write a/s.go 3;write b/s.go 4", "a/ a/s.go=3 b/ b/s.go=4"},
	} {
		t.Run(c.commands, func(t *testing.T) {
			eachLayout(t, func(t *testing.T, l layout) {
				r := l.rig(t, strings.Fields(c.tree)...)
				before := r.snapshot(true)
				r.do(strings.Split(c.commands, ";")...)
				r.want(strings.Fields(c.want)...)
				after := r.snapshot(true)
				undone := r.undo(history.UndoRequest{})
				r.wantSame(before)
				r.undo(history.UndoRequest{ID: undone.ID})
				r.wantSame(after)
				r.undo(history.UndoRequest{})
				r.wantSame(before)
				_, err := r.tryUndo(history.UndoRequest{})
				wantErr(t, err, history.ErrNothingToUndo)
			})
		})
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, "a=1", "d/b=2", "repo/.git/config=c", "s/.env=secret", "p/ro/f=3", "out->..", "cfg/x=4")
	r.confine(workspace.Config{Dirs: []string{r.dir}, ReadOnly: []string{r.path("p/ro")}, Deny: []string{".env", "e/b"}})
	before := r.snapshot(true)
	for command, want := range map[string]error{
		"write ../x 1":             workspace.ErrOutside,
		"write out/x 1":            workspace.ErrSwapped,
		"write out 1":              workspace.ErrSwapped,
		"write repo/.git/config 1": workspace.ErrGit,
		"write d/.GIT/hooks/x 1":   workspace.ErrGit,
		"move d .git":              workspace.ErrGit,
		"trash repo":               workspace.ErrGit,
		"copy repo other":          workspace.ErrGit,
		"write s/.env 1":           workspace.ErrDenied,
		"copy s t":                 workspace.ErrDenied,
		"move s t":                 workspace.ErrDenied,
		"delete s":                 workspace.ErrDenied,
		"move d s!":                workspace.ErrDenied,
		"move d e":                 workspace.ErrDenied,
		"write p/ro/f 1":           workspace.ErrReadOnly,
		"trash p":                  workspace.ErrReadOnly,
		"move p/ro/f g":            workspace.ErrReadOnly,
		"trash .":                  workspace.ErrRoot,
		"write d 1":                workspace.ErrIsDir,
		"move a d!":                workspace.ErrIsDir,
		"write a/x 1":              workspace.ErrNotDir,
		"mkdir a":                  workspace.ErrNotDir,
		"move d d/x":               journal.ErrIntoItself,
		"move d/b d!":              journal.ErrIntoItself,
		"copy a a!":                journal.ErrIntoItself,
		"move a d/b":               fs.ErrExist,
		"copy d cfg":               fs.ErrExist,
		"trash nothing":            fs.ErrNotExist,
	} {
		for _, dryRun := range []bool{true, false} {
			_, err := r.Do(t.Context(), r.ws, journal.Options{DryRun: dryRun}, func(tx *journal.Tx) error {
				return r.run(tx, "write new/file 1", command)
			})
			if !errors.Is(err, want) {
				t.Errorf("%s (dry run %t): error is %v, want %v", command, dryRun, err, want)
			}
			r.wantSame(before)
		}
	}
}

func TestStaleHashIsRefused(t *testing.T) {
	r := newRig(t, "a=1")
	for _, name := range []string{"a", "gone"} {
		_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
			return tx.Write(r.path(name), edit.Sum([]byte("0")), []byte("2"))
		})
		wantErr(t, err, journal.ErrChanged)
	}
	r.want("a=1")
}

func TestChangeBetweenStagingAndCommit(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, victim := range []string{"b", "h", "new"} {
			r := l.rig(t, "a=1", "b=2", "h=3", "i==h")
			_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
				ok(t, r.run(tx, "write a 7", "write b 8", "write h 9", "write new 0"))
				info, err := os.Stat(r.path(victim))
				r.make(victim + "=X")
				if err != nil {
					return nil
				}
				// With the same size and time, only the hash can tell.
				return os.Chtimes(r.path(victim), time.Time{}, info.ModTime())
			})
			if !errors.Is(err, journal.ErrChanged) && !errors.Is(err, fs.ErrExist) || !strings.HasPrefix(err.Error(), victim+":") {
				t.Fatalf("error is %v, want a conflict at %s", err, victim)
			}
			r.want(map[string][]string{
				"b":   {"a=1", "b=X", "h=3", "i==h"},
				"h":   {"a=1", "b=2", "h=X", "i==h"},
				"new": {"a=1", "b=2", "h=3", "i==h", "new=X"},
			}[victim]...)
		}
	})
}

func TestFileChangedWhileCopiedToTrashIsKept(t *testing.T) {
	r := layout{otherFS: true}.rig(t, "d/a=1")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		defer r.make("d/b=2")
		return tx.Trash(r.path("d"))
	})
	wantErr(t, err, journal.ErrChanged)
	r.want("d/", "d/a=1", "d/b=2")
}

func TestMoveAcrossFileSystems(t *testing.T) {
	r := newRig(t, "d/a=1", "d/h==d/a", "d/l->a", "d/sub/")
	far := openRig(t, otherFS(t), r.config)
	r.confine(workspace.Config{Dirs: []string{r.dir, far.dir}})
	ok(t, os.Chmod(r.path("d/a"), 0o750))
	ok(t, os.Chmod(r.path("d/sub"), 0o555))
	before := r.snapshot(true)
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error { return tx.Move(r.path("d"), far.path("d"), false) })
	ok(t, err)
	r.want()
	far.wantSame(before)
	r.undo(history.UndoRequest{})
	r.wantSame(before)
	far.want()
}

func TestDirectorySwappedForLinkMidway(t *testing.T) {
	for _, command := range []string{"write d/a 2", "write d/new 2", "trash d/a", "delete d/a", "move d/a b", "move c d/c"} {
		r := newRig(t, "c=0", "d/a=1")
		outside := openRig(t, scratchIn(t, ""), r.config)
		outside.make("a=1")
		_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
			defer r.make("d->" + outside.dir)
			return errors.Join(r.run(tx, command), os.Rename(r.path("d"), r.path("old")))
		})
		wantErr(t, err, workspace.ErrSwapped)
		outside.want("a=1")
	}
}

func TestTryTakesBackAFailedStep(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		r := l.rig(t, "a=1", "d/b=2")
		_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
			ok(t, r.run(tx, "write a 2"))
			err := tx.Try(func() error {
				return r.run(tx, "write a 3", "copy d e", "write x/y 1", "trash d", "trash nothing")
			})
			wantErr(t, err, fs.ErrNotExist)
			return r.run(tx, "copy a d/c")
		})
		ok(t, err)
		r.want("a=2", "d/", "d/b=2", "d/c=2")
	})
}

func TestNamesResolveThroughTheOverlay(t *testing.T) {
	r := newRig(t, "a=1", "l->a")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		ok(t, r.run(tx, "move l m"))
		for name, want := range map[string]string{"l": "l", "m": "a"} {
			if got, err := tx.Workspace().Resolve(name, workspace.Write); err != nil || got != r.path(want) {
				t.Errorf("%s resolves to %s, %v; want %s", name, got, err, want)
			}
		}
		return nil
	})
	ok(t, err)
}

func TestResultListsNetChanges(t *testing.T) {
	r := newRig(t, "a=1", "b=2", "c=3", "same=4")
	result := r.do("write a 5", "write same 4", "swap b c", "write a 6", "trash same")
	var got []string
	for _, c := range result.Changes {
		got = append(got, fmt.Sprint(c.Kind, " ", filepath.Base(c.From), " ", filepath.Base(c.Path), " ", c.Old, " ", c.New))
	}
	sum, none := func(s string) edit.Hash { return edit.Sum([]byte(s)) }, edit.Hash{}
	want := []string{
		fmt.Sprint("write . a ", sum("1"), " ", sum("6")),
		fmt.Sprint("move b c ", none, " ", sum("2")),
		fmt.Sprint("move c b ", none, " ", sum("3")),
		fmt.Sprint("trash . same ", none, " ", none),
	}
	if !slices.Equal(got, want) {
		t.Errorf("changes are\n%q, want\n%q", got, want)
	}
	if result := r.do("write a 7", "write a 6"); result.ID != "" || len(result.Changes) > 0 {
		t.Errorf("writes that cancel out gave %+v", result)
	}
}

func TestBulkChangesALinkedFileOnce(t *testing.T) {
	r := newRig(t, "a=log", "b==a")
	result, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		for _, name := range []string{"a", "b"} {
			data, err := os.ReadFile(r.path(name))
			ok(t, err)
			ok(t, tx.Stage(r.path(name), edit.Sum(data), disk.FillWith(append([]byte("cata"), data...))))
		}
		return nil
	})
	ok(t, err)
	r.want("a=catalog", "b==a")
	if len(result.Changes) != 2 {
		t.Errorf("changes are %+v, want both names", result.Changes)
	}
	r.undo(history.UndoRequest{})
	r.want("a=log", "b==a")
}

func TestEditsFromTwoProcessesAllLand(t *testing.T) {
	const each = 10
	editAll := func(r *rig, first int) {
		var wg sync.WaitGroup
		for n := first; n < first+each; n++ {
			wg.Go(func() {
				_, err := r.Do(t.Context(), r.ws, journal.Options{Lock: true}, func(tx *journal.Tx) error {
					data, hash, err := tx.ReadFile(r.path("f"))
					if err != nil {
						return err
					}
					return tx.Write(r.path("f"), hash, bytes.Replace(data, fmt.Appendf(nil, "<%d>", n), []byte("done"), 1))
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	if inChild() {
		fmt.Println()
		editAll(childRig(t), each)
		return
	}
	text := "f="
	for n := range 2 * each {
		text += fmt.Sprintf("<%d>", n)
	}
	r := newRig(t, text)
	cmd := child(t, r.env())
	started, err := cmd.StdoutPipe()
	ok(t, errors.Join(err, cmd.Start()))
	_, err = started.Read(make([]byte, 1))
	ok(t, err)
	editAll(r, 0)
	ok(t, cmd.Wait())
	r.want("f=" + strings.Repeat("done", 2*each))
	for _, e := range r.entries() {
		r.undo(history.UndoRequest{ID: e.ID})
	}
	r.want(text)
}

func TestWaitForLockCanBeCancelled(t *testing.T) {
	r := newRig(t, "a=1")
	holder, err := r.Begin(t.Context(), r.ws, journal.Options{Lock: true})
	ok(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = r.Do(ctx, r.ws, journal.Options{}, func(tx *journal.Tx) error { return r.run(tx, "write a 2", "write b 3") })
	wantErr(t, err, context.DeadlineExceeded)
	holder.Abort()
	r.want("a=1")
	r.do("write a 4")
}

func TestManyLevelsOfNewDirectories(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Wine fails on an open file whose path has over 260 characters")
	}
	r, deep := newRig(t), strings.Repeat("d/", 300)+"f"
	r.do("write " + deep + " 1")
	if got := r.snapshot(false); len(got) != 301 || got[300] != deep+"=1" {
		t.Fatalf("the tree has %d entries", len(got))
	}
	r.undo(history.UndoRequest{})
	r.want()
}
