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
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
)

func (c *call) listBackups() (tool.Reply, error) {
	all := c.Writer.Journal.Entries(c.WS)
	if c.FilePath != "" {
		all = c.Writer.Journal.Chain(c.WS, c.FilePath)
	}
	var lines []string
	for e, err := range all {
		if err := errors.Join(err, c.Ctx.Err()); err != nil {
			return tool.Reply{}, err
		}
		if c.fits(e) {
			lines = append(lines, c.entryLine(e))
		}
	}
	if len(lines) == 0 {
		return tool.Reply{Text: "No backups found."}, nil
	}
	out := c.NewPage()
	out.Add(phrase.Count(len(lines), "backup") + ", newest first:")
	c.addPage(out, defaultBackupLines, lines, func(line string) string { return line })
	return tool.Reply{Text: out.String()}, nil
}

func (c *call) backupInfo() (tool.Reply, error) {
	e, err := c.Writer.Journal.Entry(c.WS, c.BackupID)
	if err != nil {
		return tool.Reply{}, err
	}
	out := c.NewPage()
	out.Add(fmt.Sprintf("%s\nMade at %s.", c.entryLine(e), e.Time.Local().Format(time.RFC3339)))
	if e.Description != "" {
		out.Add(fmt.Sprintf(" Described as %.200q.", e.Description))
	}
	if e.Reverts != "" {
		out.Add(" It took back " + e.Reverts + ".")
	}
	if e.Hidden > 0 {
		out.Add(" It also changed paths that are not allowed here.")
	}
	c.addPage(out, defaultPathLines, e.Changes, c.changeLine)
	return tool.Reply{Text: out.String()}, nil
}

// maxCompared bounds each side of a comparison, since both are held in memory.
const maxCompared = 64 << 20

