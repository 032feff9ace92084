//go:build unix && !linux && !darwin

package sys

// IsLocal reports false, since it is not known here.
func IsLocal(int) bool { return false }
