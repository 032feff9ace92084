// Gate fails if the benchmarks in bench/ are slower, or allocate more, in the
// working tree than at a base revision. "make gate" runs it from the top of
// the checkout.
//
// The two builds take turns on each benchmark, so that a change in the
// machine's speed falls on both. A benchmark that looks worse is measured
// afresh, and fails the gate only if it is worse again.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	base      = flag.String("base", "HEAD", "git `revision` to compare with")
	only      = flag.String("bench", ".", "run only the benchmarks that match this `regexp`")
	rounds    = flag.Int("rounds", 10, "samples from each build")
	benchtime = flag.String("benchtime", "100ms", "length of one sample")
)

// minRounds is the fewest samples that can differ at the significance level.
const minRounds = 5

func main() {
	flag.Parse()
	if err := gate(); err != nil {
		fmt.Fprintln(os.Stderr, "gate:", err)
		os.Exit(1)
	}
}

func gate() error {
	if *rounds < minRounds {
		return fmt.Errorf("fewer than %d rounds can show no difference", minRounds)
	}
	scratch, err := os.MkdirTemp("", "fsu-gate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	builds, err := compile(scratch)
	if err != nil {
		return err
	}
	names, err := sharedBenchmarks(builds)
	if err != nil {
		return err
	}
	fmt.Printf("%-40s %-10s %12s %12s %8s %7s\n", "benchmark", "unit", "base", "this tree", "change", "p")
	var failed []string
	for _, name := range names {
		worse, err := confirmedRegressions(builds, name)
		if err != nil {
			return err
		}
		for _, m := range worse {
			failed = append(failed, m.benchmark+" "+m.unit)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("worse than %s: %s", *base, strings.Join(failed, ", "))
	}
	fmt.Println("no worse than", *base)
	return nil
}

func run(dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%q: %w\n%s%s", args, err, out, &stderr)
	}
	return out, nil
}

// compile returns the test binaries of the base and of the working tree. With
// -trimpath they are identical unless the code differs.
func compile(scratch string) (builds [2]string, err error) {
	builds = [2]string{filepath.Join(scratch, "base.test"), filepath.Join(scratch, "tree.test")}
	archive := filepath.Join(scratch, "base.tar")
	for _, step := range [][]string{
		{"git", "archive", "--prefix=base/", "--output", archive, "--end-of-options", *base},
		{"tar", "-xf", archive, "-C", scratch},
		{"go", "-C", filepath.Join(scratch, "base"), "test", "-c", "-trimpath", "-o", builds[0], "./bench"},
		{"go", "test", "-c", "-trimpath", "-o", builds[1], "./bench"},
	} {
		if _, err := run("", step...); err != nil {
			return builds, err
		}
	}
	return builds, nil
}

// sharedBenchmarks lists the benchmarks that both builds have.
func sharedBenchmarks(builds [2]string) ([]string, error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	var lists [2][]string
	for i, build := range builds {
		out, err := run("", build, "-test.list", "^Benchmark")
		if err != nil {
			return nil, err
		}
		lists[i] = strings.Fields(string(out))
	}
	shared := slices.DeleteFunc(lists[1], func(name string) bool {
		return !wanted.MatchString(name) || !slices.Contains(lists[0], name)
	})
	if len(shared) == 0 {
		return nil, errors.New("the two revisions have no such benchmark in common")
	}
	return shared, nil
}

func confirmedRegressions(builds [2]string, name string) ([]metric, error) {
	first, err := regressions(builds, name)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	fmt.Println("measuring", name, "again")
	second, err := regressions(builds, name)
	return slices.DeleteFunc(second, func(m metric) bool { return !slices.Contains(first, m) }), err
}

func regressions(builds [2]string, name string) ([]metric, error) {
	var results results
	for round := range *rounds {
		for turn := range builds {
			side := (round + turn) % len(builds)
			out, err := run("", builds[side], "-test.run", "^$", "-test.bench", "^"+name+"$", "-test.benchmem", "-test.benchtime", *benchtime)
			if err != nil {
				return nil, err
			}
			if err := results.add(side, out); err != nil {
				return nil, err
			}
		}
	}
	return results.judge(os.Stdout), nil
}
