package core

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
)

// An ExtractRequest moves a range of lines, or a definition, from one file to another.
type ExtractRequest struct {
	Source, Destination string
	First, Last         int
	// Symbol, unless it is empty, names the definition to move in place of those lines.
	Symbol string
	// Expected, unless it is zero, is the hash that the source must have.
	Expected edit.Hash
	// A destination that is not empty needs one of these.
	Append, Overwrite bool
}

// An ExtractResult is what an [ExtractRequest] came to.
type ExtractResult struct {
	Source, Destination *TextChange
	Lines               int
}

// The refusals of an extract that would lose the text of its destination.
var (
	ErrSameFile = errors.New("source and destination are one file, and the rest of it would be lost")
	ErrNotEmpty = errors.New("is not empty")
)

// Extract adds an extract to tx. It changes two files, so call it within [journal.Tx.Try].
func (w *Writer) Extract(tx *journal.Tx, r ExtractRequest) (*ExtractResult, error) {
	var cut edit.Edit = edit.Lines{First: r.First, Last: r.Last}
	if r.Symbol != "" {
		cut = edit.Definition{Scope: edit.Scope{Symbol: r.Symbol}}
	}
	source, err := w.Edit(tx, EditRequest{Path: r.Source, Steps: []EditStep{{Edit: cut}}, Expected: r.Expected})
	if err != nil {
		return nil, err
	}
	cut, _ = source.locate(cut, nil) // The edit has found it.
	lines, err := cutLines(source.TextChange, cut)
	if err != nil {
		return nil, err
	}
	t, err := w.beginRestricted(tx, r.Destination, source.Path)
	switch {
	case err != nil:
	case len(t.Old) > 0 && r.Append:
		err = w.appendTo(tx, t, appendLines{lines, r.Symbol != ""})
	case len(t.Old) > 0 && t.before == source.before:
		err = ErrSameFile
	case len(t.Old) > 0 && !r.Overwrite:
		err = fmt.Errorf("%s %w", w.WS.Display(t.Path), ErrNotEmpty)
	default:
		t.Spans = []edit.Span{{End: len(t.Old), New: lines}}
		err = w.stageWhole(tx, t, lines)
	}
	return &ExtractResult{source.TextChange, t, text.CountLines(lines)}, err
}

// beginRestricted is beginChange for a file that is to get text from the one at
// source, and so must be no more readable than that.
func (w *Writer) beginRestricted(tx *journal.Tx, name, source string) (*TextChange, error) {
	t, err := w.beginChange(tx, name, edit.Hash{})
	if err != nil {
		return nil, err
	}
	if err := tx.Restrict(t.Path, source); err != nil {
		return nil, err
	}
	if t.Existed {
		// A copy may have taken the file's place. To the client it is the same file.
		key, _ := tx.Identify(t.Path)
		w.before[key] = t.before
	}
	return w.beginChangeAt(tx, t.Path, edit.Hash{})
}

// cutLines returns the bytes of the lines or the definition that cut removed. Those
// of a UTF-16 file come as UTF-8, since they lose the mark that names their encoding.
func cutLines(source *TextChange, cut edit.Edit) ([]byte, error) {
	bom := text.SniffBOM(source.Old)
	body := source.Old[bom.Len():]
	if bom.IsUTF16() {
		body = source.OldText
	}
	lines, err := textOf(cut, body)
	if err != nil {
		return nil, err
	}
	if bom.IsUTF16() && text.HasReplacement(lines) {
		return nil, edit.ErrDestroysBytes
	}
	return lines, nil
}

func textOf(cut edit.Edit, body []byte) ([]byte, error) {
	if definition, ok := cut.(edit.Definition); ok {
		return definition.Scope.Text(body)
	}
	spans, err := cut.Spans(body)
	if err != nil {
		return nil, err
	}
	return body[spans[0].Start:spans[0].End], nil
}

// appendTo adds lines to a file: as text in the file's encoding or, if they are
// not UTF-8, as the bytes that they are.
func (w *Writer) appendTo(tx *journal.Tx, t *TextChange, add appendLines) error {
	if utf8.Valid(add.lines) {
		_, err := w.edit(tx, t, EditRequest{Steps: []EditStep{{Edit: add}}, AllowRewrite: true})
		return err
	}
	if text.SniffBOM(t.Old) != text.NoBOM || utf8.Valid(t.Old) && !text.IsASCII(t.Old) {
		return errors.New("the lines are not valid UTF-8 and destination is Unicode text, so appending them would mix two encodings")
	}
	t.Spans, _ = add.Spans(t.Old) // It never fails.
	w.noteEffect(t.Path, seen.KeptLines)
	return t.stageEdits(tx, t.Spans)
}

// appendLines is the edit that adds lines at the end, with the file's line ending.
type appendLines struct {
	lines []byte
	// apart asks for a blank line above them.
	apart bool
}

func (add appendLines) Spans(old []byte) ([]edit.Span, error) {
	s := edit.Span{Start: len(old), End: len(old), New: add.lines}
	lastLine := old[text.LineStart(old, max(len(old)-1, 0)):]
	if add.apart && len(bytes.TrimSpace(lastLine)) > 0 {
		s.New = slices.Concat([]byte("\n"), s.New)
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		s.New = slices.Concat([]byte("\n"), s.New)
	}
	if bytes.ContainsAny(old, "\r\n") {
		s = edit.NewFitter(old).Fit(s)
	}
	return []edit.Span{s}, nil
}
