package journal

import (
	"errors"
	"slices"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A path does not say which files it means: two containers that share a state
// directory may mount different trees at one path. So a record names the trees
// that it changes, each by the identity of its top directory.

// ErrOtherTree refuses to take back a change in a tree other than its own.
var ErrOtherTree = errors.New("it was made in another directory that had this path")

// A treeID identifies the directory at Path.
type treeID struct {
	Path rawPath `json:"path"`
	sys.DirID
}

// noteTree records the tree that holds dir, unless that has been done. Its top is
// the nearest mount point, or the workspace's own directory if that is nearer.
func (tx *Tx) noteTree(dir string) error {
	root := tx.ws.RootOf(dir)
	if root == "" {
		root = tx.ws.Base()
	}
	for ; !tx.inNotedTree[dir]; dir = parent(dir) {
		tx.inNotedTree[dir] = true
		if dir != root && !tx.isMountPoint(dir) {
			continue
		}
		sys.FixDirID(dir)
		id, err := sys.IdentifyDir(dir)
		if workspace.IsMissing(err) {
			return nil // The transaction is about to make it.
		} else if err != nil {
			return tx.ws.Explain(dir, err)
		}
		return tx.record.append(frame{Tree: treeID{rawPath(dir), id}})
	}
	return nil
}

func (tx *Tx) isMountPoint(dir string) bool {
	own, err := tx.volumeOf(dir)
	if err != nil {
		return false // The transaction is about to make it.
	}
	above, err := tx.volumeOf(parent(dir))
	return err != nil || own != above || dir == parent(dir)
}

// noteTrees records the trees that ops change.
func (tx *Tx) noteTrees(ops []*op) error {
	for _, o := range ops {
		for _, path := range o.paths() {
			if err := tx.noteTree(parent(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// paths returns where o acts.
func (o *op) paths() []string {
	if o.From == "" {
		return []string{string(o.Path)}
	}
	return []string{string(o.Path), string(o.From)}
}

// inOtherTree reports whether the paths of r now lead to another tree than the
// one that it changed, or to none. A record of format 1 goes by path alone.
func (r *record) inOtherTree() bool {
	return slices.ContainsFunc(r.trees, func(then treeID) bool {
		now, err := sys.IdentifyDir(string(then.Path))
		// A sandbox may hide the time of birth from one of the two processes.
		return err != nil || now.Inode != then.Inode || now.Born != then.Born && now.Born != 0 && then.Born != 0
	})
}

// worksIn reports whether this process is working where r acts, and may write
// at every place there.
func (j *Journal) worksIn(ws *workspace.Workspace, r *record) bool {
	var paths []string
	if r.plan != nil {
		for _, o := range r.plan.Ops {
			paths = append(paths, o.paths()...)
		}
	} else {
		for _, temp := range r.temps {
			if !workspace.Within(string(temp), string(r.store())) {
				paths = append(paths, parent(string(temp)))
			}
		}
	}
	if len(paths) == 0 {
		return true
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !ws.Allows(path, workspace.Write) }) || r.inOtherTree() {
		return false
	}
	if j.config.Shell == nil {
		return true
	}
	// A command may write anywhere, so what counts is where it was told to.
	sameDir := slices.ContainsFunc(r.trees, func(t treeID) bool { return string(t.Path) == ws.Base() })
	return slices.ContainsFunc(j.config.Shell, func(place string) bool {
		return sameDir && workspace.Within(place, ws.Base()) ||
			slices.ContainsFunc(paths, func(path string) bool { return workspace.Within(path, place) })
	})
}
