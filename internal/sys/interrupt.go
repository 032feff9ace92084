package sys

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// InterruptContext returns a context that SIGINT, SIGTERM or SIGHUP cancels, so
// that the program can end cleanly. After one of the first two, another kills.
//
// SIGHUP never kills, because a terminal that closes may send it twice: once
// from the shell and once from the kernel. Under nohup it stays ignored.
func InterruptContext() (ctx context.Context, stop func()) {
	interrupted, stopInterrupts := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(interrupted, stopInterrupts)
	if signal.Ignored(syscall.SIGHUP) {
		return interrupted, stopInterrupts
	}
	ctx, stopHangups := signal.NotifyContext(interrupted, syscall.SIGHUP)
	return ctx, func() {
		stopHangups()
		stopInterrupts()
	}
}
