package sys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// openNoLinks opens path and then asks what was opened, since Windows has no
// flag that refuses links and junctions all along a path.
func openNoLinks(path string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	final, err := finalPath(windows.Handle(f.Fd()))
	if err == nil && !strings.EqualFold(final, path) {
		err = ErrSwapped
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func lstatNoLinks(path string) (fs.FileInfo, error) {
	// While the directory is open, neither it nor any above it can be renamed.
	dir, err := openNoLinks(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	info, err := os.Lstat(path)
	return info, errors.Unwrap(err)
}

// DiskSpelling resolves case, short names and junctions.
func DiskSpelling(path string) (string, bool) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return "", false
	}
	h, err := windows.CreateFile(name, 0, ShareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", false
	}
	defer windows.CloseHandle(h)
	final, err := finalPath(h)
	return final, err == nil
}

func finalPath(h windows.Handle) (string, error) {
	buf := make([]uint16, windows.MAX_PATH)
	for {
		n, err := windows.GetFinalPathNameByHandle(h, &buf[0], uint32(len(buf)), 0)
		if err != nil {
			return "", err
		}
		if int(n) < len(buf) {
			return plainPath(windows.UTF16ToString(buf[:n])), nil
		}
		buf = make([]uint16, n+1)
	}
}

func plainPath(path string) string {
	if share, ok := strings.CutPrefix(path, `\\?\UNC\`); ok {
		return `\\` + share
	}
	return strings.TrimPrefix(path, `\\?\`)
}
