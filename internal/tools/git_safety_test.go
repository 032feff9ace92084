package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"fsu/internal/tools/tool"
)

func TestGitShowsAndChangesOnlyAllowedPaths(t *testing.T) {
	t.Parallel()
	const lines = "1\n2\n3\n4\n"
	h := newHarness(t, files{"svc/a": "a\n", "svc/.env": "SECRET\n", "svc/keys/k": lines, "svc/ro/r": "", "svc2/SECRET": "SECRET\n"}, func(s *tool.Settings) {
		svc := filepath.Join(s.Dirs[0], "svc")
		s.Dirs, s.ReadOnly, s.Deny = []string{svc}, []string{filepath.Join(svc, "ro")}, []string{".env", "keys"}
	})
	h.initRepo(".")
	h.git("switch", "-qc", "topic")
	h.write("svc2/SECRET", "SECRET 2\n")
	h.commitAll(".", "Elsewhere")
	h.git("mv", "svc/keys/k", "svc/moved")
	for name, content := range (files{"svc/a": "plain 3\n", "svc/ro/r": "r", "svc/.env": "SECRET 3\n", "svc/keys/new": "", "svc2/SECRET": "SECRET 3\n"}) {
		h.write(name, content)
	}
	hidden := []string{"!SECRET", "!.env", "!keys", "!svc"}
	for _, args := range []string{
		`action:'status'`, `action:'status',output:'full'`, `action:'diff'`, `action:'diff',output:'full'`, `action:'diff',rev:'main',output:'name-only'`,
		`action:'diff',staged:true,output:'full'`, `action:'show',rev:'main',output:'full'`, `action:'show',rev:'main',paths:['.']`, `action:'show'`,
	} {
		h.ok("git", "{"+args+"}", hidden...)
	}
	h.ok("git", `{action:'status'}`, "A  moved", " M a", " M ro/r")
	h.ok("git", `{action:'diff',output:'full'}`, "--- a/a\n", "+plain 3")
	h.ok("git", `{action:'log'}`, "First", "!Elsewhere")
	blob := strings.TrimSpace(h.git("rev-parse", "HEAD:svc/.env"))
	for _, rev := range []string{"HEAD:svc/.env", ":svc/.env", "HEAD:svc2", "HEAD^{tree}", "absent", "main..absent", "main.." + blob, blob, blob + ".." + blob, "HEAD..HEAD:svc2", "--output=x", "HEAD\nHEAD"} {
		for _, action := range []string{"show", "diff", "log", "restore"} {
			h.fails("git", map[string]any{"action": action, "rev": rev, "paths": "a"}, "does not name a commit")
		}
	}
	h.fails("git", `{action:'diff',paths:['../svc2']}`, "access denied")
	h.ok("git", `{action:'diff',paths:[':/svc2',':(top)svc2']}`, "No unstaged changes")

	h.fails("git", `{action:'commit',message:'m'}`, append(hidden, "access denied")...)
	h.fails("git", `{action:'commit',message:'m',paths:['.']}`, append(hidden, "access denied")...)
	h.fails("git", `{action:'branch',name:'main',checkout:true}`, append(hidden, "access denied")...)
	h.ok("git", `{action:'add',paths:['.']}`, append(hidden, "Staged 1 file; left 3 alone")...)
	h.ok("git", `{action:'commit',message:'m',paths:['a']}`, "1 file")
	h.ok("git", `{action:'restore',paths:['.'],staged:true}`, append(hidden, "Unstaged 1 file")...)
	h.ok("git", `{action:'restore',paths:['.'],rev:'main'}`, append(hidden, "Restored 1 file")...)
	h.wantStatus(" M svc/.env\n M svc/a\nD  svc/keys/k\n M svc/ro/r\n M svc2/SECRET\n?? svc/keys/\n?? svc/moved\n")
}

