package scan

import (
	"io/fs"
	"os"

	"fsu/scan/index"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// batchSize is the number of files in one job: enough to make the queue's cost
// vanish, and few enough to share out a small directory.
const batchSize = 32

// listBatchSize takes its place when files are only listed.
const listBatchSize = 4096

// A rootsJob searches the first of its roots, and queues the others.
type rootsJob []walk.Root

func (j rootsJob) run(w *worker) {
	if w.stopped.Load() || len(j) == 0 {
		return
	}
	if len(j) > 1 {
		w.queue.Add(w.task, j[1:])
	}
	root := j[0]
	name := fileName{base: root.Path, named: !root.Listed}
	if root.Stream != nil {
		if w.wantsContent(name) && w.awaitTurn() {
			w.searchStream(name, root.Stream, true)
		}
		return
	}
	switch kind, err := root.Kind(); {
	case err != nil:
		w.report(err)
	case kind == fsys.Directory:
		if dir := w.walker.Open(root, w.report); dir != nil {
			w.searchRootDir(dir)
		}
	case !w.wantsContent(name) || w.searchConverted(name):
	case kind == fsys.Regular:
		w.searchRootFile(name, root)
	case w.awaitTurn():
		w.searchSpecial(name, root)
	}
}

func (w *worker) searchRootFile(name fileName, root walk.Root) {
	var src source
	var err error
	if root.File != nil {
		src.file, err = fsys.FileOf(root.File)
	} else {
		src.file, err = fsys.WorkingDir().Open(root.Path, true)
	}
	if err != nil {
		w.report(&fs.PathError{Op: "open", Path: root.Path, Err: err})
		return
	}
	w.searchFile(name, src, nil)
}

// searchSpecial reads a pipe or device that the user named, as in <(command).
func (w *worker) searchSpecial(name fileName, root walk.Root) {
	f := root.File
	if f == nil {
		var err error
		if f, err = os.Open(root.Path); err != nil {
			w.report(err)
			return
		}
		defer f.Close()
	}
	w.searchStream(name, f, true)
}

// wantsContent counts a root that is a file, and deals with it unless it has to be opened.
func (w *worker) wantsContent(name fileName) bool {
	w.totals.Files++
	if w.pattern == nil {
		w.out.open(name)
		w.out.add(closeFile)
		return false
	}
	return true
}

func (w *worker) searchRootDir(dir *walk.Dir) {
	if plan := w.planFor(dir); plan != nil && plan.Listed != nil {
		w.searchListed(dir, plan)
	} else {
		w.searchDir(dir, plan)
	}
}

// A dirJob searches a subdirectory of parent.
type dirJob struct {
	parent *walk.Dir
	name   string
	plan   *index.Plan
}

func (j *dirJob) run(w *worker) {
	parent := w.claim(j.parent)
	if parent == nil {
		return
	}
	dir := parent.Enter(j.name, w.report)
	parent.Release()
	if dir != nil {
		w.searchDir(dir, j.plan)
	}
}

// claim takes up a job's reservation of dir. It returns nil if the job is not to be done.
func (w *worker) claim(dir *walk.Dir) *walk.Dir {
	if dir = dir.Claim(w.report); dir != nil && w.stopped.Load() {
		dir.Release()
		return nil
	}
	return dir
}

func (w *worker) searchDir(dir *walk.Dir, plan *index.Plan) {
	entries, ignored := dir.Select(w.list(dir, plan), w.report)
	w.totals.Ignored += int64(ignored)
	w.searchEntries(filesJob{dir: dir, plan: plan}, entries)
}

// searchEntries queues entries in jobs like batch, except the files that come
// first, which it searches itself.
func (w *worker) searchEntries(batch filesJob, entries []fsys.Entry) {
	size := batchSize
	if w.pattern == nil {
		size = listBatchSize
	}
	first := batch
	first.files, entries = cutBatch(entries, size)
	var jobs []job
	for len(entries) > 0 {
		if entries[0].Kind == fsys.Directory {
			jobs = append(jobs, &dirJob{batch.dir, entries[0].Name, batch.plan})
			entries = entries[1:]
			continue
		}
		next := batch
		next.files, entries = cutBatch(entries, size)
		jobs = append(jobs, (*reservedFilesJob)(&next))
	}
	batch.dir.Reserve(len(jobs))
	w.queue.Add(w.task, jobs...)
	first.run(w)
}

func cutBatch(entries []fsys.Entry, size int) (files, rest []fsys.Entry) {
	n := 0
	for n < min(size, len(entries)) && entries[n].Kind != fsys.Directory {
		n++
	}
	return entries[:n], entries[n:]
}

// A filesJob searches some files of one directory.
type filesJob struct {
	dir   *walk.Dir
	plan  *index.Plan // or nil
	files []fsys.Entry
}

// A reservedFilesJob is a filesJob that has yet to claim its directory.
type reservedFilesJob filesJob

func (j *reservedFilesJob) run(w *worker) {
	if j.dir = w.claim(j.dir); j.dir != nil {
		(*filesJob)(j).run(w)
	}
}

func (j *filesJob) run(w *worker) {
	if w.pattern != nil && j.plan == nil && len(j.files) > 1 && w.cold() && !w.stopped.Load() {
		j.prefetch()
	}
	for len(j.files) > 0 && !w.stopped.Load() {
		entry := j.files[0]
		j.files = j.files[1:]
		if w.totals.Files++; w.pattern == nil {
			w.out.addPath(listedFile, j.dir.Prefix, entry.Name)
		} else if j.search(w, entry) {
			return
		}
		// Passed early, a record seldom has to be cut inside a file, which rules out a draft.
		if w.out.size() >= recordSize/4 {
			w.pass()
		}
	}
	j.dir.Release()
}

// search searches one file, and reports whether that requeued the rest of j.
func (j *filesJob) search(w *worker, entry fsys.Entry) (requeued bool) {
	name := fileName{prefix: j.dir.Prefix, base: entry.Name}
	if w.searchConverted(name) {
		return false
	}
	var advice index.Advice
	if j.plan != nil {
		if advice = j.plan.Advise(j.dir, entry); w.skipFile(name, advice) {
			return false
		}
	}
	var src source
	var err error
	if j.plan != nil && j.plan.Listed != nil {
		src.file, err = j.dir.Handle.OpenBelow(entry.Name)
	} else {
		src.file, err = j.dir.Handle.Open(entry.Name, j.dir.Follows())
	}
	if err != nil {
		w.report(&fs.PathError{Op: "open", Path: name.String(), Err: err})
		return false
	}
	return !w.searchParts(name, src, j.plan, advice) && w.searchFile(name, src, j)
}

// searchConverted searches the stream that Request.Convert gives for a file, if it gives one.
func (w *worker) searchConverted(name fileName) bool {
	if w.req.Convert == nil {
		return false
	}
	stream, err := w.req.Convert(name.String())
	if stream == nil && err == nil {
		return false
	}
	if err == nil {
		w.searchStream(name, stream, false)
		err = stream.Close()
	}
	if err != nil {
		w.report(&fs.PathError{Op: "convert", Path: name.String(), Err: err})
	}
	return true
}
