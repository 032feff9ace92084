package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

// memoryLimit is the most that a scan or a read may hold.
const memoryLimit = 100 * humanize.MByte

// quick multiplies the runs of operations that take a few milliseconds.
const quick = 40

// raceQueries runs one race for each query and prints the geometric mean. A
// query that fails does not stop the others, but leaves no mean to print.
func raceQueries(queries []query, mean target, run func(query) (float64, error)) error {
	var ratios []float64
	var errs []error
	for _, q := range queries {
		if ratio, err := run(q); err != nil {
			errs = append(errs, err)
		} else {
			ratios = append(ratios, ratio)
		}
	}
	if len(errs) == 0 && len(ratios) > 0 {
		printSummary(fmt.Sprintf("geometric mean of %d", len(ratios)), geometricMean(ratios), mean)
	}
	return errors.Join(errs...)
}

// besideRipgrep races fsu-grep and rg on the same arguments.
func (b *bench) besideRipgrep(dir string, queries []query, each, mean target, paths ...string) error {
	return raceQueries(queries, mean, func(q query) (float64, error) {
		args := append(q.args(), paths...)
		return raceCommands(q.String(), b.grep(dir, args...), program(dir, "rg", args...), each, b.runs)
	})
}

func (b *bench) linuxQueries() error {
	return b.besideRipgrep(b.tree, b.queries("indexable", "broad"), noSlower, 1.4)
}

func (b *bench) untunedQueries() error {
	tree, err := goSourceTree()
	if err != nil {
		return err
	}
	return b.besideRipgrep(tree, b.queries("untuned"), noSlower, noTarget)
}

func (b *bench) listFiles() error {
	_, err := raceCommands("`--files`", b.grep(b.tree, "--files"), program(b.tree, "rg", "--files"), 2, 3*b.runs)
	return err
}

func (b *bench) bigFileQueries() error {
	path, err := b.bigFile()
	if err != nil {
		return err
	}
	return b.besideRipgrep(b.scratch, b.queries("bigfile"), noSlower, 1.5, path)
}

func (b *bench) smallDirectory() error {
	dir, err := b.writeFiles("small", 10, func(i int) (string, string) {
		return fmt.Sprintf("file%d.c", i), numberedLines(200)
	})
	if err != nil {
		return err
	}
	queries := []query{{pattern: "value_00042"}, {[]string{"-i"}, "offset_00042"}, {pattern: `\w+_00042\b`}}
	return raceQueries(queries, noTarget, func(q query) (float64, error) {
		return raceCommands(q.String(), b.grep(dir, q.args()...), program(dir, "rg", q.args()...), noSlower, quick*b.runs)
	})
}

func (b *bench) scanMemory() error {
	for _, c := range []struct {
		work, pattern string
		stall         time.Duration
	}{
		{"`copy_from_user`", "copy_from_user", 0},
		{"`return`", "return", 0},
		{"`e`, with a reader that stalls for 3 s", "e", 3 * time.Second},
	} {
		ours, err := b.grep(b.tree, c.pattern).peakMemory(c.stall)
		if err != nil {
			return err
		}
		peer, err := program(b.tree, "rg", c.pattern).peakMemory(c.stall)
		if err != nil {
			return err
		}
		printSize(c.work, ours, "rg "+humanize.Bytes(peer), memoryLimit)
	}
	return nil
}

func (b *bench) baseline() error {
	const pattern = "copy_from_user"
	peer := program(b.tree, filepath.Join(b.bin, "baseline"), pattern)
	_, err := raceCommands("`"+pattern+"`", b.grep(b.tree, pattern), peer, noTarget, min(b.runs, 3))
	return err
}
