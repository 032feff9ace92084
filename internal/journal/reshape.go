package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

var errIntoItself = errors.New("the source and the destination are the same, or one lies inside the other")

// Mkdir creates a directory and its parents. One that exists is no error.
func (tx *Tx) Mkdir(path string) error {
	return tx.atomically(path, func() error {
		if err := tx.check(path, workspace.Write); err != nil {
			return err
		}
		return tx.mkdirAll(path)
	})
}

func (tx *Tx) mkdirAll(path string) error {
	var missing []string
	for dir := path; ; dir = parent(dir) {
		it, err := tx.look(dir)
		if workspace.IsMissing(err) && parent(dir) != dir {
			missing = append(missing, dir)
			continue
		}
		if err == nil && !it.info.IsDir() {
			err = tx.ws.Explain(dir, workspace.ErrNotDir)
		}
		if err != nil || missing == nil {
			return err
		}
		break
	}
	s, err := tx.vacant(path)
	for i := len(missing) - 1; i >= 0 && err == nil; i-- {
		err = tx.mkdir(s, missing[i])
	}
	return err
}

func (tx *Tx) mkdir(s site, path string) (err error) {
	const mode = fs.ModeDir | newDirMode
	n := &node{ghost: &ghost{mode: mode}}
	if !tx.options.DryRun {
		if s.temp, err = tx.newTemp(s.origin); err != nil {
			return err
		}
		n = &node{origin: s.temp, made: true}
		tx.stage(s.temp, 0)
		if err := sys.MakeDir(s.temp, newDirMode); err != nil {
			return err
		}
	}
	return tx.place(s, n, &op{Kind: MadeDir, Path: rawPath(path), Mode: mode}, emptyDirDigest())
}

// A site is where a new entry is staged: the nearest directory that is not new.
type site struct {
	dir    string // its path in the overlay
	origin string // its path on disk
	temp   string // a temporary path in origin; "" in a dry run
}

// vacant checks that path can be created, and returns its site without a temp.
func (tx *Tx) vacant(path string) (site, error) {
	var names []string
	for dir := path; ; dir = parent(dir) {
		it, err := tx.look(dir)
		switch {
		case workspace.IsMissing(err) && parent(dir) != dir:
			names = append(names, filepath.Base(dir))
		case err != nil:
			return site{}, tx.ws.Explain(path, err)
		case dir == path:
			return site{}, tx.ws.Explain(path, fs.ErrExist)
		case !it.info.IsDir():
			return site{}, tx.ws.Explain(dir, workspace.ErrNotDir)
		case it.made: // Temporary names would pile up in the path, until it is too long.
		default:
			return site{dir: dir, origin: it.origin}, tx.ws.Explain(path, cmp.Or(tx.vetNames(it, names), tx.checkWritable(it)))
		}
	}
}

// shortName is a length that every file system allows.
const shortName = 128

