package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"fsu/match/code"
)

const (
	shortText = 8 << 10
	longText  = 16 * shortText
	// Quadratic work would cost 16 times as much for each byte of the long text.
	maxGrowth = 5
)

var piece = regexp.MustCompile(`\w+ ?|\s+|.`)

// measureGrowth repeats a few tokens of each file, which is what shows up a
// scan that starts again at each of them, and compares two lengths.
func measureGrowth(c corpus) error {
	sources, err := c.sample()
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(3, uint64(*skip)))
	texts, steep, slowest := 0, 0, 0.0
	for _, s := range sources {
		pieces := piece.FindAll(s.text[max(0, len(s.text)-shortText):], -1)
		if len(pieces) == 0 {
			continue
		}
		at := random.IntN(len(pieces))
		lead := slices.Concat(pieces[max(0, at-random.IntN(8)):at]...)
		unit := slices.Concat(pieces[at:min(len(pieces), at+1+random.IntN(6))]...)
		var seconds [2]float64
		for i, size := range []int{shortText, longText} {
			s.text = slices.Concat(lead, bytes.Repeat(unit, 1+size/len(unit)))
			if seconds[i], err = timeOutline(s); err != nil {
				return err
			}
		}
		texts++
		slowest = max(slowest, seconds[1])
		// Times under a millisecond are mostly noise.
		if growth := seconds[1] / seconds[0] * shortText / longText; growth > maxGrowth && seconds[1] > 1e-3 {
			steep++
			note("steep", s.path, 0, fmt.Sprintf("%q then %q: %.0f times, %.0f ms", lead, unit, growth, 1e3*seconds[1]))
		}
	}
	fmt.Printf("%-10s %d texts: %d grow faster than their length; the slowest runs at %.1f MB/s\n", c.kind, texts, steep, longText/slowest/1e6)
	return nil
}

func timeOutline(s source) (float64, error) {
	var f code.File
	return fastest([]source{s}, func(s source) error {
		err := f.Parse(s.lang, s.text)
		for _, d := range f.Definitions() {
			d.Signature()
		}
		return err
	})
}
