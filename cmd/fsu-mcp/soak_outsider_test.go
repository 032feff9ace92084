package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// churnDir holds the files that are in no model.
const churnDir = "churn"

type outsideKind int

const (
	overwrite  outsideKind = iota
	keepTime               // overwrite, and put the modification time back
	renameOver             // as editors save
	recreate               // as git checks out
	moveDir
	removeAll
)

type outsideChange struct {
	Kind              outsideKind
	Path, To, Content string
}

// An outsider is a process that changes files as any program does, without fsu.
type outsider struct {
	mu      sync.Mutex
	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *json.Decoder
}

func startOutsider(dir string) (*outsider, error) {
	cmd := exec.Command("outsider")
	cmd.Dir = dir
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	return &outsider{cmd: cmd, in: in, replies: json.NewDecoder(out)}, errors.Join(inErr, outErr, cmd.Start())
}

func (o *outsider) stop() { _, _ = o.in.Close(), o.cmd.Wait() }

// do returns when the changes are made.
func (o *outsider) do(changes ...outsideChange) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range changes {
		var problem string
		if err := errors.Join(json.NewEncoder(o.in).Encode(c), o.replies.Decode(&problem)); err != nil {
			return err
		}
		if problem != "" {
			return errors.New("the outsider: " + problem)
		}
	}
	return nil
}

// churn makes, moves and removes directories under the servers' searches, as a
// build does. It writes enough for the index to be updated every few rounds.
func (o *outsider) churn(round int) error {
	dir := func(round int) string { return fmt.Sprintf("%s/%d", churnDir, round) }
	content := strings.Repeat(fmt.Sprintf("output of round %d\n", round), 10_000)
	for i := range 16 {
		if err := o.do(outsideChange{Kind: overwrite, Path: fmt.Sprintf("%s/new/%d/out", churnDir, i), Content: content}); err != nil {
			return err
		}
	}
	return o.do(outsideChange{Kind: moveDir, Path: churnDir + "/new", To: dir(round)}, outsideChange{Kind: removeAll, Path: dir(round - 4)})
}

func outsiderMain() {
	changes, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for c := (outsideChange{}); changes.Decode(&c) == nil; {
		problem := ""
		if err := c.apply(); err != nil {
			problem = err.Error()
		}
		_ = replies.Encode(problem) // With nobody listening, the input ends too.
	}
}

func (c outsideChange) apply() error {
	write := func(path string) error { return os.WriteFile(path, []byte(c.Content), 0o600) }
	switch c.Kind {
	case keepTime:
		info, err := os.Stat(c.Path)
		if err != nil {
			return err
		}
		return errors.Join(write(c.Path), os.Chtimes(c.Path, info.ModTime(), info.ModTime()))
	case renameOver:
		return errors.Join(write(c.Path+"~"), os.Rename(c.Path+"~", c.Path))
	case recreate:
		return errors.Join(os.Remove(c.Path), write(c.Path))
	case moveDir:
		return os.Rename(c.Path, c.To)
	case removeAll:
		return os.RemoveAll(c.Path)
	default:
		return errors.Join(os.MkdirAll(filepath.Dir(c.Path), 0o700), write(c.Path))
	}
}
