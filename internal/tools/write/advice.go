package write

import (
	"bytes"
	"errors"
	"fmt"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// advice is an error in other words.
type advice struct {
	cause error
	text  string
}

func (a advice) Error() string { return a.text }

func (a advice) Unwrap() error { return a.cause }

// nextSteps holds what to add to the errors that are always mended the same way.
var nextSteps = map[error]string{
	core.ErrNamesDirectory: "Add the file's name, or use create_directory",
	core.ErrOverBinary:     `Name its charset, as in encoding:"latin1", or pass exact:true to replace it with UTF-8`,
	core.ErrSameFile:       "append:true moves the lines to its end",
	core.ErrNotEmpty:       "append:true adds the lines to its end, and overwrite:true replaces it, with a backup",
}

// Advise adds what to do next to an error of the core. Edits take [AdviseEdit].
func Advise(c *tool.ChangeCall, err error) error {
	for cause, next := range nextSteps {
		if errors.Is(err, cause) {
			return fmt.Errorf("%w. %s", err, next)
		}
	}
	if e, ok := errors.AsType[*core.StaleError](err); ok {
		return adviseStale(c, e)
	}
	if e, ok := errors.AsType[*core.ViewError](err); ok {
		return fmt.Errorf("accidental rewrite blocked: %s. If this write is meant, pass allow_rewrite:true", viewFault(c, e))
	}
	if e, ok := errors.AsType[*core.TooLargeError](err); ok {
		return fmt.Errorf("%s has %s, and this tool changes files of up to %s. Use project_replace on it, or delete_file before you write it anew",
			e.Name, phrase.Size(e.Size), phrase.Size(edit.MaxSize))
	}
	if e, ok := errors.AsType[*core.OccupiedError](err); ok {
		if e.Directory {
			return fmt.Errorf("%w. overwrite:true replaces the directory whole", err)
		}
		return fmt.Errorf("%w; overwrite:true replaces it, with a backup", err)
	}
	return err
}

// staleLinesRoom is how much of the file a refusal shows: about fifty lines.
const staleLinesRoom = 2 << 10

func adviseStale(c *tool.ChangeCall, e *core.StaleError) error {
	if e.Mismatch != nil {
		return fmt.Errorf("%w. Read %s again, then redo the change with the new content_hash", e, e.Name)
	}
	if e.Lines == nil {
		return fmt.Errorf("%w. Read it again or, to write over it anyway, pass expected_hash:%q", e, e.Hash)
	}
	var shown []byte
	for _, lines := range e.Lines {
		room := min(staleLinesRoom, c.Budget()/4) - len(shown)
		if lines.Last < lines.First || room < tool.MinExcerptRoom/4 {
			continue
		}
		s := core.Selection{First: lines.First, Count: lines.Last - lines.First + 1, Numbered: true, Room: room}
		excerpt, _, _ := s.Read(bytes.NewReader(e.Text), false) // Memory can always be read.
		shown = fmt.Appendf(shown, "%s[%s]\n", tool.EndLine(excerpt.Content), tool.LinesShown(excerpt, false))
	}
	return fmt.Errorf("%w. It now has:\n%sRead it again or, if these are the lines that you meant, pass expected_hash:%q", e, shown, e.Hash)
}

func viewFault(c *tool.ChangeCall, e *core.ViewError) string {
	switch {
	case e.Note != nil:
		return fmt.Sprintf("the content holds %.200q, which is a note from read_file and not part of any file. Leave it out", e.Note)
	case e.Unread.First == 0:
		return "the content's lines start with the numbers and bars that a read adds, which are not part of the file. Leave them out"
	case e.Unread.InBytes:
		return fmt.Sprintf("your read of %s was cut after %d bytes, and the content lacks the rest. Read on", e.Name, e.Unread.First-1)
	}
	return fmt.Sprintf("your read of %s was cut at line %d, and the content lacks the lines from there on. Read on, or change parts with %s",
		e.Name, e.Unread.First, c.Served("edit_file", "ubi_edit_file"))
}
