package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// auditLogSize is where the log is rotated: about 70,000 calls.
const auditLogSize = 10 << 20

// An auditLog appends to operations.jsonl, and keeps one older file beside it.
// It opens the file for each entry, so that several servers can share it.
type auditLog struct {
	mu    sync.Mutex
	path  string
	limit int64
}

func openAuditLog(dir string, limit int64) (*auditLog, error) {
	log := &auditLog{path: filepath.Join(dir, "operations.jsonl"), limit: limit}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		_, err = log.Write(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("--log-dir: %w", err)
	}
	return log, nil
}

func (l *auditLog) full() bool {
	info, err := os.Stat(l.path)
	return err == nil && info.Size() >= l.limit
}

// rotate sets a full log aside. Without the lock, a second server that had found
// it full would put the new log in its place. On failure the log grows on.
func (l *auditLog) rotate() {
	if !l.full() {
		return
	}
	lock := flock.New(l.path + ".lock")
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked && l.full() {
		_ = os.Rename(l.path, l.path+".1")
	}
}

func (l *auditLog) Write(entry []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rotate()
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(entry)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return n, err
}
