package seen

import (
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"time"

	"fsu/edit"
	"fsu/internal/sys"
)

// A Version identifies a file's bytes: by their hash or, where that would cost a
// pass over the file, by a stamp of its size and times.
type Version struct {
	hash    edit.Hash
	isStamp bool
	// changed is a stamp's change time, or 0 once the client's own move has reset that.
	changed int64
}

// unknown is a version that no file has.
var unknown = Version{hash: edit.Sum([]byte("\x00an unknown version"))}

func (v Version) isZero() bool { return v == Version{} }

// Content returns the version whose bytes have the given hash.
func Content(hash edit.Hash) Version { return Version{hash: hash} }

// Stamp returns the version that info describes. See [JustChanged].
func Stamp(info fs.FileInfo) Version {
	fields := binary.AppendVarint(binary.AppendVarint(nil, info.Size()), info.ModTime().UnixNano())
	return Version{edit.Sum(fields), true, sys.ChangeTime(info)}
}

// moved returns v as it is after a rename.
func (v Version) moved() Version {
	v.changed = 0
	return v
}

// JustChanged reports whether another change might leave the file's stamp the same.
func JustChanged(info fs.FileInfo) bool {
	margin := 50 * time.Millisecond // several ticks of a kernel's clock
	if info.ModTime().Nanosecond()%int(10*time.Millisecond) == 0 {
		margin = 3 * time.Second // FAT counts in twos
	}
	return time.Since(info.ModTime()).Abs() < margin
}

// maxHashed is the largest file that OnDisk reads, which takes a few milliseconds.
const maxHashed = 16 << 20

// OnDisk returns the version of the file at a real path that a search saw, which
// began at start and has ended. As a rule it costs one stat.
func OnDisk(path string, start time.Time) Version {
	info, err := os.Lstat(path)
	if err != nil {
		return unknown
	}
	changed := time.Unix(0, max(info.ModTime().UnixNano(), sys.ChangeTime(info)))
	if changed.After(start) && changed.Before(time.Now()) {
		return unknown // The search may have read it before or after.
	}
	if !JustChanged(info) || info.Size() > maxHashed {
		return Stamp(info)
	}
	file, _, err := sys.OpenReal(path)
	if err != nil {
		return unknown
	}
	defer file.Close()
	hasher := edit.NewHasher()
	if _, err := io.Copy(hasher, file); err != nil {
		return unknown
	}
	return Content(hasher.Sum())
}
