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
	"time"

	"fsu/internal/parallel"
	"fsu/scan/ignore"
	"fsu/scan/tree"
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
func (c *Cache) Build(ctx context.Context, t Tree, progress func(Stats)) (Stats, error) {
	cfg, err := t.config()
	if err != nil {
		return Stats{}, err
	}
	u := update{ctx: ctx, cache: c, config: cfg, progress: progress}
	if err := u.run(); err != nil {
		return Stats{}, fmt.Errorf("indexing %s: %w", t.Dir, err)
	}
	u.snapshot.close()
	return u.stats, nil
}

func (t Tree) config() (tree.Config, error) {
	dir, err := realPath(t.Dir)
	return tree.Config{Dir: dir, Rules: t.Rules, Deny: t.Deny}, err
}

// An update brings one index up to date.
type update struct {
	ctx      context.Context
	cache    *Cache
	config   tree.Config
	progress func(Stats) // or nil
	// pause, if set, is called between steps, and may block.
	pause func()
	// suspects are the stamps of files that may have changed and kept them.
	suspects []uint64
	// trustsSegments spares reading the whole index to look for damage.
	trustsSegments bool

	builder *builder

	// The results. The tree may be set after an error too.
	tree     *tree.Tree
	snapshot *snapshot
	stats    Stats
}

func (u *update) run() error {
	if info, err := os.Stat(u.config.Dir); err != nil || !info.IsDir() {
		return cmp.Or(err, errors.New("it is not a directory"))
	}
	unlock, err := u.cache.lock(u.ctx, u.config.Dir)
	if err != nil {
		return err
	}
	defer unlock()

	dir := u.cache.dirFor(u.config.Dir)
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

func (u *update) build(dir string, old *catalog) (_ *catalog, err error) {
	u.builder = newBuilder(dir, old)
	stop := u.reportProgress()
	u.tree, err = tree.Survey(u.ctx, u.config, old, u)
	stop()
	if err != nil {
		return nil, err
	}
	u.stats = u.builder.stats()
	return u.builder.finish(u.tree)
}

// Proceed implements tree.Indexer, as does NewWorker.
func (u *update) Proceed() error {
	if u.pause != nil {
		u.pause()
	}
	if u.builder != nil && u.builder.failed.Load() {
		return errNotWritten
	}
	return u.ctx.Err()
}

func (u *update) NewWorker() func(tree.File) uint32 {
	s := &signer{keep: u.builder.keep}
	return func(f tree.File) uint32 {
		record, blocks, err := s.sign(f, u.Proceed)
		if err != nil {
			return 0
		}
		record.Stamp = f.Stamp()
		if record.Stamp == 0 {
			return 0
		}
		return u.builder.addFile(record, blocks, f.Size())
	}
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
				u.progress(u.builder.stats())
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
	_ = parallel.For(context.Background(), len(c.segments), runtime.GOMAXPROCS(0), func(i int) error {
		if !retired[i] && !u.trustsSegments {
			retired[i] = u.Proceed() == nil && !segmentIsSound(dir, c.segments[i])
		}
		return nil
	})
	for i := range c.files {
		for _, b := range c.blocksOf(&c.files[i]) {
			if retired[c.groups[b.Group].Segment] {
				c.Forget(uint32(i))
			}
		}
	}
	c.forgetAll(u.suspects)
	return c
}

func (c *catalog) forgetAll(stamps []uint64) {
	slices.Sort(stamps)
	for n := range c.files {
		if _, found := slices.BinarySearch(stamps, c.files[n].Stamp); found {
			c.Forget(uint32(n))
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
