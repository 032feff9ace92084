package workspace

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// denyRules holds the deny globs, with forward slashes and in all their spellings.
type denyRules struct {
	names []string // match one component below a root
	paths []string // match a whole absolute path
	roots []Root
	git   gitLayout
}

func compileDeny(globs []string, roots []Root, host Host) (denyRules, error) {
	d := denyRules{roots: roots}
	if len(globs) > 0 {
		d.git = findGitLayout(roots)
	}
	for _, glob := range withListItems(globs) {
		// As in a .gitignore, a leading slash can also mean the top of the tree.
		rooted := strings.HasPrefix(glob, "/")
		native, err := host.Native(glob)
		if err != nil && !rooted {
			return d, fmt.Errorf("deny rule %q: %w", glob, err)
		}
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(cmp.Or(native, glob))) {
			return d, fmt.Errorf("deny rule %q is not a valid glob", glob)
		}
		if filepath.IsAbs(native) {
			d.anchor("", native)
			if !rooted {
				continue
			}
		}
		name := strings.TrimPrefix(strings.TrimSuffix(filepath.ToSlash(glob), "/"), "**/")
		if !strings.Contains(name, "/") {
			d.names = append(d.names, spellings(name)...)
			continue
		}
		for _, r := range roots {
			d.anchor(r.Path, glob)
		}
	}
	return d, nil
}

// withListItems adds to rules the items of each that is a list, such as "a, b".
// The whole stays a rule too, since a name can hold a comma.
func withListItems(rules []string) []string {
	all := slices.Clone(rules)
	for _, rule := range rules {
		for _, item := range splitAtCommas(rule) {
			item = strings.TrimSpace(item)
			if item != "" && !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}

// splitAtCommas leaves alone the commas that belong to a glob: those that are
// escaped, or in braces or brackets.
func splitAtCommas(list string) (items []string) {
	var start, braces int
	var inBrackets bool
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\' && c != filepath.Separator:
			i++
		case inBrackets:
			inBrackets = c != ']'
		case c == '[':
			inBrackets = true
		case c == '{':
			braces++
		case c == '}':
			braces--
		case c == ',' && braces == 0:
			items = append(items, list[start:i])
			start = i + 1
		}
	}
	return append(items, list[start:])
}

// anchor adds the rule that glob matches below top, which is "" if glob is absolute.
func (d *denyRules) anchor(top, glob string) {
	// Rules are matched against real paths, so resolve the symlinks in the glob's fixed start.
	fixed, glob := doublestar.SplitPattern(strings.TrimSuffix(filepath.ToSlash(glob), "/"))
	dir, _ := resolve(filepath.Join(top, filepath.FromSlash(fixed)), true)
	var quoted strings.Builder
	for _, c := range []byte(filepath.ToSlash(dir)) {
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(c)
	}
	rule := strings.TrimSuffix(quoted.String(), "/") + "/" + path.Clean(glob)
	d.paths = append(d.paths, spellings(rule)...)
}

func (d *denyRules) empty() bool { return len(d.names)+len(d.paths) == 0 }

// match reports whether path or a directory above it is denied.
func (d *denyRules) match(path string) bool {
	if d.empty() {
		return false
	}
	for !d.matchGlobs(path) {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

// matchEntry reports whether path is denied, given that its directory is not.
func (d *denyRules) matchEntry(path string) bool {
	return !d.empty() && d.matchGlobs(path) || d.matchGitData(path)
}

// matchGitData reports whether git may keep a copy of a denied file at path.
func (d *denyRules) matchGitData(path string) bool {
	return !d.empty() && d.git.mayHoldCopies(path)
}

// matchGlobs reports whether a rule names path itself.
func (d *denyRules) matchGlobs(path string) bool {
	if matchAny(d.names, filepath.Base(path)) {
		for _, r := range d.roots {
			if path != r.Path && Within(path, r.Path) {
				return true
			}
		}
	}
	return len(d.paths) > 0 && matchAny(d.paths, filepath.ToSlash(path))
}

// spellings returns the forms in which a glob is compared with names. Folding
// can change the number of characters, so "stra?e" needs the plain lower case.
func spellings(glob string) []string {
	return slices.Compact([]string{strings.ToLower(glob), foldName(glob)})
}

// matchAny reports whether a glob matches either spelling of s.
func matchAny(globs []string, s string) bool {
	matches := func(s string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, s) })
	}
	return matches(strings.ToLower(s)) || !isASCII(s) && matches(foldName(s))
}
