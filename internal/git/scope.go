package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/workspace"
)

// A workTree converts between real paths and git's names for them, and says which are allowed.
type workTree struct {
	// Top is the top of the work tree. It may lie above the allowed directories.
	Top string
	ws  *workspace.Workspace
}

// real returns the path for a name that git printed.
func (w *workTree) real(name string) string { return filepath.Join(w.Top, filepath.FromSlash(name)) }

// name returns git's name for a path in the work tree; the top's is empty.
func (w *workTree) name(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(path[len(w.Top):]), "/")
}

// nameList formats paths for a command that reads them with -z --stdin.
func (w *workTree) nameList(paths []string) string {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(w.name(path) + "\x00")
	}
	return list.String()
}

// pathspecs returns the last arguments of a command that is to cover paths or,
// with none, the allowed part of the work tree.
func (w *workTree) pathspecs(paths []string) []string {
	if len(paths) == 0 {
		if w.ws.RootOf(w.Top) != "" {
			return []string{"--"}
		}
		for _, root := range w.ws.Roots() {
			if workspace.Within(root.Path, w.Top) {
				paths = append(paths, root.Path)
			}
		}
	}
	specs := []string{"--"}
	for _, path := range paths {
		if path == w.Top {
			specs = append(specs, ".")
		} else {
			specs = append(specs, ":(literal)"+w.name(path))
		}
	}
	return specs
}

// exclusions returns pathspecs that leave out paths. All the paths in a denied
// directory share one pathspec.
func (w *workTree) exclusions(paths []string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		for dir := filepath.Dir(path); dir != w.Top && w.ws.RootOf(dir) != "" && !w.readable(dir); dir = filepath.Dir(dir) {
			path = dir
		}
		specs[i] = ":(exclude,literal)" + w.name(path)
	}
	slices.Sort(specs)
	return slices.Compact(specs)
}

func (w *workTree) readable(path string) bool { return w.ws.Allows(path, workspace.Read) }
func (w *workTree) writable(path string) bool { return w.ws.Allows(path, workspace.Write) }

// checkWritable refuses an action that would touch a path that may not be
// changed. It names only what may be seen.
func (w *workTree) checkWritable(action string, paths []string) error {
	for _, path := range paths {
		if !w.readable(path) {
			return fmt.Errorf("access denied: the %s would touch a path that is denied or outside the allowed directories", action)
		}
		if err := w.ws.Check(path, workspace.Write); err != nil {
			return fmt.Errorf("the %s would touch %w", action, err)
		}
	}
	return nil
}

// unmatched returns the paths that neither are nor hold any of names.
func (w *workTree) unmatched(paths, names []string) []string {
	covered := w.covered(names)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return covered[path] })
}

// covered returns the set of the paths for names, and of the directories above them.
func (w *workTree) covered(names []string) map[string]bool {
	covered := map[string]bool{}
	for _, name := range names {
		for path := w.real(name); !covered[path]; path = filepath.Dir(path) {
			covered[path] = true
		}
	}
	return covered
}

func (w *workTree) namesOf(changes []Change) []string {
	names := pathsOf(changes)
	for i, path := range names {
		names[i] = w.name(path)
	}
	return names
}

// expand returns the absolute form of a path in a setting. It is not cleaned,
// since ".." after a link leads elsewhere.
func (w *workTree) expand(path, base string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path, base = rest, w.ws.Host().Home
	}
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return base + string(filepath.Separator) + path
}
