package index

import (
	"cmp"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"fsu/scan/tree"
)

// segmentSize is the size at which half of the signatures in hand are written
// out, which bounds the memory of a build.
const segmentSize = 24 << 20

// errNotWritten stops a survey whose signatures could not be kept.
var errNotWritten = errors.New("a segment could not be written")

// A builder extends a catalog with newly indexed files. Its methods, but for
// finish, are safe for concurrent use.
type builder struct {
	dir          string
	files, bytes atomic.Int64 // indexed so far
	failed       atomic.Bool  // err is set

	mu sync.Mutex
	// all holds the old records and then the new ones, in use or not.
	all        catalog
	drafts     [gramBits]*draftGroup // by the logarithm of their size
	draftBytes int
	err        error
}

func newBuilder(dir string, old *catalog) *builder {
	return &builder{dir: dir, all: catalog{
		segments: slices.Clip(old.segments),
		groups:   slices.Clone(old.groups),
		files:    slices.Clip(old.files),
		blocks:   slices.Clip(old.blocks),
	}}
}

func (b *builder) keep(signature []uint64) (group, member uint32) {
	signature = slices.Clone(signature) // before the lock, since new memory faults
	b.mu.Lock()
	draft := &b.drafts[bits.Len(uint(len(signature)))]
	if *draft == nil {
		*draft = &draftGroup{number: uint32(len(b.all.groups))}
		b.all.groups = append(b.all.groups, groupRecord{})
	}
	group, member = (*draft).number, uint32(len((*draft).signatures))
	(*draft).signatures = append((*draft).signatures, signature)
	var full []*draftGroup
	b.draftBytes += 8 * len(signature)
	if b.draftBytes >= segmentSize {
		full = b.takeDrafts(segmentSize / 2)
	}
	b.mu.Unlock()
	b.write(full)
	return group, member
}

// takeDrafts takes the largest drafts, until at most so many bytes are left. The
// rest go on growing, since a query costs more with each group.
func (b *builder) takeDrafts(left int) (drafts []*draftGroup) {
	for b.draftBytes > left {
		largest := slices.MaxFunc(b.drafts[:], func(x, y *draftGroup) int { return x.size() - y.size() })
		b.drafts[slices.Index(b.drafts[:], largest)] = nil
		b.draftBytes -= largest.size()
		drafts = append(drafts, largest)
	}
	return drafts
}

func (b *builder) write(drafts []*draftGroup) {
	if len(drafts) == 0 {
		return
	}
	record, offsets, err := writeSegment(b.dir, rand.Uint64(), drafts)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.err = cmp.Or(b.err, err)
		b.failed.Store(true)
		return
	}
	for i, d := range drafts {
		b.all.groups[d.number] = groupRecord{
			Offset: offsets[i], Segment: uint32(len(b.all.segments)),
			Rows: uint32(64 * len(d.signatures[0])), Members: uint32(len(d.signatures)),
		}
	}
	b.all.segments = append(b.all.segments, record)
}

func (b *builder) addFile(record fileRecord, blocks []blockRecord, size int64) uint32 {
	b.files.Add(1)
	b.bytes.Add(size)
	b.mu.Lock()
	defer b.mu.Unlock()
	record.FirstBlock, record.Blocks = uint32(len(b.all.blocks)), uint32(len(blocks))
	b.all.blocks = append(b.all.blocks, blocks...)
	b.all.files = append(b.all.files, record)
	return uint32(len(b.all.files) - 1)
}

// finish returns the catalog of just what the tree holds, in the tree's order,
// and renumbers the tree's files to suit.
func (b *builder) finish(t *tree.Tree) (*catalog, error) {
	b.write(b.takeDrafts(0))
	if b.err != nil {
		return nil, b.err
	}
	c := compactor{from: &b.all, to: emptyCatalog(), groups: map[uint32]uint32{}, segments: map[uint32]uint32{}}
	c.to.files, c.to.blocks = slices.Grow(c.to.files, len(b.all.files)), make([]blockRecord, 0, len(b.all.blocks))
	c.files = make([]uint32, len(b.all.files))
	t.Renumber(c.addFile)
	t.Listings(c.addDir)
	return c.to, nil
}

// A compactor copies the records in use from one catalog to another.
type compactor struct {
	from, to *catalog
	// The new numbers, by the old.
	files            []uint32
	groups, segments map[uint32]uint32
}

func (c *compactor) addDir(stamp uint64, listing []tree.Entry) {
	c.to.dirs = append(c.to.dirs, dirRecord{stamp, uint32(len(c.to.entries)), uint32(len(listing))})
	for _, e := range listing {
		entry := entryRecord{NameAt: uint32(len(c.to.names)), File: e.Record, NameLength: uint16(len(e.Name)), Kind: e.Kind}
		c.to.entries, c.to.names = append(c.to.entries, entry), append(c.to.names, e.Name...)
	}
}

// addFile copies a record once, even if hard links of one name share it: each
// signature must have a single owner.
func (c *compactor) addFile(old uint32) uint32 {
	if c.files[old] != 0 {
		return c.files[old]
	}
	c.files[old] = uint32(len(c.to.files))
	record := c.from.files[old]
	blocks := c.from.blocksOf(&record)
	record.FirstBlock = uint32(len(c.to.blocks))
	for _, block := range blocks {
		block.Group = c.addGroup(block.Group)
		c.to.blocks = append(c.to.blocks, block)
	}
	c.to.files = append(c.to.files, record)
	return c.files[old]
}

func (c *compactor) addGroup(old uint32) uint32 {
	if n, ok := c.groups[old]; ok {
		return n
	}
	group := c.from.groups[old]
	if _, ok := c.segments[group.Segment]; !ok {
		c.segments[group.Segment] = uint32(len(c.to.segments))
		c.to.segments = append(c.to.segments, c.from.segments[group.Segment])
	}
	group.Segment = c.segments[group.Segment]
	c.groups[old] = uint32(len(c.to.groups))
	c.to.groups = append(c.to.groups, group)
	return c.groups[old]
}
