//go:build unix && !darwin && !(linux && (amd64 || arm64))

package fsys

func isLocal(int) bool { return false }
