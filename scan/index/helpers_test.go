package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"fsu/match"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/index"
	"fsu/scan/internal/stamp"
	"fsu/scan/walk"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a tree and a cache for its index.
type fixture struct {
	testing.TB
	tree  index.Tree
	cache *index.Cache
}

func newFixture(t testing.TB, files map[string]string) *fixture {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t, index.Tree{Dir: dir, Rules: ignore.Config{Hidden: true, SkipGit: true, NoGlobal: true, Tracked: true, Ceiling: dir}}, &index.Cache{Dir: t.TempDir()}}
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.tree.Dir, name) }

func (f *fixture) write(name, content string) {
	must(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	must(f, os.WriteFile(f.path(name), []byte(content), 0o644))
}

func (f *fixture) build() index.Stats {
	f.Helper()
	stats, err := f.cache.Build(f.Context(), f.tree, nil)
	must(f, err)
	return stats
}

// watch returns a ready index that updates itself only when told to.
func (f *fixture) watch(maxWatches int) *index.Live {
	f.Helper()
	if runtime.GOOS != "linux" && maxWatches > 0 {
		f.Skip("only Linux has watches")
	}
	live, err := f.cache.WatchTuned(f.tree, time.Hour, maxWatches)
	must(f, err)
	f.Cleanup(live.Close)
	eventually(f, func() bool { return live.Status().Ready })
	return live
}

// watchOrSkip returns an index that trusts events.
func (f *fixture) watchOrSkip() *index.Live {
	f.Helper()
	live := f.watch(0)
	if live.Status().Sweeps != nil {
		// The ignore rules may have been too new to trust.
		time.Sleep(stamp.FineMargin)
		live.Update()
	}
	if err := live.Status().Sweeps; err != nil {
		f.Skip("events cannot be trusted here: ", err)
	}
	return live
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func (f *fixture) request(pattern string, opts match.Options) scan.Request {
	f.Helper()
	p, err := match.Compile([]string{pattern}, opts)
	must(f, err)
	return scan.Request{
		Pattern: p,
		Scope:   walk.Scope{Roots: []walk.Root{{Path: f.tree.Dir}}, Rules: f.tree.Rules},
		Options: scan.Options{LineNumbers: true, Matches: true},
	}
}

// transcript is a sink that writes down all that it hears.
type transcript struct{ strings.Builder }

func (t *transcript) Line(_ *scan.File, l *scan.Line) error {
	_, err := fmt.Fprintf(t, "%d@%d %.80q %v\n", l.Number, l.Offset, l.Text, l.Matches)
	return err
}

func (t *transcript) File(f *scan.File) error {
	_, err := fmt.Fprintf(t, "%+v\n", *f)
	return err
}

func (t *transcript) Problem(problem error) error {
	_, err := fmt.Fprintln(t, problem)
	return err
}

func (t *transcript) Flush() error { return nil }

// spy counts how a source was of use.
type spy struct {
	index.Source
	plans, listed, candidates int
}

func (s *spy) Plan(q index.Query) *index.Plan {
	plan := s.Source.Plan(q)
	if plan != nil {
		s.plans++
		if plan.Listed != nil {
			s.listed++
			s.candidates = len(plan.Listed.Files)
		}
	}
	return plan
}

// agree checks that req gives the same with the index as without, and returns that.
func (f *fixture) agree(source index.Source, req scan.Request, context ...any) string {
	f.Helper()
	var results [2]string
	for i, source := range []index.Source{source, nil} {
		var sink transcript
		omitted := new(walk.Omissions)
		req.Index, req.Scope.Omissions = source, omitted
		summary, err := scan.Search(f.Context(), req, &sink)
		must(f, err)
		results[i] = fmt.Sprintf("%s%+v", sink.String(), summary)
		// Of these two, whichever entry is met first is kept.
		results[i] += fmt.Sprint(len(omitted.Of(walk.Ignored)), len(omitted.Of(walk.Sparse)), omitted.Of(walk.Symlink), omitted.Of(walk.Worktree))
	}
	if results[0] != results[1] {
		f.Fatalf("%v\nwith the index:\n%.3000s\nwithout:\n%.3000s", context, results[0], results[1])
	}
	return results[0]
}

// finds checks that text is found, with the index as without.
func (f *fixture) finds(source index.Source, text string) {
	f.Helper()
	if got := f.agree(source, f.request(text, match.Options{Literal: true})); !strings.Contains(got, text) {
		f.Fatalf("%s was not found:\n%s", text, got)
	}
}
