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
