package journal_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

func TestUndoRefusesLaterChangesUnlessForced(t *testing.T) {
	r := newRig(t, "a=1", "b=1", "gone=1", "m=1", "t=1")
	r.do("write a 2", "write b 2", "write gone 2", "write n 2", "move m k", "trash t")
	r.make("b=X", "n=X", "m=X", "t=X")
	ok(t, os.Remove(r.path("gone")))
	theirs := r.snapshot(true)

	_, err := r.tryUndo(history.UndoRequest{})
	if c, is := errors.AsType[*journal.ConflictError](err); !is || !slices.Equal(c.Paths, []string{"b", "gone", "m", "n", "t"}) {
		t.Fatalf("error is %v", err)
	}
	r.wantSame(theirs)
	forced := r.undo(history.UndoRequest{Force: true})
	r.want("a=1", "b=1", "gone=1", "m=1", "t=1")
	r.undo(history.UndoRequest{ID: forced.ID})
	r.wantSame(theirs)
}

func TestUndoKeepsADirectoryThatFoundAnotherUse(t *testing.T) {
	r := newRig(t)
	r.do("write d/a 1")
	r.make("d/b=2")
	r.undo(history.UndoRequest{})
	r.want("d/", "d/b=2")
}

func TestUndoOneFile(t *testing.T) {
	r := newRig(t, "a=1", "b=1")
	r.do("write a 2")
	r.do("write a 3", "write b 3")
	r.undo(history.UndoRequest{Path: r.path("a")})
	r.want("a=2", "b=3")
	r.undo(history.UndoRequest{Path: r.path("a")})
	r.want("a=1", "b=3")
	var undone []bool
	for e, err := range r.Chain(r.ws, r.path("b")) {
		ok(t, err)
		undone = append(undone, e.Undone)
	}
	if !slices.Equal(undone, []bool{false}) {
		t.Errorf("the chain of b is %v", undone)
	}
	r.undo(history.UndoRequest{})
	r.want("a=1", "b=1")
	_, err := r.tryUndo(history.UndoRequest{})
	wantErr(t, err, history.ErrNothingToUndo)
}

func TestUndoFollowsCommitOrder(t *testing.T) {
	r := newRig(t, "a=1", "b=1")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		ok(t, r.run(tx, "write b 2"))
		r.do("write a 2")
		return r.run(tx, "write a 3")
	})
	ok(t, err)
	r.undo(history.UndoRequest{})
	r.want("a=2", "b=1")
}

func TestUndoPastAPermanentDelete(t *testing.T) {
	r := newRig(t, "a=1", "d/b=1")
	r.do("write a 2")
	r.do("write d/b 2", "delete d")
	if done := r.undo(history.UndoRequest{}); !slices.Equal(done.Lost, []string{r.path("d")}) {
		t.Errorf("lost is %q", done.Lost)
	}
	r.undo(history.UndoRequest{})
	r.want("a=1")
}

func TestDamagedBackupIsNotRestored(t *testing.T) {
	r := newRig(t, "a=1")
	entry, err := store.LoadEntry(r.Store().Find(r.do("write a 2").ID))
	ok(t, err)
	ok(t, os.WriteFile(entry.BackupPath(entry.Ops()[0]), []byte("X"), disk.PrivateRW))
	_, err = r.tryUndo(history.UndoRequest{Force: true})
	wantErr(t, err, store.ErrBackupDamaged)
	r.want("a=2")
}

func TestDamagedBackupDoesNotBlockTheOthers(t *testing.T) {
	r := newRig(t, "a=1", "b=1", "c=1", "d=1")
	r.do("write d 2")
	entry, err := store.LoadEntry(r.Store().Find(r.do("write a 2", "write b 2", "write c 2").ID))
	ok(t, err)
	ok(t, errors.Join(os.WriteFile(entry.BackupPath(entry.Ops()[0]), []byte("X"), disk.PrivateRW), os.Remove(entry.BackupPath(entry.Ops()[2]))))
	if got := r.undo(history.UndoRequest{}).Damaged; !slices.Equal(got, []string{r.path("a"), r.path("c")}) {
		t.Errorf("damaged are %q", got)
	}
	_, err = r.tryUndo(history.UndoRequest{})
	wantErr(t, err, store.ErrBackupDamaged)
	r.want("a=2", "b=1", "c=2", "d=2")
}

