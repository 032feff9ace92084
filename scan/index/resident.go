package index

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// The reasons why a resident tree cannot be kept, or no longer holds.
var (
	errWatchLimit = errors.New("the limit on inotify watches is reached")
	errNotLocal   = errors.New("the tree is not all on a local file system")
	errTwoPaths   = errors.New("a directory is reached by two paths")
	errLongPath   = errors.New("a path is too long to open in one step")
	errManyLinks  = errors.New("many files have hard links")
	errLostEvents = errors.New("too many changes came at once, or a mount changed")
	errNewRules   = errors.New("ignore rules changed")
	errMoved      = errors.New("a directory was replaced")
)

const (
	// maxDirPath leaves room for a name within PATH_MAX.
	maxDirPath = 4096 - 256
	// maxLinked is the number of files with several names past which the
	// parallel sweep is faster than checking them one by one.
	maxLinked = 10_000
	// maxRounds is how often to chase directories that keep moving.
	maxRounds = 4
)

// An event says that something happened to a name in a watched directory.
type event struct {
	watch   int32
	name    string // empty for the directory itself
	relists bool   // the name came or went, or is a directory
}

// A resident is a tree in memory that events keep equal to the one on disk.
// Once it fails it stays failed, and a new one is made in its place.
type resident struct {
	watcher *watcher
	dir     string
	walker  *walk.Walker
	catalog *catalog
	root    *dirNode
	lister  fsys.Lister

	// mu guards dirs and failure during a survey, which is parallel.
	mu      sync.Mutex
	dirs    map[int32]*dirNode
	failure error
	// maxWatches, if set, stands in for the system's limit.
	maxWatches int

	// inputs are the files outside the watched directories that rules came from.
	inputs map[string]stamp
	linked map[*dirNode]bool // the directories that hold files with several names
	missed []*change         // of directories that were not in their place
	// suspects are files that had an event and kept their stamp.
	suspects []stamp
	// backlog estimates what the unindexed files add to each search, in bytes.
	backlog int64
	events  int
}

// openCost is the number of bytes that could be searched in the time of an open.
const openCost = 32 << 10

func (r *resident) fail(err error) {
	if r.failure == nil {
		r.failure = err
	}
}

func (r *resident) watch(d *dirNode, handle fsys.Dir) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.failure != nil:
	case !handle.Local():
		r.fail(errNotLocal)
	case len(d.rel) > maxDirPath:
		r.fail(errLongPath)
	case r.maxWatches > 0 && len(r.dirs) >= r.maxWatches:
		r.fail(errWatchLimit)
	default:
		id, err := r.watcher.add(handle)
		if err == nil && r.dirs[id] != nil {
			// Once the first survey is over, the likely cause is a move.
			if err = errTwoPaths; r.root != nil {
				err = errMoved
			}
		}
		if r.fail(err); err == nil {
			d.watch, r.dirs[id] = id, d
		}
	}
}

// adopt takes note of what a survey that began at the given time found below top.
func (r *resident) adopt(top *dirNode, began time.Time) {
	top.each(func(d *dirNode) {
		for i := range d.nodes {
			if n := &d.nodes[i]; n.linked {
				r.linked[d] = true
			} else if n.dir == nil && n.record == 0 {
				r.backlog += openCost
			}
		}
		if d.rules == nil {
			return
		}
		for _, path := range d.rules.Inputs() {
			now, settles := inputStamp(path)
			// If it changed about when it was read, the rules may be older than the stamp.
			if old, seen := r.inputs[path]; settles.After(began) || seen && old != now {
				r.fail(errNewRules)
			}
			r.inputs[path] = now
		}
	})
}

func inputStamp(path string) (s stamp, settles time.Time) {
	info, err := fsys.WorkingDir().Stat(path, true)
	if err != nil {
		return 0, time.Time{}
	}
	if info.Kind != fsys.Regular {
		// Of a .git directory, only the presence matters.
		return stampOf(path, fsys.Info{ID: info.ID}), time.Time{}
	}
	return stampOf(path, info), settlesAt(info, true)
}

// A change gathers the events of one directory.
type change struct {
	dir     *dirNode
	names   map[string]bool
	relists bool
}

// catchUp applies every change made before the call. Unless it fails, the tree is then current.
func (r *resident) catchUp(ctx context.Context) {
	for range maxRounds {
		if r.failure != nil || r.applyEvents(ctx) {
			return
		}
	}
	r.fail(errMoved)
}

// applyEvents reports false if a directory moved while its events were being
// applied; the event of that move is then in the queue.
func (r *resident) applyEvents(ctx context.Context) (done bool) {
	changes := r.drain()
	for path, was := range r.inputs {
		if now, _ := inputStamp(path); now != was {
			r.fail(errNewRules)
		}
	}
	if len(changes)+len(r.missed)+len(r.linked) == 0 {
		return true
	}
	root, err := fsys.WorkingDir().OpenDir(r.dir, false)
	if err != nil {
		r.fail(errMoved)
		return true
	}
	defer root.Close()
	// All that is gone goes first, since a moved directory keeps its watch.
	for _, c := range changes {
		r.dropTouchedDirs(c)
	}
	shared := map[uint64]bool{}
	missed := r.missed
	r.missed = nil
	for _, c := range append(missed, changes...) {
		if r.dirs[c.dir.watch] == c.dir && !r.apply(ctx, root, c, shared) {
			r.missed = append(r.missed, c)
		}
	}
	r.markLinked(shared)
	r.checkLinked(root)
	return len(r.missed) == 0
}

