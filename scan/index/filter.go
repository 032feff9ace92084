package index

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"

	"fsu/match"
	"fsu/scan/internal/fsys"
)

const (
	// maxGrams is how many grams of one literal are tested. That many leave no
	// false candidate to chance.
	maxGrams = 48
	// maxLiterals is the number past which testing them costs more than a scan.
	maxLiterals = 1024
)

// filter returns the blocks that may hold a match of pattern.
func (s *snapshot) filter(pattern *match.Pattern) (set blockSet, err error) {
	f := blockFilter{snapshot: s, all: slices.Repeat(blockSet{math.MaxUint64}, s.groupAt[len(s.groups)])}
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
	left       []int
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
			f.grams = f.table.gramsOf(f.grams[:0], line, words, !need.FoldASCII)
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
		f.narrow(set[f.groupAt[i]:f.groupAt[i+1]], &f.groups[i], grams[:min(len(grams), maxGrams)])
	}
	return set
}

// narrow clears the members of a group that lack one of the grams. Most are gone
// after a few rows, so of each row it reads only the words that have some left.
func (f *blockFilter) narrow(members blockSet, g *groupRecord, grams []gram) {
	left := f.left[:0]
	for i, word := range members {
		if word != 0 {
			left = append(left, i)
		}
	}
	f.left = left
	seg, length := &f.mapped[g.Segment], g.rowBytes()
	for n := 0; n < len(grams) && len(left) > 0; n++ {
		rowAt := int(g.Offset) + int(grams[n]&(g.Rows-1))*length
		row := seg.data[rowAt:][:length]
		kept, checkedTo := 0, 0
		for _, i := range left {
			word := members[i] & wordAt(row, i)
			// Bytes that rule nothing out can hide no match, so they need no check.
			if end := rowAt + min(8*i+8, length); end > checkedTo && word != members[i] {
				f.damaged = f.damaged || !seg.intact(max(rowAt+8*i, checkedTo), end)
				checkedTo = (end + pageSize - 1) / pageSize * pageSize
			}
			members[i], left[kept] = word, i
			if word != 0 {
				kept++
			}
		}
		left = left[:kept]
	}
}

// wordAt returns a word of a row, whose last one may be short.
func wordAt(row []byte, i int) uint64 {
	if row = row[8*i:]; len(row) >= 8 {
		return binary.LittleEndian.Uint64(row)
	}
	var last [8]byte
	copy(last[:], row)
	return binary.LittleEndian.Uint64(last[:])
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
