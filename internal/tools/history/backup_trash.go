package history

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// fitsTrash reports whether a trash item passes every filter.
func (p *backupParams) fitsTrash(item journal.TrashItem) bool {
	if item.OtherTree && p.SDID == "" && p.Action != "list_trash" {
		return false
	}
	return (p.SDID == "" || p.SDID == item.ID) && (p.FilePath == "" || p.FilePath == item.Path) &&
		p.fitsPath(item.Path) && p.fitsAge(item.Time)
}

func findTrash(c *tool.ChangeCall, p *backupParams) ([]journal.TrashItem, error) {
	items, err := c.Writer.Journal.Trash(c.WS)
	return slices.DeleteFunc(items, func(item journal.TrashItem) bool { return !p.fitsTrash(item) }), err
}

func trashLine(c *tool.ChangeCall, item journal.TrashItem) string {
	what := tool.Extent(journal.Change{Mode: item.Mode, Size: item.Size})
	line := fmt.Sprintf("%s %s (%s), deleted %s", item.ID, c.WS.Display(item.Path), what, tool.Ago(item.Time))
	if item.OtherTree {
		line += otherTreeMark
	}
	return line
}

func listTrash(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	items, err := findTrash(c, p)
	if err != nil || len(items) == 0 {
		return tool.Reply{Text: "Nothing found in the trash."}, err
	}
	out := c.NewPage()
	out.Add(phrase.Count(len(items), "item") + " in the trash, newest first:")
	listLines(c, out, p, defaultPathLines, items, trashLine)
	return tool.Reply{Text: out.String()}, nil
}

func restoreTrash(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	id := p.SDID
	if p.FilePath != "" {
		items, err := findTrash(c, p)
		if err != nil {
			return tool.Reply{}, err
		}
		if len(items) == 0 {
			return tool.Reply{}, fmt.Errorf("a trash item that was at %s: %w", c.WS.Display(p.FilePath), journal.ErrNoEntry)
		}
		id = items[0].ID
	}
	result, err := c.Writer.Commit(func() (journal.Result, error) { return c.Writer.Journal.RestoreTrash(c.Ctx, c.WS, id, p.dryRun()) })
	if errors.Is(err, fs.ErrExist) {
		return tool.Reply{}, fmt.Errorf("%w; move or delete what is there first", err)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	item := result.Changes[len(result.Changes)-1] // after any parents that had to be made
	return tool.TextReply("%s %s (%s)%s", tool.Outcome(p.dryRun(), "Restored", "restore"), c.WS.Display(item.Path), tool.Extent(item), tool.BackupNote(result)), nil
}

func purgeTrash(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	items, err := c.Writer.Journal.PurgeTrash(c.Ctx, c.WS, p.fitsTrash, p.dryRun())
	if err != nil {
		return tool.Reply{}, erasureError(p, len(items), err)
	}
	if len(items) == 0 && p.SDID != "" {
		return tool.Reply{}, fmt.Errorf("trash item %.80q: %w", p.SDID, journal.ErrNoEntry)
	}
	var size int64
	for _, item := range items {
		size += item.Size
	}
	return erasureReply(c, p, "item", size, items, trashLine), nil
}
