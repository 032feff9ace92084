package journal

import (
	"io"
	"io/fs"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// Restrict readies path to receive text from the file at source, by making it
// no more readable than that. If need be it creates the file, empty, or puts a
// copy with a narrower mode in its place, which an undo takes back. Call it
// before the write, so that the text never lies in a file that others can read.
func (tx *Tx) Restrict(path, source string) error {
	from, err := tx.Stat(source)
	if err != nil {
		return err
	}
	// closed has the rights of the group and of others, where they may not read source.
	var closed fs.FileMode
	for _, class := range []fs.FileMode{0o070, 0o007} {
		if from.Mode()&class&0o444 == 0 {
			closed |= class
		}
	}
	if closed == 0 {
		return nil
	}
	if err := tx.planner.check(path, workspace.Write); err != nil {
		return err
	}
	old, err := tx.Stat(path)
	if workspace.IsMissing(err) {
		return tx.ws.Explain(path, tx.create(path, newFileMode&^closed, disk.FillWith(nil)))
	}
	if err != nil || !old.Mode().IsRegular() || old.Mode()&closed&0o444 == 0 {
		return err
	}
	content, _, err := tx.openItem(path)
	if err != nil {
		return err
	}
	defer content.Close()
	return tx.Try(func() error {
		if err := tx.atomically(path, func() error { return tx.planner.remove(path, store.Removed, "") }); err != nil {
			return err
		}
		return tx.ws.Explain(path, tx.create(path, old.Mode().Perm()&^closed, func(w io.Writer) error {
			_, err := io.Copy(w, content)
			return err
		}))
	})
}
