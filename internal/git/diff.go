package git

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A Change is a file that differs.
type Change struct {
	// From is the old path after a rename.
	Path, From string
	// Added and Removed count lines. They are not set beside a patch.
	Added, Removed int
	Binary         bool

	// These are the fields of git's raw format.
	status        byte
	before, after blob
}

// A Comparison is two states of the allowed files.
type Comparison struct {
	repo *Repo
	// command has no format and no paths yet.
	command []string
	paths   []string
	// OfWorkTree says that the new side is read from the disk.
	OfWorkTree bool
}

// diffFlags switch off the programs that a diff may run, and the settings that
// would change its form.
var diffFlags = []string{
	"--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short",
	"--no-color", "--no-relative", "--no-abbrev", "--raw", "-z",
}

// Diff compares as git diff does: the work tree with the index or with rev,
// the index with HEAD or rev if staged, or the ends of a range.
func (r *Repo) Diff(rev string, staged bool, paths []string) (*Comparison, error) {
	command := []string{"diff"}
	if staged {
		command = append(command, "--cached")
	}
	var v revision
	if rev != "" {
		var err error
		if v, err = r.resolve(rev); err != nil {
			return nil, err
		}
		command = append(command, v.String())
	}
	switch {
	case staged && v.dots != "":
		return nil, errors.New("staged compares the index with one commit; leave it out to compare the ends of a range")
	case !staged && rev == "":
		// A conflict would otherwise come as a combined diff, in another format.
		command = append(command, "--ours")
	}
	ofWorkTree := !staged && v.dots == ""
	if ofWorkTree && r.leaveIndex {
		if err := r.UseIndexCopy(); err != nil {
			return nil, err
		}
	}
	return &Comparison{repo: r, command: command, paths: paths, OfWorkTree: ofWorkTree}, nil
}

// Names lists the changes without counting lines.
func (c *Comparison) Names() ([]Change, error) { return c.run(nil, c.repo.Top, "") }

// Stat lists the changes with their counts of lines.
func (c *Comparison) Stat() ([]Change, error) { return c.run(nil, c.repo.Top, "", "--numstat") }

// Patch lists the changes and writes their unified diff to out. After an
// error, what was written must not be shown.
func (c *Comparison) Patch(out io.Writer) ([]Change, error) {
	// Names in the patch should be ones that the other tools accept.
	r, base, prefix := c.repo, c.repo.Top, ""
	flags := []string{"--patch", "--abbrev"}
	if shown := r.ws.Display(r.Top); shown != "." && filepath.IsLocal(shown) {
		prefix = filepath.ToSlash(shown) + "/"
	} else if !r.readable(r.Top) && r.ws.Display(r.ws.Base()) == "." {
		flags = append(flags, "--relative="+r.name(r.ws.Base())+"/")
		base = r.ws.Base()
	}
	return c.run(out, base, prefix, append(flags, "--src-prefix=a/"+prefix, "--dst-prefix=b/"+prefix)...)
}

// run repeats the comparison, excluding more paths each time, until git lists
// none that must be excluded. Git prints the list before the patch, so the patch
// that is kept holds nothing hidden. Git's names start at base, after prefix.
func (c *Comparison) run(patch io.Writer, base, prefix string, flags ...string) ([]Change, error) {
	r := c.repo
	paths, selected := r.splitSelection(c.paths)
	command := slices.Concat(c.command, diffFlags, flags, []string{"--find-renames"}, r.pathspecs(paths))
	var excluded []string
	for {
		var wanted []Change
		var unwanted []string
		_, err := r.compare(slices.Concat(command, r.exclusions(excluded)), base, func(changes []Change) io.Writer {
			wanted, unwanted = r.choose(changes, selected)
			switch {
			case len(unwanted) > 0 || patch == nil:
				return nil
			case len(wanted) < len(changes):
				return newPatchFilter(patch, wanted, base, prefix)
			}
			return patch
		})
		if err != nil {
			return nil, err
		}
		if len(unwanted) == 0 {
			return wanted, c.checkLinks(wanted)
		}
		before := len(r.exclusions(excluded))
		excluded = append(excluded, unwanted...)
		if len(r.exclusions(excluded)) == before {
			return nil, errors.New("access denied: git cannot leave a denied path out of this comparison; name the files in paths")
		}
	}
}

