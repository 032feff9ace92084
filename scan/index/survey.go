package index

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/ordered"
	"fsu/scan/walk"
)

// A dirNode is a directory in scope, as a survey found it.
type dirNode struct {
	rel      string // as in walk.Dir
	id       fsys.ID
	rules    *ignore.Dir // nil if the directory could not be opened
	nodes    []node      // the entries in scope, in order
	leftOut  []string    // the names of the others, in order
	ignored  int
	problems []error
	watch    int32
	parent   *dirNode
	summary  *summary // nil until asked for, and after a change
	// linkedRules are the paths of its ignore files that can change under another name.
	linkedRules []string

	// These are kept only until they are in a catalog. The stamp is zero if the
	// listing cannot be trusted to last as long as it.
	stamp   stamp
	listing []fsys.Entry
}

// A node is a file, or a directory if dir is set.
type node struct {
	path   string // below the root
	dir    *dirNode
	record uint32 // the catalog's number for the file as it is now, or 0
	linked bool   // it has other names, through which it can change unseen
	inode  uint64
	owed   int64 // its share of a resident tree's backlog
}

func (n *node) name() string { return path.Base(n.path) }

func (d *dirNode) nameOf(n *node) string { return n.path[len(d.rel):] }

func (d *dirNode) find(name string) *node {
	i, found := slices.BinarySearchFunc(d.nodes, name, func(n node, name string) int {
		return strings.Compare(d.nameOf(&n), name)
	})
	if !found {
		return nil
	}
	return &d.nodes[i]
}

// setEntries makes blank nodes for the entries that were kept, and notes the rest.
// A node never keeps a listing's names, which would keep a whole catalog alive.
func (d *dirNode) setEntries(listing, kept []fsys.Entry, ignored int) {
	d.nodes, d.leftOut, d.ignored = make([]node, 0, len(kept)), nil, ignored
	for _, e := range listing {
		switch {
		case len(d.nodes) == len(kept) || kept[len(d.nodes)].Name != e.Name:
			d.leftOut = append(d.leftOut, strings.Clone(e.Name))
		case d.rel == "":
			d.nodes = append(d.nodes, node{path: strings.Clone(e.Name)})
		default:
			d.nodes = append(d.nodes, node{path: d.rel + e.Name})
		}
	}
}

func (d *dirNode) each(visit func(*dirNode)) {
	visit(d)
	for i := range d.nodes {
		if child := d.nodes[i].dir; child != nil {
			child.each(visit)
		}
	}
}

// A survey walks a tree in parallel, and matches its files with a catalog.
type survey struct {
	stamper
	ctx   context.Context
	known *catalog
	// builder, if set, indexes the files that are not known.
	builder *builder
	// watch, if set, is called for each directory before it is listed.
	watch func(d *dirNode, handle fsys.Dir)
	// mountNames is as in watcher.
	mountNames map[string]bool
	// skipsVirtual leaves out the directories of virtual file systems.
	skipsVirtual bool
	// pause, if set, is called between steps, and may block.
	pause      func()
	rootPrefix string
	workers    int
	began      time.Time

	queue *ordered.Queue[surveyJob, struct{}]
}

type surveyJob func(*surveyor)

type surveyor struct {
	*survey
	task   *ordered.Task[surveyJob, struct{}]
	lister fsys.Lister
	signer *signer
}

// surveyBatch is the number of files in one job.
const surveyBatch = 64

// run fills in d from the open directory, and releases that.
func (s *survey) run(d *dirNode, dir *walk.Dir) {
	s.queue = ordered.New[surveyJob, struct{}](s.workers, 0, func() {
		w := &surveyor{survey: s}
		for w.task = s.queue.Next(nil); w.task != nil; w.task = s.queue.Next(w.task) {
			w.task.Job(w)
		}
	}, nil)
	s.queue.Run(func(w *surveyor) { w.visitDir(d, dir) })
}

func (s *survey) proceed() error {
	if s.pause != nil {
		s.pause()
	}
	if s.builder != nil && s.builder.failed.Load() {
		return errNotWritten
	}
	return s.ctx.Err()
}

func (d *dirNode) report(err error) { d.problems = append(d.problems, err) }

