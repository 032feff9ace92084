package ignore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Git gives up on includes nested deeper than maxIncludeDepth. maxIncludes
// keeps a file that includes itself many times from taking for ever.
const (
	maxIncludeDepth = 10
	maxIncludes     = 1000
)

// The sizes of an object's name, in bytes.
const sha1Size, sha256Size = 20, 32

type readFunc func(path string) ([]byte, error)

// A repository says where git keeps a work tree's own files, and where those
// that it shares with linked work trees.
type repository struct{ gitDir, commonDir string }

// findRepository follows the .git file of a linked work tree or a submodule.
func findRepository(top string, read readFunc) repository {
	gitDir := filepath.Join(top, ".git")
	if info, err := os.Stat(gitDir); err != nil || info.IsDir() {
		return repository{gitDir, gitDir}
	}
	data, _ := read(gitDir)
	if target, ok := strings.CutPrefix(string(data), "gitdir: "); ok {
		gitDir = resolve(top, strings.TrimRight(target, "\r\n"))
	}
	data, _ = read(filepath.Join(gitDir, "commondir"))
	return repository{gitDir, resolve(gitDir, strings.TrimRight(string(data), "\r\n"))}
}

// resolve makes path absolute, from dir if it is relative.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// gitConfig holds the few settings of git's that bear on ignore rules, attributes and the index.
type gitConfig struct {
	excludesFile   string
	attributesFile string
	ignoreCase     bool
	worktreeConfig bool
	hashSize       int

	repo     repository
	home     string
	read     readFunc
	includes int
	// remotes holds the URLs seen, and asksRemotes says that a condition is about them.
	remotes     []string
	asksRemotes bool
}

// loadGitConfig reads git's configuration in git's order: the system's, the
// user's, the repository's, the work tree's and the environment's. A file that
// cannot be read sets nothing.
func loadGitConfig(repo repository, read readFunc) *gitConfig {
	c := readGitConfig(repo, read, nil)
	if c.asksRemotes {
		// Such a condition is about the remotes of later files too.
		return readGitConfig(repo, read, c.remotes)
	}
	return c
}

func readGitConfig(repo repository, read readFunc, remotes []string) *gitConfig {
	c := &gitConfig{repo: repo, read: read, home: os.Getenv("HOME"), remotes: remotes, hashSize: sha1Size}
	if c.home == "" {
		c.home, _ = os.UserHomeDir()
	}
	xdg := os.Getenv("XDG_CONFIG_HOME")
	if xdg == "" && c.home != "" {
		xdg = filepath.Join(c.home, ".config")
	}
	if xdg != "" {
		c.excludesFile = filepath.Join(xdg, "git", "ignore")
		c.attributesFile = filepath.Join(xdg, "git", "attributes")
	}
	if !gitBool(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.loadFile(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if path, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		c.loadFile(path, 0)
	} else if xdg != "" {
		c.loadFile(filepath.Join(xdg, "git", "config"), 0)
		c.loadFile(c.expandHome("~/.gitconfig"), 0)
	}
	if repo.gitDir != "" {
		c.loadFile(filepath.Join(repo.commonDir, "config"), 0)
		if c.worktreeConfig {
			c.loadFile(filepath.Join(repo.gitDir, "config.worktree"), 0)
		}
	}
	c.loadEnvironment()
	return c
}

func (c *gitConfig) loadFile(path string, depth int) {
	if path == "" {
		return
	}
	data, _ := c.read(path)
	for name, value := range configEntries(string(data)) {
		if !c.isInclude(name, path) {
			c.set(name, value)
			continue
		}
		c.includes++
		if depth < maxIncludeDepth && c.includes <= maxIncludes {
			c.loadFile(resolve(filepath.Dir(path), c.expandHome(value)), depth+1)
		}
	}
}

func (c *gitConfig) loadEnvironment() {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		name, ok := os.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			return
		}
		c.set(strings.ToLower(name), os.Getenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
}

func (c *gitConfig) set(name, value string) {
	switch name {
	case "core.excludesfile":
		c.excludesFile = c.expandHome(value)
	case "core.attributesfile":
		c.attributesFile = c.expandHome(value)
	case "core.ignorecase":
		c.ignoreCase = gitBool(value)
	case "extensions.objectformat":
		if value == "sha256" {
			c.hashSize = sha256Size
		}
	case "extensions.worktreeconfig":
		c.worktreeConfig = gitBool(value)
	default:
		if strings.HasPrefix(name, "remote.") && strings.HasSuffix(name, ".url") {
			c.remotes = append(c.remotes, value)
		}
	}
}

// isInclude reports whether the setting name, found in file, includes another.
func (c *gitConfig) isInclude(name, file string) bool {
	section, ok := strings.CutSuffix(name, ".path")
	if !ok || section == "include" {
		return ok
	}
	kind, pattern, _ := strings.Cut(section, ":")
	switch {
	case kind == "includeif.hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		c.asksRemotes = true
		return ok && slices.ContainsFunc(c.remotes, func(url string) bool { return urlMatches(pattern, url) })
	case c.repo.gitDir == "":
		return false
	case kind == "includeif.gitdir", kind == "includeif.gitdir/i":
		return c.gitDirMatches(pattern, file, strings.HasSuffix(kind, "/i"))
	case kind == "includeif.onbranch":
		head, _ := c.read(filepath.Join(c.repo.gitDir, "HEAD"))
		branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
		return ok && conditionMatches(pattern, branch, false)
	}
	return false
}

func (c *gitConfig) gitDirMatches(pattern, file string, fold bool) bool {
	switch {
	case strings.HasPrefix(pattern, "./"):
		pattern = filepath.ToSlash(filepath.Dir(physical(file))) + pattern[1:]
	case strings.HasPrefix(pattern, "~/"):
		pattern = filepath.ToSlash(physical(c.home)) + pattern[1:]
	case !filepath.IsAbs(pattern):
		pattern = "**/" + pattern
	}
	return conditionMatches(pattern, filepath.ToSlash(c.repo.gitDir), fold)
}

// urlMatches fills the empty segment after a scheme, which no path has.
func urlMatches(pattern, url string) bool {
	fill := strings.NewReplacer("//", "/\x01/")
	return conditionMatches(fill.Replace(pattern), fill.Replace(url), false)
}

func conditionMatches(pattern, path string, fold bool) bool {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	globs, err := parseGlob(pattern, syntax{git: true, fold: fold})
	var list ruleList
	return err == nil && list.addGlobs(globs, true, 0) == nil && cursors{}.with(list.root, 0).matchPath(path, false, false)
}

func (c *gitConfig) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(c.home, rest)
	}
	return path
}

func gitBool(value string) bool {
	switch strings.ToLower(value) {
	case "true", "yes", "on":
		return true
	}
	n, _ := strconv.Atoi(value)
	return n != 0
}
