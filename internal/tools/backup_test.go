package tools

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

var (
	backupIDPattern = regexp.MustCompile(`\d{8}-\d{6}-[0-9a-f]{16}`)
	redoIDPattern   = regexp.MustCompile(`backup_id:"(.*?)"`)
	trashIDPattern  = regexp.MustCompile(`sd-[-0-9a-f]+`)
)

// changeText makes an edit and returns its backup id.
func (h *harness) changeText(path, old, now string) string {
	h.t.Helper()
	return backupIDPattern.FindString(h.ok("edit_file", map[string]string{"path": path, "old_text": old, "new_text": now}).Text)
}

func TestBackupStepsBackAndRedoes(t *testing.T) {
	h := newHarness(t, files{"a.txt": "one\n", "b.txt": "one\n"})
	h.changeText("a.txt", "one", "two")
	h.changeText("b.txt", "one", "two")
	h.changeText("a.txt", "two", "three")

	h.ok("backup", `{action:"undo_last", preview:true}`, "Would undo", "-two", "+three")
	h.wantFile("a.txt", "three\n")
	redo := redoIDPattern.FindStringSubmatch(h.ok("backup", `{action:"undo_last"}`, "changed a.txt", "!another session").Text)[1]
	h.wantFile("a.txt", "two\n")
	h.ok("backup", `{action:"undo_chain", file_path:"a.txt"}`, "3 backups", "(undone)", "!b.txt")
	h.ok("backup", fmt.Sprintf(`{action:"restore", backup_id:%q}`, redo))
	h.wantFile("a.txt", "three\n")

	h.ok("backup", `{action:"undo_last", file_path:"b.txt"}`)
	h.wantFile("b.txt", "one\n")
	h.ok("backup", `{action:"undo_last"}`)
	other := h.another()
	id := backupIDPattern.FindString(other.fails("backup", `{action:"undo_last"}`, "another session", `action:"restore"`).Text)
	other.ok("backup", fmt.Sprintf(`{action:"restore", backup_id:%q}`, id), "another session")
	h.wantFile("a.txt", "one\n")
	h.fails("backup", `{action:"undo_last"}`, "nothing to undo")
	// The session's own undo is no outside change.
	h.ok("edit_file", `{path:"b.txt", old_text:"one", new_text:"1"}`, "!changed")
}

func TestBackupRefusesToUndoOverLaterChanges(t *testing.T) {
	h := newHarness(t, files{"a.txt": "one\r\n"})
	h.symlink("a.txt", "link")
	id := h.changeText("link", "one", "two")
	h.write("a.txt", "theirs\r\n")
	h.fails("backup", `{action:"undo_last"}`, "a.txt changed since", "force:true", "Nothing was written")
	h.ok("backup", fmt.Sprintf(`{action:"compare", backup_id:%q}`, id), "-one", "+theirs")
	h.ok("backup", `{action:"undo_last", file_path:"link", force:true}`)
	h.wantFile("a.txt", "one\r\n")
	h.ok("backup", fmt.Sprintf(`{action:"compare", backup_id:%q, file_path:"a.txt"}`, id), "identical")
}

func TestBackupListsAndCleansUp(t *testing.T) {
	h := newHarness(t, files{"a.txt": "0\n", "sub/B.txt": "0\n"})
	first := h.changeText("a.txt", "0", "1")
	h.changeText("sub/B.txt", "0", "1")
	h.ok("delete_file", `{path:"a.txt"}`)
	h.changeText("sub/B.txt", "1", "2")

	h.ok("backup", `{}`, "4 backups")
	h.ok("backup", `{limit:1}`, "4 backups", "3 more; continue with offset:1", "!a.txt")
	h.ok("backup", `{offset:3}`, first, "!B.txt")
	h.ok("backup", `{filter_operation:"delete"}`, "1 backup,")
	h.ok("backup", `{filter_operation:"all", filter_path:"sub/b", newer_than_hours:1}`, "2 backups")
	h.ok("backup", fmt.Sprintf(`{action:"info", backup_id:%q}`, first), "changed a.txt")

	for _, age := range []string{"null", "0", "1e-12"} {
		h.ok("backup", `{action:"cleanup", dry_run:false, older_than_days:`+age+`}`, "Erased 0 backups", "all:true")
	}
	h.ok("backup", fmt.Sprintf(`{action:"cleanup", backup_id:%q}`, first), "Would erase 1 backup", first)
	for _, args := range []string{``, `, dry_run:false, preview:true`} {
		h.ok("backup", `{action:"cleanup", all:true`+args+`}`, "Would erase 2 backups")
	}
	h.ok("backup", `{action:"cleanup", all:true, dry_run:false}`, "Erased 2 backups")
	h.ok("backup", `{}`, "2 backups", "delete_file")
	h.fails("backup", fmt.Sprintf(`{action:"restore", backup_id:%q}`, first), "not found")
}

