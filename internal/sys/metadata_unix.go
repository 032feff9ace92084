//go:build linux || darwin

package sys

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
)

// SetMode sets the mode of f.
func SetMode(f *os.File, mode fs.FileMode) error { return f.Chmod(mode) }

// SetModTime sets the modification time of f.
func SetModTime(f *os.File, t time.Time) error {
	times := []unix.Timespec{unix.NsecToTimespec(time.Now().UnixNano()), unix.NsecToTimespec(t.UnixNano())}
	return ByPath.at("utimes", f.Name(), func(dir int, name string) error {
		return unix.UtimesNanoAt(dir, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// CopyLinkOwner does what it can: only root may give a symlink away.
func CopyLinkOwner(path, original string) {
	var st unix.Stat_t
	if unix.Lstat(original, &st) == nil {
		_ = ByPath.at("chown", path, func(dir int, name string) error {
			return unix.Fchownat(dir, name, int(st.Uid), int(st.Gid), unix.AT_SYMLINK_NOFOLLOW)
		})
	}
}

// CopyMetadata gives dst the owner, extended attributes and mode of src, in an
// order in which none of them clears another.
func CopyMetadata(dst, src *os.File, info fs.FileInfo) error {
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
