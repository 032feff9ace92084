package ignore

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"fsu/scan/internal/gitindex"
)

// An IndexError reports that git's index could not be read, so that files which
// git both tracks and ignores may be missing from the scope.
type IndexError struct {
	Path   string
	Reason string
}

// Error names the index and the cause.
func (e *IndexError) Error() string {
	return fmt.Sprintf("git's index %s, which lists tracked files: %s", e.Path, e.Reason)
}

// A repoIndex is the index of one repository, which all its Dirs share.
type repoIndex struct {
	*gitindex.Index
	gitDir   string
	hashSize int
	fold     bool
	err      error
}

func (r *repoIndex) load() { r.Index, r.err = gitindex.Load(r.gitDir, r.hashSize) }

func (r *repoIndex) key(path string) string {
	if r.fold {
		return gitindex.Fold(path)
	}
	return path
}

// at returns the part of the index below prefix.
func (r *repoIndex) at(prefix string) tracked {
	whole := tracked{index: r, paths: r.Paths, sparse: r.Sparse}
	if r.fold {
		whole.paths = r.Folded()
	}
	return whole.narrowed(prefix)
}

// tracked is the part of an index below one directory. It is zero where no index counts.
type tracked struct {
	index *repoIndex
	// prefix is the directory's path below the top and a slash, or empty.
	prefix        string
	paths, sparse []string
}

func (t tracked) narrowed(prefix string) tracked {
	return tracked{t.index, prefix, withPrefix(t.paths, t.index.key(prefix)), withPrefix(t.sparse, prefix)}
}

func withPrefix(sorted []string, prefix string) []string {
	start, _ := slices.BinarySearch(sorted, prefix)
	rest := sorted[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// holds reports whether git tracks an entry, or anything below it.
func (t *tracked) holds(name string, isDir bool) bool {
	if len(t.paths) == 0 {
		return false
	}
	name = t.index.key(name)
	find := func(name string) (int, bool) {
		return slices.BinarySearchFunc(t.paths, name, func(path, name string) int {
			return strings.Compare(path[len(t.prefix):], name)
		})
	}
	if _, found := find(name); found || !isDir {
		return found
	}
	i, _ := find(name + "/")
	return i < len(t.paths) && strings.HasPrefix(t.paths[i][len(t.prefix):], name+"/")
}

// readIndex makes d the top of a repository whose index counts.
func (d *Dir) readIndex(repo repository, config *gitConfig) []error {
	index := &repoIndex{gitDir: repo.gitDir, hashSize: config.hashSize, fold: config.ignoreCase}
	index.load()
	d.tracked, d.onlyTracked = index.at(""), false
	cause := index.err
	if cause == nil || d.filter.cfg.NoVCS {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = failure.Err
	}
	return []error{&IndexError{filepath.Join(repo.gitDir, "index"), cause.Error()}}
}

// leavesOut reports whether an entry of d is ignored, given the rule that decides it.
func (d *Dir) leavesOut(name string, isDir bool, r rule, from source) bool {
	if r.excludes() && !from.isGit() {
		return true
	}
	return (r.excludes() || d.onlyTracked) && !d.tracked.holds(name, isDir)
}

// OnlyTracked reports whether git's rules leave out d, so that it is walked for
// its tracked files alone. A walk that starts at d covers more. It is false for a nil Dir.
func (d *Dir) OnlyTracked() bool { return d != nil && d.onlyTracked }

// SparseEntries yields the names in d, and whether each is a directory's, at or below
// which a sparse checkout leaves something out. An empty name stands for all of d.
// It needs [Config.Tracked].
func (d *Dir) SparseEntries() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		prefix := d.tracked.prefix
		for rest := d.tracked.sparse; len(rest) > 0 && !d.skippedWorktree; {
			name, _, isDir := strings.Cut(rest[0][len(prefix):], "/")
			count := 1
			if isDir {
				count = max(1, len(withPrefix(rest, prefix+name+"/")))
			}
			rest = rest[count:]
			if !yield(name, isDir) {
				return
			}
		}
	}
}

// OwnsIndex reports, after [Dir.Load], whether d is the first directory of its
// walk in a repository whose index counts.
func (d *Dir) OwnsIndex() bool {
	return d.tracked.index != nil && (d.isStart || d.tracked.prefix == "")
}

// ReloadIndex brings the index that d owns up to date. If that has changed, call
// [Dir.Retrack] on d and all below it. It is not ok if the index has become readable
// or unreadable, since Load would now report otherwise.
//
// Neither method is safe for concurrent use with Decide or Child.
func (d *Dir) ReloadIndex() (changed, ok bool) {
	index := d.tracked.index
	old := *index
	index.load()
	return index.Index != old.Index, (index.err == nil) == (old.err == nil)
}

// Retrack applies a reloaded index to d, and reports whether its verdicts may have changed.
func (d *Dir) Retrack() bool {
	old := d.tracked
	if old.index != nil {
		d.tracked = old.index.at(old.prefix)
	}
	return !slices.Equal(old.paths, d.tracked.paths) || !slices.Equal(old.sparse, d.tracked.sparse)
}
