package tree

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/walker"
)

// An event says that something happened to a name in a watched directory.
type event struct {
	watch   int32
	name    string // empty for the directory itself
	entries bool   // the name came or went, or is a directory
}

// A change gathers the events of one directory.
type change struct {
	dir     *dirNode
	names   map[string]bool
	entries bool // as in event, for any of the names
	// retracked says that git tracks other files in or below the directory.
	retracked bool
}

// CatchUp applies every change made before the call. After an error the tree
// lists nothing, and should be closed.
//
// It returns the stamps of the files that had an event and yet kept their stamp.
// It has forgotten their records, and no later catalog may trust those stamps.
func (t *Tree) CatchUp(ctx context.Context) (forgotten []uint64, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for round := 1; t.failure == nil && !t.applyEvents(ctx); round++ {
		if round == maxRounds {
			t.fail(errMoved)
		}
	}
	forgotten, t.forgotten = t.forgotten, nil
	return forgotten, t.failure
}

// applyEvents reports false if a directory moved while its events were being
// applied; the event of that move is then in the queue.
func (t *Tree) applyEvents(ctx context.Context) (done bool) {
	changes := slices.Concat(t.drain(), t.followIndexes())
	for path, was := range t.ruleFiles {
		if now, _ := ruleFileStamp(path); now != was {
			t.fail(errNewRules)
		}
	}
	if len(changes)+len(t.missed)+len(t.linked) == 0 {
		return true
	}
	t.readers.Lock()
	defer t.readers.Unlock()
	root, err := fsys.WorkingDir().OpenDir(t.cfg.Dir, false)
	if err != nil {
		t.fail(errMoved)
		return true
	}
	defer root.Close()
	// Old directories are dropped before new ones are added, since one that moved keeps its watch.
	for _, c := range changes {
		t.dropTouchedDirs(c)
	}
	shared := map[uint64]bool{}
	missed := t.missed
	t.missed = nil
	for _, c := range append(missed, changes...) {
		if t.dirs[c.dir.watch] == c.dir && !t.apply(ctx, root, c, shared) {
			t.missed = append(t.missed, c)
		}
	}
	t.markLinked(shared)
	t.checkLinked(root)
	return len(t.missed) == 0
}

func (t *Tree) drain() (changes []*change) {
	byDir := map[*dirNode]*change{}
	complete := t.watcher.drain(func(e event) {
		t.events++
		d := t.dirs[e.watch]
		switch {
		case d == nil, e.name == "" && d != t.root: // Its parent gets an event too.
			return
		case e.name == "":
			t.fail(errMoved)
		case ignore.MarkerOf(e.name) != 0 && d == t.root:
			t.fail(errNewRules)
		case ignore.MarkerOf(e.name) != 0:
			// New rules are applied by surveying their directory as if it were new.
			d, e = d.parent, event{name: path.Base(d.rel), entries: true}
		}
		c := byDir[d]
		if c == nil {
			c = &change{dir: d, names: map[string]bool{}}
			byDir[d], changes = c, append(changes, c)
		}
		c.names[e.name] = true
		c.entries = c.entries || e.entries
	})
	if !complete {
		t.fail(ErrLostEvents)
	}
	return changes
}

func (t *Tree) dropTouchedDirs(c *change) {
	for name := range c.names {
		if n := c.dir.find(name); n != nil && n.dir != nil {
			t.drop(n.dir)
		}
	}
}

func (t *Tree) drop(top *dirNode) {
	top.each(func(d *dirNode) {
		if t.dirs[d.watch] == d {
			t.watcher.remove(d.watch)
			delete(t.dirs, d.watch)
		}
		delete(t.linked, d)
		delete(t.indexOwners, d)
	})
}

