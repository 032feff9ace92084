// Package ignore decides which directory entries are in a search's scope:
// ignore files, git's excludes, hidden names, globs and file types.
//
// Precedence is ripgrep's. Globs come first, then .rgignore, .ignore,
// .gitignore, info/exclude, the global excludes and [Config.Files]. Among files
// of one kind the nearest wins, and within a file the last matching line. Git's
// own files are read exactly as git reads them; the others have ripgrep's
// syntax, which adds {a,b}.
//
// No path is ever built or matched. Each file is compiled to a tree of path
// segments, and a [Dir] holds the nodes that the way down to it has reached, so
// a decision looks at one name and only at rules that can match there.
package ignore

import (
	"fmt"
	"path/filepath"
	"strings"

	"fsu/internal/text"
)

// Config says which rules apply. The zero value gives ripgrep's defaults.
type Config struct {
	Hidden       bool // search entries whose names start with a dot
	NoDot        bool // drop .ignore and .rgignore
	NoRgignore   bool // drop only .rgignore
	NoVCS        bool // drop .gitignore, info/exclude and the global excludes
	NoExclude    bool // drop info/exclude
	NoGlobal     bool // drop the global excludes
	NoParent     bool // drop the ignore files above the start
	NoRequireGit bool // apply git's rules outside repositories, and across their edges
	SkipGit      bool // leave out .git, .svn, .hg and the like, whatever else says
	FoldCase     bool // match ignore files in either case
	GitCase      bool // match git's own in either case where core.ignoreCase says so

	// SkipWorktrees leaves out all that is in a linked git work tree below the start.
	SkipWorktrees bool

	// Tracked keeps a file that is in git's index, whatever git's own rules say of
	// it or of a directory above it. In a nested repository, that one's index counts.
	Tracked bool

	// Files are more ignore files, anchored at Dir. Later ones win.
	Files []string

	// Ceiling, if set, limits the rules read above the start: up to the top of
	// the repository that holds it or, with none, up to this directory. It also
	// makes .gitignore count without a repository.
	Ceiling string

	// Globs override every ignore rule. The last to match wins. If any is not
	// negated, a file that matches none is left out.
	Globs []Glob

	// Dir is the absolute directory that Globs and Files are relative to. If it
	// is empty, they are anchored at each start.
	Dir string

	// Types selects files by type, and may be nil.
	Types *Types
}

// A Glob is a line in gitignore format with the opposite sense: it selects
// what it matches, and leaves it out if it starts with "!". It may hold {a,b}.
type Glob struct {
	Pattern  string
	FoldCase bool
}

// A Verdict says whether an entry is in scope and, if not, why.
type Verdict uint8

// The verdicts.
const (
	Keep     Verdict = iota
	Ignored          // by an ignore rule
	Hidden           // by its leading dot, or a mark
	Filtered         // by a glob, a file type, SkipGit or SkipWorktrees
)

// Markers is a set of the names that change a directory's rules.
type Markers uint8

const (
	markGit Markers = 1 << iota
	markJJ
	markGitignore
	markIgnore
	markRgignore

	markRepository = markGit | markJJ
)

// MarkerOf returns the marker for a name, which is 0 for most. A walker ORs
// these over a listing, so that [Dir.Load] need not probe for files.
func MarkerOf(name string) Markers {
	switch name {
	case ".git":
		return markGit
	case ".jj":
		return markJJ
	case ".gitignore":
		return markGitignore
	case ".ignore":
		return markIgnore
	case ".rgignore":
		return markRgignore
	}
	return 0
}

// A Filter is a compiled Config. It is safe for concurrent use, and keeps
// nothing from the disk but the contents of [Config.Files].
type Filter struct {
	cfg      Config
	globs    ruleList
	types    ruleList
	typeSet  cursors
	files    []*node // of cfg.Files; nil for one with no rules
	fileErrs []error
}

// New compiles cfg. A bad glob or an unknown type is an error. Trouble with
// cfg.Files does not prevent a search, and is reported by [Filter.Start].
func New(cfg Config) (*Filter, error) {
	f := &Filter{cfg: cfg}
	for _, g := range cfg.Globs {
		if err := f.globs.add(g.Pattern, syntax{strict: true, fold: g.FoldCase}); err != nil {
			return nil, err
		}
	}
	if cfg.Types != nil {
		if err := cfg.Types.compile(&f.types); err != nil {
			return nil, err
		}
		f.typeSet = f.typeSet.with(f.types.root, 0)
	}
	f.files = make([]*node, len(cfg.Files))
	for i, path := range cfg.Files {
		// Not readRegular: a shell's <(...) is a pipe.
		data, err := text.ReadListFile(f.abs(path))
		if err != nil {
			f.fileErrs = append(f.fileErrs, err)
			continue
		}
		root, errs := parseRules(path, data, syntax{fold: cfg.FoldCase})
		f.files[i], f.fileErrs = root, append(f.fileErrs, errs...)
	}
	return f, nil
}

func (f *Filter) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.cfg.Dir, path)
}

// Decide says whether the entry name of d is in scope. It is safe for
// concurrent use after [Dir.Load], and does not keep name. It allocates nothing,
// unless it has to look in git's index.
func (d *Dir) Decide(name string, isDir bool) Verdict { return d.DecideMarked(name, isDir, false) }

// DecideMarked is Decide for an entry that the system may mark as hidden
// whatever its name, as Windows does.
func (d *Dir) DecideMarked(name string, isDir, hidden bool) Verdict {
	f := d.filter
	if d.skippedWorktree || f.cfg.SkipGit && isStoreName(name, isDir) {
		return Filtered
	}
	if f.globs.root != nil {
		switch r := d.globs.match(name, isDir); {
		case r&negated != 0, r == 0 && !isDir && f.globs.hasPositive:
			return Filtered
		case r != 0:
			return Keep
		}
	}
	r, from := d.rules.best(name, isDir)
	if d.leavesOut(name, isDir, r, from.source()) {
		return Ignored
	}
	if f.types.root != nil && !isDir {
		switch t := f.typeSet.match(name, false); {
		case t&negated != 0, t == 0 && f.types.hasPositive:
			return Filtered
		case t != 0:
			return Keep
		}
	}
	if r&negated == 0 && !f.cfg.Hidden && (hidden || strings.HasPrefix(name, ".")) {
		return Hidden
	}
	return Keep
}

// Explain words a verdict other than Keep that d gave an entry. For one that
// is ignored, it names the file and the line of the rule.
func (d *Dir) Explain(name string, isDir bool, v Verdict) string {
	switch v {
	case Hidden:
		return "hidden"
	case Ignored:
		r, from := d.rules.best(name, isDir)
		if r == 0 || r&negated != 0 {
			return "untracked, in an ignored directory"
		}
		return fmt.Sprintf("ignored by %s:%d", d.origin(from), r/ruleStep)
	default:
		return "not selected by the globs and file types"
	}
}
