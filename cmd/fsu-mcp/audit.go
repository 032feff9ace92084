package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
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

func (l *auditLog) Write(entry []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(l.path); err == nil && info.Size() >= l.limit {
		// If this fails, the entry still goes into the full file.
		_ = os.Rename(l.path, l.path+".1")
	}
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
