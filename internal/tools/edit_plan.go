package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// An editRequest is a list of edits to one file.
type editRequest struct {
	path  string
	steps []editStep
	editOptions
	// oneOfMany makes an error name the file, which the call alone would not tell.
	oneOfMany bool
	// sweeping says that the same edits are made in many files, as by a pipeline,
	// and that path is a real one, which may be written.
	sweeping bool
}

// An editPlan is what an editRequest comes to. The new bytes are never held: they
// are spliced on their way to the disk.
type editPlan struct {
	textChange
	// raw holds the spans as those of the file's own bytes.
	raw    []edit.Span
	impact edit.Impact
	// skipped explains each step that changed nothing and yet did not fail.
	skipped []string
}

// stage adds the edits to tx, unless each puts back the bytes that it replaces.
func (p *editPlan) stage(tx *journal.Tx) error {
	if !slices.ContainsFunc(p.raw, func(s edit.Span) bool { return !bytes.Equal(s.New, p.old[s.Start:s.End]) }) {
		return nil
	}
	return tx.WriteFrom(p.path, p.oldHash, func(w io.Writer) error { return edit.SpliceTo(w, p.old, slices.Values(p.raw)) })
}

// planEdits works out the edits to a file as tx has it: all of them, or none.
func (c *call) planEdits(tx *journal.Tx, r editRequest) (*editPlan, error) {
	charset, err := lookupCharset(r.Encoding)
	if err != nil {
		return nil, err
	}
	open := c.openTarget
	if r.sweeping {
		open = c.readTarget
	}
	t, err := open(tx, r.path, r.ExpectedHash)
	switch {
	case errors.Is(err, workspace.ErrIsDir) && c.find("project_replace") != nil:
		return nil, fmt.Errorf("%w. To replace text across a directory, use project_replace", err)
	case err != nil:
		return nil, err
	case !t.exists:
		return nil, c.ws.Explain(t.path, fs.ErrNotExist)
	}
	doc, err := decodeText(t.old, text.CharsetOf(t.old, charset))
	if err != nil {
		return nil, fmt.Errorf("%s %w", c.ws.Display(t.path), err)
	}
	plan, err := c.editDocument(t, doc, r)
	if !r.sweeping && namesLines(err) {
		c.baselines.Glimpsed(t.path, t.before.hash)
	}
	if err != nil && r.oneOfMany {
		return nil, fmt.Errorf("in %s: %w", c.ws.Display(t.path), err)
	} else if err != nil {
		return nil, err
	}
	c.noteEffect(t.path, r.effect(plan))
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
func (r editRequest) effect(plan *editPlan) seen.Effect {
	switch {
	case r.sweeping:
		return sweepEffect(edit.MovesLines(plan.oldText, plan.spans))
	case slices.ContainsFunc(r.steps, byNumber):
		return seen.Numbered
	}
	return seen.KeptLines
}

func (c *call) editDocument(t *target, doc *edit.Document, r editRequest) (*editPlan, error) {
	steps, err := c.placeLines(t, r)
	if err != nil {
		return nil, err
	}
	draft := edit.NewDraft(doc.Text)
	draft.AllowRewrite = r.AllowRewrite
	skipped, err := c.applySteps(draft, steps)
	if err != nil {
		return nil, t.explainMiss(err, doc)
	}
	return t.plan(doc, draft, skipped)
}

// plan returns what a draft of doc, which is t's text, comes to.
func (t *target) plan(doc *edit.Document, draft *edit.Draft, skipped []string) (_ *editPlan, err error) {
	plan := &editPlan{textChange{target: t, oldText: doc.Text, spans: draft.Spans()}, draft.Spans(), draft.Impact(), skipped}
	if doc.Verbatim() {
		return plan, nil
	}
	if plan.raw, err = doc.Encode(plan.spans); err != nil {
		return nil, fmt.Errorf(`%w. If the file is in another charset, name it, as in encoding:"latin1"`, err)
	}
	return plan, nil
}

// decodeText refuses what read_file would not show. That includes UTF-32, whose
// mark starts like that of UTF-16.
func decodeText(raw []byte, charset encoding.Encoding) (*edit.Document, error) {
	bom := text.SniffBOM(raw)
	if !bom.IsUTF16() && charset == nil && unreadable(raw) {
		return nil, errBinary
	}
	doc, err := edit.Decode(raw, charset)
	if err == nil && bom.IsUTF16() && unreadable(doc.Text) {
		return nil, errBinary
	}
	return doc, err
}

// explainMiss adds what is known of the file to an error that it may explain.
func (t *target) explainMiss(err error, doc *edit.Document) error {
	if !isMiss(err) {
		return err
	}
	if t.outsideChange {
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
func (c *call) applySteps(draft *edit.Draft, steps []editStep) (skipped []string, err error) {
	var failures []error
	original := draft.Text()
	for i, step := range steps {
		if c.ctx.Err() != nil {
			return nil, c.ctx.Err()
		}
		err := draft.Apply(step.Edit)
		switch {
		case err == nil:
		case len(steps) == 1:
			return nil, c.adviseEdit(step, original, draft.Text(), err)
		case isMiss(err) && step.optional && len(skipped) < len(steps)-1:
			skipped = append(skipped, fmt.Sprintf("pattern %d matched nothing", i+1))
		case draft.Superseded(step.Edit, err):
			skipped = append(skipped, fmt.Sprintf("edit %d was already made by an earlier one", i+1))
		default:
			failures = append(failures, fmt.Errorf("edit %d of %d: %w", i+1, len(steps), c.adviseEdit(step, original, draft.Text(), err)))
		}
		if len(failures) == maxFailures {
			break
		}
	}
	return skipped, errors.Join(failures...)
}
