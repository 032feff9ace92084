package tools

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fsu/internal/journal/history"
	"fsu/internal/testenv"
	"fsu/internal/tools/tool"
)

// TestMain keeps the tests away from the user's own state and git settings.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "fsu-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, dir := range map[string]string{
		"HOME": "", "USERPROFILE": "", "XDG_CONFIG_HOME": ".config", "FSU_STATE_DIR": "state", "FSU_CACHE_DIR": "cache",
	} {
		os.Setenv(name, filepath.Join(home, dir))
	}
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

// files maps slash-separated paths to contents. A path that ends in a slash is a directory.
type files map[string]string

// A harness is a session on a scratch tree, with a state directory of its own:
//
//	h := newHarness(t, files{"a.txt": "one\n"})
//	h.ok("edit_file", `{"path":"a.txt","old_text":"one","new_text":"two"}`, "1 replacement")
//	h.wantFile("a.txt", "two\n")
type harness struct {
	t *testing.T
	*Session
	// dir is the allowed directory. Its parent is scratch space that is not allowed.
	dir string
}

// newHarness serves every tool on tree. Each of adjust may change the
// settings, whose Dirs[0] holds the tree.
func newHarness(t *testing.T, tree files, adjust ...func(*tool.Settings)) *harness {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := &harness{t: t, dir: filepath.Join(scratch, "work")}
	h.write("./", "")
	for name, content := range tree {
		h.write(name, content)
	}
	settings := tool.DefaultSettings()
	settings.Toolset, settings.Dirs = "all", []string{h.dir}
	settings.StateDir, settings.CacheDir = filepath.Join(scratch, "state"), filepath.Join(scratch, "cache")
	for _, f := range adjust {
		f(&settings)
	}
	h.start(settings)
	return h
}

func (h *harness) start(settings tool.Settings) {
	h.t.Helper()
	session, err := NewSession(settings)
	if err != nil {
		h.t.Fatal(err)
	}
	h.Session = session
	h.t.Cleanup(func() {
		if err := session.Close(); err != nil {
			h.t.Error(err)
		}
	})
}

// another starts a second server on the same tree and state.
func (h *harness) another() *harness {
	h.t.Helper()
	other := &harness{t: h.t, dir: h.dir}
	other.start(h.settings)
	return other
}

// call runs a tool. Args is JSON in a string, which may leave keys unquoted
// and use single quotes, or a value to marshal.
func (h *harness) call(tool string, args any) tool.Reply {
	h.t.Helper()
	text, ok := args.(string)
	if !ok {
		encoded, err := json.Marshal(args)
		if err != nil {
			h.t.Fatal(err)
		}
		text = string(encoded)
	}
	reply := h.Call(h.t.Context(), Request{Tool: tool, Args: text})
	t := h.find(tool)
	if t != nil {
		h.checkAdvice(t, text, reply.Text)
	}
	if t != nil && !reply.IsError {
		if got, want := fmt.Sprintf("%T", reply.Structured), fmt.Sprintf("%T", t.Output); strings.TrimPrefix(got, "*") != strings.TrimPrefix(want, "*") {
			h.t.Errorf("%s: structured content is %s, want %s", tool, got, want)
		}
	}
	return reply
}

// ok runs a tool that must succeed with a text that holds each of want, and
// none of those that start with "!".
func (h *harness) ok(tool string, args any, want ...string) tool.Reply {
	h.t.Helper()
	return h.expect(false, tool, args, want)
}

// fails is like ok for a call that must fail.
func (h *harness) fails(tool string, args any, want ...string) tool.Reply {
	h.t.Helper()
	return h.expect(true, tool, args, want)
}

func (h *harness) expect(isError bool, tool string, args any, want []string) tool.Reply {
	h.t.Helper()
	reply := h.call(tool, args)
	if reply.IsError != isError {
		h.t.Fatalf("%s %.300v: IsError is %t:\n%.2000s", tool, args, reply.IsError, reply.Text)
	}
	for _, phrase := range want {
		if text, absent := strings.CutPrefix(phrase, "!"); strings.Contains(reply.Text, text) == absent {
			h.t.Errorf("%s %.300v: want %q in:\n%.2000s", tool, args, phrase, reply.Text)
		}
	}
	return reply
}

// path returns the absolute form of a path in the tree.
func (h *harness) path(name string) string { return filepath.Join(h.dir, filepath.FromSlash(name)) }

// write creates a file, or a directory, as another program would.
func (h *harness) write(name, content string) {
	h.t.Helper()
	var err error
	if strings.HasSuffix(name, "/") {
		err = os.MkdirAll(h.path(name), 0o755)
	} else if err = os.MkdirAll(filepath.Dir(h.path(name)), 0o755); err == nil {
		err = os.WriteFile(h.path(name), []byte(content), 0o644)
	}
	if err != nil {
		h.t.Fatal(err)
	}
}

// symlink creates name as a link to target, or skips the test where it cannot.
func (h *harness) symlink(target, name string) {
	h.t.Helper()
	if err := testenv.Symlink(h.t, target, h.path(name)); err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(h.path(name))
	if err != nil {
		h.t.Fatal(err)
	}
	return string(content)
}

func (h *harness) wantFile(name, want string) {
	h.t.Helper()
	if got := h.read(name); got != want {
		h.t.Errorf("%s holds %.500q, want %.500q", name, got, want)
	}
}

// snapshot returns the tree as it is now. A link or special file stands for its type.
func (h *harness) snapshot() files {
	h.t.Helper()
	tree := files{}
	err := fs.WalkDir(os.DirFS(h.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			tree[name+"/"] = ""
		case entry.Type().IsRegular():
			tree[name] = h.read(name)
		default:
			tree[name] = entry.Type().String()
		}
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
	return tree
}

func (h *harness) journal() *history.History { return h.core.NewWriter(nil).Journal }