func (w *surveyor) visitDir(d *dirNode, dir *walk.Dir) {
	defer dir.Release()
	if w.proceed() != nil {
		return
	}
	if w.watch != nil {
		w.watch(d, dir.Handle)
	}
	if w.skipsVirtual && dir.Handle.Virtual() {
		return
	}
	w.list(d, dir)
	w.findLinkedRules(d, dir.Handle)
	kept, ignored := dir.Select(d.listing, d.report)
	d.rules = dir.Rules
	d.setEntries(d.listing, kept, ignored)
	var jobs []surveyJob
	for batch := range slices.Chunk(d.nodes, surveyBatch) {
		jobs = append(jobs, func(w *surveyor) {
			defer dir.Release()
			w.visitFiles(batch, dir.Handle)
		})
	}
	for i, e := range kept {
		if n := &d.nodes[i]; e.Kind == fsys.Directory {
			n.dir = &dirNode{rel: n.path + "/", parent: d}
			jobs = append(jobs, func(w *surveyor) {
				child := dir.Enter(d.nameOf(n), n.dir.report)
				if dir.Release(); child != nil {
					w.visitDir(n.dir, child)
				}
			})
		}
	}
	if w.builder == nil {
		d.listing = nil
	}
	dir.Hold(len(jobs))
	w.queue.Add(w.task, jobs...)
}

func (w *surveyor) list(d *dirNode, dir *walk.Dir) {
	// Elsewhere than on a local file system, a directory's times may lag its entries.
	info, err := dir.Handle.Info()
	if d.id = info.ID; err == nil && dir.Handle.Local() && w.settled(info, true) {
		d.stamp = w.stampOf(w.rootPrefix+d.rel, info)
	}
	var known bool
	if d.listing, known = w.known.listing(nil, d.stamp); !known {
		d.listing = slices.Clone(dir.List(&w.lister, func(err error) {
			d.report(err)
			d.stamp = 0
		}))
	}
}

// hasOtherName reports whether a file may be written with no event in its
// directory: through a symbolic link's target, a hard link or a mount's source.
func (s *survey) hasOtherName(name string, info fsys.Info) bool {
	return info.Kind == fsys.Symlink || info.Links > 1 || s.mountNames[name]
}

func (s *survey) findLinkedRules(d *dirNode, dir fsys.Dir) {
	for _, e := range d.listing {
		if e.Kind == fsys.Directory || ignore.MarkerOf(e.Name) == 0 {
			continue
		}
		if info, err := dir.Stat(e.Name, false); err == nil && s.hasOtherName(e.Name, info) {
			d.linkedRules = append(d.linkedRules, s.rootPrefix+d.rel+e.Name)
		}
	}
}

func (w *surveyor) visitFiles(nodes []node, dir fsys.Dir) {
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
		n.record = w.known.findFile(w.stampOf(n.name(), info))
		if w.builder != nil && n.record == 0 && w.settled(info, dir.Local()) {
			n.record = w.indexFile(dir, n.name(), info)
		}
	}
}

// settled reports whether info can be trusted to change with the next write.
// A build waits briefly for what was written just before it began.
func (w *surveyor) settled(info fsys.Info, local bool) bool {
	at := settlesAt(info, local)
	if w.builder != nil && at.Before(w.began.Add(4*fineMargin)) {
		time.Sleep(time.Until(at))
	}
	return !time.Now().Before(at)
}

func (w *surveyor) indexFile(dir fsys.Dir, name string, info fsys.Info) uint32 {
	f, err := dir.Open(name, false)
	if err != nil {
		return 0
	}
	defer f.Close()
	// Only the first write to a page of a shared mapping changes the file's times.
	if f.HasWriter() {
		return 0
	}
	if w.signer == nil {
		w.signer = &signer{keep: w.builder.keep}
	}
	record, blocks, err := w.signer.sign(f, info.Size, w.proceed)
	if err != nil {
		return 0
	}
	record.Stamp = w.stampOf(name, info)
	// A file in /proc or /sys has more to read than its size says, or less.
	if after, err := f.Info(); err != nil || after != info || record.Stamp == 0 || !endsAt(f, info.Size) {
		return 0
	}
	return w.builder.addFile(record, blocks, info.Size)
}

func endsAt(f fsys.File, size int64) bool {
	var probe [2]byte
	n, err := f.Fill(probe[:], max(size-1, 0))
	return err == nil && int64(n) == min(size, 1)
}
