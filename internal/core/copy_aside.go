package core

import (
	"os"
	"path/filepath"

	"fsu/internal/journal"
	"fsu/scan/ignore"
)

// copyAside copies the file at a real path to a sibling .bak, whose path it returns.
// It makes no copy that git would offer to commit of a file that git ignores.
func copyAside(tx *journal.Tx, path string) (string, error) {
	backup := path + ".bak"
	ignored, err := gitIgnores(tx, filepath.Dir(path))
	if err != nil || ignored(filepath.Base(path)) && !ignored(filepath.Base(backup)) {
		return "", err
	}
	return backup, tx.Copy(path, backup, true)
}

// gitIgnores returns the test of git's rules for the names of files in dir.
func gitIgnores(tx *journal.Tx, dir string) (func(name string) bool, error) {
	// With no repository yet, a .gitignore still says what is not to be committed.
	filter, err := ignore.New(ignore.Config{Hidden: true, NoDot: true, Ceiling: filepath.VolumeName(dir) + string(filepath.Separator)})
	if err != nil {
		return nil, err
	}
	var markers ignore.Markers
	for _, name := range []string{".git", ".gitignore"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			markers |= ignore.MarkerOf(name)
		}
	}
	rules, _ := filter.Start(dir) // A fault in an ignore file hides nothing from git either.
	rules.Load(markers, func(name string) ([]byte, error) {
		content, _, err := tx.ReadFile(filepath.Join(dir, name))
		return content, err
	})
	return func(name string) bool { return rules.Decide(name, false) == ignore.Ignored }, nil
}
