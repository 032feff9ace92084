package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Dir is an open directory.
type Dir struct {
	root  *os.Root // nil for the working directory
	path  string
	local bool
}

// A File is a file open for reading.
type File struct {
	file  *os.File
	local bool
}

// WorkingDir resolves paths as the process does. It is not listed or closed.
func WorkingDir() Dir { return Dir{} }

// DirOf opens the directory f again, with a position of its own.
func DirOf(f *os.File) (Dir, error) {
	want, err := f.Stat()
	if err != nil {
		return Dir{}, bare(err)
	}
	d, err := WorkingDir().OpenDir(f.Name(), true)
	if err != nil {
		return Dir{}, err
	}
	if got, err := d.root.Stat("."); err != nil || !os.SameFile(want, got) {
		d.Close()
		return Dir{}, errors.New("the directory was replaced while it was being opened")
	}
	return d, nil
}

// FileOf opens the file f again.
func FileOf(f *os.File) (File, error) {
	var h windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(f.Fd()), self, &h, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return File{}, err
	}
	return File{file: os.NewFile(uintptr(h), f.Name())}, nil
}

// OpenDir opens a directory in d.
func (d Dir) OpenDir(name string, follow bool) (child Dir, err error) {
	child.path = filepath.Join(d.path, name)
	if follow || d.root == nil {
		child.root, err = os.OpenRoot(child.path)
	} else {
		child.root, err = d.root.OpenRoot(name)
	}
	return child, bare(err)
}

// Open opens a file in d.
func (d Dir) Open(name string, follow bool) (f File, err error) {
	if follow || d.root == nil {
		f.file, err = os.Open(filepath.Join(d.path, name))
	} else {
		f.file, err = d.root.Open(name)
	}
	return f, bare(err)
}

// Stat describes an entry of d.
func (d Dir) Stat(name string, follow bool) (Info, error) {
	f, err := d.Open(name, follow)
	if err != nil {
		return Info{}, err
	}
	defer f.Close()
	return f.Info()
}

// Info describes the directory itself.
func (d Dir) Info() (Info, error) { return d.Stat(".", false) }

// Close releases the directory.
func (d Dir) Close() { _ = d.root.Close() }

func (l *Lister) read(d Dir) error {
	f, err := d.Open(".", false)
	if err != nil {
		return err
	}
	defer f.Close()
	return bare(l.readPortably(f.file))
}

// fileBasicInfo is FILE_BASIC_INFO, the one place that gives the change time.
type fileBasicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes                          uint64
}

// Info describes the file.
func (f File) Info() (Info, error) {
	h := windows.Handle(f.file.Fd())
	if t, err := windows.GetFileType(h); err != nil || t != windows.FILE_TYPE_DISK {
		return Info{Kind: Special}, err
	}
	var st windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(h, &st); err != nil {
		return Info{}, err
	}
	var basic fileBasicInfo
	if err := windows.GetFileInformationByHandleEx(h, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))); err != nil {
		return Info{}, err
	}
	info := Info{
		Kind:     Regular,
		Links:    st.NumberOfLinks,
		Size:     int64(st.FileSizeHigh)<<32 | int64(st.FileSizeLow),
		Modified: basic.written.Nanoseconds(),
		Changed:  basic.changed.Nanoseconds(),
		ID:       ID{uint64(st.VolumeSerialNumber), uint64(st.FileIndexHigh)<<32 | uint64(st.FileIndexLow)},
	}
	if st.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		info.Kind = Directory
	}
	return info, nil
}

// Close releases the file. Nothing was written, so nothing can fail to be.
func (f File) Close() { _ = f.file.Close() }

func (f File) readAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, bare(err)
}

// Map maps the first size bytes of the file.
func (f File) Map(size int) ([]byte, error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(f.file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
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

func bare(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
