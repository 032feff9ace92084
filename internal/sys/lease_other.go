//go:build !linux

package sys

// HasWriter reports false, since only Linux can tell that a file is open for writing.
func HasWriter(uintptr) bool { return false }

// ShowsWriters reports false, since only Linux can tell.
func ShowsWriters(string) bool { return false }
