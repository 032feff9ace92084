package ordered

import (
	"runtime"
	"sync/atomic"
	"testing"
)

// span is a job that must output the numbers in it.
type span struct{ from, to int }

func TestOrderAndWindow(t *testing.T) {
	const total, window = 20_000, 10
	for _, workers := range []int{1, 2, 9} {
		var q *Queue[span, int]
		var held atomic.Int64
		next := 0
		work := func() {
			for task := q.Next(nil); task != nil; task = q.Next(task) {
				own := min(task.Job.from+task.Job.from%4+1, task.Job.to)
				if middle := (own + task.Job.to) / 2; own < task.Job.to {
					q.Add(task, span{own, middle}, span{middle, task.Job.to})
				}
				for n := task.Job.from; n < own; n++ {
					held.Add(1)
					q.Emit(task, n, 1)
				}
			}
		}
		q = New[span](workers, window, work, func(n int) {
			if n != next {
				t.Errorf("got %d, want %d", n, next)
			}
			next = n + 1
			if now := held.Add(-1); now > window+int64(workers)+1 {
				t.Errorf("%d outputs held", now)
			}
			runtime.Gosched()
		})
		if q.Run(span{0, total}); next != total {
			t.Errorf("%d workers delivered %d outputs", workers, next)
		}
	}
}
