package main

import (
	"bufio"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"fsu/internal/params"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fsu-mcp": mainWithLeakCheck, "outsider": outsiderMain})
}

// mainWithLeakCheck fails a server that has left a goroutine blocked for ever.
// The soak and the scripts all demand a clean exit.
func mainWithLeakCheck() {
	status := run(os.Args[1:])
	var stacks strings.Builder
	leaks := pprof.Lookup("goroutineleak")
	// Writing the profile is what looks for leaks.
	if err := leaks.WriteTo(&stacks, 1); err != nil || leaks.Count() > 0 {
		fmt.Fprintln(os.Stderr, stacks.String(), err)
		status = 1
	}
	os.Exit(status)
}

// TestScripts runs testdata/mcp/*.txtar against real server processes. Scripts
// keep their files in a subdirectory, since $WORK also holds the home, state
// and cache directories. Beyond testscript's own commands they have:
//
//	serve ARG...        start fsu-mcp in the current directory, in place of the current server
//	server NAME         switch to another server, to run several at once
//	[!] call TOOL JSON  call a tool, which must succeed (or set isError); the text
//	                    becomes stdout and the structured content stderr
//	[!] request METHOD [JSON]  send any request; the result becomes stdout
//	roots [DIR...]      offer these roots to the server, now or when it starts
//	capture VAR REGEXP  set VAR to the first group that matches in stdout
//	maxbytes N          check that stdout has at most N bytes
//	append FILE N TEXT  add TEXT, with Go's escapes, N times; # stands for the count
//	hold FILE           keep a file open, as another program might, until release
//	holdwrite FILE      the same, for writing
//	quit                close the server's input; it must exit cleanly
//
// JSON may leave keys unquoted, and @FILE reads it from a file. $MCP_PROTOCOL
// chooses the version of the protocol, and with $MCP_MUTE the client offers
// roots but never lists them.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("..", "..", "testdata", "mcp"),
		RequireExplicitExec: true,
		Setup:               setupScript,
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getuid() == 0, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":     command(0, (*script).serve),
			"server":    command(1, (*script).server),
			"call":      command(1, (*script).call),
			"request":   command(1, (*script).request),
			"roots":     command(0, (*script).setRoots),
			"capture":   command(2, (*script).capture),
			"maxbytes":  command(1, (*script).maxBytes),
			"append":    command(3, (*script).append),
			"hold":      command(1, (*script).hold),
			"holdwrite": command(1, (*script).holdWrite),
			"release":   command(0, (*script).release),
			"quit":      command(0, (*script).quit),
		},
	})
}

// A script is the state of one running script.
type script struct {
	*testscript.TestScript
	clients map[string]*client
	current string
	roots   []string
	held    *os.File
}

type scriptKey struct{}

func setupScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("FSU_STATE_DIR", filepath.Join(env.WorkDir, ".state"))
	env.Setenv("FSU_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	env.Setenv("MCP_PROTOCOL", mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	s := &script{clients: map[string]*client{}}
	env.Values[scriptKey{}] = s
	env.Defer(func() {
		var failures []error
		for _, c := range s.clients {
			failures = append(failures, c.stop())
		}
		if err := errors.Join(failures...); err != nil {
			env.T().Fatal("a server did not exit cleanly: ", err)
		}
	})
	return os.Mkdir(home, 0o755)
}

// errRefused is the failure that a negated command expects.
var errRefused = errors.New("the server refused")

func command(minArgs int, run func(*script, []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if len(args) < minArgs {
			ts.Fatalf("want at least %d arguments", minArgs)
		}
		s, _ := ts.Value(scriptKey{}).(*script)
		s.TestScript = ts
		switch err := run(s, args); {
		case negated && err == nil:
			ts.Fatalf("unexpected success")
		case !negated || !errors.Is(err, errRefused):
			ts.Check(err)
		}
	}
}

func (s *script) client() *client {
	c := s.clients[s.current]
	if c == nil {
		s.Fatalf("no server is running: use serve")
	}
	return c
}

