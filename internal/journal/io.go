package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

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
	f, info, err := sys.OpenReal(path)
	if err == nil && info.IsDir() {
		f.Close()
		return nil, nil, workspace.ErrIsDir
	}
	return f, info, err
}

// openForWriting waits out a lease, such as an indexer's test for writers takes.
func openForWriting(path string) (*os.File, error) {
	for waited := time.Duration(0); ; waited += writerRetry {
		f, err := sys.OpenToWrite(path)
		if !errors.Is(err, syscall.EAGAIN) || waited >= writerPatience {
			return f, err
		}
		time.Sleep(writerRetry)
	}
}

func hashFile(path string) (edit.Hash, error) { return content{path: path}.hash() }
