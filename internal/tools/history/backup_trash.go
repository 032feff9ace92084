package history

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// fitsTrash reports whether a trash item passes every filter.
func (c *call) fitsTrash(item history.TrashItem) bool {
	if item.OtherTree && c.SDID == "" && c.Action != "list_trash" {
		return false
	}
	return (c.SDID == "" || c.SDID == item.ID) && (c.FilePath == "" || c.FilePath == item.Path) &&
		c.fitsPath(item.Path) && c.fitsAge(item.Time)
}

func (c *call) findTrash() ([]history.TrashItem, error) {
	items, err := c.Writer.Journal.Trash(c.WS)
	return slices.DeleteFunc(items, func(item history.TrashItem) bool { return !c.fitsTrash(item) }), err
}

func (c *call) trashLine(item history.TrashItem) string {
	what := tool.Extent(journal.Change{Mode: item.Mode, Size: item.Size})
	line := fmt.Sprintf("%s %s (%s), deleted %s", item.ID, c.WS.Display(item.Path), what, tool.Ago(item.Time))
	if item.OtherTree {
		line += otherTreeMark
	}
	return line
}

func (c *call) listTrash() (tool.Reply, error) {
	items, err := c.findTrash()
	if err != nil || len(items) == 0 {
		return tool.Reply{Text: "Nothing found in the trash."}, err
	}
	out := c.NewPage()
	out.Add(phrase.Count(len(items), "item") + " in the trash, newest first:")
	c.addPage(out, defaultPathLines, items, c.trashLine)
	return tool.Reply{Text: out.String()}, nil
}

func (c *call) restoreTrash() (tool.Reply, error) {
	id := c.SDID
	if c.FilePath != "" {
		items, err := c.findTrash()
		if err != nil {
			return tool.Reply{}, err
		}
		if len(items) == 0 {
			return tool.Reply{}, fmt.Errorf("a trash item that was at %s: %w", c.WS.Display(c.FilePath), history.ErrNoEntry)
		}
		id = items[0].ID
	}
	result, err := c.Writer.RestoreTrash(id, c.dryRun())
	if errors.Is(err, fs.ErrExist) {
		return tool.Reply{}, fmt.Errorf("%w; move or delete what is there first", err)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	item := result.Changes[len(result.Changes)-1] // after any parents that had to be made
	return tool.TextReply("%s %s (%s)%s", tool.Outcome(c.dryRun(), "Restored", "restore"), c.WS.Display(item.Path), tool.Extent(item), tool.BackupNote(result)), nil
}

func (c *call) purgeTrash() (tool.Reply, error) {
	items, err := c.Writer.Journal.PurgeTrash(c.Ctx, c.WS, c.fitsTrash, c.dryRun())
	if err != nil {
		return tool.Reply{}, c.erasureError(len(items), err)
	}
	if len(items) == 0 && c.SDID != "" {
		return tool.Reply{}, fmt.Errorf("trash item %.80q: %w", c.SDID, history.ErrNoEntry)
	}
	var size int64
	for _, item := range items {
		size += item.Size
	}
	return c.erasureReply("item", size, items, c.trashLine), nil
}
