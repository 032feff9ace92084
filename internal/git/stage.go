package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A Staging is a change to the index that has been worked out but not made.
type Staging struct {
	// Paths are the files whose entries would change.
	Paths []string
	// Skipped counts files that may not be changed, and nested repositories.
	Skipped int
	// Apply makes the change.
	Apply func() error
}

// Add plans to stage the changes at or below paths. It does not use git add,
// which runs git status in each submodule and takes every file in a directory.
func (r *Repo) Add(paths []string) (*Staging, error) {
	// Unlike ls-files --modified, status looks only at the files in paths.
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"}
	records, err := r.withVariable("GIT_OPTIONAL_LOCKS=0").fields(slices.Concat(args, r.pathspecs(paths))...)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, record := range records {
		if differs := record[1] != ' '; differs {
			names = append(names, record[len("XY "):])
		}
	}
	slices.Sort(names)
	s := new(Staging)
	for _, name := range names {
		if path := r.real(name); r.writable(path) && !strings.HasSuffix(name, "/") {
			s.Paths = append(s.Paths, path)
		} else {
			s.Skipped++
		}
	}
	if err := r.checkKnown(paths, names); err != nil {
		return nil, err
	}
	var files, links, behindLink []string
	for _, path := range s.Paths {
		switch info, err := sys.LstatReal(path); {
		case errors.Is(err, workspace.ErrSwapped):
			behindLink = append(behindLink, path)
		case err != nil || info.IsDir():
		case info.Mode().IsRegular():
			files = append(files, path)
		default:
			links = append(links, path)
		}
	}
	if err := r.checkConversion(r.runner, files); err != nil {
		return nil, err
	}
	s.Apply = func() error { return r.updateIndex(s.Paths, behindLink) }
	return s, r.checkSparse(slices.Concat(files, links))
}

// checkSparse refuses files outside a sparse checkout, as git add does and update-index does not.
func (r *Repo) checkSparse(files []string) error {
	if len(files) == 0 || !r.settings.isTrue("core.sparsecheckout") {
		return nil
	}
	// With --force, a tracked file in an ignored directory is no error.
	run := r.withVariable("GIT_LITERAL_PATHSPECS=1").reading(r.nameList(files))
	_, err := run.output("add", "--dry-run", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// updateIndex makes the entries for paths match the work tree. It takes one
// command, so that the index changes wholly or not at all. Those of paths whose
// directory has become a link are gone, but git must be told so.
func (r *Repo) updateIndex(paths, behindLink []string) error {
	args := []string{"update-index", "--force-remove"}
	gone := map[string]bool{}
	for _, path := range behindLink {
		args = append(args, "./"+r.name(path))
		gone[path] = true
	}
	args = append(args, "--no-force-remove", "--add", "--remove", "--replace", "-z", "--stdin")
	rest := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return gone[path] })
	_, err := r.reading(r.nameList(rest)).output(args...)
	return err
}

// checkKnown refuses a path that matches neither one of the changed names nor a
// tracked file. Such a path is mistyped or ignored.
func (r *Repo) checkKnown(paths, names []string) error {
	unmatched := r.unmatched(paths, names)
	if len(unmatched) == 0 {
		return nil
	}
	tracked, err := r.fields(slices.Concat([]string{"ls-files", "-z"}, r.pathspecs(unmatched))...)
	if err != nil {
		return err
	}
	for _, path := range r.unmatched(unmatched, tracked) {
		if _, err := r.ws.Lstat(path); err != nil {
			return fmt.Errorf("%w; paths are literal, not globs", err)
		}
		if path != r.Top {
			return fmt.Errorf("%s: git tracks nothing there; it is untracked, ignored or an empty directory", r.ws.Display(path))
		}
	}
	return nil
}

// Unstage plans to reset the index at or below paths to rev, or to HEAD.
func (r *Repo) Unstage(rev string, paths []string) (*Staging, error) {
	var source []string // With none, git takes HEAD or, before the first commit, nothing.
	if rev != "" {
		commit, err := r.resolveCommit(rev)
		if err != nil {
			return nil, err
		}
		source = []string{commit}
	}
	changes, skipped, err := r.restorable(paths, append([]string{"--cached"}, source...)...)
	if err != nil {
		return nil, err
	}
	s := &Staging{Paths: pathsOf(changes), Skipped: len(skipped)}
	s.Apply = func() error {
		args := slices.Concat(source, r.pathspecs(paths), r.exclusions(skipped))
		// A refresh would look at every file. Before 2.36, --quiet left it out.
		_, err := r.output(append([]string{"reset", "--quiet", "--no-refresh"}, args...)...)
		if failedWith(err, "unknown option") {
			_, err = r.output(append([]string{"reset", "--quiet"}, args...)...)
		}
		return err
	}
	return s, nil
}

