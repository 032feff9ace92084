package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
)

func listBackups(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	all := c.Writer.Journal.Entries(c.WS)
	if p.FilePath != "" {
		all = c.Writer.Journal.Chain(c.WS, p.FilePath)
	}
	var lines []string
	for e, err := range all {
		if err := errors.Join(err, c.Ctx.Err()); err != nil {
			return tool.Reply{}, err
		}
		if p.fits(e) {
			lines = append(lines, entryLine(c, e))
		}
	}
	if len(lines) == 0 {
		return tool.Reply{Text: "No backups found."}, nil
	}
	out := c.NewPage()
	out.Add(phrase.Count(len(lines), "backup") + ", newest first:")
	listLines(c, out, p, defaultBackupLines, lines, func(_ *tool.ChangeCall, line string) string { return line })
	return tool.Reply{Text: out.String()}, nil
}

func backupInfo(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	e, err := c.Writer.Journal.Entry(c.WS, p.BackupID)
	if err != nil {
		return tool.Reply{}, err
	}
	out := c.NewPage()
	out.Add(fmt.Sprintf("%s\nMade at %s.", entryLine(c, e), e.Time.Local().Format(time.RFC3339)))
	if e.Description != "" {
		out.Add(fmt.Sprintf(" Described as %.200q.", e.Description))
	}
	if e.Reverts != "" {
		out.Add(" It took back " + e.Reverts + ".")
	}
	if e.Hidden > 0 {
		out.Add(" It also changed paths that are not allowed here.")
	}
	listLines(c, out, p, defaultPathLines, e.Changes, changeLine)
	return tool.Reply{Text: out.String()}, nil
}

// maxCompared bounds each side of a comparison, since both are held in memory.
const maxCompared = 64 << 20

// A comparand collects one side of a comparison.
type comparand struct{ data []byte }

