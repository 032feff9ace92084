package journal

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"fsu/internal/workspace"
)

const (
	searchOnly      = unix.O_RDONLY
	renameNoReplace = unix.RENAME_EXCL
	renameExchange  = unix.RENAME_SWAP

	// stagesInStore is false: a file inherits its ACL only where it is created.
	stagesInStore = false
)

func renameWith(fromDir int, from string, toDir int, to string, flags uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, flags)
}

func volumeOf(path string) (volume, error) {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	return volume{device: uint64(st.Dev)}, err
}

// checkNoHiddenMetadata fails for a file with flags, such as "hidden", so that
// it is written in place and keeps them.
func checkNoHiddenMetadata(_ *os.File, st *syscall.Stat_t) error {
	if st.Flags&^unix.UF_TRACKED != 0 {
		return errors.ErrUnsupported
	}
	return nil
}

func mayAnchor(string) bool { return false }

func startWriteback(*os.File) {}

// syncData avoids File.Sync, which empties the drive's whole cache.
func syncData(f *os.File) error { return retry(func() error { return unix.Fsync(int(f.Fd())) }) }

const hasBarriers = true

// barrier makes the drive of f store all that has been synced before anything
// that is written later. HFS+ and APFS have it; see fcntl(2).
func barrier(f *os.File) error {
	if _, err := unix.FcntlInt(f.Fd(), unix.F_BARRIERFSYNC, 0); err == nil {
		return nil
	}
	return f.Sync()
}

func closeStaged(f *os.File) error { return f.Close() }

func syncVolume(string, int, int64) (bool, error) { return false, nil }

// flushDevices empties the cache of each drive, which fsync on macOS does not.
func flushDevices(paths []string) error {
	flushed := map[volume]bool{}
	for _, path := range paths {
		vol, err := volumeOf(path)
		if err != nil || flushed[vol] {
			continue
		}
		f, _, err := workspace.OpenReal(path)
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
