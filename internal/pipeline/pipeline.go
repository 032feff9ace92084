// Package pipeline runs steps that pass lists of files to one another. It knows
// their references, conditions, templates and order; the caller supplies what
// each action does. The tags of its types are those of package params.
package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/params"
)

// maxSteps is far above what anyone writes by hand.
const maxSteps = 200

// A Step is one action and where its files come from.
type Step struct {
	ID           string        `param:"id" help:"Letters, digits, - and _. Default: step-0, step-1 and so on"`
	Action       string        `param:"action,required" alias:"type" enum:"search,read_ranges,count_occurrences,edit,multi_edit,regex_transform,copy,rename,delete,aggregate,merge,diff"`
	Params       params.Object `param:"params"`
	InputFrom    string        `param:"input_from" help:"An earlier step, whose files this one takes"`
	InputFromAll []string      `param:"input_from_all,comma" help:"Several earlier steps"`
	Condition    *Condition    `param:"condition" help:"The step is skipped unless it holds"`
	DryRun       bool          `param:"dry_run" help:"Makes the whole call a dry run"`
}

// Inputs returns the ids of the steps whose files s takes.
func (s *Step) Inputs() []string {
	if s.InputFrom == "" || slices.Contains(s.InputFromAll, s.InputFrom) {
		return s.InputFromAll
	}
	return append([]string{s.InputFrom}, s.InputFromAll...)
}

// A File is one file that a step passes on.
type File struct {
	Name string
	// Count is its matches or edits, if the Output is Counted.
	Count int
	// Text is what was read from it.
	Text string
}

// An Output is what a step found or did.
type Output struct {
	Files   []File
	Counted bool
	Edits   int
	Risk    string
	// Text is a result that belongs to no one file.
	Text string
	// Notes are lines for whoever reads the outcome.
	Notes []string
	// Unsearched are lines that say what a search passed over.
	Unsearched []string
}

// Count returns the sum of the counts of the files or, without them, their number.
func (o *Output) Count() int {
	if !o.Counted {
		return len(o.Files)
	}
	sum := 0
	for _, f := range o.Files {
		sum += f.Count
	}
	return sum
}

// Names returns the names of the files.
func (o *Output) Names() []string {
	names := make([]string, len(o.Files))
	for i, f := range o.Files {
		names[i] = f.Name
	}
	return names
}

// A Status says how a step ended.
type Status int

// The ways for a step to end.
const (
	NotRun  Status = iota // an earlier step failed
	Done                  // it ran
	Skipped               // its condition did not hold
	Failed
)

// An Outcome is how one step ended.
type Outcome struct {
	Step   *Step
	Status Status
	Err    error
	Output
}

// A Pipeline is a list of steps whose references are known to be valid.
type Pipeline struct {
	steps []Step
	index map[string]int
}

// New checks steps, and gives an id to each that has none.
func New(steps []Step) (*Pipeline, error) {
	if len(steps) == 0 || len(steps) > maxSteps {
		return nil, fmt.Errorf("steps holds %d steps; it takes from 1 to %d", len(steps), maxSteps)
	}
	p := &Pipeline{steps: steps, index: map[string]int{}}
	for i := range steps {
		s := &steps[i]
		if s.ID == "" {
			s.ID = fmt.Sprintf("step-%d", i)
		}
		if strings.ContainsFunc(s.ID, notInID) {
			return nil, fmt.Errorf("the step id %q may hold only letters, digits, - and _", s.ID)
		}
		if _, taken := p.index[s.ID]; taken {
			return nil, fmt.Errorf("two steps have the id %q", s.ID)
		}
		p.index[s.ID] = i
	}
	for i := range steps {
		if err := p.checkReferences(i); err != nil {
			return nil, fmt.Errorf("step %s: %w", steps[i].ID, err)
		}
	}
	return p, nil
}

func notInID(r rune) bool {
	return r != '-' && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// checkReferences makes sure that the step at index i refers only to earlier steps.
func (p *Pipeline) checkReferences(i int) (err error) {
	s := &p.steps[i]
	ids := slices.Clone(s.Inputs())
	if len(ids) > maxSteps {
		return fmt.Errorf("it has %d inputs, and may have at most %d", len(ids), maxSteps)
	}
	if s.Condition != nil {
		err = s.Condition.check()
		if s.Condition.StepRef != "" {
			ids = append(ids, s.Condition.StepRef)
		}
	}
	p.expand(s.Params, func(step int, _ string) []string {
		if id := p.steps[step].ID; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return nil
	})
	for _, id := range ids {
		earlier, ok := p.index[id]
		if !ok || earlier >= i {
			return errors.Join(err, fmt.Errorf("it refers to %q, which is not the id of an earlier step", id))
		}
	}
	return err
}
