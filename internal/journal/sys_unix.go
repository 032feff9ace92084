//go:build linux || darwin

package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fsu/internal/workspace"
)

// retry repeats a call that a signal interrupted.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// writeFlags keep a pipe or a terminal that is swapped in from holding us up.
const writeFlags = unix.O_NONBLOCK | unix.O_NOCTTY

func makeDir(path string, perm fs.FileMode) error {
	return byPath.change("mkdir", path, func(dir int, name string) error { return unix.Mkdirat(dir, name, uint32(perm)) })
}

func removeDir(path string) error {
	return byPath.change("rmdir", path, func(dir int, name string) error { return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR) })
}

func makeLink(target, path string) error {
	return byPath.change("symlink", path, func(dir int, name string) error { return unix.Symlinkat(target, dir, name) })
}

func readLink(path string) (target string, err error) {
	err = byPath.at("readlink", path, func(dir int, name string) error {
		buf := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(dir, name, buf)
		target = string(buf[:max(n, 0)])
		return err
	})
	return target, err
}

func hardLink(from, to string) error {
	return byPath.between("link", from, byPath, to, func(fromDir int, from string, toDir int, to string) error {
		return unix.Linkat(fromDir, from, toDir, to, 0)
	})
}

func renameOver(from, to string) error {
	return byPath.between("rename", from, byPath, to, unix.Renameat)
}

// renameNew renames, and fails with [fs.ErrExist] rather than replace anything.
// The directories that the cursors are left holding are not among what it moved.
func (c *cursor) renameNew(from string, dest *cursor, to string) error {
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

// exchangeAtOnce swaps two entries, or fails with [errors.ErrUnsupported].
func exchangeAtOnce(a, b string) error {
	err := byPath.between("exchange", a, byPath, b, func(aDir int, a string, bDir int, b string) error {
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

// cannotReplace reports whether err rules out replacing a file that could still
// be written in place: a closed directory, or a file that is a mount point.
func cannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EXDEV) || errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EROFS)
}

// checkWritable asks what a rename never would: whether we may write to path.
func checkWritable(path string, _ fs.FileInfo) error { return unix.Access(path, unix.W_OK) }

func identify(_ string, info fs.FileInfo) (id fileID, links uint64) {
	if st, ok := info.(*statInfo); ok {
		return st.id, st.links
	}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return fileID{uint64(st.Dev), st.Ino}, uint64(st.Nlink) //nolint:unconvert // The types vary by platform.
	}
	return fileID{}, 1
}

func sameFile(a, b fs.FileInfo) bool {
	idA, _ := identify("", a)
	idB, _ := identify("", b)
	return idA == idB
}

func setMode(f *os.File, mode fs.FileMode) error { return f.Chmod(mode) }

func setModTime(f *os.File, t time.Time) error {
	times := []unix.Timespec{unix.NsecToTimespec(time.Now().UnixNano()), unix.NsecToTimespec(t.UnixNano())}
	return byPath.at("utimes", f.Name(), func(dir int, name string) error {
		return unix.UtimesNanoAt(dir, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// copyLinkOwner does what it can: only root may give a symlink away.
func copyLinkOwner(path, original string) {
	var st unix.Stat_t
	if unix.Lstat(original, &st) == nil {
		_ = byPath.at("chown", path, func(dir int, name string) error {
			return unix.Fchownat(dir, name, int(st.Uid), int(st.Gid), unix.AT_SYMLINK_NOFOLLOW)
		})
	}
}

// copyMetadata gives dst the owner, extended attributes and mode of src, in an
// order in which none of them clears another.
func copyMetadata(dst, src *os.File, info fs.FileInfo) error {
	st, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return errors.ErrUnsupported
	}
	if err := errors.Join(dst.Chown(int(st.Uid), int(st.Gid)), copyXattrs(int(dst.Fd()), int(src.Fd()))); err != nil {
		return err
	}
	return errors.Join(dst.Chmod(info.Mode()), checkNoHiddenMetadata(src, st))
}

func copyXattrs(dst, src int) error {
	want, err := listXattrs(src)
	if err != nil {
		return err
	}
	have, err := listXattrs(dst)
	for _, name := range have {
		if !slices.Contains(want, name) {
			err = errors.Join(err, unix.Fremovexattr(dst, name))
		}
	}
	for _, name := range want {
		value, getErr := getXattr(src, name)
		// A label that is right already may be one that we are not allowed to set.
		if old, oldErr := getXattr(dst, name); getErr == nil && (oldErr != nil || !bytes.Equal(old, value)) {
			getErr = unix.Fsetxattr(dst, name, value, 0)
		}
		err = errors.Join(err, getErr)
	}
	return err
}

func listXattrs(fd int) ([]string, error) {
	list, err := readSized(func(buf []byte) (int, error) { return unix.Flistxattr(fd, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	names := strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
	return slices.DeleteFunc(names, func(name string) bool {
		// The system derives these from the content or the writer.
		return name == "security.ima" || name == "security.evm" || name == "com.apple.provenance"
	}), err
}

func getXattr(fd int, name string) ([]byte, error) {
	return readSized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) })
}

// readSized makes a call that reports the size it needs when given no buffer.
func readSized(call func([]byte) (int, error)) ([]byte, error) {
	n, err := call(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	if n, err = call(buf); err != nil {
		return nil, err
	}
	return buf[:n], nil
}

// syncPath syncs a file or directory. It passes over one that has gone, is a
// symlink or may not be read, and a file system that has no sync.
func syncPath(path string) error {
	fd, err := workspace.OpenFD(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if err == nil {
		err = retry(func() error { return unix.Fsync(fd) })
		unix.Close(fd)
	}
	if err == nil || isGone(err) || errors.Is(err, unix.EACCES) || lacksFlag(err) {
		return nil
	}
	return &fs.PathError{Op: "sync", Path: path, Err: err}
}

func lockFile(f *os.File, wait bool) error {
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	return retry(func() error { return unix.Flock(int(f.Fd()), how) })
}

// isBusy reports whether lockFile failed because someone holds the lock.
func isBusy(err error) bool { return errors.Is(err, unix.EWOULDBLOCK) }

// unlockAndClose unlocks first, as a child between fork and exec shares the lock.
func unlockAndClose(f *os.File) error {
	return errors.Join(unix.Flock(int(f.Fd()), unix.LOCK_UN), f.Close())
}

// removeLocked deletes a file that we hold open and locked.
func removeLocked(f *os.File) error { return os.Remove(f.Name()) }
