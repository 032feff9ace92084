package main

import (
	"time"

	"golang.org/x/sys/unix"
)

func fileTimes(path string) (t times, err error) {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_MTIME|unix.STATX_ATIME|unix.STATX_BTIME, &stat); err != nil {
		return t, err
	}
	t.modified = time.Unix(stat.Mtime.Sec, int64(stat.Mtime.Nsec))
	t.accessed = time.Unix(stat.Atime.Sec, int64(stat.Atime.Nsec))
	if stat.Mask&unix.STATX_BTIME != 0 {
		t.created = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	}
	return t, nil
}
