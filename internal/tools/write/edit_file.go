package write

import (
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
)

// EditOptions are the arguments that edit_file and multi_edit share.
type EditOptions struct {
	ExpectedHash string `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	DryRun       bool   `param:"dry_run" help:"Show what would change, and write nothing"`
	DiffFormat   string `param:"diff_format,rare" enum:"auto,full,summary,stat,none" default:"auto" help:"auto is full up to 40 lines, and then summary"`
	AllowRewrite bool   `param:"allow_rewrite" help:"Let a short passage be replaced by text that looks like the whole file"`
	Encoding     string `param:"encoding" help:"The charset of a file that is not UTF-8 and has no byte order mark"`
}

// EditParams are those of edit_file.
type EditParams struct {
	Path string `param:"path,required" alias:"file_path"`
	EditSpec
	EditOptions
}

// An EditReply is the structured content that edit_file and multi_edit share.
type EditReply struct {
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
	Warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

// EditFileTool defines edit_file.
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

symbol names a definition, as in parse or File.parse, in C, C++, C#, Go, Java, JavaScript, TypeScript, Python or Rust, or a Markdown heading:

- With new_text alone, it replaces the whole definition, and empty text deletes it. The doc comment and decorators stay unless new_text brings its own, and go with a deletion.
- With position, new_text goes before or after the definition. Either way it takes the file's indentation.
- With old_text, pattern or anchor, only matches within the definition count.

A name with several definitions is refused with a list such as parse@12, which picks one by a line, under the rules for ranges. A definition whose extent is in doubt is refused too.

LF and CRLF match each other, and new lines take the ending next to them. To convert endings, give old and new text that differ in nothing else. Text that is not found is an error, which shows the nearest passage; nothing approximate is ever applied.

Risk is MEDIUM above 20% of the file's bytes or from 50 replacements, HIGH above 75% or from 100, and CRITICAL from 90%. It warns and never blocks. The reply also warns if the edit broke a file that was sound, or if someone else changed the file since you last saw it. Go, JavaScript, TypeScript, JSON and notebooks are parsed; in the other languages above, brackets and strings must pair up.`,
		Output: EditReply{},
		Examples: []tool.Example{
			{Does: "Replace text", Args: `{"path":"config.json","old_text":"8080","new_text":"9090"}`, Want: "1 replacement"},
			{Does: "Preview a regex", Args: `{"path":"cart/cart.go","mode":"regex","pattern":"\\bsum\\b","replacement":"total","dry_run":true}`, Want: "+\treturn total"},
			{Does: "Delete lines", Args: `{"path":"notes.txt","mode":"delete_range","start_line":2,"end_line":3}`, Want: "+0 -2"},
			{Does: "Change one function", Args: `{"path":"cart/cart.go","symbol":"Total","old_text":"return sum","new_text":"return max(sum, 0)"}`, Want: "+\treturn max(sum, 0)"},
			{Does: "Add a line", Args: `{"path":"notes.txt","mode":"insert","anchor":"five","new_text":"six"}`, Want: "+six"},
		},
	}, editFile)
}

func editFile(c *tool.ChangeCall, p *EditParams) (tool.Reply, error) {
	steps, err := p.Steps()
	if err != nil {
		return tool.Reply{}, err
	}
	reply, _, err := runEdits(c, "edit_file", p.Path, steps, p.EditOptions)
	return tool.Reply{Text: reply.Message, Structured: reply}, err
}

// Request returns the request to make steps in the named file.
func (o EditOptions) Request(path string, steps []core.EditStep) (r core.EditRequest, err error) {
	r = core.EditRequest{Path: path, Steps: steps, AllowRewrite: o.AllowRewrite}
	if r.Charset, err = charset.Lookup(o.Encoding); err != nil {
		return r, err
	}
	r.Expected, err = ParseExpectedHash(o.ExpectedHash)
	return r, err
}

