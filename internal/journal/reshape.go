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
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A planner turns the operations that create, move and remove entries into ops.
// Its methods run under the transaction's mutex.
type planner struct {
	*setting
	view      *overlay.View
	staging   *staging
	writers   *writerCheck
	ops       []*store.Op
	restoring bool // it restores things, whose names need no check
}

var errIntoItself = errors.New("the source and the destination are the same, or one lies inside the other")

// Mkdir creates a directory and its parents. One that exists is no error.
func (tx *Tx) Mkdir(path string) error {
	return tx.atomically(path, func() error {
		if err := tx.planner.check(path, workspace.Write); err != nil {
			return err
		}
		return tx.planner.mkdirAll(path)
	})
}

func (p *planner) mkdirAll(path string) error {
	var missing []string
	for dir := path; ; dir = filepath.Dir(dir) {
		it, err := p.view.Look(dir)
		if workspace.IsMissing(err) && filepath.Dir(dir) != dir {
			missing = append(missing, dir)
			continue
		}
		if err == nil && !it.Info.IsDir() {
			err = p.ws.Explain(dir, workspace.ErrNotDir)
		}
		if err != nil || missing == nil {
			return err
		}
		break
	}
	s, err := p.checkVacant(path)
	for i := len(missing) - 1; i >= 0 && err == nil; i-- {
		err = p.mkdir(s, missing[i])
	}
	return err
}

func (p *planner) mkdir(s site, path string) (err error) {
	const mode = fs.ModeDir | newDirMode
	n := overlay.DryRunNode(mode, 0, disk.Content{})
	if !p.options.DryRun {
		if s.temp, err = p.staging.newTemp(s.origin); err != nil {
			return err
		}
		n = &overlay.Node{Origin: s.temp, Made: true}
		p.staging.stage(s.temp, 0)
		if err := sys.MakeDir(s.temp, newDirMode); err != nil {
			return err
		}
	}
	return p.place(s, n, &store.Op{Kind: store.MadeDir, Path: store.RawPath(path), Mode: mode}, overlay.EmptyDirDigest())
}

// A site is where a new entry is staged: the nearest directory that is not new.
type site struct {
	dir    string // its path in the overlay
	origin string // its path on disk
	temp   string // a temporary path in origin; "" in a dry run
}

// checkVacant checks that path can be created, and returns its site without a temp.
func (p *planner) checkVacant(path string) (site, error) {
	var names []string
	for dir := path; ; dir = filepath.Dir(dir) {
		it, err := p.view.Look(dir)
		switch {
		case workspace.IsMissing(err) && filepath.Dir(dir) != dir:
			names = append(names, filepath.Base(dir))
		case err != nil:
			return site{}, p.ws.Explain(path, err)
		case dir == path:
			return site{}, p.ws.Explain(path, fs.ErrExist)
		case !it.Info.IsDir():
			return site{}, p.ws.Explain(dir, workspace.ErrNotDir)
		case it.Made: // Temporary names would pile up in the path, until it is too long.
		default:
			return site{dir: dir, origin: it.Origin}, p.ws.Explain(path, cmp.Or(p.checkNewNames(it, names), p.view.CheckWritable(it)))
		}
	}
}

// shortName is a length that every file system allows.
const shortName = 128

// checkNewNames checks the names of entries that are to be made below dir.
func (p *planner) checkNewNames(dir overlay.Item, names []string) error {
	for _, name := range names {
		if err := workspace.CheckNewName(name); err != nil && !p.restoring {
			return err
		}
		if len(name) > shortName && dir.Origin != "" {
			if _, err := sys.ByPath.Lstat(filepath.Join(dir.Origin, name)); err != nil && !workspace.IsMissing(err) {
				return err
			}
		}
	}
	return nil
}

func (p *planner) siteFor(path string) (site, error) {
	s, err := p.checkVacant(path)
	if err == nil && !p.options.DryRun {
		s.temp, err = p.staging.newTemp(s.origin)
	}
	return s, err
}

// place adds the op that brings n, staged at s, into the tree.
func (p *planner) place(s site, n *overlay.Node, o *store.Op, digest edit.Hash) error {
	temp := store.RawPath(filepath.Join(s.dir, filepath.Base(s.temp)))
	r := store.Rename{From: temp, To: o.Path, Role: store.RolePlace, Digest: digest, Origin: s.temp, IsDir: o.Mode.IsDir()}
	o.Renames = slices.Insert(o.Renames, 0, r)
	return p.attach(n, o)
}

// attach adds an op that puts n at o.Path.
func (p *planner) attach(n *overlay.Node, o *store.Op) error {
	if err := p.mkdirAll(filepath.Dir(string(o.Path))); err != nil {
		return err
	}
	p.view.Set(string(o.Path), n)
	p.ops = append(p.ops, o)
	return nil
}

// Copy copies a file, a symlink or a tree, with its permissions, creating the
// parents of to. For overwrite, see [Tx.Move]; but a file that is copied over a
// file is written into it, as by [Tx.Restrict] and [Tx.Write].
func (tx *Tx) Copy(from, to string, overwrite bool) error {
	if overwrite && from != to && isRegular(tx.Stat(from)) && isRegular(tx.Stat(to)) {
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
		t, err := tx.planner.source(from, workspace.Read)
		if err != nil {
			return err
		}
		return tx.planner.createCopy(t, to, overwrite)
	})
}

