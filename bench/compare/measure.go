package main

import (
	"math"
	"slices"
	"time"
)

// A trial does the work once and says how long the part that counts took.
type trial func() (time.Duration, error)

// timed makes a trial of all of work.
func timed(work func() error) trial {
	return func() (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// then adds untimed work after each run, such as a check or a reset.
func (t trial) then(after ...func() error) trial {
	return func() (time.Duration, error) {
		took, err := t()
		if err != nil {
			return 0, err
		}
		return took, inOrder(after...)
	}
}

// inOrder runs steps up to the first that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// medians runs the trials in turn, so that a change in the machine's speed
// falls on all alike, and returns each one's median. They take turns to lead.
func medians(runs int, trials ...trial) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(trials))
	for run := range runs {
		for n := range trials {
			i := (run + n) % len(trials)
			took, err := trials[i]()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], took)
		}
	}
	result := make([]time.Duration, len(trials))
	for i, s := range samples {
		result[i] = median(s)
	}
	return result, nil
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean[T time.Duration | float64](values []T) T {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(float64(v))
	}
	return T(math.Exp(sum / float64(len(values))))
}

// A race is one row of a table: the same work, by fsu and by a peer.
type race struct {
	work       string
	peerName   string
	ours, peer trial
	target     target
}

// run times both sides, prints the row and returns how many times as fast fsu was.
func (r race) run(runs int) (float64, error) {
	took, err := medians(runs, r.ours, r.peer)
	if err != nil {
		return 0, err
	}
	return printRatio(r.work, took[0], r.peerName, took[1], r.target), nil
}
