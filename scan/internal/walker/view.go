package walker

import (
	"cmp"
	"context"
	"path/filepath"

	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// ViewFiles is scan.ViewFiles.
func (w *Walker) ViewFiles(ctx context.Context, view walk.View, root string, visit func(path string) error) error {
	// A fault in an ignore file hides nothing.
	ignoreFault := func(error) {}
	var descend func(d *Dir) error
	descend = func(d *Dir) error {
		path := filepath.Join(root, d.Rel)
		infos, err := view.ReadDir(path)
		listing := make([]fsys.Entry, len(infos))
		for i, info := range infos {
			listing[i] = fsys.Entry{Name: info.Name(), Kind: kindOf(info)}
		}
		d.loadRules(listing, func(name string) ([]byte, error) { return view.ReadFile(filepath.Join(path, name)) }, ignoreFault)
		kept, _ := d.Select(listing, ignoreFault)
		for _, e := range kept {
			switch {
			case err != nil:
			case e.Kind == fsys.Directory:
				err = descend(&Dir{Rel: d.Rel + e.Name + "/", Rules: d.Rules.Child(e.Name), walker: w, depth: d.depth + 1})
			default:
				err = visit(filepath.Join(path, e.Name))
			}
		}
		return cmp.Or(err, ctx.Err())
	}
	rules, _ := w.filter.Start(root)
	return descend(&Dir{Rules: rules, walker: w})
}
