package fsys

import (
	"encoding/binary"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The class and layout of FILE_FULL_DIR_INFORMATION: the smallest record that
// has the reparse tag. It spares NTFS the search for each short name.
const (
	fullDirClass   = 2
	fullDirNext    = 0
	fullDirAttrs   = 56
	fullDirNameLen = 60
	fullDirTag     = 64
	fullDirName    = 68
)

func (l *Lister) read(d Dir) error {
	if l.raw == nil {
		l.raw = make([]byte, 64<<10) // the most that old SMB servers accept
	}
	var result windows.IO_STATUS_BLOCK
	for {
		r, _, _ := ntQueryDirectoryFile.Call(uintptr(d.handle), 0, 0, 0, uintptr(unsafe.Pointer(&result)),
			uintptr(unsafe.Pointer(&l.raw[0])), uintptr(len(l.raw)), fullDirClass, 0, 0, 0)
		switch status := windows.NTStatus(r); status {
		case windows.STATUS_SUCCESS:
			if result.Information == 0 {
				return windows.ERROR_INSUFFICIENT_BUFFER
			}
			l.parse(l.raw[:result.Information])
		case windows.STATUS_NO_MORE_FILES, windows.STATUS_NO_SUCH_FILE: // An empty root has not even a ".".
			return nil
		default:
			return status.Errno()
		}
	}
}

func (l *Lister) parse(raw []byte) {
	for {
		field := func(at int) uint32 { return binary.LittleEndian.Uint32(raw[at:]) }
		units := raw[fullDirName:][:field(fullDirNameLen)]
		// Package syscall keeps an unpaired surrogate, so that the name opens again.
		name := syscall.UTF16ToString(unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(units))), len(units)/2))
		if name != "" && name != "." && name != ".." {
			attrs := field(fullDirAttrs)
			l.entries = append(l.entries, Entry{Name: name, Kind: kindOf(attrs, field(fullDirTag)), Hidden: attrs&windows.FILE_ATTRIBUTE_HIDDEN != 0})
		}
		next := field(fullDirNext)
		if next == 0 {
			return
		}
		raw = raw[next:]
	}
}
