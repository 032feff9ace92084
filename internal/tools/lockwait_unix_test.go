//go:build unix

package tools

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

func TestAWaitForTheLockIsReportedAndSparesReads(t *testing.T) {
	t.Parallel()
	h := newHarness(t, files{"a": "old\n", "b": "other\n"})
	h.ok("write_file", `{"path":"c","content":"makes the store"}`)
	lock, err := os.Open(filepath.Join(h.settings.StateDir, "lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		t.Fatal(err)
	}
	// A server that starts now finds a transaction, and wants the lock to look into it.
	if err := os.Mkdir(filepath.Join(h.settings.StateDir, "journal", "active", "running"), 0o700); err != nil {
		t.Fatal(err)
	}
	late := h.another()

	var told atomic.Bool
	var read tool.Reply
	edit := h.Call(t.Context(), Request{
		Tool: "edit_file", Args: `{"path":"a","old_text":"old","new_text":"new"}`,
		Progress: func(_, _ float64, message string) {
			if strings.Contains(message, "waiting for the write lock") {
				told.Store(true)
			}
		},
		Waiting: func() {
			read = late.Call(t.Context(), Request{Tool: "read_file", Args: `{"path":"b"}`, Overtakes: true})
			_ = unix.Flock(int(lock.Fd()), unix.LOCK_UN)
		},
	})
	if edit.IsError || !told.Load() {
		t.Errorf("the wait was reported: %t; the reply is %q", told.Load(), edit.Text)
	}
	if !strings.Contains(read.Text, "other") || !strings.Contains(phrase.JSON(read.Structured), overtakeNote) {
		t.Errorf("the read gave %+v", read)
	}
	h.wantFile("a", "new\n")
}
