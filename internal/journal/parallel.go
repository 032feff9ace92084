package journal

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"fsu/internal/fileid"
)

// cpuWorkers is the width of work on many files.
func cpuWorkers() int { return fileid.Workers(runtime.GOMAXPROCS(0)) }

// inParallel calls do for each number below n, and stops at the first error.
func inParallel(ctx context.Context, n, workers int, do func(i int) error) error {
	return withCursors(ctx, n, workers, func(_ *cursor, i int) error { return do(i) })
}

// withCursors is inParallel with a cursor for each worker. Workers take runs of
// numbers, which keeps each in one directory and away from the others.
func withCursors(ctx context.Context, n, workers int, do func(c *cursor, i int) error) error {
	const longestRun = 64
	run := max(1, min(longestRun, n/(4*workers)))
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		wg      sync.WaitGroup
	)
	work := func() {
		var c cursor
		defer c.close()
		for start := 0; start < n; {
			start = int(next.Add(int64(run))) - run
			for i := start; i < min(start+run, n); i++ {
				if failure.Load() != nil {
					return
				}
				err := ctx.Err()
				if err == nil {
					err = do(&c, i)
				}
				if err != nil {
					failure.CompareAndSwap(nil, new(err))
				}
			}
		}
	}
	for range min(workers, n) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// A background runs one job at a time. Of the jobs that arrive meanwhile, it
// runs only the last.
type background struct {
	mu      sync.Mutex
	next    func()
	running bool
	wg      sync.WaitGroup
}

func (b *background) start(job func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next = job; !b.running {
		b.running = true
		b.wg.Go(func() {
			for job := b.take(); job != nil; job = b.take() {
				job()
			}
		})
	}
}

func (b *background) take() func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	job := b.next
	b.next, b.running = nil, job != nil
	return job
}
