package write

import (
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/tools/tool"
)

type createDirectoryParams struct {
	Path   string `param:"path,required"`
	DryRun bool   `param:"dry_run,rare"`
}

// CreateDirectoryTool defines create_directory.
func CreateDirectoryTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:       "create_directory",
		Summary:    "Create a directory and its parents, like mkdir -p.",
		Help:       "One that exists is no error. Writing, moving or copying a file creates its directories too.",
		Effect:     tool.Adds,
		Idempotent: true,
		Examples:   []tool.Example{{Does: "Create nested directories", Args: `{"path":"docs/api/v1"}`, Want: "Created docs/api/v1"}},
	}, createDirectory)
}

func createDirectory(c *tool.ChangeCall, p *createDirectoryParams) (tool.Reply, error) {
	var path string
	result, err := c.Writer.Transact(journal.Options{Operation: "create_directory", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		path, err = core.MakeDirectory(tx, p.Path)
		return err
	})
	switch {
	case err != nil:
		return tool.Reply{}, err
	case len(result.Changes) == 0:
		return tool.TextReply("%s already exists.", c.WS.Display(path)), nil
	}
	return tool.TextReply("%s %s/", tool.Outcome(p.DryRun, "Created", "create"), c.WS.Display(path)), nil
}