// ParseExpectedHash returns the zero hash for an empty parameter.
func ParseExpectedHash(param string) (edit.Hash, error) {
	if param == "" {
		return edit.Hash{}, nil
	}
	hash, err := edit.ParseHash(strings.TrimSpace(param))
	if err != nil {
		return hash, fmt.Errorf("%w, or expected_hash is wrong: %w. Use the content_hash from read_file", journal.ErrChanged, err)
	}
	return hash, nil
}

// runEdits makes the edits in a transaction of their own, and reports them.
func runEdits(c *tool.ChangeCall, name, path string, steps []core.EditStep, o EditOptions) (_ EditReply, skipped int, _ error) {
	request, err := o.Request(path, steps)
	if err != nil {
		return EditReply{}, 0, err
	}
	edited, id, err := c.Writer.Alone(name, o.DryRun, c.Writer.Edit, request)
	if err != nil {
		return EditReply{}, 0, AdviseEdit(c, err, "old_text")
	}
	return reportEdit(c, edited, id, o), len(edited.Skipped), nil
}

// reportEdit words the edits. id is their transaction's, unless nothing was written.
func reportEdit(c *tool.ChangeCall, edited *core.EditResult, id string, o EditOptions) EditReply {
	diff, onDisk := edited.Diff(), edited.Hash
	if o.DryRun {
		onDisk = edited.OldHash
	}
	if o.DiffFormat != "stat" && o.DiffFormat != "none" {
		c.Seen.ShowedEdit(edited.Path, onDisk)
	}
	r := EditReply{
		Path: edited.Path, Replacements: edited.Impact.Occurrences, ContentHash: onDisk.String(),
		LinesAdded: diff.Added, LinesRemoved: diff.Removed, TotalLines: text.CountLines(edited.OldText) + diff.Added - diff.Removed,
		BackupID: id, DryRun: o.DryRun, RiskWarning: RiskWarning(c, edited.Impact, o.DryRun), Warnings: WarningsFor(c, edited.TextChange),
	}
	name := c.WS.Display(edited.Path)
	counts := fmt.Sprintf("%s, +%d -%d, %s in all", phrase.Count(r.Replacements, "replacement"), r.LinesAdded, r.LinesRemoved, phrase.Count(r.TotalLines, "line"))
	headline := fmt.Sprintf("Edited %s: %s", name, counts)
	switch {
	case !edited.Changed():
		headline, r.RiskWarning = fmt.Sprintf("No change to %s: the new text is the same as the old, so nothing was written", name), ""
	case o.DryRun:
		headline = fmt.Sprintf("Dry run, nothing was written. Would edit %s: %s", name, counts)
	}
	r.Message = tool.JoinLines(headline+tool.Receipt(r.ContentHash, id), skippedNote(edited.Skipped), r.ExternalChange, r.StructureWarning, r.RiskWarning)
	if id != "" {
		r.ParentBackupID = edited.PreviousID
	}
	switch {
	case id == "" || c.Settings.Risk.Assess(edited.Impact) < edit.RiskHigh:
	case c.Writer.Verify(edited.TextChange):
		r.Integrity = "OK"
	default:
		r.Integrity, r.Message = "WARNING", tool.JoinLines(r.Message, changedAgain)
	}
	r.Message = c.WithDiff(r.Message, diff, o.DiffFormat)
	return r
}

func skippedNote(steps []core.SkippedStep) string {
	if len(steps) == 0 {
		return ""
	}
	notes := make([]string, len(steps))
	for i, step := range steps {
		notes[i] = fmt.Sprintf("pattern %d matched nothing", step.Index+1)
		if step.Superseded {
			notes[i] = fmt.Sprintf("edit %d was already made by an earlier one", step.Index+1)
		}
	}
	return "Skipped: " + tool.Clip(strings.Join(notes, "; "), tool.FooterRoom) + "."
}

// RiskWarning words the risk of an edit, unless it is low.
func RiskWarning(c *tool.ChangeCall, impact edit.Impact, dryRun bool) string {
	extent := fmt.Sprintf("%.0f%% of the file touched, in %s", impact.Percent(), phrase.Count(impact.Occurrences, "place"))
	return tool.WordRisk(c.Settings.Risk.Assess(impact), extent, dryRun)
}
