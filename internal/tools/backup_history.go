package tools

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
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
)

func (c *call) listBackups(p *backupParams) (Reply, error) {
	all := c.journal.Entries(c.ws)
	if p.FilePath != "" {
		all = c.journal.Chain(c.ws, p.FilePath)
	}
	var lines []string
	for e, err := range all {
		if err := errors.Join(err, c.ctx.Err()); err != nil {
			return Reply{}, err
		}
		if p.fits(e) {
			lines = append(lines, c.entryLine(e))
		}
	}
	if len(lines) == 0 {
		return Reply{Text: "No backups found."}, nil
	}
	out := c.newPage()
	out.add(count(len(lines), "backup") + ", newest first:")
	listLines(out, p, defaultBackupLines, lines, func(line string) string { return line })
	return Reply{Text: out.String()}, nil
}

func (c *call) backupInfo(p *backupParams) (Reply, error) {
	e, err := c.journal.Entry(c.ws, p.BackupID)
	if err != nil {
		return Reply{}, err
	}
	out := c.newPage()
	out.add(fmt.Sprintf("%s\nMade at %s.", c.entryLine(e), e.Time.Local().Format(time.RFC3339)))
	if e.Description != "" {
		out.add(fmt.Sprintf(" Described as %.200q.", e.Description))
	}
	if e.Reverts != "" {
		out.add(" It took back " + e.Reverts + ".")
	}
	if e.Hidden > 0 {
		out.add(" It also changed paths that are not allowed here.")
	}
	listLines(out, p, defaultPathLines, e.Changes, c.changeLine)
	return Reply{Text: out.String()}, nil
}

// maxCompared bounds each side of a comparison, since both are held in memory.
const maxCompared = 64 << 20

// A comparand collects one side of a comparison.
type comparand struct{ data []byte }

