package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A reading is one call of a tool, and the other ways to get its answer.
type reading struct {
	tool, args string
	rivals     []rival
}

// A rival is a peer's way to do a reading.
type rival struct {
	// call is a command, or "fs", a tool of the official file server and its arguments.
	call string
	// agrees reports whether our reply gives the answer that the rival printed.
	agrees func(reply, printed string) bool
}

// sameText is a rival whose output the reply must hold, or one end of it if the reply was cut.
func sameText(call string) rival {
	return rival{call, func(reply, printed string) bool {
		printed = strings.TrimSpace(printed)
		n := min(len(printed), len(reply)/2)
		return strings.Contains(reply, printed) || strings.Contains(reply, "Cut; ") &&
			(strings.Contains(reply, printed[:n]) || strings.Contains(reply, printed[len(printed)-n:]))
	}}
}

// sameCount is a rival that prints a match of pattern for each thing that the reply counts.
func sameCount(pattern, call string) rival {
	return rival{call, func(reply, printed string) bool {
		return states(reply, len(regexp.MustCompile("(?m)"+pattern).FindAllStringIndex(printed, -1)))
	}}
}

// sameLines is a rival that prints a line for each thing that the reply counts.
func sameLines(call string) rival {
	return rival{call, func(reply, printed string) bool { return states(reply, strings.Count(printed, "\n")) }}
}

// sameSum is a rival that prints numbers, in the group of pattern, whose sum the reply gives.
func sameSum(pattern, call string) rival {
	return rival{call, func(reply, printed string) bool {
		sum := 0
		for _, m := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(printed, -1) {
			n, _ := strconv.Atoi(m[1]) // the group is digits
			sum += n
		}
		return states(reply, sum)
	}}
}

// sameFacts is a rival in whose output pattern finds things, by its group, that the reply must hold.
func sameFacts(pattern, call string) rival {
	const most = 20 // any reply has room for these
	return rival{call, func(reply, printed string) bool {
		facts := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(printed, most)
		return facts != nil && !slices.ContainsFunc(facts, func(m []string) bool { return !strings.Contains(reply, m[1]) })
	}}
}

// states looks only where totals are, since a page of line numbers and sizes holds many numbers by chance.
func states(reply string, n int) bool {
	const reach = 200
	if len(reply) > 2*reach {
		reply = reply[:reach] + "\n" + reply[len(reply)-reach:]
	}
	return regexp.MustCompile(fmt.Sprintf(`\b%d\b`, n)).MatchString(reply)
}

// commandLine runs line in dir, through a shell only if it needs one.
func commandLine(dir, line string) command {
	if strings.ContainsAny(line, `|;'$`) {
		return shell(dir, line)
	}
	return command{dir, strings.Fields(line)}
}

// A site is a directory to read, with servers that start when a row needs them.
type site struct {
	*bench
	name, dir string
	// flags are those of fsu-mcp, before the directory.
	flags      []string
	ours, peer *server
}

func (b *bench) site(name, dir string, flags ...string) *site {
	return &site{bench: b, name: name, dir: dir, flags: flags}
}

func (s *site) start() (err error) {
	if s.ours != nil {
		return nil
	}
	s.ours, err = s.mcp(slices.Concat([]string{"--tools", "all"}, s.flags, []string{s.dir})...).serveMCP()
	if err == nil && !slices.Contains(s.flags, "--no-index") {
		err = s.ours.awaitIndex()
	}
	return err
}

func (s *site) close() {
	for _, running := range []*server{s.ours, s.peer} {
		if running != nil {
			running.stop()
		}
	}
}

// ask returns a rival's name, a step that gives its answer, and one that only does its work.
func (s *site) ask(call string) (name string, answer func() (string, error), work func() error, err error) {
	name, rest, _ := strings.Cut(call, " ")
	if name != "fs" {
		c := commandLine(s.dir, call)
		return name, c.output, c.run, nil
	}
	if s.peer == nil {
		node, err := s.nodePeers()
		if err != nil {
			return "", nil, nil, err
		}
		if s.peer, err = officialServer(node, s.dir).serveMCP(); err != nil {
			return "", nil, nil, err
		}
	}
	tool, args, _ := strings.Cut(rest, " ")
	return "server-filesystem", func() (string, error) { return s.peer.callJSON(tool, args) }, s.peer.doJSON(tool, args), nil
}

