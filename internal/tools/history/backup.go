// Package history holds the tool backup, which lists changes and takes them back.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

type params struct {
	Action          string  `param:"action" default:"list" enum:"list,info,compare,restore,undo_last,undo_chain,cleanup,list_trash,restore_trash,purge_trash"`
	BackupID        string  `param:"backup_id" help:"For info, compare, restore and cleanup"`
	SDID            string  `param:"sd_id" help:"For restore_trash, or to purge one item"`
	FilePath        string  `param:"file_path" alias:"path" doc:"Only this file"`
	Force           bool    `param:"force" doc:"Undo over later changes" help:"What it overwrites is backed up. With backup_id, it also goes ahead in a directory that has replaced the one that was changed"`
	DryRun          *bool   `param:"dry_run" doc:"Default true for cleanup, purge_trash"`
	OlderThanDays   float64 `param:"older_than_days" min:"0" help:"For cleanup and purge_trash it defaults to 7, and is at least 1 without all or an id. 0 means unset"`
	All             bool    `param:"all" help:"Let cleanup and purge_trash erase recent items too"`
	Limit           int     `param:"limit,rare" min:"1" help:"The most lines to list: 20 backups or 50 paths, unless given"`
	Offset          int     `param:"offset" min:"0" help:"Lines of a list to pass over. A cut reply gives the value"`
	FilterOperation string  `param:"filter_operation,rare" help:"Part of the name of the tool that made the change, such as edit, delete or batch"`
	FilterPath      string  `param:"filter_path,rare" help:"Part of a path, in any case"`
	NewerThanHours  float64 `param:"newer_than_hours,rare" min:"0" help:"Only what is younger than this"`
}

const (
	defaultBackupLines = 20
	defaultPathLines   = 50
	defaultExpiryDays  = 7
	// recentDays is the age below which erasing takes an id or all, since models fill in small numbers.
	recentDays = 1
)

// BackupTool defines backup.
func BackupTool() *tool.Tool {
	const anEdit = `edit_file {"path":"notes.txt","old_text":"two","new_text":"2"}`
	const aDelete = `delete_file {"path":"notes.txt"}`
	return tool.DefineChange(tool.Tool{
		Name:    "backup",
		Summary: "Undo changes and restore deleted files. undo_last steps back one call, however many files it changed.",
		Help: `| Action | Does |
|---|---|
| undo_last | Takes back this server's latest change that is not yet undone. A server that has changed nothing steps back through the changes of servers that ended before it started. With file_path, takes back the latest change to that file alone, if it is by this server or one of those. Any other change takes restore and its id. |
| restore | Takes back backup_id, or its part about file_path. Restoring the id that an undo returned redoes the change. |
| list, undo_chain | List backups, newest first: all of them, or those of file_path. |
| info | Lists what backup_id changed. |
| compare | Shows how file_path differs now from before backup_id. |
| cleanup | Deletes backup_id, or else old backups but never the newest. |
| list_trash, restore_trash, purge_trash | List deleted items, put sd_id back, or erase items for good. |

An undo is refused if a file has changed since, unless force. cleanup and purge_trash only report until they get dry_run:false, and erase what is under a day old only by id or with all:true. Backups also expire by themselves; trash does not.`,
		ReadingActions: []string{"list", "info", "compare", "undo_chain", "list_trash"},
		Examples: []tool.Example{
			{Does: "Undo the last change", Args: `{"action":"undo_last"}`, Want: "Undid edit_file", After: []string{anEdit}},
			{Does: "See a file's history", Args: `{"action":"undo_chain","file_path":"notes.txt"}`, Want: "edit_file", After: []string{anEdit}},
			{Does: "List the trash", Args: `{"action":"list_trash"}`, Want: "notes.txt", After: []string{aDelete}},
			{Does: "Empty the trash", Args: `{"action":"purge_trash","all":true,"dry_run":false}`, Want: "Erased 1 item", After: []string{aDelete}},
		},
	}, backup)
}

// A call is one call of the tool.
type call struct {
	*tool.ChangeCall
	*params
}

func backup(changeCall *tool.ChangeCall, p *params) (tool.Reply, error) {
	c := &call{changeCall, p}
	if c.FilePath != "" {
		var err error
		if c.FilePath, err = c.backupPath(c.FilePath); err != nil {
			return tool.Reply{}, err
		}
	}
	if err := c.check(); err != nil {
		return tool.Reply{}, err
	}
	reply, err := map[string]func() (tool.Reply, error){
		"list": c.listBackups, "undo_chain": c.listBackups, "info": c.backupInfo, "compare": c.compareBackup,
		"restore": c.undo, "undo_last": c.undo, "cleanup": c.cleanBackups,
		"list_trash": c.listTrash, "restore_trash": c.restoreTrash, "purge_trash": c.purgeTrash,
	}[c.Action]()
	if errors.Is(err, history.ErrNoEntry) {
		err = fmt.Errorf("%w; the actions list, info and list_trash show what there is", err)
	}
	if next, ok := errors.AsType[*history.NeedsIDError](err); ok {
		err = fmt.Errorf("%w. To take it back all the same: %s", next, tool.RestoreCall(next.ID))
	}
	if errors.Is(err, history.ErrOtherTree) {
		err = fmt.Errorf(`%w. Action "restore" with that backup_id and force:true takes it back in this one`, err)
	}
	return reply, err
}

