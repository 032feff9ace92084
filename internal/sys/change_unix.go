//go:build linux || darwin

package sys

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// writeFlags keep a pipe or a terminal that is swapped in from holding us up.
const writeFlags = unix.O_NONBLOCK | unix.O_NOCTTY

// MakeDir creates a directory.
func MakeDir(path string, perm fs.FileMode) error {
	return ByPath.change("mkdir", path, func(dir int, name string) error { return unix.Mkdirat(dir, name, uint32(perm)) })
}

// RemoveDir deletes an empty directory.
func RemoveDir(path string) error {
	return ByPath.change("rmdir", path, func(dir int, name string) error { return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR) })
}

// MakeLink creates a symlink.
func MakeLink(target, path string) error {
	return ByPath.change("symlink", path, func(dir int, name string) error { return unix.Symlinkat(target, dir, name) })
}

// ReadLink returns the target of a symlink.
func ReadLink(path string) (target string, err error) {
	err = ByPath.at("readlink", path, func(dir int, name string) error {
		buf := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(dir, name, buf)
		target = string(buf[:max(n, 0)])
		return err
	})
	return target, err
}

// HardLink gives the file from the second name to.
func HardLink(from, to string) error {
	return ByPath.between("link", from, ByPath, to, func(fromDir int, from string, toDir int, to string) error {
		return unix.Linkat(fromDir, from, toDir, to, 0)
	})
}

// RenameOver renames, and replaces what is at to.
func RenameOver(from, to string) error {
	return ByPath.between("rename", from, ByPath, to, unix.Renameat)
}

// RenameNew renames, and fails with [fs.ErrExist] rather than replace anything.
// The directories that the cursors are left holding are not among what it moved.
func (c *Cursor) RenameNew(from string, dest *Cursor, to string) error {
	return c.between("rename", from, dest, to, func(fromDir int, from string, toDir int, to string) error {
		err := renameWith(fromDir, from, toDir, to, renameNoReplace)
		if !lacksFlag(err) {
			return err
		}
		var st unix.Stat_t
		if unix.Fstatat(toDir, to, &st, unix.AT_SYMLINK_NOFOLLOW) == nil {
			return unix.EEXIST
		}
		return unix.Renameat(fromDir, from, toDir, to)
	})
}

// Exchange swaps two entries, or fails with [errors.ErrUnsupported].
func Exchange(a, b string) error {
	err := ByPath.between("exchange", a, ByPath, b, func(aDir int, a string, bDir int, b string) error {
		return renameWith(aDir, a, bDir, b, renameExchange)
	})
	if lacksFlag(err) {
		return errors.ErrUnsupported
	}
	return err
}

// lacksFlag reports whether a file system does not know a flag of rename.
func lacksFlag(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// CannotReplace reports whether err rules out replacing a file that could still
// be written in place: a closed directory, or a file that is a mount point.
func CannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EXDEV) || errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EROFS)
}

// CheckWritable asks what a rename never would: whether we may write to path.
func CheckWritable(path string, _ fs.FileInfo) error { return unix.Access(path, unix.W_OK) }

// SyncPath syncs a file or directory. It passes over one that has gone, is a
// symlink or may not be read, and a file system that has no sync.
func SyncPath(path string) error {
	fd, err := openRealFD(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if err == nil {
		err = retry(func() error { return unix.Fsync(fd) })
		unix.Close(fd)
	}
	if err == nil || errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, ErrSwapped) || errors.Is(err, unix.EACCES) || lacksFlag(err) {
		return nil
	}
	return &fs.PathError{Op: "sync", Path: path, Err: err}
}

// LockFile takes an exclusive lock, which ends with the process.
func LockFile(f *os.File, wait bool) error {
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	return retry(func() error { return unix.Flock(int(f.Fd()), how) })
}

// IsBusy reports whether LockFile failed because someone holds the lock.
func IsBusy(err error) bool { return errors.Is(err, unix.EWOULDBLOCK) }

// UnlockAndClose unlocks first, as a child between fork and exec shares the lock.
func UnlockAndClose(f *os.File) error {
	return errors.Join(unix.Flock(int(f.Fd()), unix.LOCK_UN), f.Close())
}

// RemoveLocked deletes a file that we hold open and locked.
func RemoveLocked(f *os.File) error { return os.Remove(f.Name()) }

// CloseNew closes a file that has just been filled.
func CloseNew(f *os.File) error { return f.Close() }
