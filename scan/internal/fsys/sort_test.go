package fsys

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSortAgreesWithComparingStrings(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 7, 8, 100, 256, 257, 70_000} {
		entries := make([]Entry, n)
		for i := range entries {
			for range 1 + rng.IntN(6) {
				entries[i].Name += []string{"a", "\x01", "\xff", "sixsix", "seventh"}[rng.IntN(5)]
			}
		}
		want := slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		if sortEntries(entries, make([]Entry, n), make([]uint64, n), 0); !slices.Equal(entries, want) {
			t.Errorf("%d entries are out of order", n)
		}
	}
}
