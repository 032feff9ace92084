package git

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Version is what a file of the work tree is to become.
type Version struct {
	Path string
	// Source is a file or symlink, as git would check it out, that lasts until
	// the repository is closed. It is empty if Path is to be removed.
	Source string
}

const submoduleMode = "160000"

// Versions exports the files at or below paths that differ from the index, or
// from rev. It leaves the work tree alone, so that the caller can change it
// with a backup. Removals come first, since one may be in the way of a
// directory. It also counts the files that may not be changed.
func (r *Repo) Versions(rev string, paths []string) (versions []Version, skipped int, err error) {
	source := "--ours"
	if rev != "" {
		if source, err = r.resolveCommit(rev); err != nil {
			return nil, 0, err
		}
	}
	changes, refused, err := r.restorable(paths, source)
	if err != nil {
		return nil, 0, err
	}
	if err := r.checkFilters(pathsOf(changes)); err != nil {
		return nil, 0, err
	}
	dir, err := r.tempDir()
	if err != nil {
		return nil, 0, err
	}
	tree := filepath.Join(dir, "tree")
	var entries strings.Builder
	var removals []Version
	for _, change := range changes {
		switch name := r.name(change.Path); {
		case change.status == 'U':
			return nil, 0, fmt.Errorf(`%s has a merge conflict; give the side to restore in rev, such as "HEAD" or "MERGE_HEAD"`, r.ws.Display(change.Path))
		case change.oldMode == submoduleMode || change.newMode == submoduleMode:
			refused = append(refused, change.Path)
		case change.status != 'A':
			fmt.Fprintf(&entries, "%s %s\t%s\x00", change.oldMode, change.oldObject, name)
			versions = append(versions, Version{Path: change.Path, Source: filepath.Join(tree, name)})
		case rev != "":
			removals = append(removals, Version{Path: change.Path})
		}
	}
	if entries.Len() > 0 {
		err = r.export(entries.String(), filepath.Join(dir, "index"), tree)
	}
	return append(removals, versions...), len(refused), err
}

// export checks out index entries into the new directory tree.
func (r *Repo) export(entries, index, tree string) error {
	// These would leave files in the repository, or entries out of the tree.
	run := r.withIndex(index).with(setting{key: "core.splitindex", value: "false"}, setting{key: "core.sparsecheckout", value: "false"})
	if _, err := run.reading(entries).output("update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err := run.output("checkout-index", "--all", "--prefix="+filepath.ToSlash(tree)+"/")
	return err
}
