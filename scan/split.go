package scan

import (
	"sync"
	"sync/atomic"

	"fsu/internal/text"
)

// stretchSize is the share of a large file that one task searches: the lines
// that start within it. Tests shrink it.
var stretchSize int64 = 1 << 20

// A splitFile is a large file that several workers search at once. Each task
// queues the next stretch as it starts its own, so the queue stays short.
//
// Stretches are read, not mapped: on a file of 1 GiB a mapping was no faster
// where the page cache held large folios, and a quarter slower elsewhere.
type splitFile struct {
	name   fileName
	src    source
	binary Binary
	size   int64
	// cutoff is the start of the first stretch known to end the search early.
	cutoff   atomic.Int64
	users    atomic.Int32
	firstNUL func() int64
}

// trySplit shares out the file in w.in if that pays, ahead of rest.
func (w *worker) trySplit(name fileName, binary Binary, rest job) bool {
	if w.workers == 1 || w.spansLines || w.opts.inOrder() {
		return false
	}
	src := w.in.source
	info, err := src.file.Info()
	if err != nil || info.Size < 2*stretchSize || binary != BinaryAsText && text.BinaryAt(w.in.pending()) >= 0 {
		return false
	}
	f := &splitFile{name: name, src: src, binary: binary, size: info.Size - src.start}
	f.firstNUL = sync.OnceValue(func() int64 { return firstNUL(src) })
	f.cutoff.Store(noLimit)
	f.users.Store(1)
	if rest != nil {
		w.queue.Add(w.task, rest)
	}
	w.out.open(name)
	w.searchStretch(f, 0)
	return true
}

// A stretchJob searches the lines of a file that start at or after start.
type stretchJob struct {
	file  *splitFile
	start int64
}

func (j stretchJob) run(w *worker) {
	// A line starts at start if the byte before it ends one.
	w.in.reset(j.file.src, j.start-1, noLimit)
	w.searchStretch(j.file, j.start)
}

func (w *worker) searchStretch(f *splitFile, start int64) {
	abandoned := func() bool { return f.cutoff.Load() < start || w.stopped.Load() }
	last := start+stretchSize >= f.size || abandoned()
	if !last {
		w.in.limit = start + stretchSize
		f.users.Add(1)
		w.queue.Add(w.task, stretchJob{f, w.in.limit})
	}
	w.in.splitAtNUL, w.sawNUL = f.binary != BinaryAsText, false
	w.startStretch()
	if f.binary == BinarySkip && w.opts.Detail != Counts {
		w.vet = func() bool { return w.vetted(f.firstNUL()) }
	}
	if start > 0 && !abandoned() {
		w.in.skipLine()
	}
	w.searchBlocks(f.binary, abandoned)
	w.recordTally()
	if w.reportFailure(f.name) || w.ended {
		w.out.add(endEarly)
		for old := f.cutoff.Load(); start < old && !f.cutoff.CompareAndSwap(old, start); {
			old = f.cutoff.Load()
		}
	}
	if last {
		w.out.add(closeFile)
	}
	if f.users.Add(-1) == 0 {
		f.src.file.Close()
	}
}
