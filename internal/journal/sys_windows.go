package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"fsu/internal/workspace"
)

// stagesInStore is false: a file inherits its ACL only where it is created.
const stagesInStore = false

// changeAt runs call while the directories of paths are held open. That proves
// that no link leads to them, and keeps them from being renamed meanwhile.
func changeAt(call func() error, paths ...string) error {
	if err := faultPoint(); err != nil {
		return err
	}
	for _, path := range paths {
		dir, _, err := workspace.OpenReal(filepath.Dir(path))
		if err != nil {
			return err
		}
		defer dir.Close()
	}
	return call()
}

// A cursor has nothing to keep here: every call goes by path.
type cursor struct{}

func (*cursor) close() {}

func (*cursor) isAt(string) bool { return true }

func (*cursor) lstat(path string) (fs.FileInfo, error) { return workspace.LstatReal(path) }

const writeFlags = 0

func (*cursor) open(path string, flags int, perm fs.FileMode) (f *os.File, err error) {
	err = changeAt(func() (err error) {
		f, err = os.OpenFile(path, flags|os.O_WRONLY|windows.O_FILE_FLAG_OPEN_REPARSE_POINT, perm)
		return err
	}, path)
	return f, err
}

func makeDir(path string, perm fs.FileMode) error {
	return changeAt(func() error { return os.Mkdir(path, perm) }, path)
}

func removeDir(path string) error {
	return changeAt(func() error { return syscall.Rmdir(path) }, path)
}

func mayAnchor(string) bool { return false }

func makeLink(target, path string) error {
	return changeAt(func() error { return os.Symlink(target, path) }, path)
}

func readLink(path string) (string, error) { return os.Readlink(path) }

func hardLink(from, to string) error {
	return changeAt(func() error { return os.Link(from, to) }, from, to)
}

func renameOver(from, to string) error { return moveFile(from, to, windows.MOVEFILE_REPLACE_EXISTING) }

func (*cursor) renameNew(from string, _ *cursor, to string) error { return moveFile(from, to, 0) }

// renamePatience is how long a rename waits for a virus scanner, an indexer or
// a reader to close the file.
const renamePatience = time.Second

