package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"fsu/internal/grepflags"
	"fsu/internal/workspace"
	"fsu/scan/index"
	"fsu/scan/print"
)

// buildIndex runs the BuildIndex action.
func buildIndex(s *grepflags.Settings) (status int, err error) {
	cacheDir, err := workspace.CacheDir()
	if err != nil {
		return exitError, err
	}
	sc, err := scope(&s.Filter)
	if err != nil {
		return exitError, err
	}
	// fsu-mcp shares the index, and searches hidden files.
	sc.Rules.Hidden, sc.Rules.SkipGit = true, true
	dirs := s.Args
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, dir := range dirs {
		if err := indexTree(ctx, &index.Cache{Dir: cacheDir}, index.Tree{Dir: dir, Rules: sc.Rules}, s.Print.Quiet); err != nil {
			return exitError, err
		}
	}
	return exitFound, nil
}

func indexTree(ctx context.Context, cache *index.Cache, tree index.Tree, quiet bool) error {
	const clearLine = "\r\x1b[K"
	started := time.Now()
	var progress func(index.Stats)
	if !quiet && isTerminal(os.Stderr) {
		progress = func(s index.Stats) {
			fmt.Fprintf(os.Stderr, clearLine+"indexing: %s files, %s", humanize.Comma(s.Read), humanize.Bytes(uint64(s.ReadBytes)))
		}
	}
	stats, err := cache.Build(ctx, tree, progress)
	if progress != nil {
		fmt.Fprint(os.Stderr, clearLine)
	}
	if err != nil || quiet {
		return err
	}
	_, err = fmt.Printf("%s: %s %s in an index of %s; read %s of them (%s) in %.2f s\n",
		print.AppendEscaped(nil, tree.Dir), humanize.Comma(stats.Files), english.PluralWord(int(stats.Files), "file", ""),
		humanize.Bytes(uint64(stats.Size)),
		humanize.Comma(stats.Read), humanize.Bytes(uint64(stats.ReadBytes)), time.Since(started).Seconds())
	return err
}
