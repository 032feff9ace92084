package git

import (
	"cmp"
	"fmt"
	"io"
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
	b := &Branch{Name: name, repo: r}
	if _, err := r.output("check-ref-format", b.ref()); err != nil {
		return nil, cmp.Or(r.ctx.Err(), invalid)
	}
	b.head, b.Commit = r.hashOf("HEAD"), r.hashOf(b.ref())
	b.Exists = b.Commit != ""
	var err error
	switch {
	case b.Exists && start != "":
		return nil, fmt.Errorf("the branch %s exists, and rev only says where a new one starts", name)
	case start != "":
		b.Commit, err = r.resolveCommit(start)
	case !b.Exists:
		b.Commit = b.head
	}
	return b, cmp.Or(err, r.ctx.Err())
}

func (b *Branch) ref() string { return "refs/heads/" + b.Name }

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
	out, err := b.repo.output("for-each-ref", "--format=%(upstream)%00%(worktreepath)", b.ref())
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
