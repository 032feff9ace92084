package core

import (
	"os"

	"fsu/internal/workspace"
)

// OpenToReplace opens the file at a real path that a search of a scope reported.
func (c *Writer) OpenToReplace(path string) (*os.File, error) {
	if err := c.WS.Check(path, workspace.Write); err != nil {
		return nil, err
	}
	file, _, err := workspace.OpenReal(path)
	return file, err
}
