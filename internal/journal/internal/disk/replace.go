package disk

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

// BackUp copies the bytes of the file from to the new file to.
func BackUp(from, to string) (edit.Hash, error) {
	f, err := sys.ByPath.Create(to, PrivateRW)
	if err != nil {
		return edit.Hash{}, err
	}
	sum, err := Content{Path: from}.CopyTo(f)
	return sum, cmp.Or(err, sys.CloseNew(f))
}

// CopyOver is BackUp for a slot that may hold an earlier copy, or part of one.
func CopyOver(from, slot string) error {
	err := RemoveTree(slot)
	if err == nil {
		_, err = BackUp(from, slot)
	}
	return err
}

// Overwrite gives the file at path the bytes of the file from, and syncs it.
func Overwrite(path, from string) error {
	f, err := OpenForWriting(path)
	if err != nil {
		return err
	}
	defer f.Close()
	before, err := f.Stat()
	if err != nil {
		return err
	}
	if _, err := (Content{Path: from}).CopyTo(f); err != nil {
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

// IsPartlyOverwritten reports whether the file at path could be the result of writing one
// of two files over the other and stopping at any point.
func IsPartlyOverwritten(path, a, b string) (bool, error) {
	var readers [3]*bufio.Reader
	for i, name := range []string{path, a, b} {
		f, _, err := OpenRegular(name)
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

// Exchange is a variable so that tests can do without it, as some systems must.
var Exchange = sys.Exchange

// AsideSuffix names the old file while a swap is being done in several steps.
const AsideSuffix = ".old"

// SwapInSteps still replaces target in one step if the file system has hard links.
func SwapInSteps(staged, target string) (err error) {
	aside := staged + AsideSuffix
	if sys.HardLink(target, aside) == nil {
		err = sys.RenameOver(staged, target)
	} else if err = sys.RenameNew(target, aside); err == nil {
		err = sys.RenameNew(staged, target)
	}
	if err != nil {
		return cmp.Or(ResolveSwap(staged, target), err)
	}
	return sys.RenameNew(aside, staged)
}

// ResolveSwap leaves a swap that stopped between its steps either done or not.
func ResolveSwap(staged, target string) error {
	switch aside := staged + AsideSuffix; {
	case Absent(aside):
		return nil
	case Absent(staged):
		return sys.RenameNew(aside, staged)
	case Absent(target):
		return sys.RenameNew(aside, target)
	default:
		return RemoveTree(aside)
	}
}

// TryExchange creates, exchanges and deletes the files a and b.
func TryExchange(a, b string) (isFalse bool, err error) {
	err = cmp.Or(createEmpty(a), createEmpty(b))
	if err == nil {
		err = Exchange(a, b)
	}
	// A look could be answered from the kernel's cache, which believes in the
	// exchange. A removal always reaches the file system.
	removedA, removedB := os.Remove(a), os.Remove(b)
	switch {
	case err != nil && !errors.Is(err, errors.ErrUnsupported):
		return false, err
	case workspace.IsMissing(removedA):
		return true, removedB
	}
	return false, cmp.Or(removedA, removedB)
}

func createEmpty(path string) error {
	f, err := sys.ByPath.Create(path, PrivateRW)
	if err != nil {
		return err
	}
	return f.Close()
}
