package ignore

import (
	"path/filepath"
	"slices"
	"strings"
)

// isStoreName reports whether an entry's name alone shows that a version
// control system keeps its data there.
func isStoreName(name string, isDir bool) bool {
	switch name {
	case ".svn", "_svn", ".hg", ".sl", ".jj", ".bzr", "_darcs", ".pijul", "_MTN", ".got", ".dolt":
		return isDir
	}
	return len(name) == len(".git") && strings.EqualFold(name, ".git")
}

// storeLayouts describe the stores whose names are free, or might be a source
// directory's. A store holds all of the entries, and has the name if there is one.
var storeLayouts = [...]struct {
	name    string
	entries []string
}{
	{"", []string{"HEAD", "objects", "refs"}}, // a bare git repository
	{"", []string{"db/fs-type", "format"}},    // a Subversion repository
	{"CVS", []string{"Entries"}},
}

// isStore reports whether a version control system keeps its data in dir.
func isStore(dir string) bool {
	name := filepath.Base(dir)
	lacks := func(entry string) bool { return !exists(filepath.Join(dir, entry)) }
	for _, layout := range storeLayouts {
		if (layout.name == "" || layout.name == name) && !slices.ContainsFunc(layout.entries, lacks) {
			return true
		}
	}
	return isStoreName(name, true)
}

// isHistoryFile reports whether path is one that RCS, CVS or SCCS keeps a file's revisions under.
func isHistoryFile(path string) bool {
	dir, name := filepath.Split(path)
	return strings.HasSuffix(name, ",v") || strings.HasPrefix(name, "s.") && filepath.Base(dir) == "SCCS"
}

// isLinked reports whether r is a work tree that "git worktree add" made. A
// submodule is not: it shares no directory with another work tree.
func (r repository) isLinked() bool {
	if r.commonDir != r.gitDir {
		return true
	}
	// After a move, or in a container, the link leads nowhere and only its form tells.
	return filepath.Base(filepath.Dir(r.gitDir)) == "worktrees" && filepath.Base(r.gitDir) != ".git" && !exists(r.gitDir)
}
