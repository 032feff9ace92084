package index

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"fsu/scan/tree"
)

// The catalog file is a header followed by the tables of a catalog, in the
// order of its fields and as they lie in memory. The format number is written
// in the machine's byte order, so an index from another kind of machine is foreign.
// Change it with the layout, the grams or the stamps.
const catalogFormat = 0x66737569_00000005

var errDamaged = errors.New("the index is damaged, or was made by another version")

type catalogHeader struct {
	Checksum uint64 // of all that follows it
	Format   uint64
	Lengths  [catalogTables]uint64
}

const catalogTables = 7

type catalog struct {
	segments []segmentRecord
	groups   []groupRecord
	files    []fileRecord // number 0 is no file
	blocks   []blockRecord
	dirs     []dirRecord
	entries  []entryRecord
	names    []byte

	checksum uint64
	// The tables of stamps are made when first needed; most searches need no fileByStamp.
	fileByStamp, dirByStamp stampTable
}

type segmentRecord struct {
	ID   uint64
	Size int64 // of its rows, a multiple of pageSize
}

// A groupRecord places the signatures of one size in a segment. There is a row
// for each bit of a signature, and a bit in each row for each member.
type groupRecord struct {
	Offset        int64
	Segment       uint32
	Rows, Members uint32
	_             uint32
}

func (g *groupRecord) rowBytes() int { return int(g.Members+7) / 8 }

type fileRecord struct {
	Stamp uint64
	// Length is that of the text or, in a binaryFile, the offset of the first NUL.
	Length             int64
	FirstBlock, Blocks uint32
	State              fileState
	_                  uint32
}

type fileState uint32

const (
	forgotten   fileState = iota // not to be trusted, and to be indexed again
	plainText                    // blocks are at their offsets in the file
	markedText                   // they follow a UTF-8 byte order mark
	decodedText                  // they are in its decoded form
	binaryFile
	opaque // always scanned
)

// state is atomic because a record can be forgotten while searches read it.
func (f *fileRecord) state() fileState { return fileState(atomic.LoadUint32((*uint32)(&f.State))) }

type blockRecord struct {
	Offset, LineEnds int64 // of the text before it
	Group, Member    uint32
}

type dirRecord struct {
	Stamp               uint64
	FirstEntry, Entries uint32
}

type entryRecord struct {
	NameAt, File uint32
	NameLength   uint16
	Kind         uint8
	_            [5]byte
}

func emptyCatalog() *catalog { return &catalog{files: make([]fileRecord, 1)} }

func asBytes[T any](table []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), len(table)*int(unsafe.Sizeof(table[0])))
}

// asTable returns a table over data, which is aligned because every table
// before the last has records of a multiple of eight bytes.
func asTable[T any](data []byte) (table []T) {
	n := len(data) / int(unsafe.Sizeof(table[0]))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
}

// encode returns the parts of the catalog's file, and sets its checksum.
func (c *catalog) encode() [][]byte {
	header := []catalogHeader{{Format: catalogFormat}}
	parts := [][]byte{
		asBytes(header), asBytes(c.segments), asBytes(c.groups), asBytes(c.files),
		asBytes(c.blocks), asBytes(c.dirs), asBytes(c.entries), c.names,
	}
	for i, table := range parts[1:] {
		header[0].Lengths[i] = uint64(len(table))
	}
	sum := xxhash.New()
	for _, part := range append([][]byte{parts[0][8:]}, parts[1:]...) {
		_, _ = sum.Write(part)
	}
	c.checksum = sum.Sum64()
	header[0].Checksum = c.checksum
	return parts
}

func decodeCatalog(data []byte) (*catalog, error) {
	headers := asTable[catalogHeader](data)
	if len(headers) == 0 || headers[0].Format != catalogFormat || headers[0].Checksum != xxhash.Sum64(data[8:]) {
		return nil, errDamaged
	}
	header := headers[0]
	data = data[unsafe.Sizeof(header):]
	var tables [catalogTables][]byte
	for i, length := range header.Lengths {
		tables[i], data = data[:length:length], data[length:]
	}
	return &catalog{
		segments: asTable[segmentRecord](tables[0]),
		groups:   asTable[groupRecord](tables[1]),
		files:    asTable[fileRecord](tables[2]),
		blocks:   asTable[blockRecord](tables[3]),
		dirs:     asTable[dirRecord](tables[4]),
		entries:  asTable[entryRecord](tables[5]),
		names:    tables[6],
		checksum: header.Checksum,
	}, nil
}

func (c *catalog) blocksOf(f *fileRecord) []blockRecord {
	return c.blocks[f.FirstBlock : f.FirstBlock+f.Blocks]
}

// Find implements tree.Catalog, as do the next three methods.
func (c *catalog) Find(stamp uint64) uint32 {
	n, ok := c.fileByStamp.find(stamp, len(c.files), func(i int) uint64 { return c.files[i].Stamp })
	if !ok || c.files[n].state() == forgotten {
		return 0
	}
	return n
}

var contents = [...]tree.Content{
	plainText: tree.Text, markedText: tree.Text, decodedText: tree.Text, binaryFile: tree.Binary, opaque: tree.Unknown,
}

func (c *catalog) Record(number uint32) tree.Record {
	f := &c.files[number]
	return tree.Record{Stamp: f.Stamp, Length: f.Length, Content: contents[f.state()]}
}

func (c *catalog) Forget(number uint32) {
	atomic.StoreUint32((*uint32)(&c.files[number].State), uint32(forgotten))
}

func (c *catalog) Listing(stamp uint64) iter.Seq[tree.Entry] {
	n, ok := c.dirByStamp.find(stamp, len(c.dirs), func(i int) uint64 { return c.dirs[i].Stamp })
	if !ok {
		return nil
	}
	return func(yield func(tree.Entry) bool) {
		for _, e := range c.entries[c.dirs[n].FirstEntry:][:c.dirs[n].Entries] {
			if !yield(tree.Entry{Name: unsafe.String(&c.names[e.NameAt], e.NameLength), Record: e.File, Kind: e.Kind}) {
				return
			}
		}
	}
}

// A stampTable finds records by their stamps.
type stampTable struct {
	once    sync.Once
	numbers map[uint64]uint32
}

func (t *stampTable) find(stamp uint64, count int, stampAt func(int) uint64) (uint32, bool) {
	t.once.Do(func() {
		t.numbers = make(map[uint64]uint32, count)
		for n := range count {
			t.numbers[stampAt(n)] = uint32(n)
		}
	})
	n, found := t.numbers[stamp]
	return n, found && stamp != 0
}
