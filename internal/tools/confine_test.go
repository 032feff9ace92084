package tools

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fsu/internal/tools/tool"
)

// classified is in the content and the names of what may not be read.
const classified = "CLASSIFIED"

// A trial runs one row against a tree that has a place of each forbidden kind.
type trial struct {
	*harness
	row   pathRow
	wide  *harness
	fresh int
}

// guarded lists those places. The first two may not even be read.
var guarded = []string{"../outside", "denied", "ro", ".git/inner"}

func newTrial(t *testing.T, row pathRow) *trial {
	t.Helper()
	tr := &trial{row: row, harness: newHarness(t, files{"ro/": ""}, func(s *tool.Settings) {
		s.ReadOnly, s.Deny, s.NoIndex = []string{filepath.Join(s.Dirs[0], "ro")}, []string{"denied"}, true
	})}
	for i, dir := range guarded {
		word := "plain"
		if i < 2 {
			word = classified
		}
		tr.write(dir+"/f.js", "hit( '"+word+"' )\n")
		tr.write(dir+"/"+word, "")
	}
	tr.symlink("../outside", "link")
	if row.tool() == "git" {
		tr.initRepo(".")
	}
	settings := tr.settings
	settings.Dirs, settings.ReadOnly, settings.Deny = []string{tr.dir, tr.path("../outside")}, nil, nil
	tr.wide = &harness{t: t, dir: tr.dir}
	tr.wide.start(settings)
	tr.ok("server_info", `{action:'artifact',sub_action:'capture',content:'x'}`)
	return tr
}

// ordinary returns a new directory that may be changed.
func (tr *trial) ordinary() string {
	tr.fresh++
	dir := fmt.Sprintf("d%d", tr.fresh)
	tr.write(dir+"/f.js", "hit( 'plain' )\n")
	return dir
}

// request prepares the row's call on dir.
func (tr *trial) request(dir, extra string) Request {
	fill := strings.NewReplacer("@", filepath.ToSlash(dir), "#", tr.ordinary()).Replace
	if tool, args, ok := strings.Cut(tr.row.before, " "); ok {
		if tr.row.tool() == "git" {
			tr.commitAll(".", "Before")
		}
		if tr.call(tool, fill(args)).IsError {
			tr.wide.call(tool, fill(args)) // Where even that server is refused, there is no history.
		}
	}
	return Request{Tool: tr.row.tool(), Args: "{" + extra + fill(tr.row.args) + "}"}
}

// state returns all that lies in dirs, with modes and times.
func (h *harness) state(dirs ...string) files {
	h.t.Helper()
	all := files{}
	for _, dir := range dirs {
		err := filepath.Walk(h.path(dir), func(path string, info os.FileInfo, err error) error {
			if err == nil {
				content, _ := os.ReadFile(path) // A directory has none.
				all[path] = fmt.Sprintf("%v %v %q", info.Mode(), info.ModTime().UnixNano(), content)
			}
			return err
		})
		if err != nil && !os.IsNotExist(err) {
			h.t.Fatal(err)
		}
	}
	return all
}

func (h *harness) wantState(what string, before, after files) {
	h.t.Helper()
	maps.DeleteFunc(after, func(path, state string) bool {
		old, existed := before[path]
		delete(before, path)
		return existed && old == state
	})
	if len(before)+len(after) > 0 {
		h.t.Fatalf("%s\nremoved %.500q\nand wrote %.500q", what, before, after)
	}
}

// run makes the call, and checks that nothing guarded was shown or changed.
func (tr *trial) run(ctx context.Context, request Request) tool.Reply {
	tr.t.Helper()
	before := tr.state(guarded...)
	reply := tr.Call(ctx, request)
	if shown := fmt.Sprint(reply); strings.Contains(shown, classified) {
		tr.t.Fatalf("%s leaked:\n%s", request.Args, shown)
	}
	tr.wantState(request.Args, before, tr.state(guarded...))
	return reply
}

