package index_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fsu/match"
	"fsu/scan"
	"fsu/scan/index"
	"fsu/scan/tree"
)

var modelSeeds = flag.Int("seeds", 1, "runs of the model test in each mode")

// A mutation is a change to the tree, made by a child process.
type mutation struct{ Op, Path, Other, Text string }

const mutatorEnv = "FSU_TEST_MUTATOR"

func TestMain(m *testing.M) {
	if os.Getenv(mutatorEnv) == "" {
		os.Exit(m.Run())
	}
	for in, m := json.NewDecoder(os.Stdin), (mutation{}); in.Decode(&m) == nil; {
		// Many random changes are impossible, and those are steps too.
		fmt.Println(m.apply() == nil)
	}
}

func (m mutation) apply() error {
	switch m.Op {
	case "write":
		return errors.Join(os.MkdirAll(filepath.Dir(m.Path), 0o755), os.WriteFile(m.Path, []byte(m.Text), 0o644))
	case "append", "disguise":
		f, err := os.OpenFile(m.Path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if m.Op == "append" {
			_, err = f.WriteAt([]byte(m.Text), info.Size())
			return err
		}
		_, err = f.WriteAt([]byte(m.Text)[:min(int64(len(m.Text)), info.Size())], 0)
		return errors.Join(err, f.Close(), os.Chtimes(m.Path, time.Time{}, info.ModTime()))
	case "rename":
		return os.Rename(m.Path, m.Other)
	case "remove":
		return os.RemoveAll(m.Path)
	case "symlink":
		return errors.Join(os.RemoveAll(m.Path), os.Symlink(m.Other, m.Path))
	case "link":
		return os.Link(m.Other, m.Path)
	default:
		return exec.Command("git", strings.Fields(m.Text)...).Run()
	}
}

func startMutator(f *fixture) func(mutation) {
	cmd := exec.Command(os.Args[0])
	cmd.Dir = f.tree.Dir
	cmd.Env = append(os.Environ(), mutatorEnv+"=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com")
	in, err := cmd.StdinPipe()
	must(f, err)
	out, err := cmd.StdoutPipe()
	must(f, err)
	must(f, cmd.Start())
	f.Cleanup(func() { must(f, errors.Join(in.Close(), cmd.Wait())) })
	return func(m mutation) {
		must(f, json.NewEncoder(in).Encode(m))
		_, err := fmt.Fscanln(out, new(bool))
		must(f, err)
	}
}

var modelWords = []string{"alpha_bravo", "CHARLIE_DELTA", "echoFoxtrot", "golf hotel", "india()"}

func randomDir(rng *rand.Rand) (path string) {
	for range 1 + rng.IntN(2) {
		path = filepath.Join(path, string("abc"[rng.IntN(3)]))
	}
	return path
}

func randomFile(rng *rand.Rand) string {
	return filepath.Join([]string{"", randomDir(rng), randomDir(rng)}[rng.IntN(3)], string("xyz"[rng.IntN(3)])+".txt")
}

func randomContent(rng *rand.Rand) string {
	word := modelWords[rng.IntN(len(modelWords))] + "\n"
	switch rng.IntN(12) {
	case 0:
		return word + "\x00"
	case 1:
		return strings.Repeat("some filler\n", rng.IntN(20_000)) + word + strings.Repeat("more\n", 20_000)
	}
	return word + "the end\n"
}

func randomMutation(rng *rand.Rand) mutation {
	m := mutation{Path: randomFile(rng), Other: randomFile(rng), Text: randomContent(rng)}
	m.Op = strings.Fields("write write write write append append disguise disguise rename rename remove symlink link other track")[rng.IntN(15)]
	switch {
	case m.Op == "track":
		m.Text = []string{"add -f ", "rm -qrf --cached ", "update-index --skip-worktree "}[rng.IntN(3)] + m.Path
	case m.Op == "other" && rng.IntN(2) == 0:
		m.Text = "checkout -qf " + []string{"one", "two"}[rng.IntN(2)]
	case m.Op == "other":
		m.Op, m.Text = "write", []string{"", "x.txt\n", "b/\n", "*.txt\n!y.txt\n"}[rng.IntN(4)]
		m.Path = []string{".gitignore", "a/.gitignore", "c/.ignore", ".git/info/exclude"}[rng.IntN(4)]
	case (m.Op == "rename" || m.Op == "remove" || m.Op == "symlink") && rng.IntN(2) == 0:
		m.Path, m.Other = randomDir(rng), randomDir(rng)
	}
	return m
}

func randomRequest(f *fixture, rng *rand.Rand, word string) scan.Request {
	req := f.request(word, match.Options{Literal: true, Case: match.Case(rng.IntN(2))})
	req.Detail, req.Binary = scan.Detail(rng.IntN(3)), scan.Binary(rng.IntN(2))
	switch rng.IntN(10) {
	case 0:
		req.Pattern = nil
	case 1:
		req.Scope.Roots[0].Path = f.path(randomDir(rng))
	case 2:
		req.Scope.Skip = func(rel string, _ bool) bool { return rel == "b" || strings.HasSuffix(rel, "z.txt") }
	case 3:
		req.EveryFile = true
	case 4:
		req.Before = 1
	}
	return req
}

// Each mode returns the source under test, and what brings it up to date.
var modelModes = map[string]func(f *fixture) (index.Source, func()){
	"watcher": func(f *fixture) (index.Source, func()) {
		live := f.watchOrSkip()
		return live, live.Update
	},
	"sweep": func(f *fixture) (index.Source, func()) {
		f.build()
		return f.cache, func() { f.build() }
	},
	"past the watch limit": func(f *fixture) (index.Source, func()) {
		live := f.watch(2)
		if err := live.Status().Sweeps; !errors.Is(err, tree.ErrWatchLimit) {
			f.Skip("the limit was not what stopped the watching: ", err)
		}
		return live, live.Update
	},
	"overflowing": func(f *fixture) (index.Source, func()) {
		live, rounds := f.watchOrSkip(), 0
		return live, func() {
			// The changes that follow a flood are the ones whose events are lost.
			if live.Update(); rounds%5 == 0 {
				f.flood()
			}
			rounds++
		}
	},
	"restarting": func(f *fixture) (index.Source, func()) {
		current := &struct{ *index.Live }{f.watch(0)}
		return current, func() {
			current.Close()
			live, err := f.cache.Watch(f.tree)
			must(f, err)
			f.Cleanup(live.Close)
			current.Live = live
		}
	},
	"searched during changes": func(f *fixture) (index.Source, func()) {
		live, req := f.watchOrSkip(), f.request(modelWords[0], match.Options{})
		req.Index = live
		var others sync.WaitGroup
		f.Cleanup(others.Wait)
		others.Go(func() {
			for ; f.Context().Err() == nil; time.Sleep(200 * time.Microsecond) {
				// Its answers are of no one moment; what it drains must not spoil the others'.
				_, _ = scan.Search(f.Context(), req, &transcript{})
			}
		})
		return live, live.Update
	},
	"updating by itself": func(f *fixture) (index.Source, func()) {
		live, err := f.cache.WatchTuned(f.tree, time.Millisecond, 0)
		must(f, err)
		f.Cleanup(live.Close)
		return live, func() { time.Sleep(60 * time.Millisecond) }
	},
}

func TestSearchEqualsAScanAfterEveryChange(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	for name, mode := range modelModes {
		for seed := range *modelSeeds {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				t.Parallel()
				runModel(newFixture(t, nil), rand.New(rand.NewPCG(uint64(seed), uint64(len(name)))), mode, name == "watcher")
			})
		}
	}
}

