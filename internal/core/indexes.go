package core

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"sync"

	"fsu/internal/journal"
	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/index"
)

// Indexes chooses the index for each search, and keeps the allowed directories indexed.
type Indexes struct {
	config Config
	cache  *index.Cache // nil if there is to be no index
	// noCache says why there is no cache, if that was not asked for.
	noCache error

	mu   sync.Mutex
	live map[string]*index.Live
}

// NewIndexes returns the indexes in config's cache. It opens no file and starts
// nothing, so that a command which only searches needs no [Core].
func NewIndexes(config Config) *Indexes {
	x := &Indexes{config: config}
	if config.NoIndex {
		return x
	}
	dir := config.CacheDir
	if dir == "" {
		dir, x.noCache = workspace.CacheDir()
	}
	if x.noCache == nil {
		x.cache = &index.Cache{Dir: dir}
	}
	return x
}

// Search is scan.Search with the best index for req's scope.
func (x *Indexes) Search(ctx context.Context, req scan.Request, sink scan.Sink) (scan.Summary, error) {
	req.Index = x.source(req.Scope.Rules.Ceiling, false)
	return scan.Search(ctx, req, sink)
}

// ForChange returns req as a search that a change can rest on. The index is
// checked against every file first, and staging files are out of scope.
func (x *Indexes) ForChange(req scan.Request) scan.Request {
	req.Index = x.source(req.Scope.Rules.Ceiling, true)
	req.Scope.Skip = either(req.Scope.Skip, func(rel string, _ bool) bool { return journal.IsTemp(path.Base(rel)) })
	return req
}

// Follow starts to index the directories of ws, and stops on any others.
func (x *Indexes) Follow(ws *workspace.Workspace) {
	if x.noCache != nil {
		x.config.Log.Warn("searching without an index", "error", x.noCache)
	}
	if x.cache == nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	old := x.live
	x.live = map[string]*index.Live{}
	for _, root := range ws.Roots() {
		live := cmp.Or(x.live[root.Path], old[root.Path])
		delete(old, root.Path)
		if live == nil && !HoldsHome(root.Path) {
			tree := index.Tree{Dir: root.Path, Rules: scopeRules(root.Path, false), Deny: deniedBelow(ws, root.Path)}
			var err error
			live, err = x.cache.Watch(tree)
			if err != nil {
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
// With checkAll, every file is checked against it, even if it is watched.
func (x *Indexes) source(root string, checkAll bool) index.Source {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch live := x.live[root]; {
	case x.cache == nil:
		return nil
	case live == nil:
		return x.cache // Someone else may have indexed a part of it.
	case checkAll:
		return live.Swept()
	default:
		return live
	}
}

// Yield pauses the indexing, so that an operation has the processors, until resume is called.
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

// Status returns the state of the index of each allowed directory that has one,
// and whether indexes are used at all.
func (x *Indexes) Status() (byRoot map[string]index.Status, used bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	byRoot = map[string]index.Status{}
	for root, live := range x.live {
		byRoot[root] = live.Status()
	}
	return byRoot, x.cache != nil
}

// HoldsHome reports whether dir is the root of a file system, the home directory or above it.
func HoldsHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = workspace.Real(home)
	}
	return dir == filepath.Dir(dir) || err == nil && workspace.Within(home, dir)
}
