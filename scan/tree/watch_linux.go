package tree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"fsu/scan/internal/fsys"
)

// A watcher reads inotify directly: a library's goroutine between us and the
// kernel's queue would lose the guarantee that a drain sees every earlier write.
type watcher struct {
	fd     int
	mounts int // polls as changed after any mount, of which inotify says nothing
	buf    []byte
	// mountNames holds the last element of each mount point's path, which unlike
	// the rest cannot be renamed. A file with such a name may be a bind mount.
	mountNames map[string]bool
}

// IN_CLOSE_WRITE is the only sign of a write through a mapping.
const (
	contentEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB
	entryEvents   = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	// No parent reports the root's removal, and its successor may get its inode number.
	watchedEvents = contentEvents | entryEvents | unix.IN_DELETE_SELF
)

func newWatcher() (*watcher, error) {
	probe, err := fsys.WorkingDir().OpenBelow(".")
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return nil, fmt.Errorf("openat2: %w", err)
	} else if err == nil {
		probe.Close()
	}
	mounts, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("/proc: %w", err)
	}
	// A mount that is too new for this table shows when mounts is polled.
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		_ = unix.Close(mounts)
		return nil, err
	}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		_ = unix.Close(mounts)
		return nil, fmt.Errorf("inotify: %w", err)
	}
	return &watcher{fd: fd, mounts: mounts, buf: make([]byte, 64<<10), mountNames: mountNames(string(table))}, nil
}

func mountNames(mountinfo string) map[string]bool {
	const mountPoint = 4 // its place among the fields of a line
	escapes := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	names := map[string]bool{}
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Split(line, " "); len(fields) > mountPoint {
			names[escapes.Replace(path.Base(fields[mountPoint]))] = true
		}
	}
	return names
}

// add watches the very directory that is open, whatever its path now leads to.
func (w *watcher) add(dir fsys.Dir) (int32, error) {
	id, err := unix.InotifyAddWatch(w.fd, "/proc/self/fd/"+strconv.Itoa(dir.FD()), watchedEvents|unix.IN_EXCL_UNLINK)
	if errors.Is(err, unix.ENOSPC) {
		err = ErrWatchLimit
	}
	return int32(id), err
}

// remove fails only if the watch went with its directory.
func (w *watcher) remove(id int32) { _, _ = unix.InotifyRmWatch(w.fd, uint32(id)) }

// drain passes on every event queued before the call, and reports whether they
// are the whole story. It reads no more than that, so a busy writer cannot hold it.
func (w *watcher) drain(handle func(event)) (complete bool) {
	mounts := []unix.PollFd{{Fd: int32(w.mounts), Events: unix.POLLPRI}}
	changed, err := unix.Poll(mounts, 0)
	for errors.Is(err, unix.EINTR) {
		changed, err = unix.Poll(mounts, 0)
	}
	complete = err == nil && changed == 0
	queued, err := unix.IoctlGetUint32(w.fd, unix.TIOCINQ)
	for left := int(queued); err == nil && left > 0; {
		var n int
		n, err = unix.Read(w.fd, w.buf)
		left -= n
		for raw := w.buf[:max(n, 0)]; len(raw) > 0; {
			mask := binary.NativeEndian.Uint32(raw[4:])
			name := raw[unix.SizeofInotifyEvent:][:binary.NativeEndian.Uint32(raw[12:])]
			complete = complete && mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) == 0
			if mask&watchedEvents != 0 {
				handle(event{
					watch:   int32(binary.NativeEndian.Uint32(raw)),
					name:    string(bytes.TrimRight(name, "\x00")),
					entries: mask&(entryEvents|unix.IN_ISDIR) != 0,
				})
			}
			raw = raw[unix.SizeofInotifyEvent+len(name):]
		}
	}
	return complete && err == nil
}

func (w *watcher) close() {
	_ = unix.Close(w.fd)
	_ = unix.Close(w.mounts)
}
