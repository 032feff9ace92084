package index

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// An event says that something happened to a name in a watched directory.
type event struct {
	watch   int32
	name    string // empty for the directory itself
	relists bool   // the name came or went, or is a directory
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
	for input, was := range r.inputs {
		if now, _ := inputStamp(input); now != was {
			r.fail(errNewRules)
		}
	}
	if len(changes)+len(r.missed)+len(r.linked) == 0 {
		return true
	}
	r.changing.Lock()
	defer r.changing.Unlock()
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
	byDir := map[*dirNode]*change{}
	complete := r.watcher.drain(func(e event) {
		r.events++
		d := r.dirs[e.watch]
		switch {
		case d == nil, e.name == "" && d != r.root: // Its parent hears of it too.
			return
		case e.name == "":
			r.fail(errMoved)
		case ignore.MarkerOf(e.name) != 0 && d == r.root:
			r.fail(errNewRules)
		case ignore.MarkerOf(e.name) != 0:
			// New rules are applied by surveying their directory as if it were new.
			d, e = d.parent, event{name: path.Base(d.rel), relists: true}
		}
		c := byDir[d]
		if c == nil {
			c = &change{dir: d, names: map[string]bool{}}
			byDir[d], changes = c, append(changes, c)
		}
		c.names[e.name], c.relists = true, c.relists || e.relists
	})
	if !complete {
		r.fail(errLostEvents)
	}
	return changes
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
	if c.relists && r.failure == nil && !d.sameEntries(handle, c.names) {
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
		n.inode = info.ID.Inode
		r.owe(n, info.Size)
		if number := r.catalog.findFile(r.stampOf(name, info)); number != 0 {
			r.catalog.files[number].forget()
			r.suspects = append(r.suspects, r.catalog.files[number].Stamp)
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

func (r *resident) relist(ctx context.Context, dir *walk.Dir, c *change, shared map[uint64]bool) {
	d := c.dir
	gone := func(error) { r.fail(errMoved) }
	listing := dir.List(&r.lister, gone)
	kept, ignored := dir.Select(listing, gone)
	before := dirNode{rel: d.rel, nodes: d.nodes}
	d.setEntries(listing, kept, ignored)
	for i, e := range kept {
		n, isDir := &d.nodes[i], e.Kind == fsys.Directory
		if old := before.find(e.Name); old != nil && (old.dir != nil) == isDir && (!isDir || !c.names[e.Name]) {
			*n, old.dir, old.owed = *old, nil, 0
			continue
		}
		if isDir {
			n.dir = r.surveyNew(ctx, dir, d.nameOf(n), shared)
			n.dir.parent = d
		}
	}
	for _, left := range before.nodes {
		if r.backlog -= left.owed; left.dir != nil {
			r.drop(left.dir)
		}
	}
}

func (r *resident) surveyNew(ctx context.Context, parent *walk.Dir, name string, shared map[uint64]bool) *dirNode {
	top := &dirNode{rel: parent.Rel + name + "/"}
	s := survey{ctx: ctx, stamper: r.stamper, known: r.catalog, watch: r.watch, mountNames: r.watcher.mountNames, skipsVirtual: true, rootPrefix: dirPrefix(r.dir), workers: runtime.GOMAXPROCS(0), began: time.Now()}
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
			if info, err := root.Stat(n.path, false); err != nil || r.stampOf(n.name(), info) != record.Stamp || record.state() == forgotten {
				d.changed()
				r.owe(n, info.Size)
			}
		}
	}
}
