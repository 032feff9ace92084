package workspace

import (
	"cmp"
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
	for _, glob := range globs {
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
			d.names = append(d.names, strings.ToLower(name))
			continue
		}
		for _, r := range roots {
			d.anchor(r.Path, glob)
		}
	}
	return d, nil
}

// anchor adds the rule that glob matches below top, which is "" if glob is absolute.
func (d *denyRules) anchor(top, glob string) {
	// Real paths are what gets matched, so the fixed part must be real too.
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