// label names a row, and reports whether -only lets it through.
func (s *site) label(tool, args string) (string, bool) {
	work := fmt.Sprintf("%s: `%s %.110s`", s.name, tool, strings.ReplaceAll(args, `"`, ""))
	return work, s.only.MatchString(work)
}

func (s *site) wants(row reading) bool {
	_, wanted := s.label(row.tool, row.args)
	return wanted
}

// read times the rows, and goes on after one that fails.
func (s *site) read(rows ...reading) error {
	var errs []error
	for _, row := range rows {
		if work, wanted := s.label(row.tool, row.args); wanted {
			if err := inOrder(s.start, func() error { return s.race(work, row) }); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", work, err))
			}
		}
	}
	return errors.Join(errs...)
}

// race prints a row beside the fastest of its rivals.
func (s *site) race(work string, row reading) error {
	start := time.Now()
	reply, err := s.ours.callJSON(row.tool, row.args)
	if err != nil {
		return err
	}
	names, trials := []string{""}, []trial{timed(s.ours.doJSON(row.tool, row.args))}
	round := time.Since(start)
	for _, r := range row.rivals {
		name, answer, do, err := s.ask(r.call)
		if err != nil {
			return err
		}
		start = time.Now()
		printed, err := answer()
		if round += time.Since(start); err != nil {
			return err
		}
		if !r.agrees(reply, printed) {
			return fmt.Errorf("the reply %.300q does not agree with %.300q from %.100q", reply, printed, r.call)
		}
		names, trials = append(names, name), append(trials, timed(do))
	}
	took, err := medians(s.runsOf(round), trials...)
	switch {
	case err != nil:
	case len(took) == 1:
		printRow(work, millis(took[0]), "", "", "", true)
	default:
		best := 1 + slices.Index(took[1:], slices.Min(took[1:]))
		printRatio(work, took[0], names[best], took[best], noSlower)
	}
	return err
}

// runsOf returns how often to repeat a round of trials, so that a row takes
// about 20 ms for each run asked for. A slow round is still run three times.
func (b *bench) runsOf(round time.Duration) int {
	return min(max(b.runs*int(20*time.Millisecond)/int(round), min(b.runs, 3)), quick*b.runs)
}

// readAll times rows at a site of their own.
func (s *site) readAll(rows ...reading) error {
	defer s.close()
	return s.read(rows...)
}

func (b *bench) reads() error {
	goSource, goErr := goSourceTree()
	goFiles, listErr := program(goSource, "rg", "--files", "--null", "--sort", "path", "--type", "go").paths()
	wide, wideErr := b.wideData()
	node, nodeErr := b.nodePeers()
	if err := errors.Join(goErr, listErr, wideErr, nodeErr); err != nil {
		return err
	}
	indexed, scanning := []string{"--read-only"}, []string{"--no-index", "--read-only"}
	modules := filepath.Join(node, "node_modules")
	return errors.Join(
		b.site("Go", goSource, indexed...).readAll(slices.Concat(goReadings(goFiles), goWalks)...),
		b.site("Go, no index", goSource, scanning...).readAll(goWalks...),
		b.site("node_modules", modules, indexed...).readAll(moduleReadings...),
		b.site("node_modules, no index", modules, scanning...).readAll(moduleReadings...),
		b.site("wide", wide, indexed...).readAll(slices.Concat(wideReadings, wideWalks)...),
		b.site("wide, no index", wide, scanning...).readAll(wideWalks...),
		b.bigReads(),
		b.inRepository("200 files", 80, "d1", b.smallRepository),
		b.inRepository("Go's repository", 90_000, "cmd", func() (string, error) { return b.goRepository(goSource) }),
	)
}

func (b *bench) bigReads() error {
	s := b.site("1 GiB", b.data, "--no-index", "--read-only")
	defer s.close()
	rows := fileReadings(b.derived("1GiB.txt"), 5_000_001)
	if !slices.ContainsFunc(rows, s.wants) {
		return nil
	}
	if _, err := b.bigFile(); err != nil {
		return err
	}
	if err := s.read(rows...); err != nil {
		return err
	}
	peak, err := memory(s.ours.cmd.Process.Pid, "VmHWM")
	if err == nil {
		printSize("1 GiB: the server's peak memory", peak, "", memoryLimit)
	}
	return err
}
