package write

import (
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
)

// EditOptions are the arguments that edit_file and multi_edit share.
type EditOptions struct {
	ExpectedHash string `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	DryRun       bool   `param:"dry_run" help:"Show what would change, and write nothing"`
	DiffFormat   string `param:"diff_format,rare" enum:"auto,full,summary,stat,none" default:"auto" help:"auto is full up to 40 lines, and then summary"`
	AllowRewrite bool   `param:"allow_rewrite,rare" help:"Let a short passage be replaced by text that looks like the whole file"`
	Encoding     string `param:"encoding,rare" help:"The charset of a file that is not UTF-8 and has no byte order mark"`
}

type EditFileParams struct {
	Path string `param:"path,required" alias:"file_path"`
	EditSpec
	EditOptions
}

// EditResult is the structured content that edit_file and multi_edit share.
type EditResult struct {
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
	core.Warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

func EditFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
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
		Output: EditResult{},
		Examples: []tool.Example{
			{Does: "Replace text", Args: `{"path":"config.json","old_text":"8080","new_text":"9090"}`, Want: "1 replacement"},
			{Does: "Preview a regex", Args: `{"path":"cart/cart.go","mode":"regex","pattern":"\\bsum\\b","replacement":"total","dry_run":true}`, Want: "+\treturn total"},
			{Does: "Delete lines", Args: `{"path":"notes.txt","mode":"delete_range","start_line":2,"end_line":3}`, Want: "+0 -2"},
			{Does: "Add a line", Args: `{"path":"notes.txt","mode":"insert","anchor":"five","new_text":"six"}`, Want: "+six"},
		},
	}, editFile)
}

func editFile(c *tool.ChangeCall, p *EditFileParams) (tool.Reply, error) {
	steps, err := p.Steps()
	if err != nil {
		return tool.Reply{}, err
	}
	result, _, err := runEdits(c, "edit_file", EditRequest{Path: p.Path, Steps: steps, EditOptions: p.EditOptions})
	return tool.Reply{Text: result.Message, Structured: result}, err
}

// An editReview is what a reply says of the new text.
type editReview struct {
	diff  *diff.Diff
	lines int
	core.Warnings
}

func (p *EditPlan) review() editReview {
	d := p.Diff()
	return editReview{d, text.CountLines(p.OldText) + d.Added - d.Removed, p.Warnings()}
}

// runEdits makes the edits in a transaction of their own, and reports them.
func runEdits(c *tool.ChangeCall, tool string, r EditRequest) (EditResult, *EditPlan, error) {
	var review func() editReview
	// The commit mostly waits for the disk, so the review is made meanwhile.
	plan, id, err := CommitEdits(c, tool, r, func(plan *EditPlan) { review = core.StartNow(plan.review) })
	if err != nil {
		return EditResult{}, nil, err
	}
	switch {
	case r.DiffFormat == "stat" || r.DiffFormat == "none":
	case r.DryRun:
		c.Seen.Glimpsed(plan.Path, plan.OldHash)
	default:
		c.Seen.Glimpsed(plan.Path, plan.Hash)
	}
	return reportEdit(c, plan, review(), id, r.EditOptions), plan, nil
}

// CommitEdits makes the edits in a transaction of their own, and returns its id.
// It tells planned of them before it writes.
func CommitEdits(c *tool.ChangeCall, tool string, r EditRequest, planned func(*EditPlan)) (plan *EditPlan, id string, _ error) {
	done, err := c.Writer.Transact(journal.Options{Operation: tool, DryRun: r.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		if plan, err = PlanEdits(c, tx, r); err != nil {
			return err
		}
		planned(plan)
		return plan.Stage(tx)
	})
	if err != nil {
		return nil, "", err
	}
	if plan.Hash = plan.OldHash; len(done.Changes) > 0 {
		plan.Hash = done.Changes[0].New
	}
	return plan, done.ID, nil
}

// reportEdit words the edits. id is their transaction's, unless nothing was written.
func reportEdit(c *tool.ChangeCall, plan *EditPlan, review editReview, id string, o EditOptions) EditResult {
	r := EditResult{
		Path: plan.Path, Replacements: plan.Impact.Occurrences, ContentHash: plan.Hash.String(),
		LinesAdded: review.diff.Added, LinesRemoved: review.diff.Removed, TotalLines: review.lines,
		BackupID: id, DryRun: o.DryRun, RiskWarning: RiskWarning(c, plan.Impact, o.DryRun), Warnings: review.Warnings,
	}
	name := c.WS.Display(plan.Path)
	counts := fmt.Sprintf("%s, +%d -%d, %s in all", phrase.Count(r.Replacements, "replacement"), r.LinesAdded, r.LinesRemoved, phrase.Count(r.TotalLines, "line"))
	headline := fmt.Sprintf("Edited %s: %s", name, counts)
	switch {
	case plan.Hash == plan.OldHash:
		headline, r.RiskWarning = fmt.Sprintf("No change to %s: the new text is the same as the old, so nothing was written", name), ""
	case o.DryRun:
		headline, r.ContentHash = fmt.Sprintf("Dry run, nothing was written. Would edit %s: %s", name, counts), plan.OldHash.String()
	}
	skipped := ""
	if len(plan.skipped) > 0 {
		skipped = "Skipped: " + tool.Clip(strings.Join(plan.skipped, "; "), tool.FooterRoom) + "."
	}
	r.Message = tool.JoinLines(headline+tool.Receipt(r.ContentHash, id), skipped, r.ExternalChange, r.StructureWarning, r.RiskWarning)
	if id != "" {
		r.ParentBackupID = plan.Before.Backup
	}
	switch {
	case id == "" || risk(c, plan.Impact) < edit.RiskHigh:
	case c.Writer.OnDisk(&plan.TextChange):
		r.Integrity = "OK"
	default:
		r.Integrity, r.Message = "WARNING", tool.JoinLines(r.Message, core.ChangedAgain)
	}
	r.Message = c.WithDiff(r.Message, review.diff, o.DiffFormat)
	return r
}

func risk(c *tool.ChangeCall, impact edit.Impact) edit.Risk {
	return edit.Thresholds{
		MediumPercent: c.Settings.RiskPercentMedium, HighPercent: c.Settings.RiskPercentHigh,
		MediumOccurrences: c.Settings.RiskOccurrencesMedium, HighOccurrences: c.Settings.RiskOccurrencesHigh,
	}.Assess(impact)
}

func RiskWarning(c *tool.ChangeCall, impact edit.Impact, dryRun bool) string {
	extent := fmt.Sprintf("%.0f%% of the file touched, in %s", impact.Percent(), phrase.Count(impact.Occurrences, "place"))
	return tool.WordRisk(risk(c, impact), extent, dryRun)
}
