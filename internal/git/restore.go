package git

import (
	"fmt"
	"path/filepath"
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
	if r.leaveIndex {
		if err := r.UseIndexCopy(); err != nil {
			return nil, 0, err
		}
	}
	changes, refused, err := r.restorable(paths, source)
	if err != nil {
		return nil, 0, err
	}
	tree, err := r.tempDir()
	if err != nil {
		return nil, 0, err
	}
	var entries []indexEntry
	var removals []Version
	for _, change := range changes {
		switch name := r.name(change.Path); {
		case change.status == 'U':
			return nil, 0, fmt.Errorf(`%s has a merge conflict; give the side to restore in rev, such as "HEAD" or "MERGE_HEAD"`, r.ws.Display(change.Path))
		case change.before.mode == submoduleMode || change.after.mode == submoduleMode:
			refused = append(refused, change.Path)
		case change.status != 'A':
			entries = append(entries, indexEntry{name, change.before})
			versions = append(versions, Version{Path: change.Path, Source: filepath.Join(tree, name)})
		case rev != "":
			removals = append(removals, Version{Path: change.Path})
		}
	}
	if len(entries) > 0 {
		err = r.export(entries, tree)
	}
	return append(removals, versions...), len(refused), err
}

// export checks out entries into the empty directory tree. It starts from a copy
// of the index, where git finds the attributes that the work tree lacks.
func (r *Repo) export(entries []indexEntry, tree string) error {
	index, err := r.copyIndex()
	if err != nil {
		return err
	}
	run := r.withScratchIndex(index)
	if err := run.setEntries(entries); err != nil {
		return err
	}
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = r.real(e.name)
	}
	if err := r.checkConversion(run, paths); err != nil {
		return err
	}
	_, err = run.reading(r.nameList(paths)).output("checkout-index", "--prefix="+filepath.ToSlash(tree)+"/", "-z", "--stdin")
	return err
}
