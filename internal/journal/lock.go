package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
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
type commitLock struct {
	file *os.File
	home *commitLock // the lock of the home state directory, if it is held with this one
}

func lockPath(stateDir string) string { return filepath.Join(stateDir, "lock") }

func openLock(stateDir string) (*os.File, error) {
	return os.OpenFile(lockPath(stateDir), os.O_RDWR|os.O_CREATE, disk.PrivateRW)
}

// Lock keeps out every writer until unlock is called.
func (j *Journal) Lock(ctx context.Context) (unlock func(), err error) {
	l, err := j.acquire(ctx)
	return l.release, err
}

// LastID returns the last id that any process has given out, or "" while some
// transaction has yet to be filed.
func (j *Journal) LastID() string {
	if len(j.active()) > 0 {
		return ""
	}
	data, _ := os.ReadFile(lockPath(j.config.StateDir))
	return string(data[:min(store.IdLength, len(data))])
}

func (j *Journal) acquire(ctx context.Context) (*commitLock, error) {
	var f *os.File
	err := j.inStore(func() (err error) {
		f, err = openLock(j.config.StateDir)
		return err
	})
	if err != nil {
		return nil, err
	}
	l, err := j.take(ctx, f)
	if err != nil {
		return nil, err
	}
	if err := j.lockHome(ctx, l); err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// take locks f, or else closes it.
func (j *Journal) take(ctx context.Context, f *os.File) (*commitLock, error) {
	l := &commitLock{file: f}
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
	_, _ = l.file.WriteAt(padded, int64(store.IdLength)) // It serves only messages.
}

// holder opens the file anew, since on Windows a handle that waits for a lock can do nothing else.
func (l *commitLock) holder() string {
	data, _ := os.ReadFile(l.file.Name())
	name := strings.TrimSpace(string(data[min(store.IdLength, len(data)):]))
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return "another process"
	}
	return name
}

func (l *commitLock) release() {
	if l.home != nil {
		l.home.release()
	}
	l.setHolder("")
	_ = sys.UnlockAndClose(l.file)
}

// nextID returns an id above all earlier ones, even if the clock was set back.
func (l *commitLock) nextID(now time.Time) string {
	buf := make([]byte, store.IdLength)
	n, _ := l.file.ReadAt(buf, 0)
	if last, ok := store.ParseID(string(buf[:n])); ok && !now.After(last) {
		now = last.Add(time.Nanosecond)
	}
	id := fmt.Sprintf("%s%08x%08x", now.UTC().Format(store.IdTime), now.Nanosecond(), rand.Uint32())
	_, _ = l.file.WriteAt([]byte(id), 0) // If this fails, the clock alone gives the order.
	return id
}
