package tools

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/text"
)

type extractOperation struct {
	Source      string `param:"source,required" alias:"source_path"`
	Destination string `param:"destination,required" alias:"dest_path"`
	StartLine   int    `param:"start_line,required" min:"1"`
	EndLine     int    `param:"end_line,required" min:"1"`
	Append      bool   `param:"append"`
	dryRunnable
}

func (o *extractOperation) stage(c *call, tx *journal.Tx) (description string, err error) {
	cut := edit.Lines{First: o.StartLine, Last: o.EndLine}
	err = tx.Try(func() error {
		source, err := c.editText(tx, editRequest{path: o.Source, steps: []editStep{{Edit: cut}}})
		if err != nil {
			return err
		}
		lines, err := cutLines(source, cut)
		if err != nil {
			return err
		}
		destination, err := o.paste(c, tx, lines)
		if err != nil {
			return err
		}
		if !o.Append && len(c.distinctFiles([]string{source.path, destination.path})) == 1 {
			return errors.New("source and destination are one file, and the rest of it would be lost. append:true moves the lines to its end")
		}
		description = fmt.Sprintf("%s of %s -> %s", count(text.CountLines(lines), "line"), c.ws.Display(source.path), c.ws.Display(destination.path))
		if len(destination.old) > 0 && !o.Append {
			description += ", in place of what it held"
		}
		description += c.namedRemarks(&source.textChange) + c.namedRemarks(destination)
		return nil
	})
	return description, err
}

// cutLines returns the bytes that an edit of whole lines removed. Those of a
// UTF-16 file come as UTF-8, since they lose the mark that names their encoding.
func cutLines(source *editOutcome, cut edit.Lines) ([]byte, error) {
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

func (o *extractOperation) paste(c *call, tx *journal.Tx, lines []byte) (*textChange, error) {
	t, err := c.openTarget(tx, o.Destination, "")
	if err != nil {
		return nil, err
	}
	change := &textChange{target: t, oldText: t.old, now: lines}
	if o.Append && len(t.old) > 0 {
		if utf8.Valid(lines) {
			outcome, err := c.editText(tx, editRequest{path: o.Destination, steps: []editStep{{Edit: appendLines(lines)}}, allowRewrite: true})
			if err != nil {
				return nil, err
			}
			return &outcome.textChange, nil
		}
		if text.SniffBOM(t.old) != text.NoBOM || utf8.Valid(t.old) && !text.IsASCII(t.old) {
			return nil, errors.New("the lines are not valid UTF-8 and destination is Unicode text, so appending them would mix two encodings")
		}
		spans, _ := appendLines(lines).Spans(t.old)
		change.now = edit.Splice(t.old, spans)
	}
	change.newText, change.spans = change.now, []edit.Span{{End: len(t.old), New: change.now}}
	return change, change.stage(tx)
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
