package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// patience is how long a server may take to answer or to finish its index.
const patience = 5 * time.Minute

// object is a JSON object on its way out.
type object = map[string]any

// encode returns value as JSON, and panics if its type has no such form.
func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// A server is a child process that answers lines of JSON with lines of JSON.
// The client is this small so that it adds little to a round trip.
type server struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr strings.Builder
	lastID int
}

func (c command) serve() (*server, error) {
	s := &server{cmd: exec.Command(c.args[0], c.args[1:]...)}
	s.cmd.Dir, s.cmd.Stderr = c.dir, &s.stderr
	in, inErr := s.cmd.StdinPipe()
	out, outErr := s.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	s.in, s.out = in, bufio.NewReaderSize(out, 64<<10)
	return s, s.cmd.Start()
}

func (s *server) kill() { _ = s.cmd.Process.Kill() } // fails only if it has ended

// stop ends the server as a client does, by closing its input.
func (s *server) stop() {
	s.in.Close()
	defer time.AfterFunc(10*time.Second, s.kill).Stop()
	_ = s.cmd.Wait() // its answers have been checked; how it exits does not count
}

func (s *server) send(message object) error { return json.NewEncoder(s.in).Encode(message) }

func (s *server) receiveLine() (string, error) {
	defer time.AfterFunc(patience, s.kill).Stop()
	line, err := s.out.ReadString('\n')
	if err != nil {
		s.stop()
		return "", fmt.Errorf("%q ended: %s", s.cmd.Args, strings.TrimSpace(s.stderr.String()))
	}
	return line, nil
}

func (s *server) receive(message any) error {
	line, err := s.receiveLine()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(line), message)
}

// exchange makes a JSON-RPC call with params, which are JSON, and returns its result.
func (s *server) exchange(method, params string) (gjson.Result, error) {
	s.lastID++
	_, err := fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	for err == nil {
		var line string
		line, err = s.receiveLine()
		if result := gjson.Get(line, "result"); result.Exists() {
			return result, nil
		} else if failure := gjson.Get(line, "error.message"); failure.Exists() {
			err = fmt.Errorf("%s: %s", method, failure.Str)
		}
	}
	return gjson.Result{}, err
}

// request makes a JSON-RPC call and decodes what it returns into result, unless that is nil.
func (s *server) request(method string, params object, result any) error {
	answer, err := s.exchange(method, encode(params))
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal([]byte(answer.Raw), result)
}

// serveMCP starts an MCP server and shakes hands.
func (c command) serveMCP() (*server, error) {
	s, err := c.serve()
	if err != nil {
		return nil, err
	}
	hello := object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "compare", "version": "1"}}
	if err = s.request("initialize", hello, nil); err == nil {
		err = s.send(object{"jsonrpc": "2.0", "method": "notifications/initialized"})
	}
	if err != nil {
		s.stop()
	}
	return s, err
}

// call runs a tool and returns its text.
func (s *server) call(tool string, args object) (string, error) {
	return s.callJSON(tool, encode(args))
}

func (s *server) callJSON(tool, args string) (string, error) {
	result, err := s.exchange("tools/call", `{"name":"`+tool+`","arguments":`+args+`}`)
	text := result.Get("content.0.text")
	if err == nil && (!text.Exists() || result.Get("isError").Bool()) {
		err = fmt.Errorf("%s failed: %s", tool, text.Str)
	}
	return text.Str, err
}

// doJSON returns a step that runs a tool.
func (s *server) doJSON(tool, args string) func() error {
	return func() error {
		_, err := s.callJSON(tool, args)
		return err
	}
}

// do returns a step that runs a tool.
func (s *server) do(tool string, args object) func() error {
	return s.expect(tool, args, "")
}

// expect returns a step that runs a tool, whose reply must hold want.
func (s *server) expect(tool string, args object, want string) func() error {
	return func() error {
		text, err := s.call(tool, args)
		if err == nil && !strings.Contains(text, want) {
			err = fmt.Errorf("%s replied %.200q, without %.200q", tool, text, want)
		}
		return err
	}
}

// awaitIndex returns once the server says that its index is ready.
func (s *server) awaitIndex() error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		stats, err := s.call("server_info", object{"action": "stats"})
		switch stats = "\n" + stats; {
		case err != nil:
			return err
		case strings.Contains(stats, "\nindex: ready"):
			return nil
		case !strings.Contains(stats, "\nindex: building"):
			return fmt.Errorf("the server is not building an index:%s", stats)
		}
	}
	return os.ErrDeadlineExceeded
}

// mcp is fsu-mcp with these arguments.
func (b *bench) mcp(args ...string) command {
	return program(b.scratch, filepath.Join(b.bin, "fsu-mcp"), args...)
}

// withMCP lends use a running MCP server.
func (c command) withMCP(use func(*server) error) error {
	s, err := c.serveMCP()
	if err != nil {
		return err
	}
	defer s.stop()
	return use(s)
}

// withIndex lends use a server that has indexed the tree, and cannot change it.
func (b *bench) withIndex(use func(*server) error) error {
	return b.mcp("--read-only", b.tree).withMCP(func(s *server) error {
		return inOrder(s.awaitIndex, func() error { return use(s) })
	})
}
