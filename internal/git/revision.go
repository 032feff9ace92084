package git

import (
	"fmt"
	"strings"
)

// A revision is one commit or a range, given by hashes, which git cannot mistake for a path or an option.
type revision struct{ from, dots, to string }

func (v revision) String() string { return v.from + v.dots + v.to }

// resolve accepts a commit or a range of commits. Git would also take a blob
// or a tree, which shows a file under no name or the wrong one.
func (r runner) resolve(rev string) (revision, error) {
	bad := fmt.Errorf(`rev %.200q does not name a commit; give a branch, tag or hash, such as "HEAD~1" or "main..topic", and put files in paths`, rev)
	if strings.HasPrefix(rev, "-") || strings.ContainsAny(rev, "\x00\r\n") {
		return revision{}, bad
	}
	var v revision
	ends := []string{rev}
	for _, dots := range []string{"...", ".."} {
		if strings.Contains(rev, dots) {
			v.dots, ends = dots, strings.SplitN(rev, dots, 2)
			break
		}
	}
	var query strings.Builder
	for _, end := range ends {
		if end == "" {
			end = "HEAD"
		}
		query.WriteString(end + "^{commit}\n")
	}
	out, err := r.reading(query.String()).output("cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return v, err
	}
	for i, line := range strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", len(ends)) {
		hash, isCommit := strings.CutSuffix(line, " commit")
		if !isCommit {
			return v, bad
		}
		ends[i] = hash
	}
	v.from = ends[0]
	if v.dots != "" {
		v.to = ends[1]
	}
	return v, nil
}

// resolveCommit is resolve for an action that takes no range.
func (r runner) resolveCommit(rev string) (string, error) {
	v, err := r.resolve(rev)
	if err == nil && v.dots != "" {
		err = fmt.Errorf("rev %.200q is a range, which only diff and log take; give one commit", rev)
	}
	return v.from, err
}

// head returns the current commit or, before the first, the empty tree.
func (r runner) head() (string, error) {
	out, err := r.output("rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		out, err = r.output("hash-object", "-t", "tree", "--stdin")
	}
	return strings.TrimSpace(out), err
}

// hashOf returns what a ref points to, or "" if there is no such ref.
func (r runner) hashOf(ref string) string {
	out, _ := r.output("show-ref", "--verify", "--hash", ref) // It fails for a missing ref.
	return strings.TrimSpace(out)
}

// currentRef returns the full name of the current branch, or "" if there is none.
func (r runner) currentRef() string {
	out, _ := r.output("symbolic-ref", "--quiet", "HEAD") // It fails if HEAD is detached.
	return strings.TrimSuffix(out, "\n")
}
