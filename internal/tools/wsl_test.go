package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

func init() { exampleSetup["wsl"] = (*harness).standInForWSL }

// standInForWSL restarts the server with mnt/c in the tree for the drive C:,
// and home for the home directory.
func (h *harness) standInForWSL() {
	h.t.Helper()
	if runtime.GOOS == "windows" {
		h.t.Skip("here the drives are real")
	}
	h.write("mnt/c/Users/Dev/", "")
	h.write("mnt/c/Users/Public/", "")
	h.write("../wsl.conf", "[automount]\nroot = "+h.path("mnt")+"\n")
	h.t.Setenv("FSU_WSL_CONF", h.path("../wsl.conf"))
	h.t.Setenv("HOME", h.path("home"))
	h.t.Setenv("WSLUSER", "")
	h.start(h.settings)
}

// age makes a file older than any other.
func (h *harness) age(name string) {
	h.t.Helper()
	if err := os.Chtimes(h.path(name), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		h.t.Fatal(err)
	}
}

const profile = "mnt/c/Users/Dev/"

func TestWSLSyncsOneFile(t *testing.T) {
	h := newHarness(t, files{"home/a": "one"})
	h.standInForWSL()
	h.ok("wsl", `{action:'status'}`, "Environment: WSL", `Windows profile: C:\Users\Dev`)
	h.ok("wsl", `{wsl_path:'~/a'}`, "Copied 1 file")
	h.ok("read_file", `{path:'C:\\Users\\Dev\\a'}`, "one")
	h.ok("wsl", `{wsl_path:'~/a'}`, "0 files; 1 up to date")

	h.write(profile+"a", "two")
	h.age("home/a")
	h.fails("wsl", `{wsl_path:'~/a'}`, "1 conflict", profile+"a", "Nothing was written")
	h.ok("wsl", `{windows_path:'C:\\Users\\Dev\\a'}`, "home/a")
	h.wantFile("home/a", "two")
	h.undoLast()
	h.age("home/a")
	h.ok("wsl", `{wsl_path:'~/a',overwrite:true}`)
	h.wantFile(profile+"a", "one")

	h.fails("wsl", `{wsl_path:'~/a',windows_path:'C:/x/y',create_dirs:false}`, "create_dirs")
	h.fails("wsl", `{windows_path:'C:/x'}`, "give both paths")
	h.fails("wsl", `{wsl_path:'.',windows_path:'C:/x'}`, "inside the other")
	h.fails("wsl", `{}`, "direction")
}

func TestWSLSyncsWorkspaces(t *testing.T) {
	h := newHarness(t, files{
		"home/projects/p/a.go": "a", "home/projects/p/b.txt": "b", "home/projects/p/.git/HEAD": "", "home/projects/.env": "", "home/other": "",
		profile + "projects/p/b.txt": "newer", profile + "projects/only": "w",
	}, func(s *tool.Settings) { s.Deny = []string{".env"} })
	h.standInForWSL()
	h.symlink("../other", "home/projects/link")
	h.age("home/projects/p/b.txt")
	want := h.snapshot()
	h.ok("wsl", `{action:'status'}`, "Workspace: home/projects <-> "+profile+"projects", "!claude")
	h.ok("wsl", `{direction:'wsl_to_windows',filter_pattern:'*.go',dry_run:true}`, "copy 1 file", "!conflict")
	h.ok("wsl", `{direction:'wsl_to_windows'}`, "Copied 1 file", "skipped 1", "1 conflict")
	h.ok("wsl", `{direction:'windows_to_wsl'}`, "Copied 2 files; 1 up to date")
	want[profile+"projects/p/a.go"], want["home/projects/only"], want["home/projects/p/b.txt"] = "a", "w", "newer"
	h.wantTree(want)
}

func TestAutoSyncMirrorsEveryWrite(t *testing.T) {
	h := newHarness(t, files{"home/": ""}, func(s *tool.Settings) { s.WSLAutoSync = true })
	h.standInForWSL()
	for _, step := range [][3]string{
		{`write_file {path:'~/a.js',content:'f( 1 )'}`, "a.js", "f( 1 )"},
		{`edit_file {path:'~/a.js',old_text:'1',new_text:'2'}`, "a.js", "f( 2 )"},
		{`copy_file {source_path:'~/a.js',dest_path:'~/d/b.js'}`, "d/b.js", "f( 2 )"},
		{`move_file {source_path:'~/d',dest_path:'~/e'}`, "e/b.js", "f( 2 )"},
		{`project_replace {path:'~/e',find:'f',replace:'g'}`, "e/b.js", "g( 2 )"},
		{`minify_js {path:'~/a.js'}`, "a.js", "f(2);\n"},
	} {
		tool, args, _ := strings.Cut(step[0], " ")
		h.ok(tool, args, "!Auto-sync", "!"+profile)
		h.wantFile(profile+step[1], step[2])
	}
	h.ok("backup", `{action:'undo_last'}`)
	h.wantFile(profile+"a.js", "f( 2 )")

	h.write(profile+"a.js", "edited on Windows")
	h.age("home/a.js")
	reply := h.ok("write_file", `{path:'~/a.js',content:'3'}`, "Auto-sync: 1 conflict")
	if result, _ := reply.Structured.(write.FileReply); result.Message != reply.Text {
		t.Errorf("the structured message is %q", result.Message)
	}
	h.wantFile("home/a.js", "3")
	h.wantFile(profile+"a.js", "edited on Windows")

	h.settings.ReadOnly = []string{filepath.Join(h.dir, "mnt")}
	h.start(h.settings)
	if text := h.ok("ubi_write_file", `{path:'~/new',content:''}`, "not mirrored", "read-only").Text; !json.Valid([]byte(text)) {
		t.Errorf("not JSON: %s", text)
	}
}