func TestEntriesOutsideTheWorkspaceAreHidden(t *testing.T) {
	r := newRig(t, "in/a=1", "in/.env=1", "out/b=1", "out/t=1")
	mixed := r.do("write in/a 2", "write in/.env 2", "write out/b 2").ID
	outside := r.do("trash out/t")
	r = r.another()
	r.confine(workspace.Config{Dirs: []string{r.path("in")}, Deny: []string{".env"}})

	if e := r.entries(); len(e) != 1 || len(e[0].Changes) != 1 || e[0].Hidden != 2 {
		t.Errorf("entries are %+v", e)
	}
	if items, err := r.Trash(r.ws); err != nil || len(items) > 0 {
		t.Errorf("trash is %v, %v", items, err)
	}
	_, err := r.Entry(r.ws, outside.ID)
	wantErr(t, err, history.ErrNoEntry)
	_, err = r.RestoreTrash(t.Context(), r.ws, outside.Changes[0].TrashID, false)
	wantErr(t, err, history.ErrNoEntry)
	wantErr(t, r.OldContent(r.ws, mixed, r.path("in/.env"), nil), workspace.ErrDenied)
	_, err = r.tryUndo(history.UndoRequest{})
	wantErr(t, err, history.ErrNothingToUndo)
	if _, err = r.tryUndo(history.UndoRequest{ID: mixed}); err == nil || strings.Contains(err.Error(), ".env") {
		t.Errorf("error is %v", err)
	}
	r.undo(history.UndoRequest{ID: mixed, Path: r.path("in/a")})
	r.want("in/", "in/.env=2", "in/a=1", "out/", "out/b=2")
}

func TestTrash(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		r := l.rig(t, "a=1", "d/sub/b=22")
		before := r.snapshot(true)
		changes := r.do("trash a", "trash d/sub").Changes
		r.do("trash d")
		items, err := r.Trash(r.ws)
		if err != nil || len(items) != 3 || items[2].ID != changes[1].TrashID || items[2].Size != 2 {
			t.Fatalf("trash is %+v, %v", items, err)
		}
		_, err = r.RestoreTrash(t.Context(), r.ws, changes[1].TrashID, false)
		ok(t, err)
		r.want("d/", "d/sub/", "d/sub/b=22")
		_, err = r.RestoreTrash(t.Context(), r.ws, items[0].ID, false)
		wantErr(t, err, fs.ErrExist)
		for range 3 {
			r.undo(history.UndoRequest{})
		}
		r.wantSame(before)

		r.do("trash a")
		for _, dryRun := range []bool{true, false} {
			if purged, err := r.PurgeTrash(t.Context(), r.ws, func(history.TrashItem) bool { return true }, dryRun); err != nil || len(purged) != 1 {
				t.Fatalf("purged %v, %v", purged, err)
			}
		}
		if done := r.undo(history.UndoRequest{}); len(done.Lost) != 1 {
			t.Errorf("lost is %q", done.Lost)
		}
	})
}

func TestRetention(t *testing.T) {
	for name, c := range map[string]struct {
		config history.Config
		later  time.Duration
		want   int // of five writes
	}{
		"young": {later: journal.DefaultMaxAge - time.Hour, want: 5},
		"age":   {later: journal.DefaultMaxAge + time.Hour, want: 1},
		"size":  {config: history.Config{MaxSize: 2*entrySize + 100}, later: 24 * time.Hour, want: 2},
		"count": {config: history.Config{MaxCount: 3}, want: 3},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.StateDir = scratchIn(t, "")
			r := openRig(t, scratchIn(t, ""), c.config)
			r.make("a=0", "t=0")
			r.do("trash t")
			for text := range strings.SplitSeq("12345", "") {
				r.do("write a " + text)
			}
			ok(t, r.Close())
			if c.later > 0 {
				ok(t, r.Sweep(r.ws, time.Now().Add(c.later)))
			}
			if got := len(r.entries()); got != c.want+1 {
				t.Errorf("%d entries, want %d and the trash", got, c.want)
			}
			r.undo(history.UndoRequest{})
			r.want("a=4")
		})
	}
}

func TestSizeCapSparesADay(t *testing.T) {
	r := openRig(t, scratchIn(t, ""), history.Config{StateDir: scratchIn(t, ""), MaxSize: entrySize})
	r.make("a=0")
	r.do("write a 1")
	r.do("write a 2")
	r.do("write a 3")
	ok(t, errors.Join(r.Close(), r.Sweep(r.ws, time.Now().Add(23*time.Hour))))
	if got := len(r.entries()); got != 3 {
		t.Fatalf("%d entries, want all", got)
	}
}

func TestChangesGiveTheNetEffect(t *testing.T) {
	r := newRig(t, "a=1")
	r.do("write n 1", "write a 2", "write n 2")
	got := r.undo(history.UndoRequest{}).Changes
	if len(got) != 2 || got[0].Kind != store.Written || got[0].Path != r.path("a") || got[1].Kind != store.Removed {
		t.Fatalf("the undo reports %+v", got)
	}
}

func TestLinkMadeAfterStagingIsNotSplit(t *testing.T) {
	r := newRig(t, "a=1")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		defer r.make("b==a")
		return r.run(tx, "write a 2")
	})
	wantErr(t, err, journal.ErrChanged)
	r.want("a=1", "b==a")
}

