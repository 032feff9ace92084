package batch

import (
	"fmt"
	"slices"
	"sync/atomic"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/syntax"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

// A batch is one call of batch_operations: its transaction, and what its reply
// says of the files that it changes. Operations and steps that change files never
// run at the same time, so each can have a savepoint.
type batch struct {
	*tool.ChangeCall
	dryRun bool
	tx     *journal.Tx
	done   journal.Result
	// held counts the bytes of text that the steps of a pipeline have passed on.
	held atomic.Int64

	// parallel says that the steps of a pipeline may run at the same time.
	parallel bool
	// numbersLines says that some edit may go by line numbers, which refer to the
	// file as it was before the call.
	numbersLines bool
	findings
}

// findings are what a reply says of the changes so far. Assigning an earlier copy
// takes back what was added since.
type findings struct {
	diffs tool.DiffSample
	// outside holds the files that someone else had changed.
	outside []string
	broken  []brokenFile
	// recent holds the files of the last changes, oldest first.
	recent []string
	// deferred holds the files that are changed over and over. Parsing each once, at
	// the end, saves a parse for every change.
	deferred []brokenFile
	// unchecked says that the syntax of some files was not checked.
	unchecked bool
}

// A brokenFile parsed until a change of the batch.
type brokenFile struct {
	path, warning string
	parsed        []byte
	changedAgain  bool
}

// A changeReview is what the reply may say of one staged change.
type changeReview struct {
	path               string
	outside, unchecked bool
	broken, deferred   *brokenFile
	diff               *diff.Diff
}

// execute runs stage in the batch's transaction, and commits it.
func (b *batch) execute(description string, stage func() error) (err error) {
	b.done, err = b.Writer.Transact(journal.Options{Operation: "batch_operations", Description: description, DryRun: b.dryRun, Lock: true}, func(tx *journal.Tx) error {
		b.tx = tx
		if err := stage(); err != nil {
			b.findings = findings{}
			return err
		}
		b.recheckSyntax()
		return nil
	})
	return err
}

// try runs a stage of several changes, which has no effect if it fails.
func (b *batch) try(stage func() error) error {
	before := b.findings
	err := b.tx.Try(stage)
	if err != nil {
		b.findings = before
	}
	return err
}

// hasChanges reports whether the transaction differs from the disk. Until it does,
// many files are quicker to look at without it, since its lookups take turns.
func (b *batch) hasChanges() bool { return len(b.tx.Changes()) > 0 }

// stageEdits adds the edits to one file. It may run for several files at once.
func (b *batch) stageEdits(r write.EditRequest) (*write.EditPlan, error) {
	r.OneOfMany = true
	plan, err := write.PlanEdits(b.ChangeCall, b.tx, r)
	if err != nil {
		return nil, err
	}
	if b.numbersLines {
		plan.KeepLineMap()
	}
	return plan, plan.Stage(b.tx)
}

// edit is stageEdits, with the change noted for the reply.
func (b *batch) edit(r write.EditRequest) (*write.EditPlan, error) {
	plan, err := b.stageEdits(r)
	if err == nil {
		b.note(b.review(&plan.TextChange))
	}
	return plan, err
}

// review leaves out what the reply has no more room for. It may run for several
// files at once, but not beside note.
func (b *batch) review(change *core.TextChange) changeReview {
	r := changeReview{path: change.Path, outside: change.OutsideChange, unchecked: len(b.broken) >= tool.ListedFiles}
	switch {
	case r.unchecked || indexOfFile(b.broken, r.path) >= 0 || indexOfFile(b.deferred, r.path) >= 0:
	case change.Exists && slices.Contains(b.recent, r.path) && len(b.deferred) < tool.ListedFiles:
		r.deferred = &brokenFile{path: change.Path, parsed: change.OldText, changedAgain: true}
	default:
		if warning := change.Warnings().StructureWarning; warning != "" {
			r.broken = &brokenFile{path: change.Path, warning: warning, parsed: change.OldText}
		}
	}
	// The caller wrote the content of a new file, and need not read it again.
	if b.dryRun && !b.diffs.Full && change.Exists && !core.Unreadable(change.OldText) {
		r.diff = change.Diff()
	}
	return r
}

func (b *batch) note(r changeReview) {
	if r.outside {
		b.outside = append(b.outside, r.path)
	}
	b.recent = append(b.recent[max(0, len(b.recent)-tool.ListedFiles):], r.path)
	switch known := indexOfFile(b.broken, r.path); {
	case known >= 0:
		b.broken[known].changedAgain = true
	case r.deferred != nil:
		b.deferred = append(b.deferred, *r.deferred)
	case r.broken != nil && len(b.broken) < tool.ListedFiles:
		b.broken = append(b.broken, *r.broken)
	case r.broken != nil || r.unchecked:
		b.unchecked = true
	}
	if r.diff != nil && r.diff.Added+r.diff.Removed > 0 {
		b.diffs.Add(b.WS.Display(r.path), r.diff)
	}
}

func indexOfFile(files []brokenFile, path string) int {
	return slices.IndexFunc(files, func(f brokenFile) bool { return f.path == path })
}

// recheckSyntax checks the deferred files, and drops the warning for a file that one
// change broke and a later one mended.
func (b *batch) recheckSyntax() {
	b.broken = append(b.broken, b.deferred...)
	for i, f := range b.broken {
		if !f.changedAgain {
			continue
		}
		if now, err := b.readText(f.path); err == nil {
			b.broken[i].warning = core.StructureWarning(syntax.Broke(f.path, f.parsed, []edit.Span{{End: len(f.parsed), New: now}}))
		}
	}
}

func (b *batch) warnings() (lines []string) {
	for _, path := range b.outside[:min(len(b.outside), tool.ListedFiles)] {
		lines = append(lines, b.WS.Display(path)+": "+core.ChangedOutside)
	}
	if more := len(b.outside) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[The same goes for %s.]", phrase.Count(more, "other file")))
	}
	for _, f := range b.broken {
		if f.warning != "" {
			lines = append(lines, b.WS.Display(f.path)+": "+f.warning)
		}
	}
	if b.unchecked {
		lines = append(lines, fmt.Sprintf("[Syntax is not checked once %d files have broken, so others may not parse.]", tool.ListedFiles))
	}
	return lines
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
