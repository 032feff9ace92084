package journal

import (
	"time"

	"golang.org/x/sys/unix"
)

func identifyTree(dir string) (treeID, error) {
	var st unix.Stat_t
	var system unix.Statfs_t
	if err := unix.Lstat(dir, &st); err != nil {
		return treeID{}, err
	}
	id := treeID{Path: rawPath(dir), Inode: st.Ino}
	if unix.Statfs(dir, &system) == nil && (system.Type == unix.MSDOS_SUPER_MAGIC || system.Type == unix.EXFAT_SUPER_MAGIC) {
		id.Inode = 0 // These make up new numbers at each mount.
	}
	var stx unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stx) == nil && stx.Mask&unix.STATX_BTIME != 0 {
		id.Born = time.Unix(stx.Btime.Sec, int64(stx.Btime.Nsec)).UnixNano()
	}
	return id, nil
}

// fixIdentity has an overlay copy dir up from a lower layer now, by a change of
// owner that changes nothing. The first write below it would, and the copy has
// a new time of birth.
func fixIdentity(dir string) {
	if mayAnchor(dir) {
		_ = unix.Lchown(dir, -1, -1)
	}
}
