package tools

import "fsu/edit"

func (b *batch) stageEditing(o editingOperation) (string, error) {
	request, err := o.request()
	if err != nil {
		return "", err
	}
	plan, err := b.edit(request)
	if err != nil {
		return "", err
	}
	return b.describeEdit(plan.path, plan.impact), nil
}

func (b *batch) describeEdit(path string, impact edit.Impact) string {
	return joinLines(b.ws.Display(path)+": "+count(impact.Occurrences, "replacement"), b.riskWarning(impact, b.dryRun))
}

// editAgain stages as one change the leading operations of rest that edit the file
// which done has just edited, and describes each. One at a time, each would read
// and write all of the file. Whatever fails is left to be staged, and explained, alone.
func (b *batch) editAgain(done namedOperation, rest []namedOperation) (descriptions []string) {
	first, ok := draftable(done)
	next := func() (r editRequest, ok bool) {
		if len(descriptions) < len(rest) && b.ctx.Err() == nil {
			r, ok = draftable(rest[len(descriptions)])
		}
		return r, ok && r.path == first.path
	}
	if _, again := next(); !ok || !again {
		return nil
	}
	t, err := b.openTarget(b.tx, first.path, "")
	if err != nil {
		return nil
	}
	doc, err := decodeText(t.old, nil)
	if err != nil || doc.Invalid() {
		return nil
	}
	draft := edit.NewDraft(doc.Text)
	for r, ok := next(); ok; r, ok = next() {
		before, size := draft.Impact(), draft.Len()
		if draft.AllowRewrite = r.AllowRewrite; draft.Apply(r.steps[0].Edit) != nil {
			break
		}
		after := draft.Impact()
		own := edit.Impact{Size: size, Touched: after.Touched - before.Touched, Occurrences: after.Occurrences - before.Occurrences}
		descriptions = append(descriptions, b.describeEdit(t.path, own))
	}
	plan, err := t.plan(doc, draft, nil)
	if err != nil || descriptions == nil || plan.stage(b.tx) != nil {
		return nil
	}
	b.note(b.review(&plan.textChange))
	return descriptions
}

// draftable returns the request of op if it means the same in a draft as on its own.
func draftable(op namedOperation) (editRequest, bool) {
	editing, ok := op.operation.(editingOperation)
	if !ok {
		return editRequest{}, false
	}
	r, err := editing.request()
	if err != nil || len(r.steps) != 1 || r.ExpectedHash != "" || r.Encoding != "" {
		return r, false
	}
	if lines, ok := r.steps[0].Edit.(edit.Lines); ok {
		r.steps[0].Edit = edit.CurrentLines{Lines: lines}
	}
	return r, true
}
