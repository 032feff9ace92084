package scan

import (
	"context"

	"fsu/scan/internal/walker"
	"fsu/scan/walk"
)

// List visits, in path order and down to depth levels, every entry of the scope's
// roots and of the directories in scope below them. Only Skip and Deny hide an
// entry; the rules decide which directories are entered. What cannot be read is reported.
func List(ctx context.Context, scope walk.Scope, depth int, visit func(walk.Node), report func(error)) error {
	w, err := walker.New(&scope)
	for i := 0; err == nil && i < len(scope.Roots); i++ {
		err = w.Tree(ctx, scope.Roots[i], depth, visit, report)
	}
	return err
}

// ViewFiles visits, in path order, the files that a search would cover if the disk
// were as view shows it. It starts at the absolute directory root, in place of the
// scope's roots, follows no link and applies no limit on size. The first error ends it.
func ViewFiles(ctx context.Context, scope walk.Scope, view walk.View, root string, visit func(path string) error) error {
	scope.MaxFileSize = nil
	w, err := walker.New(&scope)
	if err != nil {
		return err
	}
	return w.ViewFiles(ctx, view, root, visit)
}
