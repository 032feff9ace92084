package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"fsu/internal/testenv"
	"fsu/internal/workspace"
)

// beforeStart runs a function when os/exec first looks for cancellation, which
// it does just before it starts a command.
type beforeStart struct {
	context.Context
	run func()
}

func (b beforeStart) Done() <-chan struct{} {
	b.run()
	return b.Context.Done()
}

func TestInitStaysInTheDirectoryThatWasChecked(t *testing.T) {
	testenv.NeedGit(t)
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	root, outside := t.TempDir(), t.TempDir()
	ws, err := workspace.New(workspace.Config{Dirs: []string{root}})
	if err != nil {
		t.Fatal(err)
	}
	dir, aside := filepath.Join(ws.Base(), "dir"), filepath.Join(ws.Base(), "aside")
	swap := sync.OnceFunc(func() {
		if err := errors.Join(os.Rename(dir, aside), os.Symlink(outside, dir)); err != nil {
			t.Error(err)
		}
	})
	if err := errors.Join(os.Mkdir(dir, 0o755), Init(beforeStart{t.Context(), swap}, ws, dir)); err != nil {
		t.Fatal(err)
	}
	if exists(filepath.Join(outside, ".git")) || !exists(filepath.Join(aside, ".git")) {
		t.Error("the repository was made through the link")
	}
}
