package main

import (
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		nanoseconds, jitter, allocations int
		want                             []metric
	}{
		"unchanged":        {1000, 3, 0, nil},
		"faster":           {500, 3, 0, nil},
		"within tolerance": {1040, 1, 0, nil},
		"lost in noise":    {900, 45, 0, nil},
		"slower":           {1100, 3, 0, []metric{{"A-2", "sec/op"}}},
		"allocates":        {1000, 3, 1, []metric{{"A-2", "allocs/op"}}},
	} {
		var r results
		for round := range 10 {
			for side, values := range [2][2]int{{1000 + 3*round, 0}, {c.nanoseconds + c.jitter*round, c.allocations}} {
				if err := r.add(side, fmt.Appendf(nil, "BenchmarkA-2 100 %d ns/op 8 B/op %d allocs/op\nPASS\n", values[0], values[1])); err != nil {
					t.Fatal(err)
				}
			}
		}
		if got := r.judge(io.Discard); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
