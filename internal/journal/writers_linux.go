package journal

import (
	"golang.org/x/sys/unix"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// showsWriters reports whether files in dir can be tested for writers. Where
// they cannot, as on a network mount, opening each would be slow too.
func showsWriters(dir string) bool {
	fd, err := workspace.OpenFD(dir, searchOnly)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return sys.IsLocal(fd)
}

// hasWriter reports false for a file that may not be read.
func (c *cursor) hasWriter(path string) (found bool) {
	_ = c.at("open", path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		found = sys.HasWriter(uintptr(fd))
		return unix.Close(fd)
	})
	return found
}
