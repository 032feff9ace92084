package journal

import (
	"path/filepath"
	"strconv"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A staging gives out the places where a transaction keeps things until its
// commit, and notes them in its record.
//
// Each temporary entry in the user's tree is noted in the record before it is
// made, but a sync for each would cost too much, so a power cut can lose notes.
// What is synced beforehand is where to look: the first note, which stands for
// its directory, and then ever higher directories below which the rest lie.
type staging struct {
	*setting
	view        *overlay.View
	record      *store.Record   // nil until something is staged
	volume      sys.Volume      // of the record
	inNotedTree map[string]bool // directories whose tree is in the record
	unsynced    []string        // staged files and directories
	staged      int64           // their bytes
	names       int             // temporary names given out
	slots       int             // slots given out
}

// open makes the transaction's directory in the store, if it has none yet.
func (s *staging) open() (err error) {
	if s.record != nil {
		return nil
	}
	if s.record, err = s.journal.newRecord(); err != nil {
		return err
	}
	s.record.OneDrive = true
	s.view.Hide = s.record.TempPrefix()
	s.volume, err = sys.VolumeOf(s.record.Dir)
	return err
}

func (s *staging) newSlot() int {
	s.slots++
	return s.slots
}

// newName returns an unused temporary name. The transaction must be open.
func (s *staging) newName() string {
	s.names++
	return s.record.TempPrefix() + strconv.Itoa(s.names)
}

// newTemp returns a path for staging in dir, having noted it for recovery.
func (s *staging) newTemp(dir string) (string, error) {
	if err := s.open(); err != nil {
		return "", err
	}
	r, temp := s.record, filepath.Join(dir, s.newName())
	if sys.HasBarriers && r.OneDrive {
		vol, err := s.view.VolumeOf(dir)
		r.OneDrive = err == nil && vol == s.volume
	}
	if err := s.noteTree(dir); err != nil {
		return "", err
	}
	if err := r.Append(store.Frame{Temp: store.RawPath(temp)}); err != nil {
		return "", err
	}
	switch {
	case r.Synced == 0:
	case dir == filepath.Dir(string(r.Temps[0])) || r.Below.Holds(dir):
		return temp, nil
	default:
		if err := r.Append(store.Frame{Below: store.RawPath(s.commonDir(dir, string(r.Temps[len(r.Temps)-2])))}); err != nil {
			return "", err
		}
	}
	return temp, r.Sync(nil, 0)
}

// commonDir returns the lowest directory that holds both dir and other, or dir
// itself if that one is not ours to search.
func (s *staging) commonDir(dir, other string) string {
	for common := dir; common != filepath.Dir(common) && s.ws.Allows(common, workspace.Read); common = filepath.Dir(common) {
		if workspace.Within(other, common) {
			return common
		}
	}
	return dir
}

// stage takes charge of a new file or empty directory, unless this is a dry run.
func (s *staging) stage(path string, size int64) {
	if !s.options.DryRun {
		s.view.OnRewind(func() { _ = disk.RemoveTree(path) })
		s.unsynced, s.staged = append(s.unsynced, path), s.staged+size
	}
}

// stageCopy copies t to dest for o. Unless o is a plain creation the copy
// stands for the original, so it is faithful, and the renames that scrap the
// original check it against the copy.
func (s *staging) stageCopy(t *overlay.Tree, dest string, o *store.Op) error {
	if err := t.CheckCopyable(); err != nil || s.options.DryRun {
		return t.Explain(s.ws, err)
	}
	s.view.OnRewind(func() { _ = disk.RemoveTree(dest) })
	unsynced, err := t.CopyTo(s.ctx, dest, o.Kind != store.Created)
	if len(unsynced) > 0 {
		s.unsynced, s.staged = append(s.unsynced, unsynced...), s.staged+t.Size
	}
	for i, r := range o.Renames {
		if m := t.Items[r.Item]; r.Item == 0 || m.IsFile() {
			o.Renames[i].Digest = m.Digest
		}
	}
	return t.Explain(s.ws, err)
}

// placeWrite decides where o is staged, and reports whether it must be swapped in
// steps. Its slot is best: the tree sees no temporary file, and one exchange both
// installs the new content and files the old. A file that is detached cannot be
// its own backup, since its other names can change it.
func (s *staging) placeWrite(o *store.Op, vol sys.Volume, detach bool) (inSteps bool, err error) {
	if err := s.open(); err != nil {
		return false, err
	}
	o.Slot = s.newSlot()
	if inSlot := o.Linked || sys.CanCopyACLs && vol == s.volume && !detach; !inSlot {
		temp, err := s.newTemp(filepath.Dir(o.Target()))
		if err != nil {
			return false, err
		}
		o.Temp = store.RawPath(temp)
	}
	return s.exchangeIsFalse(o, vol)
}

// exchangeIsFalse reports whether the file system on which o is staged answers
// an exchange with a plain rename, as some shared folders of virtual machines
// do. That would destroy the old content before it had a backup, so each file
// system is first tried on scratch files.
func (s *staging) exchangeIsFalse(o *store.Op, vol sys.Volume) (isFalse bool, err error) {
	if known, ok := s.journal.falseExchanges.Load(vol); ok {
		return known.(bool), nil
	}
	if o.Linked {
		return false, nil // It is written in place, and staged on any file system.
	}
	var scratch [2]string
	for i := range scratch {
		if o.Temp == "" {
			scratch[i] = filepath.Join(s.record.Dir, s.newName())
		} else if scratch[i], err = s.newTemp(filepath.Dir(string(o.Temp))); err != nil {
			return false, err
		}
	}
	isFalse, err = disk.TryExchange(scratch[0], scratch[1])
	if sys.CannotReplace(err) {
		return true, nil // This directory is closed to us, so another must tell.
	}
	if err == nil {
		s.journal.falseExchanges.Store(vol, isFalse)
	}
	return isFalse, err
}

// A path does not say which files it means: two containers that share a state
// directory may mount different trees at one path. So a record names the trees
// that it changes, each by the identity of its top directory.

// noteTree records the tree that holds dir, unless that has been done. Its top is
// the nearest mount point, or the workspace's own directory if that is nearer.
func (s *staging) noteTree(dir string) error {
	root := s.ws.RootOf(dir)
	if root == "" {
		root = s.ws.Base()
	}
	for ; !s.inNotedTree[dir]; dir = filepath.Dir(dir) {
		s.inNotedTree[dir] = true
		if dir != root && !s.isMountPoint(dir) {
			continue
		}
		sys.FixDirID(dir)
		id, err := sys.IdentifyDir(dir)
		if workspace.IsMissing(err) {
			return nil // The transaction is about to make it.
		} else if err != nil {
			return s.ws.Explain(dir, err)
		}
		return s.record.Append(store.Frame{Tree: store.TreeID{Path: store.RawPath(dir), DirID: id}})
	}
	return nil
}

func (s *staging) isMountPoint(dir string) bool {
	own, err := s.view.VolumeOf(dir)
	if err != nil {
		return false // The transaction is about to make it.
	}
	above, err := s.view.VolumeOf(filepath.Dir(dir))
	return err != nil || own != above || dir == filepath.Dir(dir)
}

// noteTrees records the trees that ops change.
func (s *staging) noteTrees(ops []*store.Op) error {
	for _, o := range ops {
		for _, path := range o.Paths() {
			if err := s.noteTree(filepath.Dir(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsTemp reports whether a base name is that of a transaction's temporary file
// or directory, which a search or replace should pass over.
func IsTemp(name string) bool { return store.IsTemp(name) }