// check refuses a call that lacks an id, or has one that its action would ignore.
func (c *call) check() error {
	needsID := c.Action == "info" || c.Action == "compare" || c.Action == "restore"
	switch {
	case needsID && c.BackupID == "":
		return fmt.Errorf(`%s needs backup_id; action "list" shows the ids`, c.Action)
	case c.BackupID != "" && !needsID && c.Action != "undo_last" && c.Action != "cleanup":
		return fmt.Errorf("%s takes no backup_id; info, compare, restore and cleanup do", c.Action)
	case c.Action == "restore_trash" && c.SDID == "" && c.FilePath == "":
		return errors.New(`restore_trash needs sd_id; action "list_trash" shows the ids`)
	case c.SDID != "" && !strings.HasSuffix(c.Action, "_trash"), strings.HasPrefix(c.BackupID, "sd-"):
		return errors.New(`an SD-ID goes in sd_id, with action "restore_trash"`)
	case c.Action == "undo_chain" && c.FilePath == "":
		return errors.New("undo_chain needs file_path")
	}
	return nil
}

// backupPath resolves file_path. Edits are recorded under the file that a
// symlink leads to, but moves and copies under the link itself.
func (c *call) backupPath(name string) (string, error) {
	path, err := c.WS.ResolveEntry(name, workspace.Read)
	if err != nil {
		return "", err
	}
	target, err := c.WS.Resolve(name, workspace.Read)
	if err != nil || target == path {
		return path, nil
	}
	for e, err := range c.Writer.Journal.Entries(c.WS) {
		if err != nil {
			return "", err
		}
		if touches(e, target) {
			break
		}
		if touches(e, path) {
			return path, nil
		}
	}
	return target, nil
}

func touches(e history.Entry, path string) bool {
	return slices.ContainsFunc(e.Changes, func(change journal.Change) bool { return change.Path == path || change.From == path })
}

// dryRun reports whether the call only pretends. Actions that destroy do so
// unless told otherwise.
func (c *call) dryRun() bool {
	if c.DryRun != nil {
		return *c.DryRun
	}
	return c.erases()
}

func (c *call) erases() bool { return c.Action == "cleanup" || c.Action == "purge_trash" }

// minDays is the age that something must have reached to be chosen.
func (c *call) minDays() float64 {
	if !c.erases() || c.All || c.BackupID != "" || c.SDID != "" {
		return c.OlderThanDays
	}
	return max(cmp.Or(c.OlderThanDays, defaultExpiryDays), recentDays)
}

// fitsAge reports whether something made at t passes the age filters.
func (c *call) fitsAge(t time.Time) bool {
	hours := math.Max(time.Since(t).Hours(), 0)
	return hours >= 24*c.minDays() && (c.NewerThanHours == 0 || hours < c.NewerThanHours)
}

func (c *call) fitsPath(path string) bool {
	return containsFold(filepath.ToSlash(path), strings.ReplaceAll(c.FilterPath, `\`, "/"))
}

func containsFold(s, part string) bool {
	return strings.Contains(strings.ToLower(s), strings.ToLower(part))
}

// fits reports whether e passes every filter.
func (c *call) fits(e history.Entry) bool {
	return c.fitsAge(e.Time) &&
		(strings.EqualFold(c.FilterOperation, "all") || containsFold(e.Operation, c.FilterOperation)) &&
		(c.FilePath == "" || touches(e, c.FilePath)) &&
		slices.ContainsFunc(e.Changes, func(change journal.Change) bool { return c.fitsPath(change.Path) })
}

// addPage adds to out the part of a list that offset and limit ask for, and says how to get the rest.
func (c *call) addPage[T any](out *tool.Page, defaultLimit int, items []T, line func(T) string) {
	rest, limit := items[min(c.Offset, len(items)):], cmp.Or(c.Limit, defaultLimit)
	if c.Action != "info" && c.Action != "undo_chain" && !strings.HasPrefix(c.Action, "list") {
		out.AddList(rest, limit, line)
	} else if left := out.AddLines(rest, limit, line); left > 0 {
		fmt.Fprintf(out, "\n[%d more; continue with offset:%d.]", left, len(items)-left)
	}
}

const otherTreeMark = " (in another directory that had this path)"

func (c *call) entryLine(e history.Entry) string {
	what := phrase.Count(len(e.Changes), "path")
	if len(e.Changes) == 1 {
		what = c.WS.Display(e.Changes[0].Path)
	}
	line := fmt.Sprintf("%s %s: %s, %s, %s", e.ID, e.Operation, what, phrase.Size(e.Size), tool.Origin(e))
	switch {
	case e.Interrupted:
		line += " (interrupted and rolled back; holds the originals that could not go back)"
	case e.Undone:
		line += " (undone)"
	case e.Outcome == journal.RolledBack:
		line += " (interrupted and rolled back; restore makes the change)"
	case e.Outcome == journal.LeftPartial:
		line += " (interrupted; the part that was done)"
	}
	if e.OtherTree {
		line += otherTreeMark
	}
	return line
}

var participles = map[journal.Kind]string{
	journal.Written: "changed", journal.Created: "created", journal.MadeDir: "created", journal.Moved: "moved",
	journal.Trashed: "trashed", journal.Removed: "removed", journal.Deleted: "deleted", journal.Restored: "restored",
}

func (c *call) changeLine(change journal.Change) string {
	what := c.WS.Display(change.Path)
	switch {
	case change.Kind == journal.Moved:
		what = c.WS.Display(change.From) + " to " + what
	case change.Kind == journal.MadeDir:
		what += "/"
	case change.TrashID != "":
		what += " " + change.TrashID
	}
	return participles[change.Kind] + " " + what
}
