package fileid

import (
	"io/fs"
	"syscall"
)

// Changed returns a time, in nanoseconds, that each change to a file sets and no program can set back.
func Changed(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
