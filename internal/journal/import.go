package journal

import (
	"io"

	"fsu/edit"
)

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
	return tx.atomically(path, func() error {
		if err := tx.clear(t, path, true); err != nil {
			return err
		}
		return tx.copyIn(t, &op{Kind: Created, Path: rawPath(path), Mode: t.mode(), Size: t.size})
	})
}