// Import makes path what the file or symlink at the real path source is. The
// source is the caller's own, and need not lie in the workspace. Where only the
// content differs, this is a [Tx.Write].
func (tx *Tx) Import(source, path string) error {
	t, err := overlay.ScanDisk(source, "")
	if err != nil {
		return tx.ws.Explain(path, err)
	}
	const executable = 0o100
	if old, err := tx.Stat(path); isRegular(old, err) && t.Mode().IsRegular() && (old.Mode()^t.Mode())&executable == 0 {
		return tx.WriteFrom(path, edit.Hash{}, func(w io.Writer) error {
			_, err := t.Items[0].Content().CopyTo(w)
			return err
		})
	}
	return tx.atomically(path, func() error { return tx.planner.createCopy(t, path, true) })
}

func (p *planner) createCopy(t *overlay.Tree, to string, overwrite bool) error {
	if err := p.makeRoom(t, to, overwrite); err != nil {
		return err
	}
	return p.copyIn(t, &store.Op{Kind: store.Created, Path: store.RawPath(to), Mode: t.Mode(), Size: t.Size})
}

func isRegular(info fs.FileInfo, err error) bool { return err == nil && info.Mode().IsRegular() }

// copyIn stages a copy of t at o.Path.
func (p *planner) copyIn(t *overlay.Tree, o *store.Op) error {
	s, err := p.siteFor(string(o.Path))
	if err == nil {
		err = p.staging.stageCopy(t, s.temp, o)
	}
	if err != nil {
		return err
	}
	if !p.options.DryRun {
		o.New = t.Items[0].Digest
		return p.place(s, &overlay.Node{Origin: s.temp}, o, o.New)
	}
	if t.IsSmallFile() {
		if o.New, err = t.Items[0].Content().CopyTo(nil); err != nil {
			return err
		}
	}
	return p.place(s, t.DryRunCopy(), o, o.New)
}

// source scans what is at path and checks that all of it may be used for access.
func (p *planner) source(path string, access workspace.Access) (*overlay.Tree, error) {
	it, err := p.lookup(path, access)
	if err != nil {
		return nil, err
	}
	if access == workspace.Remove {
		dir, err := p.view.Look(filepath.Dir(path))
		if err == nil {
			err = p.view.CheckWritable(dir)
		}
		if err != nil {
			return nil, p.ws.Explain(path, err)
		}
	}
	t, err := p.view.Scan(it, path)
	if err != nil {
		return nil, err
	}
	return t, p.checkBelow(t, path, min(access, workspace.Write))
}

// checkBelow checks every entry of t as if its top were at path.
func (p *planner) checkBelow(t *overlay.Tree, path string, access workspace.Access) error {
	below := t.Items[1:]
	check := func(i int) error { return p.ws.Check(filepath.Join(path, below[i].Rel), access) }
	err := parallel.For(p.ctx, len(below), disk.Workers(), check)
	if err != nil && p.ctx.Err() == nil {
		// Of several refusals, report the same one each time.
		t.Sort()
		err = parallel.For(p.ctx, len(below), 1, check)
	}
	if errors.Is(err, workspace.ErrDenied) {
		// The name of a denied file is not ours to show.
		return p.ws.Explain(path, fmt.Errorf("something inside it: %w", workspace.ErrDenied))
	}
	return err
}

// makeRoom checks that t may go to the path to, and removes what it overwrites.
func (p *planner) makeRoom(t *overlay.Tree, to string, overwrite bool) error {
	if workspace.Within(to, t.Path) || workspace.Within(t.Path, to) {
		return errIntoItself
	}
	if err := p.check(to, workspace.Write); err != nil {
		return err
	}
	if err := p.checkBelow(t, to, workspace.Write); err != nil {
		return err
	}
	old, err := p.view.Look(to)
	switch {
	case workspace.IsMissing(err):
		return nil
	case err != nil:
		return err
	case !overwrite:
		return fs.ErrExist
	case old.Info.IsDir() && (t.Mode().IsDir() || p.restoring):
		return p.remove(to, store.Trashed, "")
	case old.Info.IsDir():
		return workspace.ErrIsDir
	case t.Mode().IsDir() && !p.restoring:
		return workspace.ErrNotDir
	}
	return p.remove(to, store.Removed, "")
}

// check is the workspace's check, plus the journal's care for its own files.
func (p *planner) check(path string, access workspace.Access) error {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return fmt.Errorf("%q is not a resolved path", path)
	}
	for _, own := range []string{p.journal.config.StateDir, string(p.journal.store)} {
		if workspace.Within(path, own) || access == workspace.Remove && workspace.Within(own, path) {
			return p.ws.Explain(path, workspace.ErrPrivate)
		}
	}
	return p.ws.Check(path, access)
}

// lookup finds what is at path, having checked that it may be used for access.
func (p *planner) lookup(path string, access workspace.Access) (overlay.Item, error) {
	if err := p.check(path, access); err != nil {
		return overlay.Item{}, err
	}
	it, err := p.view.Look(path)
	if err != nil {
		return overlay.Item{}, p.ws.Explain(path, err)
	}
	return p.view.AsStaged(it), nil
}
