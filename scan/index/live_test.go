package index_test

import (
	"os"
	"strings"
	"testing"

	"fsu/match"
)

// Many file systems give the new directory the inode number of the old.
func TestRootMadeAgain(t *testing.T) {
	f := newFixture(t, nil)
	live := f.watchOrSkip()
	must(t, os.Remove(f.tree.Dir))
	f.write("a", "second_life\n")
	f.finds(live, "second_life")
	if live.Watches() != 0 {
		t.Error("the watch of the removed root is still trusted")
	}
}

func TestNewRulesBelowTheRootKeepTheWatches(t *testing.T) {
	f := newFixture(t, map[string]string{"a/b/x": "first_word\n", "a/y": "first_word\n", "c/z": ""})
	live := f.watchOrSkip()
	for _, step := range []struct {
		rules   string
		watches int
	}{{"b/\n", 3}, {"y\n", 4}} {
		f.write("a/.gitignore", step.rules)
		if f.finds(live, "first_word"); live.Watches() != step.watches {
			t.Errorf("%d watches with the rule %q", live.Watches(), step.rules)
		}
	}
}

// The first query waits inside its Skip until the second has been answered.
func TestQueriesDoNotWaitForEachOther(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "some_word\n"})
	live := f.watchOrSkip()
	req := f.request("some_word", match.Options{})
	req.Scope.Skip = func(string, bool) bool {
		f.finds(live, "some_word")
		return false
	}
	if got := f.agree(live, req); !strings.Contains(got, "some_word") {
		t.Error(got)
	}
}

func TestBacklogCountsAFileOnce(t *testing.T) {
	f := newFixture(t, map[string]string{"log": ""})
	live := f.watchOrSkip()
	f.write("log", "line\n")
	once := live.Backlog()
	for range 5 {
		f.write("log", "line\n")
		f.write("temporary", "text")
		live.Backlog()
		must(t, os.Remove(f.path("temporary")))
	}
	if now := live.Backlog(); once == 0 || now != once {
		t.Errorf("backlog %d, then %d", once, now)
	}
}

func TestSmallSearchLeavesTheCatalogUnread(t *testing.T) {
	files := numberedFiles(1000)
	files["small/a"], files["large/a"] = "text\n", strings.Repeat("text\n", 100_000)
	f := newFixture(t, files)
	f.build()
	for dir, plans := range map[string]int{"small": 0, "large": 1, "d1": 1, "": 1} {
		watched, req := &spy{Source: f.cache}, f.request("absent_name", match.Options{})
		req.Scope.Roots[0].Path = f.path(dir)
		if f.agree(watched, req); watched.plans != plans {
			t.Errorf("%q: %d plans", dir, watched.plans)
		}
	}
}

func TestNewRulesInSeveralPlacesAtOnce(t *testing.T) {
	dirs := []string{"a/b", "c/d", "c/e/f", "g"}
	files := map[string]string{}
	for _, dir := range dirs {
		files[dir+"/x"], files[dir+"/.gitignore"] = "first_word\n", "x\n"
	}
	f := newFixture(t, files)
	live := f.watchOrSkip()
	for _, step := range []struct {
		rules string
		found int
	}{{"y\n", len(dirs)}, {"x\n", 0}} {
		for _, dir := range dirs {
			f.write(dir+"/.gitignore", step.rules)
		}
		if got := f.agree(live, f.request("first_word", match.Options{})); strings.Count(got, "first_word") != step.found {
			t.Errorf("with the rule %q:\n%s", step.rules, got)
		}
	}
}
