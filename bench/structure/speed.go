package main

import (
	"fmt"
	"math"

	"fsu/match/code"
)

// fastest returns the processor time that work takes on all the sources, in
// seconds. Each file is timed by the best of a few tries.
func fastest(sources []source, work func(source) error) (float64, error) {
	total := 0.0
	for _, s := range sources {
		best := math.Inf(1)
		for range 3 {
			start := clock()
			if err := work(s); err != nil {
				return 0, fmt.Errorf("%s: %w", s.path, err)
			}
			best = min(best, (clock() - start).Seconds())
		}
		total += best
	}
	return total, nil
}

func measureSpeed(c corpus) error {
	sources, err := c.sample()
	if err != nil {
		return err
	}
	megabytes := 0.0
	for _, s := range sources {
		megabytes += float64(len(s.text)) / 1e6
	}
	var f code.File
	tokens, err := fastest(sources, func(s source) error { return f.Parse(s.lang, s.text) })
	if err != nil {
		return err
	}
	definitions, err := fastest(sources, func(s source) error {
		err := f.Parse(s.lang, s.text)
		f.Definitions()
		return err
	})
	if err != nil {
		return err
	}
	_, ctags, err := run(sources, "ctags", "-L", "-", "-f", "-", "--sort=no", "--map-TypeScript=+.tsx")
	if err != nil {
		return err
	}
	fmt.Printf("%-10s %.1f MB: tokens %.0f MB/s, with definitions %.0f MB/s, Ctags %.0f MB/s\n",
		c.kind, megabytes, megabytes/tokens, megabytes/definitions, megabytes/ctags)
	return nil
}
