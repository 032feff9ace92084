package git

import (
	"io"
	"math"
	"slices"
	"strconv"
)

// A History selects commits.
type History struct {
	// Rev is a commit or a range; empty means HEAD.
	Rev   string
	Paths []string
	Limit int
	// Full adds the whole hash, the author and the date to each subject.
	Full bool
}

var logFlags = []string{"log", "--no-color", "--no-notes", "--no-show-signature", "--no-mailmap"}

// Log writes a line for each commit to out, newest first. Inside a larger
// repository, only commits that touch the allowed directories count.
func (r *Repo) Log(out io.Writer, h History) error {
	// Git would read a larger count modulo 2^32.
	args := []string{"--max-count=" + strconv.Itoa(min(h.Limit, math.MaxInt32)), "--format=%h %s"}
	if h.Full {
		args[1] = "--format=%H %s (%an, %as, %ar)"
	}
	if h.Rev != "" {
		v, err := r.resolve(h.Rev)
		if err != nil {
			return err
		}
		args = append(args, v.String())
	}
	err := r.stream(out, slices.Concat(logFlags, args, r.pathspecs(h.Paths))...)
	if failedWith(err, "does not have any commits yet") {
		return nil
	}
	return err
}

// Show returns a commit's header and message, and its comparison with its
// first parent.
func (r *Repo) Show(rev string, paths []string) (header string, c *Comparison, err error) {
	const format = "--format=commit %H%nAuthor: %an <%ae>%nDate:   %ai%n%n%w(0,4,4)%B"
	commit, err := r.resolveCommit(rev)
	if err != nil {
		return "", nil, err
	}
	header, err = r.output(slices.Concat(logFlags, []string{"--max-count=1", format, commit, "--"})...)
	if err != nil {
		return "", nil, err
	}
	command := []string{"show", "--format=", "--no-notes", "--diff-merges=first-parent", commit}
	return header, &Comparison{repo: r, command: command, paths: paths}, nil
}
