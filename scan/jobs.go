package scan

import (
	"io/fs"
	"os"

	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// batchSize is the number of files in one job: enough to make the queue's cost
// vanish, and few enough to share out a small directory.
const batchSize = 32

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
		if w.wantsContent(name) {
			w.searchStream(name, root.Stream)
		}
		return
	}
	switch kind, err := root.Kind(); {
	case err != nil:
		w.report(err)
	case kind == fsys.Directory:
		if dir := w.walker.Open(root, w.report); dir != nil {
			w.searchDir(dir)
		}
	case !w.wantsContent(name) || w.searchConverted(name):
	case kind == fsys.Regular:
		w.searchRootFile(name, root)
	default:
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
	w.searchStream(name, f)
}

// wantsContent counts a file, and deals with it unless it has to be opened.
func (w *worker) wantsContent(name fileName) bool {
	w.totals.Files++
	if w.pattern == nil {
		w.out.open(name)
		w.out.add(closeFile)
		return false
	}
	return true
}

// A dirJob searches a subdirectory of parent.
type dirJob struct {
	parent *walk.Dir
	name   string
}

func (j *dirJob) run(w *worker) {
	var dir *walk.Dir
	if !w.stopped.Load() {
		dir = j.parent.Enter(j.name, w.report)
	}
	j.parent.Release()
	if dir != nil {
		w.searchDir(dir)
	}
}

// searchDir queues the entries of dir, except the files that come first, which
// it searches itself.
func (w *worker) searchDir(dir *walk.Dir) {
	entries, ignored := dir.Select(dir.List(&w.lister, w.report), w.report)
	w.totals.Ignored += int64(ignored)
	batch := filesJob{dir: dir, local: w.pattern != nil && dir.Handle.Local()}
	first := batch
	first.files, entries = cutBatch(entries)
	var jobs []job
	for len(entries) > 0 {
		if entries[0].Kind == fsys.Directory {
			jobs = append(jobs, &dirJob{dir, entries[0].Name})
			entries = entries[1:]
			continue
		}
		next := batch
		next.files, entries = cutBatch(entries)
		jobs = append(jobs, &next)
	}
	dir.Hold(len(jobs))
	w.queue.Add(w.task, jobs...)
	first.run(w)
}

func cutBatch(entries []fsys.Entry) (files, rest []fsys.Entry) {
	n := 0
	for n < min(batchSize, len(entries)) && entries[n].Kind != fsys.Directory {
		n++
	}
	return entries[:n], entries[n:]
}

// A filesJob searches some files of one directory.
type filesJob struct {
	dir   *walk.Dir
	files []fsys.Entry
	local bool
}

func (j *filesJob) run(w *worker) {
	for len(j.files) > 0 && !w.stopped.Load() {
		name := fileName{prefix: j.dir.Prefix, base: j.files[0].Name}
		j.files = j.files[1:]
		if !w.wantsContent(name) || w.searchConverted(name) {
			continue
		}
		file, err := j.dir.Handle.Open(name.base, j.dir.Follows())
		if err != nil {
			w.report(&fs.PathError{Op: "open", Path: name.String(), Err: err})
		} else if w.searchFile(name, source{file: file, local: j.local}, j) {
			return
		}
		if w.out.full() {
			w.pass()
		}
	}
	j.dir.Release()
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
		w.searchStream(name, stream)
		err = stream.Close()
	}
	if err != nil {
		w.report(&fs.PathError{Op: "convert", Path: name.String(), Err: err})
	}
	return true
}
