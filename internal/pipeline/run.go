package pipeline

import (
	"cmp"
	"fmt"

	"fsu/internal/params"
)

// An Env does the work of the steps.
type Env interface {
	// Run does a step, given its parameters with the templates filled in and the
	// outcomes of its inputs. A step that fails must have no effect.
	Run(step *Step, args params.Object, inputs []*Outcome) (Output, error)
	// Exists reports whether there is anything at the named path.
	Exists(name string) (bool, error)
}

type run struct {
	*Pipeline
	env      Env
	outcomes []Outcome
}

// Run runs the steps in order and returns an outcome for each. With stopOnError,
// it runs no step after one that failed.
func (p *Pipeline) Run(env Env, stopOnError bool) []Outcome {
	r := &run{Pipeline: p, env: env, outcomes: make([]Outcome, len(p.steps))}
	stopped := false
	for i := range p.steps {
		o := &r.outcomes[i]
		o.Step = &p.steps[i]
		if stopped {
			continue
		}
		o.Status, o.Output, o.Err = r.attempt(o.Step)
		if o.Err != nil {
			o.Status, o.Output = Failed, Output{}
			stopped = stopOnError
		}
	}
	return r.outcomes
}

// holds reports whether a condition, which may be nil, holds.
func (r *run) holds(c *Condition) (bool, error) {
	switch {
	case c == nil:
		return true, nil
	case !c.aboutFile():
		return c.holdsFor(&r.outcomes[r.index[c.StepRef]]), nil
	}
	exists, err := r.env.Exists(c.Path)
	return err == nil && exists == (c.Type == "file_exists"), err
}

func (r *run) attempt(s *Step) (Status, Output, error) {
	runs, err := r.holds(s.Condition)
	if !runs {
		return Skipped, Output{}, err
	}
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
		return Failed, Output{}, err
	}
	output, err := r.env.Run(s, args, inputs)
	return Done, output, err
}
