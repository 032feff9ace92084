package main

import (
	"io/fs"
	"os"

	"golang.org/x/term"
)

// isTerminal avoids File.Fd, which may change the file's blocking mode.
func isTerminal(f *os.File) (is bool) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { is = term.IsTerminal(int(fd)) })
	}
	return is
}

func colorForbidden() bool {
	_, noColor := os.LookupEnv("NO_COLOR")
	return noColor || os.Getenv("TERM") == "dumb"
}

// hasPipedInput reports whether standard input is something to search, rather
// than a terminal or a null device.
func hasPipedInput() bool {
	info, err := os.Stdin.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0)
}
