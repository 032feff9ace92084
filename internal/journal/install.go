package journal

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// target is the path at which a write is carried out.
func (o *op) target() string { return string(cmp.Or(o.Origin, o.Path)) }

// stagedPath holds a write's new content and, after an exchange, the old.
func (r *record) stagedPath(o *op) string {
	return cmp.Or(string(o.Temp), slotPath(r.dir, o.Slot))
}

// backupPath holds the old content of a committed write.
func (r *record) backupPath(o *op) string {
	// A write in place always leaves a scrap, so a commit without any needs no look.
	plain := r.commit != nil && r.commit.Scraps == nil && r.commit.Salvaged == nil
	if kept := keptPath(r.dir, o.Slot); !plain && exists(kept) {
		return kept
	}
	return slotPath(r.dir, o.Slot)
}

// install puts a write's new content in the tree and the old in the store.
func (tx *Tx) install(o *op) error {
	r := tx.record
	if !o.write.inPlace {
		staged := r.stagedPath(o)
		err := o.swap(staged)
		if err == nil {
			return tx.checkDisplaced(o)
		}
		if !sys.CannotReplace(err) || o.write.detach || exists(staged+asideSuffix) {
			return err
		}
		o.write.inPlace = true
	}
	return tx.installInPlace(o)
}

// checkDisplaced checks that what the swap took out is what had been read, and
// copies it to the store unless it is there already.
func (tx *Tx) checkDisplaced(o *op) error {
	r := tx.record
	f, _, err := openRegular(r.stagedPath(o))
	if err != nil {
		return err
	}
	defer f.Close()
	if err := tx.awaitNoWriter(f); err != nil {
		return err
	}
	var sum edit.Hash
	if o.Temp == "" {
		sum, err = copyHashed(nil, f)
	} else {
		sum, err = backUp(string(o.Temp), slotPath(r.dir, o.Slot))
	}
	if err == nil && sum != o.Old {
		return ErrChanged
	}
	return err
}

func (tx *Tx) installInPlace(o *op) error {
	r := tx.record
	kept := keptPath(r.dir, o.Slot)
	sum, err := backUp(o.target(), kept)
	if err != nil {
		return err
	}
	if err := syncPaths([]string{kept, r.dir}, 0); err != nil {
		return err
	}
	// The sync took long enough for someone to have written, so look again.
	if err := tx.awaitNoWriterAt(o.target()); err != nil {
		return cmp.Or(os.Remove(kept), err)
	}
	now, err := hashFile(o.target())
	if err != nil {
		return err
	}
	if sum != o.Old || now != o.Old {
		return cmp.Or(os.Remove(kept), ErrChanged)
	}
	return overwrite(o.target(), r.stagedPath(o))
}

// backUp copies the bytes of the file from to the new file to.
func backUp(from, to string) (edit.Hash, error) {
	f, err := sys.ByPath.Create(to, privateRW)
	if err != nil {
		return edit.Hash{}, err
	}
	sum, err := content{path: from}.copyTo(f)
	return sum, cmp.Or(err, sys.CloseNew(f))
}

// overwrite gives the file at path the bytes of the file from, and syncs it.
func overwrite(path, from string) error {
	f, err := openForWriting(path)
	if err != nil {
		return err
	}
	defer f.Close()
	before, err := f.Stat()
	if err != nil {
		return err
	}
	if _, err := (content{path: from}).copyTo(f); err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, sys.FaultPoint()); err != nil {
		return err
	}
	if err := f.Truncate(size); err != nil {
		return err
	}
	if before.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0 {
		_ = sys.SetMode(f, before.Mode()) // Writing clears these, and only the owner can set them.
	}
	return f.Sync()
}

// exchange is a variable so that tests can do without it, as some systems must.
var exchange = sys.Exchange

// asideSuffix names the old file while a swap is being done in several steps.
const asideSuffix = ".old"