func (c *comparand) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxCompared {
		return 0, fmt.Errorf("over %s, which is too large to compare; it can still be restored", byteSize(maxCompared))
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

func (c *call) compareBackup(p *backupParams) (Reply, error) {
	path := p.FilePath
	if path == "" {
		e, err := c.journal.Entry(c.ws, p.BackupID)
		if err != nil {
			return Reply{}, err
		}
		if len(e.Changes) != 1 {
			return Reply{}, fmt.Errorf(`backup %s has %s; name one in file_path. Action "info" lists them`, e.ID, count(len(e.Changes), "path"))
		}
		path = e.Changes[0].Path
	}
	var old, now comparand
	if info, err := c.ws.Lstat(path); err == nil && info.Size() <= maxCompared {
		// The two are seldom far apart in size, and growing a buffer copies it.
		old.data, now.data = make([]byte, 0, info.Size()+info.Size()/8), make([]byte, 0, info.Size())
	}
	note := ""
	if err := c.journal.OldContent(c.ws, p.BackupID, path, &old); errors.Is(err, fs.ErrNotExist) {
		note = " (it did not exist then)"
	} else if err != nil {
		return Reply{}, err
	}
	if err := c.currentContent(path, &now); errors.Is(err, fs.ErrNotExist) {
		note += " (it does not exist now)"
	} else if err != nil {
		return Reply{}, err
	}
	c.baselines.ShowedLines(path, seen.Content(edit.Sum(now.data)), c.since)
	return textReply("%s, from before %s to now%s:\n%s", c.ws.Display(path), p.BackupID, note, c.difference(old.data, now.data)), nil
}

func (c *call) currentContent(path string, w io.Writer) error {
	f, err := c.ws.OpenFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return c.ws.Explain(path, err)
}

// difference shows how two versions of a file differ.
func (c *call) difference(old, now []byte) string {
	if bytes.Equal(old, now) {
		return "The contents are identical."
	}
	sizes := fmt.Sprintf("%d bytes then, %d now.", len(old), len(now))
	before, errBefore := decodeText(old, nil)
	after, errAfter := decodeText(now, nil)
	if errBefore != nil || errAfter != nil || text.BinaryAt(before.Text) >= 0 || text.BinaryAt(after.Text) >= 0 {
		return "The binary contents differ: " + sizes
	}
	if bytes.Equal(before.Text, after.Text) {
		return "The text is the same, but not its encoding: " + sizes
	}
	whole := []edit.Span{{End: len(before.Text), New: after.Text}}
	return diff.New(before.Text, whole).Format(diff.Full, c.budget()/2)
}

func (c *call) undo(p *backupParams) (Reply, error) {
	var done journal.Undone
	_, err := c.commit(func() (result journal.Result, err error) {
		done, err = c.journal.Undo(c.ctx, c.ws, c.mirroredUndo(journal.UndoRequest{ID: p.BackupID, Path: p.FilePath, Force: p.Force, DryRun: p.dryRun()}))
		return done.Result, err
	})
	if _, conflict := errors.AsType[*journal.ConflictError](err); conflict {
		return Reply{}, fmt.Errorf(`%w. If later calls did that, take them back first with undo_last. Action "compare" shows how they differ; force:true goes ahead, and backs up what is there now`, err)
	}
	if errors.Is(err, journal.ErrNothingToUndo) {
		return Reply{}, fmt.Errorf(`%w. Action "list" shows every backup, and "restore" takes back any of them`, err)
	}
	if err != nil {
		return Reply{}, err
	}
	out, e := c.newPage(), done.Entry
	verb := outcome(p.dryRun(), "Undid", "undo")
	if e.Outcome == journal.RolledBack {
		verb += " the rollback of"
	}
	out.add(fmt.Sprintf("%s %s %s, made %s: %s.", verb, e.Operation, e.ID, origin(e), count(len(done.Changes), "path")))
	if len(done.Changes)+len(done.Lost)+len(done.Damaged) == 0 {
		out.add(" Everything was already as before.")
	}
	if done.ID != "" && len(done.Changes) > 0 {
		out.add(fmt.Sprintf("\nTo redo: backup({action:\"restore\", backup_id:%q})", done.ID))
	}
	listLines(out, p, defaultBackupLines, done.Lost, func(path string) string {
		return "Not restored, because it was deleted for good: " + c.ws.Display(path)
	})
	listLines(out, p, defaultBackupLines, done.Damaged, func(path string) string {
		return "Not restored, because its backup is damaged: " + c.ws.Display(path)
	})
	listLines(out, p, defaultBackupLines, done.Unlinked, func(path string) string {
		return c.ws.Display(path) + " has lost its other hard links, so they may keep the change."
	})
	if !slices.ContainsFunc(done.Changes, func(c journal.Change) bool { return c.Kind != journal.Written }) {
		slices.SortFunc(done.Changes, func(a, b journal.Change) int { return strings.Compare(a.Path, b.Path) })
	}
	listLines(out, p, defaultBackupLines, done.Changes, c.changeLine)
	if p.dryRun() && len(done.Changes) == 1 && done.Changes[0].Kind == journal.Written {
		if diff, err := c.compareBackup(&backupParams{BackupID: e.ID, FilePath: done.Changes[0].Path}); err == nil {
			out.add("\nIt would take back this change to " + diff.Text)
		}
	}
	return Reply{Text: out.String()}, nil
}

func (c *call) cleanBackups(p *backupParams) (Reply, error) {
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
		if _, err := c.journal.Entry(c.ws, p.BackupID); err != nil {
			return Reply{}, err
		}
	}
	entries, err := c.journal.Cleanup(c.ctx, c.ws, pick, p.dryRun())
	if err != nil {
		return Reply{}, erasureError(p, len(entries), err)
	}
	if p.BackupID != "" && len(entries) == 0 {
		return Reply{}, fmt.Errorf("backup %s stays: it holds trash (see purge_trash), has paths that may not be written from here, or does not fit the filters", p.BackupID)
	}
	var size int64
	for _, e := range entries {
		size += e.Size
	}
	return erasureReply(c.newPage(), p, "backup", size, entries, c.entryLine), nil
}

// erasureError is for a cleanup or purge that failed after choosing n things.
func erasureError(p *backupParams, n int, err error) error {
	if n == 0 || p.dryRun() {
		return err
	}
	return reportError(fmt.Sprintf("%s stopped part of the way: %v", p.Action, err))
}

func erasureReply[T any](out *page, p *backupParams, noun string, size int64, items []T, line func(T) string) Reply {
	out.add(fmt.Sprintf("%s %s, %s.", outcome(p.dryRun(), "Erased", "erase"), count(len(items), noun), byteSize(size)))
	if p.dryRun() && len(items) > 0 {
		out.add(" dry_run:false does it.")
	}
	if len(items) == 0 && !p.All && p.BackupID == "" && p.SDID == "" {
		out.add(fmt.Sprintf(" Only what is over %g days old was considered; an id or all:true erases recent items.", p.minDays()))
	}
	listLines(out, p, defaultBackupLines, items, line)
	return Reply{Text: out.String()}
}
