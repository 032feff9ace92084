package fsys

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"fsu/internal/sys"
)

// A Dir is an open directory.
type Dir File

// A File is a file open for reading.
type File struct {
	handle windows.Handle // zero for the working directory
	volume uint32         // its serial number, or zero if that must be asked
	local  bool
}

// A purpose is the access and the options of one kind of open.
type purpose struct{ access, options uint32 }

var (
	toRead = purpose{windows.FILE_GENERIC_READ, windows.FILE_NON_DIRECTORY_FILE}
	toList = purpose{windows.FILE_GENERIC_READ, windows.FILE_DIRECTORY_FILE}
	// Without access to the data, an open is never a sharing violation and
	// does not make a cloud provider fetch the file.
	toStat  = purpose{windows.FILE_READ_ATTRIBUTES | windows.SYNCHRONIZE, 0}
	toLstat = purpose{toStat.access, windows.FILE_OPEN_REPARSE_POINT}
)

// WorkingDir resolves paths as the process does. It is not listed or closed.
func WorkingDir() Dir { return Dir{} }

// DirOf opens the directory f again, with a position of its own.
func DirOf(f *os.File) (Dir, error) {
	defer runtime.KeepAlive(f)
	h, err := openAt(windows.Handle(f.Fd()), "", toList, false)
	if err != nil {
		return Dir{}, err
	}
	return describeDir(h, nil)
}

// FileOf opens the file f again.
func FileOf(f *os.File) (File, error) {
	defer runtime.KeepAlive(f)
	h, err := openAt(windows.Handle(f.Fd()), "", toRead, false)
	return File{handle: h}, err
}

// OpenDir opens a directory in d.
func (d Dir) OpenDir(name string, follow bool) (Dir, error) {
	f, err := d.open(name, toList, follow)
	switch {
	case err != nil:
		return Dir{}, err
	case follow || d.handle == 0:
		return describeDir(f.handle, nil)
	}
	return describeDir(f.handle, &d)
}

// Open opens a file in d.
func (d Dir) Open(name string, follow bool) (File, error) { return d.open(name, toRead, follow) }

// Stat describes an entry of d. It opens the entry, because the size and times
// in a listing are a copy that NTFS updates late.
func (d Dir) Stat(name string, follow bool) (Info, error) {
	why := toLstat
	if follow {
		why = toStat
	}
	f, err := d.open(name, why, follow)
	if err != nil {
		return Info{}, err
	}
	defer f.Close()
	return f.Info()
}

func (d Dir) open(name string, why purpose, follow bool) (File, error) {
	if d.handle == 0 {
		h, err := openPath(name, why, follow)
		return File{handle: h}, err
	}
	h, err := openAt(d.handle, name, why, follow)
	if follow {
		return File{handle: h}, err
	}
	// Only a link leads to another volume.
	return File{h, d.volume, d.local}, err
}

// openAt opens an entry of dir, or dir itself if name is empty. The name is
// taken as it stands, so files called "aux" or "a." are ordinary files.
func openAt(dir windows.Handle, name string, why purpose, follow bool) (h windows.Handle, err error) {
	units, err := syscall.UTF16FromString(name)
	if err != nil {
		return 0, err
	}
	if len(units) > windows.MAX_LONG_PATH-1 {
		return 0, windows.ERROR_FILENAME_EXCED_RANGE
	}
	size := uint16(2 * len(units))
	object := windows.OBJECT_ATTRIBUTES{
		Length:        uint32(unsafe.Sizeof(windows.OBJECT_ATTRIBUTES{})),
		RootDirectory: dir,
		ObjectName:    &windows.NTUnicodeString{Length: size - 2, MaximumLength: size, Buffer: &units[0]},
		Attributes:    windows.OBJ_CASE_INSENSITIVE,
	}
	// This refuses links and junctions, yet reads through the reparse points
	// that only store data, as deduplicated and cloud files do.
	if !follow && why != toLstat {
		object.Attributes |= windows.OBJ_DONT_REPARSE
	}
	err = windows.NtCreateFile(&h, why.access, &object, new(windows.IO_STATUS_BLOCK), nil, 0,
		sys.ShareAll, windows.FILE_OPEN, why.options|windows.FILE_SYNCHRONOUS_IO_NONALERT, 0, 0)
	return h, errnoOf(err)
}

// openPath opens a Win32 path. As on Unix, follow concerns only its last element.
func openPath(path string, why purpose, follow bool) (windows.Handle, error) {
	if dir, name := filepath.Split(path); !follow && name != "" && name != "." && name != ".." {
		parent, err := openPath(dir+".", toStat, true)
		if err != nil {
			return 0, err
		}
		defer File{handle: parent}.Close()
		return openAt(parent, name, why, false)
	}
	units, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	return windows.CreateFile(units, why.access, sys.ShareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

// Info describes the directory itself.
func (d Dir) Info() (Info, error) { return File(d).Info() }

// Close releases the directory.
func (d Dir) Close() { File(d).Close() }

// Close releases the file. Nothing was written, so nothing can fail to be.
func (f File) Close() { _ = windows.CloseHandle(f.handle) }

func (f File) readAt(p []byte, offset int64) (int, error) {
	var n uint32
	err := windows.ReadFile(f.handle, p, &n, &windows.Overlapped{Offset: uint32(offset), OffsetHigh: uint32(offset >> 32)})
	if errors.Is(err, windows.ERROR_HANDLE_EOF) {
		return 0, nil
	}
	return int(n), err
}

// Map maps the first size bytes of the file, which cannot be cut short meanwhile.
func (f File) Map(size int) ([]byte, error) {
	mapping, err := windows.CreateFileMapping(f.handle, nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer windows.CloseHandle(mapping) //nolint:errcheck // The view keeps the mapping alive.
	addr, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, addr)), size), nil
}

// Unmap releases what Map returned.
func Unmap(data []byte) { _ = windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&data[0]))) }

// errnoOf turns the kernel's status codes into the errors that package os knows.
func errnoOf(err error) error {
	if status, ok := errors.AsType[windows.NTStatus](err); ok {
		return status.Errno()
	}
	return err
}
