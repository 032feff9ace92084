package main

// The soak runs in rounds. In each, eight agents share two servers, which are
// killed in the middle of changes, while another process changes files too.
//
// Every line in the tree belongs to one agent, so each agent knows exactly what
// any search or read must say about its own lines, however the calls interleave.
// Most files have one owner. The shared ones hold lines of every agent, so an
// update that is lost there takes someone's acknowledged change with it.
//
// Between rounds the whole tree is compared with the models, and what the
// servers and the store hold is measured. The seed fixes the agents' dice, not
// the scheduling, so a failure may need several runs to come back.

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	soakTime = flag.Duration("soak.time", 3*time.Second, "how long TestSoak runs")
	soakSeed = flag.Uint64("soak.seed", 1, "the seed of TestSoak")
	soakRest = flag.Duration("soak.rest", 0, "how long TestSoak rests between rounds")
)

const (
	soakAgents    = 8
	stepsPerRound = 10
	minRounds     = 3
	keptBackups   = 100

	// What a server at rest may hold, however long it has run.
	maxDescriptors = 32
	maxMemory      = 96 << 20
	// spareWatches covers directories that are watched besides the tree's own.
	spareWatches = 8
	// The store may pass its count while a sweep is due.
	maxStoreEntries = 2 * keptBackups
	maxStoreBytes   = 4 << 20
	maxCacheBytes   = 16 << 20
)

type soak struct {
	tree, state, cache string
	servers            [2]*soakServer
	outsider           *outsider
	agents             []*agent

	// changes counts the calls that may have made a backup.
	changes atomic.Int64

	mu     sync.Mutex
	events map[string]int
	peaks  map[string]int64
}

func TestSoak(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows will not let the outsider move what a server has open")
	}
	t.Logf("seed %d", *soakSeed)
	s := newSoak(t)
	start := time.Now()
	for round := 0; round < minRounds || time.Since(start) < *soakTime; round++ {
		// A leak shows only in a server that lives long, so one is soon spared.
		s.servers[0].mortal = round%4 != 3
		s.servers[1].mortal = round > 0 && time.Since(start) < *soakTime/5
		if err := s.round(round); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		s.count("rounds")
		time.Sleep(*soakRest)
	}
	for _, server := range s.servers {
		if err := server.stop(); err != nil {
			t.Error(err)
		}
	}
	if err := s.checkTree(); err != nil {
		t.Errorf("after the servers stopped: %v", err)
	}
	if left, err := os.ReadDir(filepath.Join(s.state, "journal", "active")); err != nil || len(left) > 0 {
		t.Errorf("unsettled transactions: %v, %v", left, err)
	}
	t.Logf("events: %v", s.events)
	t.Logf("peaks: %v", s.peaks)
}

func newSoak(t *testing.T) *soak {
	s := &soak{tree: t.TempDir(), state: t.TempDir(), cache: t.TempDir(), events: map[string]int{}, peaks: map[string]int64{}}
	var err error
	if s.outsider, err = startOutsider(s.tree); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.outsider.stop)
	for i := range soakAgents {
		s.agents = append(s.agents, newAgent(s, i))
	}
	for path, content := range s.model() {
		if err := s.outsider.do(outsideChange{Kind: overwrite, Path: path, Content: content}); err != nil {
			t.Fatal(err)
		}
	}
	for i := range s.servers {
		s.servers[i] = &soakServer{soak: s}
		t.Cleanup(s.servers[i].kill)
	}
	// Until there is an index, no answer can be stale.
	if err := s.servers[1].awaitIndex(); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *soak) count(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events[event]++
}

func (s *soak) round(n int) error {
	var group errgroup.Group
	group.Go(func() error { return s.outsider.churn(n) })
	for _, a := range s.agents {
		group.Go(func() error {
			for range stepsPerRound {
				if err := a.step(); err != nil {
					return fmt.Errorf("%s: %w\nits last steps:\n%s", a.name, err, strings.Join(a.trail, "\n"))
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// A call on each server restarts it if need be, and makes it take in its events.
	for _, server := range s.servers {
		if err := s.agents[0].search(server, s.agents[0].newToken()); err != nil {
			return err
		}
	}
	return errors.Join(s.checkTree(), s.checkBounds())
}

// model returns what the whole tree must hold.
func (s *soak) model() files {
	all := files{}
	for _, a := range s.agents {
		for path, lines := range a.files {
			all[path] += lines
		}
	}
	return all
}

// checkTree finds lost changes, and files that nobody asked for.
func (s *soak) checkTree() error {
	got, err := readFiles(s.tree, ".")
	maps.DeleteFunc(got, func(path, _ string) bool { return strings.HasPrefix(path, churnDir+"/") })
	return errors.Join(err, s.model().compare("the tree", got))
}

func (s *soak) checkBounds() error {
	entries, err := os.ReadDir(filepath.Join(s.state, "journal", "entries"))
	_, storeBytes := measureTree(s.state)
	_, cacheBytes := measureTree(s.cache)
	errs := []error{
		err,
		s.bound("store entries", int64(len(entries)), maxStoreEntries),
		s.bound("store bytes", storeBytes, maxStoreBytes),
		s.bound("cache bytes", cacheBytes, maxCacheBytes),
	}
	if runtime.GOOS != "linux" {
		return errors.Join(errs...)
	}
	dirs, _ := measureTree(s.tree)
	for _, server := range s.servers {
		// Background work holds more for a moment; a leak does not go away.
		errs = append(errs, eventually(func() error {
			held, err := server.holdings()
			return errors.Join(err,
				s.bound("descriptors", held.descriptors, maxDescriptors),
				s.bound("watches beyond the directories", held.watches-dirs, spareWatches),
				s.bound("memory", held.memory, maxMemory*memoryScale()))
		}))
	}
	return errors.Join(errs...)
}

func (s *soak) bound(what string, n, limit int64) error {
	if n > limit {
		return fmt.Errorf("%s: %d, above the bound of %d", what, n, limit)
	}
	s.peaks[what] = max(s.peaks[what], n)
	return nil
}

// eventually repeats check until it passes, and gives up after some seconds.
func eventually(check func() error) (err error) {
	for range 1000 {
		if err = check(); err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

// measureTree passes over whatever goes away while it looks.
func measureTree(root string) (dirs, size int64) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			dirs++
		} else if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return dirs, size
}

// files maps slashed paths below the tree to their text.
type files map[string]string

func readFiles(tree, dir string) (files, error) {
	found := files{}
	err := fs.WalkDir(os.DirFS(tree), dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".fsu-"):
			return fmt.Errorf("a temporary file stayed: %s", path)
		case entry.IsDir():
			return nil
		}
		content, err := os.ReadFile(filepath.Join(tree, path))
		found[path] = string(content)
		return err
	})
	return found, err
}

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

// linesWith returns the lines that hold text, without the files that have none.
func (f files) linesWith(text string) files {
	found := files{}
	for path, content := range f {
		for line := range strings.Lines(content) {
			if strings.Contains(line, text) {
				found[path] += line
			}
		}
	}
	return found
}

// compare reports each path at which got, which came from source, differs from f.
func (f files) compare(source string, got files) error {
	either := maps.Clone(f)
	maps.Copy(either, got)
	var errs []error
	for _, path := range either.paths() {
		if _, wanted := f[path]; !wanted || got[path] != f[path] {
			errs = append(errs, fmt.Errorf("%s has %q for %s, want %q", source, got[path], path, f[path]))
		}
	}
	return errors.Join(errs...)
}
