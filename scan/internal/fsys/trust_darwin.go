package fsys

import (
	"strings"

	"golang.org/x/sys/unix"
)

// Virtual reports whether d is on FUSE, or is a cloud folder that has not been downloaded.
func (d Dir) Virtual() bool {
	var st unix.Stat_t
	if unix.Fstat(d.fd, &st) == nil && st.Flags&unix.SF_DATALESS != 0 {
		return true
	}
	var system unix.Statfs_t
	return !d.local && unix.Fstatfs(d.fd, &system) == nil && strings.Contains(unix.ByteSliceToString(system.Fstypename[:]), "fuse")
}
