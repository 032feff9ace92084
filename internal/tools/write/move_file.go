package write

import (
	"fmt"

	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/tools/tool"
)

// transferParams are those of move_file and copy_file.
type transferParams struct {
	Source    string `param:"source_path,required" alias:"source"`
	Dest      string `param:"dest_path,required" alias:"destination,destination_path" help:"The whole new path, not the directory to put it in"`
	Overwrite bool   `param:"overwrite" help:"Replace what is there, which can be undone. A directory is replaced whole, not merged"`
	DryRun    bool   `param:"dry_run,rare"`
}

func MoveFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "move_file",
		Summary: "Move or rename a file or directory. dest_path is the whole new path; its parents are created.",
		Help:    "It works across file systems, and backup's undo_last takes it back. A symlink is moved itself. A directory that holds a .git, or a denied or read-only path, is refused.",
		Examples: []tool.Example{
			{Does: "Move a file", Args: `{"source_path":"notes.txt","dest_path":"docs/notes.txt"}`, Want: "Moved notes.txt to docs/notes.txt"},
		},
	}, moveFile)
}

func moveFile(c *tool.ChangeCall, p *transferParams) (tool.Reply, error) {
	var from, to string
	result, err := c.Writer.Transact(journal.Options{Operation: "move_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		from, to, err = core.MoveEntry(tx, p.Source, p.Dest, p.Overwrite)
		return err
	})
	if err != nil {
		return tool.Reply{}, err
	}
	return transferReply(c, tool.Outcome(p.DryRun, "Moved", "move"), from, to, result), nil
}

func transferReply(c *tool.ChangeCall, verb, from, to string, result journal.Result) tool.Reply {
	if len(result.Changes) == 0 {
		return tool.TextReply("No change: %s has the content of %s already.", c.WS.Display(to), c.WS.Display(from))
	}
	var size, replaced string
	for _, change := range result.Changes {
		switch {
		case change.Path != to:
		case change.Kind == journal.Written || change.Kind.Gone():
			replaced = fmt.Sprintf(", replacing what was there (%s)", tool.Extent(change))
		default:
			size = fmt.Sprintf(" (%s)", tool.Extent(change))
		}
	}
	return tool.TextReply("%s %s to %s%s%s%s", verb, c.WS.Display(from), c.WS.Display(to), size, replaced, tool.BackupNote(result))
}
