package wsl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/parallel"
	"fsu/internal/sys"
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
	if err != nil {
		return err
	}
	files := []*file{{from: from, to: to, source: info}}
	if info.IsDir() {
		if files, err = s.list(nil, from, to, ""); err != nil {
			return err
		}
	}
	_ = parallel.For(context.Background(), len(files), sys.Workers(comparisons), func(i int) error {
		files[i].err = files[i].compare(s.Tx)
		return nil
	})
	for _, f := range files {
		if err := s.update(f); err != nil {
			return err
		}
	}
	return nil
}

// comparisons is how many files are compared at once. On a Windows drive, most
// of the time goes in waiting for the other system.
const comparisons = 8

// A file is the two ends of one copy.
type file struct {
	from, to     string
	source, dest fs.FileInfo // dest is nil if there is none
	want, have   edit.Hash
	err          error
}

// list adds to files those below the directory from.
func (s *Sync) list(files []*file, from, to, rel string) ([]*file, error) {
	entries, err := s.Tx.ReadDir(from)
	ws := s.Tx.Workspace()
	for _, info := range entries {
		name := info.Name()
		if err != nil || workspace.InGitDir(name) || !info.IsDir() && s.Keep != nil && !s.Keep(rel+name) {
			continue
		}
		switch dest, refused := ws.Resolve(filepath.Join(to, name), workspace.Write); {
		case refused != nil || !info.IsDir() && !info.Mode().IsRegular():
			s.Skipped++
		case info.IsDir():
			files, err = s.list(files, filepath.Join(from, name), dest, rel+name+"/")
		default:
			files = append(files, &file{from: filepath.Join(from, name), to: dest, source: info})
		}
	}
	return files, err
}

func (f *file) compare(tx *journal.Tx) (err error) {
	if f.dest, err = tx.Stat(f.to); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if f.want, err = tx.CopyTo(nil, f.from); err == nil {
		f.have, err = tx.CopyTo(nil, f.to)
	}
	return err
}

func (s *Sync) update(f *file) error {
	if len(s.Copied) > 0 && s.Tx.Touched(f.to) { // Another name for it may have come first.
		f.err = f.compare(s.Tx)
	}
	switch {
	case f.err != nil:
		return f.err
	case f.dest == nil:
		return s.copied(f.to, s.Tx.Copy(f.from, f.to, false))
	case f.have == f.want:
		s.Same++
	case !s.Force && f.have != s.old && s.isNewer(f.dest, f.from, f.source):
		s.Conflicts = append(s.Conflicts, f.to)
	default:
		// With the hash, a destination that changes meanwhile fails the commit.
		return s.copied(f.to, s.Tx.WriteFrom(f.to, f.have, func(w io.Writer) error {
			_, err := s.Tx.CopyTo(w, f.from)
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
		if source, err = sys.LstatReal(from); err != nil {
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
