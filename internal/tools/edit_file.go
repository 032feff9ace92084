package tools

import (
	"cmp"
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/journal"
	"fsu/internal/text"
)

// editOptions are the arguments that edit_file and multi_edit share.
type editOptions struct {
	ExpectedHash string `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	DryRun       bool   `param:"dry_run" help:"Show what would change, and write nothing"`
	DiffFormat   string `param:"diff_format,rare" enum:"auto,full,summary,stat,none" default:"auto" help:"auto is full up to 40 lines, and then summary"`
	AllowRewrite bool   `param:"allow_rewrite,rare" help:"Let a short passage be replaced by text that looks like the whole file"`
	Encoding     string `param:"encoding,rare" help:"The charset of a file that is not UTF-8 and has no byte order mark"`
}

type editFileParams struct {
	Path string `param:"path,required" alias:"file_path"`
	editSpec
	editOptions
}

// editResult is the structured content that edit_file and multi_edit share.
type editResult struct {
	Path         string `json:"path" schema:"-"`
	Replacements int    `json:"replacements" schema:"-"`
	LinesAdded   int    `json:"lines_added" schema:"-"`
	LinesRemoved int    `json:"lines_removed" schema:"-"`
	TotalLines   int    `json:"total_lines" schema:"-"`
	// ContentHash is that of the file on disk, so of the old bytes in a dry run.
	ContentHash string `json:"content_hash"`
	BackupID    string `json:"backup_id,omitempty"`
	DryRun      bool   `json:"dry_run,omitempty" schema:"-"`
	RiskWarning string `json:"risk_warning,omitempty" schema:"-"`
	// ParentBackupID is the BackupID of the session's change to the file before this one.
	ParentBackupID string `json:"parent_backup_id,omitempty" schema:"-"`
	// Integrity is the result of reading the file back, which a high risk calls for.
	Integrity string `json:"integrity,omitempty" schema:"-"`
	warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

func editFileTool() *Tool {
	return define(Tool{
		Name:    "edit_file",
		Summary: "Change part of a file, with a backup. old_text must match once, unless replace_all or occurrence. Line endings and encoding are kept.",
		Help: `Each mode takes its own parameters:

- replace: old_text and new_text. If old_text ends in a newline and new_text does not, the newline stays, so that two lines are not joined by an oversight.
- search_replace: pattern and replacement, as literal text. Every match is changed.
- regex: pattern and replacement. Every match is changed. A match may span lines, and ^ and $ match at the ends of each.
- delete_range and replace_range: start_line and end_line, and new_text for the latter. They are refused if the file has changed since a read or search last showed you its lines, other than by your own edits of it. The refusal shows those lines as they are now, and gives the expected_hash that goes ahead.
- insert: anchor, position and new_text, which goes on its own lines next to the anchor's.

LF and CRLF match each other, and new lines take the ending next to them. To convert endings, give old and new text that differ in nothing else. Text that is not found is an error, which shows the nearest passage; nothing approximate is ever applied.

Risk is MEDIUM above 20% of the file's bytes or from 50 replacements, HIGH above 75% or from 100, and CRITICAL from 90%. It warns and never blocks. The reply also warns if the edit broke Go or JSON that parsed before, or if someone else changed the file since you last saw it.`,
		Output: editResult{},
		Examples: []Example{
			{Does: "Replace text", Args: `{"path":"config.json","old_text":"8080","new_text":"9090"}`, Want: "1 replacement"},
			{Does: "Preview a regex", Args: `{"path":"cart/cart.go","mode":"regex","pattern":"\\bsum\\b","replacement":"total","dry_run":true}`, Want: "+\treturn total"},
			{Does: "Delete lines", Args: `{"path":"notes.txt","mode":"delete_range","start_line":2,"end_line":3}`, Want: "+0 -2"},
			{Does: "Add a line", Args: `{"path":"notes.txt","mode":"insert","anchor":"five","new_text":"six"}`, Want: "+six"},
		},
	}, editFile)
}

func editFile(c *call, p *editFileParams) (Reply, error) {
	steps, err := p.steps()
	if err != nil {
		return Reply{}, err
	}
	result, _, err := c.runEdits("edit_file", editRequest{path: p.Path, steps: steps, editOptions: p.editOptions})
	return Reply{Text: result.Message, Structured: result}, err
}

// An editReview is what a reply says of the new text.
type editReview struct {
	diff  *diff.Diff
	lines int
	warnings
}

func (p *editPlan) review() editReview {
	d := p.diff()
	return editReview{d, text.CountLines(p.oldText) + d.Added - d.Removed, p.warnings()}
}

