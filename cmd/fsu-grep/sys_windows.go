package main

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func reportClosedPipes() {}

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// terminalWantsColor also turns on escape sequences, which a console needs.
func terminalWantsColor() bool {
	var mode uint32
	console := windows.Handle(os.Stdout.Fd())
	return !colorForbidden() && windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func hasOneName(os.FileInfo) bool { return false }

func widenPipes() {}

func fileTimes(path string) (t times, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return t, err
	}
	data := info.Sys().(*syscall.Win32FileAttributeData)
	return times{
		modified: info.ModTime(),
		accessed: time.Unix(0, data.LastAccessTime.Nanoseconds()),
		created:  time.Unix(0, data.CreationTime.Nanoseconds()),
	}, nil
}
