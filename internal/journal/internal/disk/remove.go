package disk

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

// RemoveTree deletes one of our own temporary entries, even where the modes of
// directories in it forbid that, or it has more levels than files may be open.
func RemoveTree(path string) error {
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
				_ = sys.SetMode(dir, PrivateDir)
				dir.Close()
			}
		}
		return nil
	})
	// RemoveAll holds each level open, so it is given the deepest first.
	for _, dir := range slices.Backward(dirs) {
		if root := sys.OpenRootReal(filepath.Dir(dir)); root != nil {
			_ = root.RemoveAll(filepath.Base(dir))
			root.Close()
		}
	}
	return os.RemoveAll(path)
}

// emptyInParallel deletes most of what lies below top, and gives up at the
// first failure. It goes down a few levels to find enough to share out.
func emptyInParallel(top string) {
	root := sys.OpenRootReal(top)
	if root == nil {
		return
	}
	defer root.Close()
	const levels, enough = 3, 256
	parts := []string{""}
	for level := 0; level < levels && len(parts) < enough; level++ {
		var next []string
		for _, part := range parts {
			names, err := ListDir(filepath.Join(top, part))
			if err != nil {
				next = append(next, part)
			}
			for _, name := range names {
				next = append(next, filepath.Join(part, name))
			}
		}
		parts = next
	}
	_ = parallel.For(context.Background(), len(parts), Workers(), func(i int) error { return root.RemoveAll(parts[i]) })
}
