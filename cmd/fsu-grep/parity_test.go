package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	paritySeed  = flag.Uint64("parity.seed", 1, "seed of the first tree")
	parityTrees = flag.Uint64("parity.trees", 8, "number of trees, each with the next seed")
	parityCases = flag.Int("parity.cases", 40, "command lines for each tree")
)

// TestParity holds fsu-grep to ripgrep's output and exit status on random
// command lines and trees, with an index and without. The generators keep clear
// of the differences that docs/cli.md lists.
func TestParity(t *testing.T) {
	requireRipgrep(t)
	for seed := *paritySeed; seed < *paritySeed+*parityTrees; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			gen := generator{rand.New(rand.NewPCG(seed, 0))}
			tree := gen.tree(t)
			// An index trusts only the files that are older than a few clock ticks.
			time.Sleep(100 * time.Millisecond)
			if built := tree.run(t, "fsu-grep", []string{"--index"}, nil); built.status != exitFound {
				t.Fatal(built.stderr)
			}
			for range *parityCases {
				tree.check(t, gen.command(tree))
			}
		})
	}
}

func requireRipgrep(t *testing.T) {
	t.Helper()
	out, _ := exec.Command("rg", "--version").Output()
	if !bytes.HasPrefix(out, []byte("ripgrep 15.")) || bytes.Contains(out, []byte("fsu-grep")) {
		t.Skip("needs ripgrep 15 on PATH")
	}
}

// A parityCase is a command line. Each option is a flag with its value.
type parityCase struct {
	options  [][]string
	operands []string
	stdin    []byte
}

func (c parityCase) args() []string { return slices.Concat(slices.Concat(c.options...), c.operands) }

// has reports whether any of the flags is given.
func (c parityCase) has(flags ...string) bool {
	return slices.ContainsFunc(c.options, func(o []string) bool { return slices.Contains(flags, o[0]) })
}

type outcome struct {
	stdout, stderr string
	status         int
}

// A parityTree is a directory to search, and a home for the programs that do.
type parityTree struct {
	dir, home string
	files     []string
	forms     forms
}

func (tree parityTree) run(t *testing.T, program string, args []string, stdin []byte) outcome {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = tree.dir
	cmd.Env = append(os.Environ(), "HOME="+tree.home, "XDG_CONFIG_HOME="+tree.home, "RIPGREP_CONFIG_PATH=",
		"FSU_CACHE_DIR="+filepath.Join(tree.home, "cache"), "FSU_STATE_DIR="+filepath.Join(tree.home, "state"))
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	out := stdout.String()
	if slices.Contains(args, "--json") || slices.Contains(args, "--stats") {
		out = unsteady.ReplaceAllString(out, "#")
	}
	return outcome{out, stderr.String(), cmd.ProcessState.ExitCode()}
}

// unsteady matches times, and the count of bytes searched, which depends on the
// size of a read wherever a search ends early.
var unsteady = regexp.MustCompile(`"(secs|nanos|bytes_searched)":\d+|"human":"[^"]*"|[\d.]+ (seconds|bytes searched)`)

// differs describes how the two programs disagree, or returns "".
func (tree parityTree) differs(t *testing.T, c parityCase) string {
	t.Helper()
	// With a mapping, ripgrep looks for a NUL by other rules.
	want := tree.run(t, "rg", append([]string{"--sort=path", "--no-mmap"}, c.args()...), c.stdin)
	if d := difference(want, tree.run(t, "fsu-grep", append([]string{"--no-index"}, c.args()...), c.stdin)); d != "" {
		return d
	}
	if d := difference(want, tree.run(t, "fsu-grep", c.args(), c.stdin)); d != "" {
		return "only with an index, " + d
	}
	return ""
}

func difference(want, got outcome) string {
	if got.status == want.status && got.stdout == want.stdout {
		return ""
	}
	i := 0
	for i < min(len(want.stdout), len(got.stdout)) && want.stdout[i] == got.stdout[i] {
		i++
	}
	from := max(i-50, 0)
	return fmt.Sprintf("at byte %d:\nrg:  exit %d %.120q %.100q\nfsu: exit %d %.120q %.100q", i,
		want.status, want.stdout[from:], want.stderr, got.status, got.stdout[from:], got.stderr)
}

// check reports a difference with as few options as still show one.
func (tree parityTree) check(t *testing.T, c parityCase) {
	t.Helper()
	report := tree.differs(t, c)
	if report == "" {
		return
	}
	for i := range slices.Backward(c.options) {
		smaller := c
		smaller.options = slices.Delete(slices.Clone(c.options), i, i+1)
		if tree.deliberatelyDiffers(smaller) {
			continue
		}
		if r := tree.differs(t, smaller); r != "" {
			c, report = smaller, r
		}
	}
	t.Errorf("%q with input %.80q differs %s", c.args(), c.stdin, report)
}
