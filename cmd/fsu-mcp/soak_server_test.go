package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

var (
	errKilled   = errors.New("the server was killed")
	errDeclined = errors.New("declined")
)

// A soakServer is a server that is started again whenever it has been killed.
type soakServer struct {
	soak *soak
	// mortal says whether agents may kill it in this round.
	mortal bool

	mu      sync.Mutex
	current *process
}

// A process is one life of a server. Any number of calls can be in flight.
type process struct {
	server *soakServer
	client client
	stderr bytes.Buffer
	killed atomic.Bool
	// gone closes when the process has ended, and exit then says how.
	gone chan struct{}
	exit error

	sending sync.Mutex
	waiting sync.Map // request ID to chan response
}

func (s *soakServer) process() *process {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && !s.current.killed.Load() {
		return s.current
	}
	if s.current != nil {
		<-s.current.gone
		s.soak.count("kills")
	}
	p := &process{server: s, client: client{protocol: mcp.LATEST_LEGACY_PROTOCOL_VERSION}, gone: make(chan struct{})}
	cmd := exec.Command("fsu-mcp", "--backup-max-count", fmt.Sprint(keptBackups), "--parallel-ops", "4", s.soak.tree)
	cmd.Env = append(os.Environ(), "HOME="+s.soak.cache, "FSU_STATE_DIR="+s.soak.state, "FSU_CACHE_DIR="+s.soak.cache)
	cmd.Stderr = &p.stderr
	if p.exit = p.client.start(cmd); p.exit == nil {
		go p.listen()
	} else {
		close(p.gone)
	}
	s.current = p
	return p
}

// call repeats a call until it is answered.
func (s *soakServer) call(tool string, args object) (string, error) {
	for {
		if text, err := s.process().call(tool, args); !errors.Is(err, errKilled) {
			return text, err
		}
	}
}

func (s *soakServer) awaitIndex() error {
	return eventually(func() error {
		text, err := s.call("server_info", object{"action": "stats"})
		if err == nil && !strings.Contains(text, "index: ready") {
			err = fmt.Errorf("no index: %s", text)
		}
		return err
	})
}

func (s *soakServer) stop() error {
	p := s.process()
	defer time.AfterFunc(hangLimit, p.kill).Stop()
	err := p.client.in.Close()
	if <-p.gone; p.exit != nil {
		return fmt.Errorf("stopping the server: %w\n%s", p.exit, &p.stderr)
	}
	return err
}

func (s *soakServer) kill() {
	if p := s.current; p != nil && p.client.cmd != nil {
		p.kill()
		<-p.gone
	}
}

func (p *process) kill() {
	p.killed.Store(true)
	p.client.kill()
}

func (p *process) listen() {
	for replies := json.NewDecoder(p.client.out); ; {
		var r response
		if replies.Decode(&r) != nil {
			break
		}
		if reply, ok := p.waiting.LoadAndDelete(string(r.ID)); ok {
			reply.(chan response) <- r
		}
	}
	p.exit = p.client.cmd.Wait()
	close(p.gone)
}

func (p *process) call(tool string, args object) (string, error) {
	reply := make(chan response, 1)
	p.sending.Lock()
	p.client.lastID++
	p.waiting.Store(fmt.Sprint(p.client.lastID), reply)
	if p.client.in != nil {
		// If this fails the process is gone, which is noticed below.
		_ = p.client.send(object{"id": p.client.lastID, "method": "tools/call", "params": object{"name": tool, "arguments": args}})
	}
	p.sending.Unlock()

	select {
	case r := <-reply:
		return textOf(tool, r)
	case <-time.After(hangLimit):
		return "", fmt.Errorf("%s got no answer in %v", tool, hangLimit)
	case <-p.gone:
	}
	switch {
	case len(reply) > 0:
		return textOf(tool, <-reply)
	case p.killed.Load():
		return "", errKilled
	}
	return "", fmt.Errorf("the server ended by itself: %w\n%s", p.exit, &p.stderr)
}

func textOf(tool string, r response) (string, error) {
	var result toolResult
	if json.Unmarshal(r.Result, &result) != nil || len(result.Content) == 0 {
		return "", fmt.Errorf("%s answered %s%s", tool, r.Result, r.Error)
	}
	text := result.Content[0].Text
	if result.IsError {
		return text, fmt.Errorf("%s %w: %s", tool, errDeclined, text)
	}
	return text, nil
}

type holdings struct{ descriptors, watches, memory int64 }

// holdings asks Linux what the server holds.
func (s *soakServer) holdings() (held holdings, err error) {
	proc := fmt.Sprintf("/proc/%d/", s.process().client.cmd.Process.Pid)
	descriptors, err := os.ReadDir(proc + "fdinfo")
	if err != nil {
		return held, err
	}
	for _, fd := range descriptors {
		info, _ := os.ReadFile(proc + "fdinfo/" + fd.Name()) // It may have been closed.
		held.descriptors++
		held.watches += int64(bytes.Count(info, []byte("inotify wd:")))
	}
	status, err := os.ReadFile(proc + "status")
	if err != nil {
		return held, err
	}
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	_, err = fmt.Sscan(resident, &held.memory)
	held.memory <<= 10
	return held, err
}

// memoryScale allows for what the race detector or an emulator adds.
func memoryScale() int64 {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) || os.Getenv("FSU_TEST_QEMU") != "" {
		return 10
	}
	return 1
}
