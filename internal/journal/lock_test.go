package journal_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fsu/internal/journal"
)

func TestWaitForTheLockNamesItsHolder(t *testing.T) {
	r := newRig(t, "a=1")
	unlock, err := r.Lock(t.Context())
	ok(t, err)
	holder := fmt.Sprintf("held by %.40s (pid %d)", filepath.Base(os.Args[0]), os.Getpid())

	ctx, giveUp := context.WithCancelCause(t.Context())
	var notice string
	_, err = r.another().Lock(journal.WithWaitNotice(ctx, func(text string) {
		notice = text
		giveUp(journal.ErrLockHeld)
	}))
	wantErr(t, err, journal.ErrLockHeld)
	if !strings.Contains(notice, holder) || !strings.Contains(err.Error(), holder) {
		t.Errorf("the notice is %q and the error %q, want %q in each", notice, err, holder)
	}
	unlock()
	r.do("write a 2")
	if name, _ := r.Holder(); name != "another process" {
		t.Errorf("%s is named after its release", name)
	}
}
