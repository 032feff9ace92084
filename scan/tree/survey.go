package tree

import (
	"context"
	"io"
	"runtime"
	"slices"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/ordered"
	"fsu/scan/internal/stamp"
	"fsu/scan/internal/walker"
	"fsu/scan/walk"
)

// A Config says what a tree holds, and how it is surveyed.
type Config struct {
	// Dir is the root's absolute path, with no link in it.
	Dir string
	// Rules and Deny are as in walk.Scope. What they leave out is never read.
	Rules ignore.Config
	Deny  func(rel string, isDir bool) bool
	// Watch makes the tree follow changes. It then leaves out virtual file
	// systems too, where reading a file may download it.
	Watch bool
	// MaxWatches, if positive, limits the directories watched below the system's own limit.
	MaxWatches int
}

// An Indexer extends a catalog during a survey.
type Indexer interface {
	// NewWorker returns a function for one goroutine to call on each file that the
	// catalog lacks. That returns the number of the file's new record, or 0.
	NewWorker() func(File) uint32
	// Proceed is called between steps, and may block. After an error the survey
	// looks at nothing more.
	Proceed() error
}

// A File is an open file that an Indexer may read.
type File interface {
	Size() int64
	// Fill reads from offset until p is full or the file ends.
	Fill(p []byte, offset int64) (int, error)
	// Reader reads from offset on.
	Reader(offset int64) io.Reader
	// Stamp is for when the file has been read. It is zero if what was read cannot be trusted.
	Stamp() uint64
}

