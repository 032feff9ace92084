package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"fsu/internal/grepflags"
	"fsu/replace"
	"fsu/scan"
	"fsu/scan/print"
)

var errEmptyPath = errors.New("an empty argument is not a path")

var errNothingSearched = errors.New("no files were searched, so a glob, a type or an ignore rule " +
	"may have left out more than you meant; -uu lifts the rules, and --debug names what they skip")

// search runs the Search and ListFiles actions.
func search(s *grepflags.Settings) (status int, err error) {
	started := time.Now()
	job, err := newJob(s)
	if err != nil {
		return exitError, err
	}
	if job.hopeless {
		return exitNotFound, nil
	}
	var rule *replace.Rule
	if s.Change.PreserveCase && job.Pattern != nil {
		if rule, err = job.useRule(); err != nil {
			return exitError, err
		}
	}
	report := &reporter{settings: s}
	if s.Debug {
		job.describe(report)
	}
	if job.emptyPaths > 0 {
		report.problem(errEmptyPath)
	}
	cfg := printConfig(s, job)
	cfg.OnProblem = report.problem
	widenPipes()
	printer := print.New(os.Stdout, cfg, &job.Options)

	sink := withoutOwnOutput(printer, s.Filter.Follow)
	if rule != nil {
		sink = recaser{sink, rule}
	}
	sum, err := job.run(context.Background(), sink)
	if err != nil {
		_ = printer.Flush() // err says more than a second failure would
		return exitError, err
	}
	if err := printer.Finish(sum, time.Since(started)); err != nil {
		return exitError, err
	}
	report.debugf("%d files in scope, %d of them binary; %d files and directories left out by ignore rules",
		sum.Files, sum.Binary, sum.Ignored)
	report.unknownLanguages(sum)
	if sum.Files == 0 && job.implicitRoot && s.Action == grepflags.Search && !printer.Found() {
		report.problem(errNothingSearched)
	}
	return report.status(printer.Found()), nil
}

// run searches the files in the order that the user asked for.
func (j *job) run(ctx context.Context, sink scan.Sink) (scan.Summary, error) {
	s := j.settings
	key := s.Sort
	if key == "" && j.Define != "" {
		key = byRank
	}
	if key == "" || key == "path" && !s.Reverse {
		return j.indexes.Search(ctx, j.Request, sink)
	}
	return j.searchSorted(ctx, sink, key)
}

// describe tells what the search will do, and has it tell what it leaves out.
func (j *job) describe(r *reporter) {
	j.Scope.OnSkip = func(path, why string) { r.debugf("skipping %s: %s", path, why) }
	if path := j.settings.ConfigPath; path != "" {
		r.debugf("read flags from %s", path)
	}
	if j.Pattern != nil {
		r.debugf("patterns %q with %+v", j.patterns, j.Pattern.Options())
	}
	for _, root := range j.Scope.Roots {
		r.debugf("searching %s", cmp.Or(root.Path, "the working directory"))
	}
}
