package replace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/match/code"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// A runner is the sink of the search. It hands each matching file to a worker,
// which measures and stages it, then waits its turn to add it to the totals.
type runner struct {
	req  *Request
	tx   Transaction // nil in a preview
	ctx  context.Context
	stop context.CancelCauseFunc
	jobs chan job
	// cannotCommit is set once nothing can be committed, which makes staging pointless.
	cannotCommit atomic.Bool

	// Only the sink uses these.
	seen     map[sys.FileID]string // the last name under which each file was taken
	detached map[string]bool       // earlier names, which got a copy of their own
	previous chan struct{}
	warnings []error
	guard    Guard
	// namedWorktrees holds the tops of the linked work trees that the roots lie in.
	namedWorktrees map[string]bool

	// Only the worker whose turn it is uses these.
	result     Result
	plan       *edit.Hasher
	incomplete IncompleteError
}

// A job is an open file, or a problem to report in its place.
type job struct {
	path    string
	file    *os.File
	size    int64
	lang    *code.Language
	problem error
	// turn is closed when the job before is done.
	turn, done chan struct{}
}

func run(ctx context.Context, req *Request, tx Transaction) (Result, error) {
	search, err := req.search()
	if err != nil {
		return Result{}, err
	}
	workers := sys.Workers(runtime.GOMAXPROCS(0))
	r := &runner{
		req: req, tx: tx, jobs: make(chan job, workers),
		seen: map[sys.FileID]string{}, detached: map[string]bool{}, previous: make(chan struct{}), plan: edit.NewHasher(),
	}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	close(r.previous)

	var group sync.WaitGroup
	for range workers {
		group.Go(r.work)
	}
	summary, err := scan.Search(r.ctx, search, r)
	close(r.jobs)
	group.Wait()

	r.result.Search, r.result.Warnings, r.result.Plan = summary, r.warnings, r.plan.Sum()
	r.result.Spared = r.guard.Spared
	r.result.Spared.Worktrees = summary.Worktrees
	switch {
	case r.ctx.Err() != nil:
		return r.result, context.Cause(r.ctx)
	case err != nil:
		return r.result, err
	case r.incomplete.Total > 0:
		return r.result, &r.incomplete
	}
	return r.result, req.check(r.result)
}

// search returns the search that finds the files to change.
func (req *Request) search() (scan.Request, error) {
	s := req.Search
	if s.Invert || s.StopOnNonMatch || s.KeepBOM || s.Convert != nil {
		return s, errors.New("only plain matches, in files as they are, can be replaced")
	}
	if i := slices.IndexFunc(s.Scope.Roots, isStream); i >= 0 {
		return s, fmt.Errorf("%s is not a regular file or a directory, so it cannot be changed", s.Scope.Roots[i].Path)
	}
	s.Pattern = req.Rule.Candidates()
	s.Options = scan.Options{Detail: scan.Presence, Binary: scan.BinarySkip, NamedBinary: scan.BinarySkip}
	s.Charset, s.KeepUTF8 = req.Charset, true
	s.Scope.Rules.SkipGit, s.Scope.Rules.SkipWorktrees = true, true
	return s, nil
}

