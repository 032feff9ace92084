package write

import (
	"fmt"

	"fsu/internal/core"
	"fsu/internal/syntax"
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
func WarningsFor(t *core.TextChange) (w Warnings) {
	if t.OutsideChange {
		w.ExternalChange = ChangedOutside
	}
	if t.Existed {
		w.StructureWarning = StructureWarning(syntax.Broke(t.Path, t.OldText, t.Spans))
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
