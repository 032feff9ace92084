package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// StateDir locates the directory for the journal, backups, trash and locks:
// $FSU_STATE_DIR, or "fsu" in the user's state directory. It does not create it.
func StateDir() (string, error) {
	return locate("FSU_STATE_DIR", userStateDir, "fsu")
}

// CacheDir locates the directory for indexes: $FSU_CACHE_DIR, or "fsu" in the
// user's cache directory. It does not create it.
func CacheDir() (string, error) {
	return locate("FSU_CACHE_DIR", os.UserCacheDir, "fsu")
}

func locate(variable string, parent func() (string, error), name string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := parent()
	if err != nil {
		return "", fmt.Errorf("%w; set %s", err, variable)
	}
	return filepath.Join(dir, name), nil
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		// Beside the cache, not in it: the cache may be deleted at any time.
		local, err := os.UserCacheDir()
		return filepath.Join(local, "State"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
