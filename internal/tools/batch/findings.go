package batch

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/parallel"
	"fsu/internal/phrase"
	"fsu/internal/syntax"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

// findings are what a reply says of the changes so far.
type findings struct {
	diffs tool.DiffSample
	// outside holds the files that someone else had changed.
	outside []string
	// checks holds the files that are broken, and those whose syntax is yet to be checked.
	checks []syntaxCheck
	budget syntax.Budget
	// unchecked says that more files may be broken than checks has room for.
	unchecked bool
}

// A syntaxCheck compares a file before and after all its changes. One change may
// mend what another broke, and a parse for each would be slow.
type syntaxCheck struct {
	path     string
	original []byte
	// created says that there was no original.
	created bool
	// latest is the last change, until it has been checked.
	latest  *core.TextChange
	warning string
}

func (c *syntaxCheck) run(ctx context.Context) {
	if c.latest == nil {
		return
	}
	now := edit.Splice(c.latest.OldText, c.latest.Spans)
	c.latest, c.warning = nil, ""
	if !c.created {
		c.warning = write.StructureWarning(syntax.Broke(ctx, c.path, c.original, now))
	} else if err := syntax.Check(ctx, c.path, now); err != nil {
		c.warning = fmt.Sprintf("Warning: the new file does not parse: %v.", err)
	}
}

// copyFindings returns a copy that later changes leave as it is.
func (f findings) copyFindings() findings {
	f.checks = slices.Clone(f.checks)
	return f
}

// note adds a change that has been staged.
func (b *batch) note(change *core.TextChange) {
	if change.OutsideChange {
		b.outside = append(b.outside, change.Path)
	}
	if !change.Existed {
		return // The caller wrote the content of a new file, and need not read it again.
	}
	if b.dryRun && !b.diffs.Full && change.Changed() && !core.Unreadable(change.OldText) {
		b.diffs.Add(b.WS.Display(change.Path), change.Diff())
	}
	known := slices.IndexFunc(b.checks, func(c syntaxCheck) bool { return c.path == change.Path })
	if known >= 0 {
		b.checks[known].latest = change
	} else if !b.unchecked && b.budget.Admit(change.Path, len(change.OldText)) {
		b.checks = append(b.checks, syntaxCheck{path: change.Path, original: change.OldText, latest: change})
	}
	// Each check holds the text of its file, so they may not pile up.
	if len(b.checks) > 2*tool.ListedFiles {
		b.checkSyntax()
	}
}

// noteDefinition is note for a file that has got a definition. If that is all it
// holds, it may lack what a file needs, such as Go's package clause.
func (b *batch) noteDefinition(change *core.TextChange) {
	b.note(change)
	if !change.Existed && b.budget.Admit(change.Path, len(change.Spans[0].New)) {
		b.checks = append(b.checks, syntaxCheck{path: change.Path, created: true, latest: change})
	}
}

// checkSyntax does the checks that are due, and keeps only those of broken files.
func (b *batch) checkSyntax() {
	_ = parallel.For(b.Ctx, len(b.checks), cmp.Or(b.Settings.ParallelOps, runtime.GOMAXPROCS(0)), func(i int) error { // It fails only if nobody waits for the reply.
		b.checks[i].run(b.Ctx)
		return nil
	})
	b.checks = slices.DeleteFunc(b.checks, func(c syntaxCheck) bool { return c.warning == "" })
	if len(b.checks) > tool.ListedFiles {
		b.checks, b.unchecked = b.checks[:tool.ListedFiles], true
	}
}

func (b *batch) warnings() (lines []string) {
	for _, path := range b.outside[:min(len(b.outside), tool.ListedFiles)] {
		lines = append(lines, b.WS.Display(path)+": "+write.ChangedOutside)
	}
	if more := len(b.outside) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[The same goes for %s.]", phrase.Count(more, "other file")))
	}
	b.checkSyntax()
	for _, broken := range b.checks {
		lines = append(lines, b.WS.Display(broken.path)+": "+broken.warning)
	}
	if b.unchecked {
		lines = append(lines, fmt.Sprintf("[Syntax is not checked once %d files have broken, so others may not parse.]", tool.ListedFiles))
	} else if note := write.UncheckedNote(b.ChangeCall, b.budget); note != "" {
		lines = append(lines, note)
	}
	return lines
}
