package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/workspace"
)

// syncable returns the paths that a copy of t at dest has to sync, dest first.
func (t *tree) syncable(dest string) []string {
	paths := []string{dest}
	for _, it := range t.items[1:] {
		if !it.isLink() {
			paths = append(paths, filepath.Join(dest, it.rel))
		}
	}
	return paths
}

// copyTo copies t to dest, without syncing, and returns its digest. A faithful
// copy also keeps times and hard links and, as far as this user and the file
// system allow, owners and attributes.
func (t *tree) copyTo(ctx context.Context, dest string, faithful bool) (edit.Hash, error) {
	for _, it := range t.items {
		if it.info.IsDir() {
			if err := makeDir(filepath.Join(dest, it.rel), privateDir); err != nil {
				return edit.Hash{}, &treeError{it.rel, err}
			}
		}
	}
	var twins map[int]int
	if faithful {
		twins = t.twins()
	}
	sums := make([]edit.Hash, len(t.items))
	err := t.each(ctx, func(i int, it item) (err error) {
		switch _, isTwin := twins[i]; {
		case it.isLink():
			sums[i], err = copyLink(it, filepath.Join(dest, it.rel), faithful)
		case it.isFile() && !isTwin:
			sums[i], err = copyFile(it, t.contents[i], filepath.Join(dest, it.rel), faithful)
		}
		return err
	})
	if err != nil {
		return edit.Hash{}, err
	}
	for i, first := range twins {
		path := filepath.Join(dest, t.items[i].rel)
		if sums[i] = sums[first]; hardLink(filepath.Join(dest, t.items[first].rel), path) != nil {
			if sums[i], err = copyFile(t.items[i], t.contents[i], path, faithful); err != nil {
				return edit.Hash{}, &treeError{t.items[i].rel, err}
			}
		}
	}
	// Directories get their modes last and deepest first, as these may forbid writing.
	for _, it := range slices.Backward(t.items) {
		if it.info.IsDir() {
			if err := finishDir(it, filepath.Join(dest, it.rel), faithful); err != nil {
				return edit.Hash{}, &treeError{it.rel, err}
			}
		}
	}
	t.digests, sums[0] = sums, t.combine(sums)
	return sums[0], nil
}

// twins maps each file that is a hard link to an earlier one to that one.
func (t *tree) twins() map[int]int {
	first, twins := map[fileKey]int{}, map[int]int{}
	for i, it := range t.items {
		if !it.isFile() {
			continue
		}
		key := keyOf(it)
		if earlier, ok := first[key]; ok {
			twins[i] = earlier
		} else if key.path == "" {
			first[key] = i
		}
	}
	return twins
}

func copyLink(it item, dest string, faithful bool) (edit.Hash, error) {
	target, err := it.linkTarget()
	if err == nil {
		err = makeLink(target, dest)
	}
	if err == nil && faithful {
		copyLinkOwner(dest, it.info)
	}
	return edit.Sum([]byte(target)), err
}

func copyFile(it item, c content, dest string, faithful bool) (edit.Hash, error) {
	f, err := createFile(dest, privateRW)
	if err != nil {
		return edit.Hash{}, err
	}
	sum, err := c.copyTo(f)
	if err == nil {
		err = adorn(f, it, faithful)
	}
	if closeErr := closeStaged(f); err == nil {
		err = closeErr
	}
	return sum, err
}

func finishDir(it item, dest string, faithful bool) error {
	f, _, err := workspace.OpenReal(dest)
	if err != nil {
		return err
	}
	defer f.Close()
	return adorn(f, it, faithful)
}

// adorn gives the copy f the metadata of the original.
func adorn(f *os.File, it item, faithful bool) error {
	if faithful {
		src, info, err := workspace.OpenReal(it.origin)
		if err != nil {
			return err
		}
		defer src.Close()
		whole := copyMetadata(f, src, info) == nil
		if err := setModTime(f, info.ModTime()); err != nil && !isRefused(err) {
			return err
		}
		if whole {
			return nil
		}
	}
	// A set-id bit on a file would lend the rights of its new owner.
	mode := it.info.Mode()
	if !mode.IsDir() {
		mode = mode.Perm()
	}
	if err := setMode(f, mode); !isRefused(err) {
		return err
	}
	return nil
}

// isRefused reports whether a file system, such as FAT, has no place for metadata.
func isRefused(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
}
