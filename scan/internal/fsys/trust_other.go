//go:build !linux && !darwin && !windows

package fsys

// Virtual reports false, since it is not known here.
func (Dir) Virtual() bool { return false }
