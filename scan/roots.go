package scan

import (
	"io"
	"io/fs"
	"os"

	"fsu/scan/internal/fsys"
	"fsu/scan/internal/walker"
	"fsu/scan/walk"
)

// A rootsJob searches a batch of its roots, and queues the others.
type rootsJob []walk.Root

func (j rootsJob) run(w *worker) {
	// A few roots are shared out one by one, as each may be a large job.
	if batch := min(1+len(j)/(4*w.workers), w.batchSize()); len(j) > batch && !w.stopped.Load() {
		w.queue.Add(w.task, j[batch:])
		j = j[:batch]
	}
	for len(j) > 0 && !w.stopped.Load() {
		root := j[0]
		var rest job
		j = j[1:]
		if len(j) > 0 {
			rest = j
		}
		if w.searchRoot(root, rest) {
			return
		}
		w.passBetweenFiles()
	}
}

// searchRoot reports whether the root has made jobs, and queued rest to follow them.
func (w *worker) searchRoot(root walk.Root, rest job) (requeued bool) {
	name := fileName{base: root.Path, named: !root.Listed}
	if root.Stream != nil {
		return w.wantsContent(name) && w.awaitTurn() && w.searchRootStream(name, root.Stream, rest)
	}
	switch kind, err := walker.KindOf(root); {
	case err != nil:
		w.report(err)
	case kind == fsys.Directory:
		if dir := w.walker.Open(root, w.report); dir != nil {
			w.requeue(rest)
			w.searchRootDir(dir)
			return true
		}
	case !w.wantsContent(name) || w.searchConverted(name):
	case kind == fsys.Regular:
		return w.searchRootFile(name, root.File, rest)
	case w.awaitTurn():
		w.searchSpecial(name, root)
	}
	return false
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

// searchRootFile opens the file by its name if open is nil.
func (w *worker) searchRootFile(name fileName, open *os.File, rest job) (requeued bool) {
	var src source
	var err error
	if open != nil {
		src.file, err = fsys.FileOf(open)
	} else {
		src.file, err = fsys.WorkingDir().Open(name.base, true)
	}
	if err != nil {
		w.report(&fs.PathError{Op: "open", Path: name.base, Err: err})
		return false
	}
	return w.searchFile(name, src, rest)
}

// searchRootStream takes a stream that is all of a regular file, as standard
// input often is, for that file, which workers can share.
func (w *worker) searchRootStream(name fileName, stream io.Reader, rest job) (requeued bool) {
	if file, ok := stream.(*os.File); ok && seekToEnd(file) {
		return w.searchRootFile(name, file, rest)
	}
	w.searchStream(name, stream, true)
	return false
}

// seekToEnd moves a regular file from its start to its end, as reading it would,
// and reports whether it did.
func seekToEnd(file *os.File) bool {
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	at, err := file.Seek(0, io.SeekCurrent)
	if err == nil && at == 0 {
		_, err = file.Seek(0, io.SeekEnd)
	}
	return err == nil && at == 0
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
