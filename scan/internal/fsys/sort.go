package fsys

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// fewEntries is the number below which making keys costs more than it saves.
const fewEntries = 8

// sortEntries orders entries by name, given that all share their first depth bytes.
//
// It sorts integers, each of which packs the next bytes of a name with the
// entry's place, and then sorts the runs that tie. That takes a third of the
// time that comparing strings does. keys and spare are as long as entries.
func sortEntries(entries, spare []Entry, keys []uint64, depth int) {
	if len(entries) < fewEntries {
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		return
	}
	placeBytes := (bits.Len(uint(len(entries)-1)) + 7) / 8
	places := uint64(1)<<(8*placeBytes) - 1
	for i, e := range entries {
		var next [8]byte
		copy(next[:], e.Name[depth:])
		keys[i] = binary.BigEndian.Uint64(next[:])&^places | uint64(i)
	}
	slices.Sort(keys)
	copy(spare, entries)
	for i, key := range keys {
		entries[i] = spare[key&places]
	}
	depth += 8 - placeBytes
	for from, to := 0, 0; from < len(keys); from = to {
		for to++; to < len(keys) && keys[to]^keys[from] <= places; {
			to++
		}
		// No name holds a NUL, so names that tie are equal or at least depth long.
		if to-from > 1 && len(entries[from].Name) >= depth {
			sortEntries(entries[from:to], spare[from:to], keys[from:to], depth)
		}
	}
}
