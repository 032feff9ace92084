package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

// copies is how many times as large the tree of the scale suite is.
const copies = 10

// copyTree makes $2 one repository that holds $3 copies of $1.
const copyTree = `
git init -q "$2"
for i in $(seq 0 $(($3 - 1))); do cp -a "$1" "$2/$i"; rm -rf "$2/$i/.git"; done
sync`

// enlarged returns b with copies of its tree in place of the tree.
func (b *bench) enlarged() (_ *bench, err error) {
	large := *b
	large.tree, err = b.cached(b.derived("tenfold"), func(path string) error {
		return shell("", copyTree, b.tree, path, fmt.Sprint(copies)).run()
	})
	return &large, err
}

// A cost is a time or an amount of memory that may grow with the tree, but no faster.
type cost struct {
	work   string
	amount float64
	shown  string
}

func timeCost(work string, took time.Duration) cost { return cost{work, took.Seconds(), millis(took)} }

func sizeCost(work string, size uint64) cost { return cost{work, float64(size), humanize.Bytes(size)} }

func (b *bench) scale() error {
	large, err := b.enlarged()
	if err != nil {
		return err
	}
	for _, measure := range []func(*bench) ([]cost, error){(*bench).scanCosts, (*bench).buildCosts, (*bench).serverCosts} {
		before, err := measure(b)
		if err != nil {
			return err
		}
		after, err := measure(large)
		if err != nil {
			return err
		}
		for i, c := range after {
			growth := c.amount / before[i].amount
			goal := fmt.Sprintf("at most %d×", copies)
			if c.work == peerCost {
				goal = ""
			}
			printRow(c.work, c.shown, "one copy "+before[i].shown, fmt.Sprintf("grows %.1f×", growth), goal, growth <= copies)
		}
	}
	return large.randomIdentifiers()
}

// peerCost names the rows whose growth shows whether the tree fits in the page cache.
const peerCost = "the same by ripgrep"

func (b *bench) scanCosts() (costs []cost, err error) {
	for _, args := range [][]string{{"--files"}, {rareName}, {"return"}} {
		ours, peer := b.grep(b.tree, args...), program(b.tree, "rg", args...)
		if err := sameAnswer(ours, peer); err != nil {
			return nil, err
		}
		took, err := medians(b.runs, timed(ours.run), timed(peer.run))
		if err != nil {
			return nil, err
		}
		costs = append(costs, timeCost("`"+args[0]+"`", took[0]), timeCost(peerCost, took[1]))
	}
	peak, err := b.grep(b.tree, "return").peakMemory(0)
	return append(costs, sizeCost("peak memory of a scan", peak)), err
}

func (b *bench) buildCosts() ([]cost, error) {
	start := time.Now()
	peak, err := b.grep(b.tree, "--index", b.tree).peakMemory(0)
	built := time.Since(start)
	search := b.grep(b.tree, rareName)
	if err = errors.Join(err, syncDisks(), sameAnswer(search, program(b.tree, "rg", rareName))); err != nil {
		return nil, err
	}
	took, err := medians(b.runs, timed(search.run), b.restart)
	if err != nil {
		return nil, err
	}
	return []cost{
		timeCost("first build of the index", built), sizeCost("its peak memory", peak),
		timeCost("`fsu-grep` with the index", took[0]), timeCost("restart to the first indexed answer", took[1]),
	}, nil
}

func (b *bench) serverCosts() (costs []cost, err error) {
	err = b.withIndex(func(s *server) error {
		filtered := searchArgs(b.tree, query{pattern: rareName})
		filtered["file_types"] = ".c"
		for _, search := range []struct {
			work string
			args object
			peer []string
		}{
			{"`search_files` for `" + rareName + "`", searchArgs(b.tree, query{pattern: rareName}), []string{rareName}},
			{"the same in `.c` files", filtered, []string{"--glob", "*.c", rareName}},
			{"`search_files` for `" + oldName + "`", searchArgs(b.tree, query{pattern: oldName}), []string{oldName}},
			{"`search_files` by name", object{"pattern": "tcp_ipv4*", "include_content": false}, []string{"--files", "--glob", "tcp_ipv4*"}},
		} {
			ours, err := s.search(search.args, b.ripgrepLikeServer(search.peer...))
			if err != nil {
				return err
			}
			took, err := medians(3*b.runs, ours)
			if err != nil {
				return err
			}
			costs = append(costs, timeCost(search.work, took[0]))
		}
		for _, field := range []struct{ work, name string }{{"the server's resident memory", "VmRSS"}, {"the same less mapped files", "RssAnon"}} {
			size, err := memory(s.cmd.Process.Pid, field.name)
			if err != nil {
				return err
			}
			costs = append(costs, sizeCost(field.work, size))
		}
		return nil
	})
	return costs, err
}

// largeReplaceLimit is the memory that a replace in 50,000 files may take.
const largeReplaceLimit = 500 * humanize.MByte

// largeReplace rewrites a name that is in 58,590 files of ten Linux trees. The
// tree is moved aside meanwhile, so that a failed run leaves no changed copy.
func (b *bench) largeReplace() error {
	const from, to = "mutex_lock", "take_the_mutex"
	large, err := b.enlarged()
	if err != nil {
		return err
	}
	dir := filepath.Join(b.scratch, "tree")
	if err := os.Rename(large.tree, dir); err != nil {
		return err
	}
	r, err := planRewrite(dir, from, to)
	if err != nil {
		return err
	}
	report := func(work string, start time.Time, peak uint64, aside string) {
		printSize(fmt.Sprintf("%s, %s (%s)", work, r, millis(time.Since(start))), peak, aside, largeReplaceLimit)
	}
	byGrep := func(work string, args ...string) func() error {
		return func() error {
			start := time.Now()
			peak, err := b.grep(dir, append(args, work)...).peakMemory(0)
			if err == nil {
				report("`"+work+"`", start, peak, "")
			}
			return err
		}
	}
	byServer := func(s *server) error {
		if err := s.awaitIndex(); err != nil {
			return err
		}
		time.Sleep(time.Second) // for it to free what the build left
		// Mapped files are left out, since the index is in the system's page cache.
		pid := s.cmd.Process.Pid
		rest, err := memory(pid, "RssAnon")
		if err != nil {
			return err
		}
		call := func(tool string, args object) func() error {
			return func() error {
				start := time.Now()
				peak, err := peakDuring(pid, "RssAnon", s.do(tool, args))
				if err == nil {
					report("`"+tool+"`", start, max(peak, rest)-rest, "beyond the "+humanize.Bytes(rest)+" of an indexed server")
				}
				return err
			}
		}
		return inOrder(
			call("project_replace", object{"find": from, "replace": to, "force": true}), r.holds(r.after),
			call("backup", object{"action": "undo_last"}), r.holds(r.before))
	}
	return inOrder(
		byGrep("--write", from, "-r", to), r.holds(r.after),
		byGrep("--undo"), r.holds(r.before),
		func() error { return b.mcp(dir).withMCP(byServer) },
		func() error { return os.Rename(dir, large.tree) },
	)
}
