//go:build !linux && !darwin && !windows

package fsys

// HasWriter reports false, since only Linux can tell.
func (File) HasWriter() bool { return false }

// Virtual reports false, since it is not known here.
func (Dir) Virtual() bool { return false }
