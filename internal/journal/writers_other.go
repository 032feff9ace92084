//go:build !linux

package journal

// Only Linux can tell that a file is open for writing.

func showsWriters(string) bool { return false }

func (*cursor) hasWriter(string) bool { return false }
