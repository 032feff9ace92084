// Package git runs the real git on behalf of an agent that may write to the
// work tree but must not thereby run programs or reach other paths.
//
// Three rules ensure that:
//
//   - The repository is found and checked once. Every command is given that
//     repository, and settings that switch off whatever would start a program
//     (config.go, filter.go).
//   - No command looks inside submodules, whose settings have not been checked.
//   - Git's lists of paths are parsed, never passed on as text, so that each path
//     goes through the workspace's check (scope.go).
//
// Paths in the interface are real ones, as package workspace defines them.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// Options say what a repository's commands may do.
type Options struct {
	// Hooks lets the repository's hooks run.
	Hooks bool
	// Scratch is a directory for temporary files that no agent can write to.
	// It is created when needed.
	Scratch string
}

// A Repo is a repository opened for one call. The caller must call Close.
type Repo struct {
	// Notes say which of the user's settings were switched off, and why.
	Notes []string

	runner
	workTree
	options Options
	// start is the directory that was opened.
	start             string
	gitDir, commonDir string
	settings          settings
	// offFilters holds the names of the filters that are switched off.
	offFilters map[string]bool
	// offConversion is the key of one of conversionSettings that is switched off, or "".
	offConversion string
	// leaveIndex says that commands which only read must not write the index.
	leaveIndex bool
	temp       string
}

// Open finds the repository that holds the directory dir.
func Open(ctx context.Context, ws *workspace.Workspace, dir string, options Options) (*Repo, error) {
	run, err := newRunner(ctx, ws, dir, options.Hooks)
	if err != nil {
		return nil, err
	}
	r := &Repo{runner: run, ws: ws, options: options, start: dir}
	if err := r.locate(); err != nil {
		return nil, err
	}
	if err := r.configure(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes the temporary files.
func (r *Repo) Close() {
	if r.temp != "" {
		_ = os.RemoveAll(r.temp) // Leftovers are private and harmless.
	}
}

// locate finds the repository and checks it. Every later command is told where
// it is, so that none searches for another.
func (r *Repo) locate() error {
	shown := r.ws.Display(r.dir)
	out, err := r.output("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	switch {
	case failedWith(err, "not a git repository"):
		return fmt.Errorf(`%s is not in a git repository; give the path of one, or create one with action "init"`, shown)
	case failedWith(err, "bare repository"), failedWith(err, "must be run in a work tree"):
		return fmt.Errorf("%s is, or looks like, a bare repository or git's own directory; give a path in a work tree", shown)
	case err != nil:
		return err
	}
	places := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(places) != 3 {
		return errors.New("cannot locate the repository: git must be 2.32 or later, and the repository's path free of line breaks")
	}
	for i, place := range places {
		if places[i], err = workspace.Real(filepath.FromSlash(place)); err != nil {
			return err
		}
	}
	top, gitDir, commonDir := places[0], places[1], places[2]
	for _, dir := range slices.Compact([]string{gitDir, commonDir}) {
		if toolCanChange(r.ws, filepath.Join(dir, "config")) {
			return fmt.Errorf("the repository's data in %s could have been written by a tool, so git will not use it; start the server with --read-only for that directory", r.ws.Display(dir))
		}
	}
	if !workspace.Within(r.dir, top) {
		return fmt.Errorf("%s is not in its repository's work tree", shown)
	}
	r.dir, r.Top, r.gitDir, r.commonDir = top, top, gitDir, commonDir
	r.env = append(slices.Clip(r.env), "GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Top)
	return nil
}

// tempDir returns a new private directory that lasts until Close.
func (r *Repo) tempDir() (dir string, err error) {
	if r.temp == "" {
		if err := os.MkdirAll(r.options.Scratch, 0o700); err != nil {
			return "", err
		}
		if r.temp, err = os.MkdirTemp(r.options.Scratch, "git-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(r.temp, "")
}

// Init creates a repository in the directory dir. It uses no template, since
// one would supply settings and hooks.
func Init(ctx context.Context, ws *workspace.Workspace, dir string) error {
	run, err := newRunner(ctx, ws, dir, false)
	if err != nil {
		return err
	}
	held, _, err := sys.OpenReal(dir)
	if err != nil {
		return ws.Explain(dir, err)
	}
	defer held.Close()
	// On Linux, git starts in the directory that we hold open, even if a symlink
	// has since replaced it.
	if byHandle := fmt.Sprintf("/proc/self/fd/%d", held.Fd()); runtime.GOOS == "linux" && exists(byHandle) {
		run.dir = byHandle
	}
	_, err = run.output("init", "--quiet", "--template=")
	if err != nil && exists(filepath.Join(dir, ".git")) {
		return &WroteError{fmt.Errorf("%w\nGit left an incomplete .git in %s; remove it in a shell", err, ws.Display(dir))}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
