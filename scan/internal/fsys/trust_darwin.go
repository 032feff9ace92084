package fsys

import (
	"strings"

	"golang.org/x/sys/unix"
)

// HasWriter reports false, since only Linux can tell.
func (File) HasWriter() bool { return false }

// Virtual reports whether d is on FUSE, or is a cloud folder that has not been downloaded.
func (d Dir) Virtual() bool {
	var st unix.Stat_t
	if unix.Fstat(d.fd, &st) == nil && st.Flags&unix.SF_DATALESS != 0 {
		return true
	}
	var fs unix.Statfs_t
	return !d.local && unix.Fstatfs(d.fd, &fs) == nil && strings.Contains(unix.ByteSliceToString(fs.Fstypename[:]), "fuse")
}
