package ignore

// Globs and extra ignore files see a path as ripgrep shows it to them: as the user
// spelled its start, less the working directory if it begins with that.

import (
	"path/filepath"
	"slices"
	"strings"
)

// addFlagRules brings the globs and the extra ignore files to d, a start that was spelled as given.
func (d *Dir) addFlagRules(given string) {
	f := d.filter
	if f.globs.root == nil && len(f.cfg.Files) == 0 {
		return
	}
	for i, path := range f.cfg.Files {
		d.origins = append(d.origins, origin{rankOf(fromFlag, i), path})
		d.inputs = append(d.inputs, f.abs(path))
	}
	if f.cfg.Dir == "" {
		d.anchorFlagRules(nil)
		return
	}
	way := pathNames(given)
	for _, anchor := range [][]string{pathNames(f.cfg.Dir), pathNames(physical(f.cfg.Dir))} {
		if rest, ok := cutNames(way, anchor); ok {
			way, d.toAnchor = rest, nil
			break
		}
		if rest, ok := cutNames(anchor, way); ok && filepath.IsAbs(given) {
			d.toAnchor = rest
		}
	}
	d.anchorFlagRules(way)
}

// anchorFlagRules makes d the directory that way leads to from where those rules start.
func (d *Dir) anchorFlagRules(way []string) {
	var files cursors
	for i, root := range d.filter.files {
		files = files.with(root, rankOf(fromFlag, i))
	}
	d.globs = cursors{}.with(d.filter.globs.root, 0)
	for _, name := range way {
		files, d.globs = files.descend(name), d.globs.descend(name)
	}
	others := slices.DeleteFunc(slices.Clone(d.rules), func(c cursor) bool { return c.rank.source() == fromFlag })
	d.rules = slices.Concat(others, files)
}

// pathNames splits a path. The first name of one that starts with a slash is empty.
func pathNames(path string) (names []string) {
	for i, name := range strings.Split(filepath.ToSlash(path), "/") {
		if name != "." && (name != "" || i == 0 && path != "") {
			names = append(names, name)
		}
	}
	return names
}

func cutNames(names, prefix []string) (rest []string, found bool) {
	if len(names) < len(prefix) || !slices.Equal(names[:len(prefix)], prefix) {
		return nil, false
	}
	return names[len(prefix):], true
}
