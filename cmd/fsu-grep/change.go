package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/grepflags"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
	"fsu/internal/sys"
	"fsu/internal/workspace"
	"fsu/replace"
	"fsu/scan"
)

// change runs a command line that has one of the flags of grepflags.Change.
func change(s *grepflags.Settings) (status int, err error) {
	if err := s.CheckChange(); err != nil {
		return exitError, err
	}
	if c := s.Change; !c.Diff && !c.Write && !c.Undo {
		return search(s)
	}
	ws, err := workspace.Unconfined()
	if err != nil {
		return exitError, err
	}
	// An interrupt abandons what is staged, or lets a commit that has begun finish.
	ctx, stop := sys.InterruptContext()
	defer stop()
	ctx = journal.WithWaitNotice(ctx, func(notice string) {
		if isTerminal(os.Stderr) && !s.Print.Quiet {
			fmt.Fprintln(os.Stderr) // The progress bar is on this line.
		}
		warn(errors.New(notice))
	})
	if s.Change.Undo {
		return undo(ctx, ws, s)
	}
	r, err := newReplacer(ws, s)
	if err != nil || r == nil {
		return exitNotFound, err
	}
	if s.Change.Diff {
		return r.diff(ctx)
	}
	return r.write(ctx)
}

// useRule makes the job find and show what a change would replace.
func (j *job) useRule() (*replace.Rule, error) {
	opts := replace.Options{Options: j.Pattern.Options(), PreserveCase: j.settings.Change.PreserveCase, Filter: j.Filter}
	rule, err := replace.Compile(j.patterns, *j.settings.Replace, opts)
	if err == nil {
		j.Pattern, j.Replace = rule.Pattern(), rule.Template()
	}
	return rule, err
}

// A recaser shows replacements as --preserve-case would make them.
type recaser struct {
	scan.Sink
	rule *replace.Rule
}

func (r recaser) Line(f *scan.File, l *scan.Line) error {
	r.rule.Recase(l)
	return r.Sink.Line(f, l)
}

// A replacer runs --diff or --write.
type replacer struct {
	core.ReplaceRequest
	ws     *workspace.Workspace
	report *reporter
	quiet  bool
	// output is the file that standard output goes to, if it is one.
	output os.FileInfo
	// protected counts the matching files that belong to git or to fsu.
	protected int64
}

// newReplacer returns nil if nothing can match.
func newReplacer(ws *workspace.Workspace, s *grepflags.Settings) (*replacer, error) {
	job, err := newJob(s)
	if err != nil || job.hopeless {
		return nil, err
	}
	if job.emptyPaths > 0 {
		return nil, errEmptyPath
	}
	for _, root := range job.Scope.Roots {
		if root.Stream != nil {
			return nil, errors.New("standard input cannot be changed: name the files, or . for the working directory")
		}
	}
	r := &replacer{ws: ws, report: &reporter{settings: s}, quiet: s.Print.Quiet}
	if r.Rule, err = job.useRule(); err != nil {
		return nil, err
	}
	r.Search, r.Charset = job.indexes.ForChange(job.Request), job.Charset
	r.Operation, r.Resolve = "fsu-grep --write", r.resolve
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		r.output = info
	}
	return r, nil
}

// resolve leaves out the files of git and of fsu, and the one that output goes to.
func (r *replacer) resolve(name string) (string, error) {
	path, err := r.ws.Resolve(name, workspace.Write)
	if errors.Is(err, workspace.ErrGit) || errors.Is(err, workspace.ErrPrivate) {
		r.protected++
		return "", replace.ErrLeaveOut
	}
	if err == nil && r.output != nil {
		if info, err := os.Lstat(path); err == nil && os.SameFile(info, r.output) {
			return "", replace.ErrLeaveOut
		}
	}
	return path, err
}

// openCore opens the core for a command that works at places, or else in the
// working directory. What it recovers it reports even under --quiet, since nobody
// asked for that change.
func openCore(ws *workspace.Workspace, places []string) (*core.Core, error) {
	if places == nil {
		places = []string{ws.Base()}
	}
	return core.Open(core.Config{Shell: places, NoIndex: true}, func(r journal.Recovery) {
		warn(errors.New(r.Describe("fsu-grep --undo " + r.ID)))
	})
}

func (r *replacer) write(ctx context.Context) (status int, err error) {
	var places []string
	for _, root := range r.Search.Scope.Roots {
		if place, err := workspace.Real(root.Path); err == nil { // The search reports one that is wrong.
			places = append(places, place)
		}
	}
	c, err := openCore(r.ws, places)
	if err != nil {
		return exitError, err
	}
	defer c.Close()
	bar := startProgress(r.quiet, "searching")
	bar.follow(&r.Request)
	r.Staged = func() { bar.setPhase("saving") }
	r.Restart = func() {
		r.protected = 0
		bar.restart("searching")
	}
	result, done, err := c.NewWriter(c.NewReader(ctx, r.ws)).Replace(r.ReplaceRequest)
	bar.stop()
	status, err = r.conclude(result, err)
	if err != nil || r.quiet {
		return status, unchanged(err)
	}
	if status == exitNotFound {
		if result.Unchanged == 0 && r.Rule.ConfinedToLines() {
			warn(errors.New(`nothing to replace within a line; \s and [^x] match a line break only with -U`))
		} else {
			warn(errors.New("nothing to replace"))
		}
		return status, nil
	}
	announce(r.ws, done, fmt.Sprintf("Made %s in %s. To revert: fsu-grep --undo %s\n",
		phrase.Count(result.Replacements, "replacement"), phrase.Count(result.Files, "file"), done.ID))
	return exitFound, nil
}

