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

// MoveFileTool defines move_file.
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

// CopyFileTool defines copy_file.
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

func moveFile(c *tool.ChangeCall, p *transferParams) (tool.Reply, error) {
	return p.run(c, core.MoveEntry, journal.Options{Operation: "move_file", DryRun: p.DryRun, Lock: true}, tool.Outcome(p.DryRun, "Moved", "move"))
}

// copyFile stages without the lock, so that other writers go on during a large copy.
func copyFile(c *tool.ChangeCall, p *transferParams) (tool.Reply, error) {
	return p.run(c, core.CopyEntry, journal.Options{Operation: "copy_file", DryRun: p.DryRun}, tool.Outcome(p.DryRun, "Copied", "copy"))
}

func (p *transferParams) run(c *tool.ChangeCall, transfer core.Transfer, o journal.Options, verb string) (tool.Reply, error) {
	var from, to string
	result, err := c.Writer.Transact(o, func(tx *journal.Tx) (err error) {
		from, to, err = transfer(tx, p.Source, p.Dest, p.Overwrite)
		return err
	})
	if err != nil {
		return tool.Reply{}, Advise(c, err)
	}
	if len(result.Changes) == 0 {
		return tool.TextReply("No change: %s has the content of %s already.", c.WS.Display(to), c.WS.Display(from)), nil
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
	return tool.TextReply("%s %s to %s%s%s%s", verb, c.WS.Display(from), c.WS.Display(to), size, replaced, tool.BackupNote(result)), nil
}
