package ignore

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// asGit lists what "git ls-files --others" does.
var asGit = Config{GitCase: true, Hidden: true, SkipGit: true, NoDot: true}

func TestHardCases(t *testing.T) {
	data, err := os.ReadFile("testdata/gitignore-cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Gitignore string
		Ignored   map[string]bool
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases {
		bare := strings.TrimPrefix(c.Gitignore, utf8BOM)
		for _, rules := range []string{c.Gitignore, utf8BOM + bare + "\n", strings.ReplaceAll(bare+"\n", "\n", "\r\n")} {
			for path, want := range c.Ignored {
				if got := isIgnored(withGitignore(rules), path); got != want {
					t.Errorf("rules %q: %q ignored = %v, want %v", rules, path, got, want)
				}
			}
		}
	}
}

// A generator makes small trees and rules that often match them.
type generator struct {
	*rand.Rand
	pieces []string
}

var (
	dirNames  = []string{"a", "b", "ab", "c.d", ".h"}
	fileNames = []string{"x", "xa", "a.c", "B.C", "b.o", "a b", "1", "#x", "!x", "[a]", "-", "é", "{a,b}", ".x"}

	commonPieces = []string{"a", "b", "ab", "x", "c.d", ".c", ".o", ".h", "*", "*", "*", "?", "[ab]", "[a-c]", "B", "é", `\#`, `\!`, `\[a]`}
	gitPieces    = []string{"[!a]", "[^a-b]", "[]a]", "[a-]", "[c-a]", `[\]]`, "[[:alpha:]]", "[[:punct:][:digit:]]", "[[:no:]]", "[[:a]", "[a/]", "[", `\`, " ", `\ `, "{a,b}", "#", "!"}
)

func newGenerator(seed uint64, extra ...string) generator {
	return generator{rand.New(rand.NewPCG(seed, 0)), slices.Concat(commonPieces, commonPieces, extra)}
}

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) rule() string {
	var segments []string
	for range 1 + g.IntN(3)*g.IntN(2) {
		first, second := g.pick(g.pieces...), g.pick(g.pieces...)
		if second == "*" && first == "*" {
			second = "a"
		}
		segments = append(segments, g.pick(first, first, first+second, first+second, "**"))
	}
	return g.pick("", "", "!") + g.pick("", "", "", "/") + strings.Join(segments, "/") + g.pick("", "", "", "/")
}

func (g generator) rules() string {
	var b strings.Builder
	for range g.IntN(6) {
		b.WriteString(g.rule() + g.pick("\n", "\n", "\r\n", " \n"))
	}
	return b.String()
}

func (g generator) fill(files tree, dir string, depth int, ignoreFiles ...string) {
	for range 4 {
		files[dir+g.pick(fileNames...)] = ""
	}
	for _, name := range ignoreFiles {
		if g.IntN(2) == 0 {
			files[dir+name] = g.rules()
		}
	}
	for range depth {
		g.fill(files, dir+g.pick(dirNames...)+"/", depth-1, ignoreFiles...)
	}
}

func TestGeneratedTreesAgreeWithGit(t *testing.T) {
	for seed := range uint64(12) {
		box, g := sandbox(t), newGenerator(seed, gitPieces...)
		repo := filepath.Join(box, "repo")
		git(t, box, "init", "-q", "--template=", "repo")
		files := tree{".git/info/exclude": "", "../home/.config/git/ignore": ""}
		if seed%2 == 0 {
			files = tree{".git/info/exclude": g.rules(), "../home/.config/git/ignore": g.rules()}
		}
		for i := range 12 {
			g.fill(files, fmt.Sprintf("t%d/", i), 3, ".gitignore")
		}
		files.write(t, repo)
		want := untracked(t, repo)
		wantFiles(t, asGit, repo, want)
		// A walk that starts lower down meets the same rules.
		for i := len(want) / 5; i < len(want); i += len(want)/3 + 1 {
			start := filepath.Join(repo, filepath.Dir(want[i]))
			wantFiles(t, asGit, start, untracked(t, start))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func TestGeneratedRulesAgreeWithCheckIgnore(t *testing.T) {
	repo, g := sandbox(t), newGenerator(1, gitPieces...)
	git(t, repo, "init", "-q", "--template=")
	files, rulesFor := tree{}, map[string]string{}
	var paths []string
	for i := range 150 {
		dir := fmt.Sprintf("t%d/", i)
		rules := g.rules() + g.rules()
		files[dir+".gitignore"] = rules
		for range 8 {
			path := dir + g.pick("", "a/", "b/", "ab/a/", "a/c.d/b/") + g.pick(fileNames...)
			paths, rulesFor[path] = append(paths, path), rules
		}
	}
	files.write(t, repo)
	out := git(t, repo, append([]string{"-c", "core.quotePath=false", "-c", "core.ignoreCase=false", "check-ignore", "--"}, paths...)...)
	ignored := strings.Split(out, "\n")
	for _, path := range paths {
		_, rel, _ := strings.Cut(path, "/")
		if got, want := isIgnored(withGitignore(rulesFor[path]), rel), slices.Contains(ignored, path); got != want {
			t.Errorf("rules %q: %q ignored = %v, git says %v", rulesFor[path], rel, got, want)
		}
	}
}

func TestGitConfiguration(t *testing.T) {
	const excludes = "[core]\nexcludesFile = ~/rules\n"
	const remote = "[remote \"origin\"]\nurl = https://example.com/team/app.git"
	ifRemote := func(url string) string { return "[includeIf \"hasconfig:remote.*.url:" + url + "\"]\npath = more" }
	for name, c := range map[string]struct {
		files   tree
		ignored string
	}{
		"default":         {tree{}, "default"},
		"set":             {tree{"home/.gitconfig": excludes}, "chosen"},
		"xdg":             {tree{"home/.config/git/config": excludes}, "chosen"},
		"emptied":         {tree{"home/.config/git/config": excludes, "home/.gitconfig": "[core]excludesfile="}, ""},
		"odd syntax":      {tree{"home/.gitconfig": utf8BOM + "; x\r\n[a \"b\\\"]\"]\r\nflag\r\n[CORE] EXCLUDESFILE = \"~/ru\"\\\r\nles # x\r\n"}, "chosen"},
		"other section":   {tree{"home/.gitconfig": "[core \"x\"]\nexcludesFile = ~/rules"}, "default"},
		"include":         {tree{"home/.gitconfig": "[include]\npath = more", "home/more": excludes}, "chosen"},
		"gitdir":          {tree{"home/.gitconfig": "[includeIf \"gitdir:repo/\"]\npath = ~/more", "home/more": excludes}, "chosen"},
		"gitdir any case": {tree{"home/.gitconfig": "[includeIf \"gitdir/i:REPO/\"]\npath = more", "home/more": excludes}, "chosen"},
		"other gitdir":    {tree{"home/.gitconfig": "[includeIf \"gitdir:~/repo/\"]\npath = more", "home/more": excludes}, "default"},
		"branch":          {tree{"home/.gitconfig": "[includeIf \"onbranch:topic/\"]\npath = more", "home/more": excludes}, "chosen"},
		"remote":          {tree{"home/.gitconfig": ifRemote("https://example.com/**"), "home/more": excludes, "repo/.git/config": remote}, "chosen"},
		"other remote":    {tree{"home/.gitconfig": ifRemote("https://example.com/*"), "home/more": excludes, "repo/.git/config": remote}, "default"},
		"repository":      {tree{"repo/.git/config": "[core]\nexcludesFile = ../home/rules"}, "chosen"},
		"ignore case":     {tree{"repo/.git/config": "[core]\nignoreCase", "home/.config/git/ignore": "CHOSEN"}, "chosen"},
	} {
		t.Run(name, func(t *testing.T) {
			box := sandbox(t)
			repo := filepath.Join(box, "repo")
			git(t, box, "init", "-q", "--template=", "-b", "topic/x", "repo")
			tree{"home/rules": "/sub/chosen", "home/.config/git/ignore": "default", "repo/sub/chosen": "", "repo/sub/default": ""}.write(t, box)
			c.files.write(t, box)
			want := slices.DeleteFunc([]string{"chosen", "default"}, func(s string) bool { return s == c.ignored })
			if got := untracked(t, filepath.Join(repo, "sub")); !slices.Equal(got, want) {
				t.Fatalf("git lists %q, want %q", got, want)
			}
			wantFiles(t, asGit, filepath.Join(repo, "sub"), want)
			wantFiles(t, asGit, repo, untracked(t, repo))
		})
	}
}

func TestSelfIncludingConfigurationEnds(t *testing.T) {
	box := sandbox(t)
	tree{"home/.gitconfig": "[include]\n" + strings.Repeat("path = .gitconfig\n", 20), "repo/.git/": "", "repo/a": ""}.write(t, box)
	wantFiles(t, Config{}, filepath.Join(box, "repo"), []string{"a"})
}

func TestWorktreesAndSeparateGitDirs(t *testing.T) {
	box := sandbox(t)
	git(t, box, "init", "-q", "main")
	git(t, filepath.Join(box, "main"), "commit", "-q", "--allow-empty", "-m", "first")
	git(t, filepath.Join(box, "main"), "worktree", "add", "-q", "../linked")
	git(t, box, "init", "-q", "--separate-git-dir=main/.git/module", "main/module")
	tree{
		"main/module/.git":       "gitdir: ../.git/module\r\n",
		"main/.git/info/exclude": "/d/a", "main/.git/module/info/exclude": "/d/b",
		"linked/d/a": "", "linked/d/b": "", "main/module/d/a": "", "main/module/d/b": "",
	}.write(t, box)
	for _, start := range []string{"linked", "linked/d", "main/module", "main/module/d"} {
		start = filepath.Join(box, start)
		want := untracked(t, start)
		if len(want) != 1 {
			t.Fatalf("git lists %q in %s", want, start)
		}
		wantFiles(t, asGit, start, want)
	}
	wantFiles(t, asGit, filepath.Join(box, "main"), []string{"module/d/a"})
}
