package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"fsu/internal/params"
)

// slowEnv takes a second of the test's false clock for each step, which reads
// or writes the path that its parameters name.
type slowEnv struct{}

func (slowEnv) Exists(string) (bool, error) { return true, nil }

func (slowEnv) Prepare(step *Step, args params.Object, _ []*Outcome) (Task, error) {
	path, _ := args["path"].(string)
	task := Task{Reads: []string{path}, Run: func(context.Context) (Output, error) {
		time.Sleep(time.Second)
		return Output{Text: time.Now().Format("5")}, nil
	}}
	if step.Action == "edit" {
		task.Reads, task.Writes = nil, task.Reads
	}
	return task, nil
}

func TestStepsWaitOnlyForWhatTheyNeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		step := func(action, path, note string) Step {
			return Step{Action: action, Params: params.Object{"path": filepath.FromSlash(path), "deep": []any{map[string]any{"note": note}}}}
		}
		p, err := New([]Step{
			step("search", "/w/a", ""), step("search", "/w/a", "{{other.count}}"), step("edit", "/w/b/f", ""), // 1
			step("search", "/w/b", ""), step("search", "/w/c", "{{step-0.count}}"), step("edit", "/w/a/f", ""), // 2
			step("edit", "/w/d", ""), // 3: writers keep their order
		})
		if err != nil {
			t.Fatal(err)
		}
		var ends []string
		for _, o := range p.Run(t.Context(), slowEnv{}, Options{Parallel: true}) {
			ends = append(ends, o.Text)
		}
		if want := []string{"1", "1", "1", "2", "2", "2", "3"}; !slices.Equal(ends, want) {
			t.Errorf("the steps ended at %v, want %v", ends, want)
		}
	})
}
