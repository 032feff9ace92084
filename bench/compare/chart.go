package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strings"
)

// charted names the suites whose rows all have one peer, as the chart labels them.
var charted = map[string]string{
	"queries":     "fsu-grep, Linux tree",
	"untuned":     "fsu-grep, Go's source",
	"files":       "fsu-grep --files",
	"bigfile":     "fsu-grep, one 1 GiB file",
	"small":       "fsu-grep, 10 files",
	"wide":        "fsu-grep, other modes and inputs",
	"indexed":     "fsu-grep with an index",
	"server":      "search_files, indexable queries",
	"identifiers": "search_files, random identifiers",
	"names":       "search_files by name",
}

// ratios holds those that have been printed in the current suite.
var ratios []float64

// A bar is the range and the geometric mean of a suite's ratios.
type bar struct {
	label           string
	low, mean, high float64
}

func newBar(label string, ratios []float64) bar {
	return bar{label, slices.Min(ratios), geometricMean(ratios), slices.Max(ratios)}
}

// writeChart draws the bars on a logarithmic axis, as SVG.
func writeChart(path string, bars []bar) error {
	const width, left, top, rowHeight, perDecade, lowest = 760, 250, 44, 26, 125, 0.25
	x := func(ratio float64) float64 { return left + perDecade*math.Log10(min(max(ratio, lowest), 1000)/lowest) }
	bottom := top + rowHeight*len(bars)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="22" font-weight="bold">Times as fast as ripgrep: geometric mean, and range of the rows</text>
`, width, bottom+30)
	for _, tick := range []float64{0.5, 1, 2, 5, 10, 100, 1000} {
		colour := "#ddd"
		if tick == 1 {
			colour = "#333"
		}
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="%s"/><text x="%.0[1]f" y="%[5]d" text-anchor="middle">%g</text>`+"\n",
			x(tick), top-8, bottom, colour, bottom+18, tick)
	}
	for i, b := range bars {
		y := top + rowHeight*i + rowHeight/2
		fmt.Fprintf(&svg, `<text x="10" y="%d">%s</text>`, y+4, html.EscapeString(b.label))
		fmt.Fprintf(&svg, `<path d="M%.1f %dH%.1f" stroke="#9cc3e6" stroke-width="8"/>`, x(b.low), y, x(b.high))
		fmt.Fprintf(&svg, `<circle cx="%.1f" cy="%d" r="5" fill="#1f5f99"/>`, x(b.mean), y)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%.3g×</text>`+"\n", x(b.high)+10, y+4, b.mean)
	}
	return os.WriteFile(path, []byte(svg.String()+"</svg>\n"), 0o644)
}