// A boundedBuffer collects one side of a comparison.
type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxCompared {
		return 0, fmt.Errorf("over %s, which is too large to compare; it can still be restored", phrase.Size(maxCompared))
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func (c *call) compareBackup() (tool.Reply, error) {
	path := c.FilePath
	if path == "" {
		e, err := c.Writer.Journal.Entry(c.WS, c.BackupID)
		if err != nil {
			return tool.Reply{}, err
		}
		if len(e.Changes) != 1 {
			return tool.Reply{}, fmt.Errorf(`backup %s has %s; name one in file_path. Action "info" lists them`, e.ID, phrase.Count(len(e.Changes), "path"))
		}
		path = e.Changes[0].Path
	}
	text, err := c.compare(c.BackupID, path)
	return tool.Reply{Text: text}, err
}

// compare shows how the file at a real path differs now from before a backup.
func (c *call) compare(id, path string) (string, error) {
	var old, now boundedBuffer
	note := ""
	if err := c.Writer.Journal.OldContent(c.WS, id, path, &old); errors.Is(err, fs.ErrNotExist) {
		note = " (it did not exist then)"
	} else if err != nil {
		return "", err
	}
	if err := c.currentContent(path, &now); errors.Is(err, fs.ErrNotExist) {
		note += " (it does not exist now)"
	} else if err != nil {
		return "", err
	}
	c.ShowedVersion(path, seen.Content(edit.Sum(now.data)))
	return fmt.Sprintf("%s, from before %s to now%s:\n%s", c.WS.Display(path), id, note, c.difference(old.data, now.data)), nil
}

func (c *call) currentContent(path string, w io.Writer) error {
	f, err := c.WS.OpenFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return c.WS.Explain(path, err)
}

// difference shows how two versions of a file differ.
func (c *call) difference(old, now []byte) string {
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

func (c *call) undo() (tool.Reply, error) {
	done, err := c.Writer.Undo(history.UndoRequest{ID: c.BackupID, Path: c.FilePath, Force: c.Force, DryRun: c.dryRun()})
	if _, conflict := errors.AsType[*journal.ConflictError](err); conflict {
		return tool.Reply{}, fmt.Errorf(`%w. If later calls did that, take them back first with undo_last. Action "compare" shows how they differ; force:true goes ahead, and backs up what is there now`, err)
	}
	if errors.Is(err, history.ErrNothingToUndo) {
		return tool.Reply{}, fmt.Errorf(`%w. Action "list" shows every backup, and "restore" takes back any of them`, err)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	out, e := c.NewPage(), done.Entry
	verb := tool.Outcome(c.dryRun(), "Undid", "undo")
	if e.Outcome == journal.RolledBack {
		verb += " the rollback of"
	}
	out.Add(fmt.Sprintf("%s %s %s, made %s: %s.", verb, e.Operation, e.ID, tool.Origin(e), phrase.Count(len(done.Changes), "path")))
	if len(done.Changes)+len(done.Lost)+len(done.Damaged) == 0 {
		out.Add(" Everything was already as before.")
	}
	if done.ID != "" && len(done.Changes) > 0 {
		out.Add("\nTo redo: " + tool.RestoreCall(done.ID))
	}
	c.addPage(out, defaultBackupLines, done.Lost, func(path string) string {
		return "Not restored, because it was deleted for good: " + c.WS.Display(path)
	})
	c.addPage(out, defaultBackupLines, done.Damaged, func(path string) string {
		return "Not restored, because its backup is damaged: " + c.WS.Display(path)
	})
	c.addPage(out, defaultBackupLines, done.Unlinked, func(path string) string {
		return c.WS.Display(path) + " has lost its other hard links, so they may keep the change."
	})
	if !slices.ContainsFunc(done.Changes, func(change journal.Change) bool { return change.Kind != journal.Written }) {
		slices.SortFunc(done.Changes, func(a, b journal.Change) int { return strings.Compare(a.Path, b.Path) })
	}
	c.addPage(out, defaultBackupLines, done.Changes, c.changeLine)
	if c.dryRun() && len(done.Changes) == 1 && done.Changes[0].Kind == journal.Written {
		if diff, err := c.compare(e.ID, done.Changes[0].Path); err == nil {
			out.Add("\nIt would take back this change to " + diff)
		}
	}
	return tool.Reply{Text: out.String()}, nil
}

func (c *call) cleanBackups() (tool.Reply, error) {
	seen := 0
	pick := func(e history.Entry) bool {
		if c.BackupID != "" {
			return e.ID == c.BackupID && c.fits(e)
		}
		if e.OtherTree {
			return false
		}
		seen++
		return seen > 1 && c.fits(e) // The first is the newest.
	}
	if c.BackupID != "" {
		if _, err := c.Writer.Journal.Entry(c.WS, c.BackupID); err != nil {
			return tool.Reply{}, err
		}
	}
	entries, err := c.Writer.Journal.Cleanup(c.Ctx, c.WS, pick, c.dryRun())
	if err != nil {
		return tool.Reply{}, c.erasureError(len(entries), err)
	}
	if c.BackupID != "" && len(entries) == 0 {
		return tool.Reply{}, fmt.Errorf("backup %s stays: it holds trash (see purge_trash), has paths that may not be written from here, or does not fit the filters", c.BackupID)
	}
	var size int64
	for _, e := range entries {
		size += e.Size
	}
	return c.erasureReply("backup", size, entries, c.entryLine), nil
}

// erasureError is for a cleanup or purge that failed after choosing n things.
func (c *call) erasureError(n int, err error) error {
	if n == 0 || c.dryRun() {
		return err
	}
	return tool.ReportError(fmt.Sprintf("%s stopped part of the way: %v", c.Action, err))
}

func (c *call) erasureReply[T any](noun string, size int64, items []T, line func(T) string) tool.Reply {
	out := c.NewPage()
	out.Add(fmt.Sprintf("%s %s, %s.", tool.Outcome(c.dryRun(), "Erased", "erase"), phrase.Count(len(items), noun), phrase.Size(size)))
	if c.dryRun() && len(items) > 0 {
		out.Add(" dry_run:false does it.")
	}
	if len(items) == 0 && !c.All && c.BackupID == "" && c.SDID == "" {
		out.Add(fmt.Sprintf(" Only what is over %g days old was considered; an id or all:true erases recent items.", c.minDays()))
	}
	c.addPage(out, defaultBackupLines, items, line)
	return tool.Reply{Text: out.String()}
}
