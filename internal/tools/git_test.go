package tools

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"fsu/internal/testenv"
	"fsu/internal/tools/git"
	"fsu/internal/tools/tool"
)

func init() { exampleSetup["git"] = func(h *harness) { h.initRepo(".") } }

// git runs the real git in the tree, as a user in a shell would.
func (h *harness) git(args ...string) string {
	h.t.Helper()
	testenv.NeedGit(h.t)
	cmd := exec.Command("git", args...)
	cmd.Dir = h.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// initRepo makes dir a repository with one commit of all that it holds.
func (h *harness) initRepo(dir string) {
	h.t.Helper()
	h.git("init", "-q", "-b", "main", "--template=", dir)
	h.write(dir+"/.git/config", h.read(dir+"/.git/config")+"[user]\nname = Dev\nemail = dev@example.com\n")
	h.commitAll(dir, "First")
}

func (h *harness) commitAll(dir, message string) {
	h.t.Helper()
	h.git("-C", dir, "add", "-A")
	h.git("-C", dir, "commit", "-q", "--allow-empty", "-m", message)
}

func (h *harness) remove(name string) {
	h.t.Helper()
	if err := os.RemoveAll(h.path(name)); err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) wantStatus(want string) {
	h.t.Helper()
	if got := h.git("status", "--porcelain"); got != want {
		h.t.Errorf("git status gives\n%swant\n%s", got, want)
	}
}

func TestGitFromNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no file can be called *")
	}
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", "-A": "", "*": "", "b": "", "x.log": "", ".gitignore": "*.log\n"})
	h.fails("git", `{action:'status'}`, "not in a git repository", "init")
	h.ok("git", `{action:'init'}`, "Initialized")
	h.ok("git", `{action:'init'}`, "already")
	h.git("config", "user.name", "Dev")
	h.git("config", "user.email", "dev@example.com")
	h.ok("git", `{action:'branch',name:'trunk',checkout:true}`)
	h.ok("git", `{action:'status'}`, "## trunk (no commits yet): 0 staged, 0 unstaged, 5 untracked")
	h.ok("git", `{action:'log'}`, "No commits")
	h.fails("git", `{action:'commit',message:'m'}`, "nothing to commit")
	h.fails("git", `{action:'add'}`, "needs paths")
	h.fails("git", `{action:'add',paths:['a','x.log']}`, "x.log", "ignored")
	h.fails("git", `{action:'add',paths:['a*']}`, "literal")
	h.ok("git", `{action:'add',paths:['a','-A','*','b']}`, "Staged 4 files")
	h.ok("git", `{action:'restore',staged:true,paths:['b']}`, "Unstaged 1 file")
	h.ok("git", `{action:'commit',message:'--amend & $(x)\n\n# kept'}`, "3 files changed, +1 -0")
	h.wantStatus("?? .gitignore\n?? b\n")
	h.ok("git", `{action:'show',output:'full'}`, "    --amend & $(x)", "    # kept", "Dev <dev@example.com>", "+1")
	h.ok("git", `{action:'log',output:'full'}`, strings.TrimSpace(h.git("rev-parse", "HEAD")))
}

func TestGitReadsAgreeWithGit(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n2\n", "old": "x\ny\nz\n", "gone": "g\n", "bin": "\x00", "é b": "", "touched": "\x00"})
	h.initRepo(".")
	h.git("config", "color.ui", "always")
	h.git("config", "diff.noprefix", "true")
	h.git("mv", "old", "new")
	h.remove("gone")
	for name, content := range (files{"a": "1\n3\n4\n", "bin": "\x00\x01", "é b": "e\n", "d/u": "", "touched": "\x00"}) {
		h.write(name, content)
	}
	h.ok("git", `{action:'status'}`, "1 staged, 4 unstaged, 1 untracked", " M a\n", "R  old -> new", " D gone", " M é b", "?? d/")
	want := h.git("-c", "core.quotepath=false", "status", "--porcelain=v2", "--branch")
	if got := h.ok("git", `{action:'status',output:'full'}`).Text + "\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	want = h.git("-c", "core.quotepath=false", "-c", "diff.noprefix=false", "diff", "--no-color", "HEAD")
	if got := h.ok("git", `{action:'diff',rev:'HEAD',output:'full'}`).Text + "\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	h.ok("git", `{action:'diff'}`, "4 files changed, +3 -2\na | +2 -1\nbin | binary", "!touched")
	h.ok("git", `{action:'diff',staged:true}`, "old -> new | +0 -0")
	h.ok("git", `{action:'diff',path:'a',output:'name-only'}`, "a", "!bin")
	h.commitAll(".", "Second")
	h.ok("git", `{action:'diff',rev:'HEAD~1..',paths:['d']}`, "1 file changed")
	h.ok("git", `{action:'log',paths:['gone'],limit:1}`, "Second", "!First")
	h.ok("git", `{action:'log',rev:'HEAD~1'}`, "First", "!Second")
	h.fails("git", `{action:'show',rev:'HEAD~1..HEAD'}`, "range")
}

