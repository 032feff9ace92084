//go:build linux && (amd64 || arm64)

package fsys

import (
	"bytes"
	"encoding/binary"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// cName holds a name and its terminating NUL on the stack, where x/sys would
// allocate one for every call.
type cName [unix.NAME_MAX + 1]byte

func (c *cName) set(name string) bool {
	copy(c[:], name)
	return len(name) < len(c) && strings.IndexByte(name, 0) < 0
}

func openat(dir int, name string, flags int) (int, error) {
	var c cName
	if !c.set(name) {
		return unix.Openat(dir, name, flags, 0)
	}
	fd, _, errno := syscall.Syscall6(unix.SYS_OPENAT, uintptr(dir), uintptr(unsafe.Pointer(&c)), uintptr(flags), 0, 0, 0)
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

func fstatat(dir int, name string, st *unix.Stat_t, flags int) error {
	var c cName
	if !c.set(name) {
		return unix.Fstatat(dir, name, st, flags)
	}
	_, _, errno := syscall.Syscall6(unix.SYS_NEWFSTATAT, uintptr(dir), uintptr(unsafe.Pointer(&c)), uintptr(unsafe.Pointer(st)), uintptr(flags), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// Local reports whether d is on a file system that only this kernel writes
// and that stores real files. There a short read is the end of the file, and
// inotify sees every change; in /proc, FUSE or a network mount neither holds.
func (d Dir) Local() bool {
	var st unix.Statfs_t
	if unix.Fstatfs(d.fd, &st) != nil {
		return false
	}
	const zfsMagic = 0x2fc12fc1
	switch st.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// The layout of struct linux_dirent64.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

func (l *Lister) read(d Dir) error {
	if l.raw == nil {
		l.raw = make([]byte, 64<<10)
	}
	for {
		n, err := unix.Getdents(d.fd, l.raw)
		if interrupted(err) {
			continue
		}
		if n <= 0 {
			return err
		}
		l.parse(d, l.raw[:n])
	}
}

// parse appends the entries in raw, with one allocation for all their names.
func (l *Lister) parse(d Dir, raw []byte) {
	var names strings.Builder
	names.Grow(len(raw) / 2)
	for len(raw) > 0 {
		record := raw[:binary.NativeEndian.Uint16(raw[direntLength:])]
		raw = raw[len(record):]
		name := record[direntName:]
		name = name[:bytes.IndexByte(name, 0)]
		if string(name) == "." || string(name) == ".." {
			continue
		}
		names.Write(name)
		entry := Entry{Name: names.String()[names.Len()-len(name):]}
		switch record[direntType] {
		case unix.DT_REG:
			entry.Kind = Regular
		case unix.DT_DIR:
			entry.Kind = Directory
		case unix.DT_LNK:
			entry.Kind = Symlink
		case unix.DT_UNKNOWN:
			// If the stat fails, so will the open, which reports why.
			entry.Kind = Regular
			if info, err := d.Stat(entry.Name, false); err == nil {
				entry.Kind = info.Kind
			}
		}
		l.entries = append(l.entries, entry)
	}
}
