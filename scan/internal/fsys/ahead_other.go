//go:build !linux

package fsys

// DiskReads is constant, so that no hint is given.
func DiskReads() int64 { return 0 }

// Prefetch does nothing here.
func (File) Prefetch(int64) {}

// Sequential does nothing here.
func (File) Sequential() {}
