package sys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"
)

// noFollowAny is O_NOFOLLOW_ANY of <sys/fcntl.h>, there since macOS 11.
const noFollowAny = 0x20000000

func openFD(path string, flags int) (int, error) {
	return unix.Open(path, flags|noFollowAny, 0)
}

func lstatNoLinks(path string) (fs.FileInfo, error) {
	dir, err := openRealFD(filepath.Dir(path), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir)
	var want unix.Stat_t
	if err := unix.Fstatat(dir, filepath.Base(path), &want, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return nil, err
	}
	// Only package os makes a FileInfo that os.SameFile accepts.
	info, err := os.Lstat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if got, ok := info.Sys().(*syscall.Stat_t); !ok || got.Dev != want.Dev || got.Ino != want.Ino {
		return nil, ErrSwapped
	}
	return info, nil
}

// DiskSpelling asks the kernel for the case and Unicode form that path has on disk.
func DiskSpelling(path string) (string, bool) {
	f, _, err := OpenReal(path)
	if err != nil {
		return "", false
	}
	defer f.Close()
	buf := make([]byte, unix.PathMax)
	var pin runtime.Pinner // The address travels as an integer, so it must not be on a stack.
	pin.Pin(&buf[0])
	defer pin.Unpin()
	if _, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&buf[0])))); err != nil {
		return "", false
	}
	// A file with several links may be reported under any of its names.
	spelled := unix.ByteSliceToString(buf)
	return spelled, strings.EqualFold(norm.NFC.String(spelled), norm.NFC.String(path))
}

// IsLocal reports whether a descriptor is on a file system that this kernel alone changes.
func IsLocal(fd int) bool {
	var st unix.Statfs_t
	if unix.Fstatfs(fd, &st) != nil || st.Flags&unix.MNT_LOCAL == 0 {
		return false
	}
	name := unix.ByteSliceToString(st.Fstypename[:])
	return name == "apfs" || name == "hfs"
}
