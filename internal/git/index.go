package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func (r *Repo) indexFile() string { return filepath.Join(r.gitDir, "index") }

// UseIndexCopy makes later commands work on a copy of the index. Even git diff
// writes to the index, when it finds files that were touched but not changed.
func (r *Repo) UseIndexCopy() error {
	file, err := r.copyIndex()
	r.runner = r.withIndex(file)
	return err
}

// copyIndex returns a temporary copy of the index. If the repository has no
// index yet, the file is missing too, which git reads as an empty index.
func (r *Repo) copyIndex() (string, error) {
	dir, err := r.tempDir()
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "index")
	if err := copyFile(r.indexFile(), file); !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	return file, nil
}

// restoreIndex puts back a copy of the index, under git's own lock.
func (r *Repo) restoreIndex(saved string) error {
	if !exists(saved) {
		_, err := r.output("read-tree", "--empty")
		return err
	}
	lock := r.indexFile() + ".lock"
	if err := copyFile(saved, lock); err != nil {
		return err
	}
	if err := os.Rename(lock, r.indexFile()); err != nil {
		return errors.Join(err, os.Remove(lock))
	}
	return nil
}

// copyFile creates the file to, which must not exist. It keeps the modification
// time, because git trusts only the entries that are older than their index.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	err = errors.Join(err, target.Close(), os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
	if err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

// withScratchIndex returns a runner whose commands use the temporary index in file.
func (r runner) withScratchIndex(file string) runner {
	// A split index would leave files in the repository, and a sparse one would skip entries.
	return r.withIndex(file).with(setting{key: "core.splitindex", value: "false"}, setting{key: "core.sparsecheckout", value: "false"})
}

// An indexEntry gives a name the version of a file that is to be in an index.
type indexEntry struct {
	name string
	blob
}

// A blob is one side of a change: git's mode and the object's hash.
type blob struct{ mode, hash string }

// setEntries adds entries to the index, in place of any of the same names.
func (r runner) setEntries(entries []indexEntry) error {
	var input strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&input, "%s %s\t%s\x00", e.mode, e.hash, e.name)
	}
	_, err := r.reading(input.String()).output("update-index", "-z", "--index-info")
	return err
}
