package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/workspace"
)

// real returns the path for a name that git printed.
func (r *Repo) real(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

// name returns git's name for a path in the work tree; the top's is empty.
func (r *Repo) name(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(path[len(r.Top):]), "/")
}

// nameList formats paths for a command that reads them with -z --stdin.
func (r *Repo) nameList(paths []string) string {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(r.name(path) + "\x00")
	}
	return list.String()
}

// pathspecs returns the last arguments of a command that is to cover paths or,
// with none, the allowed part of the work tree.
func (r *Repo) pathspecs(paths []string) []string {
	if len(paths) == 0 {
		if r.ws.RootOf(r.Top) != "" {
			return []string{"--"}
		}
		for _, root := range r.ws.Roots() {
			if workspace.Within(root.Path, r.Top) {
				paths = append(paths, root.Path)
			}
		}
	}
	specs := []string{"--"}
	for _, path := range paths {
		if path == r.Top {
			specs = append(specs, ".")
		} else {
			specs = append(specs, ":(literal)"+r.name(path))
		}
	}
	return specs
}

// exclusions returns pathspecs that leave out paths. All the paths in a denied
// directory share one pathspec.
func (r *Repo) exclusions(paths []string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		for dir := filepath.Dir(path); dir != r.Top && r.ws.RootOf(dir) != "" && !r.readable(dir); dir = filepath.Dir(dir) {
			path = dir
		}
		specs[i] = ":(exclude,literal)" + r.name(path)
	}
	slices.Sort(specs)
	return slices.Compact(specs)
}

func (r *Repo) readable(path string) bool { return r.ws.Allows(path, workspace.Read) }
func (r *Repo) writable(path string) bool { return r.ws.Allows(path, workspace.Write) }

// checkWritable refuses an action that would touch a path that may not be
// changed. It names only what may be seen.
func (r *Repo) checkWritable(action string, paths []string) error {
	for _, path := range paths {
		if !r.readable(path) {
			return fmt.Errorf("access denied: the %s would touch a path that is denied or outside the allowed directories", action)
		}
		if err := r.ws.Check(path, workspace.Write); err != nil {
			return fmt.Errorf("the %s would touch %w", action, err)
		}
	}
	return nil
}

// A revision is one commit or a range, given by hashes, which git cannot mistake for a path or an option.
type revision struct{ from, dots, to string }

func (v revision) String() string { return v.from + v.dots + v.to }

// resolve accepts a commit or a range of commits. Git would also take a blob
// or a tree, which shows a file under no name or the wrong one.
func (r *Repo) resolve(rev string) (revision, error) {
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
func (r *Repo) resolveCommit(rev string) (string, error) {
	v, err := r.resolve(rev)
	if err == nil && v.dots != "" {
		err = fmt.Errorf("rev %.200q is a range, which only diff and log take; give one commit", rev)
	}
	return v.from, err
}

// head returns the current commit or, before the first, the empty tree.
func (r *Repo) head() (string, error) {
	out, err := r.output("rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		out, err = r.output("hash-object", "-t", "tree", "--stdin")
	}
	return strings.TrimSpace(out), err
}
