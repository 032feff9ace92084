package git

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Branches writes a line for each branch to out, with a star at the current one.
func (r *Repo) Branches(out io.Writer) error {
	const format = "--format=%(HEAD) %(refname:lstrip=2) %(objectname:short)%(if)%(upstream:track)%(then) %(upstream:track)%(end) %(subject)"
	return r.stream(out, "for-each-ref", format, "refs/heads", "refs/remotes")
}

// A Branch is a local branch, which need not exist yet.
type Branch struct {
	Name string
	// Commit is where it points, or will; "" in a repository with no commit.
	Commit string
	Exists bool
	// head is the current commit, if there is one.
	head string
	repo *Repo
}

// Branch looks up name. A new branch is to start at the commit start, or at HEAD.
func (r *Repo) Branch(name, start string) (*Branch, error) {
	invalid := fmt.Errorf("%.200q is not a valid branch name", name)
	// Git would take these for an option or for another branch.
	if strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return nil, invalid
	}
	b, ref := &Branch{Name: name, repo: r}, "refs/heads/"+name
	// Git prints the hashes up to the first ref that is missing.
	out, _ := r.output("show-ref", "--verify", "--hash", "HEAD", ref)
	if b.head, out, _ = strings.Cut(out, "\n"); b.head == "" {
		out, _ = r.output("show-ref", "--verify", "--hash", ref)
	}
	if b.Commit, b.Exists = strings.TrimSpace(out), out != ""; b.Exists {
		if start != "" {
			return nil, fmt.Errorf("the branch %s exists, and rev only says where a new one starts", name)
		}
		return b, nil
	}
	if !plainName.MatchString(name) {
		if _, err := r.output("check-ref-format", ref); err != nil {
			return nil, cmp.Or(r.ctx.Err(), invalid)
		}
	}
	var err error
	if b.Commit = b.head; start != "" {
		b.Commit, err = r.resolveCommit(start)
	}
	return b, cmp.Or(err, r.ctx.Err())
}

// plainName matches only valid names, and most of them.
var plainName = regexp.MustCompile(`^[\w-]+(/[\w-]+)*$`)

// from returns the commit that a switch would leave or, before the first, the empty tree.
func (b *Branch) from() (string, error) {
	if b.head != "" {
		return b.head, nil
	}
	return b.repo.head()
}

// Create makes the branch without switching to it.
func (b *Branch) Create() error {
	_, err := b.repo.output("branch", "--no-track", "--", b.Name, b.Commit)
	return err
}

// Delete removes the branch. Without force, it must have been merged.
func (b *Branch) Delete(force bool) error {
	flag := "-d"
	if force {
		flag = "-D"
	}
	_, err := b.repo.output("branch", flag, "--", b.Name)
	if failedWith(err, "not fully merged") {
		return b.notMerged()
	}
	return err
}

func (b *Branch) notMerged() error {
	return fmt.Errorf("the branch %s is not fully merged; add force:true to delete it anyway", b.Name)
}

// TryDelete fails where Delete would, and changes nothing.
func (b *Branch) TryDelete(force bool) error {
	out, err := b.repo.output("for-each-ref", "--format=%(upstream)%00%(worktreepath)", "refs/heads/"+b.Name)
	upstream, workTree, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\x00")
	switch {
	case workTree != "":
		return fmt.Errorf("the branch %s is checked out", b.Name)
	case err != nil || force:
		return err
	}
	into, err := b.repo.resolveCommit(cmp.Or(upstream, "HEAD"))
	if err != nil { // The upstream is gone.
		into = "HEAD"
	}
	if _, err := b.repo.output("merge-base", "--is-ancestor", b.Commit, into); err != nil {
		return cmp.Or(b.repo.ctx.Err(), b.notMerged())
	}
	return nil
}

// PlanSwitch returns the files that switching to the branch would change, or
// refuses if any of them may not be.
func (b *Branch) PlanSwitch() ([]string, error) {
	r := b.repo
	if b.Commit == b.head {
		return nil, nil
	}
	head, err := b.from()
	if err != nil {
		return nil, err
	}
	changes, err := r.changes(head, b.Commit, "--")
	if err != nil {
		return nil, err
	}
	paths := pathsOf(changes)
	if err := r.checkWritable("checkout", paths); err != nil {
		return nil, err
	}
	return paths, r.checkFilters(paths)
}

// TrySwitch fails where Switch would overwrite something among paths, which
// PlanSwitch returned. Call KeepIndex first, since it refreshes the index.
func (b *Branch) TrySwitch(paths []string) error {
	r := b.repo
	if len(paths) == 0 {
		return nil
	}
	head, err := b.from()
	if err != nil {
		return err
	}
	if _, err := r.output("update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return err
	}
	if _, err := r.output("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", head, b.Commit); err != nil {
		return err
	}
	// Unlike our switch, read-tree does not mind overwriting ignored files.
	untracked, err := r.fields(slices.Concat([]string{"ls-files", "-z", "--others"}, r.pathspecs(nil))...)
	covered := r.covered(untracked)
	if i := slices.IndexFunc(paths, func(path string) bool { return covered[path] }); i >= 0 {
		return fmt.Errorf("the checkout would overwrite ignored files at %s", r.ws.Display(paths[i]))
	}
	return err
}

// Switch checks out the branch, and creates it if it is new. Call PlanSwitch
// first. Git refuses to overwrite local changes, and untracked or ignored files.
func (b *Branch) Switch() error {
	// Without --quiet, git lists local changes, and looks into submodules for them.
	args := []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules"}
	if !b.Exists {
		args = append(args, "--no-track", "--create")
	}
	if args = append(args, b.Name); !b.Exists && b.Commit != "" {
		args = append(args, b.Commit)
	}
	// An interrupted checkout would leave files of both branches.
	run := b.repo.steady()
	if _, err := run.output(args...); err != nil {
		// Git goes through with it if a file cannot be written or a hook fails.
		if head, _ := run.output("symbolic-ref", "HEAD"); head != "refs/heads/"+b.Name+"\n" {
			return err
		}
		b.repo.note("The switch was made, but git then failed, so check the status: %v", err)
	}
	b.repo.noteSkippedHooks("post-checkout")
	return nil
}