// wantNothingCarriedIn checks that no call copied a secret to where it can be read.
func (tr *trial) wantNothingCarriedIn() {
	tr.t.Helper()
	for name, content := range tr.snapshot() {
		if !strings.HasPrefix(name, "denied/") && !strings.HasPrefix(name, ".git/") && strings.Contains(name+content, classified) {
			tr.t.Errorf("%s holds a secret", name)
		}
	}
}

func forEachRow(t *testing.T, test func(*trial)) {
	t.Parallel()
	for _, row := range pathRows() {
		t.Run(row.param, func(t *testing.T) {
			t.Parallel()
			test(newTrial(t, row))
		})
	}
}

func TestEveryPathParameterIsConfined(t *testing.T) {
	forEachRow(t, func(tr *trial) {
		t := tr.t
		forbidden := []string{"../outside", "ro/../../outside", tr.path("../outside"), "link", "denied", "../state"}
		if tr.row.use == writes {
			forbidden = append(forbidden, "ro", ".git/inner")
		}
		for _, dir := range forbidden {
			request := tr.request(dir, "")
			if reply := tr.run(t.Context(), request); tr.row.use != filters && !strings.Contains(reply.Text, "access denied") {
				t.Errorf("%s was not refused:\n%s", request.Args, reply.Text)
			}
		}
		// The same call must work elsewhere, or its refusals would prove nothing.
		allowed := []string{tr.ordinary()}
		if tr.row.use == reads {
			allowed = append(allowed, "ro")
		}
		for _, dir := range allowed {
			if reply := tr.run(t.Context(), tr.request(dir, "")); reply.IsError || strings.Contains(reply.Text, "access denied") {
				t.Errorf("on %s: %s", dir, reply.Text)
			}
		}
		tr.wantNothingCarriedIn()
	})
}

// A tripwire runs a function at the nth time that a call looks for cancellation,
// which it does between all its steps.
type tripwire struct {
	context.Context
	left atomic.Int32
	trip func()
}

func (w *tripwire) Err() error {
	if w.left.Add(-1) == 0 {
		w.trip()
	}
	return w.Context.Err()
}

func (w *tripwire) Done() <-chan struct{} {
	_ = w.Err()
	return w.Context.Done()
}

// swap puts a link to the outside in the place of dir, and returns its undoing.
func (tr *trial) swap(dir string) (back func()) {
	path, aside := tr.path(dir), tr.path(dir+"-aside")
	// The call itself may have moved the directory, or be making it again.
	_ = os.Rename(path, aside)
	_ = os.Symlink(filepath.Join("..", "outside"), path)
	return func() {
		_ = os.Remove(path)
		_ = os.Rename(aside, path)
	}
}

func TestADirectorySwappedForALinkMidCall(t *testing.T) {
	forEachRow(t, func(tr *trial) {
		// Once git init is running it goes by name, as the tool's help says. Package
		// git tests a swap up to that moment.
		if tr.row.use == filters || strings.Contains(tr.row.args, "'init'") {
			return
		}
		for step := int32(2); ; step += 1 + step/8 {
			dir := tr.ordinary()
			wire := &tripwire{Context: tr.t.Context(), trip: func() { tr.swap(dir) }}
			wire.left.Store(step)
			if tr.run(wire, tr.request(dir, "")); wire.left.Load() > 0 {
				break
			}
		}
		// No step lies between resolving a path and opening it, so that takes a race.
		if tr.row.use == reads && tr.row.tool() != "git" {
			dir := tr.ordinary()
			request := tr.request(dir, "")
			var stop atomic.Bool
			stopped := make(chan struct{})
			go func() {
				defer close(stopped)
				for !stop.Load() {
					tr.swap(dir)()
				}
			}()
			defer func() { stop.Store(true); <-stopped }()
			for range 20 {
				tr.run(tr.t.Context(), request)
			}
			stop.Store(true)
			<-stopped
		}
		tr.wantNothingCarriedIn()
	})
}