func TestUndoTellsOfLinksThatItCannotReach(t *testing.T) {
	r := newRig(t, "a=1", "b==a")
	r.do("write a 2")
	if got := r.undo(history.UndoRequest{}).Unlinked; got != nil {
		t.Errorf("with the link in place: %q", got)
	}
	r.do("write a 3")
	if err := os.Remove(r.path("a")); err != nil {
		t.Fatal(err)
	}
	r.make("a=3")
	if got := r.undo(history.UndoRequest{}).Unlinked; !slices.Equal(got, []string{r.path("a")}) {
		t.Errorf("with the link broken: %q", got)
	}
	r.want("a=1", "b=3")
}

func TestBulkWriteOfStaleContentFails(t *testing.T) {
	r := newRig(t, "a=1", "b=theirs")
	_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		read := edit.Sum([]byte("1"))
		return errors.Join(tx.Stage(r.path("a"), read, disk.FillWith(nil)), tx.Stage(r.path("b"), read, disk.FillWith(nil)))
	})
	wantErr(t, err, journal.ErrChanged)
	r.want("a=1", "b=theirs")
}

// To notice only after the swap would hide the other writer's change for a moment,
// and for good if the process were killed then.
func TestBulkWriteNoticesAChangeAfterItsReadAtOnce(t *testing.T) {
	r := newRig(t, "a=1")
	tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
	ok(t, err)
	defer tx.Abort()
	r.make("a=2")
	wantErr(t, tx.Stage(r.path("a"), edit.Sum([]byte("1")), disk.FillWith(nil)), journal.ErrChanged)
}

func TestDryRunCreatesNoStore(t *testing.T) {
	r := newRig(t, everyRouteTree...)
	_, _, result := r.attempt(true, everyRoute)
	_, err := r.tryUndo(history.UndoRequest{DryRun: true})
	wantErr(t, err, history.ErrNothingToUndo)
	r.recover()
	if disk.Exists(r.config.StateDir) || result.ID != "" || len(result.Changes) == 0 {
		t.Errorf("the dry run gave %+v, or made the state directory", result)
	}
}

func TestStoreDeletedWhileRunning(t *testing.T) {
	r := newRig(t, "a=1")
	r.do("write a 2")
	ok(t, errors.Join(r.Close(), os.RemoveAll(r.config.StateDir)))
	r.do("write a 3")
	r.undo(history.UndoRequest{})
	r.want("a=2")
}

func TestOddNamesSurviveTheRecord(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	for _, name := range []string{"gr\xfcn 100%", "a\nb", "%41"} {
		r := newRig(t)
		ok(t, os.WriteFile(r.path(name), []byte("1"), 0o644))
		_, err := r.Do(t.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error { return tx.Trash(r.path(name)) })
		ok(t, err)
		r.undo(history.UndoRequest{})
		if disk.Absent(r.path(name)) {
			t.Errorf("%q did not come back", name)
		}
	}
}

func TestIsTemp(t *testing.T) {
	temp := (&store.Record{Dir: store.NewToken()}).TempPrefix() + "12"
	for name, want := range map[string]bool{temp: true, temp + disk.AsideSuffix: true, temp + ".go": false, ".fsu-notes": false, ".fsu-meeting-1": false} {
		if store.IsTemp(name) != want {
			t.Errorf("IsTemp(%q) is %t", name, !want)
		}
	}
}

func TestUnreadableRecords(t *testing.T) {
	for want, damage := range map[error]*strings.Replacer{
		store.ErrNewerFormat: strings.NewReplacer(store.RecordHeader, store.RecordMagic+"3\n"),
		store.ErrDamaged:     strings.NewReplacer(`"write"`, `"wrote"`),
	} {
		r := newRig(t, "a=1", "b=1")
		id := r.do("write a 2", "write b 2").ID
		path := filepath.Join(r.Store().Find(id), store.RecordName)
		data, err := os.ReadFile(path)
		ok(t, errors.Join(err, os.WriteFile(path, []byte(damage.Replace(string(data))), disk.PrivateRW)))
		_, err = r.tryUndo(history.UndoRequest{ID: id})
		wantErr(t, err, want)

		// Recovery must not guess either.
		active := r.Store().Path(store.AreaActive, "x")
		ok(t, errors.Join(r.Close(), os.Rename(filepath.Dir(path), active)))
		wantErr(t, r.Recover(t.Context(), r.ws), want)
		r.do("write a 3")
		if names, _ := disk.ReadNames(active); len(names) < 2 {
			t.Error("the backup was deleted")
		}
	}
}

// entrySize is what the size cap counts for an entry, besides its backups.
const entrySize = 8 << 10