// choose returns the selected changes, and the paths that git must exclude:
// hidden ones, and the other end of a rename that has only one end selected.
func (w *workTree) choose(changes []Change, selected selection) (wanted []Change, exclude []string) {
	for _, change := range changes {
		ends := pathsOf([]Change{change})
		isWanted := slices.ContainsFunc(ends, selected.holds)
		if isWanted {
			wanted = append(wanted, change)
		}
		for _, path := range ends {
			if !w.readable(path) || isWanted && !selected.holds(path) {
				exclude = append(exclude, path)
			}
		}
	}
	return wanted, exclude
}

// checkLinks fails if git may have read a file through a symlink. Git checks a
// file's directories for links when it lists the file, but not when it reads it.
func (c *Comparison) checkLinks(changes []Change) error {
	for _, change := range changes {
		if !c.OfWorkTree || change.status == 'D' {
			continue
		}
		if _, err := sys.LstatReal(change.Path); errors.Is(err, workspace.ErrSwapped) {
			return c.repo.ws.Explain(change.Path, err)
		}
	}
	return nil
}

// changes lists all that a git diff with args finds, hidden paths included.
func (r *Repo) changes(args ...string) ([]Change, error) {
	return r.compare(slices.Concat([]string{"diff", "--no-renames"}, diffFlags, args), r.Top, nil)
}

// compare runs a diff in raw format. If patchTo is set, it chooses from the
// changes where the patch that follows them goes; nil discards it.
func (r runner) compare(args []string, base string, patchTo func([]Change) io.Writer) ([]Change, error) {
	pipe, out := io.Pipe()
	go func() { out.CloseWithError(r.stream(out, args...)) }()
	in := bufio.NewReaderSize(pipe, 64<<10)
	changes := readChanges(in, base)
	var patch io.Writer
	if patchTo != nil {
		patch = patchTo(changes)
	}
	if patch == nil {
		patch = io.Discard
	}
	// If git failed, readChanges stopped silently, and this read returns the error.
	_, err := io.Copy(patch, in)
	pipe.Close()
	return changes, err
}

// readChanges reads raw records, then any counts, up to the empty field that
// precedes a patch.
func readChanges(in *bufio.Reader, base string) (changes []Change) {
	next := func() string {
		field, _ := in.ReadString(0)
		return strings.TrimSuffix(field, "\x00")
	}
	position := map[string]int{}
	for record := next(); record != ""; record = next() {
		var change Change
		if raw := strings.Fields(record); record[0] == ':' && len(raw) == 5 {
			change = Change{before: blob{raw[0][1:], raw[2]}, after: blob{raw[1], raw[3]}, status: raw[4][0]}
			if change.status == 'R' {
				change.From = filepath.Join(base, next())
			}
			change.Path = filepath.Join(base, next())
			// A conflict is listed once as such, and again with its differences.
			if _, listed := position[change.Path]; !listed {
				position[change.Path] = len(changes)
				changes = append(changes, change)
			}
			continue
		}
		added, rest, _ := strings.Cut(record, "\t")
		removed, name, _ := strings.Cut(rest, "\t")
		if name == "" {
			_, name = next(), next()
		}
		if i, listed := position[filepath.Join(base, name)]; listed {
			changes[i].Binary = added == "-"
			changes[i].Added, _ = strconv.Atoi(added) // A binary file has "-", which counts as 0.
			changes[i].Removed, _ = strconv.Atoi(removed)
		}
	}
	return changes
}

// pathsOf returns the paths that changes touch, both ends of a rename included.
func pathsOf(changes []Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.From != "" {
			paths = append(paths, change.From)
		}
	}
	return paths
}
