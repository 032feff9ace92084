//go:build unix

package sys

import (
	"os"

	"golang.org/x/sys/unix"
)

// IsOwn reports whether path exists and belongs to the user.
func IsOwn(path string) bool {
	var st unix.Stat_t
	return unix.Stat(path, &st) == nil && int(st.Uid) == os.Geteuid()
}
