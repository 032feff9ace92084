package tool

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
)

// RestoreCall returns the call that restores a backup.
func RestoreCall(id string) string {
	return fmt.Sprintf(`backup({action:"restore", backup_id:%q})`, id)
}

// Ago words a time in the past.
func Ago(t time.Time) string {
	if time.Since(t) < time.Second {
		return "just now"
	}
	return humanize.Time(t)
}

// Origin says when an entry was made and, if not by this server, by whom.
func Origin(e history.Entry) string {
	if e.Own {
		return Ago(e.Time)
	}
	return fmt.Sprintf("%s, by another session (%s, pid %d)", Ago(e.Time), e.Program, e.PID)
}

// Receipt ends the first line of a reply with what the next call may need.
func Receipt(hash, backupID string) string {
	if backupID == "" {
		return ". content_hash " + hash
	}
	return fmt.Sprintf(". content_hash %s, backup_id %s", hash, backupID)
}

// WithDiff adds as much of d to a message as the budget allows. The counts
// that "stat" stands for are in the message already.
func (c *Call) WithDiff(message string, d *diff.Diff, format string) string {
	if diff.Format(format) == diff.Stat {
		return message
	}
	shown := d.Format(cmp.Or(diff.Format(format), diff.Auto), c.Budget()-len(message)-1)
	return JoinLines(message, strings.TrimSuffix(shown, "\n"))
}

// JoinLines joins the lines that are not empty.
func JoinLines(first string, rest ...string) string {
	for _, line := range rest {
		if line != "" {
			first += "\n" + line
		}
	}
	return first
}

// WordRisk is empty at the lowest risk. It offers no undo after a dry run, where
// that would take back an earlier change.
func WordRisk(risk edit.Risk, extent string, dryRun bool) string {
	warning := fmt.Sprintf("Risk %v: %s.", risk, extent)
	switch {
	case risk == edit.RiskLow:
		return ""
	case risk < edit.RiskHigh:
		return warning
	case dryRun:
		return warning + " VERIFY the change before you apply it."
	}
	return warning + ` VERIFY the result; backup with action:"undo_last" takes the whole call back.`
}

// AddLines adds a line for each of the first items, up to limit and as far as they
// fit. It returns how many items are left.
func (p *Page) AddLines[T any](items []T, limit int, line func(T) string) (left int) {
	for i, item := range items {
		if i == limit || !p.Add("\n"+line(item)) {
			return len(items) - i
		}
	}
	return 0
}

// AddList is AddLines for a call that cannot be repeated for more. It counts the rest.
func (p *Page) AddList[T any](items []T, limit int, line func(T) string) {
	if left := p.AddLines(items, limit, line); left > 0 {
		fmt.Fprintf(p, "\n[And %d more.]", left)
	}
}

// PathLines lists the first of paths, each after a line break.
func (c *Call) PathLines(paths []string) string {
	out := &Page{Limit: c.Budget() / 4}
	out.AddList(paths, ListedFiles, c.WS.Display)
	return out.String()
}

// Outcome starts the reply of a call that did something or, in a dry run, would.
func Outcome(dryRun bool, did, would string) string {
	if dryRun {
		return "Dry run, nothing was written. Would " + would
	}
	return did
}

// Extent says what a change moved, made or removed.
func Extent(change journal.Change) string {
	if change.Mode&fs.ModeSymlink != 0 {
		return "symlink"
	}
	return core.KindOf(change.Mode) + ", " + phrase.Size(change.Size)
}

// BackupNote ends a sentence with the id that undoes the result, if it has one.
func BackupNote(result journal.Result) string {
	if result.ID == "" {
		return "."
	}
	return ". backup_id " + result.ID
}

// EndLine returns s with a final newline, unless it is empty.
func EndLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

// SpreadRisk rates a change to many files.
func SpreadRisk(files, replacements int64) edit.Risk {
	switch {
	case files >= 80 || replacements >= 1000:
		return edit.RiskCritical
	case files >= 50 || replacements >= 500:
		return edit.RiskHigh
	case files >= 30 || replacements >= 100:
		return edit.RiskMedium
	}
	return edit.RiskLow
}

// SpreadWarning words the risk of a change to many files.
func SpreadWarning(files, replacements int64, dryRun bool) string {
	return WordRisk(SpreadRisk(files, replacements), phrase.Count(replacements, "replacement")+" in "+phrase.Count(files, "file"), dryRun)
}
