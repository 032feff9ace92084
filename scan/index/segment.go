package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"fsu/scan/internal/fsys"
)

// A segment file holds the rows of its groups back to back, padded to whole
// pages, and then a checksum for each page. Pages are small because a query
// checks every page that it relies on, and of most it needs only a few bytes.
const (
	pageSize     = 256
	checksumSize = 4
)

func segmentName(id uint64) string { return fmt.Sprintf("%016x.seg", id) }

func (s segmentRecord) fileSize() int64 { return s.Size + s.Size/pageSize*checksumSize }

// pageChecksum covers the page's place too, so that a misplaced page fails.
func pageChecksum(page []byte, id uint64, number int) uint32 {
	return uint32(xxhash.Sum64(page)) ^ uint32(id) ^ uint32(number)
}

// A segment is a mapped segment file. Read it under fsys.Guard.
type segment struct {
	segmentRecord
	data []byte
}

func openSegment(dir string, record segmentRecord) (segment, error) {
	f, err := fsys.WorkingDir().Open(filepath.Join(dir, segmentName(record.ID)), false)
	if err != nil {
		return segment{}, errDamaged
	}
	defer f.Close()
	size := record.fileSize()
	if info, err := f.Info(); err != nil || info.Size != size {
		return segment{}, errDamaged
	}
	data, err := f.Map(int(size))
	return segment{record, data}, err
}

func (s segment) close() { fsys.Unmap(s.data) }

// intact reports whether the pages that hold the bytes from start to end have their checksums.
func (s segment) intact(start, end int) bool {
	for page := start / pageSize; page*pageSize < end; page++ {
		want := binary.LittleEndian.Uint32(s.data[int(s.Size)+page*checksumSize:])
		if pageChecksum(s.data[page*pageSize:][:pageSize], s.ID, page) != want {
			return false
		}
	}
	return true
}

// segmentIsSound checks all of a segment.
func segmentIsSound(dir string, record segmentRecord) (sound bool) {
	s, err := openSegment(dir, record)
	if err != nil {
		return false
	}
	defer s.close()
	return fsys.Guard(func() { sound = s.intact(0, int(s.Size)) }) == nil && sound
}

// A draftGroup collects signatures of one size.
type draftGroup struct {
	number     uint32 // in the catalog being built
	signatures [][]uint64
}

// size is that of the signatures, in bytes. g may be nil.
func (g *draftGroup) size() int {
	if g == nil {
		return 0
	}
	return 8 * len(g.signatures[0]) * len(g.signatures)
}

// writeRows transposes the group, in squares of 64 signatures by 64 rows.
func (g *draftGroup) writeRows(w *pageWriter) {
	bands := slices.Collect(slices.Chunk(g.signatures, 64))
	rows := make([]byte, 64*8*len(bands))
	var square [64]uint64
	for word := range g.signatures[0] {
		for b, band := range bands {
			clear(square[:])
			for i, signature := range band {
				square[i%64] = signature[word]
			}
			transpose(&square)
			for row, bits := range &square {
				binary.LittleEndian.PutUint64(rows[8*(row*len(bands)+b):], bits)
			}
		}
		for row := range 64 {
			w.write(rows[8*row*len(bands):][:(len(g.signatures)+7)/8])
		}
	}
}

// transpose swaps bit j of word i with bit i of word j, by swapping ever smaller quadrants.
func transpose(m *[64]uint64) {
	mask := uint64(1<<32 - 1)
	for width := uint(32); width != 0; width, mask = width/2, mask^mask<<(width/2) {
		for i := uint(0); i < 64; i = (i + width + 1) &^ width {
			swapped := (m[i]>>(width%64) ^ m[(i+width)%64]) & mask
			m[i] ^= swapped << (width % 64)
			m[(i+width)%64] ^= swapped
		}
	}
}

// A pageWriter writes rows and keeps the checksum of each page. Errors wait in
// the buffered writer for the flush.
type pageWriter struct {
	out       *bufio.Writer
	id        uint64
	size      int64
	page      [pageSize]byte
	checksums []byte
}

func (w *pageWriter) write(data []byte) {
	for len(data) > 0 {
		n := copy(w.page[w.size%pageSize:], data)
		data = data[n:]
		w.size += int64(n)
		if w.size%pageSize == 0 {
			w.checksums = binary.LittleEndian.AppendUint32(w.checksums, pageChecksum(w.page[:], w.id, len(w.checksums)/checksumSize))
			_, _ = w.out.Write(w.page[:])
		}
	}
}

// writeSegment writes the groups to a new segment, and returns it with their
// offsets. Nothing is synced: after a crash the checksums fail.
func writeSegment(dir string, id uint64, groups []*draftGroup) (segmentRecord, []int64, error) {
	f, err := os.OpenFile(filepath.Join(dir, segmentName(id)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return segmentRecord{}, nil, err
	}
	w := &pageWriter{out: bufio.NewWriterSize(f, 1<<20), id: id}
	offsets := make([]int64, len(groups))
	for i, g := range groups {
		offsets[i] = w.size
		g.writeRows(w)
	}
	w.write(make([]byte, -w.size&(pageSize-1)))
	_, _ = w.out.Write(w.checksums)
	return segmentRecord{id, w.size}, offsets, errors.Join(w.out.Flush(), f.Close())
}
