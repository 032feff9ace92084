package git

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fsu/internal/workspace"
)

// A Memory spares later calls the two commands that find a repository and list
// its settings. It keeps git's answers, never our judgement of them, and only
// while every file that they came from is the same. The zero Memory is empty.
type Memory struct {
	mu    sync.Mutex
	known map[string]*recollection // by directory and environment
}

// maxRemembered is more directories than a session runs git in.
const maxRemembered = 64

// A discovery is what git says of the repository that holds a directory.
type discovery struct {
	top, gitDir, commonDir string
	settings               settings
}

type recollection struct {
	discovery
	// systemFile holds the machine's settings, if it exists.
	systemFile string
	// inputs are the paths that the discovery depends on, and states what they held
	// before git was asked. A first discovery has none, as they were not yet known.
	inputs []string
	states map[string]state
}

// A state is what is at a path; both are nil if nothing is.
type state struct {
	info    fs.FileInfo
	content *string
}

// maxInput is far larger than any file of settings.
const maxInput = 1 << 20

// statesOf returns nil if it cannot tell the state of each path.
func statesOf(paths []string) map[string]state {
	states := make(map[string]state, len(paths))
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case workspace.IsMissing(err):
			states[path] = state{}
		case err != nil || info.Size() > maxInput:
			return nil
		case info.Mode().IsRegular():
			content, err := os.ReadFile(path)
			if err != nil {
				return nil
			}
			states[path] = state{info, new(string(content))}
		default:
			states[path] = state{info: info}
		}
	}
	return states
}

func (s state) same(other state) bool {
	switch {
	case s.content != nil && other.content != nil:
		return *s.content == *other.content
	case s.info == nil || other.info == nil:
		return s.info == other.info
	}
	return s.content == other.content && os.SameFile(s.info, other.info)
}

// discover returns the repository that holds r.start, from memory if it can.
func (m *Memory) discover(r *Repo) (discovery, error) {
	key := fmt.Sprintf("%q %q %q %q", r.start, r.program, r.env, r.overrides)
	m.mu.Lock()
	old := cmp.Or(m.known[key], &recollection{})
	m.mu.Unlock()
	states := statesOf(old.inputs)
	if old.states != nil && states != nil && maps.EqualFunc(old.states, states, state.same) {
		return old.discovery, r.pin(old.discovery)
	}

	fresh := &recollection{systemFile: old.systemFile}
	var asking sync.WaitGroup
	if run := r.runner; fresh.systemFile == "" {
		asking.Go(func() { fresh.systemFile = run.systemFile() })
	}
	found, err := r.discover()
	if asking.Wait(); err != nil {
		return found, err
	}
	fresh.discovery, fresh.inputs = found, r.inputs(found, fresh.systemFile)
	if fresh.inputs != nil && slices.Equal(fresh.inputs, old.inputs) {
		fresh.states = states
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil || len(m.known) == maxRemembered {
		m.known = map[string]*recollection{}
	}
	m.known[key] = fresh
	return found, nil
}

// systemFile returns where git looks for the machine's settings, or "". Before
// version 2.42 it tells only an editor.
func (r runner) systemFile() string {
	out, _ := r.withVariable("GIT_EDITOR=echo").output("config", "--system", "--edit") // Without it, nothing is remembered.
	return strings.TrimSuffix(out, "\n")
}

// inputs returns every path, present or not, that could change a discovery, or
// nil if they cannot all be named.
func (r *Repo) inputs(d discovery, systemFile string) []string {
	home := os.Getenv("HOME")
	paths := []string{
		systemFile, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), systemFile),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		filepath.Join(d.top, ".git"), d.gitDir, filepath.Join(d.gitDir, "commondir"),
		filepath.Join(d.gitDir, "config.worktree"), filepath.Join(d.commonDir, "config"),
	}
	for dir := r.start; len(dir) > len(d.top); dir = filepath.Dir(dir) {
		paths = append(paths, filepath.Join(dir, ".git"), filepath.Join(dir, ".git", "HEAD"), filepath.Join(dir, "HEAD"))
	}
	for _, s := range d.settings {
		if s.file != "" {
			paths = append(paths, s.file)
		}
		if file, known := r.included(s); !known {
			return nil
		} else if file != "" {
			paths = append(paths, file)
		}
		if strings.HasPrefix(s.key, "includeif.onbranch:") {
			paths = append(paths, filepath.Join(d.gitDir, "HEAD"), filepath.Join(d.gitDir, "reftable", "tables.list"))
		}
		// The repository then need not be the one in the top directory.
		if s.key == "core.worktree" {
			for dir := d.top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
				paths = append(paths, filepath.Join(filepath.Dir(dir), ".git"))
			}
		}
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsAbs(path) }) {
		return nil
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
