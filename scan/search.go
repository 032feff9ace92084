// Package scan searches trees of files in parallel, and reports to a sink in
// path order.
//
// Workers take jobs from one ordered queue: a root, a directory, a batch of
// files, or a stretch of a large file. They write what they find to records,
// which are replayed to the sink in order as soon as their turn comes, or at
// once to a [Draft] that waits in their place. Output therefore streams, is the
// same on every run, and takes bounded memory.
package scan

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"fsu/internal/sys"
	"fsu/match"
	"fsu/scan/index"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/ordered"
	"fsu/scan/internal/walker"
)

const (
	// maxWorkers is above the number of cores that a search can keep busy.
	maxWorkers = 256
	// filesPerWorker is a worker's share of the limit on open files: its file, the
	// directories above that, and as much again for the rest of the process.
	filesPerWorker = 8
	// The results that wait for their turn take at most baseWindow, and
	// workerWindow more for each worker.
	baseWindow   = 12 << 20
	workerWindow = 1 << 20
)

// Search runs req and reports to sink. A file that cannot be read goes to
// Sink.Problem; the error is for a bad request, a failed sink or a cancelled
// context. The summary of a search that ended early covers what was done.
func Search(ctx context.Context, req Request, sink Sink) (Summary, error) {
	if err := ctx.Err(); err != nil {
		return Summary{}, err
	}
	if err := req.Filter.Check(); err != nil {
		return Summary{}, err
	}
	steps, err := walker.New(&req.Scope)
	if err != nil {
		return Summary{}, err
	}
	s := &search{
		req:     &req,
		pattern: req.Pattern,
		walker:  steps,
		workers: min(cmp.Or(max(req.Workers, 0), runtime.GOMAXPROCS(0)), maxWorkers, max(1, sys.MaxOpen()/filesPerWorker)),
		player:  replayer{opts: req.normalized(req.Pattern), sink: sink, onSkip: req.Scope.OnSkip},
		began:   time.Now(),
	}
	// A draft that is dropped would have OnSkip told twice.
	if drafter, ok := sink.(Drafter); ok && s.workers > 1 && req.Scope.OnSkip == nil {
		s.drafts.New = func() any { return drafter.NewDraft() }
	}
	defer context.AfterFunc(ctx, func() { s.stopped.Store(true) })()
	s.queue = ordered.New[job](s.workers, baseWindow+s.workers*workerWindow, s.work, s.deliver)
	s.queue.Run(rootsJob(req.Scope.Roots))

	if p := s.panicked.Load(); p != nil {
		panic(*p)
	}
	s.summary.add(s.player.summary)
	if s.err == nil && s.stopped.Load() {
		s.err = ctx.Err()
	}
	if errors.Is(s.err, ErrStop) {
		s.err = nil
	}
	return s.summary, s.err
}

// A search is the state that the workers share.
type search struct {
	req      *Request
	pattern  *match.Pattern
	walker   *walker.Walker
	workers  int
	queue    *ordered.Queue[job, delivery]
	drafts   sync.Pool // its New is nil if the sink takes none
	stopped  atomic.Bool
	panicked atomic.Pointer[string]

	// Only the worker that is delivering uses these.
	player replayer
	err    error

	began time.Time
	// flushDue is the time since began at which the sink is to be flushed, or 0.
	flushDue atomic.Int64

	summaryMu sync.Mutex
	summary   Summary
}

// A job is a unit of work in the queue. After the search has stopped, it only
// releases what it holds.
type job interface{ run(w *worker) }

// A worker owns the buffers and the matcher that one goroutine reuses.
type worker struct {
	*search
	lineScanner
	in *input
	// undecoded holds the bytes of a file that is not in UTF-8. It is made when needed.
	undecoded *bufio.Reader
	lister    fsys.Lister
	listing   []fsys.Entry
	parts     []index.Part
	task      *ordered.Task[job, delivery]
	sawNUL    bool  // in the current stretch
	passed    int64 // the size of the records passed on
	disk      diskWatch
	drafting  replayer
	totals    Summary
	report    func(error)
}

// Buffers outlive a search, so that a server does not clear new ones for each.
var inputs = sync.Pool{New: func() any { return new(input) }}

func takeInput() *input { return inputs.Get().(*input) }

func (s *search) work() {
	w := &worker{search: s, lineScanner: lineScanner{opts: s.player.opts}, in: takeInput()}
	if s.pattern != nil {
		w.lineScanner = newLineScanner(s.pattern, w.opts)
		w.in.terminator = w.terminator
		if w.opts.isSet() {
			w.source = new(sourceFile)
		}
		// Under BinaryHide the replayer takes a file's totals from its lines.
		if w.opts.Binary != BinaryHide && w.opts.NamedBinary != BinaryHide {
			w.countOnly = &s.player.countOnly
		}
	}
	w.out, w.pass = newRecord(), func() bool { return w.passRecord(false) }
	w.report = func(err error) { w.out.problem(err) }
	for w.task = s.queue.Next(nil); w.task != nil; w.task = s.queue.Next(w.task) {
		w.runTask()
		if len(w.out.steps) > 0 || s.flushIsDue() {
			w.pass()
		}
	}
	w.out.recycle()
	w.in.source = source{}
	if w.in.capacity() <= blockSize {
		inputs.Put(w.in)
	}
	s.summaryMu.Lock()
	defer s.summaryMu.Unlock()
	s.summary.add(w.totals)
}

// requeue queues the rest of w's job, if any, behind the jobs that w adds next.
func (w *worker) requeue(rest job) {
	if rest != nil {
		w.queue.Add(w.task, rest)
	}
}

func (w *worker) runTask() {
	defer w.savePanic()
	w.task.Job.run(w)
}

// savePanic saves a panic for the caller's goroutine, where a server can recover from it.
func (s *search) savePanic() {
	if cause := recover(); cause != nil {
		s.stopped.Store(true)
		s.panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
	}
}

func (s *Summary) add(other Summary) {
	s.Files += other.Files
	s.Bytes += other.Bytes
	s.Binary += other.Binary
	s.Ignored += other.Ignored
	s.Worktrees += other.Worktrees
	s.UnknownLanguage += other.UnknownLanguage
	s.Problems += other.Problems
}
