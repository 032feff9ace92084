package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"fsu/internal/phrase"
	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/index"
)

// scan runs a search. Every search that a tool makes goes through here.
func (c *Reader) scan(req scan.Request, sink scan.Sink) (scan.Summary, error) {
	req.Index = c.core.Indexes.source(req.Scope.Rules.Ceiling, false)
	return scan.Search(c.Ctx, req, sink)
}

// Indexes keeps the allowed directories indexed.
type Indexes struct {
	config Config
	mu     sync.Mutex
	cache  *index.Cache // nil if there is to be no index
	live   map[string]*index.Live
}

// Follow starts to index the directories of ws, and stops on any others.
func (x *Indexes) Follow(ws *workspace.Workspace) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.config.NoIndex {
		return
	}
	dir, err := x.config.CacheDir, error(nil)
	if dir == "" {
		dir, err = workspace.CacheDir()
	}
	if err != nil {
		x.config.Log.Warn("searching without an index", "error", err)
		return
	}
	x.cache = &index.Cache{Dir: dir}
	old := x.live
	x.live = map[string]*index.Live{}
	for _, root := range ws.Roots() {
		live := cmp.Or(x.live[root.Path], old[root.Path])
		delete(old, root.Path)
		if live == nil && !HoldsHome(root.Path) {
			tree := index.Tree{Dir: root.Path, Rules: scopeRules(root.Path, false), Deny: deniedBelow(ws, root.Path)}
			if live, err = x.cache.Watch(tree); err != nil {
				x.config.Log.Warn("searching without an index", "error", err)
			}
		}
		if live != nil {
			x.live[root.Path] = live
		}
	}
	for _, live := range old {
		live.Close()
	}
}

// source returns the index for a search in the allowed directory root, or nil.
// A search that leads to a write asks for a sweep.
func (x *Indexes) source(root string, sweep bool) index.Source {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch live := x.live[root]; {
	case x.cache == nil:
		return nil
	case live == nil:
		return x.cache // Someone else may have indexed a part of it.
	case sweep:
		return live.Swept()
	default:
		return live
	}
}

// Yield makes the indexing give way to a call, until resume.
func (x *Indexes) Yield() (resume func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	resumes := make([]func(), 0, len(x.live))
	for _, live := range x.live {
		resumes = append(resumes, live.Yield())
	}
	return func() {
		for _, resume := range resumes {
			resume()
		}
	}
}

func (x *Indexes) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, live := range x.live {
		live.Close()
	}
	x.live = nil
}

// Status returns the state of the index for server_info: ready, building
// or off, and any detail after that.
func (x *Indexes) Status() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.cache == nil {
		return "off"
	}
	if len(x.live) == 0 {
		return "off (a home directory, the root of a file system and a FUSE or virtual one are not indexed unasked)"
	}
	state := "off"
	var details []string
	for _, root := range slices.Sorted(maps.Keys(x.live)) {
		status := x.live[root].Status()
		if status.Ready && state == "off" {
			state = "ready"
		} else if !status.Ready && status.Err == nil {
			state = "building"
		}
		detail := describeIndex(status)
		if len(x.live) > 1 {
			detail = root + ": " + detail
		}
		details = append(details, detail)
	}
	return fmt.Sprintf("%s (%s)", state, strings.Join(details, "; "))
}

func describeIndex(status index.Status) string {
	size := fmt.Sprintf("%s, %s", phrase.Count(status.Stats.Files, "file"), humanize.Bytes(uint64(status.Stats.Size)))
	switch {
	case status.Err != nil:
		return "the last update failed: " + status.Err.Error()
	case !status.Ready:
		return "searches give the same answers meanwhile"
	case status.Sweeps != nil:
		return size + ", checked on each search because " + status.Sweeps.Error()
	}
	return size + ", watched for changes"
}
