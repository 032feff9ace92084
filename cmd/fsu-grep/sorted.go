package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"fsu/internal/parallel"
	"fsu/scan"
	"fsu/scan/walk"
)

// byRank is the key that sorts files by their likeliest definition.
const byRank = "rank"

// searchSorted lists the files that will be reported, sorts them by key, and
// then reports them in that order.
func (j *job) searchSorted(ctx context.Context, sink scan.Sink, key string) (scan.Summary, error) {
	req := j.Request
	list := &lister{Sink: sink}
	sum, err := j.indexes.Search(ctx, listing(req, key), list)
	if err == nil {
		err = sortFiles(list.files, key, j.settings.Reverse)
	}
	if err != nil || len(list.files) == 0 {
		return sum, err
	}
	if req.Pattern == nil {
		return sum, replay(list.files, sink)
	}
	req.Scope.Roots = make([]walk.Root, len(list.files))
	for i, f := range list.files {
		req.Scope.Roots[i] = walk.Root{Path: f.path, Listed: !f.named}
		if f.named && f.path == stdinLabel {
			req.Scope.Roots[i].Stream = os.Stdin
		}
	}
	again, err := j.indexes.Search(ctx, req, sink)
	sum.Bytes += again.Bytes - list.bytes
	sum.UnknownLanguage += again.UnknownLanguage
	return sum, err
}

// listing returns the search that finds the files to sort. Where it can, it
// keeps only those that match, since a walk reads files much faster than a list
// of paths does. Reading them first would change their times of access.
func listing(req scan.Request, key string) scan.Request {
	if key == "accessed" || req.EveryFile || req.Convert != nil || slices.ContainsFunc(req.Scope.Roots, readsOnce) {
		req.Pattern = nil
	}
	req.Detail, req.Matches, req.Replace, req.Rewrite = scan.Presence, false, nil, nil
	return req
}

func readsOnce(root walk.Root) bool {
	info, err := os.Stat(root.Path)
	return root.Stream != nil || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func replay(files []*sortedFile, sink scan.Sink) error {
	file := scan.File{BinaryAt: -1}
	for _, f := range files {
		file.Path, file.Named = f.path, f.named
		if err := sink.File(&file); errors.Is(err, scan.ErrStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// A lister keeps the files of a listing, and passes on its problems.
type lister struct {
	scan.Sink
	files []*sortedFile
	bytes int64 // searched in those files
}

func (l *lister) File(f *scan.File) error {
	file := &sortedFile{path: strings.Clone(f.Path), named: f.Named, rank: math.MaxInt, place: len(l.files)}
	for _, d := range f.Definitions {
		file.rank = min(file.rank, d.Rank)
	}
	l.files = append(l.files, file)
	l.bytes += f.Bytes
	return nil
}

type sortedFile struct {
	path  string
	named bool
	rank  int // of its likeliest definition
	// The keys, in order of weight. The place in the listing settles ties.
	number  int64 // a time, or the rank
	pathKey string
	place   int
}

func sortFiles(files []*sortedFile, key string, reverse bool) error {
	err := parallel.For(context.Background(), len(files), runtime.GOMAXPROCS(0), func(i int) error { return files[i].setKey(key) })
	slices.SortFunc(files, func(a, b *sortedFile) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.pathKey, b.pathKey))
		if reverse {
			order = -order
		}
		return cmp.Or(order, a.place-b.place)
	})
	return err
}

// times are a file's time stamps. One that is not kept is zero.
type times struct{ modified, accessed, created time.Time }

func (f *sortedFile) setKey(key string) error {
	if key == "path" {
		// With the lowest byte between them, paths compare name by name.
		f.pathKey = strings.ReplaceAll(filepath.ToSlash(f.path), "/", "\x00")
		return nil
	}
	if key == byRank {
		f.number = int64(f.rank)
		return nil
	}
	t, err := fileTimes(f.path)
	switch {
	case err != nil:
		f.number = math.MaxInt64 // what has no time, such as standard input, goes last
	case key == "modified":
		f.number = t.modified.UnixNano()
	case key == "accessed":
		f.number = t.accessed.UnixNano()
	case t.created.IsZero():
		return fmt.Errorf("cannot sort by creation time: the file system of %s does not record it", f.path)
	default:
		f.number = t.created.UnixNano()
	}
	return nil
}
