package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// denyRules holds the deny globs, in lower case and with forward slashes.
type denyRules struct {
	names []string // match one component below a root
	paths []string // match a whole absolute path
	roots []Root
}

func compileDeny(globs []string, roots []Root, host Host) (denyRules, error) {
	d := denyRules{roots: roots}
	for _, given := range globs {
		glob, err := host.Native(given)
		if err != nil {
			return d, fmt.Errorf("deny rule %q: %w", given, err)
		}
		abs := filepath.IsAbs(glob)
		glob = filepath.ToSlash(glob)
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return d, fmt.Errorf("deny rule %q is not a valid glob", given)
		}
		glob = strings.TrimSuffix(glob, "/")
		name := strings.TrimPrefix(glob, "**/")
		switch {
		case abs:
			// Real paths are what gets matched, so the fixed part must be real too.
			fixed, rest := doublestar.SplitPattern(glob)
			d.anchor(filepath.FromSlash(fixed), rest)
		case !strings.Contains(name, "/"):
			d.names = append(d.names, strings.ToLower(name))
			continue
		}
		// As in a .gitignore, a leading slash also means the top of the tree.
		for _, r := range roots {
			fixed, rest := doublestar.SplitPattern(glob)
			d.anchor(filepath.Join(r.Path, filepath.FromSlash(fixed)), rest)
		}
	}
	return d, nil
}

// anchor adds the rule that glob matches below dir.
func (d *denyRules) anchor(dir, glob string) {
	dir, _ = resolve(dir, true)
	var quoted strings.Builder
	for _, c := range []byte(filepath.ToSlash(dir)) {
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(c)
	}
	rule := strings.TrimSuffix(quoted.String(), "/") + "/" + path.Clean(glob)
	d.paths = append(d.paths, strings.ToLower(rule))
}

func (d *denyRules) empty() bool { return len(d.names)+len(d.paths) == 0 }

// match reports whether path or a directory above it is denied.
func (d *denyRules) match(path string) bool {
	if d.empty() {
		return false
	}
	for !d.matchEntry(path) {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

// matchEntry reports whether a rule names path itself.
func (d *denyRules) matchEntry(path string) bool {
	if matchAny(d.names, filepath.Base(path)) {
		for _, r := range d.roots {
			if path != r.Path && Within(path, r.Path) {
				return true
			}
		}
	}
	return len(d.paths) > 0 && matchAny(d.paths, filepath.ToSlash(path))
}

func matchAny(globs []string, s string) bool {
	s = strings.ToLower(s)
	for _, glob := range globs {
		if doublestar.MatchUnvalidated(glob, s) {
			return true
		}
	}
	return false
}