func TestBackupTrash(t *testing.T) {
	h := newHarness(t, files{"a.txt": "a", "d/e/b.txt": "b"})
	before := h.snapshot()
	id := trashIDPattern.FindString(h.ok("delete_file", `{path:"d/e"}`).Text)
	h.ok("delete_file", `{paths:["a.txt","d"]}`)
	h.ok("backup", `{action:"list_trash"}`, "3 items", id+" d/e (directory, 1 B)")

	h.ok("backup", fmt.Sprintf(`{action:"restore_trash", sd_id:%q, dry_run:true}`, id), "Would restore d/e")
	h.ok("backup", fmt.Sprintf(`{action:"restore_trash", sd_id:%q}`, id), "Restored d/e")
	h.fails("backup", fmt.Sprintf(`{action:"restore_trash", sd_id:%q}`, id), "not found")
	h.fails("backup", `{action:"restore_trash", file_path:"d"}`, "already exists")
	h.ok("backup", `{action:"restore_trash", file_path:"a.txt"}`)
	if got := h.snapshot(); !maps.Equal(got, before) {
		t.Errorf("the tree is %v", got)
	}

	h.ok("backup", `{action:"purge_trash", dry_run:false, older_than_days:0}`, "Erased 0 items", "all:true")
	holder := backupIDPattern.FindString(h.ok("backup", `{action:"list_trash"}`).Text)
	h.fails("backup", fmt.Sprintf(`{action:"cleanup", backup_id:%q, dry_run:false}`, holder), "holds trash")
	h.ok("backup", `{action:"purge_trash", all:true}`, "Would erase 1 item")
	h.ok("backup", `{action:"purge_trash", all:true, dry_run:false}`, "Erased 1 item")
	h.ok("backup", `{action:"list_trash"}`, "Nothing found")
}

func TestBackupSeesOnlyAllowedPaths(t *testing.T) {
	h := newHarness(t, files{".env": "KEY=1\n", "old.env": "x"})
	id := h.changeText(".env", "1", "2")
	h.ok("delete_file", `{path:"old.env"}`)
	settings := h.settings
	settings.Deny = []string{"*.env"}
	h.start(settings)

	h.ok("backup", `{}`, "No backups")
	h.ok("backup", `{action:"purge_trash", all:true, dry_run:false}`, "Erased 0")
	h.fails("backup", `{action:"undo_last"}`, "nothing to undo")
	for _, action := range []string{"info", "compare", "restore"} {
		h.fails("backup", fmt.Sprintf(`{action:%q, backup_id:%q}`, action, id), "not found", "!.env")
	}
}

func TestBackupArguments(t *testing.T) {
	h := newHarness(t, nil)
	for args, want := range map[string]string{
		`{action:"restore"}`:                                "needs backup_id",
		`{action:"info", backup_id:"../../lock"}`:           "not found",
		`{action:"restore", backup_id:"sd-1"}`:              "sd_id",
		`{action:"cleanup", backup_id:"1", dry_run:false}`:  "not found",
		`{action:"purge_trash", backup_id:"1"}`:             "takes no backup_id",
		`{action:"restore_trash"}`:                          "needs sd_id",
		`{action:"restore_trash", sd_id:"sd-../../x"}`:      "not found",
		`{action:"undo_chain"}`:                             "needs file_path",
		`{action:"undo_last", file_path:"../elsewhere.go"}`: "outside",
	} {
		h.fails("backup", args, want)
	}
}

func TestReplyTellsOfRecovery(t *testing.T) {
	// The first reply fills its budget, and must still have room for the note.
	h := newHarness(t, files{"a.txt": "one\n", "long.txt": strings.Repeat("some text\n", 1000)}, func(s *tool.Settings) { s.MaxResponseSize = 2000 })
	id := h.changeText("a.txt", "one", "two")
	store := filepath.Join(h.settings.StateDir, "journal")
	if err := os.Rename(filepath.Join(store, "entries", id), filepath.Join(store, "active", "AAAAAAAAAAAA")); err != nil {
		t.Fatal(err)
	}
	next := h.another()
	next.ok("read_file", `{path:"long.txt"}`, "was interrupted", "stands", id)
	next.ok("read_file", `{path:"a.txt"}`, "!interrupted")
}

func TestUndoNamesADamagedBackup(t *testing.T) {
	h := newHarness(t, files{"a.txt": "one\n", "b.txt": "one\n"})
	id := backupIDPattern.FindString(h.ok("project_replace", `{find:"one", replace:"two"}`).Text)
	// Files are staged in parallel, so their slots vary.
	backups, err := filepath.Glob(filepath.Join(h.settings.StateDir, "journal", "entries", id, "[0-9]*"))
	if err != nil || len(backups) != 2 {
		t.Fatalf("the backups are %q, %v", backups, err)
	}
	if err := os.Remove(backups[0]); err != nil {
		t.Fatal(err)
	}
	h.ok("backup", `{action:"undo_last"}`, ": 1 path", "its backup is damaged")
	if got := h.snapshot(); got["a.txt"] == got["b.txt"] {
		t.Errorf("the tree is %v", got)
	}
}
