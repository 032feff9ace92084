package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"fsu/match"
	"fsu/scan/internal/fsys"
	"fsu/scan/tree"
)

const (
	// maxGrams is how many grams of one literal are tested. That many leave no
	// false candidate to chance.
	maxGrams = 48
	// maxLiterals is the number past which testing them costs more than a scan.
	maxLiterals = 1024
)

// A snapshot is one catalog with its segments mapped. Only filter reads the
// segments, so the catalog may be used after close.
type snapshot struct {
	*catalog
	mapped []segment
	// groupAt holds the byte at which each group starts in a blockSet, and the set's length.
	groupAt []int
	// owners holds the number of the file that each bit of a blockSet belongs to, or 0.
	owners func() []uint32
}

// A blockSet has a bit for each member of each group.
type blockSet []byte

func readCatalog(dir string) (*catalog, error) {
	// Unlike a mapping, a copy cannot be damaged after it has been checked.
	data, err := os.ReadFile(filepath.Join(dir, catalogName))
	if err != nil {
		return nil, err
	}
	return decodeCatalog(data)
}

func openSnapshot(dir string) (*snapshot, error) {
	c, err := readCatalog(dir)
	if err != nil {
		return nil, err
	}
	return mapSegments(dir, c)
}

func mapSegments(dir string, c *catalog) (*snapshot, error) {
	s := &snapshot{catalog: c, groupAt: make([]int, len(c.groups)+1)}
	for i := range c.groups {
		s.groupAt[i+1] = s.groupAt[i] + c.groups[i].rowBytes()
	}
	s.owners = sync.OnceValue(s.findOwners)
	for _, record := range c.segments {
		seg, err := openSegment(dir, record)
		if err != nil {
			s.close()
			return nil, err
		}
		s.mapped = append(s.mapped, seg)
	}
	return s, nil
}

func (s *snapshot) close() {
	for _, seg := range s.mapped {
		seg.close()
	}
	s.mapped = nil
}

func (s *snapshot) place(b *blockRecord) (at int, bit byte) {
	return s.groupAt[b.Group] + int(b.Member/8), 1 << (b.Member % 8)
}

func (s *snapshot) has(set blockSet, b *blockRecord) bool {
	at, bit := s.place(b)
	return set[at]&bit != 0
}

func (s *snapshot) findOwners() []uint32 {
	owners := make([]uint32, 8*s.groupAt[len(s.groups)])
	for i := range s.files {
		for _, b := range s.blocksOf(&s.files[i]) {
			owners[8*s.groupAt[b.Group]+int(b.Member)] = uint32(i)
		}
	}
	return owners
}

// filesIn returns the files that have a block in set.
func (s *snapshot) filesIn(set blockSet) tree.RecordSet {
	owners, files := s.owners(), make(tree.RecordSet, len(s.files)/64+1)
	for at, members := range set {
		for ; members != 0; members &= members - 1 {
			file := owners[8*at+bits.TrailingZeros8(members)]
			files[file/64] |= 1 << (file % 64)
		}
	}
	return files
}

// filter returns the blocks that may hold a match of pattern.
func (s *snapshot) filter(pattern *match.Pattern) (set blockSet, err error) {
	f := blockFilter{snapshot: s, all: bytes.Repeat([]byte{0xff}, s.groupAt[len(s.groups)])}
	if pattern == nil || countLiterals(pattern.Required()) > maxLiterals {
		return f.all, nil
	}
	f.wholeFiles, f.table = pattern.SpansLines(), gramTables.Get().(*gramTable)
	defer gramTables.Put(f.table)
	if fsys.Guard(func() { set = f.meeting(pattern.Required(), f.all) }) != nil || f.damaged {
		return nil, errDamaged
	}
	return set, nil
}

var gramTables = sync.Pool{New: func() any { return new(gramTable) }}

func countLiterals(need *match.Need) int {
	count := min(len(need.Text), 1)
	for _, part := range need.Parts {
		count += countLiterals(part)
	}
	return count
}

type blockFilter struct {
	*snapshot
	all blockSet
	// wholeFiles is for a pattern whose literals may lie in different blocks of a file.
	wholeFiles bool
	damaged    bool
	table      *gramTable
	grams      []gram
}

// meeting returns the blocks in within that may meet need. It changes no set.
func (f *blockFilter) meeting(need *match.Need, within blockSet) blockSet {
	switch need.Op {
	case match.NeedNothing:
	case match.NeedAll:
		for _, part := range need.Parts {
			within = f.meeting(part, within)
		}
	case match.NeedAny:
		union := make(blockSet, len(within))
		for _, part := range need.Parts {
			for i, b := range f.meeting(part, within) {
				union[i] |= b
			}
		}
		return union
	case match.NeedText:
		lines := bytes.Split(need.Text, []byte("\n"))
		for i, line := range lines {
			words := wholeWords(line, need.BreakBefore || i > 0, need.BreakAfter || i < len(lines)-1)
			f.grams = appendKeys(f.grams[:0], words, !need.FoldASCII)
			f.grams = f.table.gramsOf(f.grams, line, !need.FoldASCII)
			within = f.holding(f.grams, within)
			if f.wholeFiles {
				f.spread(within)
			}
		}
	}
	return within
}

// holding returns the blocks in within that have the grams.
func (f *blockFilter) holding(grams []gram, within blockSet) blockSet {
	set := slices.Clone(within)
	for i := range f.groups {
		g, members := &f.groups[i], set[f.groupAt[i]:f.groupAt[i+1]]
		left := intersect(members, members)
		for n := 0; left && n < min(len(grams), maxGrams); n++ {
			row := f.mapped[g.Segment].read(int(g.Offset)+int(grams[n]&(g.Rows-1))*len(members), len(members))
			if row == nil {
				f.damaged = true
				return set
			}
			left = intersect(members, row)
		}
	}
	return set
}

// intersect clears the bits of set that row lacks, and reports whether any is left.
func intersect(set, row []byte) bool {
	var left uint64
	for ; len(set) >= 8 && len(row) >= 8; set, row = set[8:], row[8:] {
		both := binary.LittleEndian.Uint64(set) & binary.LittleEndian.Uint64(row)
		binary.LittleEndian.PutUint64(set, both)
		left |= both
	}
	for i := range set {
		set[i] &= row[i]
		left |= uint64(set[i])
	}
	return left != 0
}

// spread adds to set all the blocks of each file that has one in it.
func (f *blockFilter) spread(set blockSet) {
	for i, files := range f.filesIn(set) {
		for ; files != 0; files &= files - 1 {
			for _, b := range f.blocksOf(&f.files[64*i+bits.TrailingZeros64(files)]) {
				at, bit := f.place(&b)
				set[at] |= bit
			}
		}
	}
}
