package index

import (
	"math/bits"
	"os"
	"path/filepath"
	"sync"

	"fsu/scan/tree"
)

// A snapshot is one catalog with its segments mapped. Only filter reads the
// segments, so the catalog may be used after close.
type snapshot struct {
	*catalog
	mapped []segment
	// groupAt holds the word at which each group starts in a blockSet, and the set's length.
	groupAt []int
	// owners holds the number of the file that each bit of a blockSet belongs to, or 0.
	owners func() []uint32
}

// A blockSet has a bit for each member of each group.
type blockSet []uint64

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
		s.groupAt[i+1] = s.groupAt[i] + int(c.groups[i].Members+63)/64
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

func (s *snapshot) place(b *blockRecord) (at int, bit uint64) {
	return s.groupAt[b.Group] + int(b.Member/64), 1 << (b.Member % 64)
}

func (s *snapshot) has(set blockSet, b *blockRecord) bool {
	at, bit := s.place(b)
	return set[at]&bit != 0
}

func (s *snapshot) findOwners() []uint32 {
	owners := make([]uint32, 64*s.groupAt[len(s.groups)])
	for i := range s.files {
		for _, b := range s.blocksOf(&s.files[i]) {
			owners[64*s.groupAt[b.Group]+int(b.Member)] = uint32(i)
		}
	}
	return owners
}

// filesIn returns the files that have a block in set.
func (s *snapshot) filesIn(set blockSet) tree.RecordSet {
	owners, files := s.owners(), make(tree.RecordSet, len(s.files)/64+1)
	for at, members := range set {
		for ; members != 0; members &= members - 1 {
			file := owners[64*at+bits.TrailingZeros64(members)]
			files[file/64] |= 1 << (file % 64)
		}
	}
	return files
}
