package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fsu/internal/testenv"
)

// startOnTerminal runs cmd with a terminal of its own. Closing the returned end
// sends it SIGHUP, and fails its writes from then on.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	t.Helper()
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	number, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPTN)
	if err := errors.Join(err, unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCSPTLCK, 0)); err != nil {
		t.Fatal(err)
	}
	tty, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return terminal
}

func TestClosedTerminalLeavesAllOrNone(t *testing.T) {
	const files = 400
	for name, c := range map[string]struct{ staging, nohup bool }{
		"while staging": {staging: true}, "while swapping": {}, "under nohup": {staging: true, nohup: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir, state := t.TempDir(), t.TempDir()
			testenv.OwnHome(t)
			t.Setenv("FSU_STATE_DIR", state)
			for i := range files {
				if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(1000+i)), []byte("old"), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			active := func() []string {
				dirs, _ := filepath.Glob(filepath.Join(state, "journal", "active", "*"))
				return dirs
			}
			args := []string{"fsu-grep", "old", "-r", "new", "--write", dir}
			if c.nohup {
				args = append([]string{"nohup"}, args...)
			}
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir = t.TempDir()
			terminal := startOnTerminal(t, cmd)
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			for len(ended) == 0 && (!c.staging || active() == nil) {
				if first, _ := os.ReadFile(filepath.Join(dir, "1000")); string(first) == "new" {
					break
				}
				time.Sleep(100 * time.Microsecond)
			}
			terminal.Close()
			err := <-ended

			want := "new"
			if err != nil {
				want = "old"
			}
			if got := tally(t, dir); len(got) != 1 || got[want] != files || active() != nil || !cmd.ProcessState.Exited() {
				t.Errorf("it ended with %v; the files hold %v, and %q is unsettled", err, got, active())
			}
			if err != nil && (c.nohup || !c.staging) {
				t.Errorf("it did not go on: %v", err)
			}
		})
	}
}
