package grepflags

import (
	"fmt"
	"strings"
)

// unknownFlag names the flags that are a slip of the hand from name, or else
// those that hold it.
func unknownFlag(name string) error {
	const most = 5
	var near, holding []string
	best := 1 + min(2, len(name)/4)
	for f := range allFlags() {
		for _, known := range f.names() {
			d := distance(name, known)
			if d < best {
				near, best = nil, d
			}
			if d == best {
				near = append(near, "--"+known)
			}
			if len(name) > 2 && known != f.negation && strings.Contains(known, name) {
				holding = append(holding, "--"+known)
			}
		}
	}
	if len(near) == 0 || best > 1 && len(holding) > 0 {
		near = holding
	}
	if len(near) == 0 {
		return fmt.Errorf("unrecognized flag --%s", name)
	}
	return fmt.Errorf("unrecognized flag --%s; did you mean %s?", name, strings.Join(near[:min(len(near), most)], " or "))
}

// distance is the Levenshtein distance between a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
