package core

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fsu/internal/journal"
	"fsu/internal/workspace"
)

// The functions of this file add one operation on whole files to a transaction.
// They take a caller's names, and return the real paths that these came to.

// A Transfer is [MoveEntry] or [CopyEntry].
type Transfer func(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error)

// MakeDirectory stages mkdir -p.
func MakeDirectory(tx *journal.Tx, name string) (string, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return "", err
	}
	return path, tx.Mkdir(path)
}

// MoveEntry stages a move. A symlink is moved itself.
func MoveEntry(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error) {
	ws := tx.Workspace()
	if from, err = ws.ResolveEntry(source, workspace.Remove); err != nil {
		return "", "", err
	}
	if to, err = ws.ResolveEntry(dest, workspace.Write); err != nil {
		return "", "", err
	}
	if to == from {
		// Where case or the normal form is ignored, a new spelling resolves to the old one.
		if spelled, err := ws.Absolute(dest); err == nil && strings.EqualFold(norm.NFC.String(filepath.Base(spelled)), norm.NFC.String(filepath.Base(to))) {
			to = filepath.Join(filepath.Dir(to), filepath.Base(spelled))
		}
	}
	return from, to, transfer(tx, tx.Move, from, to, dest, overwrite)
}

// CopyEntry stages a copy. A symlink that is named is followed, at either end;
// those inside a directory are copied as links.
func CopyEntry(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error) {
	ws := tx.Workspace()
	if from, err = ws.Resolve(source, workspace.Read); err != nil {
		return "", "", err
	}
	if to, err = ws.Resolve(dest, workspace.Write); err != nil {
		return "", "", err
	}
	return from, to, transfer(tx, tx.Copy, from, to, dest, overwrite)
}

// An OccupiedError refuses a move or a copy that only overwriting would let through.
type OccupiedError struct {
	error
	// Directory says that a directory would replace another.
	Directory bool
}

func (e *OccupiedError) Unwrap() error { return e.error }

// transfer runs a move or a copy, and corrects a caller who expects it to put
// the source into a directory, as the shell's commands do.
func transfer(tx *journal.Tx, run func(from, to string, overwrite bool) error, from, to, dest string, overwrite bool) error {
	ws := tx.Workspace()
	inside := fmt.Sprintf("the destination is the whole new path, such as %s", ws.Display(filepath.Join(to, filepath.Base(from))))
	source, err := tx.Stat(from)
	if err != nil {
		return err
	}
	if !source.IsDir() && strings.HasSuffix(dest, "/") {
		return fmt.Errorf("%s ends in a slash, but %s", dest, inside)
	}
	err = run(from, to, overwrite)
	if !errors.Is(err, fs.ErrExist) && !errors.Is(err, workspace.ErrIsDir) {
		return err
	}
	switch existing, statErr := tx.Stat(to); {
	case statErr != nil:
		return err
	case !existing.IsDir():
		return &OccupiedError{error: err}
	case source.IsDir():
		return &OccupiedError{error: fmt.Errorf("%w; %s", err, inside), Directory: true}
	}
	return fmt.Errorf("%w; %s", err, inside)
}

// DeleteEntry stages a delete, to the trash unless permanent. A symlink is
// deleted itself.
func DeleteEntry(tx *journal.Tx, name string, permanent bool) (string, error) {
	path, err := tx.Workspace().ResolveEntry(name, workspace.Remove)
	if err != nil {
		return "", err
	}
	if permanent {
		return path, tx.Delete(path)
	}
	return path, tx.Trash(path)
}
