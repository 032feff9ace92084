package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"fsu/match"
	"fsu/replace"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// A lineCounter is a sink that counts the selected lines.
type lineCounter struct{ lines int }

func (c *lineCounter) Line(*scan.File, *scan.Line) error { c.lines++; return nil }
func (c *lineCounter) File(*scan.File) error             { return nil }
func (c *lineCounter) Problem(err error) error           { return err }
func (c *lineCounter) Flush() error                      { return nil }

func (l *library) searching() {
	root, in := l.goSource, "` in Go's source"
	scope := walk.Scope{Roots: []walk.Root{{Path: root}}}
	rg := func(args ...string) int { return must(program(root, "rg", append(args, ".")...).answer()).lines }
	for _, expr := range []string{`ErrBufferFull`, `(\w+)\.Errorf\(`} {
		l.raceCalls("scan: search for `"+expr+in, "rg", func() int {
			var sink lineCounter
			request := scan.Request{Pattern: must(match.Compile([]string{expr}, match.Options{})), Scope: scope}
			must(scan.Search(context.Background(), request, &sink))
			return sink.lines
		}, func() int { return rg(expr) })
		l.raceCalls("replace: preview `"+expr+in, "rg -r", func() int {
			request := replace.Request{Rule: must(replace.Compile([]string{expr}, "<$0>", replace.Options{})), Search: scan.Request{Scope: scope}}
			return int(must(replace.Preview(context.Background(), request)).Replacements)
		}, func() int { return rg("-o", "-r", "<$0>", expr) })
	}
}

func (l *library) ignoring() {
	const count = 5000
	work := fmt.Sprintf("ignore: load %s rules and judge 1,000 paths", humanize.Comma(count))
	repo, paths := filepath.Join(l.scratch, strconv.Itoa(count)), make([]string, 1000)
	for i := range paths {
		paths[i] = l.words[i/20] + "/" + l.words[i*7] + []string{"", ".go", ".o", "-1.tmp"}[i%4]
	}
	rules := formatEach(l.words[:count], "%s", "*.%s", "/%s/", "**/%s/*.o", "%s*.tmp", "!%s.go", "%s-[0-9]*")
	l.errs = append(l.errs, writeFile(filepath.Join(repo, ".gitignore"), rules),
		writeFile(filepath.Join(repo, "paths"), formatEach(paths, "%s")), program(repo, "git", "init", "-q").run())
	l.raceCalls(work, "git check-ignore", func() []string { return ignored(repo, paths) },
		func() []string {
			return strings.Fields(must(shell(repo, "exec git check-ignore --stdin <paths").output()))
		})
}

// ignored returns those of paths, each a directory and a file, that repo ignores.
func ignored(repo string, paths []string) (out []string) {
	top, _ := must(ignore.New(ignore.Config{})).Start(repo)
	top.Load(ignore.MarkerOf(".git")|ignore.MarkerOf(".gitignore"), func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(repo, name)) })
	for _, path := range paths {
		dir, name, _ := strings.Cut(path, "/")
		if top.Decide(dir, true) == ignore.Ignored || top.Child(dir).Decide(name, false) == ignore.Ignored {
			out = append(out, path)
		}
	}
	return out
}