// restorable splits the changes at or below paths into those that may be reverted and the rest.
func (r *Repo) restorable(paths []string, args ...string) (changes []Change, skipped []string, err error) {
	all, err := r.changes(slices.Concat(args, r.pathspecs(paths))...)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range all {
		if r.writable(change.Path) {
			changes = append(changes, change)
		} else {
			skipped = append(skipped, change.Path)
		}
	}
	return changes, skipped, r.checkKnown(paths, r.namesOf(all))
}

// A Commit is one that has been checked but not made.
type Commit struct {
	Changes []Change
	repo    *Repo
	paths   []string
}

// PlanCommit checks a commit of what is staged or, with paths, of the tracked
// files there as they are in the work tree.
func (r *Repo) PlanCommit(paths []string) (*Commit, error) {
	args := []string{"--cached", "--"}
	if len(paths) > 0 {
		head, err := r.head()
		if err != nil {
			return nil, err
		}
		args = slices.Concat([]string{head}, r.pathspecs(paths))
	}
	changes, err := r.changes(append([]string{"--numstat", "--find-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	if err := r.checkWritable("commit", pathsOf(changes)); err != nil {
		return nil, fmt.Errorf("%w; name the files to commit in paths", err)
	}
	if err := r.checkKnown(paths, r.namesOf(changes)); err != nil {
		return nil, err
	}
	// With nothing to commit, git would run git status in each submodule.
	if len(changes) == 0 && (len(paths) > 0 || !exists(filepath.Join(r.gitDir, "MERGE_HEAD"))) {
		return nil, errors.New(`nothing to commit; stage files first, as in git({action:"add", paths:["."]})`)
	}
	var toStage []string
	for _, change := range changes {
		if len(paths) > 0 && change.status != 'D' {
			toStage = append(toStage, change.Path)
		}
	}
	return &Commit{Changes: changes, repo: r, paths: paths}, r.checkConversion(r.runner, toStage)
}

// Make records the commit and returns its short hash.
func (c *Commit) Make(message string) (string, error) {
	r := c.repo
	args := []string{"commit", "--quiet", "--file=-", "--cleanup=whitespace", "--no-status", "--no-verbose"}
	if r.settings.isTrue("commit.gpgsign") && !r.trustsSigning() {
		args = append(args, "--no-gpg-sign")
		r.note("The commit is not signed, because tools can change the signing program or its settings.")
	}
	if len(c.paths) > 0 {
		unseen, err := r.assumedUnchanged(c.paths)
		if err != nil {
			return "", err
		}
		args = slices.Concat(args, []string{"--only"}, r.pathspecs(c.paths), r.exclusions(unseen))
	}
	parent, err := r.head()
	if err != nil {
		return "", err
	}
	_, failure := r.reading(message).output(args...)
	// Git can be cancelled in the last hook, or fail to write the index, after it has moved the branch.
	if failure != nil && r.ctx.Err() == nil && !failedWith(failure, "repository has been updated") {
		return "", failure
	}
	r.runner = r.uncancellable()
	hash, err := r.head()
	switch {
	case err != nil:
		return "", &WroteError{fmt.Errorf("%w\nThe commit may have been made; action \"log\" tells", err)}
	case failure != nil && hash == parent:
		return "", failure
	case failure != nil:
		r.note("The commit was made, but git did not finish: %v", failure)
	}
	if exists(filepath.Join(r.gitDir, "MERGE_RR")) {
		// Otherwise rerere would take some later state of the files for their resolution.
		_, _ = r.with(setting{key: "rerere.enabled", value: "true"}).output("rerere", "clear") // The commit stands either way.
	}
	r.noteSkippedHooks("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
	short, _ := r.output("rev-parse", "--short", hash) // The whole hash will do.
	return cmp.Or(strings.TrimSpace(short), hash), nil
}

// assumedUnchanged returns the files at or below paths that are marked
// assume-unchanged, often to hide local secrets. Status and diff skip them, but a
// commit by path would include them.
func (r *Repo) assumedUnchanged(paths []string) (unseen []string, err error) {
	entries, err := r.fields(slices.Concat([]string{"ls-files", "-z", "-v"}, r.pathspecs(paths))...)
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "h "); ok {
			unseen = append(unseen, r.real(name))
		}
	}
	return unseen, err
}

// noteSkippedHooks says which of the named hooks git would have run.
func (r *Repo) noteSkippedHooks(names ...string) {
	dir := filepath.Join(r.commonDir, "hooks")
	if configured := r.settings.get("core.hookspath"); configured != "" {
		dir = r.expand(configured, r.Top)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err != nil || info.Mode()&0o111 == 0 && !r.ws.Host().Windows
	})
	if len(names) > 0 && !r.options.Hooks {
		r.note("Skipped hooks: %s. They run only if the server is started with --git-hooks.", strings.Join(names, ", "))
	}
}