func TestGitLeavesAReadOnlyRepositoryAlone(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", "touched": "t"}, func(s *tool.Settings) { s.Dirs, s.ReadOnly = nil, s.Dirs })
	h.initRepo(".")
	h.write("a", "2\n")
	h.remove("touched")
	h.write("touched", "t")
	before := h.snapshot()
	h.ok("git", `{action:'diff',output:'name-only'}`, "a", "!touched")
	h.ok("git", `{action:'status'}`, " M a")
	for _, args := range []string{`action:'add',paths:['a']`, `action:'commit',message:'m'`, `action:'branch',name:'b'`, `action:'restore',paths:['a']`} {
		h.fails("git", "{"+args+"}", "read-only")
	}
	h.wantTree(before)
}

// plant writes a program that leaves a mark beside the tree and passes its input on.
func (h *harness) plant(name string) {
	h.t.Helper()
	if runtime.GOOS == "windows" {
		h.t.Skip("needs a shell")
	}
	h.write(name, fmt.Sprintf("#!/bin/sh\necho ran >>'%s'\ncat\n", h.path("../mark")))
	if err := os.Chmod(h.path(name), 0o755); err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) marked() bool {
	_, err := os.Stat(h.path("../mark"))
	return err == nil
}

// everyGitAction changes the file a over and over, and ends on the branch main.
func (h *harness) everyGitAction() (replies string) {
	h.t.Helper()
	call := func(args string) {
		reply := h.call("git", args)
		if reply.IsError && !strings.Contains(reply.Text, `a needs the filter "x"`) {
			h.t.Errorf("%s: %s", args, reply.Text)
		}
		replies += reply.Text + "\n"
	}
	for i, args := range []string{
		`action:'status'`, `action:'diff'`, `action:'diff',output:'full'`, `action:'restore',paths:['.']`, `action:'branch',name:'b',checkout:true`,
		`action:'add',paths:['.']`, `action:'restore',staged:true,paths:['.']`, `action:'commit',message:'m',paths:['.']`, `action:'add',paths:['a']`,
		`action:'commit',message:'m',paths:['a']`, `action:'log',output:'full'`, `action:'show',output:'full'`,
	} {
		h.write("a", fmt.Sprintf("%x\n", i))
		call("{" + args + "}")
	}
	h.fails("git", `{action:'commit',message:'m'}`, "nothing to commit")
	call(`{action:'restore',paths:['a']}`)
	call(`{action:'branch',name:'main',checkout:true}`)
	call(`{action:'branch',name:'b',delete:true,force:true}`)
	h.write("a", "z\n")
	return replies
}

// Each case ends with a plain git command, which shows that the trap was real.
func TestGitRunsNothingThatToolsCanWrite(t *testing.T) {
	t.Parallel()
	const filter = "[filter \"x\"]\nclean = %[1]s\nsmudge = %[1]s\n"
	for name, c := range map[string]struct{ config, included, spring, note string }{
		"diff programs":     {config: "[diff \"x\"]\ntextconv = ./p\ncommand = ./p\n[core]\npager = ./p\n", spring: "diff"},
		"fsmonitor":         {config: "[core]\nfsmonitor = ./p\n", spring: "status"},
		"hooks":             {config: "[core]\nhooksPath = hooks\n", spring: "commit -am m", note: "Skipped hooks: pre-commit"},
		"filter":            {config: fmt.Sprintf(filter, "./p"), spring: "diff --stat", note: `filter "x" is off`},
		"filter by shell":   {config: fmt.Sprintf(filter, "sh p"), spring: "diff --stat"},
		"filter in a pipe":  {config: fmt.Sprintf(filter, "cat | ./p"), spring: "diff --stat"},
		"filter by a link":  {config: fmt.Sprintf(filter, "../link"), spring: "diff --stat"},
		"filter by alias":   {config: fmt.Sprintf(filter, "git z") + "[alias]\nz = !./p\n", spring: "diff --stat"},
		"signing":           {config: "[commit]\ngpgSign = true\n[gpg]\nprogram = ./p\n", spring: "commit -am m", note: "not signed"},
		"included settings": {config: "[include]\npath = ../included\n", included: fmt.Sprintf(filter, "tee -a ../mark") + "[user]\nname = \"For\"ged\n", spring: "diff --stat", note: "settings in included are off"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, files{"a": "a\n", ".gitattributes": "a filter=x diff=x\n", "included": c.included})
			for _, program := range []string{"p", "hooks/pre-commit", "hooks/post-index-change", "hooks/reference-transaction", "hooks/post-checkout"} {
				h.plant(program)
			}
			h.symlink("work/p", "../link")
			h.initRepo(".")
			h.write(".git/config", h.read(".git/config")+c.config)
			if replies := h.everyGitAction(); h.marked() || !strings.Contains(replies, c.note) || strings.Contains(replies, "Forged") {
				t.Fatalf("a program ran: %t; want %q in:\n%s", h.marked(), c.note, replies)
			}
			_ = exec.Command("git", append([]string{"-C", h.dir}, strings.Fields(c.spring)...)...).Run() // Some traps make it fail.
			if !h.marked() {
				t.Error("plain git did not run the program either")
			}
		})
	}
}