// runEdits makes the edits in a transaction of their own, and reports them.
func (c *call) runEdits(tool string, r editRequest) (editResult, *editPlan, error) {
	var review func() editReview
	// The commit mostly waits for the disk, so the review is made meanwhile.
	plan, id, err := c.commitEdits(tool, r, func(plan *editPlan) { review = startNow(plan.review) })
	if err != nil {
		return editResult{}, nil, err
	}
	switch {
	case r.DiffFormat == "stat" || r.DiffFormat == "none":
	case r.DryRun:
		c.baselines.Glimpsed(plan.path, plan.oldHash)
	default:
		c.baselines.Glimpsed(plan.path, plan.hash)
	}
	return c.reportEdit(plan, review(), id, r.editOptions), plan, nil
}

// commitEdits makes the edits in a transaction of their own, and returns its id.
// It tells planned of them before it writes.
func (c *call) commitEdits(tool string, r editRequest, planned func(*editPlan)) (plan *editPlan, id string, _ error) {
	done, err := c.transact(journal.Options{Operation: tool, DryRun: r.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		if plan, err = c.planEdits(tx, r); err != nil {
			return err
		}
		planned(plan)
		return plan.stage(tx)
	})
	if err != nil {
		return nil, "", err
	}
	if plan.hash = plan.oldHash; len(done.Changes) > 0 {
		plan.hash = done.Changes[0].New
	}
	return plan, done.ID, nil
}

// reportEdit words the edits. id is their transaction's, unless nothing was written.
func (c *call) reportEdit(plan *editPlan, review editReview, id string, o editOptions) editResult {
	r := editResult{
		Path: plan.path, Replacements: plan.impact.Occurrences, ContentHash: plan.hash.String(),
		LinesAdded: review.diff.Added, LinesRemoved: review.diff.Removed, TotalLines: review.lines,
		BackupID: id, DryRun: o.DryRun, RiskWarning: c.riskWarning(plan.impact, o.DryRun), warnings: review.warnings,
	}
	name := c.ws.Display(plan.path)
	counts := fmt.Sprintf("%s, +%d -%d, %s in all", count(r.Replacements, "replacement"), r.LinesAdded, r.LinesRemoved, count(r.TotalLines, "line"))
	headline := fmt.Sprintf("Edited %s: %s", name, counts)
	switch {
	case plan.hash == plan.oldHash:
		headline, r.RiskWarning = fmt.Sprintf("No change to %s: the new text is the same as the old, so nothing was written", name), ""
	case o.DryRun:
		headline, r.ContentHash = fmt.Sprintf("Dry run, nothing was written. Would edit %s: %s", name, counts), plan.oldHash.String()
	}
	skipped := ""
	if len(plan.skipped) > 0 {
		skipped = "Skipped: " + clip(strings.Join(plan.skipped, "; "), footerRoom) + "."
	}
	r.Message = joinLines(headline+receipt(r.ContentHash, id), skipped, r.ExternalChange, r.StructureWarning, r.RiskWarning)
	if id != "" {
		r.ParentBackupID = plan.before.Backup
	}
	switch {
	case id == "" || c.risk(plan.impact) < edit.RiskHigh:
	case c.onDisk(&plan.textChange):
		r.Integrity = "OK"
	default:
		r.Integrity, r.Message = "WARNING", joinLines(r.Message, changedAgain)
	}
	r.Message = c.withDiff(r.Message, review.diff, o.DiffFormat)
	return r
}

// receipt ends the first line of a reply with what the next call may need.
func receipt(hash, backupID string) string {
	if backupID == "" {
		return ". content_hash " + hash
	}
	return fmt.Sprintf(". content_hash %s, backup_id %s", hash, backupID)
}

// withDiff adds as much of d to a message as the budget allows. The counts
// that "stat" stands for are in the message already.
func (c *call) withDiff(message string, d *diff.Diff, format string) string {
	if diff.Format(format) == diff.Stat {
		return message
	}
	shown := d.Format(cmp.Or(diff.Format(format), diff.Auto), c.budget()-len(message)-1)
	return joinLines(message, strings.TrimSuffix(shown, "\n"))
}

// joinLines joins the lines that are not empty.
func joinLines(first string, rest ...string) string {
	for _, line := range rest {
		if line != "" {
			first += "\n" + line
		}
	}
	return first
}

func (c *call) risk(impact edit.Impact) edit.Risk {
	return edit.Thresholds{
		MediumPercent: c.settings.RiskPercentMedium, HighPercent: c.settings.RiskPercentHigh,
		MediumOccurrences: c.settings.RiskOccurrencesMedium, HighOccurrences: c.settings.RiskOccurrencesHigh,
	}.Assess(impact)
}

func (c *call) riskWarning(impact edit.Impact, dryRun bool) string {
	extent := fmt.Sprintf("%.0f%% of the file touched, in %s", impact.Percent(), count(impact.Occurrences, "place"))
	return wordRisk(c.risk(impact), extent, dryRun)
}

// wordRisk is empty at the lowest risk. It offers no undo after a dry run, where
// that would take back an earlier change.
func wordRisk(risk edit.Risk, extent string, dryRun bool) string {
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
