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

// HomeStateDir is where [StateDir] is for a process that has neither
// $FSU_STATE_DIR nor $XDG_STATE_HOME.
func HomeStateDir() (string, error) {
	dir, err := platformStateDir()
	return filepath.Join(dir, "fsu"), err
}

// CacheDir locates the directory for indexes: $FSU_CACHE_DIR, or "fsu" in the
// user's cache directory. It does not create it.
func CacheDir() (string, error) {
	return locate("FSU_CACHE_DIR", os.UserCacheDir, "fsu")
}

// RealPrivate is [Real] for a directory of fsu's own.
func RealPrivate(dir string) (string, error) {
	createIfRedirected(dir)
	return Real(dir)
}

// createIfRedirected creates a directory under AppData. Windows redirects those
// of a packaged app, and the real path shows that only once the directory exists.
func createIfRedirected(dir string) {
	if runtime.GOOS == "windows" && !withinFold(dir, os.TempDir()) && withinAny(dir, []string{os.Getenv("LocalAppData"), os.Getenv("AppData")}) {
		_ = os.MkdirAll(dir, 0o700) // Whoever needs it will meet the cause.
	}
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
	return platformStateDir()
}

func platformStateDir() (string, error) {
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