// Survey walks a tree in parallel, and matches its files with those known.
// The caller must Close the tree, and Start it before any search.
func Survey(ctx context.Context, cfg Config, known Catalog, indexer Indexer) (*Tree, error) {
	w, err := walker.New(&walk.Scope{Rules: cfg.Rules, Deny: cfg.Deny})
	if err != nil {
		return nil, err
	}
	t := &Tree{cfg: cfg, catalog: known, walker: w, stamps: stamp.For(cfg.Dir)}
	t.began = time.Now()
	dir := w.Open(walk.Root{Path: cfg.Dir}, func(problem error) { err = problem })
	if dir == nil {
		return nil, err
	}
	dir.Prefix = ""
	t.startWatcher()
	root := &dirNode{}
	s := survey{Tree: t, indexer: indexer, proceed: indexer.Proceed}
	s.run(root, dir)
	t.root = root
	if err := ctx.Err(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// A survey fills in all of a tree, or a directory that is new to it.
type survey struct {
	*Tree
	indexer Indexer // or nil
	proceed func() error
	queue   *ordered.Queue[surveyJob, struct{}]
}

type surveyJob func(*surveyWorker)

type surveyWorker struct {
	*survey
	task   *ordered.Task[surveyJob, struct{}]
	lister fsys.Lister
	known  []fsys.Entry      // reused for each listing from the catalog
	index  func(File) uint32 // made when first needed
}

// surveyBatch is the number of files in one job.
const surveyBatch = 64

// run fills in d from the open directory, and releases that.
func (s *survey) run(d *dirNode, dir *walker.Dir) {
	s.queue = ordered.New[surveyJob, struct{}](runtime.GOMAXPROCS(0), 0, func() {
		w := &surveyWorker{survey: s}
		for w.task = s.queue.Next(nil); w.task != nil; w.task = s.queue.Next(w.task) {
			w.task.Job(w)
		}
	}, nil)
	s.queue.Run(func(w *surveyWorker) { w.visitDir(d, dir) })
}

func (w *surveyWorker) visitDir(d *dirNode, dir *walker.Dir) {
	defer dir.Release()
	if w.proceed() != nil {
		return
	}
	// The watch comes before the listing, so that no change falls between them.
	w.addWatch(d, dir.Handle)
	if w.cfg.Watch && dir.Handle.Virtual() {
		return
	}
	w.list(d, dir)
	w.findLinkedRules(d, dir.Handle)
	kept := d.setEntries(dir, d.listing, d.report)
	d.rules = dir.Rules
	var jobs []surveyJob
	for batch := range slices.Chunk(d.nodes, surveyBatch) {
		jobs = append(jobs, func(w *surveyWorker) {
			defer dir.Release()
			w.visitFiles(batch, dir.Handle)
		})
	}
	for i, e := range kept {
		if n := &d.nodes[i]; e.Kind == fsys.Directory {
			n.dir = &dirNode{rel: n.path + "/", parent: d}
			jobs = append(jobs, func(w *surveyWorker) {
				child := dir.Enter(d.nameOf(n), n.dir.report)
				dir.Release()
				if child != nil {
					w.visitDir(n.dir, child)
				}
			})
		}
	}
	dir.Hold(len(jobs))
	w.queue.Add(w.task, jobs...)
}

func (w *surveyWorker) list(d *dirNode, dir *walker.Dir) {
	info, err := dir.Handle.Info()
	d.id = info.ID
	// Only on a local file system do a directory's times keep up with its entries.
	if err == nil && dir.Handle.Local() && w.settled(info, true) {
		d.stamp = w.stamps.Of(Prefix(w.cfg.Dir)+d.rel, info)
	}
	if known := w.catalog.Listing(d.stamp); known != nil {
		w.known = w.known[:0]
		for e := range known {
			w.known = append(w.known, fsys.Entry{Name: e.Name, Kind: fsys.Kind(e.Kind)})
		}
		d.listing = slices.Clone(w.known)
		return
	}
	d.listing = slices.Clone(dir.List(&w.lister, func(err error) {
		d.report(err)
		d.stamp = 0
	}))
}

// hasOtherName reports whether a file may be written with no event in its
// directory: through a symbolic link's target, a hard link or a mount's source.
func (t *Tree) hasOtherName(name string, info fsys.Info) bool {
	return info.Kind == fsys.Symlink || info.Links > 1 || t.watcher != nil && t.watcher.mountNames[name]
}

func (t *Tree) findLinkedRules(d *dirNode, dir fsys.Dir) {
	for _, e := range d.listing {
		if e.Kind == fsys.Directory || ignore.MarkerOf(e.Name) == 0 {
			continue
		}
		if info, err := dir.Stat(e.Name, false); err == nil && t.hasOtherName(e.Name, info) {
			d.linkedRules = append(d.linkedRules, Prefix(t.cfg.Dir)+d.rel+e.Name)
		}
	}
}

func (w *surveyWorker) visitFiles(nodes []node, dir fsys.Dir) {
	for i := range nodes {
		n := &nodes[i]
		if n.dir != nil || w.proceed() != nil {
			continue
		}
		// A file that cannot be read stays unknown, and each search reports why.
		info, err := dir.Stat(n.name(), false)
		if err != nil {
			continue
		}
		n.linked, n.inode = w.hasOtherName(n.name(), info), info.ID.Inode
		now := w.stamps.Of(n.name(), info)
		n.record = w.catalog.Find(now)
		if w.indexer != nil && n.record == 0 && w.settled(info, dir.Local()) {
			n.record = w.indexFile(dir, n.name(), info, now)
		}
	}
}

// settled reports whether info can be trusted to change with the next write.
// A survey that indexes waits briefly for what was written just before it began.
func (s *survey) settled(info fsys.Info, local bool) bool {
	at := stamp.SettlesAt(info, local)
	if s.indexer != nil && at.Before(s.began.Add(4*stamp.FineMargin)) {
		time.Sleep(time.Until(at))
	}
	return !time.Now().Before(at)
}

func (w *surveyWorker) indexFile(dir fsys.Dir, name string, info fsys.Info, stamp uint64) uint32 {
	f, err := dir.Open(name, false)
	if err != nil {
		return 0
	}
	defer f.Close()
	// Only the first write to a page of a shared mapping changes the file's times.
	if f.HasWriter() {
		return 0
	}
	if w.index == nil {
		w.index = w.indexer.NewWorker()
	}
	return w.index(&openFile{f, info, stamp})
}

// An openFile is a File, with the stat from before it was opened.
type openFile struct {
	fsys.File
	before fsys.Info
	stamp  uint64
}

func (f *openFile) Size() int64 { return f.before.Size }

func (f *openFile) Stamp() uint64 {
	if after, err := f.Info(); err != nil || after != f.before {
		return 0
	}
	// A file in /proc or /sys has more to read than its size says, or less.
	var probe [2]byte
	if n, err := f.Fill(probe[:], max(f.Size()-1, 0)); err != nil || int64(n) != min(f.Size(), 1) {
		return 0
	}
	return f.stamp
}
