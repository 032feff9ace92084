package core

import (
	"os"

	"fsu/internal/sys"
	"fsu/internal/workspace"
	"fsu/replace"
)

// OpenToReplace opens the file at a real path that a search of a scope reported.
func (c *Writer) OpenToReplace(path string) (*os.File, error) {
	if err := c.WS.Check(path, workspace.Write); err != nil {
		return nil, err
	}
	file, _, err := sys.OpenReal(path)
	return file, err
}

// NoteReplace records what a replace is about to do to one file.
func (c *Writer) NoteReplace(change *replace.Change) {
	// Once the file has been replaced, a stamp from a search could not be checked.
	c.Seen.Judge(change.Name, change.Old)
	c.noteEffect(change.Name, effectAmongMany(change.MovesLines))
}
