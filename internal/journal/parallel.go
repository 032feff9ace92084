package journal

import (
	"runtime"
	"sync"

	"fsu/internal/sys"
)

// cpuWorkers is the width of work on many files.
func cpuWorkers() int { return sys.Workers(runtime.GOMAXPROCS(0)) }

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