func isStream(root walk.Root) bool {
	if root.Stream != nil || root.File != nil {
		return root.Stream != nil
	}
	info, err := os.Stat(root.Path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (*runner) Line(*scan.File, *scan.Line) error { return nil }
func (*runner) Flush() error                      { return nil }

func (r *runner) Problem(err error) error {
	if _, ok := errors.AsType[*ignore.RuleError](err); !ok && !r.vanished(err) {
		r.queue(job{problem: err})
	} else if len(r.warnings) < maxProblems {
		r.warnings = append(r.warnings, err)
	}
	return nil
}

// vanished reports whether err is about an entry that went away between the
// listing of its directory and its turn, as a build's files do all the time.
func (r *runner) vanished(err error) bool {
	at, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	return !slices.ContainsFunc(r.req.Search.Scope.Roots, func(root walk.Root) bool {
		return filepath.Clean(root.Path) == filepath.Clean(at.Path)
	})
}

// File opens the file here, in path order, so that of two paths to one file it
// is always the first that counts.
func (r *runner) File(found *scan.File) error {
	if found.Lines == 0 {
		return nil
	}
	lang, readable := r.language(found)
	if !readable {
		return nil
	}
	open := r.req.Open
	if open == nil {
		open = os.Open
	}
	file, err := open(found.Path)
	if errors.Is(err, ErrLeaveOut) {
		return nil
	} else if err != nil {
		r.queue(job{problem: err}) // It has a match, so it is a problem even if it was deleted.
		return nil
	}
	if r.spares(file, found.Named) {
		_ = file.Close() // It was only read.
		return nil
	}
	id, size, err := sys.IdentifyOpen(file)
	if err != nil || !r.take(id, file.Name()) {
		if err := errors.Join(err, file.Close()); err != nil {
			return r.Problem(err)
		}
		return nil
	}
	r.queue(job{path: found.Path, file: file, size: size, lang: lang})
	return nil
}

// language returns that of a file, if the rule needs it. If it is not known, the
// file is accounted for, and is not to be read.
func (r *runner) language(found *scan.File) (lang *code.Language, readable bool) {
	filter := &r.req.Rule.filter
	if !filter.IsSet() {
		return nil, true
	}
	lang = filter.LanguageOf(found.Path, found.Named)
	if lang == nil && found.Named {
		r.queue(job{problem: &fs.PathError{Op: "parse", Path: found.Path, Err: code.ErrUnknownLanguage}})
	} else if lang == nil {
		r.guard.UnknownLanguage++
	}
	return lang, lang != nil
}

// take reports whether a file has yet to be changed under this name. A change
// reaches all of a file's hard links, unless its name gets a copy of its own.
func (r *runner) take(id sys.FileID, name string) bool {
	if last, again := r.seen[id]; again {
		if name == last || r.detached[name] || r.req.Detaches == nil || !r.req.Detaches(last) {
			return false
		}
		r.detached[last] = true
	}
	r.seen[id] = name
	return true
}

func (r *runner) queue(j job) {
	j.turn, j.done = r.previous, make(chan struct{})
	r.previous = j.done
	r.jobs <- j
}

func (r *runner) work() {
	var w *rewriter
	for j := range r.jobs {
		if j.problem != nil {
			<-j.turn
			r.addProblem(j.problem)
			close(j.done)
			continue
		}
		if w == nil {
			w = newRewriter(r.ctx, r.req)
		}
		r.process(w, j)
	}
}

func (r *runner) process(w *rewriter, j job) {
	w.file, w.size, w.lang = j.file, j.size, j.lang
	defer func() {
		// On this goroutine, a panic would end the caller's whole process.
		if cause := recover(); cause != nil {
			r.stop(fmt.Errorf("internal error in %s: %v", j.path, cause))
		}
		<-j.turn
		close(j.done)
		w.release()
	}()
	c := &Change{Path: j.path, Name: j.file.Name(), Size: j.size, source: w}
	err := w.measure(c)
	if err == nil && c.Replacements > 0 && r.tx != nil && !r.cannotCommit.Load() {
		if err := r.tx.Stage(c.Name, c.Old, func(out io.Writer) error { return w.write(out, c.Old) }); err != nil {
			r.stop(err)
		}
	}
	<-j.turn
	switch {
	case r.ctx.Err() != nil:
	case err != nil:
		r.addProblem(&fs.PathError{Op: "replace in", Path: j.path, Err: err})
	default:
		r.addChange(c)
	}
}

func (r *runner) addProblem(err error) {
	r.cannotCommit.Store(true)
	r.incomplete.Total++
	if r.incomplete.Total <= maxProblems {
		r.incomplete.Problems = append(r.incomplete.Problems, err)
	}
}

func (r *runner) addChange(c *Change) {
	r.result.Unchanged += c.unchanged
	if c.Replacements == 0 {
		return
	}
	r.result.Files++
	r.result.Replacements += c.Replacements
	_, _ = fmt.Fprintf(r.plan, "%s\x00%s%s", c.Name, c.Old, c.plan)
	if r.req.exceeded(&r.result) {
		r.cannotCommit.Store(true)
	}
	if r.req.Visit == nil {
		return
	}
	if err := r.req.Visit(c); err != nil {
		r.stop(err)
	}
}
