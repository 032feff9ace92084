// Package ordered runs a growing tree of jobs in parallel and delivers their
// outputs in depth-first order, in bounded memory.
//
// The queue is one list of the jobs that are waiting or running, in output
// order. A job adds its children right behind itself, and a free worker takes
// the first job that waits, so work stays close to the head. Each job carries
// the finished outputs that precede its own; when it ends it passes them on to
// its successor. Whatever the head carries is therefore ready, and the worker
// that finds it so delivers it: there is no delivery goroutine to wake.
//
// When the outputs held exceed the window, only the head may run. The worker
// that ends one head is free to take the next, so a full window cannot deadlock.
package ordered

import "sync"

// A Queue holds jobs of type J that produce outputs of type O.
type Queue[J, O any] struct {
	workers int
	window  int
	work    func()
	deliver func(O)

	mu         sync.Mutex
	changed    sync.Cond
	head       *Task[J, O] // the list ends in a sentinel, which has no successor
	waiting    int         // tasks that no worker has taken
	started    int         // workers
	asleep     int         // workers blocked on changed
	held       int         // total size of the undelivered outputs
	delivering bool
	running    sync.WaitGroup
}

// A Task is a job's place in the order.
type Task[J, O any] struct {
	Job J

	prev, next  *Task[J, O]
	taken       bool
	first, last *parcel[O]
}

type parcel[O any] struct {
	output O
	size   int
	next   *parcel[O]
}

// New returns a queue that calls work on up to workers goroutines. Each call
// must loop on Next until that returns nil. deliver is called serially.
func New[J, O any](workers, window int, work func(), deliver func(O)) *Queue[J, O] {
	q := &Queue[J, O]{workers: workers, window: window, work: work, deliver: deliver}
	q.changed.L = &q.mu
	q.head = &Task[J, O]{taken: true}
	return q
}

// Run does first and all that it adds, and returns when all is delivered. The
// calling goroutine is the first worker; more start as jobs queue up.
func (q *Queue[J, O]) Run(first J) {
	sentinel := q.head
	q.head = &Task[J, O]{Job: first, next: sentinel}
	sentinel.prev = q.head
	q.waiting, q.started = 1, 1
	q.work()
	q.running.Wait()
}

// Add puts jobs directly behind the running task t, ahead of any that it added before.
func (q *Queue[J, O]) Add(t *Task[J, O], jobs ...J) {
	if len(jobs) == 0 {
		return
	}
	tasks := make([]Task[J, O], len(jobs))
	q.mu.Lock()
	defer q.mu.Unlock()
	for i, job := range jobs {
		added := &tasks[i]
		*added = Task[J, O]{Job: job, prev: t, next: t.next}
		t.next.prev, t.next = added, added
		t = added
	}
	q.waiting += len(jobs)
	q.recruit()
	q.wake()
}

// Emit appends to the output of the running task t, and blocks while the
// window is full. size is the memory that output holds.
func (q *Queue[J, O]) Emit(t *Task[J, O], output O, size int) {
	p := &parcel[O]{output: output, size: size}
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.last == nil {
		t.first = p
	} else {
		t.last.next = p
	}
	t.last = p
	q.held += size
	q.deliverReady()
	for !q.mayRun(t) {
		q.sleep()
	}
}

// AwaitTurn blocks until all that precedes the running task t is delivered.
func (q *Queue[J, O]) AwaitTurn(t *Task[J, O]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for t != q.head || q.delivering {
		q.sleep()
	}
}

// Next ends the task done, unless it is nil, and returns the first that waits,
// or nil when there will be no more.
func (q *Queue[J, O]) Next(done *Task[J, O]) *Task[J, O] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if done != nil {
		q.remove(done)
		q.deliverReady()
	}
	for q.head.next != nil {
		if t := q.firstWaiting(); t != nil && q.mayRun(t) {
			t.taken = true
			q.waiting--
			q.recruit()
			return t
		}
		q.sleep()
	}
	return nil
}

func (q *Queue[J, O]) recruit() {
	if q.waiting > 0 && q.asleep == 0 && q.started < q.workers {
		q.started++
		q.running.Go(q.work)
	}
}

func (q *Queue[J, O]) firstWaiting() *Task[J, O] {
	t := q.head
	for t != nil && t.taken {
		t = t.next
	}
	return t
}

func (q *Queue[J, O]) mayRun(t *Task[J, O]) bool {
	return q.held <= q.window || t == q.head && !q.delivering
}

func (q *Queue[J, O]) remove(t *Task[J, O]) {
	next := t.next
	if t.first != nil {
		t.last.next, next.first = next.first, t.first
		if next.last == nil {
			next.last = t.last
		}
	}
	next.prev = t.prev
	if t.prev != nil {
		t.prev.next = next
	} else {
		q.head = next
		q.wake()
	}
	*t = Task[J, O]{}
}

func (q *Queue[J, O]) deliverReady() {
	for !q.delivering && q.head.first != nil {
		p := q.head.first
		q.head.first, q.head.last = nil, nil
		q.delivering = true
		q.mu.Unlock()
		freed := 0
		for ; p != nil; p = p.next {
			q.deliver(p.output)
			freed += p.size
		}
		q.mu.Lock()
		q.delivering = false
		q.held -= freed
		q.wake()
	}
}

func (q *Queue[J, O]) sleep() {
	q.asleep++
	q.changed.Wait()
	q.asleep--
}

func (q *Queue[J, O]) wake() {
	if q.asleep > 0 {
		q.changed.Broadcast()
	}
}
