package lines

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Package lcs finds a shortest diff, but gives up past about a hundred
// differences. So it only gets what is left after two cheaper steps. Lines that
// one side lacks cannot stay, and are set aside. Lines that each side has once,
// in the same order, cut the rest into small parts, as in a patience diff.

// exactLines is the most lines, of both sides, whose shortest diff lcs is sure to find.
const exactLines = 100

// Diff returns the runs of lines that differ.
func Diff(a, b [][]byte) []lcs.Diff {
	head := 0
	for len(a) > 0 && len(b) > 0 && bytes.Equal(a[0], b[0]) {
		a, b, head = a[1:], b[1:], head+1
	}
	for len(a) > 0 && len(b) > 0 && bytes.Equal(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	var diffs []lcs.Diff
	var next pair
	stays := func(i, j int) {
		if i > next.a || j > next.b {
			diffs = append(diffs, lcs.Diff{Start: head + next.a, End: head + i, ReplStart: head + next.b, ReplEnd: head + j})
		}
		next = pair{i + 1, j + 1}
	}
	if len(a) > 0 && len(b) > 0 && len(a)+len(b) > 2 {
		x, y := sharedLines(a, b)
		align(x, y, func(i, j int) { stays(int(x.lines[i]), int(y.lines[j])) })
	}
	stays(len(a), len(b))
	return diffs
}

// A pair is an index on each side.
type pair struct{ a, b int }

// A side is those lines of one text that the other has too.
type side struct {
	ids   []rune  // equal lines have the same: the index of the first in the old text
	lines []int32 // their indexes in the text
	count []int32 // how often the text has each id
}

func sharedLines(a, b [][]byte) (x, y side) {
	// A table of indexes plus one takes a third of the time of a map of strings.
	slots, seed := make([]rune, 2<<bits.Len(uint(len(a)))), maphash.MakeSeed()
	slotOf := func(line []byte) *rune {
		for i := maphash.Bytes(seed, line); ; i++ {
			if slot := &slots[i&uint64(len(slots)-1)]; *slot == 0 || bytes.Equal(a[*slot-1], line) {
				return slot
			}
		}
	}
	newSide := func(n int) side { return side{make([]rune, 0, n), make([]int32, 0, n), make([]int32, len(a))} }
	x, y = newSide(len(a)), newSide(len(b))
	ids := x.ids[:len(a)]
	for i, line := range a {
		slot := slotOf(line)
		if *slot == 0 {
			*slot = rune(i + 1)
		}
		ids[i] = *slot - 1
	}
	for j, line := range b {
		if slot := slotOf(line); *slot != 0 {
			y.add(*slot-1, j)
		}
	}
	for i, id := range ids {
		if y.count[id] > 0 {
			x.add(id, i)
		}
	}
	return x, y
}

func (s *side) add(id rune, line int) {
	s.ids, s.lines = append(s.ids, id), append(s.lines, int32(line))
	s.count[id]++
}

// align calls stays, in order, with the indexes of each line that x and y keep.
func align(x, y side, stays func(i, j int)) {
	var at pair
	for _, end := range append(anchors(x, y), pair{len(x.ids), len(y.ids)}) {
		a, b := x.ids[at.a:end.a], y.ids[at.b:end.b]
		var diffs []lcs.Diff
		if !slices.Equal(a, b) {
			diffs = lcs.DiffRunes(a, b)
		}
		i, j := 0, 0
		for _, d := range append(diffs, lcs.Diff{Start: len(a)}) {
			for ; i < d.Start; i, j = i+1, j+1 {
				stays(at.a+i, at.b+j)
			}
			i, j = d.End, d.ReplEnd
		}
		if end.a < len(x.ids) {
			stays(end.a, end.b)
		}
		at = pair{end.a + 1, end.b + 1}
	}
}

// anchors returns the longest series of lines that each side has once, in the same order.
func anchors(x, y side) []pair {
	if len(x.ids)+len(y.ids) <= exactLines || slices.Equal(x.ids, y.ids) {
		return nil
	}
	inY := make([]int32, len(y.count))
	for j, id := range y.ids {
		inY[id] = int32(j)
	}
	// ends[n] is the line of x that ends the best series of n+1 so far.
	var ends []int32
	previous := make([]int32, len(x.ids))
	for i, id := range x.ids {
		if x.count[id] != 1 || y.count[id] != 1 {
			continue
		}
		n := len(ends)
		above := func(k int) bool { return inY[x.ids[ends[k]]] > inY[id] }
		if n > 0 && above(n-1) {
			n = sort.Search(n, above)
		} else {
			ends = append(ends, 0)
		}
		ends[n], previous[i] = int32(i), ends[max(n-1, 0)]
	}
	series := make([]pair, len(ends), len(ends)+1)
	for n := len(ends) - 1; n >= 0; n-- {
		i := ends[n]
		series[n], ends[max(n-1, 0)] = pair{int(i), int(inY[x.ids[i]])}, previous[i]
	}
	return series
}

// Align gives each line of b the index of its counterpart in a, which is
// not empty: the equal line, else the one it replaces, else a neighbour.
func Align(a, b [][]byte) []int {
	partner := make([]int, 0, len(b))
	next := 0
	for _, d := range append(Diff(a, b), lcs.Diff{Start: len(a), End: len(a)}) {
		for ; next < d.Start; next++ {
			partner = append(partner, next)
		}
		for i := range d.ReplEnd - d.ReplStart {
			partner = append(partner, max(0, min(d.Start+i, d.End-1)))
		}
		next = d.End
	}
	return partner
}