// apply brings one directory up to date, and adds to shared the inodes of its
// changed files that have several names. It fails if the directory has moved.
func (t *Tree) apply(ctx context.Context, root fsys.Dir, c *change, shared map[uint64]bool) bool {
	d := c.dir
	handle, err := root.OpenDirBelow("./" + d.rel)
	if err != nil {
		return false
	}
	d.changed()
	dir := t.walker.Resume(handle, d.rel, d.rules)
	defer dir.Release()
	if info, err := handle.Info(); err != nil || info.ID != d.id {
		return false
	}
	if t.failure == nil && (c.retracked || c.entries && !d.sameEntries(handle, c.names)) {
		t.relist(ctx, dir, c, shared)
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
		n.inode = info.ID.Inode
		t.dropRecord(n, info.Size)
		now := t.stamps.Of(name, info)
		if number := t.catalog.Find(now); number != 0 {
			t.catalog.Forget(number)
			t.forgotten = append(t.forgotten, now)
		}
	}
	return true
}

// sameEntries reports whether each name is still a file in scope, or still
// absent, as after a save through a temporary file. Listing a directory of
// 100,000 files again would cost a hundred searches.
func (d *dirNode) sameEntries(handle fsys.Dir, names map[string]bool) bool {
	for name := range names {
		info, err := handle.Stat(name, false)
		if n := d.find(name); n != nil {
			if n.dir != nil || err != nil || info.Kind != fsys.Regular {
				return false
			}
			continue
		}
		_, leftOut := slices.BinarySearch(d.leftOut, name)
		if leftOut || !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	return true
}

func (t *Tree) relist(ctx context.Context, dir *walker.Dir, c *change, shared map[uint64]bool) {
	d := c.dir
	gone := func(error) { t.fail(errMoved) }
	before := dirNode{rel: d.rel, nodes: d.nodes}
	kept := d.setEntries(dir, dir.List(&t.lister, gone), gone)
	for i, e := range kept {
		n, isDir := &d.nodes[i], e.Kind == fsys.Directory
		if old := before.find(e.Name); old != nil && (old.dir != nil) == isDir && (!isDir || !c.names[e.Name]) {
			*n = *old
			old.dir, old.backlog = nil, 0
			continue
		}
		if isDir {
			n.dir = t.surveyNew(ctx, dir, d.nameOf(n), shared)
			n.dir.parent = d
		} else {
			t.dropRecord(n, 0)
		}
	}
	for _, left := range before.nodes {
		t.backlog -= left.backlog
		if left.dir != nil {
			t.drop(left.dir)
		}
	}
}

func (t *Tree) surveyNew(ctx context.Context, parent *walker.Dir, name string, shared map[uint64]bool) *dirNode {
	top := &dirNode{rel: parent.Rel + name + "/"}
	s, began := survey{Tree: t, proceed: ctx.Err}, time.Now()
	if dir := parent.Enter(name, top.report); dir != nil {
		s.run(top, dir)
	}
	t.fail(ctx.Err())
	t.track(top, began)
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
func (t *Tree) markLinked(inodes map[uint64]bool) {
	if len(inodes) == 0 {
		return
	}
	t.root.each(func(d *dirNode) {
		for i := range d.nodes {
			if n := &d.nodes[i]; n.dir == nil && inodes[n.inode] {
				n.linked, t.linked[d] = true, true
			}
		}
	})
}

// checkLinked stats the files that can change with no event.
func (t *Tree) checkLinked(root fsys.Dir) {
	checked := 0
	for d := range t.linked {
		for i := range d.nodes {
			n := &d.nodes[i]
			if !n.linked || n.record == 0 {
				continue
			}
			checked++
			if checked > maxLinked {
				t.fail(errManyLinks)
				return
			}
			info, err := root.Stat(n.path, false)
			now := t.stamps.Of(n.name(), info)
			if err != nil || now != t.catalog.Record(n.record).Stamp || t.catalog.Find(now) == 0 {
				d.changed()
				t.dropRecord(n, info.Size)
			}
		}
	}
}
