package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	// lookupsDrawn is enough for the 99th percentile not to be the slowest.
	lookupsDrawn = 200
	// definitionRuns keeps the suite under a minute.
	definitionRuns = 3
	// mostAdded is what definitions and labels may add to a search, at the median.
	mostAdded = 0.15
)

// definitions times the lookup of names from call sites, and what definitions and
// labels add to a search for them.
func (b *bench) definitions() error {
	sources, err := b.mainSources()
	if err != nil {
		return err
	}
	seed := cmp.Or(b.seed, rand.Uint64N(1e9)+1)
	names, err := drawCalledNames(rand.New(rand.NewPCG(seed, 0)), sources, lookupsDrawn, func(string) bool { return true })
	if err != nil {
		return err
	}
	printRow(fmt.Sprintf("%d names, `-seed %d`", len(names), seed), "", "", "", "", true)
	return b.withIndex(func(s *server) error {
		return inOrder(
			func() error { return timeLookups(s, names) },
			func() error { return timeDescribedSearches(s, names[:namesDrawn]) },
		)
	})
}

func timeLookups(s *server, names []string) error {
	var trials []trial
	undefined := map[string]bool{}
	for _, name := range names {
		trials = append(trials, timed(func() error {
			text, err := s.call("read_file", object{"symbol": name})
			if strings.Contains(text, "no definition of") {
				undefined[name] = true
				return nil
			}
			return err
		}))
	}
	took, err := medians(definitionRuns, trials...)
	if err != nil {
		return err
	}
	slices.Sort(took)
	for _, row := range []struct {
		percentile int
		limit      time.Duration
	}{{50, 5 * time.Millisecond}, {90, 50 * time.Millisecond}, {99, 250 * time.Millisecond}} {
		at := took[(len(took)-1)*row.percentile/100]
		printRow(fmt.Sprintf("read_file with symbol, p%d", row.percentile), millis(at), "", "", "under "+millis(row.limit), at < row.limit)
	}
	printRow("names with no definition", fmt.Sprint(len(undefined)), "", "", "", true)
	return nil
}

// timeDescribedSearches compares each search with the same one without definitions and labels.
func timeDescribedSearches(s *server, names []string) error {
	var trials []trial
	for _, described := range []bool{true, false} {
		for _, name := range names {
			args := object{"pattern": name, "include_content": true, "definitions": described}
			trials = append(trials, timed(s.doJSON("search_files", encode(args))))
		}
	}
	took, err := medians(definitionRuns, trials...)
	if err != nil {
		return err
	}
	described, plain := took[:len(names)], took[len(names):]
	var added []float64
	for i := range names {
		added = append(added, float64(described[i])/float64(plain[i])-1)
	}
	printRow("search_files with definitions and labels, median", millis(median(described)), "without "+millis(median(plain)),
		fmt.Sprintf("%+.0f%% time", 100*median(added)), fmt.Sprintf("at most %+.0f%%", 100*mostAdded), median(added) <= mostAdded)
	return nil
}
