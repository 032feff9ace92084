package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"fsu/internal/journal"
	"fsu/internal/workspace"
)

// The functions of this file add one operation on whole files to a transaction.
// They take a caller's names, and return the real paths that these came to.

// makeDirectory stages mkdir -p.
func makeDirectory(tx *journal.Tx, name string) (string, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return "", err
	}
	return path, tx.Mkdir(path)
}

// moveEntry stages a move. A symlink is moved itself.
func moveEntry(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error) {
	ws := tx.Workspace()
	if from, err = ws.ResolveEntry(source, workspace.Remove); err != nil {
		return "", "", err
	}
	if to, err = ws.ResolveEntry(dest, workspace.Write); err != nil {
		return "", "", err
	}
	if to == from {
		// Where case is ignored, a new spelling resolves to the old one.
		if spelled, err := ws.Absolute(dest); err == nil && strings.EqualFold(filepath.Base(spelled), filepath.Base(to)) {
			to = filepath.Join(filepath.Dir(to), filepath.Base(spelled))
		}
	}
	return from, to, transfer(tx, tx.Move, from, to, dest, overwrite)
}

// copyEntry stages a copy. A symlink that is named is followed, at either end;
// those inside a directory are copied as links.
func copyEntry(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error) {
	ws := tx.Workspace()
	if from, err = ws.Resolve(source, workspace.Read); err != nil {
		return "", "", err
	}
	if to, err = ws.Resolve(dest, workspace.Write); err != nil {
		return "", "", err
	}
	return from, to, transfer(tx, tx.Copy, from, to, dest, overwrite)
}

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
		return fmt.Errorf("%w; overwrite:true replaces it, with a backup", err)
	case source.IsDir():
		return fmt.Errorf("%w; %s. overwrite:true replaces the directory whole", err, inside)
	}
	return fmt.Errorf("%w; %s", err, inside)
}

// deleteEntry stages a delete, to the trash unless permanent. A symlink is
// deleted itself.
func deleteEntry(tx *journal.Tx, name string, permanent bool) (string, error) {
	path, err := tx.Workspace().ResolveEntry(name, workspace.Remove)
	if err != nil {
		return "", err
	}
	if permanent {
		return path, tx.Delete(path)
	}
	return path, tx.Trash(path)
}

// outcome starts the reply of a call that did something or, in a dry run, would.
func outcome(dryRun bool, did, would string) string {
	if dryRun {
		return "Dry run, nothing was written. Would " + would
	}
	return did
}

// extent says what a change moved, made or removed.
func extent(change journal.Change) string {
	if change.Mode&fs.ModeSymlink != 0 {
		return "symlink"
	}
	return kindOf(change.Mode) + ", " + byteSize(change.Size)
}

// backupNote ends a sentence with the id that undoes the result, if it has one.
func backupNote(result journal.Result) string {
	if result.ID == "" {
		return "."
	}
	return ". backup_id " + result.ID
}
