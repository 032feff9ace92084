package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"fsu/internal/params"
)

// In parallel, a step waits for the steps that it refers to. It then says which
// paths it reads and writes, and waits for each earlier step that conflicts with
// it. Steps only ever wait for earlier ones, so there is no deadlock, and the
// outcomes are those of a run in order.

// An Env does the work of the steps. Its methods may be called at the same time.
type Env interface {
	// Prepare readies a step, given its parameters with the templates filled in
	// and the outcomes of its inputs. It must not look at what steps can change.
	Prepare(step *Step, args params.Object, inputs []*Outcome) (Task, error)
	// Exists reports whether there is anything at the named path.
	Exists(name string) (bool, error)
}

// A Task is a step that is ready to run.
type Task struct {
	// Reads and Writes hold absolute paths. A directory stands for all below it.
	Reads, Writes []string
	Run           func(context.Context) (Output, error)
}

// Options say how to run a pipeline.
type Options struct {
	Parallel bool
	// StopOnError runs no step after one that failed.
	StopOnError bool
}

type run struct {
	*Pipeline
	Options
	env      Env
	outcomes []Outcome
	states   []state
	// firstFailure is the lowest index of a step that stopped the run.
	firstFailure atomic.Int64
}

type state struct {
	// prepared is closed once reads and writes are final, and done once the outcome is.
	prepared, done chan struct{}
	reads, writes  pathSet
}

// Run runs the steps and returns an outcome for each.
func (p *Pipeline) Run(ctx context.Context, env Env, opts Options) []Outcome {
	r := &run{Pipeline: p, Options: opts, env: env, outcomes: make([]Outcome, len(p.steps)), states: make([]state, len(p.steps))}
	r.firstFailure.Store(MaxSteps)
	var group sync.WaitGroup
	for i := range p.steps {
		r.states[i] = state{prepared: make(chan struct{}), done: make(chan struct{})}
		if opts.Parallel {
			group.Go(func() { r.finish(ctx, i) })
		} else {
			r.finish(ctx, i)
		}
	}
	group.Wait()
	// Whether a later step had started by then is a matter of timing.
	for i := int(r.firstFailure.Load()) + 1; i < len(p.steps); i++ {
		r.outcomes[i] = Outcome{Step: &p.steps[i]}
	}
	return r.outcomes
}

// finish runs the step at index i if it should run, and records its outcome.
func (r *run) finish(ctx context.Context, i int) {
	o := &r.outcomes[i]
	o.Step = &r.steps[i]
	markPrepared := sync.OnceFunc(func() { close(r.states[i].prepared) })
	defer func() {
		if cause := recover(); cause != nil {
			o.Err = fmt.Errorf("internal error: %v", cause)
		}
		if o.Err != nil {
			o.Status, o.Output = Failed, Output{}
			r.noteFailure(int64(i))
		}
		markPrepared()
		close(r.states[i].done)
	}()
	o.Status, o.Output, o.Err = r.attempt(ctx, i, markPrepared)
}

// attempt calls markPrepared once the paths that the step touches are known.
func (r *run) attempt(ctx context.Context, i int, markPrepared func()) (Status, Output, error) {
	for _, earlier := range r.needs[i] {
		<-r.states[earlier].done
	}
	if r.stopped(i) {
		return NotRun, Output{}, nil
	}
	if runs, err := r.decide(i); !runs {
		return Skipped, Output{}, err
	}
	task, err := r.prepare(i)
	if err != nil {
		return Failed, Output{}, err
	}
	r.states[i].reads, r.states[i].writes = newPathSet(task.Reads), newPathSet(task.Writes)
	markPrepared()
	r.await(i, r.states[i].conflicts)
	if ctx.Err() != nil || r.stopped(i) {
		return NotRun, Output{}, ctx.Err()
	}
	output, err := task.Run(ctx)
	return Done, output, err
}

func (r *run) stopped(i int) bool { return r.firstFailure.Load() < int64(i) }

func (r *run) noteFailure(i int64) {
	for r.StopOnError {
		first := r.firstFailure.Load()
		if first < i || r.firstFailure.CompareAndSwap(first, i) {
			return
		}
	}
}

// await waits for each step before i for which matters is true.
func (r *run) await(i int, matters func(*state) bool) {
	for earlier := range i {
		s := &r.states[earlier]
		<-s.prepared
		if matters(s) {
			<-s.done
		}
	}
}

// decide reports whether the condition of the step at index i holds.
func (r *run) decide(i int) (bool, error) {
	c := r.steps[i].Condition
	switch {
	case c == nil:
		return true, nil
	case !c.aboutFile():
		return c.holdsFor(&r.outcomes[r.index[c.StepRef]]), nil
	}
	// Later writers wait too, since this step has yet to say what it touches.
	r.await(i, func(s *state) bool { return len(s.writes) > 0 })
	exists, err := r.env.Exists(c.Path)
	return err == nil && exists == (c.Type == "file_exists"), err
}

func (r *run) prepare(i int) (task Task, err error) {
	s := &r.steps[i]
	outcome := func(step int) *Outcome {
		if r.outcomes[step].Status == Failed {
			err = fmt.Errorf("it needs step %s, which failed", r.steps[step].ID)
		}
		return &r.outcomes[step]
	}
	var inputs []*Outcome
	for _, id := range s.Inputs() {
		inputs = append(inputs, outcome(r.index[id]))
	}
	room := maxFilled
	args := r.expand(s.Params, func(step int, field string) []string {
		if room < 0 {
			return nil
		}
		values := outcome(step).field(field)
		for _, value := range values {
			room -= len(value) + 1
		}
		return values
	})
	if room < 0 {
		err = fmt.Errorf("its templates come to over %d MiB", maxFilled>>20)
	}
	if err := cmp.Or(err, checkFilled(s.Params, args)); err != nil {
		return Task{}, err
	}
	return r.env.Prepare(s, args, inputs)
}

// conflicts reports whether the order of two steps could change a result. Two
// writers always keep their order: different paths may be links to one file.
func (s *state) conflicts(other *state) bool {
	return len(s.writes) > 0 && len(other.writes) > 0 || s.writes.overlaps(other.reads) || s.reads.overlaps(other.writes)
}

// A pathSet maps each of its paths to true, and each directory above one to false.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := pathSet{}
	for _, path := range paths {
		set[path] = true
		for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
			if _, ok := set[dir]; ok {
				break
			}
			set[dir] = false
		}
	}
	return set
}

// overlaps reports whether a path of one set is a path of the other, or above one.
func (s pathSet) overlaps(other pathSet) bool {
	for path, member := range s {
		if otherMember, ok := other[path]; ok && (member || otherMember) {
			return true
		}
	}
	return false
}
