package index_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"fsu/internal/testenv"
	"fsu/match"
	"fsu/scan"
	"fsu/scan/tree"
)

func numberedFiles(n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("d%d/f%d", i%7, i)] = fmt.Sprintf("common words\nsymbol_%d_here\n", i*7919)
	}
	return files
}

func (f *fixture) stored(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(f.cache.Dir, "index", pattern))
	must(f, err)
	return paths
}

func TestIndexNarrowsTheSearch(t *testing.T) {
	f := newFixture(t, numberedFiles(300))
	watched := &spy{Source: f.watchOrSkip()}
	if f.finds(watched, "symbol_791900_here"); watched.listed != 1 || watched.candidates > 15 {
		t.Errorf("%d plans without a walk, %d candidates", watched.listed, watched.candidates)
	}
}

// A search from the shell goes through the Cache.
func TestCacheServesWhatAServerIndexed(t *testing.T) {
	f := newFixture(t, numberedFiles(20))
	f.watch(0)
	watched, req := &spy{Source: f.cache}, f.request("symbol_7919_here", match.Options{})
	req.Scope.Roots[0].Path = f.path("d1")
	if got := f.agree(watched, req); watched.plans != 1 || !strings.Contains(got, "symbol_7919_here") {
		t.Errorf("%d plans:\n%s", watched.plans, got)
	}
}

func TestPathHintsChangeNothing(t *testing.T) {
	f := newFixture(t, numberedFiles(50))
	live := f.watchOrSkip()
	f.write("d3/New17", "")
	req := f.request("", match.Options{})
	req.Pattern, req.Scope.PathHints = nil, []string{"F17", "new"}
	req.Scope.Skip = func(rel string, isDir bool) bool { return !isDir && !strings.HasSuffix(rel, "17") }
	if got := f.agree(live, req); strings.Count(got, "17 Named") != 2 {
		t.Error(got)
	}
}

func TestCountToLeavesOutOnlyTextFiles(t *testing.T) {
	files := numberedFiles(300)
	files[".gitignore"] = "*.o\n"
	for _, name := range []string{"z/kept", "z/deep/kept", "z/skipped", "skipped/kept"} {
		files[name], files[name+".o"] = "\x00", ""
	}
	f := newFixture(t, files)
	req := f.request("symbol_791900_here", match.Options{})
	req.Scope.Skip = func(rel string, _ bool) bool { return strings.HasSuffix(rel, "skipped") }
	req.Scope.CountTo = 10
	var scanned, indexed transcript
	want, err := scan.Search(t.Context(), req, &scanned)
	must(t, err)
	req.Index = f.watchOrSkip()
	got, err := scan.Search(t.Context(), req, &indexed)
	must(t, err)
	if text := got.Files - got.Binary; text <= 10 || got.Files >= want.Files {
		t.Errorf("%d text files counted, of %d files", text, want.Files)
	}
	if got.Files, got.Bytes = want.Files, want.Bytes; got != want || want.Binary != 2 || indexed.String() != scanned.String() {
		t.Errorf("with the index %+v\n%s\nwithout %+v\n%s", got, &indexed, want, &scanned)
	}
}

func TestRefreshReadsOnlyWhatChanged(t *testing.T) {
	f := newFixture(t, numberedFiles(100))
	f.build()
	must(t, os.Rename(f.path("d1"), f.path("moved")))
	for i := range 12 {
		f.write(fmt.Sprint("new", i), fmt.Sprint("fresh_", i))
		f.build()
	}
	if segments := len(f.stored("*/*.seg")); segments > 6 {
		t.Errorf("%d segments", segments)
	}
	f.build()
	f.write("d0/f0", "rewritten")
	if stats := f.build(); stats.Read > 6 || stats.Files != 112 {
		t.Errorf("%+v", stats)
	}
	f.finds(f.cache, "fresh_3")
}

func TestChangeHiddenAcrossARestart(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "first_text\n"})
	f.watch(0).Close()
	must(t, mutation{Op: "disguise", Path: f.path("a"), Text: "other_word"}.apply())
	f.finds(f.cache, "other_word")
	live, err := f.cache.Watch(f.tree)
	must(t, err)
	defer live.Close()
	watched := &spy{Source: live}
	if f.finds(watched, "other_word"); watched.plans != 1 {
		t.Error("the stored index was not used at once")
	}
	eventually(t, func() bool { return live.Status().Ready })
	f.finds(live, "other_word")
}

// flood fills the queue of events of any watcher of the tree.
func (f *fixture) flood() {
	f.write("p", "")
	f.write("q", "")
	setting, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(f, err)
	limit, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if must(f, err); limit > 1<<20 {
		f.Skip("the queue is too long to fill")
	}
	for i := range limit + 1 {
		must(f, os.Chtimes(f.path("pq"[i%2:][:1]), time.Now(), time.Now()))
	}
}

