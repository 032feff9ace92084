package fsys

import "golang.org/x/sys/unix"

// Virtual reports whether the files in d are made or fetched when they are
// read, so that reading them all may download a whole drive.
func (d Dir) Virtual() bool {
	var st unix.Statfs_t
	if d.local || unix.Fstatfs(d.fd, &st) != nil {
		return false
	}
	switch uint32(st.Type) {
	case unix.FUSE_SUPER_MAGIC, unix.AUTOFS_SUPER_MAGIC, unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC,
		unix.CGROUP2_SUPER_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.SECURITYFS_MAGIC, unix.EFIVARFS_MAGIC:
		return true
	}
	return false
}
