package tools

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"fsu/internal/journal/history"
	"fsu/internal/testenv"
)

// undoLast takes back the session's last change.
func (h *harness) undoLast() {
	h.t.Helper()
	if _, err := h.journal().Undo(h.t.Context(), h.workspace.Load(), history.UndoRequest{}); err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) wantTree(want files) {
	h.t.Helper()
	if got := h.snapshot(); !maps.Equal(got, want) {
		h.t.Errorf("the tree is %q, want %q", got, want)
	}
}

func TestCreateDirectory(t *testing.T) {
	h := newHarness(t, files{"f": ""})
	h.ok("create_directory", `{path:'a/b'}`, "Created a/b/")
	h.ok("create_directory", `{path:'a/b/'}`, "a/b already exists")
	h.fails("create_directory", `{path:'f/x'}`, "not a directory")
	h.wantTree(files{"f": "", "a/": "", "a/b/": ""})
}

func TestMoveAndCopy(t *testing.T) {
	for _, tool := range []string{"move_file", "copy_file"} {
		h := newHarness(t, files{"a": "A", "b": "B", "d/x": "X", "e/y": "Y"})
		before := h.snapshot()
		h.fails(tool, `{source_path:'a',dest_path:'b'}`, "exists", "overwrite:true")
		h.fails(tool, `{source_path:'a',dest_path:'d'}`, "such as d/a")
		h.fails(tool, `{source_path:'a',dest_path:'d',overwrite:true}`, "such as d/a")
		h.fails(tool, `{source_path:'a',dest_path:'new/'}`, "such as new/a")
		h.fails(tool, `{source_path:'d',dest_path:'e'}`, "such as e/d", "whole")
		h.fails(tool, `{source_path:'d',dest_path:'d/sub'}`, "inside")
		h.fails(tool, `{source_path:'a',dest_path:'./a',overwrite:true}`, "the same")
		if !testenv.FoldsCase {
			h.fails(tool, `{source_path:'A',dest_path:'c'}`, "did you mean a?")
		}
		h.wantTree(before)

		h.ok(tool, `{source_path:'a',dest_path:'b',overwrite:true}`, "replacing what was there (file, 1 B)", "backup_id")
		h.wantFile("b", "A")
		h.ok(tool, `{source_path:'d',dest_path:'p/q/d'}`, "(directory, 1 B)")
		h.wantFile("p/q/d/x", "X")
		if _, err := os.Stat(h.path("d")); (err == nil) != (tool == "copy_file") {
			t.Errorf("after %s, the source: %v", tool, err)
		}
		h.undoLast()
		h.undoLast()
		h.wantTree(before)
	}
}

func TestLinksAreMovedAndDeletedThemselves(t *testing.T) {
	h := newHarness(t, files{"a": "A"})
	h.symlink("a", "link")
	h.ok("copy_file", `{source_path:'link',dest_path:'copy'}`)
	h.ok("move_file", `{source_path:'link',dest_path:'moved'}`, "(symlink)")
	h.ok("delete_file", `{path:'moved',permanent:true}`, "!sd-")
	h.wantTree(files{"a": "A", "copy": "A"})
}

func TestDeleteSeveral(t *testing.T) {
	h := newHarness(t, files{"a": "A", "d/x": "X"})
	before := h.snapshot()
	h.fails("delete_file", `{paths:['gone','d/never']}`, "gone: ", "d/never: ", "Nothing was written")
	for _, root := range []string{".", "./", "d/..", h.dir} {
		h.fails("delete_file", map[string]any{"path": root}, "allowed directory cannot")
	}
	h.wantTree(before)
	h.ok("delete_file", `{paths:['a','gone','d','d/x','./a']}`, "Not deleted, 1 of 3 paths:\ngone: ", "trash, 2 paths")
	h.wantTree(files{})
	h.undoLast()
	h.wantTree(before)
}

func TestSoftDeleteCopiesNoBytes(t *testing.T) {
	h := newHarness(t, files{"d/x": "X"})
	link := filepath.Join(filepath.Dir(h.dir), "link")
	if err := os.Link(h.path("d/x"), link); err != nil {
		t.Skip(err)
	}
	id := regexp.MustCompile(`sd-[\w-]+`).FindString(h.ok("delete_file", `{path:'d'}`).Text)
	if _, err := h.journal().RestoreTrash(t.Context(), h.workspace.Load(), id, false); err != nil {
		t.Fatal(err)
	}
	a, _ := os.Stat(link)
	if b, err := os.Stat(h.path("d/x")); err != nil || !os.SameFile(a, b) {
		t.Errorf("the file that came back is not the one that went: %v", err)
	}
}
