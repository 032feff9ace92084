//go:build !(linux && (amd64 || arm64))

package fsys

import (
	"io/fs"
	"os"
)

func (l *Lister) readPortably(dir *os.File) error {
	entries, err := dir.ReadDir(-1)
	for _, e := range entries {
		l.entries = append(l.entries, Entry{Name: e.Name(), Kind: kindOf(e.Type())})
	}
	return err
}

func kindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return Regular
	case fs.ModeDir:
		return Directory
	case fs.ModeSymlink:
		return Symlink
	}
	return Special
}
