package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/edit"
	"fsu/internal/workspace"
)

// maxHashedMove is the largest file that is hashed merely for being moved.
// Beyond it, reading the file would cost far more than the rename.
const maxHashedMove = 16 << 20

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
	it, err := tx.find(path).item()
	switch {
	case err == nil && !it.info.IsDir():
		return tx.ws.Explain(path, workspace.ErrNotDir)
	case !workspace.IsMissing(err) || filepath.Dir(path) == path:
		return err
	}
	if err := tx.mkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	s, err := tx.siteFor(path)
	if err != nil {
		return err
	}
	n := &node{ghost: &ghost{mode: fs.ModeDir | newDirMode}}
	if !tx.options.DryRun {
		n = &node{origin: s.temp}
		tx.stage([]string{s.temp}, 0)
		if err := makeDir(s.temp, newDirMode); err != nil {
			return err
		}
	}
	return tx.place(s, n, &op{Kind: MadeDir, Path: rawPath(path), Mode: fs.ModeDir | newDirMode}, emptyDirDigest())
}

// A site is where a new entry is staged: the nearest directory that exists.
type site struct {
	dir    string // its path in the overlay
	origin string // its path on disk
	temp   string // a temporary path in origin; "" in a dry run
}

// vacant checks that path can be created, and returns its site without a temp.
func (tx *Tx) vacant(path string) (site, error) {
	for dir := path; ; dir = filepath.Dir(dir) {
		it, err := tx.find(dir).item()
		switch {
		case workspace.IsMissing(err) && filepath.Dir(dir) != dir:
			if err := workspace.CheckNewName(filepath.Base(dir)); err != nil && !tx.putBack {
				return site{}, tx.ws.Explain(path, err)
			}
			continue
		case err != nil:
			return site{}, tx.ws.Explain(path, err)
		case dir == path:
			return site{}, tx.ws.Explain(path, fs.ErrExist)
		case !it.info.IsDir():
			return site{}, tx.ws.Explain(dir, workspace.ErrNotDir)
		}
		return site{dir: dir, origin: it.origin}, tx.ws.Explain(path, it.checkWritable())
	}
}

func (it item) checkWritable() error {
	if it.ghost != nil {
		return nil
	}
	return checkWritable(it.origin, it.info)
}

func (tx *Tx) siteFor(path string) (site, error) {
	s, err := tx.vacant(path)
	if err == nil && !tx.options.DryRun {
		s.temp, err = tx.newTemp(s.origin)
	}
	return s, err
}

// stage notes new files and directories, the top one first.
func (tx *Tx) stage(paths []string, size int64) {
	if !tx.options.DryRun {
		tx.own(paths[0])
		tx.unsynced = append(tx.unsynced, paths...)
		tx.staged += size
	}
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
	if err := tx.mkdirAll(filepath.Dir(string(o.Path))); err != nil {
		return err
	}
	tx.set(string(o.Path), n)
	tx.ops = append(tx.ops, o)
	return nil
}

// Copy copies a file, a symlink or a tree, with its permissions, creating the
// parents of to. For overwrite, see [Tx.Move]; but a file that is copied over a
// file is written into it, as by [Tx.Write].
func (tx *Tx) Copy(from, to string, overwrite bool) error {
	if overwrite && from != to && tx.isRegular(from) && tx.isRegular(to) {
		return tx.WriteFrom(to, edit.Hash{}, func(w io.Writer) error {
			f, err := tx.Open(from)
			if err != nil {
				return err
			}
			defer f.Close()
			_, err = io.Copy(w, f)
			return err
		})
	}
	return tx.atomically(to, func() error {
		t, err := tx.source(from, workspace.Read)
		if err != nil {
			return err
		}
		if err := tx.clear(t, to, overwrite); err != nil {
			return err
		}
		return tx.copyIn(t, &op{Kind: Created, Path: rawPath(to), Mode: t.mode(), Size: t.size})
	})
}

