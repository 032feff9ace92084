package ignore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// asProject lists what "git ls-files --cached --others" does.
var asProject = Config{GitCase: true, Hidden: true, SkipGit: true, Tracked: true}

// projectFiles returns the files on disk that git tracks, or does not ignore.
func projectFiles(t *testing.T, dir string) []string {
	t.Helper()
	all := slices.Concat(splitSorted(git(t, dir, "ls-files", "-z", "--recurse-submodules")), untracked(t, dir))
	slices.Sort(all)
	return slices.DeleteFunc(all, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err != nil || info.IsDir()
	})
}

func TestTrackedFilesAgreeWithGit(t *testing.T) {
	// Each form is a hash, and a command that runs between two rounds of changes to the index.
	// The flag skip-worktree needs version 3.
	for seed, form := range []string{
		"sha1 update-index --index-version 2",
		"sha256 update-index --skip-worktree .gitignore",
		"sha1 update-index --index-version 4",
		"sha1 update-index --split-index",
		"sha256 update-index --index-version 4 --split-index",
		"sha1 sparse-checkout set --sparse-index t0 t1 t2 t3/a",
		"sha256 worktree add -q ../linked",
	} {
		t.Run(form, func(t *testing.T) {
			box, g := sandbox(t), newGenerator(uint64(seed))
			repo, words := filepath.Join(box, "repo"), strings.Fields(form)
			git(t, box, "init", "-q", "--template=", "--object-format="+words[0], "repo")
			git(t, repo, "config", "splitIndex.maxPercentChange", "100")
			files := tree{".gitignore": "t1/\n*.o\n" + g.rules(), "../home/.config/git/ignore": "x\n"}
			for i := range 5 {
				g.fill(files, fmt.Sprintf("t%d/", i), 3, ".gitignore")
			}
			files.write(t, repo)
			some := func(command string, list ...string) {
				names := splitSorted(git(t, repo, append([]string{"ls-files", "-z"}, list...)...))
				names = slices.DeleteFunc(names, func(string) bool { return g.IntN(3) > 0 })
				git(t, repo, slices.Concat([]string{"--literal-pathspecs"}, strings.Fields(command), names)...)
			}
			git(t, repo, "add", ".gitignore", "-f")
			// Git would take a .gitignore that a sparse checkout lacks from its objects, which are not read here.
			some("add -f --", "--others", "--exclude=.gitignore")
			git(t, repo, "commit", "-qm", "files")
			git(t, repo, words[1:]...)
			if words[1] == "worktree" {
				repo = filepath.Join(box, "linked")
				files.write(t, repo)
			}
			some("rm -qf --cached --", "t0", "t1")
			some("add -f --", "--others", "t1", "t2")
			some("update-index --chmod=+x --", "t2")
			want := projectFiles(t, repo)
			if git(t, repo, "ls-files", "--cached", "--ignored", "--exclude-standard") == "" {
				t.Fatal("no file is both tracked and ignored")
			}
			wantFiles(t, asProject, repo, want)
			for _, searched := range splitSorted(git(t, repo, "grep", "-zL", "absent text")) {
				if !slices.Contains(want, searched) {
					t.Errorf("git grep searches %s too", searched)
				}
			}
			if start := filepath.Join(repo, "t2"); !isIgnored(withGitignore(files[".gitignore"]), "t2/") {
				wantFiles(t, asProject, start, projectFiles(t, start))
			}
		})
	}
}

func TestTrackedFilesAmongOtherRules(t *testing.T) {
	repo := sandbox(t)
	tree{
		".gitignore": "out/\n*.log\n", ".ignore": "hidden.log\nout/secret/\n",
		"a.log": "", "b.log": "", "hidden.log": "", "out.txt": "", "out-2/c.log": "",
		"out/.gitignore": "!new\n", "out/kept": "", "out/new": "", "out/secret/s": "", "out/none/n": "",
		"out/module/.gitignore": "m*\n", "out/module/m1": "", "out/module/m2": "", "out/module/other": "",
		"nested/.gitignore": "n*\n", "nested/n1": "", "nested/n2": "",
	}.write(t, repo)
	for dir, file := range map[string]string{"out/module": "m1", "nested": "n1"} {
		git(t, repo, "init", "-q", "--template=", dir)
		git(t, filepath.Join(repo, dir), "add", "-f", file)
		git(t, filepath.Join(repo, dir), "commit", "-qm", "first")
	}
	git(t, repo, "init", "-q", "--template=")
	git(t, repo, "add", "-f", "a.log", "hidden.log", "out/kept", "out/secret", "out/module")
	cfg := Config{SkipGit: true, GitCase: true, Tracked: true}
	wantFiles(t, cfg, repo, []string{"a.log", "nested/n1", "out.txt", "out/kept", "out/module/m1", "out/module/other"})
	// What is named is searched, tracked or not.
	wantFiles(t, cfg, filepath.Join(repo, "out"), []string{"kept", "module/m1", "module/other", "new", "none/n"})
	wantFiles(t, Config{}, repo, []string{"out.txt"})

	git(t, repo, "config", "core.ignoreCase", "true")
	if err := os.Rename(filepath.Join(repo, "out"), filepath.Join(repo, "Out")); err != nil {
		t.Fatal(err)
	}
	if got, _ := walk(t, cfg, repo); !slices.Contains(got, "Out/kept") || slices.Contains(got, "Out/new") {
		t.Errorf("with core.ignoreCase: %q", got)
	}
}

func TestUnreadableIndexIsReported(t *testing.T) {
	repo := sandbox(t)
	tree{".git/index": "not an index", ".gitignore": "*.log", "d/a": "", "d/a.log": ""}.write(t, repo)
	for _, start := range []string{repo, filepath.Join(repo, "d")} {
		files, errs := walk(t, Config{Tracked: true}, start)
		if _, ok := errors.AsType[*IndexError](errors.Join(errs...)); !ok || len(files) != 1 {
			t.Errorf("in %s: %q, errors %v", start, files, errs)
		}
	}
	// Without git's rules, the index could add nothing.
	wantFiles(t, Config{Tracked: true, NoVCS: true}, repo, []string{"d/a", "d/a.log"})
}
