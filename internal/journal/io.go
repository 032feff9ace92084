package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"fsu/edit"
	"fsu/internal/workspace"
)

// injectFault, which only tests set, is asked before each change to the disk.
var injectFault func() error

func faultPoint() error {
	if injectFault != nil {
		return injectFault()
	}
	return nil
}

func requireRegular(mode fs.FileMode) error {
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

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	f, info, err := workspace.OpenReal(path)
	if err == nil && info.IsDir() {
		f.Close()
		return nil, nil, workspace.ErrIsDir
	}
	return f, info, err
}

// byPath is the cursor that keeps no directory open, for a call on its own.
var byPath *cursor

func (c *cursor) create(path string, perm fs.FileMode) (*os.File, error) {
	return c.open(path, os.O_CREATE|os.O_EXCL, perm)
}

// openForWriting waits out a lease, such as an indexer's test for writers takes.
func openForWriting(path string) (*os.File, error) {
	for waited := time.Duration(0); ; waited += writerRetry {
		f, err := byPath.open(path, writeFlags, 0)
		if !errors.Is(err, syscall.EAGAIN) || waited >= writerPatience {
			return f, err
		}
		time.Sleep(writerRetry)
	}
}

func renameNew(from, to string) error { return byPath.renameNew(from, byPath, to) }

func hashFile(path string) (edit.Hash, error) { return content{path: path}.hash() }

// inodeAt returns the inode number of the entry at path.
func (c *cursor) inodeAt(path string) (uint64, error) {
	info, err := c.lstat(path)
	if err != nil {
		return 0, err
	}
	id, _ := identify(path, info)
	return id.inode, nil
}

// A fileID is the identity of a file.
type fileID struct{ device, inode uint64 }

// A volume is the reach of a rename.
type volume struct{ device, mount uint64 }
