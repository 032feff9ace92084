package tools

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"fsu/internal/tools/tool"
)

func (h *harness) needShell() {
	h.t.Helper()
	if runtime.GOOS == "windows" {
		h.t.Skip("needs a shell")
	}
}

func (h *harness) appendConfig(text string) {
	h.t.Helper()
	h.write(".git/config", h.read(".git/config")+text)
}

func TestGitStagesNothingWithoutItsFilterOrSetting(t *testing.T) {
	t.Parallel()
	const include = "[include]\npath = ../included\n"
	for name, c := range map[string]struct{ config, included, want string }{
		"script":           {config: "[filter \"x\"]\nclean = ./strip\n", want: `needs the filter "x"`},
		"included filter":  {config: include, included: "[filter \"x\"]\nclean = tr a-z A-Z\n", want: `needs the filter "x"`},
		"included setting": {config: include, included: "[core]\nautocrlf = true\n", want: "core.autocrlf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, files{"a": "1\n", "included": c.included})
			h.needShell()
			h.initRepo(".")
			h.git("switch", "-qc", "topic")
			h.write("n.x", "1\n")
			h.write(".gitattributes", "*.x filter=x\n")
			h.commitAll(".", "Second")
			config := h.read(".git/config")
			h.appendConfig(c.config)

			h.write("a", "2\n")
			h.write("n.x", "secret\n")
			h.remove(".gitattributes") // Git then takes it from the index.
			for _, args := range []string{`action:'add'`, `action:'commit',message:'m'`, `action:'restore'`} {
				h.fails("git", "{"+args+",paths:['a','n.x']}", c.want)
			}
			h.write(".git/config", config)
			h.wantStatus(" D .gitattributes\n M a\n M n.x\n")

			// Only the other branch gives the file its filter.
			h.git("switch", "-qf", "main")
			h.appendConfig(c.config)
			h.fails("git", `{action:'branch',name:'topic',checkout:true}`, c.want)
			h.remove("a")
			h.ok("git", `{action:'add',paths:['a']}`, "Staged 1 file")
		})
	}
}

func TestGitAddKeepsToASparseCheckout(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"in/a": "", "out/a": ""})
	h.initRepo(".")
	h.git("sparse-checkout", "set", "--cone", "in")
	h.write("in/new", "")
	h.write("out/new", "")
	h.fails("git", `{action:'add',paths:['.']}`, "sparse-checkout", "out/new")
	h.wantStatus("?? in/new\n?? out/new\n")
	h.ok("git", `{action:'add',paths:['in']}`, "Staged 1 file")
}

// twoBranches leaves main checked out. Topic changes, adds and removes files, and
// swaps files with directories.
func (h *harness) twoBranches(dir string) {
	h.t.Helper()
	for _, name := range []string{"a", "gone", "d/gone", "to-dir", "to-file/x", "local", "staged", "z"} {
		h.write(dir+"/"+name, "old "+name)
	}
	h.initRepo(dir)
	h.git("-C", dir, "switch", "-qc", "topic")
	h.git("-C", dir, "rm", "-qr", "gone", "d", "to-dir", "to-file")
	for _, name := range []string{"a", "new/deep/x", "to-dir/x", "to-file", "z"} {
		h.write(dir+"/"+name, "the new "+name)
	}
	h.commitAll(dir, "Second")
	h.git("-C", dir, "switch", "-q", "main")
}

