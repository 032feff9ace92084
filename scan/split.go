package scan

import (
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding"

	"fsu/internal/text"
)

// stretchSize is the share of a large file that one task searches: the lines
// that start within it. Tests shrink it.
var stretchSize int64 = 1 << 20

// edgeShare is how many times as long as its first and last lines a stretch
// should be, since those are read twice and may be copied as context.
const edgeShare = 32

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
	// A file in a charset is cut at the end of a cutMark, and each stretch is decoded alone.
	charset encoding.Encoding
	cutMark []byte
	// span is the size of stretch that suits the lines and results seen so far.
	span atomic.Int64
	// cutoff is the start of a stretch known to end the search early.
	cutoff   atomic.Int64
	users    atomic.Int32
	firstNUL func() int64
}

// trySplit shares out the file in w.in if that pays, ahead of rest.
func (w *worker) trySplit(f *splitFile, rest job) bool {
	if w.workers == 1 || w.spansLines || w.opts.inOrder() || w.readsSource() {
		return false
	}
	if f.charset != nil {
		f.cutMark = text.CutMark(f.charset, w.terminator)
		if f.cutMark == nil || f.binary == BinarySkip {
			return false
		}
	}
	info, err := f.src.file.Info()
	if err != nil || info.Size < 2*stretchSize || f.binary != BinaryAsText && text.BinaryAt(w.in.pending()) >= 0 {
		return false
	}
	f.size = info.Size - f.src.start
	f.firstNUL = sync.OnceValue(func() int64 { return firstNUL(f.src) })
	f.cutoff.Store(noLimit)
	f.users.Store(1)
	w.requeue(rest)
	w.out.open(f.name)
	stretchJob{f, 0}.run(w)
	return true
}

// stretchEnd returns where the stretch from start ends: noLimit for the last.
func (f *splitFile) stretchEnd(start int64, workers int) int64 {
	end := start + max(stretchSize, min(f.span.Load(), (f.size-start)/int64(2*workers)))
	switch {
	case end >= f.size:
		return noLimit
	case f.charset != nil:
		return f.nextCut(end)
	}
	return end
}

// nextCut returns the end of the first cutMark after from. If a read fails
// there is none, and the search meets the same error.
func (f *splitFile) nextCut(from int64) int64 {
	var buf [4 << 10]byte
	width := len(f.cutMark)
	for at := from - from%int64(width); ; at += int64(len(buf)) {
		n, _ := f.src.file.Fill(buf[:], f.src.start+at)
		for i := 0; i+width <= n; i += width {
			if buf[i] == f.cutMark[0] && buf[i+width-1] == f.cutMark[width-1] {
				return at + int64(i+width)
			}
		}
		if n < len(buf) {
			return noLimit
		}
	}
}

// A stretchJob searches the lines of a file that start at or after start.
type stretchJob struct {
	file  *splitFile
	start int64
}

func (j stretchJob) run(w *worker) {
	f, end := j.file, int64(noLimit)
	abandoned := func() bool { return f.cutoff.Load() < j.start || w.stopped.Load() }
	if !abandoned() {
		end = f.stretchEnd(j.start, w.workers)
		if end != noLimit {
			if w.cold() {
				f.preload(j.start, end)
			}
			f.users.Add(1)
			w.queue.Add(w.task, stretchJob{f, end})
		}
		j.search(w, end, abandoned)
	}
	if end == noLimit {
		w.out.add(closeFile)
	}
	if f.users.Add(-1) == 0 {
		f.src.file.Close()
	}
}

func (j stretchJob) search(w *worker, end int64, abandoned func() bool) {
	f := j.file
	j.seek(w, end)
	edge, passed := w.in.offset-j.start, w.passed
	w.startStretch(j.start > 0)
	w.sawNUL = false
	if f.binary == BinarySkip && w.opts.Detail != Counts {
		w.checkText = func() bool { return w.isText(f.firstNUL()) }
	}
	w.searchBlocks(f.binary, abandoned)
	w.recordTally()
	// The results of a stretch wait for those before it, in memory that is slow to come by.
	roomFor := (w.in.offset - j.start) * (workerWindow / 2) / (1 + w.passed - passed)
	f.span.Store(min(max(f.span.Load(), edgeShare*edge), roomFor))
	if w.reportFailure(f.name) || w.ended {
		w.out.add(endEarly)
		// Any such start will do, and the first to be stored is nearly the lowest.
		f.cutoff.CompareAndSwap(noLimit, j.start)
	} else if w.in.partial {
		w.out.steps = append(w.out.steps, step{kind: shiftOffsets, offset: w.in.offset - end})
	}
}

// seek puts w.in at the first line of the stretch.
func (j stretchJob) seek(w *worker, end int64) {
	f := j.file
	switch {
	case f.charset != nil:
		src := w.decoded(f.charset, io.LimitReader(f.src.file.Reader(f.src.start+j.start), end-j.start))
		src.partial = end != noLimit
		w.in.reset(src, j.start, noLimit)
	case j.start > 0:
		// A line starts at start if the byte before it ends one.
		w.in.reset(f.src, j.start-1, end)
	default:
		w.in.limit = end // its first block is in hand
	}
	w.in.splitAtNUL = f.binary != BinaryAsText
	if f.charset == nil && j.start > 0 {
		w.in.skipLine()
	}
}