func moveFile(from, to string, flags uint32) error {
	fromName, err := extendedName(from)
	if err != nil {
		return err
	}
	toName, err := extendedName(to)
	if err != nil {
		return err
	}
	return changeAt(func() error {
		err := patiently(func() error { return windows.MoveFileEx(fromName, toName, flags|windows.MOVEFILE_WRITE_THROUGH) })
		if err != nil {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		return nil
	}, from, to)
}

// patiently repeats a call for as long as an open file may be what stops it.
func patiently(call func() error) error {
	for pause := time.Millisecond; ; pause *= 2 {
		if err := call(); !cannotReplace(err) || 2*pause > renamePatience {
			return err
		}
		time.Sleep(pause)
	}
}

// extendedName spells a real path in the form that has no limit of 260 characters.
func extendedName(path string) (*uint16, error) {
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		path = `UNC\` + share
	}
	return windows.UTF16PtrFromString(`\\?\` + path)
}

// exchangeAtOnce is not to be had. It fails first if another program keeps
// target from being renamed, since that would also keep the link that a swap
// in steps begins with from being removed.
func exchangeAtOnce(_, target string) error {
	err := patiently(func() error {
		h, err := openEntry(target, windows.DELETE)
		if err == nil {
			err = windows.CloseHandle(h)
		}
		return err
	})
	if cannotReplace(err) {
		return &fs.PathError{Op: "replace", Path: target, Err: err}
	}
	return errors.ErrUnsupported
}

// openEntry opens the entry at path itself, and stands in nobody's way.
func openEntry(path string, access uint32) (windows.Handle, error) {
	name, err := extendedName(path)
	if err != nil {
		return 0, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const entryItself = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	return windows.CreateFile(name, access, shareAll, nil, windows.OPEN_EXISTING, entryItself, 0)
}

// cannotReplace reports whether err may come from someone having the file open.
func cannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// checkWritable honours the read-only attribute, which means nothing on a directory.
func checkWritable(_ string, info fs.FileInfo) error {
	if !info.IsDir() && info.Mode()&0o200 == 0 {
		return fs.ErrPermission
	}
	return nil
}

func statHandle(path string) (info windows.ByHandleFileInformation, err error) {
	h, err := openEntry(path, 0)
	if err != nil {
		return info, err
	}
	defer windows.CloseHandle(h)
	err = windows.GetFileInformationByHandle(h, &info)
	return info, err
}

func identify(path string, _ fs.FileInfo) (id fileID, links uint64) {
	info, err := statHandle(path)
	if err != nil {
		return fileID{}, 1
	}
	index := uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
	return fileID{uint64(info.VolumeSerialNumber), index}, uint64(info.NumberOfLinks)
}

func volumeOf(path string) (volume, error) {
	info, err := statHandle(path)
	return volume{device: uint64(info.VolumeSerialNumber)}, err
}

func setMode(f *os.File, mode fs.FileMode) error {
	if mode.IsDir() {
		return nil
	}
	return os.Chmod(f.Name(), mode)
}

func setModTime(f *os.File, t time.Time) error { return os.Chtimes(f.Name(), time.Time{}, t) }

func copyLinkOwner(_, _ string) {}

// copyMetadata gives dst the attributes of src. It fails if their owners or
// ACLs differ, or src has streams or more than plain attributes, so that src is
// written in place and keeps them.
func copyMetadata(dst, src *os.File, info fs.FileInfo) error {
	const settable = windows.FILE_ATTRIBUTE_ARCHIVE | windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_SYSTEM |
		windows.FILE_ATTRIBUTE_READONLY | windows.FILE_ATTRIBUTE_NORMAL | windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	if !ok {
		return errors.ErrUnsupported
	}
	name, err := extendedName(dst.Name())
	if err == nil {
		err = windows.SetFileAttributes(name, data.FileAttributes&settable)
	}
	if err == nil && (data.FileAttributes&^settable != 0 || hasStreams(src) || security(src) != security(dst)) {
		return errors.ErrUnsupported
	}
	return err
}

// hasStreams reports whether a file has data streams beside its content.
func hasStreams(f *os.File) bool {
	var first struct { // FILE_STREAM_INFO, with room for the content's name alone
		next, _ uint32
		_       [8]uint64
	}
	err := windows.GetFileInformationByHandleEx(windows.Handle(f.Fd()), windows.FileStreamInfo, (*byte)(unsafe.Pointer(&first)), uint32(unsafe.Sizeof(first)))
	return first.next != 0 || errors.Is(err, windows.ERROR_MORE_DATA)
}

// security returns a file's owner and ACL as text, or "" if it has none.
func security(f *os.File) string {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	sd, err := windows.GetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, parts)
	if err != nil {
		return ""
	}
	return sd.String()
}

// closeStaged syncs now: flushing needs a writable handle, and the file may
// since have been made read-only.
func closeStaged(f *os.File) error { return errors.Join(f.Sync(), f.Close()) }

func startWriteback(*os.File) {}

func syncData(f *os.File) error { return f.Sync() }

func syncVolume(string, int, int64) (bool, error) { return false, nil }

// syncPath has nothing to do: staged files were synced as they were closed, and
// renames are written through.
func syncPath(string) error { return nil }

func flushDevices([]string) error { return nil }

const hasBarriers = false

func barrier(*os.File) error { return nil }

// lockedByte lies far beyond any data, because Windows' locks also bar reading.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1 << 30} }

func lockFile(f *os.File, wait bool) error {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
}

// isBusy reports whether lockFile failed because someone holds the lock.
func isBusy(err error) bool { return errors.Is(err, windows.ERROR_LOCK_VIOLATION) }

// unlockAndClose unlocks first, as closing alone frees a lock only eventually.
func unlockAndClose(f *os.File) error {
	return errors.Join(windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte()), f.Close())
}

// removeLocked deletes a file that we hold open and locked, and closes it.
func removeLocked(f *os.File) error {
	_ = unlockAndClose(f)
	return os.Remove(f.Name())
}

var sameFile = os.SameFile
