package batch

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/write"
)

type extractOperation struct {
	transferEnds
	StartLine    int    `param:"start_line,required" min:"1"`
	EndLine      int    `param:"end_line,required" min:"1"`
	Append       bool   `param:"append"`
	ExpectedHash string `param:"expected_hash,rare"`
}

func (o *extractOperation) stage(b *batch) (description string, err error) {
	cut := edit.Lines{First: o.StartLine, Last: o.EndLine}
	err = b.try(func() error {
		source, err := b.edit(write.EditRequest{Path: o.Source, Steps: []write.EditStep{{Edit: cut}}, ExpectedHash: o.ExpectedHash})
		if err != nil {
			return err
		}
		placed, _ := source.Before.LineMaps[source.OldHash].Find(cut) // The edit has found them.
		lines, err := cutLines(source, placed)
		if err != nil {
			return err
		}
		destination, err := b.openRestricted(o.Destination, source.Path)
		if err != nil {
			return err
		}
		name := b.WS.Display(destination.Path)
		description = fmt.Sprintf("%s of %s -> %s", phrase.Count(text.CountLines(lines), "line"), b.WS.Display(source.Path), name)
		switch {
		case len(destination.Old) == 0:
		case o.Append:
			return b.appendTo(destination, lines)
		case len(distinctFiles(b.ChangeCall, []string{source.Path, destination.Path})) == 1:
			return errors.New("source and destination are one file, and the rest of it would be lost. append:true moves the lines to its end")
		case !o.Overwrite:
			return fmt.Errorf("%s is not empty. append:true adds the lines to its end, and overwrite:true replaces it, with a backup", name)
		default:
			description += ", in place of what it held"
		}
		return b.rewrite(destination, lines)
	})
	return description, err
}

// openRestricted is openTarget for a file that is to get text from the one at source.
func (b *batch) openRestricted(name, source string) (*core.Target, error) {
	t, err := b.Writer.OpenTarget(b.tx, name, "")
	if err != nil {
		return nil, err
	}
	if err := b.tx.Restrict(t.Path, source); err != nil {
		return nil, err
	}
	return b.Writer.ReadTarget(b.tx, t.Path, "")
}

// cutLines returns the bytes that an edit of whole lines removed. Those of a
// UTF-16 file come as UTF-8, since they lose the mark that names their encoding.
func cutLines(source *write.EditPlan, cut edit.Lines) ([]byte, error) {
	bom := text.SniffBOM(source.Old)
	body := source.Old[bom.Len():]
	if bom.IsUTF16() {
		body = source.OldText
	}
	spans, err := cut.Spans(body)
	if err != nil {
		return nil, err
	}
	lines := body[spans[0].Start:spans[0].End]
	if bom.IsUTF16() && text.HasReplacement(lines) {
		return nil, edit.ErrDestroysBytes
	}
	return lines, nil
}

// appendTo adds lines to a file: as text in the file's encoding or, if they are
// not UTF-8, as the bytes that they are.
func (b *batch) appendTo(t *core.Target, lines []byte) error {
	if utf8.Valid(lines) {
		_, err := b.edit(write.EditRequest{Path: b.WS.Display(t.Path), Steps: []write.EditStep{{Edit: appendLines(lines)}}, AllowRewrite: true})
		return err
	}
	if text.SniffBOM(t.Old) != text.NoBOM || utf8.Valid(t.Old) && !text.IsASCII(t.Old) {
		return errors.New("the lines are not valid UTF-8 and destination is Unicode text, so appending them would mix two encodings")
	}
	spans, _ := appendLines(lines).Spans(t.Old)
	return b.rewrite(t, edit.Splice(t.Old, spans))
}

// rewrite gives a file exactly the bytes now.
func (b *batch) rewrite(t *core.Target, now []byte) error {
	change := &core.WholeChange{core.TextChange{Target: t, OldText: t.Old, Spans: []edit.Span{{End: len(t.Old), New: now}}}, now, now}
	err := change.Stage(b.tx)
	if err == nil {
		b.note(b.review(&change.TextChange))
	}
	return err
}

// appendLines is the edit that adds lines at the end, with the file's line ending.
type appendLines []byte

func (lines appendLines) Spans(old []byte) ([]edit.Span, error) {
	s := edit.Span{Start: len(old), End: len(old), New: lines}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		s.New = slices.Concat([]byte("\n"), s.New)
	}
	if bytes.ContainsAny(old, "\r\n") {
		s = edit.NewFitter(old).Fit(s)
	}
	return []edit.Span{s}, nil
}
