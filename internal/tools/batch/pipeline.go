package batch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/params"
	"fsu/internal/phrase"
	"fsu/internal/pipeline"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

type pipelineParams struct {
	Name        string          `param:"name" help:"Shown in the list of backups"`
	Steps       []pipeline.Step `param:"steps,required"`
	StopOnError bool            `param:"stop_on_error" default:"true" help:"With false, a step that fails has no effect and the others are kept"`
	Parallel    bool            `param:"parallel" help:"Steps run in order either way"`
	Verbose     bool            `param:"verbose" help:"List 200 files of each step in place of 5, and all the text read"`
	dryRunnable
}

// An action is the parameters of one step.
type action interface {
	wantsDryRun() bool
	// run does the step, given the outcomes of its inputs, and fills in out.
	run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error
}

// ActionKinds lists what a step of a pipeline can do.
func ActionKinds() []kind[action] {
	return []kind[action]{
		newKind[action, searchAction]("search"),
		newKind[action, readAction]("read_ranges"),
		newKind[action, countAction]("count_occurrences"),
		newKind[action, editAction]("edit"),
		newKind[action, multiEditAction]("multi_edit"),
		newKind[action, regexAction]("regex_transform"),
		newKind[action, copyAction]("copy"),
		newKind[action, renameAction]("rename"),
		newKind[action, deleteAction]("delete"),
		newKind[action, aggregateAction]("aggregate"),
		newKind[action, mergeAction]("merge"),
		newKind[action, diffAction]("diff"),
	}
}

func decodeAction(step *pipeline.Step, args params.Object) (action, error) {
	return decodeKind(ActionKinds(), step.Action, args, "step "+step.ID+": params")
}

// Run and Exists make a batch a [pipeline.Env].
func (b *batch) Run(step *pipeline.Step, args params.Object, inputs []*pipeline.Outcome) (out pipeline.Output, err error) {
	a, err := decodeAction(step, args)
	if err = cmp.Or(err, b.Ctx.Err()); err != nil {
		return out, err
	}
	if a.wantsDryRun() && !b.dryRun {
		return out, errors.New("dry_run cannot come from a template")
	}
	before := b.copyFindings()
	err = b.tx.Try(func() error { return a.run(b, inputs, &out) })
	if err != nil {
		b.findings = before
	}
	return out, err
}

func (b *batch) Exists(name string) (bool, error) {
	path, err := b.tx.Workspace().Resolve(name, workspace.Read)
	if err == nil {
		_, err = b.tx.Stat(path)
	}
	if workspace.IsMissing(err) {
		return false, nil
	}
	return err == nil, err
}

// check vets every step before any runs. It sets DryRun if a step asks for one.
func (p *pipelineParams) check() (*pipeline.Pipeline, error) {
	plan, err := pipeline.New(p.Steps)
	if err != nil {
		return nil, err
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		a, err := decodeAction(step, plan.Sample(step))
		if err != nil {
			return nil, err
		}
		p.DryRun = p.DryRun || step.DryRun || a.wantsDryRun()
	}
	return plan, nil
}

var errStepFailed = errors.New("a step failed")

func (p *pipelineParams) run(b *batch) (tool.Reply, error) {
	plan, err := p.check()
	if err != nil {
		return tool.Reply{}, err
	}
	b.dryRun = b.dryRun || p.DryRun
	var outcomes []pipeline.Outcome
	failed := false
	err = b.execute(p.Name, func() error {
		outcomes = plan.Run(b, p.StopOnError)
		failed = slices.ContainsFunc(outcomes, func(o pipeline.Outcome) bool { return o.Status == pipeline.Failed })
		if failed && p.StopOnError && b.Ctx.Err() == nil {
			return errStepFailed
		}
		return b.Ctx.Err()
	})
	verdict := "succeeded."
	switch {
	case errors.Is(err, errStepFailed):
		verdict = "failed, so none of its steps was applied."
	case err != nil:
		return tool.Reply{}, err
	case failed:
		verdict = "ran, but the steps marked FAILED had no effect."
	}
	text := b.report(strings.TrimSpace(fmt.Sprintf("Pipeline %.100s", p.Name))+" "+verdict, p.describe(outcomes, b.textRoom()))
	if failed {
		return tool.Reply{}, tool.ReportError(text)
	}
	return tool.Reply{Text: text}, nil
}

