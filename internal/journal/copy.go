package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"fsu/edit"
	"fsu/internal/parallel"
	"fsu/internal/sys"
)

// copyTo copies t to dest and returns the paths that have yet to be synced. A
// faithful copy also keeps times and hard links and, as far as this user and
// the file system allow, owners and attributes.
func (t *tree) copyTo(ctx context.Context, dest string, faithful bool) (unsynced []string, err error) {
	t.sort()
	levels := t.dirsByDepth()
	eachDir := func(do func(m *member, path string) error) {
		for _, level := range levels {
			if err == nil {
				err = parallel.For(ctx, len(level), cpuWorkers(), func(i int) error { return level[i].blame(do(level[i], join(dest, level[i].rel))) })
			}
		}
	}
	eachDir(func(_ *member, path string) error { return sys.MakeDir(path, privateDir) })
	if err == nil {
		err = t.copyFiles(ctx, dest, faithful)
	}
	// Directories get their modes last and deepest first, as these may forbid writing.
	slices.Reverse(levels)
	eachDir(func(m *member, path string) error { return finishDir(m.item, path, faithful) })
	if err != nil {
		return nil, err
	}
	t.items[0].digest, t.copied = t.combine(), true
	if synced, err := sys.SyncVolume(dest, len(t.items), t.size); synced || err != nil {
		return nil, err
	}
	for _, m := range t.items {
		if !m.isLink() {
			unsynced = append(unsynced, join(dest, m.rel))
		}
	}
	return unsynced, nil
}

// dirsByDepth groups the directories of a sorted tree, the top first. Those of
// one group can be made in any order.
func (t *tree) dirsByDepth() (levels [][]*member) {
	for i := range t.items {
		if m := &t.items[i]; m.info.IsDir() {
			depth := min(1, len(m.rel)) + strings.Count(m.rel, separator)
			if depth == len(levels) {
				levels = append(levels, nil)
			}
			levels[depth] = append(levels[depth], m)
		}
	}
	return levels
}

// copyFiles copies all but the directories, and notes the digests.
func (t *tree) copyFiles(ctx context.Context, dest string, faithful bool) error {
	var twins map[*member]*member
	if faithful {
		twins = t.twins()
	}
	err := t.each(ctx, func(c *sys.Cursor, m *member) (err error) {
		switch {
		case m.isLink():
			m.digest, err = copyLink(m.item, join(dest, m.rel), faithful)
		case m.isFile() && twins[m] == nil:
			m.digest, err = copyFile(c, m.item, join(dest, m.rel), faithful)
		}
		return err
	})
	for m, first := range twins {
		if m.digest = first.digest; err == nil && sys.HardLink(join(dest, first.rel), join(dest, m.rel)) != nil {
			m.digest, err = copyFile(sys.ByPath, m.item, join(dest, m.rel), faithful)
			err = m.blame(err)
		}
	}
	return err
}

// twins maps each file that is a hard link to an earlier one to that one.
func (t *tree) twins() map[*member]*member {
	first, twins := map[fileKey]*member{}, map[*member]*member{}
	for i := range t.items {
		m := &t.items[i]
		if !m.isFile() {
			continue
		}
		if key := keyOf(m.item); first[key] != nil {
			twins[m] = first[key]
		} else if key.path == "" {
			first[key] = m
		}
	}
	return twins
}

func copyLink(it item, dest string, faithful bool) (edit.Hash, error) {
	target, err := it.linkTarget()
	if err == nil {
		err = sys.MakeLink(target, dest)
	}
	if err == nil && faithful {
		sys.CopyLinkOwner(dest, it.origin)
	}
	return edit.Sum([]byte(target)), err
}

func copyFile(c *sys.Cursor, it item, dest string, faithful bool) (edit.Hash, error) {
	f, err := c.Create(dest, privateRW)
	if err != nil {
		return edit.Hash{}, err
	}
	sum, err := it.content().copyTo(f)
	if err == nil {
		err = adorn(f, it, faithful)
	}
	if closeErr := sys.CloseNew(f); err == nil {
		err = closeErr
	}
	return sum, err
}

func finishDir(it item, dest string, faithful bool) error {
	f, _, err := sys.OpenReal(dest)
	if err != nil {
		return err
	}
	defer f.Close()
	return adorn(f, it, faithful)
}

// adorn gives the copy f the metadata of the original.
func adorn(f *os.File, it item, faithful bool) error {
	if faithful {
		src, info, err := sys.OpenReal(it.origin)
		if err != nil {
			return err
		}
		defer src.Close()
		whole := sys.CopyMetadata(f, src, info) == nil
		if err := sys.SetModTime(f, info.ModTime()); err != nil && !isRefused(err) {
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
	if err := sys.SetMode(f, mode); !isRefused(err) {
		return err
	}
	return nil
}

// isRefused reports whether a file system, such as FAT, has no place for metadata.
func isRefused(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
}
