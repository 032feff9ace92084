package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the program on PATH as fsu-grep, for every test to run.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fsu-grep": func() {
		// A script gives every program a pipe for input, which would be searched
		// in place of the working directory. Scripts that want that clear NO_INPUT.
		if os.Getenv("NO_INPUT") != "" {
			os.Stdin, _ = os.Open(os.DevNull)
		}
		main()
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("..", "..", "testdata", "grep"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("NO_INPUT", "1")
			env.Setenv("FSU_STATE_DIR", t.TempDir())
			env.Setenv("FSU_CACHE_DIR", t.TempDir())
			return nil
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "put": put, "tree": makeTree,
		},
	})
}

func condition(name string) (bool, error) {
	switch name {
	case "root":
		return os.Geteuid() == 0, nil
	case "dropcaps":
		return exec.Command("setpriv", "--bounding-set=-dac_override", "true").Run() == nil, nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// exits STATUS PROGRAM ARG... is exec with an exact exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// put FILE TEXT writes a file. Both may hold Go's escapes.
func put(ts *testscript.TestScript, _ bool, args []string) {
	unquote := func(s string) string {
		s, err := strconv.Unquote(`"` + s + `"`)
		ts.Check(err)
		return s
	}
	ts.Check(os.WriteFile(ts.MkAbs(unquote(args[0])), []byte(unquote(args[1])), 0o644))
}

// tree DIR FILES DIRS spreads files that hold "needle" over subdirectories.
func makeTree(ts *testscript.TestScript, _ bool, args []string) {
	files, err := strconv.Atoi(args[1])
	ts.Check(err)
	dirs, err := strconv.Atoi(args[2])
	ts.Check(err)
	for i := range files {
		dir := filepath.Join(ts.MkAbs(args[0]), strconv.Itoa(i%dirs))
		path := filepath.Join(dir, strconv.Itoa(i))
		if i < dirs {
			ts.Check(os.MkdirAll(dir, 0o755))
			ts.Check(os.WriteFile(path, []byte("needle\n"), 0o644))
		} else { // a link is much quicker to make than a file
			ts.Check(os.Link(filepath.Join(dir, strconv.Itoa(i%dirs)), path))
		}
	}
}
