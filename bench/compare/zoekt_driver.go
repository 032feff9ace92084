//go:build ignore

// This program is the Zoekt peer of compare, which builds it in a module of its own.
//
//	zoekt index DIR    indexes the files named on standard input, each ended by a NUL
//	zoekt search DIR   answers each line of JSON with a count and the time that it took
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/sourcegraph/zoekt"
	"github.com/sourcegraph/zoekt/index"
	"github.com/sourcegraph/zoekt/query"
	"github.com/sourcegraph/zoekt/search"
)

// pageSize is how many matches search_files shows.
const pageSize = 100

func main() {
	run := map[string]func(dir string) error{"index": build, "search": answer}[os.Args[1]]
	if err := run(os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func build(dir string) error {
	names, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	// By default Zoekt leaves out large files, and those with many trigrams.
	builder, err := index.NewBuilder(index.Options{
		IndexDir: dir, RepositoryDescription: zoekt.Repository{Name: "tree"},
		SizeMax: math.MaxInt32, TrigramMax: math.MaxInt32, DisableCTags: true, Parallelism: min(runtime.NumCPU(), 4),
	})
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		content, err := os.ReadFile(name)
		if err == nil {
			err = builder.AddFile(name, content)
		}
		if err != nil {
			return err
		}
	}
	return builder.Finish()
}

func answer(dir string) error {
	searcher, err := search.NewDirectorySearcher(dir)
	if err != nil {
		return err
	}
	defer searcher.Close()
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct{ Pattern string }
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start := time.Now()
		lines, err := count(searcher, request.Pattern)
		if err == nil {
			err = replies.Encode(map[string]int64{"Lines": int64(lines), "Nanoseconds": int64(time.Since(start))})
		}
		if err != nil {
			return err
		}
	}
}

// count fetches the first page of the lines that match, and returns how many there are in all.
func count(searcher zoekt.Searcher, pattern string) (int, error) {
	q, err := query.Parse("case:yes content:" + pattern)
	if err != nil {
		return 0, err
	}
	result, err := searcher.Search(context.Background(), q, &zoekt.SearchOptions{
		ShardMaxMatchCount: math.MaxInt32, TotalMaxMatchCount: math.MaxInt32, MaxMatchDisplayCount: pageSize,
	})
	if err != nil {
		return 0, err
	}
	return result.MatchCount, nil
}
