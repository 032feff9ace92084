// Package parallel spreads a counted loop over several goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// longestRun bounds how many consecutive numbers a worker takes at once. Runs
// keep a worker on neighbouring items, such as the files of one directory.
const longestRun = 64

// For calls do for each number below n, on up to workers goroutines. It returns
// the error of the lowest number that fails, as a plain loop would, but may have
// gone past that number. A panic in do is raised again in the caller.
func For(ctx context.Context, n, workers int, do func(i int) error) error {
	return ForWith(ctx, n, workers, func(_ *noState, i int) error { return do(i) })
}

type noState struct{}

func (*noState) Close() {}

// ForWith is [For] with a state for each worker, which starts as the zero value
// and is closed at the end.
func ForWith[S any, P interface {
	*S
	Close()
}](ctx context.Context, n, workers int, do func(state P, i int) error) error {
	run := max(1, min(longestRun, n/(4*max(1, workers))))
	var next, end atomic.Int64 // a failure lowers end to its own number
	end.Store(int64(n))
	var mu sync.Mutex
	var failure error
	fail := func(i int64, err error) {
		mu.Lock()
		defer mu.Unlock()
		if i < end.Load() {
			end.Store(i)
			failure = err
		}
	}
	work := func() {
		state := P(new(S))
		defer state.Close()
		for next.Load() < end.Load() {
			stop := next.Add(int64(run))
			for i := stop - int64(run); i < min(stop, end.Load()); i++ {
				err := ctx.Err()
				if err == nil {
					err = do(state, int(i))
				}
				if err != nil {
					fail(i, err)
				}
			}
		}
	}
	var panicked atomic.Pointer[any]
	guarded := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.Store(&cause)
				fail(0, nil)
			}
		}()
		work()
	}
	var group sync.WaitGroup
	for range min(workers, n) - 1 {
		group.Go(guarded)
	}
	guarded()
	group.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return failure
}