func (c *comparand) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxCompared {
		return 0, fmt.Errorf("over %s, which is too large to compare; it can still be restored", phrase.Size(maxCompared))
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

func compareBackup(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	path := p.FilePath
	if path == "" {
		e, err := c.Writer.Journal.Entry(c.WS, p.BackupID)
		if err != nil {
			return tool.Reply{}, err
		}
		if len(e.Changes) != 1 {
			return tool.Reply{}, fmt.Errorf(`backup %s has %s; name one in file_path. Action "info" lists them`, e.ID, phrase.Count(len(e.Changes), "path"))
		}
		path = e.Changes[0].Path
	}
	var old, now comparand
	if info, err := c.WS.Lstat(path); err == nil && info.Size() <= maxCompared {
		// The two are seldom far apart in size, and growing a buffer copies it.
		old.data, now.data = make([]byte, 0, info.Size()+info.Size()/8), make([]byte, 0, info.Size())
	}
	note := ""
	if err := c.Writer.Journal.OldContent(c.WS, p.BackupID, path, &old); errors.Is(err, fs.ErrNotExist) {
		note = " (it did not exist then)"
	} else if err != nil {
		return tool.Reply{}, err
	}
	if err := currentContent(c, path, &now); errors.Is(err, fs.ErrNotExist) {
		note += " (it does not exist now)"
	} else if err != nil {
		return tool.Reply{}, err
	}
	c.ShowedVersion(path, seen.Content(edit.Sum(now.data)))
	return tool.TextReply("%s, from before %s to now%s:\n%s", c.WS.Display(path), p.BackupID, note, difference(c, old.data, now.data)), nil
}

func currentContent(c *tool.ChangeCall, path string, w io.Writer) error {
	f, err := c.WS.OpenFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return c.WS.Explain(path, err)
}

// difference shows how two versions of a file differ.
func difference(c *tool.ChangeCall, old, now []byte) string {
	if bytes.Equal(old, now) {
		return "The contents are identical."
	}
	sizes := fmt.Sprintf("%d bytes then, %d now.", len(old), len(now))
	before, errBefore := core.DecodeText(old, nil)
	after, errAfter := core.DecodeText(now, nil)
	if errBefore != nil || errAfter != nil || text.BinaryAt(before.Text) >= 0 || text.BinaryAt(after.Text) >= 0 {
		return "The binary contents differ: " + sizes
	}
	if bytes.Equal(before.Text, after.Text) {
		return "The text is the same, but not its encoding: " + sizes
	}
	whole := []edit.Span{{End: len(before.Text), New: after.Text}}
	return diff.New(before.Text, whole).Format(diff.Full, c.Budget()/2)
}

func undo(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	var done journal.Undone
	_, err := c.Writer.Commit(func() (result journal.Result, err error) {
		done, err = c.Writer.Journal.Undo(c.Ctx, c.WS, c.Writer.MirroredUndo(journal.UndoRequest{ID: p.BackupID, Path: p.FilePath, Force: p.Force, DryRun: p.dryRun()}))
		return done.Result, err
	})
	if _, conflict := errors.AsType[*journal.ConflictError](err); conflict {
		return tool.Reply{}, fmt.Errorf(`%w. If later calls did that, take them back first with undo_last. Action "compare" shows how they differ; force:true goes ahead, and backs up what is there now`, err)
	}
	if errors.Is(err, journal.ErrNothingToUndo) {
		return tool.Reply{}, fmt.Errorf(`%w. Action "list" shows every backup, and "restore" takes back any of them`, err)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	out, e := c.NewPage(), done.Entry
	verb := tool.Outcome(p.dryRun(), "Undid", "undo")
	if e.Outcome == journal.RolledBack {
		verb += " the rollback of"
	}
	out.Add(fmt.Sprintf("%s %s %s, made %s: %s.", verb, e.Operation, e.ID, tool.Origin(e), phrase.Count(len(done.Changes), "path")))
	if len(done.Changes)+len(done.Lost)+len(done.Damaged) == 0 {
		out.Add(" Everything was already as before.")
	}
	if done.ID != "" && len(done.Changes) > 0 {
		out.Add(fmt.Sprintf("\nTo redo: backup({action:\"restore\", backup_id:%q})", done.ID))
	}
	listLines(c, out, p, defaultBackupLines, done.Lost, func(_ *tool.ChangeCall, path string) string {
		return "Not restored, because it was deleted for good: " + c.WS.Display(path)
	})
	listLines(c, out, p, defaultBackupLines, done.Damaged, func(_ *tool.ChangeCall, path string) string {
		return "Not restored, because its backup is damaged: " + c.WS.Display(path)
	})
	listLines(c, out, p, defaultBackupLines, done.Unlinked, func(_ *tool.ChangeCall, path string) string {
		return c.WS.Display(path) + " has lost its other hard links, so they may keep the change."
	})
	if !slices.ContainsFunc(done.Changes, func(c journal.Change) bool { return c.Kind != journal.Written }) {
		slices.SortFunc(done.Changes, func(a, b journal.Change) int { return strings.Compare(a.Path, b.Path) })
	}
	listLines(c, out, p, defaultBackupLines, done.Changes, changeLine)
	if p.dryRun() && len(done.Changes) == 1 && done.Changes[0].Kind == journal.Written {
		if diff, err := compareBackup(c, &backupParams{BackupID: e.ID, FilePath: done.Changes[0].Path}); err == nil {
			out.Add("\nIt would take back this change to " + diff.Text)
		}
	}
	return tool.Reply{Text: out.String()}, nil
}

func cleanBackups(c *tool.ChangeCall, p *backupParams) (tool.Reply, error) {
	seen := 0
	pick := func(e journal.Entry) bool {
		if p.BackupID != "" {
			return e.ID == p.BackupID && p.fits(e)
		}
		if e.OtherTree {
			return false
		}
		seen++
		return seen > 1 && p.fits(e) // The first is the newest.
	}
	if p.BackupID != "" {
		if _, err := c.Writer.Journal.Entry(c.WS, p.BackupID); err != nil {
			return tool.Reply{}, err
		}
	}
	entries, err := c.Writer.Journal.Cleanup(c.Ctx, c.WS, pick, p.dryRun())
	if err != nil {
		return tool.Reply{}, erasureError(p, len(entries), err)
	}
	if p.BackupID != "" && len(entries) == 0 {
		return tool.Reply{}, fmt.Errorf("backup %s stays: it holds trash (see purge_trash), has paths that may not be written from here, or does not fit the filters", p.BackupID)
	}
	var size int64
	for _, e := range entries {
		size += e.Size
	}
	return erasureReply(c, p, "backup", size, entries, entryLine), nil
}

// erasureError is for a cleanup or purge that failed after choosing n things.
func erasureError(p *backupParams, n int, err error) error {
	if n == 0 || p.dryRun() {
		return err
	}
	return tool.ReportError(fmt.Sprintf("%s stopped part of the way: %v", p.Action, err))
}

func erasureReply[T any](c *tool.ChangeCall, p *backupParams, noun string, size int64, items []T, line func(*tool.ChangeCall, T) string) tool.Reply {
	out := c.NewPage()
	out.Add(fmt.Sprintf("%s %s, %s.", tool.Outcome(p.dryRun(), "Erased", "erase"), phrase.Count(len(items), noun), phrase.Size(size)))
	if p.dryRun() && len(items) > 0 {
		out.Add(" dry_run:false does it.")
	}
	if len(items) == 0 && !p.All && p.BackupID == "" && p.SDID == "" {
		out.Add(fmt.Sprintf(" Only what is over %g days old was considered; an id or all:true erases recent items.", p.minDays()))
	}
	listLines(c, out, p, defaultBackupLines, items, line)
	return tool.Reply{Text: out.String()}
}
