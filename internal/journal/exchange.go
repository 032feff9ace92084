package journal

import (
	"cmp"
	"errors"
	"os"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// exchangeIsFalse reports whether the file system on which o is staged answers
// an exchange with a plain rename, as some shared folders of virtual machines
// do. That would destroy the old content before it had a backup, so each file
// system is first tried on scratch files.
func (tx *Tx) exchangeIsFalse(o *op, vol sys.Volume) (isFalse bool, err error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if known, ok := tx.journal.falseExchanges.Load(vol); ok {
		return known.(bool), nil
	}
	if o.Linked {
		return false, nil // It is written in place, and staged on any file system.
	}
	var scratch [2]string
	for i := range scratch {
		if o.Temp == "" {
			scratch[i] = join(tx.record.dir, tx.newName())
		} else if scratch[i], err = tx.newTemp(parent(string(o.Temp))); err != nil {
			return false, err
		}
	}
	isFalse, err = tryExchange(scratch[0], scratch[1])
	if sys.CannotReplace(err) {
		return true, nil // This directory is closed to us, so another must tell.
	}
	if err == nil {
		tx.journal.falseExchanges.Store(vol, isFalse)
	}
	return isFalse, err
}

// tryExchange creates, exchanges and deletes the files a and b.
func tryExchange(a, b string) (isFalse bool, err error) {
	err = cmp.Or(createEmpty(a), createEmpty(b))
	if err == nil {
		err = exchange(a, b)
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
	f, err := sys.ByPath.Create(path, privateRW)
	if err != nil {
		return err
	}
	return f.Close()
}