func TestGitOutputIsBounded(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"long": ""})
	h.initRepo(".")
	for i := range git.MaxPatchFiles + 1 {
		h.write(fmt.Sprintf("f%02d", i), strings.Repeat("line\n", 100))
	}
	h.write("long", strings.Repeat("é", 1<<20))
	h.commitAll(".", "Big")
	h.ok("git", `{action:'show',output:'full'}`, "More than 20 files", "f20 | +100 -0")
	h.ok("git", `{action:'show',output:'full',paths:['.']}`, "[Lines 1-200 of 2233. Next: the same call with offset:200")
	h.ok("git", `{action:'show',output:'full',paths:['.'],offset:2200}`, "é [line cut]", "!Next")
}

func TestGitCountsAsGitDoes(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": numberedLines(1, 900)})
	h.initRepo(".")
	h.ok("git", `{action:'log',limit:4294967296}`, "First")
	h.git("mv", "a", "b")
	h.ok("git", `{action:'commit',message:'m'}`, "1 file changed, +0 -0")
}

func TestGitRestore(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", "d/b": "2\n", "w.bat": "x\r\n", "run": "r", ".gitattributes": "*.bat eol=crlf\n"})
	h.symlink("a", "link")
	if err := os.Chmod(h.path("run"), 0o755); err != nil {
		t.Fatal(err)
	}
	h.initRepo(".")
	h.ok("read_file", `{path:'a'}`)
	for _, name := range []string{"d", "link", "run"} {
		h.remove(name)
	}
	for _, name := range []string{"a", "w.bat", "link", "run", "new"} {
		h.write(name, "mine")
	}
	h.git("add", "new")
	before := h.snapshot()
	h.fails("git", `{action:'restore',paths:['typo']}`, "typo")
	h.ok("git", `{action:'restore',paths:['.']}`, "Restored 5 files", "backup_id")
	h.wantStatus("A  new\n")
	h.wantFile("w.bat", "x\r\n")
	h.ok("edit_file", `{path:'a',old_text:'1',new_text:'3',dry_run:true}`, "!external")
	h.ok("git", `{action:'restore',paths:['new'],rev:'HEAD'}`, "Restored 1 file")
	h.wantStatus("AD new\n")
	h.undoLast()
	h.undoLast()
	before[".git/index"] = h.read(".git/index")
	h.wantTree(before)
}

func TestGitWhenEntriesChangeType(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"d/x": "1", "f": "2", "s/y": "3", "../outside/y": "outside"})
	h.initRepo(".")
	for _, name := range []string{"d", "f", "s"} {
		h.remove(name)
	}
	h.write("d", "file")
	h.write("f/in", "untracked")
	h.symlink("../outside", "s")
	h.ok("git", `{action:'restore',paths:['.']}`, "Restored 3 files")
	h.wantStatus("")
	h.wantFile("../outside/y", "outside")
	h.undoLast()
	h.wantFile("f/in", "untracked")

	h.ok("git", `{action:'add',paths:['.']}`)
	h.wantStatus("A  d\nD  d/x\nD  f\nA  f/in\nA  s\nD  s/y\n")
	h.ok("git", `{action:'restore',paths:['.'],rev:'HEAD'}`)
	h.ok("git", `{action:'restore',paths:['.'],staged:true}`)
	h.wantStatus("")
}

func TestGitBranches(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", ".gitignore": "local\ncache/\n"})
	h.initRepo(".")
	h.ok("git", `{action:'branch',name:'topic'}`, "Created")
	h.fails("git", `{action:'branch',name:'topic'}`, "already exists")
	for _, name := range []string{"-D", "@{-1}", "a b", "HEAD"} {
		h.fails("git", map[string]any{"action": "branch", "name": name}, "not a valid")
	}
	h.ok("git", `{action:'branch',name:'topic',checkout:true}`, "Switched")
	for _, name := range []string{"a", "local", "cache"} {
		h.write(name, "topic\n")
	}
	h.git("add", "-f", "local", "cache")
	h.ok("git", `{action:'commit',message:'Topic',paths:['.']}`, "3 files")
	h.ok("git", `{action:'branch',name:'main',checkout:true}`, "3 files changed")
	h.ok("git", `{action:'branch'}`, "* main ", "  topic ")

	for mine, blocker := range map[string]string{"local": "local", "cache/x": "cache"} {
		h.write(mine, "precious")
		h.fails("git", `{action:'branch',name:'topic',checkout:true}`, blocker)
		h.fails("git", `{action:'branch',name:'new',rev:'topic',checkout:true}`, blocker)
		h.wantFile(mine, "precious")
		h.remove(blocker)
	}
	h.fails("git", `{action:'branch',name:'topic',delete:true}`, "not fully merged", "force:true")
	h.ok("git", `{action:'branch',name:'topic',delete:true,force:true}`, "Deleted")
	h.ok("git", `{action:'branch'}`, "!topic", "!new")
}