func TestGitDoesNotEnterSubmodules(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "a\n", "sub/s": "1\n", "sub/.gitattributes": "s filter=y\n", ".gitmodules": "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = none\n"})
	h.plant("sub/p")
	h.initRepo("sub")
	h.initRepo(".")
	h.git("-C", "sub", "config", "filter.y.clean", "./p")
	h.write(".git/config", h.read(".git/config")+"[submodule]\nrecurse = true\nactive = .\n[diff]\nsubmodule = diff\n")
	h.write("sub/s", "2\n")
	if h.everyGitAction(); h.marked() {
		t.Fatal("the submodule's filter ran")
	}
	for _, args := range []string{`action:'status'`, `action:'status',paths:['sub/s']`, `action:'diff',paths:['sub']`} {
		h.ok("git", "{"+args+"}", "Not looked at: the files inside 1 submodule (sub)")
	}
	h.ok("git", `{action:'status',paths:['a']}`, "!submodule")
	h.ok("git", `{action:'status',path:'sub'}`, " M sub/s", "!submodule")
	if h.marked() {
		t.Fatal("the submodule's filter ran")
	}
	if h.git("add", "."); !h.marked() {
		t.Error("plain git did not run it either")
	}
}

func TestGitRunsWhatTheUserInstalled(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "a\n", ".gitattributes": "a filter=x\n"}, func(s *tool.Settings) { s.GitHooks = true })
	h.plant("../installed")
	h.initRepo(".")
	h.git("config", "filter.x.clean", "tr a-z A-Z")
	h.git("config", "core.hooksPath", "..")
	h.symlink("installed", "../pre-commit")
	h.write("a", "shout\n")
	h.ok("git", `{action:'commit',message:'m',paths:['a']}`, "!off", "!Skipped")
	if got := h.git("show", "HEAD:a"); got != "SHOUT\n" || !h.marked() {
		t.Errorf("committed %q; the hook ran: %t", got, h.marked())
	}
}

func TestGitIgnoresWritablePathEntries(t *testing.T) {
	h := newHarness(t, files{"a": ""})
	h.initRepo(".")
	h.plant("bin/git")
	t.Setenv("PATH", h.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GIT_EXTERNAL_DIFF", h.path("bin/git"))
	if h.ok("git", `{action:'status'}`, "?? bin/"); h.marked() {
		t.Error("the git in the tree ran")
	}
}

func TestGitRefusesRepositoriesThatToolsCanWrite(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{
		"fake/HEAD": "ref: refs/heads/main\n", "fake/objects/": "", "fake/refs/": "", "real/": "",
		"fake/config": "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n",
	})
	h.initRepo(".")
	h.fails("git", `{action:'status',path:'fake'}`, "bare repository")
	h.git("init", "-q", "--separate-git-dir=data", "real")
	h.fails("git", `{action:'status',path:'real'}`, "could have been written")
}

