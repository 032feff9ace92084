package journal_test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"fsu/edit"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
)

// The stores in testdata were written by the first release. They must never be regenerated.

// adoptStore copies in a store that was written for the tree at origin.
func (r *rig) adoptStore(from, origin string) {
	if runtime.GOOS == "windows" {
		r.t.Skip("the store holds POSIX paths")
	}
	ok(r.t, errors.Join(r.Prepare(), os.CopyFS(string(r.Store()), os.DirFS(from))))
	records, err := filepath.Glob(r.Store().Path("*", "*", store.RecordName))
	ok(r.t, err)
	for _, path := range records {
		data, err := os.ReadFile(path)
		ok(r.t, err)
		var moved []byte
		for line := range strings.Lines(string(data)) {
			if sum, body, _ := strings.Cut(strings.TrimSpace(line), " "); sum == edit.Sum([]byte(body)).String() {
				body = strings.ReplaceAll(body, origin, r.dir)
				line = edit.Sum([]byte(body)).String() + " " + body + "\n"
			}
			moved = append(moved, line...)
		}
		ok(r.t, os.WriteFile(path, moved, disk.PrivateRW))
	}
	// Whatever this machine's clock says, new entries must sort after those.
	ok(r.t, os.WriteFile(filepath.Join(r.config.StateDir, "lock"), []byte("20270107-000000-0000000000000000"), disk.PrivateRW))
	// A sweep would expire the old entries.
	ok(r.t, os.WriteFile(r.Store().Path("swept"), nil, disk.PrivateRW))
}

func TestFormat1ChangeThatLacksOnlyItsMark(t *testing.T) {
	r := newRig(t, "a=new", "cut=new", "e/b=moved", "n=made")
	r.adoptStore("testdata/v1", "/fixture")
	r.wantRecovered(store.Finished)
	for range 3 {
		r.undo(history.UndoRequest{})
	}
	r.want("a=old", "cut=old", "d/", "d/b=moved", "t=trashed")
}

// The release's programs made two lone commits, a write in place, a deletion, a
// move and a tree replace. Another replace was killed after one file of three.
func TestFormat1StoreOpensWhole(t *testing.T) {
	r := newRig(t)
	archive, err := zip.OpenReader("testdata/release.zip") // Its records are mostly padding.
	ok(t, err)
	defer archive.Close()
	unpacked := t.TempDir()
	ok(t, os.CopyFS(unpacked, archive))
	ok(t, os.CopyFS(r.dir, os.DirFS(filepath.Join(unpacked, "tree"))))
	r.adoptStore(filepath.Join(unpacked, "journal"), "/mnt/tree")
	left := r.snapshot(false)
	interrupted := r.wantRecovered(store.LeftPartial) // The files are copies, so they count as touched.
	r.want(left...)

	var operations []string
	for _, e := range r.entries() {
		operations = append(operations, e.Operation)
	}
	if want := []string{"fsu-grep --write", "fsu-grep --write", "edit_file", "move_file", "delete_file", "edit_file", "edit_file"}; !slices.Equal(operations, want) {
		t.Fatalf("the entries are %q", operations)
	}
	r.command(".").wantNeedsID(history.UndoRequest{Under: r.dir}, interrupted, "another session")

	items, err := r.Trash(r.ws)
	if err != nil || len(items) != 1 {
		t.Fatalf("the trash is %v, %v", items, err)
	}
	restorer := r.another()
	_, err = restorer.RestoreTrash(t.Context(), r.ws, items[0].ID, false)
	ok(t, err)
	if !slices.Contains(r.snapshot(false), "old/sub/file=gone") {
		t.Error("the trash did not come back")
	}
	restorer.undo(history.UndoRequest{})

	for range operations {
		r.undo(history.UndoRequest{})
	}
	r.want("cut/", "cut/a=before", "cut/b=before", "cut/c=before", "edited=one", "from=moved", "linked=one",
		"old/", "old/sub/", "old/sub/file=gone", "src/", "src/a=alpha", "src/b=alpha", "src/c=alpha")
}