func (r *resident) drain() (changes []*change) {
	byWatch := map[int32]*change{}
	complete := r.watcher.drain(func(e event) {
		r.events++
		d := r.dirs[e.watch]
		switch {
		case d == nil, e.name == "" && d != r.root: // Its parent hears of it too.
			return
		case e.name == "":
			r.fail(errMoved)
		case ignore.MarkerOf(e.name) != 0:
			r.fail(errNewRules)
		}
		c := byWatch[e.watch]
		if c == nil {
			c = &change{dir: d, names: map[string]bool{}}
			byWatch[e.watch], changes = c, append(changes, c)
		}
		c.names[e.name], c.relists = true, c.relists || e.relists
	})
	if !complete {
		r.fail(errLostEvents)
	}
	return changes
}

func (d *dirNode) find(name string) *node {
	i, found := slices.BinarySearchFunc(d.nodes, name, func(n node, name string) int {
		return strings.Compare(n.path[len(d.rel):], name)
	})
	if !found {
		return nil
	}
	return &d.nodes[i]
}

func (r *resident) dropTouchedDirs(c *change) {
	for name := range c.names {
		if n := c.dir.find(name); n != nil && n.dir != nil {
			r.drop(n.dir)
		}
	}
}

func (r *resident) drop(top *dirNode) {
	top.each(func(d *dirNode) {
		if r.dirs[d.watch] == d {
			r.watcher.remove(d.watch)
			delete(r.dirs, d.watch)
		}
		delete(r.linked, d)
	})
}

// apply brings one directory up to date, and adds to shared the inodes of its
// changed files that have several names. It fails if the directory has moved.
func (r *resident) apply(ctx context.Context, root fsys.Dir, c *change, shared map[uint64]bool) bool {
	d := c.dir
	handle, err := root.OpenDirBelow("./" + d.rel)
	if err != nil {
		return false
	}
	d.changed()
	dir := r.walker.Resume(handle, d.rel, d.rules)
	defer dir.Release()
	if info, err := handle.Info(); err != nil || info.ID != d.id {
		return false
	}
	if c.relists && r.failure == nil {
		r.relist(ctx, dir, c, shared)
	}
	for name := range c.names {
		n := d.find(name)
		if n != nil && n.dir != nil {
			continue
		}
		// A name out of scope matters too, if it is another for a file in scope.
		info, err := handle.Stat(name, false)
		if err == nil && info.Kind == fsys.Regular && info.Links > 1 {
			shared[info.ID.Inode] = true
		}
		if n == nil {
			continue
		}
		n.record, n.inode = 0, info.ID.Inode
		r.backlog += openCost + info.Size
		if number := r.catalog.findFile(stampOf(name, info)); number != 0 {
			r.catalog.files[number].forget()
			r.suspects = append(r.suspects, r.catalog.files[number].Stamp)
		}
	}
	return true
}

func (r *resident) relist(ctx context.Context, dir *walk.Dir, c *change, shared map[uint64]bool) {
	d := c.dir
	gone := func(error) { r.fail(errMoved) }
	kept, ignored := dir.Select(dir.List(&r.lister, gone), gone)
	nodes := make([]node, len(kept))
	for i, e := range kept {
		n, isDir := &nodes[i], e.Kind == fsys.Directory
		if old := d.find(e.Name); old != nil && (old.dir != nil) == isDir && (!isDir || !c.names[e.Name]) {
			*n, old.dir = *old, nil
			continue
		}
		if n.path = d.rel + e.Name; isDir {
			n.dir = r.surveyNew(ctx, dir, e.Name, shared)
			n.dir.parent = d
		}
	}
	for _, left := range d.nodes {
		if left.dir != nil {
			r.drop(left.dir)
		}
	}
	d.nodes, d.ignored = nodes, ignored
}

func (r *resident) surveyNew(ctx context.Context, parent *walk.Dir, name string, shared map[uint64]bool) *dirNode {
	top := &dirNode{rel: parent.Rel + name + "/"}
	s := survey{ctx: ctx, known: r.catalog, watch: r.watch, rootPrefix: dirPrefix(r.dir), workers: runtime.GOMAXPROCS(0), began: time.Now()}
	if dir := parent.Enter(name, top.report); dir != nil {
		s.run(top, dir)
	}
	r.fail(ctx.Err())
	r.adopt(top, s.began)
	top.each(func(d *dirNode) {
		for _, n := range d.nodes {
			if n.linked {
				shared[n.inode] = true
			}
		}
	})
	return top
}

// markLinked notes the files that have gained a second name, of which their
// own directory is not told.
func (r *resident) markLinked(inodes map[uint64]bool) {
	if len(inodes) == 0 {
		return
	}
	r.root.each(func(d *dirNode) {
		for i := range d.nodes {
			if n := &d.nodes[i]; n.dir == nil && inodes[n.inode] {
				n.linked, r.linked[d] = true, true
			}
		}
	})
}

func (r *resident) checkLinked(root fsys.Dir) {
	checked := 0
	for d := range r.linked {
		for i := range d.nodes {
			n := &d.nodes[i]
			if !n.linked || n.record == 0 {
				continue
			}
			if checked++; checked > maxLinked {
				r.fail(errManyLinks)
				return
			}
			record := &r.catalog.files[n.record]
			if info, err := root.Stat(n.path, false); err != nil || stampOf(n.name(), info) != record.Stamp || record.state() == forgotten {
				d.changed()
				n.record = 0
				r.backlog += openCost + info.Size
			}
		}
	}
}
