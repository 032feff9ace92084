package tools

import "fsu/internal/journal"

type createDirectoryParams struct {
	Path   string `param:"path,required"`
	DryRun bool   `param:"dry_run,rare"`
}

func createDirectoryTool() *Tool {
	return define(Tool{
		Name:       "create_directory",
		Summary:    "Create a directory and its parents, like mkdir -p.",
		Help:       "One that exists is no error. Writing, moving or copying a file creates its directories too.",
		Effect:     Adds,
		Idempotent: true,
		Examples:   []Example{{Does: "Create nested directories", Args: `{"path":"docs/api/v1"}`, Want: "Created docs/api/v1"}},
	}, createDirectory)
}

func createDirectory(c *call, p *createDirectoryParams) (Reply, error) {
	var path string
	result, err := c.transact(journal.Options{Operation: "create_directory", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		path, err = makeDirectory(tx, p.Path)
		return err
	})
	switch {
	case err != nil:
		return Reply{}, err
	case len(result.Changes) == 0:
		return textReply("%s already exists.", c.ws.Display(path)), nil
	}
	return textReply("%s %s/", outcome(p.DryRun, "Created", "create"), c.ws.Display(path)), nil
}