// swap exchanges the file that o writes with staged. Recovery does not know the
// file system's exchange to be a true one, and does without it.
func (o *op) swap(staged string) error {
	if o.write != nil && !o.write.inSteps {
		if err := exchange(staged, o.target()); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return swapInSteps(staged, o.target())
}

// swapInSteps still replaces target in one step if the file system has hard links.
func swapInSteps(staged, target string) (err error) {
	aside := staged + asideSuffix
	if sys.HardLink(target, aside) == nil {
		err = sys.RenameOver(staged, target)
	} else if err = sys.RenameNew(target, aside); err == nil {
		err = sys.RenameNew(staged, target)
	}
	if err != nil {
		return cmp.Or(settleSwap(staged, target), err)
	}
	return sys.RenameNew(aside, staged)
}

// settleSwap leaves a swap that stopped between its steps either done or not.
func settleSwap(staged, target string) error {
	switch aside := staged + asideSuffix; {
	case absent(aside):
		return nil
	case absent(staged):
		return sys.RenameNew(aside, staged)
	case absent(target):
		return sys.RenameNew(aside, target)
	default:
		return removeTree(aside)
	}
}

// uninstall takes back a write, if it was done. If someone has changed the file
// since, it leaves the file alone and returns an op that keeps the original.
func (r *record) uninstall(o *op) (salvaged *op, err error) {
	if exists(keptPath(r.dir, o.Slot)) {
		return r.uninstallInPlace(o)
	}
	staged, target := r.stagedPath(o), o.target()
	if err := settleSwap(staged, target); err != nil {
		return nil, err
	}
	inode, err := sys.ByPath.InodeAt(staged)
	if isGone(err) || err == nil && inode == o.Inode {
		return nil, nil
	}
	displaced, err := hashIfFile(staged)
	if err != nil || displaced == o.New {
		return nil, err
	}
	switch current, err := hashIfFile(target); {
	case err != nil:
		return nil, err
	case current == o.New:
		return nil, o.swap(staged)
	case current == displaced:
		return nil, nil
	}
	if o.Temp != "" {
		if err := r.salvage(staged, o.Slot); err != nil {
			return nil, err
		}
	}
	return o.salvaged(displaced), nil
}

func (o *op) salvaged(old edit.Hash) *op {
	return &op{Kind: Written, Path: rawPath(o.target()), Mode: o.Mode, Size: o.Size, Old: old, New: o.New, Slot: o.Slot}
}

func (r *record) uninstallInPlace(o *op) (salvaged *op, err error) {
	kept, target := keptPath(r.dir, o.Slot), o.target()
	// Until the backup is whole, the file is not touched.
	if sum, err := hashFile(kept); err != nil || sum != o.Old {
		return nil, err
	}
	current, err := hashIfFile(target)
	if err != nil {
		return nil, err
	}
	if current != o.Old {
		if current.IsZero() {
			return o.salvaged(o.Old), nil
		}
		if ours, err := isBlend(target, kept, r.stagedPath(o)); err != nil {
			return nil, err
		} else if !ours {
			return o.salvaged(o.Old), nil
		}
		if err := overwrite(target, kept); err != nil {
			return nil, err
		}
	}
	// Without its backup the write counts as not begun, should this run again.
	return nil, removeTree(kept)
}

// isBlend reports whether the file at path could be the result of writing one
// of two files over the other and stopping at any point.
func isBlend(path, a, b string) (bool, error) {
	var readers [3]*bufio.Reader
	for i, name := range []string{path, a, b} {
		f, _, err := openRegular(name)
		if err != nil {
			return false, err
		}
		defer f.Close()
		readers[i] = bufio.NewReaderSize(f, bufferSize)
	}
	for {
		got, err := readers[0].ReadByte()
		x, errA := readers[1].ReadByte()
		y, errB := readers[2].ReadByte()
		for _, err := range []error{err, errA, errB} {
			if err != nil && !errors.Is(err, io.EOF) {
				return false, err
			}
		}
		if err != nil {
			return errA != nil || errB != nil, nil
		}
		// After a power cut, blocks that were added but never written read as zeros.
		hole := got == 0 && (errA == nil) != (errB == nil)
		if fits := errA == nil && got == x || errB == nil && got == y || hole; !fits {
			return false, nil
		}
	}
}

// hashIfFile returns the zero hash if there is no regular file at path.
func hashIfFile(path string) (edit.Hash, error) {
	sum, err := hashFile(path)
	if isGone(err) || errors.Is(err, workspace.ErrIsDir) || errors.Is(err, workspace.ErrSpecial) {
		return edit.Hash{}, nil
	}
	return sum, err
}

// isGone reports whether a path no longer leads where it did.
func isGone(err error) bool {
	return workspace.IsMissing(err) || errors.Is(err, workspace.ErrSwapped)
}
