package sys

import "golang.org/x/sys/unix"

// HasWriter reports whether any process, this one included, has a file open for
// writing or mapped so. The descriptor must be open for reading only.
//
// It asks for a read lease, which the kernel refuses to such a file, and gives
// it straight back. Where no lease can be had, as on a network mount or for
// another user's file, it reports false.
func HasWriter(fd uintptr) bool {
	_, err := unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_UNLCK) // Closing the file ends it too.
		return false
	}
	// NFS and SMB give the same refusal when their server has granted nothing.
	return err == unix.EAGAIN && IsLocal(int(fd))
}

// IsLocal reports whether a descriptor is on a file system that this kernel
// alone changes.
func IsLocal(fd int) bool {
	var st unix.Statfs_t
	if unix.Fstatfs(fd, &st) != nil {
		return false
	}
	const zfsMagic = 0x2fc12fc1
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// ShowsWriters reports whether files in dir can be tested for writers. Where
// they cannot, as on a network mount, opening each would be slow too.
func ShowsWriters(dir string) bool {
	fd, err := openRealFD(dir, searchOnly)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return IsLocal(fd)
}

// HasWriter reports false for a file that may not be read.
func (c *Cursor) HasWriter(path string) (found bool) {
	_ = c.at("open", path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		found = HasWriter(uintptr(fd))
		return unix.Close(fd)
	})
	return found
}
