package sys

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	searchOnly      = unix.O_PATH
	renameNoReplace = unix.RENAME_NOREPLACE
	renameExchange  = unix.RENAME_EXCHANGE

	// CanCopyACLs is true where all that a file inherits from its directory
	// can be copied, so that its replacement may be made elsewhere.
	CanCopyACLs = true
)

func renameWith(fromDir int, from string, toDir int, to string, flags uint) error {
	return unix.Renameat2(fromDir, from, toDir, to, flags)
}

// VolumeOf tells bind mounts of one device apart, as rename does.
func VolumeOf(path string) (Volume, error) {
	var stx unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MNT_ID, &stx) == nil {
		return Volume{unix.Mkdev(stx.Dev_major, stx.Dev_minor), stx.Mnt_id}, nil
	}
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	return Volume{device: st.Dev}, err
}

// checkNoHiddenMetadata has nothing to find: ACLs and labels are extended attributes.
func checkNoHiddenMetadata(*os.File, *syscall.Stat_t) error { return nil }

// IsOverlay reports whether dir is on an overlay, as in most containers. That
// refuses to rename a directory which comes from a lower layer.
func IsOverlay(dir string) bool {
	var st unix.Statfs_t
	return unix.Statfs(dir, &st) == nil && st.Type == unix.OVERLAYFS_SUPER_MAGIC
}

// StartWriteback sends f on its way to the disk, to shorten the sync that follows.
func StartWriteback(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}

// SyncData hands the content of f to its drive.
func SyncData(f *os.File) error { return retry(func() error { return unix.Fdatasync(int(f.Fd())) }) }

// bulkSyncSlack is how much of other programs' unwritten data a syncfs may
// flush for each of our paths before it stops being quicker.
const bulkSyncSlack = 64 << 10

// SyncVolume syncs the whole file system of path, if that pays for n entries
// with size unwritten bytes, and reports whether it did. It does not where
// syncfs promises less than fsync, as on FUSE and network mounts.
func SyncVolume(path string, n int, size int64) (bool, error) {
	if n < BulkSyncFiles || dirtyBytes() > size+int64(n)*bulkSyncSlack {
		return false, nil
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, nil //nolint:nilerr // The sync of the path itself will tell.
	}
	defer unix.Close(fd)
	var st unix.Statfs_t
	if err := unix.Fstatfs(fd, &st); err != nil {
		return false, &fs.PathError{Op: "statfs", Path: path, Err: err}
	}
	switch st.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		if err := unix.Syncfs(fd); err != nil {
			return false, &fs.PathError{Op: "syncfs", Path: path, Err: err}
		}
		return true, nil
	}
	return false, nil
}

// dirtyBytes returns how much the whole system has yet to write, or 0.
func dirtyBytes() int64 {
	info, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := bytes.Cut(info, []byte("\nDirty:"))
	var kib int64
	_, _ = fmt.Sscan(string(rest), &kib)
	return kib << 10
}

// IdentifyDir returns the identity of a directory.
func IdentifyDir(dir string) (DirID, error) {
	var st unix.Stat_t
	var system unix.Statfs_t
	if err := unix.Lstat(dir, &st); err != nil {
		return DirID{}, err
	}
	id := DirID{Inode: st.Ino}
	if unix.Statfs(dir, &system) == nil && (system.Type == unix.MSDOS_SUPER_MAGIC || system.Type == unix.EXFAT_SUPER_MAGIC) {
		id.Inode = 0 // These make up new numbers at each mount.
	}
	var stx unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stx) == nil && stx.Mask&unix.STATX_BTIME != 0 {
		id.Born = time.Unix(stx.Btime.Sec, int64(stx.Btime.Nsec)).UnixNano()
	}
	return id, nil
}

// FixDirID has an overlay copy dir up from a lower layer now, by a change of
// owner that changes nothing. The first write below it would, and the copy has
// a new time of birth.
func FixDirID(dir string) {
	if IsOverlay(dir) {
		_ = unix.Lchown(dir, -1, -1)
	}
}

// ChangeTime returns a time, in nanoseconds, that each change to a file sets and no program can set back.
func ChangeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
