package core

import (
	"io/fs"

	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/walk"
)

// A TreeCounts is what a walk of a directory tree came across.
type TreeCounts struct {
	// Total counts every entry down to the depth, dirs the directories among
	// them, and ignored those that were not entered.
	Total, Dirs, Ignored int
	Skipped              Skipped
}

// KindOf names the type of an entry.
func KindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "directory"
	case mode.IsRegular():
		return "file"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	}
	return "special"
}

// WalkTree visits the directory that the caller calls name, down to depth
// levels, and returns its real path.
func (c *Reader) WalkTree(name string, depth int, includeIgnored bool, visit func(walk.Node)) (path string, n TreeCounts, err error) {
	scope, err := c.OpenScope(name, Filter{IncludeIgnored: includeIgnored})
	if err != nil {
		return "", n, err
	}
	defer scope.Close()
	if !scope.Root.Info.IsDir() {
		return "", n, c.WS.Explain(scope.Root.Path, workspace.ErrNotDir)
	}
	scope.Rules.SkipWorktrees = false // It would be listed as an empty directory.
	problems := ScopeSink{reader: c}
	err = scan.List(c.Ctx, scope.Scope, depth, func(node walk.Node) {
		if n.Total++; node.Type.IsDir() {
			n.Dirs++
		}
		if node.Ignored = node.Ignored && depth > 1; node.Ignored {
			n.Ignored++
		}
		visit(node)
	}, func(err error) { _ = problems.Problem(err) }) // It only counts.
	n.Skipped = problems.skipped
	return scope.Root.Path, n, err
}
