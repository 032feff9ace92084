package sys

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	searchOnly      = unix.O_RDONLY
	renameNoReplace = unix.RENAME_EXCL
	renameExchange  = unix.RENAME_SWAP

	// CanCopyACLs is false: a file inherits its ACL only where it is created.
	CanCopyACLs = false
)

func renameWith(fromDir int, from string, toDir int, to string, flags uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, flags)
}

// VolumeOf returns the volume of the entry at path.
func VolumeOf(path string) (Volume, error) {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	return Volume{device: uint64(st.Dev)}, err
}

// checkNoHiddenMetadata fails for a file with flags, such as "hidden", so that
// it is written in place and keeps them.
func checkNoHiddenMetadata(_ *os.File, st *syscall.Stat_t) error {
	if st.Flags&^unix.UF_TRACKED != 0 {
		return errors.ErrUnsupported
	}
	return nil
}

// SyncData avoids File.Sync, which empties the drive's whole cache.
func SyncData(f *os.File) error { return retry(func() error { return unix.Fsync(int(f.Fd())) }) }

// HasBarriers is true: a sync leaves data in the drive's cache, in no order.
const HasBarriers = true

// Barrier makes the drive of f store all that has been synced before anything
// that is written later. HFS+ and APFS have it; see fcntl(2).
func Barrier(f *os.File) error {
	if _, err := unix.FcntlInt(f.Fd(), unix.F_BARRIERFSYNC, 0); err == nil {
		return nil
	}
	return f.Sync()
}

// FlushDevices empties the cache of each drive, which fsync on macOS does not.
func FlushDevices(paths []string) error {
	flushed := map[Volume]bool{}
	for _, path := range paths {
		vol, err := VolumeOf(path)
		if err != nil || flushed[vol] {
			continue
		}
		f, _, err := OpenReal(path)
		if err != nil {
			continue
		}
		// File.Sync is F_FULLFSYNC here.
		if err := errors.Join(f.Sync(), f.Close()); err != nil && !lacksFlag(err) {
			return err
		}
		flushed[vol] = true
	}
	return nil
}

// IdentifyDir leaves out the time of birth, which macOS sets back whenever a
// directory is given an earlier modification time.
func IdentifyDir(dir string) (DirID, error) {
	var st unix.Stat_t
	err := unix.Lstat(dir, &st)
	return DirID{Inode: st.Ino}, err
}

// ChangeTime returns a time, in nanoseconds, that each change to a file sets and no program can set back.
func ChangeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
