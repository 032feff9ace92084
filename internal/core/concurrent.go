package core

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// StartNow runs work in the background, and returns the function that waits for
// its result. A panic is raised again there, where the call's own guard catches it.
func StartNow[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		result()
	}()
	return result
}

// maxFileWorkers bounds how many files are held in memory at once.
const maxFileWorkers = 8

// EachAtOnce calls do for the numbers below n, several at a time. It returns the
// error of the lowest that fails, as a loop would, but may have gone past it.
func (c *Reader) EachAtOnce(n int, do func(i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	workers := make([]func() bool, min(n, maxFileWorkers, cmp.Or(c.core.config.ParallelOps, runtime.GOMAXPROCS(0))))
	for w := range workers {
		workers[w] = StartNow(func() bool {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if errs[i] = do(int(i)); errs[i] != nil {
					next.Store(int64(n))
				}
			}
			return true
		})
	}
	for _, wait := range workers {
		wait()
	}
	return cmp.Or(errs...)
}
