package overlay

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/parallel"
	"fsu/internal/sys"
)

// CopyTo copies t to dest and returns the paths that have yet to be synced. A
// faithful copy also keeps times and hard links and, as far as this user and
// the file system allow, owners and attributes.
func (t *Tree) CopyTo(ctx context.Context, dest string, faithful bool) (unsynced []string, err error) {
	t.Sort()
	levels := t.dirsByDepth()
	eachDir := func(do func(m *Member, path string) error) {
		for _, level := range levels {
			if err == nil {
				err = parallel.For(ctx, len(level), disk.Workers(), func(i int) error { return level[i].wrapError(do(level[i], filepath.Join(dest, level[i].Rel))) })
			}
		}
	}
	eachDir(func(_ *Member, path string) error { return sys.MakeDir(path, disk.PrivateDir) })
	if err == nil {
		err = t.copyFiles(ctx, dest, faithful)
	}
	// Directories get their modes last and deepest first, as these may forbid writing.
	slices.Reverse(levels)
	eachDir(func(m *Member, path string) error { return finishDir(m.Item, path, faithful) })
	if err != nil {
		return nil, err
	}
	t.Items[0].Digest, t.Copied = t.combine(), true
	if synced, err := sys.SyncVolume(dest, len(t.Items), t.Size); synced || err != nil {
		return nil, err
	}
	for _, m := range t.Items {
		if !m.IsLink() {
			unsynced = append(unsynced, filepath.Join(dest, m.Rel))
		}
	}
	return unsynced, nil
}

// dirsByDepth groups the directories of a sorted tree, the top first. Those of
// one group can be made in any order.
func (t *Tree) dirsByDepth() (levels [][]*Member) {
	for i := range t.Items {
		if m := &t.Items[i]; m.Info.IsDir() {
			depth := min(1, len(m.Rel)) + strings.Count(m.Rel, disk.Separator)
			if depth == len(levels) {
				levels = append(levels, nil)
			}
			levels[depth] = append(levels[depth], m)
		}
	}
	return levels
}

// copyFiles copies all but the directories, and notes the digests.
func (t *Tree) copyFiles(ctx context.Context, dest string, faithful bool) error {
	var linkedTo map[*Member]*Member
	if faithful {
		linkedTo = t.laterLinks()
	}
	err := t.Each(ctx, func(c *sys.Cursor, m *Member) (err error) {
		switch {
		case m.IsLink():
			m.Digest, err = copyLink(m.Item, filepath.Join(dest, m.Rel), faithful)
		case m.IsFile() && linkedTo[m] == nil:
			m.Digest, err = copyFile(c, m.Item, filepath.Join(dest, m.Rel), faithful)
		}
		return err
	})
	for m, first := range linkedTo {
		m.Digest = first.Digest
		if err == nil && sys.HardLink(filepath.Join(dest, first.Rel), filepath.Join(dest, m.Rel)) != nil {
			m.Digest, err = copyFile(sys.ByPath, m.Item, filepath.Join(dest, m.Rel), faithful)
			err = m.wrapError(err)
		}
	}
	return err
}

// laterLinks maps each file that is a hard link to an earlier one to that one.
func (t *Tree) laterLinks() map[*Member]*Member {
	first, linkedTo := map[FileKey]*Member{}, map[*Member]*Member{}
	for i := range t.Items {
		m := &t.Items[i]
		if !m.IsFile() {
			continue
		}
		if key := KeyOf(m.Item); first[key] != nil {
			linkedTo[m] = first[key]
		} else if key.Path == "" {
			first[key] = m
		}
	}
	return linkedTo
}

func copyLink(it Item, dest string, faithful bool) (edit.Hash, error) {
	target, err := it.linkTarget()
	if err == nil {
		err = sys.MakeLink(target, dest)
	}
	if err == nil && faithful {
		sys.CopyLinkOwner(dest, it.Origin)
	}
	return edit.Sum([]byte(target)), err
}

func copyFile(c *sys.Cursor, it Item, dest string, faithful bool) (edit.Hash, error) {
	f, err := c.Create(dest, disk.PrivateRW)
	if err != nil {
		return edit.Hash{}, err
	}
	sum, err := it.Content().CopyTo(f)
	if err == nil {
		err = applyMetadata(f, it, faithful)
	}
	if closeErr := sys.CloseNew(f); err == nil {
		err = closeErr
	}
	return sum, err
}

func finishDir(it Item, dest string, faithful bool) error {
	f, _, err := sys.OpenReal(dest)
	if err != nil {
		return err
	}
	defer f.Close()
	return applyMetadata(f, it, faithful)
}

// applyMetadata gives the copy f the metadata of the original.
func applyMetadata(f *os.File, it Item, faithful bool) error {
	if faithful {
		src, info, err := sys.OpenReal(it.Origin)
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
	mode := it.Info.Mode()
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
