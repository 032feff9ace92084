package write

import (
	"fmt"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/syntax"
	"fsu/internal/tools/tool"
)

const (
	changedAgain = "Warning: the change was made, but another program has changed the file again since."
	// ChangedOutside is the notice for a file that someone else had changed.
	ChangedOutside = "Notice: the file changed on disk since you last read or wrote it (an external change). Read it again before you rely on what you saw."
)

// Warnings are what a reply says of any change to a file's text.
type Warnings struct {
	StructureWarning string `json:"structure_warning,omitempty" schema:"-"`
	ExternalChange   string `json:"external_change,omitempty" schema:"-"`
}

// WarningsFor checks a change.
func WarningsFor(c *tool.ChangeCall, t *core.TextChange) (w Warnings) {
	if t.OutsideChange {
		w.ExternalChange = ChangedOutside
	}
	if t.Existed && t.Changed() && syntax.Checks(t.Path, len(t.OldText)) {
		w.StructureWarning = StructureWarning(syntax.Broke(c.Ctx, t.Path, t.OldText, edit.Splice(t.OldText, t.Spans)))
	}
	return w
}

// StructureWarning words a syntax error that a change brought in, if there is one.
func StructureWarning(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Warning: with this change the file no longer parses: %v.", err)
}

// UncheckedNote tells of the files that a budget had no room for, if there are any.
func UncheckedNote(c *tool.ChangeCall, budget syntax.Budget) string {
	if len(budget.Skipped) == 0 {
		return ""
	}
	paths := slices.Compact(slices.Sorted(slices.Values(budget.Skipped)))
	return fmt.Sprintf("[The change is too large to check all its syntax. Not checked: %s, starting with %s.]", phrase.Count(len(paths), "file"), c.WS.Display(paths[0]))
}