func TestGitSwitchIsAllOrNothing(t *testing.T) {
	t.Parallel()
	loseBlob := func(h *harness) {
		hash := strings.TrimSpace(h.git("rev-parse", "topic:z"))
		h.remove(".git/objects/" + hash[:2] + "/" + hash[2:])
	}
	for name, c := range map[string]struct {
		spoil      func(*harness)
		args, want string
	}{
		"missing blob":       {loseBlob, `name:'topic'`, "unable to read"},
		"for a new branch":   {loseBlob, `name:'next',rev:'topic'`, "unable to read"},
		"when detached":      {func(h *harness) { loseBlob(h); h.git("switch", "-q", "--detach") }, `name:'topic'`, "unable to read"},
		"locked HEAD":        {func(h *harness) { h.write(".git/HEAD.lock", "") }, `name:'topic'`, "HEAD.lock"},
		"name below another": {func(*harness) {}, `name:'topic/x',rev:'topic'`, "topic/x"},
		"failing filter": {func(h *harness) {
			h.write(".git/info/attributes", "z filter=x\n")
			h.appendConfig("[filter \"x\"]\nclean = cat\nsmudge = sed -n -e /new/q1 -e p\nrequired\n")
			if runtime.GOOS != "linux" {
				h.t.Skip("needs GNU sed")
			}
		}, `name:'topic'`, "filter"},
		"partial clone": {func(h *harness) {
			loseBlob(h)
			h.appendConfig("[remote \"origin\"]\nurl = ../absent\npromisor = true\n")
		}, `name:'topic'`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, nil)
			h.twoBranches(".")
			h.write("local", "mine")
			h.write("staged", "mine")
			h.git("add", "staged")
			c.spoil(h)
			state := func() string {
				return h.git("status", "--porcelain=v2", "--branch") + h.git("show-ref") + h.git("ls-files", "--stage")
			}
			before := state()
			h.fails("git", `{action:'branch',checkout:true,`+c.args+`}`, c.want, "was taken back", "!Nothing was written")
			if after := state(); after != before {
				t.Errorf("before:\n%safter:\n%s", before, after)
			}
			h.wantFile("local", "mine")
			if _, err := os.Stat(h.path("new")); err == nil {
				t.Error("a new directory is left")
			}
		})
	}
}

// The filter stands for another program that writes a file during the switch.
func TestGitSwitchKeepsWhatOthersWrote(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"../filter": "#!/bin/sh\necho theirs >a\nexit 1\n"})
	h.needShell()
	h.twoBranches(".")
	h.write(".git/info/attributes", "z filter=x\n")
	h.appendConfig("[filter \"x\"]\nclean = cat\nsmudge = sh " + h.path("../filter") + "\nrequired\n")
	h.fails("git", `{action:'branch',name:'topic',checkout:true}`, "half made", "a matches neither", "!Nothing was written")
	h.wantFile("a", "theirs\n")
}

func TestGitReportsACommitThatWasCancelledLate(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n"}, func(s *tool.Settings) { s.GitHooks = true })
	h.initRepo(".")
	h.plant(".git/hooks/post-commit")
	h.write(".git/hooks/post-commit", "#!/bin/sh\nexec >../mark 2>&1\nexec sleep 2\n")
	h.write("a", "2\n")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for !h.marked() && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	reply := h.Call(ctx, Request{Tool: "git", Args: `{"action":"commit","message":"m","paths":["a"]}`})
	if !strings.Contains(reply.Text, "Committed") || strings.Contains(reply.Text, "Nothing was written") {
		t.Error(reply.Text)
	}
}

func TestGitReadsKeepFsmonitorsState(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "1\n", "touched": "t"})
	h.plant("monitor")
	h.write("monitor", "#!/bin/sh\nprintf 'token\\0/\\0'\n")
	h.initRepo(".")
	h.git("config", "core.fsmonitor", "./monitor")
	h.git("update-index", "--fsmonitor")
	before := h.read(".git/index")
	if !strings.Contains(before, "FSMN") {
		t.Fatal("git saved no state")
	}
	h.write("a", "2\n")
	if err := os.Chtimes(h.path("touched"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	for _, action := range []string{"status", "diff", "restore"} {
		h.ok("git", map[string]any{"action": action, "paths": "."}, "a", "!touched")
		if h.read(".git/index") != before {
			t.Fatalf("%s wrote the index", action)
		}
	}
}
