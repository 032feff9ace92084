package ignore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Dir holds the rules in force in one directory.
type Dir struct {
	filter          *Filter
	parent          *Dir   // nil for the topmost directory whose rules are read
	name            string // the absolute path if there is no parent
	depth           int
	rules           cursors
	globs           cursors
	inputs          []string
	origins         []origin // of the lists of rules added here
	gitRules        bool     // .gitignore counts here
	gitFold         bool     // the repository sets core.ignoreCase
	isStart         bool
	skippedWorktree bool
	tracked         tracked
	onlyTracked     bool
	// toAnchor holds the names that lead down to Config.Dir, if the walk will pass it.
	toAnchor []string
}

// An origin is the file that a list of rules came from.
type origin struct {
	rank rank
	path string
}

func (d *Dir) origin(r rank) string {
	for ; d != nil; d = d.parent {
		for _, o := range slices.Backward(d.origins) {
			if o.rank == r {
				return o.path
			}
		}
	}
	return ""
}

// ignoreFiles are the files that any directory may hold.
var ignoreFiles = [...]struct {
	name   string
	marker Markers
	source source
}{
	{".gitignore", markGitignore, fromGitignore},
	{".ignore", markIgnore, fromIgnore},
	{".rgignore", markRgignore, fromRgignore},
}

// Child returns the state of d's subdirectory name, which is yet to be loaded.
// It is safe for concurrent use after [Dir.Load], and does not keep name.
func (d *Dir) Child(name string) *Dir {
	child := &Dir{
		filter: d.filter, parent: d, name: strings.Clone(name), depth: d.depth + 1,
		rules: d.rules.descend(name), globs: d.globs.descend(name),
		gitRules: d.gitRules, gitFold: d.gitFold,
	}
	if d.tracked.index != nil {
		child.tracked = d.tracked.narrowed(d.tracked.prefix + name + "/")
		child.onlyTracked = d.onlyTracked || d.rules.match(name, true).excludes()
	}
	if len(d.toAnchor) > 0 && d.toAnchor[0] == name {
		child.toAnchor = d.toAnchor[1:]
		if len(child.toAnchor) == 0 {
			child.anchorFlagRules(nil)
		}
	}
	return child
}

// Load adds the directory's own rules. Call it once on each Dir, a start too,
// before Decide or Child. has tells what the listing held, and read returns the
// contents of a file in it. The errors are warnings: d is usable after them.
func (d *Dir) Load(has Markers, read func(name string) ([]byte, error)) []error {
	if has == 0 {
		return nil
	}
	if has&markGit != 0 && d.filter.cfg.SkipWorktrees && !d.isStart && findRepository(d.path(), d.readInput).isLinked() {
		d.skippedWorktree = true
		return nil
	}
	var errs []error
	if has&markRepository != 0 && d.filter.cfg.findsRepositories() {
		errs = d.enterRepository(!d.filter.cfg.NoExclude)
	}
	for _, file := range ignoreFiles {
		if has&file.marker != 0 && d.reads(file.source) {
			data, err := read(file.name)
			errs = append(errs, d.addRules(file.source, filepath.Join(d.path(), file.name), data, err)...)
		}
	}
	return errs
}

// SkippedWorktree reports, after [Dir.Load], whether [Config.SkipWorktrees] leaves
// out all of d's entries. It is false for a nil Dir.
func (d *Dir) SkippedWorktree() bool { return d != nil && d.skippedWorktree }

// Inputs returns the files outside the walked listings that d's own rules were
// read from, or would be if they existed. While none of them changes, appears
// or goes, and the directory's own ignore files stay the same, so do its rules.
// It is complete after [Dir.Load].
func (d *Dir) Inputs() []string { return d.inputs }

func (d *Dir) path() string {
	if d.parent == nil {
		return d.name
	}
	return filepath.Join(d.parent.path(), d.name)
}

func (d *Dir) reads(s source) bool {
	cfg := &d.filter.cfg
	switch s {
	case fromGitignore:
		return d.gitRules && !cfg.NoVCS
	case fromRgignore:
		return !cfg.NoDot && !cfg.NoRgignore
	default:
		return !cfg.NoDot
	}
}

// addRules adds the outcome of reading an ignore file.
func (d *Dir) addRules(s source, path string, data []byte, err error) []error {
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return []error{err}
	}
	root, errs := parseRules(path, data, syntax{git: s.isGit(), fold: d.filter.cfg.FoldCase || s.isGit() && d.gitFold})
	d.rules = d.rules.with(root, rankOf(s, d.depth))
	d.origins = append(d.origins, origin{rankOf(s, d.depth), path})
	return errs
}

// readInput reads a file outside the walked listings, and notes it.
func (d *Dir) readInput(path string) ([]byte, error) {
	d.inputs = append(d.inputs, path)
	return readRegular(path)
}

func (d *Dir) addInput(s source, path string) []error {
	data, err := d.readInput(path)
	return d.addRules(s, path, data, err)
}

