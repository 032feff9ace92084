package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// A Tree is a directory to index. Its rules say only what is worth indexing: a
// search that covers more scans the rest.
type Tree struct {
	Dir   string
	Rules ignore.Config
	// Deny is as in walk.Scope. What it leaves out is never read.
	Deny func(rel string, isDir bool) bool
}

// Stats describe a build.
type Stats struct {
	// Read counts the files that were new or changed, and ReadBytes their size.
	Read, ReadBytes int64
	// Files counts all in the index, and Size its bytes on disk. They are set at the end.
	Files, Size int64
}

// progressInterval is slow enough to read, and fast enough to look alive.
const progressInterval = 100 * time.Millisecond

// Build makes or refreshes the index of a tree, and reads only the files that
// have changed. It waits for any other process that is building it. progress,
// if set, is called now and then from another goroutine.
func (c *Cache) Build(ctx context.Context, tree Tree, progress func(Stats)) (Stats, error) {
	u := update{cache: c, tree: tree, survey: survey{ctx: ctx}, progress: progress}
	var err error
	if u.tree.Dir, err = realPath(tree.Dir); err != nil {
		return Stats{}, err
	}
	if err := u.run(); err != nil {
		return Stats{}, fmt.Errorf("indexing %s: %w", tree.Dir, err)
	}
	u.snapshot.close()
	return u.stats, nil
}

// An update brings one index up to date.
type update struct {
	cache    *Cache
	tree     Tree // with its real path
	survey   survey
	progress func(Stats)
	// suspects are the stamps of files that may have changed without them.
	suspects []stamp
	// trustsSegments spares reading the whole index to look for damage.
	trustsSegments bool

	// The results.
	walker   *walk.Walker
	root     *dirNode
	snapshot *snapshot
	stats    Stats
}

func (u *update) run() (err error) {
	if u.walker, err = walk.New(&walk.Scope{Rules: u.tree.Rules, Deny: u.tree.Deny}); err != nil {
		return err
	}
	if info, err := os.Stat(u.tree.Dir); err != nil || !info.IsDir() {
		return cmp.Or(err, errors.New("it is not a directory"))
	}
	unlock, err := u.cache.lock(u.survey.ctx, u.tree.Dir)
	if err != nil {
		return err
	}
	defer unlock()

	dir := u.cache.dirFor(u.tree.Dir)
	old := u.reusable(dir)
	c, err := u.build(dir, old)
	if err == nil {
		err = u.store(dir, c, old)
	}
	if err != nil {
		dropUnused(dir, old)
		return err
	}
	dropUnused(dir, c)
	u.cache.prune()
	u.snapshot, err = mapSegments(dir, c)
	return err
}

func (u *update) build(dir string, old *catalog) (*catalog, error) {
	s := &u.survey
	s.known, s.builder = old, newBuilder(dir, old)
	s.rootPrefix, s.workers = dirPrefix(u.tree.Dir), runtime.GOMAXPROCS(0)
	s.began, s.stamper = time.Now(), stamperFor(u.tree.Dir)
	var problem error
	root := u.walker.Open(walk.Root{Path: u.tree.Dir}, func(err error) { problem = err })
	if root == nil {
		return nil, problem
	}
	root.Prefix = ""
	u.root = &dirNode{}
	stop := u.reportProgress()
	s.run(u.root, root)
	stop()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	u.stats = s.builder.stats()
	return s.builder.finish(u.root)
}

func (b *builder) stats() Stats { return Stats{Read: b.files.Load(), ReadBytes: b.bytes.Load()} }

func (u *update) reportProgress() (stop func()) {
	if u.progress == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-tick:
				u.progress(u.survey.builder.stats())
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// store replaces the catalog on disk, unless it is the same.
func (u *update) store(dir string, c, old *catalog) error {
	parts := c.encode()
	u.stats.Files = int64(len(c.files) - 1)
	for _, part := range parts {
		u.stats.Size += int64(len(part))
	}
	for _, s := range c.segments {
		u.stats.Size += s.fileSize()
	}
	if c.checksum == old.checksum {
		return nil
	}
	f, err := os.CreateTemp(dir, catalogName)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err == nil {
			_, err = f.Write(part)
		}
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return replaceFile(f.Name(), filepath.Join(dir, catalogName))
}

// readerPatience is how long a build waits for searches to read the old catalog.
const readerPatience = 5 * time.Second

// replaceFile is os.Rename, which Windows refuses while anyone has the target open.
func replaceFile(from, to string) error {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := os.Rename(from, to); err == nil || runtime.GOOS != "windows" || time.Since(start) > readerPatience {
			return err
		}
	}
}

// reusable returns the catalog in dir, with the files forgotten that are to be read again.
func (u *update) reusable(dir string) *catalog {
	c, err := readCatalog(dir)
	if err != nil {
		return emptyCatalog()
	}
	retired := worthMerging(c)
	var checks sync.WaitGroup
	for i, s := range c.segments {
		if !retired[i] && !u.trustsSegments {
			checks.Go(func() { retired[i] = u.survey.proceed() == nil && !segmentIsSound(dir, s) })
		}
	}
	checks.Wait()
	for i := range c.files {
		for _, b := range c.blocksOf(&c.files[i]) {
			if retired[c.groups[b.Group].Segment] {
				c.files[i].forget()
			}
		}
	}
	c.forgetAll(u.suspects)
	return c
}

func (c *catalog) forgetAll(stamps []stamp) {
	slices.Sort(stamps)
	for n := range c.files {
		if _, found := slices.BinarySearch(stamps, c.files[n].Stamp); found {
			c.files[n].forget()
		}
	}
}

// tierWidth is how many small segments of about one size may gather.
const tierWidth = 4

// worthMerging marks the segments that are mostly out of use, or small and one
// of many. Their files are indexed again, into one segment; since tiers grow
// fourfold, a file is read again only a few times.
func worthMerging(c *catalog) []bool {
	used := make([]int64, len(c.segments))
	for _, b := range c.blocks {
		used[c.groups[b.Group].Segment] += int64(c.groups[b.Group].Rows / 8)
	}
	stored := make([]int64, len(c.segments))
	for _, g := range c.groups {
		stored[g.Segment] += int64(g.Rows/8) * int64(g.Members)
	}
	tier := func(segment int) int { return bits.Len64(uint64(used[segment])>>16) / 2 }
	inTier := map[int]int{}
	for i := range c.segments {
		inTier[tier(i)]++
	}
	merge := make([]bool, len(c.segments))
	for i := range merge {
		merge[i] = 2*used[i] < stored[i] || used[i] < segmentSize/4 && inTier[tier(i)] > tierWidth
	}
	return merge
}
