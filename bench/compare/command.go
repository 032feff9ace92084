package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A command is a program to run, with its output going to a pipe.
type command struct {
	dir  string
	args []string
}

func program(dir, name string, args ...string) command {
	return command{dir, append([]string{name}, args...)}
}

// shell runs script, which finds args as $1, $2 and so on.
func shell(dir, script string, args ...string) command {
	return program(dir, "sh", append([]string{"-ec", script, "sh"}, args...)...)
}

// within has script run c, as "$@".
func (c command) within(script string) command { return shell(c.dir, script, c.args...) }

// pipe runs c and hands its output to consume. Status 1 with nothing on stderr
// is a searcher's way to say that it found nothing, and no failure.
func (c command) pipe(consume func(pid int, out io.Reader) error) error {
	var stderr strings.Builder
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	consumeErr := consume(cmd.Process.Pid, out)
	out.Close()
	if err := cmd.Wait(); err != nil && (cmd.ProcessState.ExitCode() != 1 || stderr.Len() > 0) {
		return fmt.Errorf("%q: %w: %s", c.args, err, strings.TrimSpace(stderr.String()))
	}
	return consumeErr
}

// drainBuffer takes all that a pipe holds in one read, so that the reader uses
// little of the processor time that the two sides compete for.
var drainBuffer = make([]byte, 1<<20)

func drain(out io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{out}, drainBuffer)
	return err
}

func (c command) run() error {
	return c.pipe(func(_ int, out io.Reader) error { return drain(out) })
}

func (c command) output() (string, error) {
	var text strings.Builder
	err := c.pipe(func(_ int, out io.Reader) error {
		_, err := io.Copy(&text, out)
		return err
	})
	return text.String(), err
}

// paths runs a command that prints NUL-terminated paths.
func (c command) paths() ([]string, error) {
	out, err := c.output()
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// An answer stands for the lines of an output, whatever their order.
type answer struct {
	lines int
	sum   uint64
}

func (c command) answer() (a answer, err error) {
	err = c.pipe(func(_ int, out io.Reader) error {
		return eachLine(out, func(line []byte) {
			a.lines++
			a.sum += xxhash.Sum64(line)
		})
	})
	return a, err
}

func eachLine(out io.Reader, use func(line []byte)) error {
	lines := bufio.NewScanner(out)
	lines.Buffer(drainBuffer, 1<<30)
	for lines.Scan() {
		use(lines.Bytes())
	}
	return lines.Err()
}

// sameAnswer runs both commands, which also warms the caches for timing them.
func sameAnswer(ours, peer command) error {
	want, err := peer.answer()
	if err != nil {
		return err
	}
	got, err := ours.answer()
	if err == nil && got != want {
		err = fmt.Errorf("in %s, %q printed %d lines that are not the %d of %q", ours.dir, ours.args, got.lines, want.lines, peer.args)
	}
	return err
}

// raceCommands checks that two commands agree and then times them.
func raceCommands(work string, ours, peer command, t target, runs int) (float64, error) {
	if err := sameAnswer(ours, peer); err != nil {
		return 0, err
	}
	return race{work, filepath.Base(peer.args[0]), timed(ours.run), timed(peer.run), t}.run(runs)
}

// peakMemory runs c, leaving its output unread for stall. It polls /proc,
// because the figure from wait4 includes the memory of the parent.
func (c command) peakMemory(stall time.Duration) (peak uint64, err error) {
	err = c.pipe(func(pid int, out io.Reader) error {
		peak, err = peakDuring(pid, "VmHWM", func() error {
			time.Sleep(stall)
			return drain(out)
		})
		return err
	})
	if err == nil && peak == 0 {
		err = fmt.Errorf("/proc showed no memory use for %q", c.args)
	}
	return peak, err
}

// peakDuring returns the most that a field of a process's status shows during work.
func peakDuring(pid int, field string, work func() error) (peak uint64, err error) {
	done := make(chan error)
	go func() { done <- work() }()
	for {
		now, _ := memory(pid, field) // gone once the process has exited
		peak = max(peak, now)
		select {
		case err := <-done:
			return peak, err
		case <-time.After(time.Millisecond):
		}
	}
}

// memory returns a field of a Linux process's status, in bytes.
func memory(pid int, field string) (uint64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), "\n"+field+":")
	var kib uint64
	_, err = fmt.Sscan(value, &kib)
	return kib << 10, err
}

// cpuTime returns the processor time that a Linux process has used.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	const user, system, tick = 11, 12, 10 * time.Millisecond // see proc(5)
	_, afterName, _ := strings.CutLast(string(stat), ")")
	fields := strings.Fields(afterName)
	var total time.Duration
	for _, field := range fields[user : system+1] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * tick
	}
	return total, nil
}