func TestQueueOverflow(t *testing.T) {
	f := newFixture(t, map[string]string{"d/c": "first_text\n"})
	live := f.watchOrSkip()
	f.flood()
	f.write("d/c", "after_the_flood\n")
	if f.finds(live, "after_the_flood"); !errors.Is(live.Status().Sweeps, tree.ErrLostEvents) {
		t.Errorf("status %+v", live.Status())
	}
	if live.Update(); live.Status().Sweeps != nil {
		t.Errorf("still sweeping: %+v", live.Status())
	}
}

func TestIgnoredAndDeniedDirectoriesAreLeftAlone(t *testing.T) {
	f := newFixture(t, map[string]string{".gitignore": "deps/\n", "deps/a/b": "x", "secret/c": "x", "src/d": "x"})
	f.tree.Deny = func(rel string, _ bool) bool { return rel == "secret" }
	if live := f.watchOrSkip(); live.Watches() != 2 || live.Status().Stats.Files != 2 {
		t.Errorf("%d watches, %+v", live.Watches(), live.Status())
	}
}

func TestWritesThroughALinkOutside(t *testing.T) {
	f := newFixture(t, map[string]string{"early": "one\n", "late": "two\n"})
	outside := t.TempDir()
	must(t, os.Link(f.path("early"), filepath.Join(outside, "early")))
	live := f.watchOrSkip()
	must(t, os.Link(f.path("late"), filepath.Join(outside, "late")))
	must(t, os.WriteFile(filepath.Join(outside, "early"), []byte("through_early"), 0o644))
	f.finds(live, "through_early")
	must(t, os.WriteFile(filepath.Join(outside, "late"), []byte("through_late"), 0o644))
	f.finds(live.Swept(), "through_late")
}

func TestHardLinksOfOneName(t *testing.T) {
	f := newFixture(t, map[string]string{"a/x": "shared_text\n", "b/y": ""})
	must(t, os.Link(f.path("a/x"), f.path("b/x")))
	f.build()
	f.finds(f.watchOrSkip(), "shared_text")
}

func TestDamageNeverChangesAnAnswer(t *testing.T) {
	f := newFixture(t, numberedFiles(40))
	rng := rand.New(rand.NewPCG(3, 3))
	for round := range 60 {
		if stats := f.build(); stats.Files != 40 {
			t.Fatalf("round %d: %+v", round, stats)
		}
		paths := f.stored([]string{"*/*.seg", "*/catalog"}[round%2])
		path := paths[rng.IntN(len(paths))]
		data, err := os.ReadFile(path)
		must(t, err)
		switch at := rng.IntN(len(data)); rng.IntN(4) {
		case 0:
			data = data[:at]
		case 1:
			data[at] ^= 1 << rng.IntN(8)
		case 2:
			clear(data)
		default:
			data = []byte("something else altogether")
		}
		must(t, os.WriteFile(path, data, 0o600))
		f.finds(f.cache, fmt.Sprintf("symbol_%d_here", rng.IntN(40)*7919))
		if stats := f.build(); stats.Read != 40 {
			t.Fatalf("round %d: damage to %s went unnoticed", round, path)
		}
	}
}

func TestSegmentCutShortWhileMapped(t *testing.T) {
	testenv.NeedFaultAddresses(t)
	f := newFixture(t, numberedFiles(200))
	live := f.watch(0)
	if os.Truncate(f.stored("*/*.seg")[0], 0) != nil {
		t.Skip("this system does not let a mapped file shrink")
	}
	f.finds(live, "symbol_7919_here")
	live.Update()
	watched := &spy{Source: live}
	if f.finds(watched, "symbol_7919_here"); watched.plans != 1 {
		t.Error("the index was not rebuilt")
	}
}

func TestBuildersShareOneIndex(t *testing.T) {
	f := newFixture(t, numberedFiles(100))
	var builders sync.WaitGroup
	for range 4 {
		builders.Go(func() {
			if _, err := f.cache.Build(t.Context(), f.tree, nil); err != nil {
				t.Error(err)
			}
		})
	}
	if builders.Wait(); len(f.stored("*")) != 1 || len(f.stored("*/*.seg")) != 1 {
		t.Errorf("stored: %v", f.stored("*/*"))
	}
}

func TestCacheDropsGoneAndOldIndexes(t *testing.T) {
	f := newFixture(t, map[string]string{"gone/a": "x", "old/a": "x", "new/a": "x"})
	root := f.tree.Dir
	build := func(name string) int {
		f.tree.Dir = filepath.Join(root, name)
		f.build()
		return len(f.stored("*"))
	}
	build("gone")
	must(t, os.RemoveAll(filepath.Join(root, "gone")))
	if after := build("old"); after != 1 {
		t.Errorf("%d indexes after a tree went", after)
	}
	if after := build("new"); after != 2 {
		t.Errorf("%d indexes of two trees", after)
	}
	if f.cache.Limit = 1; build("new") != 1 {
		t.Error("the limit removed nothing, or all")
	}
}
