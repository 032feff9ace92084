package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"fsu/internal/testenv"
	"fsu/internal/workspace"
)

func TestMemoryNoticesEveryChangeThatGitWould(t *testing.T) {
	testenv.NeedGit(t)
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	home := t.TempDir()
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_SYSTEM", filepath.Join(home, "system"))
	ws, err := workspace.New(workspace.Config{Dirs: []string{t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	var memory Memory
	// Each step gives a.b the next value, from a place that overrides those before.
	for i, step := range []string{
		`git init -q; mkdir -p sub/deep`,
		`git config --system a.b 1`,
		`mkdir -p ~/.config/git; git config -f ~/.config/git/config a.b 2`,
		`git config -f ~/.gitconfig a.b 3`,
		`git config a.b 4; git config include.path ~/included; git config includeIf.onbranch:topic.path ~/topic; git config -f ~/topic a.b 6`,
		`git config -f ~/included a.b 5`,
		`git symbolic-ref HEAD refs/heads/topic`,
		`git config extensions.worktreeConfig true; git config --worktree a.b 7`,
		`cp -p .git/config.worktree old; git config --worktree a.b 8; touch -r old .git/config.worktree`,
		`git init -q sub; git -C sub config a.b 9`,
	} {
		cmd := exec.Command("sh", "-ec", step)
		cmd.Dir = ws.Base()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, out)
		}
		var asked atomic.Bool
		for range 3 {
			asked.Store(false)
			r, err := Open(beforeStart{t.Context(), func() { asked.Store(true) }}, ws, filepath.Join(ws.Base(), "sub", "deep"), Options{Scratch: home, Memory: &memory})
			if err != nil {
				t.Fatal(err)
			}
			if got := r.settings.get("a.b"); i > 0 && got != string(rune('0'+i)) {
				t.Errorf("after %s, a.b is %q", step, got)
			}
			r.Close()
		}
		if asked.Load() {
			t.Errorf("after %s, git is still asked each time", step)
		}
	}
}
