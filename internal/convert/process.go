package convert

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// maxComplaint is how much of a failed program's standard error is quoted.
	maxComplaint = 4 << 10
	// orphanWait is how long a finished program's own children may keep its
	// standard error open.
	orphanWait = 100 * time.Millisecond
)

// A process is the output of a running program.
type process struct {
	cmd     *exec.Cmd
	stdout  io.ReadCloser
	stderr  complaint
	drained bool
}

// start runs a program with the file at path as its standard input.
func start(path, program string, args ...string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p := &process{cmd: exec.Command(program, args...)}
	p.cmd.Stdin, p.cmd.Stderr, p.cmd.WaitDelay = file, &p.stderr, orphanWait
	if p.stdout, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) Read(buf []byte) (int, error) {
	n, err := p.stdout.Read(buf)
	p.drained = p.drained || err == io.EOF
	return n, err
}

// Close waits for the program, and reports its failure. One whose output was
// not all needed is stopped, which is no failure.
func (p *process) Close() error {
	if !p.drained {
		_ = p.cmd.Process.Kill() // it may have finished already
	}
	err := p.cmd.Wait()
	if !p.drained || p.cmd.ProcessState.Success() {
		return nil
	}
	if said := bytes.TrimSpace(p.stderr); len(said) > 0 {
		return fmt.Errorf("%s: %w: %s", p.cmd.Args[0], err, said)
	}
	return fmt.Errorf("%s: %w", p.cmd.Args[0], err)
}

// A complaint keeps the start of what is written to it.
type complaint []byte

func (c *complaint) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxComplaint-len(*c))]...)
	return len(p), nil
}
