package journal

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/charlievieth/fastwalk"
)

// listTree returns what lies below top but for names that start with hide, a
// directory at a time. It goes by path, so each must be used with links
// forbidden. A treeError from it holds a whole path.
func listTree(ctx context.Context, top, hide string) ([]string, error) {
	var mu sync.Mutex
	byDir, total := map[string][]string{}, 0
	config := fastwalk.Config{NumWorkers: cpuWorkers()}
	err := fastwalk.Walk(&config, top, func(path string, d fs.DirEntry, err error) error {
		switch _, ours := errors.AsType[*treeError](err); {
		case ours:
			return err
		case err != nil:
			return &treeError{path, err}
		case ctx.Err() != nil:
			return &treeError{top, ctx.Err()}
		case path == top:
			return nil
		case hidden(d.Name(), hide) && d.IsDir():
			return fs.SkipDir
		case hidden(d.Name(), hide):
			return nil
		}
		dir, _ := filepath.Split(path)
		mu.Lock()
		defer mu.Unlock()
		byDir[dir], total = append(byDir[dir], path), total+1
		return nil
	})
	all := make([]string, 0, total)
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		all = append(all, byDir[dir]...)
	}
	return all, err
}

const separator = string(filepath.Separator)

// join is [filepath.Join] without the cost of cleaning what is clean.
func join(dir, rel string) string {
	if dir == "" || rel == "" || os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + rel
	}
	return dir + separator + rel
}

// parent is [filepath.Dir] for a path that is clean.
func parent(path string) string {
	if i := strings.LastIndexByte(path, filepath.Separator); i > len(filepath.VolumeName(path)) {
		return path[:i]
	}
	return filepath.Dir(path)
}
