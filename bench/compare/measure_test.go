package main

import (
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"
)

func TestMediansInterleave(t *testing.T) {
	var order []int
	side := func(id int, times ...time.Duration) trial {
		return func() (took time.Duration, err error) {
			order, took, times = append(order, id), times[0], times[1:]
			return took, nil
		}
	}
	got, err := medians(3, side(0, 9, 1, 2), side(1, 5, 70, 6))
	if err != nil || !slices.Equal(got, []time.Duration{2, 6}) || !slices.Equal(order, []int{0, 1, 1, 0, 0, 1}) {
		t.Errorf("medians %v, order %v, error %v", got, order, err)
	}
}

func TestSameAnswer(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for script, same := range map[string]bool{
		`printf 'b\na\n'`:         true,
		`printf 'a\nc\n'`:         false,
		`printf 'a\nb\nb\nb\n'`:   false,
		`printf 'a\nb\n'; exit 2`: false,
	} {
		if err := sameAnswer(shell("", script), shell("", `printf 'a\nb\n'`)); (err == nil) != same {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestQueryTable(t *testing.T) {
	b := bench{only: regexp.MustCompile("")}
	if queries := b.queries("indexable", "broad"); len(queries) != 18 || !slices.Equal(queries[4].args(), []string{"-i", "-e", "pm_resume"}) {
		t.Errorf("got %v", queries)
	}
}
