package sys

import "os"

// IsOwn reports whether path exists. Here even the temporary directory is the user's own.
func IsOwn(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
