package wsl

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/workspace"
)

// A Sync stages copies in a transaction. It never deletes.
type Sync struct {
	Tx *journal.Tx
	// Keep, if set, picks the files below a directory by their slash-separated path.
	Keep func(rel string) bool
	// Force overwrites a destination that is newer.
	Force bool

	// Copied and Conflicts list destinations.
	Copied, Conflicts []string
	// Same counts files that needed no copy, and Skipped the links, special
	// files and destinations that may not be written.
	Same, Skipped int

	// old is the hash that the source had before the transaction, when mirroring.
	old       edit.Hash
	mirroring bool
}

// Copy brings the file or tree at to up to date with from.
func (s *Sync) Copy(from, to string) error {
	if workspace.Within(from, to) || workspace.Within(to, from) {
		return errors.New("the two paths are the same, or one lies inside the other")
	}
	info, err := s.Tx.Stat(from)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return s.tree(from, to, "")
	}
	return s.file(from, to, info)
}

func (s *Sync) tree(from, to, rel string) error {
	entries, err := s.Tx.ReadDir(from)
	if err != nil {
		return err
	}
	ws := s.Tx.Workspace()
	for _, info := range entries {
		name := info.Name()
		if workspace.InGitDir(name) || !info.IsDir() && s.Keep != nil && !s.Keep(rel+name) {
			continue
		}
		switch dest, refused := ws.Resolve(filepath.Join(to, name), workspace.Write); {
		case refused != nil || !info.IsDir() && !info.Mode().IsRegular():
			s.Skipped++
		case info.IsDir():
			err = s.tree(filepath.Join(from, name), dest, rel+name+"/")
		default:
			err = s.file(filepath.Join(from, name), dest, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Sync) file(from, to string, source fs.FileInfo) error {
	dest, err := s.Tx.Stat(to)
	if errors.Is(err, fs.ErrNotExist) {
		return s.copied(to, s.Tx.Copy(from, to, false))
	} else if err != nil {
		return err
	}
	want, err := s.Tx.CopyTo(nil, from)
	if err != nil {
		return err
	}
	have, err := s.Tx.CopyTo(nil, to)
	switch {
	case err != nil:
		return err
	case have == want:
		s.Same++
	case !s.Force && have != s.old && s.isNewer(dest, from, source):
		s.Conflicts = append(s.Conflicts, to)
	default:
		// With the hash, a destination that changes meanwhile fails the commit.
		return s.copied(to, s.Tx.WriteFrom(to, have, func(w io.Writer) error {
			_, err := s.Tx.CopyTo(w, from)
			return err
		}))
	}
	return nil
}

// isNewer reports whether dest was changed after the source. A source that is
// being written counts as it was before.
func (s *Sync) isNewer(dest fs.FileInfo, from string, source fs.FileInfo) bool {
	if s.mirroring {
		var err error
		if source, err = workspace.LstatReal(from); err != nil {
			return true
		}
	}
	return dest.ModTime().After(source.ModTime())
}

func (s *Sync) copied(to string, err error) error {
	if err == nil {
		s.Copied = append(s.Copied, to)
	}
	return err
}

// Mirror adds to the transaction a copy on Windows of all that it writes in
// WSL. What cannot be mirrored is left out, and the first reason is returned.
func (s *Sync) Mirror(l Layout) (first error) {
	s.mirroring = true
	ws := s.Tx.Workspace()
	done := map[string]bool{}
	for _, change := range s.Tx.Changes() {
		if done[change.Path] || change.Kind == journal.MadeDir || l.OnWindows(change.Path) {
			continue
		}
		if info, err := s.Tx.Stat(change.Path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			continue // It was deleted or moved on, or is a link.
		}
		done[change.Path], s.old = true, change.Old
		to, err := l.Counterpart(change.Path)
		if err == nil {
			to, err = ws.Resolve(to, workspace.Write)
		}
		if err == nil {
			err = s.Copy(change.Path, to)
		}
		if err != nil && first == nil {
			first = fmt.Errorf("%s was not mirrored: %w", ws.Display(change.Path), err)
		}
	}
	return first
}
