package scan

import (
	"io/fs"

	"fsu/scan/index"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/walker"
)

// batchSize returns the number of files in one job: enough to make the queue's
// cost vanish, and few enough to share out a small directory.
func (s *search) batchSize() int {
	switch {
	case s.pattern == nil:
		return 4096
	case s.req.Convert != nil:
		return 1
	}
	return 32
}

func (w *worker) searchRootDir(dir *walker.Dir) {
	if plan := w.planFor(dir); plan != nil && plan.Listed != nil {
		w.searchListed(dir, plan)
	} else {
		w.searchDir(dir, plan)
	}
}

// A dirJob searches a subdirectory of parent.
type dirJob struct {
	parent *walker.Dir
	name   string
	plan   *indexPlan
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
func (w *worker) claim(dir *walker.Dir) *walker.Dir {
	dir = dir.Claim(w.report)
	if dir != nil && w.stopped.Load() {
		dir.Release()
		return nil
	}
	return dir
}

func (w *worker) searchDir(dir *walker.Dir, plan *indexPlan) {
	entries, ignored := dir.Select(w.list(dir, plan), w.report)
	w.totals.Ignored += int64(ignored)
	if dir.Rules.SkippedWorktree() {
		w.totals.Worktrees++
	}
	w.searchEntries(filesJob{dir: dir, plan: plan}, entries, w.batchSize())
}

// searchEntries queues entries in jobs like batch, of at most size files, except
// the files that come first, which it searches itself.
func (w *worker) searchEntries(batch filesJob, entries []fsys.Entry, size int) {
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
	dir   *walker.Dir
	plan  *indexPlan // or nil
	files []fsys.Entry
}

// A reservedFilesJob is a filesJob that has yet to claim its directory.
type reservedFilesJob filesJob

func (j *reservedFilesJob) run(w *worker) {
	j.dir = w.claim(j.dir)
	if j.dir != nil {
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
		w.totals.Files++
		if w.pattern == nil {
			w.out.addPath(listedFile, j.dir.Prefix, entry.Name)
		} else if j.search(w, entry) {
			return
		}
		w.passBetweenFiles()
	}
	j.dir.Release()
}

// search searches one file, and reports whether that requeued the rest of j.
func (j *filesJob) search(w *worker, entry fsys.Entry) (requeued bool) {
	name := fileName{prefix: j.dir.Prefix, base: entry.Name, dir: j.dir.Rel}
	if w.searchConverted(name) {
		return false
	}
	var advice index.Advice
	if j.plan != nil {
		advice = j.plan.advise(j.dir, entry)
		if w.skipFile(name, advice) {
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