// enterRepository makes d the top of a repository, which git's rules from
// further up do not reach into.
func (d *Dir) enterRepository(withExclude bool) []error {
	d.gitRules = true
	d.rules = slices.DeleteFunc(slices.Clone(d.rules), func(c cursor) bool {
		s := c.rank.source()
		return s == fromGlobal || s.isGit() && !d.filter.cfg.NoRequireGit
	})
	repo := findRepository(d.path(), d.readInput)
	config := loadGitConfig(repo, d.readInput)
	var errs []error
	if d.filter.cfg.Tracked {
		errs = d.readIndex(repo, config)
	}
	if d.filter.cfg.NoVCS {
		return errs
	}
	errs = append(errs, d.addGlobal(config)...)
	if withExclude {
		errs = append(errs, d.addInput(fromExclude, filepath.Join(repo.commonDir, "info", "exclude"))...)
	}
	return errs
}

// findsRepositories reports whether the top of a repository makes any difference.
func (c *Config) findsRepositories() bool { return !c.NoVCS || c.Tracked }

// addGlobal applies git's configuration.
func (d *Dir) addGlobal(config *gitConfig) []error {
	d.gitFold = config.ignoreCase && d.filter.cfg.GitCase
	if d.filter.cfg.NoGlobal || config.excludesFile == "" {
		return nil
	}
	return d.addInput(fromGlobal, resolve(d.path(), config.excludesFile))
}

// Start returns the state of a directory where a walk begins, with the rules
// that reach it from above. It is yet to be loaded. The errors are warnings.
// The directory itself is not judged: what the user names is searched.
func (f *Filter) Start(absDir string) (*Dir, []error) { return f.StartAs(absDir, absDir) }

// StartAs is Start for a directory that the user spelled as given, which is the
// path that [Config.Globs] and [Config.Files] see.
func (f *Filter) StartAs(absDir, given string) (*Dir, []error) {
	absDir = filepath.Clean(absDir)
	errs := slices.Clone(f.fileErrs)
	levels, inputs := f.levelsAbove(absDir)
	d := &Dir{filter: f, name: levels[0].path, gitRules: f.cfg.NoRequireGit || f.cfg.Ceiling != ""}
	for i, above := range levels[:len(levels)-1] {
		errs = append(errs, d.loadAbove(above)...)
		inputs = append(inputs, d.inputs...)
		d = d.Child(filepath.Base(levels[i+1].path))
	}
	if f.cfg.NoRequireGit && !f.cfg.NoVCS && !slices.ContainsFunc(levels, func(l level) bool { return l.isRepository }) {
		errs = append(errs, d.addGlobal(loadGitConfig(repository{}, d.readInput))...)
	}
	d.inputs = append(inputs, d.inputs...)
	d.isStart, d.onlyTracked = true, false
	d.addFlagRules(given)
	return d, errs
}

// A level is the start or a directory above it.
type level struct {
	path         string
	isRepository bool
}

// levelsAbove lists the directories whose rules can reach start, from the
// topmost down to start itself, and the paths that it probed for repositories.
func (f *Filter) levelsAbove(start string) (levels []level, probed []string) {
	if !f.cfg.findsRepositories() && f.cfg.NoDot {
		return []level{{path: start}}, nil
	}
	confined := f.cfg.Ceiling != ""
	for path := physical(start); ; path = filepath.Dir(path) {
		here := level{path: path}
		// Without a ceiling, the start's own listing tells soon enough.
		if confined || len(levels) > 0 && f.cfg.findsRepositories() {
			git, jj := filepath.Join(path, ".git"), filepath.Join(path, ".jj")
			here.isRepository = exists(git) || exists(jj)
			if len(levels) > 0 {
				probed = append(probed, git, jj)
			}
		}
		levels = append(levels, here)
		if confined && here.isRepository {
			break
		}
		if filepath.Dir(path) == path {
			if confined {
				ceiling := physical(f.cfg.Ceiling)
				levels = levels[:1+max(0, slices.IndexFunc(levels, func(l level) bool { return l.path == ceiling }))]
			}
			break
		}
	}
	slices.Reverse(levels)
	return levels, probed
}

// loadAbove is Load for a directory that is not listed.
func (d *Dir) loadAbove(l level) []error {
	cfg := &d.filter.cfg
	var errs []error
	if l.isRepository && cfg.findsRepositories() {
		errs = d.enterRepository(!cfg.NoExclude && !cfg.NoParent)
	}
	for _, file := range ignoreFiles {
		if cfg.NoParent || !d.reads(file.source) {
			continue
		}
		// Links count as they do in a walk, so that the start makes no difference.
		if path := filepath.Join(l.path, file.name); (file.source.isGit() || cfg.Ceiling != "") && isLink(path) {
			d.inputs = append(d.inputs, path)
		} else {
			errs = append(errs, d.addInput(file.source, path)...)
		}
	}
	return errs
}

// physical resolves symlinks, as git does before it looks for a repository.
func physical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
