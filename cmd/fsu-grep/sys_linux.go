package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// pipeSize is eight times the usual, which spares a search with much output, or
// with piped input, a tenth to a fifth of its time in waiting.
const pipeSize = 512 << 10

// widenPipes enlarges standard input and output, if they are pipes and the system allows it.
func widenPipes() {
	for _, fd := range []uintptr{0, 1} {
		if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && size < pipeSize {
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize)
		}
	}
}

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
