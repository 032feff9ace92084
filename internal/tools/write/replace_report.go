package write

import (
	"fmt"
	"strings"

	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/tools/tool"
	"fsu/replace"
)

// A replaceReport gathers the reply of project_replace.
type replaceReport struct {
	*tool.ChangeCall
	params *projectReplaceParams
	scope  *core.Scope
	files  tool.Page
	diffs  tool.DiffSample
	checks *replaceChecks
	// These count the files that change: those seen and listed so far, and the
	// most to list and to show a diff of.
	seen, listed, toList, toShow int64
}

func newReplaceReport(c *tool.ChangeCall, p *projectReplaceParams, scope *core.Scope) *replaceReport {
	room := (c.Budget() - 2*tool.FooterRoom) / 2
	r := &replaceReport{ChangeCall: c, params: p, scope: scope, files: tool.Page{Limit: room}, diffs: c.NewDiffSample()}
	r.checks = newReplaceChecks(c, scope.Root.Info.IsDir())
	switch {
	case p.Preview:
		r.toList, r.toShow = tool.PreviewedFiles, tool.PreviewedFiles
		if !scope.Root.Info.IsDir() {
			r.diffs = tool.DiffSample{Room: room, FileRoom: room - room/8, Format: diff.Full}
		}
	case p.PlanHash != "": // The preview has shown it all.
	case p.Literal && !p.PreserveCase:
		r.toList = tool.ListedFiles
	default: // The caller has yet to see what the replacement comes to.
		r.toList, r.toShow = tool.ListedFiles, 1
	}
	return r
}

func (r *replaceReport) add(change *replace.Change) error {
	r.seen++
	r.Progress(r.seen, 0, "files to change")
	if err := r.checks.add(change); err != nil {
		return err
	}
	if r.seen <= r.toList && r.files.Add(fmt.Sprintf("%s: %d\n", r.WS.Display(change.Name), change.Replacements)) {
		r.listed++
	}
	if r.seen > r.toShow || r.diffs.Full || change.Size > tool.MaxPreviewedSize || change.Size > tool.MaxShownSize && !r.params.Preview {
		r.diffs.Cut = true
		return nil
	}
	diff, err := change.Diff(tool.PreviewSpans)
	if err != nil {
		return r.WS.Explain(change.Name, err)
	}
	r.diffs.Add(r.WS.Display(change.Name), diff)
	if r.params.Preview && !r.diffs.Full {
		r.ShowedVersion(change.Name, seen.Content(change.Old))
	}
	r.diffs.Cut = r.diffs.Cut || change.Replacements > tool.PreviewSpans
	return nil
}

// text words a result. id is its transaction's, unless nothing was written.
func (r *replaceReport) text(result replace.Result, id string) string {
	if result.Files == 0 {
		return tool.JoinLines(r.nothing(result), r.leftOut(result))
	}
	totals := phrase.Count(result.Replacements, "replacement") + " in " + phrase.Count(result.Files, "file")
	headline := fmt.Sprintf("Applied %s. backup_id %s", totals, id)
	listAll, diffs := `backup with action:"info" lists them all`, strings.TrimSuffix(r.diffs.Text, "\n")
	if r.params.Preview {
		headline = fmt.Sprintf("Preview, nothing was written: %s. To apply exactly this, repeat the call with preview:false and plan_hash %s", totals, result.Plan)
		listAll, diffs = "search_files with count_only:true pages through them all", r.diffs.Show(r.sampleNote())
	}
	var unchanged, more string
	if result.Unchanged > 0 {
		unchanged = fmt.Sprintf("Not counted: %s already reading as the replacement.", phrase.Count(result.Unchanged, "match"))
	}
	if r.listed < result.Files && r.toList > 0 {
		more = fmt.Sprintf("[%d of %d files listed. %s.]", r.listed, result.Files, listAll)
	}
	return tool.JoinLines(headline, r.checks.warnings(), r.leftOut(result), unchanged, tool.SpreadWarning(result.Files, result.Replacements, r.params.Preview),
		strings.TrimSuffix(r.files.String(), "\n"), more, diffs)
}

func (r *replaceReport) sampleNote() string {
	if r.scope.Root.Info.IsDir() {
		return "[The diff is a sample. Give one file as path to see more of it.]"
	}
	return "[The whole diff is too large to show.]"
}

func (r *replaceReport) nothing(result replace.Result) string {
	if result.Unchanged > 0 {
		return fmt.Sprintf("0 replacements, so nothing was written: %s already reading as the replacement.", phrase.Count(result.Unchanged, "match"))
	}
	text := fmt.Sprintf("No matches found in %s: 0 replacements, so nothing was written.", phrase.Count(result.Search.Files, "file"))
	if filters := r.scope.InForce(); filters != nil {
		text += " Filters: " + strings.Join(filters, "; ") + "."
	}
	if r.params.In != "" {
		text += " Only matches in " + r.params.In + " count."
	}
	if r.params.Literal && strings.ContainsAny(r.params.Find, `\*+?|[^$`) {
		text += " find was taken as exact text; for a regex, pass literal:false."
	}
	if r.params.CaseSensitive && !r.params.PreserveCase && !r.params.Structural && result.Search.Files > 0 {
		text = tool.JoinLines(text, tool.SearchReach.CaseNote(r.params.Find)...)
	}
	return text
}

// maxWarnings is how many bad ignore rules and vanished entries a reply names.
const maxWarnings = 3

func (r *replaceReport) leftOut(result replace.Result) string {
	var left core.Unsearched
	left.Add(r.WS, r.scope, result.Search)
	if r.params.Encoding == "" {
		left.CheckCharset(r.Reader, r.scope, result.Search, r.params.Find)
	}
	reach := tool.SearchReach
	reach.Binary = ""           // A replace leaves one alone even if it is named.
	result.Spared.Worktrees = 0 // left has their names.
	notes := reach.Notes(r.WS, "Left out", left, result.Spared.Phrases()...)
	for _, warning := range result.Warnings[:min(len(result.Warnings), maxWarnings)] {
		notes = append(notes, "Passed over: "+tool.Clip(warning.Error(), core.MaxRowBytes))
	}
	return strings.Join(notes, "\n")
}
