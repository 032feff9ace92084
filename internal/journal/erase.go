package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fsu/internal/workspace"
)

// removeTree deletes one of our own temporary entries, even where the modes of
// directories in it forbid that.
func removeTree(path string) error {
	if err := faultPoint(); err != nil {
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
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			if dir, _, err := workspace.OpenReal(path); err == nil {
				_ = setMode(dir, privateDir)
				dir.Close()
			}
		}
		return nil
	})
	return os.RemoveAll(path)
}

// emptyInParallel deletes what lies below top, and gives up at the first failure.
func emptyInParallel(top string) {
	ctx := context.Background()
	found, err := listTree(ctx, top, "")
	remove := func(batch []listed, dirs bool) {
		if err == nil {
			err = withCursors(ctx, len(batch), cpuWorkers(), func(c *cursor, i int) error {
				if batch[i].isDir != dirs {
					return nil
				}
				return c.remove(batch[i].path, dirs)
			})
		}
	}
	remove(found, false)
	for _, level := range slices.Backward(byDepth(found, func(l listed) string { return l.path[len(top)+1:] })) {
		remove(level, true)
	}
}

// removeTemps deletes entries, and returns those that it could not. The
// deletions in the user's tree are synced, since the record that names them is
// about to go.
func removeTemps(paths []rawPath) (left []string, err error) {
	errs := make([]error, len(paths))
	_ = inParallel(context.Background(), len(paths), cpuWorkers(), func(i int) error {
		if errs[i] = faultPoint(); errs[i] == nil {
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
