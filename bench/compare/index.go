package main

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
)

// rareName is the query that stands for "one ripgrep scan".
const rareName = "tcp_v4_connect"

const idleWindow = 10 * time.Second

func (b *bench) buildIndex() error { return b.grep(b.tree, "--index", b.tree).run() }

func (b *bench) indexedQueries() error {
	if err := b.buildIndex(); err != nil {
		return err
	}
	return b.besideRipgrep(b.tree, b.queries("indexable"), noTarget, 4)
}

func (b *bench) indexCosts() error {
	scan := program(b.tree, "rg", rareName)
	discard := func() error { return os.RemoveAll(b.indexDirectory()) }
	build := func() (time.Duration, error) {
		if err := discard(); err != nil {
			return 0, err
		}
		return timed(b.buildIndex).then(syncDisks)()
	}
	if err := scan.run(); err != nil {
		return err
	}
	took, err := medians(b.runs, build, timed(scan.run))
	if err != nil {
		return err
	}
	printRatio("first build", took[0], "5 rg scans", 5*took[1], 1)
	if err := inOrder(b.indexSize, func() error { return b.withIndex(b.residentCosts) }); err != nil {
		return err
	}
	_, err = race{"restart to the first indexed answer", "rg", b.restart, timed(scan.run), 2}.run(b.runs)
	return err
}

func (b *bench) restart() (took time.Duration, err error) {
	start := time.Now()
	// The stored index serves at once, with a sweep, before it is reported ready.
	err = b.mcp("--read-only", b.tree).withMCP(func(s *server) error {
		err := s.do("search_files", searchArgs(b.tree, query{pattern: rareName}))()
		took = time.Since(start)
		return err
	})
	return took, err
}

func (b *bench) indexSize() error {
	sizeOf := func(list command) (uint64, error) {
		paths, err := list.paths()
		if err != nil {
			return 0, err
		}
		return totalSize(list.dir, paths)
	}
	text, err := sizeOf(b.ripgrepLikeServer("--files", "--null"))
	if err != nil {
		return err
	}
	index, err := sizeOf(program(b.indexDirectory(), "rg", "--files", "--null", "-uu"))
	if err == nil {
		printSize("size on disk", index, "the text "+humanize.Bytes(text), text/10)
	}
	return err
}

// residentCosts measures a server that has answered every indexable query.
func (b *bench) residentCosts(s *server) error {
	for _, q := range b.queries("indexable") {
		if err := s.do("search_files", searchArgs(b.tree, q))(); err != nil {
			return err
		}
	}
	pid := s.cmd.Process.Pid
	resident, err := memory(pid, "VmRSS")
	if err != nil {
		return err
	}
	printSize("the server's resident memory", resident, "", 250*humanize.MByte)
	before, err := cpuTime(pid)
	if err != nil {
		return err
	}
	time.Sleep(idleWindow)
	after, err := cpuTime(pid)
	if err == nil {
		percent := 100 * float64(after-before) / float64(idleWindow)
		printRow(fmt.Sprint("processor use over an idle ", idleWindow), fmt.Sprintf("%.1f%%", percent), "", "", "under 1%", percent < 1)
	}
	return err
}
