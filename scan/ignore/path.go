package ignore

import "path/filepath"

// Ignores reports whether an ignore rule leaves out the file at a real path, or
// a directory above it. It reads the rules anew, and passes over faulty ones.
func (f *Filter) Ignores(path string) bool {
	levels, _ := f.levelsAbove(filepath.Dir(path))
	d, _ := f.Start(levels[0].path)
	for i, here := range levels {
		d.loadAbove(here)
		name, isDir := filepath.Base(path), i+1 < len(levels)
		if isDir {
			name = filepath.Base(levels[i+1].path)
		}
		if d.Decide(name, isDir) == Ignored {
			return true
		}
		d = d.Child(name)
	}
	return false
}
