//go:build unix

package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// reportClosedPipes makes a write to a closed pipe fail rather than kill.
func reportClosedPipes() { signal.Ignore(syscall.SIGPIPE) }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

func terminalWantsColor() bool { return os.Getenv("TERM") != "" && !colorForbidden() }

func hasOneName(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink == 1
}
