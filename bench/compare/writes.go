package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/charlievieth/fastwalk"
	"github.com/dustin/go-humanize"
)

// A toolCall is a request to an MCP server. An argument that is lastID stands
// for the backup or trash id in the latest reply that had one.
type toolCall struct {
	tool string
	args object
}

const lastID = "(the last id)"

var idInReply = regexp.MustCompile(`(sd-)?\d{8}-\d{6}-[0-9a-f]{16}`)

// A fileChange is a row of the writes suite. Its scripts run in the directory
// that the servers change, and find the inputs in $1.
type fileChange struct {
	work  string
	setup string
	ours  toolCall
	// peer makes the same change, and is followed by sync with the operands synced.
	peer, peerName, synced string
	// node, if set, is the same call to the official server. It is synced likewise.
	node toolCall
	// back returns the directory to how setup left it. It defaults to setup.
	back string
	// undo, if set, does that on fsu's side, and is timed against back.
	undo toolCall
	// past is called once, and history before each run of ours. Neither is timed.
	past, history []toolCall
	// reply is part of what ours must answer.
	reply string
}

// A row is repeated for rowTime for each run that is asked for. One that takes
// seconds runs once for every slowRuns, which keeps the suite short.
const (
	rowTime  = 50 * time.Millisecond
	slowRuns = 5
)

// A stage is where the rows of the writes suite are played.
type stage struct {
	*bench
	dir, inputs string
	node        *server
	lastID      string
}

func (b *bench) writes() error {
	inputs, err := b.writesInputs()
	if err != nil {
		return err
	}
	rows, err := fileChanges(inputs)
	if err != nil {
		return err
	}
	st := &stage{bench: b, dir: filepath.Join(b.scratch, "work"), inputs: inputs}
	node, err := b.nodePeers()
	if err := errors.Join(err, os.Mkdir(st.dir, 0o755)); err != nil {
		return err
	}
	return officialServer(node, st.dir).withMCP(func(node *server) (errs error) {
		st.node = node
		for _, row := range rows {
			if !b.only.MatchString(row.work) {
				continue
			}
			if err := st.play(row); err != nil {
				errs = errors.Join(errs, fmt.Errorf("%s: %w", row.work, err))
			}
		}
		return errs
	})
}

// script returns a step that runs text, in which "aside PATH" stands in for rm.
// On ext4, creating files just after deleting as many is several times slower.
func (st *stage) script(text string) func() error {
	const aside = `aside() { mv "$1" "$(mktemp -d ../aside-XXXXXX)"; }; `
	return shell(st.dir, aside+text, st.inputs).run
}

// send encodes the arguments before the step that it returns, as a peer's input is made before it runs.
func (st *stage) send(s *server, c toolCall, want string) func() error {
	encoded := encode(c.args)
	return func() error {
		args := encoded
		for name, value := range c.args {
			if id := st.lastID; value == any(lastID) {
				if name == "backup_id" {
					id = strings.TrimPrefix(id, "sd-")
				}
				args = strings.Replace(encoded, lastID, id, 1)
			}
		}
		text, err := s.callJSON(c.tool, args)
		if id := idInReply.FindString(text[:min(len(text), 500)]); id != "" {
			st.lastID = id
		}
		if err == nil && !strings.Contains(text, want) {
			err = fmt.Errorf("%s replied %.200q, without %q", c.tool, text, want)
		}
		return err
	}
}

