// Package disk holds the actions on files from which commits and recovery are built.
// It knows nothing of transactions, and checks no path against a workspace.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// The modes of our own directories and files.
const (
	PrivateDir = 0o700
	PrivateRW  = 0o600
)

// Workers is the width of work on many files.
func Workers() int { return sys.Workers(runtime.GOMAXPROCS(0)) }

const (
	// WriterPatience outlasts an editor's save. It also outlasts a child of ours
	// that has yet to exec, and until then shares the descriptors of staged files.
	WriterPatience = 200 * time.Millisecond
	// WriterRetry is the pause between two tests for a writer.
	WriterRetry = 5 * time.Millisecond
)

// RequireRegular fails unless mode is that of a regular file.
func RequireRegular(mode fs.FileMode) error {
	switch {
	case mode.IsDir():
		return workspace.ErrIsDir
	case mode&fs.ModeSymlink != 0:
		return workspace.ErrSwapped
	case mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0:
		return workspace.ErrSpecial
	}
	return nil
}

// OpenRegular opens the regular file at a real path for reading.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	f, info, err := sys.OpenReal(path)
	if err == nil && info.IsDir() {
		f.Close()
		return nil, nil, workspace.ErrIsDir
	}
	return f, info, err
}

// OpenForWriting waits out a lease, such as an indexer's test for writers takes.
func OpenForWriting(path string) (*os.File, error) {
	for waited := time.Duration(0); ; waited += WriterRetry {
		f, err := sys.OpenToWrite(path)
		if !errors.Is(err, syscall.EAGAIN) || waited >= WriterPatience {
			return f, err
		}
		time.Sleep(WriterRetry)
	}
}

// HashFile returns the hash of the regular file at path.
func HashFile(path string) (edit.Hash, error) { return Content{Path: path}.CopyTo(nil) }

// A Content is the bytes of the file at path or, without a path, data.
type Content struct {
	Path string
	Data []byte
}

// Open returns a reader of the content.
func (c Content) Open() (io.ReadCloser, error) {
	if c.Path == "" {
		return io.NopCloser(bytes.NewReader(c.Data)), nil
	}
	f, _, err := OpenRegular(c.Path)
	return f, err
}

// CopyTo writes the content to w, if that is not nil, and returns its hash.
func (c Content) CopyTo(w io.Writer) (edit.Hash, error) {
	f, err := c.Open()
	if err != nil {
		return edit.Hash{}, err
	}
	defer f.Close()
	return CopyHashed(w, f)
}

// HashIfFile returns the zero hash if there is no regular file at path.
func HashIfFile(path string) (edit.Hash, error) {
	sum, err := HashFile(path)
	if IsGone(err) || errors.Is(err, workspace.ErrIsDir) || errors.Is(err, workspace.ErrSpecial) {
		return edit.Hash{}, nil
	}
	return sum, err
}

// LastChange returns the time of the last change of any kind, where the system
// keeps it, and otherwise that of the last write.
func LastChange(info fs.FileInfo) int64 {
	if changed := sys.ChangeTime(info); changed != 0 {
		return changed
	}
	return info.ModTime().UnixNano()
}

// SameStamp reports whether a and b show one file with the same size, mode and time.
func SameStamp(a, b fs.FileInfo) bool {
	return sys.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
