package walker

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// ViewFiles is scan.ViewFiles.
func (w *Walker) ViewFiles(ctx context.Context, view walk.View, root string, visit func(path string) error) error {
	var indexErr error
	// A fault in an ignore file hides nothing, but one in git's index may.
	report := func(err error) {
		if _, ok := errors.AsType[*ignore.IndexError](err); ok {
			indexErr = err
		}
	}
	var descend func(d *Dir) error
	descend = func(d *Dir) error {
		path := filepath.Join(root, d.Rel)
		infos, err := view.ReadDir(path)
		listing := make([]fsys.Entry, len(infos))
		for i, info := range infos {
			listing[i] = fsys.Entry{Name: info.Name(), Kind: kindOf(info)}
		}
		d.loadRules(listing, func(name string) ([]byte, error) { return view.ReadFile(filepath.Join(path, name)) }, report)
		kept, _ := d.Select(listing, report)
		for _, e := range kept {
			switch {
			case err != nil:
			case e.Kind == fsys.Directory:
				err = descend(&Dir{Rel: d.Rel + e.Name + "/", Rules: d.Rules.Child(e.Name), walker: w, depth: d.depth + 1})
			default:
				err = visit(filepath.Join(path, e.Name))
			}
		}
		return cmp.Or(err, indexErr, ctx.Err())
	}
	rules, problems := w.filter.Start(root)
	for _, err := range problems {
		report(err)
	}
	return descend(&Dir{Rules: rules, walker: w})
}