// scriptEnv names the variables that a script passes on to its servers.
var scriptEnv = strings.Fields(`PATH HOME USERPROFILE SYSTEMROOT TMPDIR TMP GORACE GOCOVERDIR XDG_CONFIG_HOME
	FSU_STATE_DIR FSU_CACHE_DIR FSU_WSL_CONF MCP_WSL_AUTOSYNC WSL_DISTRO_NAME WSLUSER USER
	GIT_CONFIG_NOSYSTEM GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL`)

func (s *script) serve(args []string) error {
	if s.clients[s.current] != nil {
		s.Check(s.quit(nil))
	}
	cmd := exec.Command("fsu-mcp", args...)
	cmd.Dir, cmd.Stderr = s.MkAbs("."), os.Stderr
	for _, name := range scriptEnv {
		if value := s.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	c := &client{protocol: s.Getenv("MCP_PROTOCOL"), roots: s.roots, mute: s.Getenv("MCP_MUTE") != ""}
	err := c.start(cmd)
	if c.cmd != nil {
		s.clients[s.current] = c
	}
	return err
}

func (s *script) server(args []string) error {
	s.current = args[0]
	return nil
}

func (s *script) quit([]string) error {
	defer delete(s.clients, s.current)
	return s.client().stop()
}

func (s *script) hold(args []string) (err error) {
	s.held, err = os.Open(s.MkAbs(args[0]))
	return err
}

func (s *script) holdWrite(args []string) (err error) {
	s.held, err = os.OpenFile(s.MkAbs(args[0]), os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (s *script) release([]string) error { return s.held.Close() }

func (s *script) object(args []string) object {
	text := strings.Join(args, " ")
	if name, ok := strings.CutPrefix(text, "@"); ok {
		text = s.ReadFile(name)
	} else if text == "" {
		text = "{}"
	}
	value, err := params.Parse(text)
	s.Check(err)
	result, ok := value.(object)
	if !ok {
		s.Fatalf("want a JSON object")
	}
	return result
}

func (s *script) call(args []string) error {
	result, err := s.client().call(args[0], s.object(args[1:]))
	if err != nil {
		return err
	}
	for _, content := range result.Content {
		fmt.Fprintln(s.Stdout(), strings.TrimSuffix(content.Text, "\n"))
	}
	fmt.Fprintf(s.Stderr(), "%s", result.StructuredContent)
	if result.IsError {
		return errRefused
	}
	return nil
}

func (s *script) request(args []string) error {
	result, err := s.client().request(args[0], s.object(args[1:]))
	if err != nil {
		fmt.Fprintln(s.Stdout(), err)
		return errRefused
	}
	_, err = fmt.Fprintf(s.Stdout(), "%s\n", result)
	return err
}

func (s *script) setRoots(dirs []string) error {
	s.roots = []string{}
	for _, dir := range dirs {
		path := "/" + strings.TrimPrefix(filepath.ToSlash(s.MkAbs(dir)), "/")
		s.roots = append(s.roots, (&url.URL{Scheme: "file", Path: path}).String())
	}
	c := s.clients[s.current]
	if c == nil || c.stateless() {
		return nil
	}
	c.roots = s.roots
	return c.send(object{"method": "notifications/roots/list_changed"})
}

func (s *script) capture(args []string) error {
	re, err := regexp.Compile("(?m)" + args[1])
	if err != nil {
		return err
	}
	groups := re.FindStringSubmatch(s.ReadFile("stdout"))
	if len(groups) < 2 {
		return fmt.Errorf("no group of %s matches in stdout", args[1])
	}
	s.Setenv(args[0], groups[1])
	return nil
}

func (s *script) maxBytes(args []string) error {
	limit, err := strconv.Atoi(args[0])
	if size := len(strings.TrimSuffix(s.ReadFile("stdout"), "\n")); err == nil && size > limit {
		return fmt.Errorf("stdout has %d bytes", size)
	}
	return err
}

func (s *script) append(args []string) error {
	times, err := strconv.Atoi(args[1])
	s.Check(err)
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[2], `"`, `\"`) + `"`)
	s.Check(err)
	file, err := os.OpenFile(s.MkAbs(args[0]), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	s.Check(err)
	out := bufio.NewWriter(file)
	for i := range times {
		fmt.Fprint(out, strings.ReplaceAll(text, "#", strconv.Itoa(i+1)))
	}
	return errors.Join(out.Flush(), file.Close())
}
