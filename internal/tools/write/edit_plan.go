package write

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

// An EditRequest is a list of edits to one file.
type EditRequest struct {
	Path  string
	Steps []EditStep
	EditOptions
	// OneOfMany makes an error name the file, which the call alone would not tell.
	OneOfMany bool
	// Sweeping says that the same edits are made in many files, as by a pipeline,
	// and that path is a real one, which may be written.
	Sweeping bool
}

// An EditPlan is what an editRequest comes to. The new bytes are never held: they
// are spliced on their way to the disk.
type EditPlan struct {
	core.TextChange
	// raw holds the spans as those of the file's own bytes.
	raw    []edit.Span
	Impact edit.Impact
	// skipped explains each step that changed nothing and yet did not fail.
	skipped []string
}

// Stage adds the edits to tx, unless each puts back the bytes that it replaces.
func (p *EditPlan) Stage(tx *journal.Tx) error {
	if !slices.ContainsFunc(p.raw, func(s edit.Span) bool { return !bytes.Equal(s.New, p.Old[s.Start:s.End]) }) {
		return nil
	}
	return tx.WriteFrom(p.Path, p.OldHash, func(w io.Writer) error { return edit.SpliceTo(w, p.Old, slices.Values(p.raw)) })
}

// PlanEdits works out the edits to a file as tx has it: all of them, or none.
func PlanEdits(c *tool.ChangeCall, tx *journal.Tx, r EditRequest) (*EditPlan, error) {
	charset, err := core.LookupCharset(r.Encoding)
	if err != nil {
		return nil, err
	}
	open := c.Writer.OpenTarget
	if r.Sweeping {
		open = c.Writer.ReadTarget
	}
	t, err := open(tx, r.Path, r.ExpectedHash)
	switch {
	case errors.Is(err, workspace.ErrIsDir) && c.Serves("project_replace"):
		return nil, fmt.Errorf("%w. To replace text across a directory, use project_replace", err)
	case err != nil:
		return nil, err
	case !t.Exists:
		return nil, c.WS.Explain(t.Path, fs.ErrNotExist)
	}
	doc, err := core.DecodeText(t.Old, text.CharsetOf(t.Old, charset))
	if err != nil {
		return nil, fmt.Errorf("%s %w", c.WS.Display(t.Path), err)
	}
	plan, err := editDocument(c, t, doc, r)
	if !r.Sweeping && namesLines(err) {
		c.Seen.Glimpsed(t.Path, t.Before.Hash)
	}
	if err != nil && r.OneOfMany {
		return nil, fmt.Errorf("in %s: %w", c.WS.Display(t.Path), err)
	} else if err != nil {
		return nil, err
	}
	c.Writer.NoteEffect(t.Path, r.effect(plan))
	return plan, nil
}

// namesLines reports whether the advice on err gives line numbers of the file.
func namesLines(err error) bool {
	if miss, ok := errors.AsType[*edit.NotFoundError](err); ok {
		return miss.Near() != nil
	}
	_, miscounted := errors.AsType[*edit.CountError](err)
	return miscounted
}

// effect is what the client can tell of plan from having asked for r.
func (r EditRequest) effect(plan *EditPlan) seen.Effect {
	switch {
	case r.Sweeping:
		return core.SweepEffect(edit.MovesLines(plan.OldText, plan.Spans))
	case slices.ContainsFunc(r.Steps, byNumber):
		return seen.Numbered
	}
	return seen.KeptLines
}

func editDocument(c *tool.ChangeCall, t *core.Target, doc *edit.Document, r EditRequest) (*EditPlan, error) {
	steps, err := placeLines(c, t, r)
	if err != nil {
		return nil, err
	}
	for _, step := range r.Steps {
		doc.PrepareFor(step.Edit)
	}
	draft := edit.NewDraft(doc.Text)
	draft.AllowRewrite = r.AllowRewrite
	skipped, err := applySteps(c, draft, steps)
	if err != nil {
		return nil, explainMiss(t, err, doc)
	}
	return plan(t, doc, draft, skipped)
}

// plan returns what a draft of doc, which is t's text, comes to.
func plan(t *core.Target, doc *edit.Document, draft *edit.Draft, skipped []string) (_ *EditPlan, err error) {
	plan := &EditPlan{core.TextChange{Target: t, OldText: doc.Text, Spans: draft.Spans()}, draft.Spans(), draft.Impact(), skipped}
	if doc.Verbatim() {
		return plan, nil
	}
	if plan.raw, err = doc.Encode(plan.Spans); err != nil {
		return nil, fmt.Errorf(`%w. If the file is in another charset, name it, as in encoding:"latin1"`, err)
	}
	return plan, nil
}

// explainMiss adds what is known of the file to an error that it may explain.
func explainMiss(t *core.Target, err error, doc *edit.Document) error {
	if !IsMiss(err) {
		return err
	}
	if t.OutsideChange {
		err = fmt.Errorf("%w\nThe file changed on disk since you last read or wrote it", err)
	}
	if doc.Invalid() {
		err = fmt.Errorf("%w\nThe file is not valid UTF-8: pass encoding to match its other characters", err)
	}
	return err
}

// maxFailures is how many failing edits of one call are explained.
const maxFailures = 5

// applySteps goes on after a failure, so that the caller can mend all at once.
func applySteps(c *tool.ChangeCall, draft *edit.Draft, steps []EditStep) (skipped []string, err error) {
	var failures []error
	original := draft.Text()
	for i, step := range steps {
		if c.Ctx.Err() != nil {
			return nil, c.Ctx.Err()
		}
		err := draft.Apply(step.Edit)
		switch {
		case err == nil:
		case len(steps) == 1:
			return nil, adviseEdit(c, step, original, draft.Text(), err)
		case IsMiss(err) && step.optional && len(skipped) < len(steps)-1:
			skipped = append(skipped, fmt.Sprintf("pattern %d matched nothing", i+1))
		case draft.Superseded(step.Edit, err):
			skipped = append(skipped, fmt.Sprintf("edit %d was already made by an earlier one", i+1))
		default:
			failures = append(failures, fmt.Errorf("edit %d of %d: %w", i+1, len(steps), adviseEdit(c, step, original, draft.Text(), err)))
		}
		if len(failures) == maxFailures {
			break
		}
	}
	return skipped, errors.Join(failures...)
}