func (tx *Tx) isRegular(path string) bool {
	info, err := tx.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// copyIn stages a copy of t at o.Path. Unless o is a plain creation the copy
// stands for the original, so it is faithful and o's renames get its digest.
func (tx *Tx) copyIn(t *tree, o *op) error {
	s, err := tx.siteFor(string(o.Path))
	if err != nil {
		return err
	}
	if err := tx.copyable(t); err != nil {
		return err
	}
	var digest edit.Hash
	n := &node{origin: s.temp}
	if tx.options.DryRun {
		n = t.ghost()
		digest, err = t.smallFileHash()
	} else {
		tx.stage(t.syncable(s.temp), t.size)
		digest, err = t.copyTo(tx.ctx, s.temp, o.Kind != Created)
	}
	if err != nil {
		return tx.explainIn(t, err)
	}
	o.New = digest
	for i := range o.renames {
		o.renames[i].Digest = digest
	}
	return tx.place(s, n, o, digest)
}

// source scans what is at path and checks that all of it may be used for access.
func (tx *Tx) source(path string, access workspace.Access) (*tree, error) {
	it, err := tx.lookup(path, access)
	if err != nil {
		return nil, err
	}
	if access == workspace.Remove {
		parent, err := tx.find(filepath.Dir(path)).item()
		if err == nil {
			err = parent.checkWritable()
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
	for _, it := range t.items[1:] {
		err := tx.ws.Check(filepath.Join(path, it.rel), access)
		if errors.Is(err, workspace.ErrDenied) {
			// The name of a denied file is not ours to show.
			return tx.ws.Explain(path, fmt.Errorf("something inside it: %w", workspace.ErrDenied))
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	old, err := tx.find(to).item()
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

// Move gives a file, a symlink or a directory the new path to, creating its
// parents. If something is there already the result is [fs.ErrExist], unless
// overwrite is set: then a file is replaced and kept as a backup, and a
// directory is replaced whole, by a directory, and goes to the trash.
func (tx *Tx) Move(from, to string, overwrite bool) error {
	return tx.atomically(to, func() (err error) {
		if from != to && strings.EqualFold(from, to) {
			// Where case is ignored, the destination is the source itself.
			if from, err = tx.park(from); err != nil {
				return err
			}
		}
		return tx.move(from, to, overwrite)
	})
}

// A Renaming is one move of [Tx.MoveAll].
type Renaming struct{ From, To string }

// MoveAll does the moves as if all at once, so that they may form chains and
// cycles. It overwrites nothing.
func (tx *Tx) MoveAll(moves []Renaming) error {
	moves = slices.DeleteFunc(slices.Clone(moves), func(m Renaming) bool { return m.From == m.To })
	wanted := map[string]bool{}
	for _, m := range moves {
		wanted[strings.ToLower(m.To)] = true
	}
	return tx.atomically("", func() (err error) {
		for i, m := range moves {
			if wanted[strings.ToLower(m.From)] {
				if moves[i].From, err = tx.park(m.From); err != nil {
					return tx.ws.Explain(m.From, err)
				}
			}
		}
		for _, m := range moves {
			if err := tx.move(m.From, m.To, false); err != nil {
				return tx.ws.Explain(m.To, err)
			}
		}
		return nil
	})
}

// parkPrefix starts the name that an entry has halfway through a move.
const parkPrefix = ".fsu-moving-"

func (tx *Tx) park(path string) (string, error) {
	parked := filepath.Join(filepath.Dir(path), parkPrefix+tx.journal.session+"-"+strconv.Itoa(len(tx.ops)))
	return parked, tx.move(path, parked, false)
}

func (tx *Tx) move(from, to string, overwrite bool) error {
	t, err := tx.source(from, workspace.Remove)
	if err != nil {
		return err
	}
	if err := tx.relocate(t, &op{Kind: Moved, Path: rawPath(to), From: rawPath(from)}, overwrite); err != nil {
		return err
	}
	tx.set(from, &node{})
	return nil
}

// relocate brings t to o.Path: by a rename or, across file systems, by a copy.
func (tx *Tx) relocate(t *tree, o *op, overwrite bool) error {
	to := string(o.Path)
	if err := tx.clear(t, to, overwrite); err != nil {
		return err
	}
	s, err := tx.vacant(to)
	if err != nil {
		return err
	}
	o.Mode, o.Size = t.mode(), t.size
	if !tx.options.DryRun {
		if err := tx.open(); err != nil {
			return err
		}
		vol, err := volumeOf(s.origin)
		if err != nil {
			return err
		}
		if !t.renamesTo(vol) {
			o.Slot = tx.newSlot()
			o.renames = []rename{tx.scrap(t, o.Slot)}
			return tx.copyIn(t, o)
		}
	}
	o.New, _ = t.smallFileHash() // A file can be moved without being readable.
	o.renames = []rename{t.rename(to, "", 0)}
	return tx.attach(t.items[0].node, o)
}

// scrap returns the rename that sets t aside until the commit.
func (tx *Tx) scrap(t *tree, slot int) rename {
	return t.rename(filepath.Join(filepath.Dir(t.path), tx.newName()), roleScrap, slot)
}

// Trash moves a file, a symlink or a tree to the trash. The [Change] in the
// result of the commit has its id.
func (tx *Tx) Trash(path string) error {
	return tx.atomically(path, func() error { return tx.remove(path, Trashed, "") })
}

// Delete removes a file, a symlink or a tree, and keeps no copy.
func (tx *Tx) Delete(path string) error {
	return tx.atomically(path, func() error { return tx.remove(path, Deleted, "") })
}

// remove takes path out of the tree. If it came from the trash as trashID and
// that place is still free, it goes back there.
func (tx *Tx) remove(path string, kind Kind, trashID string) error {
	t, err := tx.source(path, workspace.Remove)
	if err != nil {
		return err
	}
	o := &op{Kind: kind, Path: rawPath(path), Mode: t.mode(), Size: t.size}
	if !tx.options.DryRun {
		if err := tx.stageRemoval(t, o); err != nil {
			return err
		}
		if home := tx.journal.store.trashPath(trashID); home != "" && absent(home) {
			slot := slotPath(tx.record.dir, o.Slot)
			back := rename{From: rawPath(slot), To: rawPath(home), origin: slot, isDir: t.mode().IsDir()}
			if o.renames[0].Role == roleKeep {
				back.origin = t.items[0].origin
			}
			o.Item, o.renames = trashID, append(o.renames, back)
		}
	}
	tx.set(path, &node{})
	tx.ops = append(tx.ops, o)
	return nil
}

func (tx *Tx) stageRemoval(t *tree, o *op) error {
	if err := tx.open(); err != nil {
		return err
	}
	o.Slot = tx.newSlot()
	slot := slotPath(tx.record.dir, o.Slot)
	if o.Kind != Deleted && t.renamesTo(tx.volume) {
		o.renames = []rename{t.rename(slot, roleKeep, o.Slot)}
		return nil
	}
	o.renames = []rename{tx.scrap(t, o.Slot)}
	if o.Kind == Deleted {
		return nil
	}
	err := tx.copyable(t)
	if err == nil {
		tx.stage(t.syncable(slot), t.size)
		o.renames[0].Digest, err = t.copyTo(tx.ctx, slot, true)
	}
	return tx.explainIn(t, err)
}
