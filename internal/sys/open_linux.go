package sys

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func openFD(path string, flags int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	// Kernels before 5.6 lack openat2, and some sandboxes forbid it.
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return openStepwise(path, flags)
	}
	return fd, err
}

// openStepwise opens path one component at a time, following no symlink.
func openStepwise(path string, flags int) (int, error) {
	names := strings.Split(path, "/")
	names[0] = "/"
	dir := unix.AT_FDCWD
	for i, name := range names {
		how := unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
		if i == len(names)-1 {
			how = flags
		}
		if name == "" {
			name = "."
		}
		fd, err := unix.Openat(dir, name, how|unix.O_NOFOLLOW, 0)
		var st unix.Stat_t
		if errors.Is(err, unix.ENOTDIR) && unix.Fstatat(dir, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK {
			err = unix.ELOOP
		}
		if dir != unix.AT_FDCWD {
			unix.Close(dir)
		}
		if err != nil {
			return -1, err
		}
		dir = fd
	}
	return dir, nil
}

func lstatNoLinks(path string) (fs.FileInfo, error) {
	fd, err := openRealFD(path, unix.O_PATH|unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	f := os.NewFile(uintptr(fd), path)
	defer f.Close()
	return f.Stat()
}

// DiskSpelling has nothing to add on Linux, where case tells names apart.
func DiskSpelling(path string) (string, bool) { return path, true }