// vetNames checks the names of entries that are to be made below dir.
func (tx *Tx) vetNames(dir item, names []string) error {
	for _, name := range names {
		if err := workspace.CheckNewName(name); err != nil && !tx.putBack {
			return err
		}
		if len(name) > shortName && dir.origin != "" {
			if _, err := sys.ByPath.Lstat(join(dir.origin, name)); err != nil && !workspace.IsMissing(err) {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) siteFor(path string) (site, error) {
	s, err := tx.vacant(path)
	if err == nil && !tx.options.DryRun {
		s.temp, err = tx.newTemp(s.origin)
	}
	return s, err
}

// stage takes charge of a new file or empty directory, unless this is a dry run.
func (tx *Tx) stage(path string, size int64) {
	if !tx.options.DryRun {
		tx.own(path)
		tx.unsynced, tx.staged = append(tx.unsynced, path), tx.staged+size
	}
}

// stageCopy copies t to dest for o. Unless o is a plain creation the copy
// stands for the original, so it is faithful, and the renames that scrap the
// original check it against the copy.
func (tx *Tx) stageCopy(t *tree, dest string, o *op) error {
	if err := tx.copyable(t); err != nil || tx.options.DryRun {
		return err
	}
	tx.own(dest)
	unsynced, err := t.copyTo(tx.ctx, dest, o.Kind != Created)
	if len(unsynced) > 0 {
		tx.unsynced, tx.staged = append(tx.unsynced, unsynced...), tx.staged+t.size
	}
	for i, r := range o.renames {
		if m := t.items[r.item]; r.item == 0 || m.isFile() {
			o.renames[i].Digest = m.digest
		}
	}
	return tx.explainIn(t, err)
}

// place adds the op that brings n, staged at s, into the tree.
func (tx *Tx) place(s site, n *node, o *op, digest edit.Hash) error {
	temp := rawPath(filepath.Join(s.dir, filepath.Base(s.temp)))
	r := rename{From: temp, To: o.Path, Role: rolePlace, Digest: digest, origin: s.temp, isDir: o.Mode.IsDir()}
	o.renames = slices.Insert(o.renames, 0, r)
	return tx.attach(n, o)
}

// attach adds an op that puts n at o.Path.
func (tx *Tx) attach(n *node, o *op) error {
	if err := tx.mkdirAll(parent(string(o.Path))); err != nil {
		return err
	}
	tx.set(string(o.Path), n)
	tx.ops = append(tx.ops, o)
	return nil
}

// Copy copies a file, a symlink or a tree, with its permissions, creating the
// parents of to. For overwrite, see [Tx.Move]; but a file that is copied over a
// file is written into it, as by [Tx.Restrict] and [Tx.Write].
func (tx *Tx) Copy(from, to string, overwrite bool) error {
	if overwrite && from != to && tx.isRegular(from) && tx.isRegular(to) {
		return tx.Try(func() error {
			if err := tx.Restrict(to, from); err != nil {
				return err
			}
			return tx.WriteFrom(to, edit.Hash{}, func(w io.Writer) error {
				_, err := tx.CopyTo(w, from)
				return err
			})
		})
	}
	return tx.atomically(to, func() error {
		t, err := tx.source(from, workspace.Read)
		if err != nil {
			return err
		}
		return tx.createCopy(t, to, overwrite)
	})
}

// Import makes path what the file or symlink at the real path source is. The
// source is the caller's own, and need not lie in the workspace. Where only the
// content differs, this is a [Tx.Write].
func (tx *Tx) Import(source, path string) error {
	t, err := scanDisk(source, "")
	if err != nil {
		return tx.ws.Explain(path, err)
	}
	const executable = 0o100
	if old, err := tx.Stat(path); err == nil && old.Mode().IsRegular() && t.mode().IsRegular() && (old.Mode()^t.mode())&executable == 0 {
		return tx.WriteFrom(path, edit.Hash{}, func(w io.Writer) error {
			_, err := t.items[0].content().copyTo(w)
			return err
		})
	}
	return tx.atomically(path, func() error { return tx.createCopy(t, path, true) })
}

func (tx *Tx) createCopy(t *tree, to string, overwrite bool) error {
	if err := tx.clear(t, to, overwrite); err != nil {
		return err
	}
	return tx.copyIn(t, &op{Kind: Created, Path: rawPath(to), Mode: t.mode(), Size: t.size})
}

func (tx *Tx) isRegular(path string) bool {
	info, err := tx.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// copyIn stages a copy of t at o.Path.
func (tx *Tx) copyIn(t *tree, o *op) error {
	s, err := tx.siteFor(string(o.Path))
	if err == nil {
		err = tx.stageCopy(t, s.temp, o)
	}
	if err != nil {
		return err
	}
	if !tx.options.DryRun {
		o.New = t.items[0].digest
		return tx.place(s, &node{origin: s.temp}, o, o.New)
	}
	if t.isSmallFile() {
		if o.New, err = t.items[0].content().hash(); err != nil {
			return err
		}
	}
	return tx.place(s, t.ghost(), o, o.New)
}

// source scans what is at path and checks that all of it may be used for access.
func (tx *Tx) source(path string, access workspace.Access) (*tree, error) {
	it, err := tx.lookup(path, access)
	if err != nil {
		return nil, err
	}
	if access == workspace.Remove {
		dir, err := tx.look(parent(path))
		if err == nil {
			err = tx.checkWritable(dir)
		}
		if err != nil {
			return nil, tx.ws.Explain(path, err)
		}
	}
	t, err := tx.scan(it, path)
	if err != nil {
		return nil, err
	}
	return t, tx.checkBelow(t, path, min(access, workspace.Write))
}

// checkBelow checks every entry of t as if its top were at path.
func (tx *Tx) checkBelow(t *tree, path string, access workspace.Access) error {
	below := t.items[1:]
	check := func(i int) error { return tx.ws.Check(join(path, below[i].rel), access) }
	err := parallel.For(tx.ctx, len(below), cpuWorkers(), check)
	if err != nil && tx.ctx.Err() == nil {
		// Of several refusals, report the same one each time.
		t.sort()
		err = parallel.For(tx.ctx, len(below), 1, check)
	}
	if errors.Is(err, workspace.ErrDenied) {
		// The name of a denied file is not ours to show.
		return tx.ws.Explain(path, fmt.Errorf("something inside it: %w", workspace.ErrDenied))
	}
	return err
}

// clear checks that t may go to the path to, and removes what it overwrites.
func (tx *Tx) clear(t *tree, to string, overwrite bool) error {
	if workspace.Within(to, t.path) || workspace.Within(t.path, to) {
		return errIntoItself
	}
	if err := tx.check(to, workspace.Write); err != nil {
		return err
	}
	if err := tx.checkBelow(t, to, workspace.Write); err != nil {
		return err
	}
	old, err := tx.look(to)
	switch {
	case workspace.IsMissing(err):
		return nil
	case err != nil:
		return err
	case !overwrite:
		return fs.ErrExist
	case old.info.IsDir() && (t.mode().IsDir() || tx.putBack):
		return tx.remove(to, Trashed, "")
	case old.info.IsDir():
		return workspace.ErrIsDir
	case t.mode().IsDir() && !tx.putBack:
		return workspace.ErrNotDir
	}
	return tx.remove(to, Removed, "")
}
