package batch

import (
	"cmp"
	"errors"
	"fmt"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

type writeOperation struct{ write.FileParams }

func (o *writeOperation) wantsDryRun() bool { return o.DryRun }

func (o *writeOperation) stage(b *batch) (string, error) {
	request, err := o.Request()
	if err != nil {
		return "", err
	}
	written, err := b.Writer.Write(b.tx, request)
	if err != nil {
		return "", write.Advise(b.ChangeCall, err)
	}
	b.note(written.TextChange)
	return tool.JoinLines(b.WS.Display(written.Path)+": "+phrase.Count(written.Size, "byte"), write.Feedback(written)), nil
}

type editOperation struct{ write.EditParams }

func (o *editOperation) wantsDryRun() bool { return o.DryRun }

func (o *editOperation) stage(b *batch) (string, error) {
	// Here pattern and replacement are only other spellings, which give way.
	if o.Anchor == "" {
		o.OldText, o.Pattern = cmp.Or(o.OldText, o.Pattern), ""
	}
	if o.NewText != nil && *o.NewText != "" {
		o.Replacement = nil
	}
	steps, err := o.Steps()
	if err != nil {
		return "", err
	}
	request, err := o.Request(o.Path, steps)
	if err != nil {
		return "", err
	}
	edited, err := b.Writer.Edit(b.tx, request)
	if err != nil {
		return "", b.adviseEdit(err)
	}
	b.note(edited.TextChange)
	return tool.JoinLines(b.WS.Display(edited.Path)+": "+phrase.Count(edited.Impact.Occurrences, "replacement"), write.RiskWarning(b.ChangeCall, edited.Impact, b.dryRun)), nil
}

type replaceOperation struct{ editOperation }

func (o *replaceOperation) stage(b *batch) (string, error) {
	o.Mode = cmp.Or(o.Mode, "search_replace")
	return o.editOperation.stage(b)
}

// A transferEnds holds the two ends of a copy, a move or an extract.
type transferEnds struct {
	Source      string `param:"source,required" alias:"source_path"`
	Destination string `param:"destination,required" alias:"dest_path"`
	Overwrite   bool   `param:"overwrite"`
	dryRunnable
}

type (
	copyOperation struct{ transferEnds }
	moveOperation struct{ transferEnds }
)

func (o *copyOperation) stage(b *batch) (string, error) {
	from, to, err := core.CopyEntry(b.tx, o.Source, o.Destination, o.Overwrite)
	return b.WS.Display(from) + " -> " + b.WS.Display(to), write.Advise(b.ChangeCall, err)
}

func (o *moveOperation) stage(b *batch) (string, error) {
	from, to, err := core.MoveEntry(b.tx, o.Source, o.Destination, o.Overwrite)
	return b.WS.Display(from) + " -> " + b.WS.Display(to), write.Advise(b.ChangeCall, err)
}

type extractOperation struct {
	transferEnds
	Symbol       string `param:"symbol"`
	StartLine    int    `param:"start_line" min:"1"`
	EndLine      int    `param:"end_line" min:"1"`
	Append       bool   `param:"append"`
	ExpectedHash string `param:"expected_hash,rare"`
}

func (o *extractOperation) stage(b *batch) (_ string, err error) {
	switch {
	case o.Symbol != "" && (o.StartLine > 0 || o.EndLine > 0):
		return "", errors.New("extract takes symbol or line numbers, but not both")
	case o.Symbol == "" && (o.StartLine == 0 || o.EndLine == 0):
		return "", errors.New("extract needs symbol, or both start_line and end_line")
	}
	request := core.ExtractRequest{
		Source: o.Source, Destination: o.Destination, Append: o.Append, Overwrite: o.Overwrite,
		First: o.StartLine, Last: o.EndLine, Symbol: o.Symbol,
	}
	if request.Expected, err = write.ParseExpectedHash(o.ExpectedHash); err != nil {
		return "", err
	}
	var moved *core.ExtractResult
	err = b.tx.Try(func() (err error) {
		moved, err = b.Writer.Extract(b.tx, request)
		return err
	})
	if err != nil {
		return "", b.adviseEdit(err)
	}
	b.note(moved.Source)
	if o.Symbol != "" {
		b.noteDefinition(moved.Destination)
	} else {
		b.note(moved.Destination)
	}
	description := fmt.Sprintf("%s of %s -> %s", phrase.Count(moved.Lines, "line"), b.WS.Display(moved.Source.Path), b.WS.Display(moved.Destination.Path))
	if o.Symbol != "" {
		description = o.Symbol + ", " + description
	}
	if len(moved.Destination.Old) > 0 && !o.Append {
		description += ", in place of what it held"
	}
	return description, nil
}

type deleteOperation struct {
	Path      string `param:"path,required"`
	Permanent bool   `param:"permanent,rare"`
	dryRunnable
}

func (o *deleteOperation) stage(b *batch) (string, error) {
	path, err := core.DeleteEntry(b.tx, o.Path, o.Permanent)
	if o.Permanent {
		return b.WS.Display(path) + ": permanently, so an undo will not bring it back", err
	}
	return b.WS.Display(path), err
}

type mkdirOperation struct {
	Path string `param:"path,required"`
	dryRunnable
}

func (o *mkdirOperation) stage(b *batch) (string, error) {
	path, err := core.MakeDirectory(b.tx, o.Path)
	return b.WS.Display(path), err
}
