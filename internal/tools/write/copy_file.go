package write

import (
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/tools/tool"
)

func CopyFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:       "copy_file",
		Summary:    "Copy a file or directory. dest_path is the whole new path; its parents are created.",
		Help:       "Permissions are kept, and the copy appears whole or not at all. A symlink given as source_path is followed; those inside a directory are copied as links. A directory that holds a .git, a denied path or a special file is refused.",
		Idempotent: true,
		Examples: []tool.Example{
			{Does: "Copy a directory", Args: `{"source_path":"cart","dest_path":"v2/cart"}`, Want: "Copied cart to v2/cart"},
			{Does: "Replace a file", Args: `{"source_path":"README.md","dest_path":"notes.txt","overwrite":true}`, Want: "replacing"},
		},
	}, copyFile)
}

func copyFile(c *tool.ChangeCall, p *transferParams) (tool.Reply, error) {
	var from, to string
	// A large copy is staged without the lock, so that other writers go on.
	result, err := c.Writer.Transact(journal.Options{Operation: "copy_file", DryRun: p.DryRun}, func(tx *journal.Tx) (err error) {
		from, to, err = core.CopyEntry(tx, p.Source, p.Dest, p.Overwrite)
		return err
	})
	if err != nil {
		return tool.Reply{}, err
	}
	return transferReply(c, tool.Outcome(p.DryRun, "Copied", "copy"), from, to, result), nil
}
