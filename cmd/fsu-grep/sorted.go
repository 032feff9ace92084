package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/scan"
	"fsu/scan/walk"
)

// times are a file's time stamps. One that is not kept is zero.
type times struct{ modified, accessed, created time.Time }

// searchSorted lists the files of req, sorts them by key, and searches them in
// that order.
func searchSorted(ctx context.Context, req scan.Request, sink scan.Sink, key string, reverse bool) (scan.Summary, error) {
	list := &lister{Sink: sink}
	listed, err := scan.Search(ctx, scan.Request{Scope: req.Scope, Workers: req.Workers}, list)
	if err != nil || len(list.files) == 0 {
		return listed, err
	}
	compare := func(a, b sortedFile) int { return strings.Compare(a.pathKey, b.pathKey) }
	if key != "path" {
		compare = compareTimes
	}
	for i := range list.files {
		if err := list.files[i].setKey(key); err != nil {
			return listed, err
		}
	}
	slices.SortStableFunc(list.files, func(a, b sortedFile) int {
		if reverse {
			a, b = b, a
		}
		return compare(a, b)
	})
	req.Scope.Roots = make([]walk.Root, len(list.files))
	for i, f := range list.files {
		req.Scope.Roots[i] = f.root
	}
	sum, err := scan.Search(ctx, req, sink)
	sum.Ignored = listed.Ignored
	return sum, err
}

type sortedFile struct {
	root    walk.Root
	pathKey string
	time    time.Time
}

func (f *sortedFile) setKey(key string) error {
	if key == "path" {
		// With the lowest byte between them, paths compare name by name.
		f.pathKey = strings.ReplaceAll(filepath.ToSlash(f.root.Path), "/", "\x00")
		return nil
	}
	t, err := fileTimes(f.root.Path)
	switch {
	case key == "modified":
		f.time = t.modified
	case key == "accessed":
		f.time = t.accessed
	case err == nil && t.created.IsZero():
		return fmt.Errorf("cannot sort by creation time: the file system of %s does not record it", f.root.Path)
	default:
		f.time = t.created
	}
	return nil
}

// compareTimes puts last the files that have no time, such as standard input.
func compareTimes(a, b sortedFile) int {
	if a.time.IsZero() || b.time.IsZero() {
		return b.time.Compare(a.time)
	}
	return a.time.Compare(b.time)
}

// A lister keeps the files of a listing, and passes on its problems.
type lister struct {
	scan.Sink
	files []sortedFile
}

func (l *lister) File(f *scan.File) error {
	root := walk.Root{Path: strings.Clone(f.Path), Listed: !f.Named}
	if f.Named && f.Path == stdinLabel {
		root.Stream = os.Stdin
	}
	l.files = append(l.files, sortedFile{root: root})
	return nil
}
