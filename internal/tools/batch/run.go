package batch

import (
	"errors"
	"fmt"

	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

// A batch is one call of batch_operations: its transaction, and what its reply
// says of the files that it changes.
type batch struct {
	*tool.ChangeCall
	dryRun bool
	tx     *journal.Tx
	done   journal.Result
	// held counts the bytes of text that the steps of a pipeline have passed on.
	held int
	findings
}

// execute runs stage in the batch's transaction, and commits it.
func (b *batch) execute(description string, stage func() error) (err error) {
	b.done, err = b.Writer.Transact(journal.Options{Operation: "batch_operations", Description: description, DryRun: b.dryRun, Lock: true}, func(tx *journal.Tx) error {
		b.tx = tx
		return stage()
	})
	if err != nil {
		b.findings = findings{}
	}
	return err
}

// adviseEdit also names the file, since a batch has many.
func (b *batch) adviseEdit(err error) error {
	advised := write.AdviseEdit(b.ChangeCall, err, "old_text")
	if failed, ok := errors.AsType[*core.EditError](err); ok {
		return fmt.Errorf("in %s: %w", failed.Name, advised)
	}
	return advised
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
	lines = append(b.warnings(), lines...)
	for _, change := range b.done.Changes {
		if change.TrashID != "" {
			lines = append(lines, fmt.Sprintf("In the trash: %s, SD-ID %s", b.WS.Display(change.Path), change.TrashID))
		}
	}
	if diffs := b.diffs.Show("[The diff is a sample.]"); diffs != "" {
		lines = append(lines, diffs)
	}
	return b.ListLines(headline, lines)
}
