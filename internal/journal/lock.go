package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// lockPatience is far above the few seconds that 50,000 files take to commit,
// so running out of it means that the holder is stopped or stuck.
const lockPatience = 5 * time.Minute

var errLockHeld = errors.New("another fsu process has held the write lock for five minutes; it may be suspended")

// A commitLock excludes every other writer with the same state directory. The
// system drops it when its holder dies. The file holds the last id given out.
type commitLock struct{ file *os.File }

func (j *Journal) acquire(ctx context.Context) (*commitLock, error) {
	var f *os.File
	err := j.inStore(func() (err error) {
		f, err = os.OpenFile(filepath.Join(j.config.StateDir, "lock"), os.O_RDWR|os.O_CREATE, privateRW)
		return err
	})
	if err != nil {
		return nil, err
	}
	l := &commitLock{f}
	if lockFile(f, false) == nil {
		return l, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, errLockHeld)
	defer cancel()
	// The wait cannot be interrupted, so it is abandoned instead.
	locked := make(chan error)
	go func() {
		select {
		case locked <- lockFile(f, true):
		case <-ctx.Done():
			l.release()
		}
	}()
	select {
	case err = <-locked:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if err != nil {
		l.release()
		return nil, fmt.Errorf("lock %s: %w", f.Name(), err)
	}
	return l, nil
}

func (l *commitLock) release() { _ = unlockAndClose(l.file) }

// An id is the UTC time to the second, then its nanoseconds and 32 random bits
// in hexadecimal. Ids sort in the order of their commits.
const (
	idTime   = "20060102-150405-"
	idLength = len(idTime) + 16
)

// nextID returns an id above all earlier ones, even if the clock was set back.
func (l *commitLock) nextID(now time.Time) string {
	buf := make([]byte, idLength)
	n, _ := l.file.ReadAt(buf, 0)
	if last, ok := parseID(string(buf[:n])); ok && !now.After(last) {
		now = last.Add(time.Nanosecond)
	}
	id := fmt.Sprintf("%s%08x%08x", now.UTC().Format(idTime), now.Nanosecond(), rand.Uint32())
	_, _ = l.file.WriteAt([]byte(id), 0) // If this fails, the clock alone gives the order.
	return id
}

func parseID(id string) (time.Time, bool) {
	if !validID(id) {
		return time.Time{}, false
	}
	second, err := time.Parse(idTime, id[:len(idTime)])
	nanos, _ := strconv.ParseUint(id[len(idTime):][:8], 16, 32)
	return second.Add(time.Duration(nanos)), err == nil
}

func validID(id string) bool {
	return len(id) == idLength && id[len(idTime)-1] == '-' && strings.Trim(id, "0123456789abcdef-") == ""
}
