package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/parallel"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// removeTree deletes one of our own temporary entries, even where the modes of
// directories in it forbid that, or it has more levels than files may be open.
func removeTree(path string) error {
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	err := os.Remove(path)
	if err != nil && !workspace.IsMissing(err) {
		emptyInParallel(path)
		err = os.RemoveAll(path)
	}
	if workspace.IsMissing(err) {
		return nil
	}
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EMFILE) {
		return err
	}
	var dirs []string
	_ = filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			dirs = append(dirs, path)
			if dir, _, err := sys.OpenReal(path); err == nil {
				_ = sys.SetMode(dir, privateDir)
				dir.Close()
			}
		}
		return nil
	})
	// RemoveAll holds each level open, so it is given the deepest first.
	for _, dir := range slices.Backward(dirs) {
		if root := workspace.OpenRootReal(parent(dir)); root != nil {
			_ = root.RemoveAll(filepath.Base(dir))
			root.Close()
		}
	}
	return os.RemoveAll(path)
}

// emptyInParallel deletes most of what lies below top, and gives up at the
// first failure. It goes down a few levels to find enough to share out.
func emptyInParallel(top string) {
	root := workspace.OpenRootReal(top)
	if root == nil {
		return
	}
	defer root.Close()
	const levels, enough = 3, 256
	parts := []string{""}
	for level := 0; level < levels && len(parts) < enough; level++ {
		var next []string
		for _, part := range parts {
			names, err := listDir(join(top, part))
			if err != nil {
				next = append(next, part)
			}
			for _, name := range names {
				next = append(next, join(part, name))
			}
		}
		parts = next
	}
	_ = parallel.For(context.Background(), len(parts), cpuWorkers(), func(i int) error { return root.RemoveAll(parts[i]) })
}

// removeTemps deletes entries, and returns those that it could not. The
// deletions in the user's tree are synced, since the record that names them is
// about to go.
func removeTemps(paths []rawPath) (left []string, err error) {
	errs := make([]error, len(paths))
	_ = parallel.For(context.Background(), len(paths), cpuWorkers(), func(i int) error {
		if errs[i] = sys.FaultPoint(); errs[i] == nil {
			errs[i] = os.Remove(string(paths[i]))
		}
		return nil
	})
	var dirs pathSet
	for i, path := range paths {
		if errs[i] != nil && removeTree(string(path)) != nil {
			left = append(left, string(path))
		} else if dir, name := filepath.Split(string(path)); IsTemp(name) {
			dirs.add(filepath.Clean(dir))
		}
	}
	return left, syncPaths(dirs.list, 0)
}