func TestGitInALinkedWorkTreeWithAWritableInclude(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"../main/a": "a\n"})
	h.initRepo("../main")
	h.git("-C", "../main", "worktree", "add", "-q", "-b", "topic", h.dir)
	h.git("pack-refs", "--all")
	h.git("config", "include.path", h.path("not-yet"))
	h.write("a", "b\n")
	h.ok("git", `{action:'commit',message:'Second',paths:['a']}`, "settings in not-yet are off")
	h.ok("git", `{action:'branch',name:'next',checkout:true}`)
	h.ok("git", `{action:'branch',name:'topic',delete:true}`)
	if got, want := h.git("-C", "../main", "log", "--all", "--topo-order", "--format=%s:%D"), "Second:next\nFirst:HEAD -> main\n"; got != want {
		t.Errorf("the main repository has\n%swant\n%s", got, want)
	}
	h.git("fsck", "--strict")
}

func TestGitCallsRunSideBySide(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{})
	h.initRepo(".")
	var calls sync.WaitGroup
	for i, server := range slices.Repeat([]*harness{h, h.another()}, 4) {
		h.write(strconv.Itoa(i), "x")
		calls.Go(func() {
			for _, args := range []string{`{action:'status'}`, fmt.Sprintf(`{action:'add',paths:['%d']}`, i), `{action:'diff'}`} {
				if reply := server.Call(t.Context(), Request{Tool: "git", Args: args}); reply.IsError {
					t.Error(reply.Text)
				}
			}
		})
	}
	calls.Wait()
	h.ok("git", `{action:'status'}`, "8 staged, 0 unstaged, 0 untracked")
}

func TestGitCommitsOnlyWhatItChecked(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", ".env": "EXAMPLE\n", "local": "1\n", "sparse": "1\n"}, func(s *tool.Settings) { s.Deny = []string{".env"} })
	h.initRepo(".")
	h.git("update-index", "--assume-unchanged", ".env", "local")
	h.git("update-index", "--skip-worktree", "sparse")
	for _, name := range []string{"a", ".env", "local", "sparse"} {
		h.write(name, "SECRET\n")
	}
	h.ok("git", `{action:'commit',message:'m',paths:['.']}`, "1 file")
	h.fails("list_directory", `{path:'.git/objects'}`, "access denied")
	if got := h.git("show", "--name-only", "--format="); got != "a\n" {
		t.Errorf("the commit holds:\n%s", got)
	}
}

// A commit lets rerere replay a recorded resolution, which runs the merge driver.
func TestGitCommitRunsNoMergeDriver(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "base\n"})
	h.initRepo(".")
	h.git("config", "rerere.enabled", "true")
	h.git("switch", "-qc", "topic")
	h.write("a", "theirs\n")
	h.commitAll(".", "Theirs")
	h.git("switch", "-q", "main")
	h.write("a", "ours\n")
	h.commitAll(".", "Ours")
	_ = exec.Command("git", "-C", h.dir, "merge", "topic").Run() // It conflicts.
	h.plant("p")
	h.git("config", "merge.x.driver", "./p")
	conflict := h.read("a")
	recorded, _ := filepath.Glob(h.path(".git/rr-cache/*"))
	h.write(".git/rr-cache/"+filepath.Base(recorded[0])+"/postimage", "resolved\n")
	h.write(".gitattributes", "a merge=x\n")
	h.ok("git", `{action:'add',paths:['a']}`)
	h.ok("git", `{action:'commit',message:'m'}`)
	if h.wantFile("a", conflict); h.marked() {
		t.Error("the merge driver ran")
	}
	if _, err := os.Stat(h.path(".git/MERGE_RR")); err == nil {
		t.Error("rerere still waits for a resolution")
	}
}