// conclude tells what a replace left out, and returns its status.
func (r *replacer) conclude(result replace.Result, err error) (int, error) {
	for _, warning := range result.Warnings {
		r.report.problem(warning)
	}
	if _, ok := errors.AsType[*replace.IncompleteError](err); ok {
		next := "Mend that, or leave it out with -g '!GLOB'"
		if errors.Is(err, edit.ErrMixesEncodings) || errors.Is(err, edit.ErrSplitsCharacter) {
			next += ". A run of its own can name a file's encoding, as in -E latin1"
		}
		return exitError, fmt.Errorf("%w\n%s", err, next)
	} else if errors.Is(err, journal.ErrOpenForWriting) {
		return exitError, fmt.Errorf("%w\nStop that program, or leave it out with -g '!GLOB'", err)
	} else if err != nil {
		return exitError, err
	}
	var left []string
	if n := result.Search.Binary; n > 0 {
		left = append(left, phrase.Count(n, "binary file"))
	}
	if r.protected > 0 {
		left = append(left, phrase.Count(r.protected, "file")+" of git's or fsu's own")
	}
	left = append(left, result.Spared.Phrases()...)
	if left != nil && !r.quiet && !r.report.settings.NoMessages {
		warn(fmt.Errorf("left alone: %s", strings.Join(left, ", ")))
	}
	if result.Files == 0 {
		return exitNotFound, nil
	}
	return exitFound, nil
}

func undo(ctx context.Context, ws *workspace.Workspace, s *grepflags.Settings) (status int, err error) {
	c, err := openCore(ws, nil)
	if err != nil {
		return exitError, err
	}
	defer c.Close()
	req := history.UndoRequest{Under: ws.Base(), Force: s.Change.Force}
	if len(s.Args) > 0 {
		req.ID, req.Under = s.Args[0], ""
		if req.ID == "" {
			return exitError, errors.New("--undo was given an empty id")
		}
	}
	bar := startProgress(s.Print.Quiet, "undoing")
	undone, err := c.NewWriter(c.NewReader(ctx, ws)).Undo(req)
	bar.stop()
	if _, ok := errors.AsType[*journal.ConflictError](err); ok {
		err = fmt.Errorf("%w\n--force goes ahead, and backs up those later changes", err)
	} else if next, ok := errors.AsType[*history.NeedsIDError](err); ok {
		err = fmt.Errorf("%w\nTo revert it all the same: fsu-grep --undo %s", err, next.ID)
	} else if errors.Is(err, history.ErrOtherTree) {
		err = fmt.Errorf("%w\n--force reverts it in this one", err)
	}
	if err != nil {
		return exitError, unchanged(err)
	}
	for _, lost := range undone.Lost {
		warn(fmt.Errorf("%s was deleted for good, and cannot come back", ws.Display(lost)))
	}
	for _, path := range undone.Unlinked {
		warn(fmt.Errorf("%s has lost its other hard links, so they may keep the change", ws.Display(path)))
	}
	status = exitFound
	for _, path := range undone.Damaged {
		warn(fmt.Errorf("%s keeps the change, because its backup is damaged", ws.Display(path)))
		status = exitError
	}
	if s.Print.Quiet {
		return status, nil
	}
	what := undone.Entry.ID
	if undone.Entry.Outcome == journal.RolledBack {
		what = "the rollback of " + what
	}
	text := fmt.Sprintf("Reverted %s (%s): %s.", what, undone.Entry.Operation, phrase.Count(len(undone.Changes), "path"))
	if undone.ID != "" {
		text += " To redo: fsu-grep --undo " + undone.ID
	}
	announce(ws, undone.Result, text+"\n")
	return status, nil
}

// announce reports a change that has been made, and stands whatever fails here.
func announce(ws *workspace.Workspace, done journal.Result, text string) {
	if note := done.LinkNote(ws); note != "" {
		warn(errors.New(note))
	}
	for _, leftover := range done.Leftovers {
		warn(fmt.Errorf("could not delete the temporary file %s", leftover))
	}
	if _, err := os.Stdout.WriteString(text); err != nil {
		warn(errors.New(strings.TrimSpace(text)))
	}
}

// unchanged adds to the error of a transaction that no file was changed.
func unchanged(err error) error {
	switch {
	case err == nil || errors.Is(err, journal.ErrIncomplete):
		return err
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted: nothing was changed")
	}
	return fmt.Errorf("%w\nNothing was changed", err)
}
