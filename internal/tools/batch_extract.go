package tools

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/text"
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
		source, err := b.edit(editRequest{path: o.Source, steps: []editStep{{Edit: cut}}, ExpectedHash: o.ExpectedHash})
		if err != nil {
			return err
		}
		placed, _ := source.before.lineMaps[source.oldHash].Find(cut) // The edit has found them.
		lines, err := cutLines(source, placed)
		if err != nil {
			return err
		}
		destination, err := b.openRestricted(o.Destination, source.path)
		if err != nil {
			return err
		}
		name := b.ws.Display(destination.path)
		description = fmt.Sprintf("%s of %s -> %s", count(text.CountLines(lines), "line"), b.ws.Display(source.path), name)
		switch {
		case len(destination.old) == 0:
		case o.Append:
			return b.appendTo(destination, lines)
		case len(b.distinctFiles([]string{source.path, destination.path})) == 1:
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
func (b *batch) openRestricted(name, source string) (*target, error) {
	t, err := b.openTarget(b.tx, name, "")
	if err != nil {
		return nil, err
	}
	if err := b.tx.Restrict(t.path, source); err != nil {
		return nil, err
	}
	return b.readTarget(b.tx, t.path, "")
}

// cutLines returns the bytes that an edit of whole lines removed. Those of a
// UTF-16 file come as UTF-8, since they lose the mark that names their encoding.
func cutLines(source *editPlan, cut edit.Lines) ([]byte, error) {
	bom := text.SniffBOM(source.old)
	body := source.old[bom.Len():]
	if bom.IsUTF16() {
		body = source.oldText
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
func (b *batch) appendTo(t *target, lines []byte) error {
	if utf8.Valid(lines) {
		_, err := b.edit(editRequest{path: b.ws.Display(t.path), steps: []editStep{{Edit: appendLines(lines)}}, AllowRewrite: true})
		return err
	}
	if text.SniffBOM(t.old) != text.NoBOM || utf8.Valid(t.old) && !text.IsASCII(t.old) {
		return errors.New("the lines are not valid UTF-8 and destination is Unicode text, so appending them would mix two encodings")
	}
	spans, _ := appendLines(lines).Spans(t.old)
	return b.rewrite(t, edit.Splice(t.old, spans))
}

// rewrite gives a file exactly the bytes now.
func (b *batch) rewrite(t *target, now []byte) error {
	change := &wholeChange{textChange{target: t, oldText: t.old, spans: []edit.Span{{End: len(t.old), New: now}}}, now, now}
	err := change.stage(b.tx)
	if err == nil {
		b.note(b.review(&change.textChange))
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
