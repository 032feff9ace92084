package main

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

// A change counts if a Mann-Whitney U test finds it at this level, and the
// medians differ by more than the unit's tolerance.
const significance = 0.01

// Time moves by a few percent with the mere layout of the code, and the
// allocations of a parallel search a little with scheduling.
var tolerances = map[string]float64{"sec/op": 0.05, "allocs/op": 0.02}

type metric struct{ benchmark, unit string }

// results holds the samples of the base, side 0, and of the working tree.
type results struct {
	order   []metric
	samples map[metric]*[2][]float64
}

// add takes in the output of one run of a test binary.
func (r *results) add(side int, output []byte) error {
	if r.samples == nil {
		r.samples = map[metric]*[2][]float64{}
	}
	reader := benchfmt.NewReader(bytes.NewReader(output), "benchmark output")
	for reader.Scan() {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		for _, value := range result.Values {
			m := metric{result.Name.String(), value.Unit}
			if r.samples[m] == nil {
				r.order, r.samples[m] = append(r.order, m), new([2][]float64)
			}
			r.samples[m][side] = append(r.samples[m][side], value.Value)
		}
	}
	return reader.Err()
}

// judge prints a line for each metric and returns those that got worse.
func (r *results) judge(w io.Writer) (worse []metric) {
	for _, m := range r.order {
		tolerance, judged := tolerances[m.unit]
		sides := r.samples[m]
		if !judged || len(sides[0]) == 0 || len(sides[1]) == 0 {
			continue
		}
		old, now := benchmath.NewSample(sides[0], &benchmath.DefaultThresholds), benchmath.NewSample(sides[1], &benchmath.DefaultThresholds)
		before, after := median(old), median(now)
		comparison := benchmath.AssumeNothing.Compare(old, now)
		comparison.Alpha = significance
		mark := ""
		if comparison.P < significance && after > before*(1+tolerance) {
			worse, mark = append(worse, m), "  worse"
		}
		fmt.Fprintf(w, "%-40s %-10s %12.4g %12.4g %8s %7.3f%s\n", m.benchmark, m.unit, before, after, comparison.FormatDelta(before, after), comparison.P, mark)
	}
	return worse
}

func median(s *benchmath.Sample) float64 { return benchmath.AssumeNothing.Summary(s, 0.95).Center }