// describe gives a line to each step first, so that details cannot crowd one out.
// No text takes more than room.
func (p *pipelineParams) describe(outcomes []pipeline.Outcome, room int) []string {
	var lines, details []string
	edits := slices.ContainsFunc(outcomes, func(o pipeline.Outcome) bool { return o.Edits > 0 })
	for i := range outcomes {
		o := &outcomes[i]
		lines = append(lines, fmt.Sprintf("%s (%s): %s", o.Step.ID, o.Step.Action, p.summary(o)))
		// What a search passed over matters if it found nothing, or if edits may rest on it.
		if len(o.Unsearched) > 0 && (len(o.Files) == 0 || edits) {
			lines = append(lines, "  "+strings.Join(o.Unsearched, "\n  "))
		}
		if o.Text != "" {
			details = append(details, fmt.Sprintf("== %s\n%s", o.Step.ID, tool.Clip(strings.TrimSuffix(o.Text, "\n"), room)))
			continue
		}
		for _, f := range o.Files {
			if f.Text != "" && (p.Verbose || o.Step.Action == "read_ranges") {
				details = append(details, fmt.Sprintf("== %s: %s\n%s", o.Step.ID, f.Name, tool.Clip(strings.TrimSuffix(f.Text, "\n"), room)))
			}
		}
	}
	return append(lines, details...)
}

func (p *pipelineParams) summary(o *pipeline.Outcome) string {
	switch o.Status {
	case pipeline.NotRun:
		return "not run"
	case pipeline.Skipped:
		return "skipped, since its condition does not hold"
	case pipeline.Failed:
		return "FAILED: " + tool.Clip(o.Err.Error(), tool.FooterRoom)
	}
	text := phrase.Count(len(o.Files), "file")
	if o.Risk != "" {
		text += ", " + phrase.Count(o.Edits, "edit")
	} else if o.Counted {
		text += fmt.Sprintf(", count %d", o.Count())
	}
	limit := 5
	if p.Verbose {
		limit = tool.PreviewedFiles
	}
	separator := ": "
	for _, f := range o.Files[:min(limit, len(o.Files))] {
		text += separator + f.Name
		separator = ", "
		if o.Counted {
			text += fmt.Sprintf(" (%d)", f.Count)
		}
	}
	if more := len(o.Files) - limit; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return strings.Join(append([]string{text}, o.Notes...), "\n  ")
}

// stepFiles holds the parameters that say which files a step works on.
type stepFiles struct {
	Files []string `param:"files"`
	Path  string   `param:"path,rare"`
	dryRunnable
}

// names returns the files of the inputs or, if there are none, those of s.
func (s *stepFiles) names(inputs []*pipeline.Outcome) ([]string, error) {
	switch {
	case len(inputs) > 0:
		if all := union(inputs); len(all.Files) > 0 {
			return all.Names(), nil
		}
		id := inputs[0].Step.ID
		return nil, fmt.Errorf(`step %s passed on no files. To skip this step then, give it condition:{"type":"has_matches","step_ref":"%s"}`, id, id)
	case len(s.Files) > 0:
		return s.Files, nil
	case s.Path != "":
		return []string{s.Path}, nil
	}
	return nil, errors.New("it has no files to work on: give input_from, params.files or params.path")
}

// union returns the files of inputs, each once, in the order that they first appear.
func union(inputs []*pipeline.Outcome) (out pipeline.Output) {
	for _, in := range inputs {
		for _, f := range in.Files {
			out.Files = append(out.Files, pipeline.File{Name: f.Name, Text: f.Text})
		}
	}
	out.Files = distinctBy(out.Files, func(f pipeline.File) string { return f.Name })
	return out
}

// distinctBy removes each item that has the key of an earlier one.
func distinctBy[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		again := seen[k]
		seen[k] = true
		return again
	})
}

// A resolver is Workspace.Resolve or Workspace.ResolveEntry.
type resolver func(name string, access workspace.Access) (string, error)

// paths returns the real paths of the step's files, without repeats.
func (s *stepFiles) paths(inputs []*pipeline.Outcome, resolve resolver, access workspace.Access) ([]string, error) {
	names, err := s.names(inputs)
	paths := make([]string, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		paths[i], err = resolve(names[i], access)
	}
	return distinctBy(paths, func(path string) string { return path }), err
}