// play gives a row an empty directory, store and server of its own.
func (st *stage) play(row fileChange) error {
	const clear = `for d in work state; do [ ! -e $d ] || mv $d "$(mktemp -d aside-XXXXXX)"; done; mkdir work`
	goSource, err := goSourceTree()
	if err != nil {
		return err
	}
	if err := inOrder(shell(st.scratch, clear).run, st.script(row.setup), syncDisks); err != nil {
		return err
	}
	return st.mcp("--no-index", "--tools", "all", "--read-only", st.data, "--read-only", goSource, st.dir).withMCP(func(s *server) error {
		for _, c := range row.past {
			if err := st.send(s, c, "")(); err != nil {
				return err
			}
		}
		t := &tally{samples: map[string][]time.Duration{}, dir: st.dir}
		sides := st.sides(row, s, t)
		// The first peer's first run says what every other must leave on disk.
		for run, start := 0, time.Now(); run*slowRuns < st.runs || time.Since(start) < time.Duration(st.runs)*rowTime; run++ {
			for i := range sides {
				if err := inOrder(sides[(run+i)%len(sides)]...); err != nil {
					return err
				}
			}
		}
		peak, err := memory(s.cmd.Process.Pid, "VmHWM")
		t.print(row, peak)
		return err
	})
}

// sides returns the steps of one run by each contestant.
func (st *stage) sides(row fileChange, s *server, t *tally) [][]func() error {
	if row.back == "" {
		row.back = row.setup
	}
	back, sync := st.script(row.back), func() error { return nil }
	if row.synced != "" {
		sync = program(st.dir, "sync", strings.Fields(row.synced)...).run
	}
	var ours []func() error
	for _, c := range row.history {
		ours = append(ours, st.send(s, c, ""))
	}
	ours = append(ours, t.time("ours", st.send(s, row.ours, row.reply)), t.check(&t.after))
	peer := []func() error{t.time("peer", st.script(row.peer)), t.time("peer sync", sync), t.check(&t.after)}
	if row.undo.tool == "" {
		ours, peer = append(ours, back, syncDisks), append(peer, back, syncDisks)
	} else {
		ours = append(ours, syncDisks, t.time("undo", st.send(s, row.undo, "")), t.check(&t.before), syncDisks)
		peer = append(peer, t.time("back", back), t.time("back sync", sync), t.check(&t.before), syncDisks)
	}
	if row.node.tool == "" {
		return [][]func() error{peer, ours}
	}
	node := []func() error{t.time("node", st.send(st.node, row.node, "")), t.time("node sync", sync), t.check(&t.after), back, syncDisks}
	return [][]func() error{peer, ours, node}
}

// A tally holds the times of a row's steps, and what the directory should hold.
type tally struct {
	samples       map[string][]time.Duration
	dir           string
	before, after uint64
}

func (t *tally) time(name string, step func() error) func() error {
	return func() error {
		took, err := timed(step)()
		t.samples[name] = append(t.samples[name], took)
		return err
	}
}

// check returns a step that compares the directory with *want, or else sets that.
func (t *tally) check(want *uint64) func() error {
	return func() error {
		got, err := digestTree(t.dir)
		if *want == 0 {
			*want = got
		}
		if err == nil && got != *want {
			err = errors.New("the two sides left different files")
		}
		return err
	}
}

// digestTree sums up the names, types and contents in dir.
func digestTree(dir string) (uint64, error) {
	var sum atomic.Uint64
	err := fastwalk.Walk(&fastwalk.Config{}, dir, func(path string, d fs.DirEntry, err error) error {
		var data []byte
		if err == nil && d.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		if err == nil {
			sum.Add(xxhash.Sum64(fmt.Append(nil, path, d.Type(), xxhash.Sum64(data))))
		}
		return err
	})
	return sum.Load(), err
}

func (t *tally) print(row fileChange, peak uint64) {
	line := func(work, ours, peer, peerName string) {
		if t.samples[peer] == nil {
			return
		}
		took := median(t.samples[peer])
		if row.synced != "" {
			peerName = fmt.Sprintf("%s (%s); sync", peerName, millis(took))
			took += median(t.samples[peer+" sync"])
		}
		printRatio(work, median(t.samples[ours]), peerName, took, noSlower)
	}
	work := row.work
	if peak > 100*humanize.MByte {
		work += " [" + humanize.Bytes(peak) + "]"
	}
	line(work, "ours", "peer", row.peerName)
	line("the same", "ours", "node", "server-filesystem")
	line(fmt.Sprintf("`%v` of that", row.undo.args["action"]), "undo", "back", "the reverse")
}
