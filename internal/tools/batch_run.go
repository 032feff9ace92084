package tools

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/syntax"
	"fsu/scan"
)

// A batch is one call of batch_operations: its transaction, and what its reply
// says of the files that it changes. Operations and steps that change files never
// run at the same time, so each can have a savepoint.
type batch struct {
	*call
	dryRun bool
	tx     *journal.Tx
	done   journal.Result
	// held counts the bytes of text that the steps of a pipeline have passed on.
	held atomic.Int64

	diffs    diffSample
	warnings []fileWarning
}

type fileWarning struct {
	path, text string
	// parsed is the file's text before a change broke its syntax, if one did.
	parsed []byte
}

// execute runs stage in the batch's transaction, and commits it.
func (b *batch) execute(description string, stage func() error) (err error) {
	b.done, err = b.transact(journal.Options{Operation: "batch_operations", Description: description, DryRun: b.dryRun, Lock: true}, func(tx *journal.Tx) error {
		b.tx = tx
		if err := stage(); err != nil {
			b.diffs, b.warnings = diffSample{}, nil
			return err
		}
		b.recheckSyntax()
		return nil
	})
	return err
}

// try runs a stage of several changes, which has no effect if it fails.
func (b *batch) try(stage func() error) error {
	diffs, warnings := b.diffs, b.warnings
	err := b.tx.Try(stage)
	if err != nil {
		b.diffs, b.warnings = diffs, warnings
	}
	return err
}

// edit stages the edits to one file, and notes them for the reply.
func (b *batch) edit(r editRequest) (*editOutcome, error) {
	r.oneOfMany = true
	outcome, err := b.editText(b.tx, r)
	if err == nil {
		b.note(&outcome.textChange)
	}
	return outcome, err
}

// note keeps what the reply should say of a staged change.
func (b *batch) note(change *textChange) {
	w := change.warnings()
	if w.ExternalChange != "" {
		b.warnings = append(b.warnings, fileWarning{path: change.path, text: w.ExternalChange})
	}
	if w.StructureWarning != "" {
		b.warnings = append(b.warnings, fileWarning{change.path, w.StructureWarning, change.oldText})
	}
	// The caller wrote the content of a new file, and need not read it again.
	if b.dryRun && !b.diffs.full && change.exists && change.changed() && !unreadable(change.oldText) && !unreadable(change.newText) {
		b.diffs.add(b.ws.Display(change.path), change.diff())
	}
}

// recheckSyntax drops the warning for a file that one change broke and a later one mended.
func (b *batch) recheckSyntax() {
	for i, w := range b.warnings {
		if w.parsed == nil {
			continue
		}
		if now, err := b.readText(w.path); err == nil {
			b.warnings[i].text = structureWarning(syntax.Broke(w.path, w.parsed, []edit.Span{{End: len(w.parsed), New: now}}))
		}
	}
	seen := map[[2]string]bool{}
	b.warnings = slices.DeleteFunc(b.warnings, func(w fileWarning) bool {
		again := seen[[2]string{w.path, w.text}]
		seen[[2]string{w.path, w.text}] = true
		return again || w.text == ""
	})
}

// report words the outcome: a headline, whether anything was written and how to
// take it back, and then lines.
func (b *batch) report(headline string, lines []string) string {
	switch {
	case b.dryRun:
		headline += " Dry run, nothing was written."
	case b.done.ID == "":
		headline += " Nothing was written."
	default:
		headline += fmt.Sprintf(" Written as one undo step, backup_id %s.", b.done.ID)
	}
	var warnings []string
	for _, w := range b.warnings[:min(len(b.warnings), listedFiles)] {
		warnings = append(warnings, b.ws.Display(w.path)+": "+w.text)
	}
	if more := len(b.warnings) - len(warnings); more > 0 {
		warnings = append(warnings, fmt.Sprintf("[And %s.]", count(more, "more warning")))
	}
	lines = append(warnings, lines...)
	for _, change := range b.done.Changes {
		if change.TrashID != "" {
			lines = append(lines, fmt.Sprintf("In the trash: %s, SD-ID %s", b.ws.Display(change.Path), change.TrashID))
		}
	}
	if diffs := b.diffs.show("[The diff is a sample.]"); diffs != "" {
		lines = append(lines, diffs)
	}
	return b.listLines(headline, lines)
}

// listLines returns a headline and as many lines as fit, the first foremost.
func (c *call) listLines(headline string, lines []string) string {
	out := c.newPage()
	out.add(clip(headline, out.limit))
	for i, line := range lines {
		if !out.add("\n" + line) {
			return fmt.Sprintf("%s\n[%d of %d entries shown.]", out.String(), i, len(lines))
		}
	}
	return out.String()
}

// listFiles returns the real paths of the files that match req, or of all in its
// scope if it has no pattern. It fails if part of the scope cannot be read,
// since a change to the rest would be half done.
func (c *call) listFiles(req scan.Request) (paths []string, _ scan.Summary, _ error) {
	sink := &scopeSink{call: c, hitSink: fileSink(func(f *scan.File) error {
		if f.Lines > 0 || req.Pattern == nil {
			paths = append(paths, f.Path)
		}
		return nil
	})}
	summary, err := scan.Search(c.ctx, req, sink)
	if k := sink.skipped; err == nil && k.Unreadable > 0 {
		err = fmt.Errorf("%s could not be read (%s). Mend that, or narrow the scope", count(k.Unreadable, "path"), strings.Join(k.Errors, "; "))
	}
	return paths, summary, err
}

// A fileSink is a hitSink that only wants the totals of each file.
type fileSink func(*scan.File) error

func (fileSink) Line(*scan.File, *scan.Line) error { return nil }
func (s fileSink) File(f *scan.File) error         { return s(f) }
