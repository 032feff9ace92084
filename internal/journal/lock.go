package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"fsu/internal/sys"
)

const (
	// lockPatience is far above the few seconds that 50,000 files take to commit,
	// so running out of it means that the holder is stopped or stuck.
	lockPatience = 5 * time.Minute
	// lockNoticeDelay keeps ordinary waits silent.
	lockNoticeDelay = time.Second
	// holderLength is the room for the holder's name, which spaces fill up.
	holderLength = 80
)

var errLockHeld = errors.New("gave up after five minutes of waiting for the write lock")

type waitNoticeKey struct{}

// WithWaitNotice returns a context under which a wait for the write lock calls
// notify after a second, with words that say whom it is waiting for.
func WithWaitNotice(ctx context.Context, notify func(notice string)) context.Context {
	return context.WithValue(ctx, waitNoticeKey{}, notify)
}

// A commitLock excludes every other writer with the same state directory. The
// system drops it when its holder dies. The file holds the last id given out,
// and then the name of the holder.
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
	if sys.LockFile(f, false) != nil {
		if err := l.wait(ctx); err != nil {
			return nil, err
		}
	}
	l.setHolder(fmt.Sprintf("%.40s (pid %d)", j.program, os.Getpid()))
	return l, nil
}

// wait takes the lock, or else closes its file.
func (l *commitLock) wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, errLockHeld)
	defer cancel()
	// The wait cannot be interrupted, so it is abandoned instead.
	locked := make(chan error)
	go func() {
		select {
		case locked <- sys.LockFile(l.file, true):
		case <-ctx.Done():
			_ = sys.UnlockAndClose(l.file)
		}
	}()
	noticeDue := time.After(lockNoticeDelay)
	for {
		select {
		case <-noticeDue:
			if notify, ok := ctx.Value(waitNoticeKey{}).(func(string)); ok {
				notify("waiting for the write lock, which is held by " + l.holder())
			}
		case <-ctx.Done():
			err := context.Cause(ctx)
			if errors.Is(err, errLockHeld) {
				return fmt.Errorf("%w, which is held by %s; it may be suspended", err, l.holder())
			}
			return err
		case err := <-locked:
			if err != nil {
				_ = sys.UnlockAndClose(l.file)
				return fmt.Errorf("lock %s: %w", l.file.Name(), err)
			}
			return nil
		}
	}
}

func (l *commitLock) setHolder(name string) {
	padded := bytes.Repeat([]byte(" "), holderLength)
	copy(padded, name)
	_, _ = l.file.WriteAt(padded, int64(idLength)) // It serves only messages.
}

// holder opens the file anew, since on Windows a handle that waits for a lock can do nothing else.
func (l *commitLock) holder() string {
	data, _ := os.ReadFile(l.file.Name())
	name := strings.TrimSpace(string(data[min(idLength, len(data)):]))
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return "another process"
	}
	return name
}

func (l *commitLock) release() {
	l.setHolder("")
	_ = sys.UnlockAndClose(l.file)
}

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
