package write

import (
	"errors"
	"fmt"
	"slices"

	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

type deleteFileParams struct {
	tool.PathList
	Permanent bool `param:"permanent" doc:"Keep no copy" help:"It cannot be undone"`
	DryRun    bool `param:"dry_run"`
}

// DeleteFileTool defines delete_file.
func DeleteFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "delete_file",
		Summary: "Move files or directories to the trash. Returns an SD-ID for backup's restore_trash.",
		Help: `Trash stays until backup's purge_trash. With paths, one that fails is reported and does not stop the rest, and one undo_last brings all of them back.

A symlink is deleted itself, never its target. An allowed directory cannot be deleted, nor one that holds a .git, or a denied or read-only path.`,
		Examples: []tool.Example{
			{Does: "Delete a file", Args: `{"path":"notes.txt"}`, Want: "sd-"},
			{Does: "Delete build output for good", Args: `{"path":"build","permanent":true}`, Want: "permanently"},
			{Does: "Preview several", Args: `{"paths":["web","main.go"],"dry_run":true}`, Want: "web (directory, "},
		},
	}, deleteFile)
}

func deleteFile(c *tool.ChangeCall, p *deleteFileParams) (tool.Reply, error) {
	names, err := p.Names()
	if err != nil {
		return tool.Reply{}, err
	}
	var failures []error
	result, err := c.Writer.Transact(journal.Options{Operation: "delete_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) error {
		if failures = deleteAll(c, tx, names, p.Permanent); len(failures) == len(names) {
			return errors.Join(failures...)
		}
		return nil
	})
	if err != nil {
		return tool.Reply{}, err
	}
	return deleteReply(c, result, failures, p), nil
}

// deleteAll goes on after a failure. A path may be named twice, or along with a
// directory that holds it.
func deleteAll(c *tool.ChangeCall, tx *journal.Tx, names []string, permanent bool) (failures []error) {
	var deleted []string
	for _, name := range names {
		path, err := core.DeleteEntry(tx, name, permanent)
		if err == nil {
			deleted = append(deleted, path)
			continue
		}
		if _, gone := c.WS.Lstat(path); gone == nil && slices.ContainsFunc(deleted, func(dir string) bool { return workspace.Within(path, dir) }) {
			continue
		}
		failures = append(failures, err)
	}
	return failures
}

func deleteReply(c *tool.ChangeCall, result journal.Result, failures []error, p *deleteFileParams) tool.Reply {
	out := c.NewPage()
	if len(failures) > 0 {
		total := len(failures) + len(result.Changes)
		out.Add(tool.Clip(fmt.Sprintf("Not deleted, %d of %d paths:\n%v", len(failures), total, errors.Join(failures...)), out.Limit/2) + "\n")
	}
	how := tool.Outcome(p.DryRun, "Moved to the trash", "move to the trash")
	if p.Permanent {
		how = tool.Outcome(p.DryRun, "Deleted permanently", "delete permanently")
	}
	describe := func(change journal.Change) string {
		line := fmt.Sprintf("%s (%s)", c.WS.Display(change.Path), tool.Extent(change))
		if change.TrashID != "" {
			line += ", SD-ID " + change.TrashID
		}
		return line
	}
	id := "sd-..."
	if len(result.Changes) == 1 {
		id = result.Changes[0].TrashID
		out.Add(how + ": " + describe(result.Changes[0]))
	} else {
		out.Add(how + ", " + phrase.Count(len(result.Changes), "path") + ":")
		out.AddList(result.Changes, len(result.Changes), describe)
	}
	if !p.Permanent && !p.DryRun {
		fmt.Fprintf(out, "\nTo restore: backup({action:\"restore_trash\", sd_id:%q})", id)
	}
	if len(result.Leftovers) > 0 {
		fmt.Fprintf(out, "\nSome of it could not be erased, and lies in %s.", c.WS.Display(result.Leftovers[0]))
	}
	return tool.Reply{Text: out.String()}
}
