package fsys

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileAllInformation is FILE_ALL_INFORMATION, without room for the name.
type fileAllInformation struct {
	_, _, written, changed windows.Filetime
	attributes, _          uint32
	_, size                int64
	links, _               uint32
	index                  uint64
	_                      [32]byte
}

func (f File) query() (all fileAllInformation, err error) {
	const class = 18 // FileAllInformation
	err = windows.NtQueryInformationFile(f.handle, new(windows.IO_STATUS_BLOCK), (*byte)(unsafe.Pointer(&all)), uint32(unsafe.Sizeof(all)), class)
	if errors.Is(err, windows.STATUS_BUFFER_OVERFLOW) {
		return all, nil // Only the name is missing.
	}
	return all, errnoOf(err)
}

// Info describes the file.
func (f File) Info() (Info, error) {
	all, err := f.query()
	if err != nil {
		return Info{}, err
	}
	if f.volume == 0 {
		f.volume = f.serialNumber()
	}
	return Info{
		Kind:     kindOf(all.attributes, f.reparseTag(all.attributes)),
		Links:    all.links,
		Size:     all.size,
		Modified: nanoseconds(all.written),
		Changed:  nanoseconds(all.changed),
		ID:       ID{Device: uint64(f.volume), Inode: all.index},
	}, nil
}

// nanoseconds keeps a time that the file system lacks at zero: the year 1601 would overflow.
func nanoseconds(t windows.Filetime) int64 {
	if t == (windows.Filetime{}) {
		return 0
	}
	return t.Nanoseconds()
}

func (f File) serialNumber() uint32 {
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(f.handle, &info) // Some volumes have none.
	return info.VolumeSerialNumber
}

func (f File) reparseTag(attributes uint32) uint32 {
	var info struct{ _, tag uint32 }
	if attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		// On failure the tag stays unknown, which kindOf takes for a link.
		_ = windows.GetFileInformationByHandleEx(f.handle, windows.FileAttributeTagInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	}
	return info.tag
}

// Reparse tags.
const (
	nameSurrogate = 0x20000000 // set in every tag that stands for another path
	tagAppAlias   = 0x8000001b
	tagSocket     = 0x80000023
	tagFIFO       = 0x80000024
	tagCharDevice = 0x80000025
	tagDiskDevice = 0x80000026
)

// kindOf takes junctions and mounted volumes for links, as ripgrep does.
func kindOf(attributes, tag uint32) Kind {
	if attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		switch {
		case tag == 0, tag&nameSurrogate != 0:
			return Symlink
		case tag == tagAppAlias, tag == tagSocket, tag == tagFIFO, tag == tagCharDevice, tag == tagDiskDevice:
			return Special
		}
	}
	if attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return Directory
	}
	return Regular
}

// projected marks a directory that a provider such as OneDrive or VFS for Git
// fills on demand, so that its entries can change while its times do not.
const projected = windows.FILE_ATTRIBUTE_REPARSE_POINT | windows.FILE_ATTRIBUTE_OFFLINE |
	windows.FILE_ATTRIBUTE_RECALL_ON_OPEN | windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS

// describeDir takes ownership of h. It is on the volume of parent, if that is set.
func describeDir(h windows.Handle, parent *Dir) (Dir, error) {
	f := File{handle: h}
	all, err := f.query()
	if err == nil && all.attributes&windows.FILE_ATTRIBUTE_DIRECTORY == 0 {
		err = windows.ERROR_DIRECTORY
	}
	if err != nil {
		f.Close()
		return Dir{}, err
	}
	if parent != nil {
		f.volume, f.local = parent.volume, parent.local
	} else {
		f.volume, f.local = f.serialNumber(), f.onLocalVolume()
	}
	f.local = f.local && all.attributes&projected == 0
	return Dir(f), nil
}

// x/sys wraps neither call.
var (
	ntdll                        = windows.NewLazySystemDLL("ntdll.dll")
	ntQueryVolumeInformationFile = ntdll.NewProc("NtQueryVolumeInformationFile")
	ntQueryDirectoryFile         = ntdll.NewProc("NtQueryDirectoryFile")
)

// onLocalVolume asks for the device too, since a share reports the file system of its server.
func (f File) onLocalVolume() bool {
	const (
		class             = 4           // FileFsDeviceInformation
		removableOrRemote = 0x01 | 0x10 // FILE_REMOVABLE_MEDIA, FILE_REMOTE_DEVICE
	)
	var device struct{ _, characteristics uint32 }
	status, _, _ := ntQueryVolumeInformationFile.Call(uintptr(f.handle), uintptr(unsafe.Pointer(new(windows.IO_STATUS_BLOCK))),
		uintptr(unsafe.Pointer(&device)), unsafe.Sizeof(device), class)
	if windows.NTStatus(status) != windows.STATUS_SUCCESS || device.characteristics&removableOrRemote != 0 {
		return false
	}
	var units [windows.MAX_PATH + 1]uint16
	if windows.GetVolumeInformationByHandle(f.handle, nil, 0, nil, nil, nil, &units[0], uint32(len(units))) != nil {
		return false
	}
	name := windows.UTF16ToString(units[:])
	return name == "NTFS" || name == "ReFS"
}
