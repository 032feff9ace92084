package index

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNarrowNoticesDamageWhereverItHidesAMember(t *testing.T) {
	// Each row takes some pages, and starts in the middle of one.
	const members = 5000
	dir, draft := t.TempDir(), &draftGroup{signatures: slices.Repeat([][]uint64{{1<<64 - 1}}, members)}
	record, _, err := writeSegment(dir, 1, []*draftGroup{draft})
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, segmentName(1)))
	if err != nil {
		t.Fatal(err)
	}
	group, rng := groupRecord{Rows: 64, Members: members}, rand.New(rand.NewPCG(6, 6))
	for member := range members {
		row := rng.IntN(64)
		f := blockFilter{snapshot: &snapshot{mapped: []segment{{record, data}}}}
		noticed := func() bool {
			set := make(blockSet, (members+63)/64)
			set[member/64] = 1 << (member % 64)
			f.narrow(set, &group, []gram{gram(row)})
			return f.damaged
		}
		at := row*group.rowBytes() + member/8
		before := noticed()
		data[at] ^= 1 << (member % 8)
		after := noticed()
		data[at] ^= 1 << (member % 8)
		if before || !after {
			t.Fatalf("member %d of row %d: damage is reported %v before it is done, and %v after", member, row, before, after)
		}
	}
}
