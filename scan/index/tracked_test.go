package index_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"fsu/internal/testenv"
	"fsu/match"
)

func TestTreeFollowsGitsIndex(t *testing.T) {
	testenv.NeedGit(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has watches")
	}
	f := newFixture(t, map[string]string{
		".gitignore": "out/\n*.log\n", "a.log": "needle one\n", "out/deep/b": "needle two\n", "out/c": "needle three\n",
		"inner/.gitignore": "d\n", "inner/d": "needle four\n",
	})
	mutate := startMutator(f)
	mutate(mutation{Text: "init -q"})
	mutate(mutation{Text: "init -q inner"})
	source := &spy{Source: f.watchOrSkip()}
	req := f.request("needle", match.Options{})
	for _, step := range []struct{ git, want string }{
		{"add -f a.log", "one"},
		{"add -f out/deep/b", "one two"},
		{"commit -qm files", "one two"},
		{"status", "one two"},
		{"-C inner add -f d", "one four two"},
		{"checkout -qb other", "one four two"},
		{"rm -q --cached a.log out/deep/b", "four"},
		{"add -f out/c", "four three"},
		{"reset -q", "one four two"},
	} {
		mutate(mutation{Text: step.git})
		listed := source.listed
		got := f.agree(source, req, step.git)
		for word := range strings.FieldsSeq("one two three four") {
			if strings.Contains(got, "needle "+word) != strings.Contains(step.want, word) {
				t.Errorf("after git %s, want %s:\n%s", step.git, step.want, got)
			}
		}
		if source.listed == listed {
			t.Errorf("after git %s the tree in memory did not answer", step.git)
		}
	}
	named := f.request("needle", match.Options{})
	named.Scope.Roots[0].Path = f.path("out")
	if got := f.agree(source, named); !strings.Contains(got, "three") {
		t.Errorf("an ignored directory that is named is not searched whole:\n%s", got)
	}
	must(t, os.WriteFile(f.path(".git/index"), nil, 0o644))
	if got := f.agree(source, req); !strings.Contains(got, "git's index") {
		t.Errorf("the damage is not reported:\n%s", got)
	}
}