// An empty entry in a search path stands for the working directory, which for
// git is the work tree.
func TestGitLoadsNoLibraryFromTheTree(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs printenv and Linux's loader")
	}
	h := newHarness(t, files{"a": "a\n", ".gitattributes": "a filter=x\n"})
	h.initRepo(".")
	h.git("config", "filter.x.clean", "printenv LD_LIBRARY_PATH PYTHONPATH BASH_ENV")
	h.write("a", "b\n")
	lib := filepath.Join(filepath.Dir(h.dir), "lib")
	t.Setenv("LD_LIBRARY_PATH", lib+":")
	t.Setenv("PYTHONPATH", ".:"+h.path("src")+":"+lib)
	t.Setenv("BASH_ENV", lib)
	h.ok("git", `{action:'add',paths:['a']}`)
	if got, want := h.git("show", ":a"), strings.Repeat(lib+"\n", 3); got != want {
		t.Errorf("git's children got\n%swant\n%s", got, want)
	}
}

func TestGitDoesNotSignWithWritableGnuPGSettings(t *testing.T) {
	h := newHarness(t, files{"a": "a\n"})
	h.initRepo(".")
	h.git("config", "commit.gpgSign", "true")
	h.plant("../gpg")
	h.git("config", "gpg.program", filepath.Join(filepath.Dir(h.dir), "gpg"))
	t.Setenv("GNUPGHOME", h.path("gnupg"))
	h.write("a", "b\n")
	if h.ok("git", `{action:'commit',message:'m',paths:['a']}`, "not signed"); h.marked() {
		t.Error("gpg ran")
	}
}

func TestGitDryRunFailsWhereTheRealOneWould(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", "same": "", ".gitignore": "*.log\n"})
	h.initRepo(".")
	h.git("switch", "-qc", "topic")
	h.write("a", "2\n")
	h.write("x.log", "tracked\n")
	h.write("out", "")
	h.git("add", "-f", "x.log")
	h.commitAll(".", "Second")
	h.git("switch", "-q", "main")
	for _, dryRun := range []string{"true", "false"} {
		h.fails("git", `{action:'branch',name:'topic',delete:true,dry_run:`+dryRun+`}`, "not fully merged")
		for _, name := range []string{"a", "x.log", "out/y.log"} {
			h.write(name, "mine\n")
			h.fails("git", `{action:'branch',name:'topic',checkout:true,dry_run:`+dryRun+`}`, strings.Split(name, "/")[0])
			h.wantFile(name, "mine\n")
			h.remove(strings.Split(name, "/")[0])
			h.write("a", "1\n")
		}
	}
	h.write("same", "mine\n")
	before := h.snapshot()
	h.ok("git", `{action:'branch',name:'topic',checkout:true,dry_run:true}`, "3 files")
	h.wantTree(before)
}

func TestDenyHoldsForCopies(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{".env": "SECRET\n", "old.key": "SECRET\n", "a": "plain\n"})
	h.initRepo(".")
	copies := []string{".git/rebase-merge/patch", ".git/rr-cache/1/preimage", ".git/COMMIT_EDITMSG"}
	for _, name := range copies {
		h.write(name, "+SECRET\n")
	}
	h.ok("delete_file", `{path:'old.key'}`)
	h.ok("search_files", `{pattern:'SECRET',include_content:true}`, ".env")
	settings := h.settings
	settings.Deny = []string{".env,*.key"}
	h.start(settings)

	for _, name := range append(copies, ".git/index") {
		h.fails("read_file", map[string]any{"path": name}, "copies of denied files")
		h.fails("copy_file", map[string]any{"source": name, "destination": "copy"}, "access denied")
	}
	for _, dir := range []string{".", ".git"} {
		h.ok("search_files", map[string]any{"path": dir, "pattern": "SECRE.", "include_content": true}, "!SECRET", "!.env")
	}
	h.ok("backup", `{action:'list_trash'}`, "Nothing found")
	h.ok("read_file", `{path:'.git/HEAD'}`, "refs/heads/main")
	h.ok("git", `{action:'status'}`, "clean")
}
