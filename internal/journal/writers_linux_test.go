package journal_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// holdOpen opens a file for appending, as a program that logs to it would.
func (r *rig) holdOpen(name string) *os.File {
	r.t.Helper()
	if !sys.ShowsWriters(r.dir) {
		r.t.Skip("no leases on this file system")
	}
	f, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_APPEND, 0)
	ok(r.t, err)
	r.t.Cleanup(func() { f.Close() })
	return f
}

// wantRefused checks that err names the file, and that its writer still reaches it.
func (r *rig) wantRefused(err error, name string, writer *os.File) {
	r.t.Helper()
	wantErr(r.t, err, journal.ErrOpenForWriting)
	if !strings.Contains(err.Error(), name+": ") {
		r.t.Fatalf("%q does not name %s", err, name)
	}
	_, err = writer.WriteString("more")
	ok(r.t, err)
	if data, err := os.ReadFile(r.path(name)); err != nil || !strings.HasSuffix(string(data), "more") {
		r.t.Fatalf("%s holds %q, %v", name, data, err)
	}
}

// withFakeClock runs test in a way that makes its waits take no time.
func withFakeClock(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestFileOpenForWritingIsRefused(t *testing.T) {
	for _, command := range []string{
		"write d/log 2", "trash d/log", "delete d/log", "trash d", "delete d",
		"move a d/log!", "copy a d/log!", "move e d!", "copy e d!",
	} {
		withFakeClock(t, command, func(t *testing.T) {
			r := newRig(t, "a=1", "d/log=old", "e/b=1")
			writer := r.holdOpen("d/log")
			// A dry run has only the test that comes before any change.
			_, err := r.Do(t.Context(), r.ws, journal.Options{DryRun: true}, func(tx *journal.Tx) error { return r.run(tx, command) })
			wantErr(t, err, journal.ErrOpenForWriting)
			_, err = r.try("write e/b 2", command)
			r.wantRefused(err, "d/log", writer)
			r.want("a=1", "d/", "d/log=oldmore", "e/", "e/b=1")
		})
	}
}

func TestUndoRefusesAFileOpenForWriting(t *testing.T) {
	for _, command := range []string{"write log 2", "write new 2"} {
		withFakeClock(t, command, func(t *testing.T) {
			r, name := newRig(t, "log=1"), strings.Fields(command)[1]
			r.do(command)
			writer := r.holdOpen(name)
			_, err := r.tryUndo(history.UndoRequest{Force: true})
			r.wantRefused(err, name, writer)
		})
	}
}

func TestWriterThatComesAfterStagingIsRefused(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, name := range []string{"a", "h"} {
			withFakeClock(t, name, func(t *testing.T) {
				r := l.rig(t, "a=1", "h=1", "i==h")
				tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
				ok(t, errors.Join(err, r.run(tx, "write "+name+" 2")))
				writer := r.holdOpen(name)
				_, err = tx.Commit()
				r.wantRefused(err, name, writer)
			})
		}
	})
}

func TestMoveOfAFileOpenForWriting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, far := newRig(t, "d/log=1"), otherFS(t)
		r.confine(workspace.Config{Dirs: []string{r.dir, far}})
		tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
		ok(t, errors.Join(err, tx.Move(r.path("d"), far+"/d", false)))
		writer := r.holdOpen("d/log")
		_, err = tx.Commit()
		r.wantRefused(err, "d/log", writer)

		tx, err = r.Begin(t.Context(), r.ws, journal.Options{})
		ok(t, err)
		r.wantRefused(tx.Move(r.path("d"), far+"/d", false), "d/log", writer)
		tx.Abort()

		// The writer follows a rename, and a copy takes nothing from it.
		r.do("move d e", "copy e/log f")
		r.want("e/", "e/log=1moremore", "f=1moremore")
	})
}

func TestBriefWriterIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a=1")
		writer := r.holdOpen("a")
		time.AfterFunc(disk.WriterPatience/2, func() { writer.Close() })
		r.do("write a 2")
		r.want("a=2")
	})
}

// Breaking a lease sends SIGIO to its holder, and fails an open that may not block.
func TestLeaseOfOurOwnDoesNotFailAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a=1")
		f, err := os.Open(r.path("a"))
		ok(t, err)
		if _, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
			t.Skip("no leases on this file system")
		}
		time.AfterFunc(disk.WriterPatience/2, func() { f.Close() })
		writer, err := disk.OpenForWriting(r.path("a"))
		ok(t, err)
		ok(t, writer.Close())
	})
}
