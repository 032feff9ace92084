package core

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"fsu/internal/parallel"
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

// EachAtOnce is [parallel.For] with as many workers as one operation may use on files.
func (c *Reader) EachAtOnce(n int, do func(i int) error) error {
	return parallel.For(context.Background(), n, min(maxFileWorkers, cmp.Or(c.core.config.ParallelOps, runtime.GOMAXPROCS(0))), do)
}