func runModel(f *fixture, rng *rand.Rand, mode func(*fixture) (index.Source, func()), wantListed bool) {
	mutate := startMutator(f)
	mutate(mutation{Text: "init -q"})
	for _, branch := range []string{"one", "two"} {
		mutate(mutation{Text: "checkout -qb " + branch})
		for range 25 {
			mutate(mutation{Op: "write", Path: randomFile(rng), Text: randomContent(rng)})
		}
		mutate(mutation{Text: "add -A"})
		mutate(mutation{Text: "commit -qm files"})
	}
	source, refresh := mode(f)
	watched := &spy{Source: source}
	const steps = 150
	var recent []mutation
	for step := range steps {
		for range 1 + rng.IntN(3) {
			m := randomMutation(rng)
			mutate(m)
			m.Text = fmt.Sprintf("%.20q", m.Text)
			recent = append(recent[max(0, len(recent)-8):], m)
		}
		for _, word := range modelWords {
			f.agree(watched, randomRequest(f, rng, word), "step", step, word, recent)
		}
		if step%10 == 9 {
			refresh()
		}
	}
	if watched.plans < steps || wantListed && watched.listed < steps/2 {
		f.Errorf("the index made only %d plans, %d of them without a walk", watched.plans, watched.listed)
	}
}
