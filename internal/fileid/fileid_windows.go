package fileid

import (
	"io/fs"
	"os"
	"syscall"
)

// Of returns the identity and the size of an open file.
func Of(f *os.File) (ID, int64, error) {
	var info syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &info); err != nil {
		return ID{}, 0, &fs.PathError{Op: "stat", Path: f.Name(), Err: err}
	}
	id := ID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
	return id, int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), nil
}

// Changed returns 0, since the time of a change is not among a file's attributes.
func Changed(fs.FileInfo) int64 { return 0 }

// openLimit is the number of handles that a process may have.
func openLimit() int { return 1 << 24 }
