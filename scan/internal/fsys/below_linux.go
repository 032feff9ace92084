package fsys

import "golang.org/x/sys/unix"

// FD returns the directory's descriptor.
func (d Dir) FD() int { return d.fd }

// OpenBelow opens a file any number of levels below d, and follows no link on the way.
func (d Dir) OpenBelow(path string) (File, error) {
	how := unix.OpenHow{Flags: readFlags, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if fd, ok := d.openLocal(path, how); ok {
		return File{fd, true}, nil
	}
	for {
		if fd, err := unix.Openat2(d.fd, path, &how); !interrupted(err) {
			return File{fd, d.local}, err
		}
	}
}

// OpenDirBelow is OpenBelow for a directory, whose path must end in a slash.
func (d Dir) OpenDirBelow(path string) (Dir, error) {
	f, err := d.OpenBelow(path)
	return Dir(f), err
}
