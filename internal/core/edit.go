package core

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/match/code"
)

// An EditRequest is a list of edits to one file. Each sees the result of those before
// it, except that line numbers refer to the file as it was before the operation.
type EditRequest struct {
	Path  string
	Steps []EditStep
	// Expected, unless it is zero, is the hash that the file must have.
	Expected edit.Hash
	// Charset is that of a file with no byte order mark. Nil means UTF-8.
	Charset encoding.Encoding
	// AllowRewrite lets a short passage be replaced by text that looks like the whole file.
	AllowRewrite bool
	// AmongMany says that the same edits are made in many files, so the client cannot
	// tell how this one's lines move. Path must then be resolved for writing.
	AmongMany bool
}

// An EditStep is one edit of a request.
type EditStep struct {
	edit.Edit
	// Optional lets the step match nothing, if another step changes something.
	Optional bool
}

// An EditResult is what an [EditRequest] came to.
type EditResult struct {
	*TextChange
	Impact edit.Impact
	// Skipped holds the steps that changed nothing and yet did not fail.
	Skipped []SkippedStep
}

// A SkippedStep was optional and matched nothing, unless it is Superseded.
type SkippedStep struct {
	Index int
	// Superseded says that an earlier step had made the same edit.
	Superseded bool
}

// An EditError reports that a file could be read, but not edited as asked.
type EditError struct {
	Name string
	// Causes holds a [*StepError] for each of the first steps that failed, or one other error.
	Causes []error
	// Original is the text before the first step.
	Original []byte
	// These may explain a miss: the file had changed outside, or is not valid in its charset.
	OutsideChange, InvalidText bool
	// Unencodable says that the new text could not be saved in the file's charset.
	Unencodable bool
}

func (e *EditError) Error() string { return errors.Join(e.Causes...).Error() }

func (e *EditError) Unwrap() []error { return e.Causes }

// A StepError reports that the step at Index, of Total steps, failed on Text.
type StepError struct {
	Index, Total int
	Edit         edit.Edit
	Text         []byte
	Err          error
}

func (e *StepError) Error() string { return e.Err.Error() }

func (e *StepError) Unwrap() error { return e.Err }

// IsMiss reports whether an edit failed because it did not find its text.
func IsMiss(err error) bool {
	_, missed := errors.AsType[*edit.NotFoundError](err)
	return missed
}

// Edit adds the edits of one file to tx: all of them, or none.
func (w *Writer) Edit(tx *journal.Tx, r EditRequest) (*EditResult, error) {
	begin := w.beginChange
	if r.AmongMany {
		begin = w.beginChangeAt
	}
	t, err := begin(tx, r.Path, r.Expected)
	if err != nil {
		return nil, err
	}
	return w.edit(tx, t, r)
}

func (w *Writer) edit(tx *journal.Tx, t *TextChange, r EditRequest) (*EditResult, error) {
	name := w.WS.Display(t.Path)
	if !t.Existed {
		return nil, w.WS.Explain(t.Path, fs.ErrNotExist)
	}
	doc, err := DecodeText(t.Old, text.CharsetOf(t.Old, r.Charset))
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	for _, step := range r.Steps {
		doc.PrepareFor(step.Edit)
	}
	t.OldText = doc.Text
	draft := edit.NewDraft(doc.Text)
	draft.AllowRewrite = r.AllowRewrite
	skipped, failures := w.applySteps(t, draft, r)
	if failures != nil {
		if !r.AmongMany && slices.ContainsFunc(failures, givesLineNumbers) {
			w.Seen.ShowedEdit(t.Path, t.before.hash)
		}
		return nil, &EditError{Name: name, Causes: failures, Original: doc.Text, OutsideChange: t.OutsideChange, InvalidText: doc.Invalid()}
	}
	t.Spans = draft.Spans()
	raw := t.Spans
	if !doc.Verbatim() {
		if raw, err = doc.Encode(t.Spans); err != nil {
			return nil, &EditError{Name: name, Causes: []error{err}, Unencodable: true}
		}
	}
	if err := t.stageEdits(tx, raw); err != nil {
		return nil, err
	}
	switch {
	case r.AmongMany:
		w.noteEffect(t.Path, effectAmongMany(edit.MovesLines(t.OldText, t.Spans)))
	case r.lineRanges() != nil:
		w.noteEffect(t.Path, seen.Numbered)
	default:
		w.noteEffect(t.Path, seen.KeptLines)
	}
	return &EditResult{t, draft.Impact(), skipped}, nil
}

// stageEdits stages t, and lets later edits of the operation find their lines after it.
func (t *TextChange) stageEdits(tx *journal.Tx, raw []edit.Span) error {
	err := t.stage(tx, raw)
	if err == nil && t.Changed() {
		t.before.lineMaps[t.Hash] = t.before.lineMaps[t.OldHash].After(t.OldText, t.Spans)
	}
	return err
}

// lineRanges returns the lines that the steps name by number.
func (r EditRequest) lineRanges() (ranges []edit.Lines) {
	for _, step := range r.Steps {
		if lines, ok := step.Edit.(edit.Lines); ok {
			ranges = append(ranges, lines)
		} else if _, line := code.SplitSymbol(edit.ScopeOf(step.Edit).Symbol); line > 0 {
			ranges = append(ranges, edit.Lines{First: line, Last: line})
		}
	}
	return ranges
}

// maxFailures is how many failing steps of one request are reported.
const maxFailures = 5

// applySteps goes on after a failure, so that the caller can mend several at once.
func (w *Writer) applySteps(t *TextChange, draft *edit.Draft, r EditRequest) (skipped []SkippedStep, failures []error) {
	if ranges := r.lineRanges(); ranges != nil && t.before.StaleLines {
		return nil, []error{&StaleError{Name: w.WS.Display(t.Path), Hash: t.before.hash, Lines: ranges, Text: textOrBytes(t.before.content, r.Charset)}}
	}
	for i, step := range r.Steps {
		err := w.Ctx.Err()
		if err == nil {
			step.Edit, err = t.locate(step.Edit, draft.Spans())
		}
		if err != nil {
			return nil, []error{err}
		}
		err = draft.Apply(step.Edit)
		switch {
		case err == nil:
		case step.Optional && IsMiss(err) && len(skipped) < len(r.Steps)-1:
			skipped = append(skipped, SkippedStep{Index: i})
		case i > 0 && draft.Superseded(step.Edit, err):
			skipped = append(skipped, SkippedStep{Index: i, Superseded: true})
		default:
			err = t.explainSymbol(err, draft.Spans())
			failures = append(failures, &StepError{Index: i, Total: len(r.Steps), Edit: step.Edit, Text: draft.Text(), Err: err})
		}
		if len(failures) == maxFailures {
			break
		}
	}
	return skipped, failures
}

// givesLineNumbers reports whether err tells the client line numbers of the file.
func givesLineNumbers(err error) bool {
	if miss, ok := errors.AsType[*edit.NotFoundError](err); ok {
		return miss.Within != "" || miss.Near() != nil
	}
	_, miscounted := errors.AsType[*edit.CountError](err)
	unclear, isUnclear := errors.AsType[*SymbolError](err)
	return miscounted || isUnclear && unclear.Found > 0
}
