package sys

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
)

// CanCopyACLs is false: a file inherits its ACL only where it is created.
const CanCopyACLs = false

// changeAt runs call while the directories of paths are held open. That proves
// that no link leads to them, and keeps them from being renamed meanwhile.
func changeAt(call func() error, paths ...string) error {
	if err := FaultPoint(); err != nil {
		return err
	}
	for _, path := range paths {
		dir, _, err := OpenReal(filepath.Dir(path))
		if err != nil {
			return err
		}
		defer dir.Close()
	}
	return call()
}

// A Cursor has nothing to keep here: every call goes by path.
type Cursor struct{}

// Close releases the open directory.
func (*Cursor) Close() {}

// IsAt reports whether the directory of path is open.
func (*Cursor) IsAt(string) bool { return true }

// Lstat describes the entry at path.
func (*Cursor) Lstat(path string) (fs.FileInfo, error) { return LstatReal(path) }

const writeFlags = 0

func (*Cursor) open(path string, flags int, perm fs.FileMode) (f *os.File, err error) {
	err = changeAt(func() (err error) {
		f, err = os.OpenFile(path, flags|os.O_WRONLY|windows.O_FILE_FLAG_OPEN_REPARSE_POINT, perm)
		return err
	}, path)
	return f, err
}

// MakeDir creates a directory.
func MakeDir(path string, perm fs.FileMode) error {
	return changeAt(func() error { return os.Mkdir(path, perm) }, path)
}

// RemoveDir deletes an empty directory.
func RemoveDir(path string) error {
	return changeAt(func() error { return syscall.Rmdir(path) }, path)
}

// MakeLink creates a symlink.
func MakeLink(target, path string) error {
	return changeAt(func() error { return os.Symlink(target, path) }, path)
}

// ReadLink returns the target of a symlink.
func ReadLink(path string) (string, error) { return os.Readlink(path) }

// HardLink gives the file from the second name to.
func HardLink(from, to string) error {
	return changeAt(func() error { return os.Link(from, to) }, from, to)
}

// RenameOver renames, and replaces what is at to.
func RenameOver(from, to string) error { return moveFile(from, to, windows.MOVEFILE_REPLACE_EXISTING) }

// RenameNew renames, and fails with [fs.ErrExist] rather than replace anything.
func (*Cursor) RenameNew(from string, _ *Cursor, to string) error { return moveFile(from, to, 0) }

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
		if err := call(); !CannotReplace(err) || 2*pause > renamePatience {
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

// Exchange is not to be had. It fails first if another program keeps
// target from being renamed, since that would also keep the link that a swap
// in steps begins with from being removed.
func Exchange(_, target string) error {
	err := patiently(func() error {
		h, err := openEntry(target, windows.DELETE)
		if err == nil {
			err = windows.CloseHandle(h)
		}
		return err
	})
	if CannotReplace(err) {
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
	const entryItself = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	return windows.CreateFile(name, access, ShareAll, nil, windows.OPEN_EXISTING, entryItself, 0)
}

// CannotReplace reports whether err may come from someone having the file open.
func CannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// CheckWritable honours the read-only attribute, which means nothing on a directory.
func CheckWritable(_ string, info fs.FileInfo) error {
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

// Identify returns the identity of the entry at path, which info describes, and its number of names.
func Identify(path string, _ fs.FileInfo) (id FileID, links uint64) {
	info, err := statHandle(path)
	if err != nil {
		return FileID{}, 1
	}
	return idOf(info), uint64(info.NumberOfLinks)
}

// VolumeOf returns the volume of the entry at path.
func VolumeOf(path string) (Volume, error) {
	info, err := statHandle(path)
	return Volume{device: uint64(info.VolumeSerialNumber)}, err
}

// SetMode sets the mode of f.
func SetMode(f *os.File, mode fs.FileMode) error {
	if mode.IsDir() {
		return nil
	}
	return os.Chmod(f.Name(), mode)
}

// SetModTime sets the modification time of f.
func SetModTime(f *os.File, t time.Time) error { return os.Chtimes(f.Name(), time.Time{}, t) }

// CopyLinkOwner does nothing here.
func CopyLinkOwner(_, _ string) {}

// CopyMetadata gives dst the attributes of src. It fails if their owners or
// ACLs differ, or src has streams or more than plain attributes, so that src is
// written in place and keeps them.
func CopyMetadata(dst, src *os.File, info fs.FileInfo) error {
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

// CloseNew syncs now: flushing needs a writable handle, and the file may
// since have been made read-only.
func CloseNew(f *os.File) error { return errors.Join(f.Sync(), f.Close()) }

// SyncData hands the content of f to its drive.
func SyncData(f *os.File) error { return f.Sync() }

// SyncPath has nothing to do: staged files were synced as they were closed, and
// renames are written through.
func SyncPath(string) error { return nil }

// lockedByte lies far beyond any data, because Windows' locks also bar reading.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1 << 30} }

// LockFile takes an exclusive lock, which ends with the process.
func LockFile(f *os.File, wait bool) error {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
}

// IsBusy reports whether LockFile failed because someone holds the lock.
func IsBusy(err error) bool { return errors.Is(err, windows.ERROR_LOCK_VIOLATION) }

// UnlockAndClose unlocks first, as closing alone frees a lock only eventually.
func UnlockAndClose(f *os.File) error {
	return errors.Join(windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte()), f.Close())
}

// RemoveLocked deletes a file that we hold open and locked, and closes it.
func RemoveLocked(f *os.File) error {
	_ = UnlockAndClose(f)
	return os.Remove(f.Name())
}

// IdentifyDir leaves out the time of creation, which programs can set.
func IdentifyDir(dir string) (DirID, error) {
	info, err := statHandle(dir)
	return DirID{Inode: idOf(info).Inode}, err
}

// SameFile is [os.SameFile].
func SameFile(a, b fs.FileInfo) bool { return os.SameFile(a, b) }

// ChangeTime returns 0, since the time of a change is not among a file's attributes.
func ChangeTime(fs.FileInfo) int64 { return 0 }

// MaxOpen returns how many handles a process may have.
func MaxOpen() int { return 1 << 24 }

// IdentifyOpen returns the identity and the size of an open file.
func IdentifyOpen(f *os.File) (FileID, int64, error) {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info); err != nil {
		return FileID{}, 0, &fs.PathError{Op: "stat", Path: f.Name(), Err: err}
	}
	return idOf(info), int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), nil
}

func idOf(info windows.ByHandleFileInformation) FileID {
	return FileID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
}

// ShareAll lets others write, rename and delete what we have open.
const ShareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
