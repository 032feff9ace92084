package journal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestWaitForTheLockNamesItsHolder(t *testing.T) {
	r := newRig(t, "a=1")
	held, err := r.acquire(t.Context())
	ok(t, err)
	holder := fmt.Sprintf("held by %s (pid %d)", r.program, os.Getpid())

	ctx, giveUp := context.WithCancelCause(t.Context())
	var notice string
	_, err = r.another().acquire(WithWaitNotice(ctx, func(text string) {
		notice = text
		giveUp(errLockHeld)
	}))
	wantErr(t, err, errLockHeld)
	if !strings.Contains(notice, holder) || !strings.Contains(err.Error(), holder) {
		t.Errorf("the notice is %q and the error %q, want %q in each", notice, err, holder)
	}
	held.release()
	r.do("write a 2")
	if name := held.holder(); name != "another process" {
		t.Errorf("%s is named after its release", name)
	}
}