func TestGitMergeConflict(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "base\n", "z": ""})
	h.initRepo(".")
	h.git("switch", "-qc", "topic")
	h.write("a", "theirs\n")
	h.commitAll(".", "Theirs")
	h.git("switch", "-q", "main")
	h.write("a", "ours\n")
	h.commitAll(".", "Ours")
	if exec.Command("git", "-C", h.dir, "merge", "topic").Run() == nil {
		t.Fatal("want a conflict")
	}
	h.write("z", "z\n")
	h.ok("git", `{action:'status'}`, "1 in conflict", "UU a")
	h.ok("git", `{action:'diff',output:'full'}`, "+theirs", "+z")
	h.ok("git", `{action:'diff'}`, "a | +4 -0")
	h.fails("git", `{action:'restore',paths:['a']}`, "conflict")
	h.ok("git", `{action:'restore',paths:['a'],rev:'MERGE_HEAD'}`)
	h.ok("git", `{action:'add',paths:['a']}`)
	h.ok("git", `{action:'commit',message:'Merge'}`)
	h.ok("git", `{action:'show',output:'full'}`, "-ours\n+theirs")
}

func TestGitInANestedRepository(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"lib/a": "1\n", "lib/b": "", "other": ""})
	h.initRepo("lib")
	h.write("lib/a", "2\n")
	h.remove("lib/b")
	h.ok("git", `{action:'diff',path:'lib',output:'full'}`, "--- a/lib/a")
	h.ok("git", `{action:'add',path:'lib',paths:['a','b']}`, "lib/a\nlib/b")
	h.ok("git", `{action:'restore',staged:true,path:'lib',paths:['lib/a']}`, "1 file")
	h.fails("git", `{action:'add',path:'lib',paths:['../other']}`)
	h.ok("git", `{action:'status',path:'lib',paths:['.']}`, " M lib/a\nD  lib/b")
}

func TestGitSaysWhatAFailedCommandDid(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n"}, func(s *tool.Settings) { s.GitHooks = true })
	h.initRepo(".")
	h.write("a", "2\n")
	h.write("new", "")
	h.fails("git", `{action:'commit',message:'m',paths:['a','new'],dry_run:true}`, "new: git tracks nothing there")
	h.plant(".git/hooks/post-checkout")
	h.write(".git/hooks/post-checkout", "#!/bin/sh\necho broken >&2; exit 1\n")
	h.ok("git", `{action:'branch',name:'topic',checkout:true}`, "The switch was made", "broken")
}

// With many paths, the tool and not git picks out their changes.
func TestGitDiffOfManyPathsAgreesWithGit(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"d/from-in": "1\n2\n3\n", "d/from-out": "4\n5\n6\n", "d/both": "7\n8\n9\n", "d/type": "t\n", "d/.env": ""},
		func(s *tool.Settings) { s.Deny = []string{".env"} })
	h.needShell()
	names := []string{"d/a b", "d/a b b", "d/q\"\\é", "d/q\t\x01", "d/dir/x", "d/dir2/x"}
	paths := []string{"d/a b", names[2], names[3], "d/dir", "d/from-in", "d/to-in", "d/both", "d/both2", "d/type"}
	for i := range 200 {
		paths = append(paths, fmt.Sprintf("d/absent%d", i))
	}
	for _, name := range names {
		h.write(name, name+"\n")
	}
	h.initRepo(".")
	for _, name := range append(names, "d/.env") {
		h.write(name, "diff --git a/d/type b/d/type\n"+strings.Repeat("d", 100)+"\n")
	}
	for from, to := range map[string]string{"d/from-in": "d/to-out", "d/from-out": "d/to-in", "d/both": "d/both2"} {
		h.git("mv", from, to)
	}
	h.remove("d/type")
	h.symlink("dir", "d/type")
	want := h.git(append([]string{"--literal-pathspecs", "-c", "core.quotepath=false", "diff", "HEAD", "--"}, paths...)...)
	if got := h.ok("git", map[string]any{"action": "diff", "rev": "HEAD", "output": "full", "paths": paths}).Text + "\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	h.ok("git", map[string]any{"action": "diff", "rev": "HEAD", "paths": paths}, "8 files changed", "d/both -> d/both2", "!-out", "!dir2")
}
