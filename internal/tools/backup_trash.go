package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"fsu/internal/journal"
)

// fitsTrash reports whether a trash item passes every filter.
func (p *backupParams) fitsTrash(item journal.TrashItem) bool {
	if item.OtherTree && p.SDID == "" && p.Action != "list_trash" {
		return false
	}
	return (p.SDID == "" || p.SDID == item.ID) && (p.FilePath == "" || p.FilePath == item.Path) &&
		p.fitsPath(item.Path) && p.fitsAge(item.Time)
}

func (c *call) findTrash(p *backupParams) ([]journal.TrashItem, error) {
	items, err := c.journal.Trash(c.ws)
	return slices.DeleteFunc(items, func(item journal.TrashItem) bool { return !p.fitsTrash(item) }), err
}

func (c *call) trashLine(item journal.TrashItem) string {
	what := extent(journal.Change{Mode: item.Mode, Size: item.Size})
	line := fmt.Sprintf("%s %s (%s), deleted %s", item.ID, c.ws.Display(item.Path), what, ago(item.Time))
	if item.OtherTree {
		line += otherTreeMark
	}
	return line
}

func (c *call) listTrash(p *backupParams) (Reply, error) {
	items, err := c.findTrash(p)
	if err != nil || len(items) == 0 {
		return Reply{Text: "Nothing found in the trash."}, err
	}
	out := c.newPage()
	out.add(count(len(items), "item") + " in the trash, newest first:")
	listLines(out, p, defaultPathLines, items, c.trashLine)
	return Reply{Text: out.String()}, nil
}

func (c *call) restoreTrash(p *backupParams) (Reply, error) {
	id := p.SDID
	if p.FilePath != "" {
		items, err := c.findTrash(p)
		if err != nil {
			return Reply{}, err
		}
		if len(items) == 0 {
			return Reply{}, fmt.Errorf("a trash item that was at %s: %w", c.ws.Display(p.FilePath), journal.ErrNoEntry)
		}
		id = items[0].ID
	}
	result, err := c.commit(func() (journal.Result, error) { return c.journal.RestoreTrash(c.ctx, c.ws, id, p.dryRun()) })
	if errors.Is(err, fs.ErrExist) {
		return Reply{}, fmt.Errorf("%w; move or delete what is there first", err)
	}
	if err != nil {
		return Reply{}, err
	}
	item := result.Changes[len(result.Changes)-1] // after any parents that had to be made
	return textReply("%s %s (%s)%s", outcome(p.dryRun(), "Restored", "restore"), c.ws.Display(item.Path), extent(item), backupNote(result)), nil
}

func (c *call) purgeTrash(p *backupParams) (Reply, error) {
	items, err := c.journal.PurgeTrash(c.ctx, c.ws, p.fitsTrash, p.dryRun())
	if err != nil {
		return Reply{}, erasureError(p, len(items), err)
	}
	if len(items) == 0 && p.SDID != "" {
		return Reply{}, fmt.Errorf("trash item %.80q: %w", p.SDID, journal.ErrNoEntry)
	}
	var size int64
	for _, item := range items {
		size += item.Size
	}
	return erasureReply(c.newPage(), p, "item", size, items, c.trashLine), nil
}
