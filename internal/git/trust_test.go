package git

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"fsu/internal/workspace"
)

func TestTrustsCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symlinks and modes")
	}
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	top, bin := filepath.Join(scratch, "top"), filepath.Join(scratch, "bin")
	for _, name := range []string{"top/script", "top/.git/own", "top/dir/x", "bin/tool", "bin/python3.11", "bin/npx", "bin/git", "bin/git-lfs"} {
		path := filepath.Join(scratch, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../top/script", bin+"/inward"), os.Symlink("../bin", top+"/outward")); err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.New(workspace.Config{Dirs: []string{top}})
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Top: top, ws: ws, runner: runner{path: []string{bin}}}
	for want, commands := range map[bool][]string{
		true: {"", "tool -- %f", "tool --name=%f", `tool 's/$a|b//' "x y"`, "git-lfs filter-process", "git lfs clean", ".git/own", "python3.11 " + bin + "/tool"},
		false: {
			"./script", "./not-yet", "missing", "inward", "outward/tool", "dir/../../bin/tool", "git alias", "npx prettier",
			"python3.11 -m module", "python3.11 script", "python3.11 " + top + "/script",
			"tool %f", "tool script", "tool -fscript", "tool --file=script", "tool | tool", "tool $HOME", "tool `x`", "tool scr*", "tool 'open", "A=b tool",
		},
	} {
		for _, command := range commands {
			if got := r.trustsCommand(command); got != want {
				t.Errorf("%q: trusted is %t", command, got)
			}
		}
	}
}
