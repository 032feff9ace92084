//go:build linux && (amd64 || arm64)

package fsys

import (
	"bytes"
	"encoding/binary"
	"math"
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

// call makes a system call on f, whose second argument is a pointer. On a local
// file system it does not tell the scheduler, which would otherwise wake every
// 20 µs to hand our processor to an idle thread: that costs a scan a tenth.
func (f File) call(trap uintptr, p unsafe.Pointer, a3, a4 uintptr) (int, error) {
	var r uintptr
	var errno syscall.Errno
	if f.local {
		r, _, errno = syscall.RawSyscall6(trap, uintptr(f.fd), uintptr(p), a3, a4, 0, 0)
	} else {
		r, _, errno = syscall.Syscall6(trap, uintptr(f.fd), uintptr(p), a3, a4, 0, 0)
	}
	if errno != 0 {
		return -1, errno
	}
	return int(r), nil
}

func (d Dir) openat(name string, flags int) (int, error) {
	var c cName
	if !c.set(name) {
		return unix.Openat(d.fd, name, flags, 0)
	}
	return File(d).call(unix.SYS_OPENAT, unsafe.Pointer(&c), uintptr(flags), 0)
}

// openOnMount opens what a local directory holds, if no link or mount lies on
// the way. It is then local too, which spares asking.
func (d Dir) openOnMount(name string, flags int) (fd int, ok bool) {
	return d.openLocal(name, unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// openLocal is openat2 past the scheduler, as in call. It fails where it would leave a local mount.
func (d Dir) openLocal(name string, how unix.OpenHow) (fd int, ok bool) {
	var c cName
	if !d.local || !c.set(name) {
		return -1, false
	}
	how.Resolve |= unix.RESOLVE_NO_XDEV
	r, _, errno := syscall.RawSyscall6(unix.SYS_OPENAT2, uintptr(d.fd), uintptr(unsafe.Pointer(&c)), uintptr(unsafe.Pointer(&how)), unix.SizeofOpenHow, 0, 0)
	return int(r), errno == 0
}

func (f File) pread(p []byte, offset int64) (int, error) {
	return f.call(unix.SYS_PREAD64, unsafe.Pointer(unsafe.SliceData(p)), uintptr(len(p)), uintptr(offset))
}

// Close releases the file. Nothing was written, so nothing can fail to be.
func (f File) Close() { _, _ = f.call(unix.SYS_CLOSE, nil, 0, 0) }

func (d Dir) fstatat(name string, st *unix.Stat_t, flags int) error {
	var c cName
	if !d.local || !c.set(name) {
		return unix.Fstatat(d.fd, name, st, flags)
	}
	_, _, errno := syscall.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(d.fd), uintptr(unsafe.Pointer(&c)), uintptr(unsafe.Pointer(st)), uintptr(flags), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// The layout of struct linux_dirent64.
const (
	direntNext   = 8
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

func (l *Lister) read(d Dir) error {
	if l.raw == nil {
		l.raw = make([]byte, 64<<10)
	}
	for {
		n, err := File(d).call(unix.SYS_GETDENTS64, unsafe.Pointer(&l.raw[0]), uintptr(len(l.raw)), 0)
		if interrupted(err) {
			continue
		}
		if n <= 0 {
			return err
		}
		// Ext4 marks its last entry, which spares the call that would return nothing.
		if next := l.parse(d, l.raw[:n]); next == math.MaxInt64 && d.local {
			return nil
		}
	}
}

// measure counts the entries in raw, and bounds the length of their names.
func measure(raw []byte) (count, size int) {
	for ; len(raw) > 0; count++ {
		length := int(binary.NativeEndian.Uint16(raw[direntLength:]))
		size, raw = size+length-direntName-1, raw[length:]
	}
	return count, size
}

// parse appends the entries in raw, with one allocation for all their names.
// It returns the directory's position after them.
func (l *Lister) parse(d Dir, raw []byte) (next uint64) {
	var names strings.Builder
	count, size := measure(raw)
	names.Grow(size)
	if len(l.entries)+count > cap(l.entries) {
		// Pages cost only once they are used, and append would fill five times as many.
		l.entries = append(make([]Entry, 0, 8*len(l.entries)+2*count), l.entries...)
	}
	for len(raw) > 0 {
		record := raw[:binary.NativeEndian.Uint16(raw[direntLength:])]
		raw, next = raw[len(record):], binary.NativeEndian.Uint64(record[direntNext:])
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
	return next
}
