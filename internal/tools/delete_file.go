package tools

import (
	"errors"
	"fmt"
	"slices"

	"fsu/internal/journal"
	"fsu/internal/workspace"
)

type deleteFileParams struct {
	pathList
	Permanent bool `param:"permanent" doc:"Keep no copy" help:"It cannot be undone"`
	DryRun    bool `param:"dry_run"`
}

func deleteFileTool() *Tool {
	return define(Tool{
		Name:    "delete_file",
		Summary: "Move files or directories to the trash. Returns an SD-ID for backup's restore_trash.",
		Help: `Trash stays until backup's purge_trash. With paths, one that fails is reported and does not stop the rest, and one undo_last brings all of them back.

A symlink is deleted itself, never its target. An allowed directory cannot be deleted, nor one that holds a .git, or a denied or read-only path.`,
		Examples: []Example{
			{Does: "Delete a file", Args: `{"path":"notes.txt"}`, Want: "sd-"},
			{Does: "Delete build output for good", Args: `{"path":"build","permanent":true}`, Want: "permanently"},
			{Does: "Preview several", Args: `{"paths":["web","main.go"],"dry_run":true}`, Want: "web (directory, "},
		},
	}, deleteFile)
}

func deleteFile(c *call, p *deleteFileParams) (Reply, error) {
	names, err := p.names()
	if err != nil {
		return Reply{}, err
	}
	var failures []error
	result, err := c.transact(journal.Options{Operation: "delete_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) error {
		if failures = c.deleteAll(tx, names, p.Permanent); len(failures) == len(names) {
			return errors.Join(failures...)
		}
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	return c.deleteReply(result, failures, p), nil
}

// deleteAll goes on after a failure. A path may be named twice, or along with a
// directory that holds it.
func (c *call) deleteAll(tx *journal.Tx, names []string, permanent bool) (failures []error) {
	var deleted []string
	for _, name := range names {
		path, err := deleteEntry(tx, name, permanent)
		if err == nil {
			deleted = append(deleted, path)
			continue
		}
		if _, gone := c.ws.Lstat(path); gone == nil && slices.ContainsFunc(deleted, func(dir string) bool { return workspace.Within(path, dir) }) {
			continue
		}
		failures = append(failures, err)
	}
	return failures
}

func (c *call) deleteReply(result journal.Result, failures []error, p *deleteFileParams) Reply {
	out := c.newPage()
	if len(failures) > 0 {
		total := len(failures) + len(result.Changes)
		out.add(clip(fmt.Sprintf("Not deleted, %d of %d paths:\n%v", len(failures), total, errors.Join(failures...)), out.limit/2) + "\n")
	}
	how := outcome(p.DryRun, "Moved to the trash", "move to the trash")
	if p.Permanent {
		how = outcome(p.DryRun, "Deleted permanently", "delete permanently")
	}
	separator, id := " ", result.Changes[0].TrashID
	if len(result.Changes) > 1 {
		how, separator, id = how+", "+count(len(result.Changes), "path"), "\n", "sd-..."
	}
	out.add(how + ":")
	for i, change := range result.Changes {
		line := fmt.Sprintf("%s%s (%s)", separator, c.ws.Display(change.Path), extent(change))
		if change.TrashID != "" {
			line += ", SD-ID " + change.TrashID
		}
		if !out.add(line) {
			fmt.Fprintf(out, "\n[And %d more.]", len(result.Changes)-i)
			break
		}
	}
	if !p.Permanent && !p.DryRun {
		fmt.Fprintf(out, "\nTo restore: backup({action:\"restore_trash\", sd_id:%q})", id)
	}
	if len(result.Leftovers) > 0 {
		fmt.Fprintf(out, "\nSome of it could not be erased, and lies in %s.", c.ws.Display(result.Leftovers[0]))
	}
	return Reply{Text: out.String()}
}
