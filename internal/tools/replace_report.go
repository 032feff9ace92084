package tools

import (
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/seen"
	"fsu/replace"
)

const (
	// A reply lists this many files, and a preview more.
	listedFiles, previewedFiles = 20, 200
	// previewSpans is more replacements than the diff of a file has room for.
	previewSpans = 5000
	// A diff reads its file a second time, and whole. These are the largest files
	// for which that is done, in a preview and in the change itself.
	maxPreviewedSize, maxShownSize = 32 << 20, 1 << 20
)

// A replaceReport gathers the reply of project_replace.
type replaceReport struct {
	*call
	params *projectReplaceParams
	scope  *scope
	files  page
	diffs  diffSample
	// These count the files that change: those seen and listed so far, and the
	// most to list and to show a diff of.
	seen, listed, toList, toShow int64
}

func newReplaceReport(c *call, p *projectReplaceParams, scope *scope) *replaceReport {
	room := (c.budget() - 2*footerRoom) / 2
	r := &replaceReport{call: c, params: p, scope: scope, files: page{limit: room}, diffs: c.newDiffSample()}
	switch {
	case p.Preview:
		r.toList, r.toShow = previewedFiles, previewedFiles
		if !scope.root.Info.IsDir() {
			r.diffs = diffSample{room: room, fileRoom: room - room/8, format: diff.Full}
		}
	case p.PlanHash != "": // The preview has shown it all.
	case p.Literal && !p.PreserveCase:
		r.toList = listedFiles
	default: // The caller has yet to see what the replacement comes to.
		r.toList, r.toShow = listedFiles, 1
	}
	return r
}

func (r *replaceReport) add(change *replace.Change) error {
	// Once the file has been replaced, a stamp from a search could not be checked.
	r.baselines.Judge(change.Name, change.Old)
	r.noteEffect(change.Name, sweepEffect(change.MovesLines))
	r.seen++
	r.progress(r.seen, 0, "files to change")
	if r.seen <= r.toList && r.files.add(fmt.Sprintf("%s: %d\n", r.ws.Display(change.Name), change.Replacements)) {
		r.listed++
	}
	if r.seen > r.toShow || r.diffs.full || change.Size > maxPreviewedSize || change.Size > maxShownSize && !r.params.Preview {
		r.diffs.cut = true
		return nil
	}
	diff, err := change.Diff(previewSpans)
	if err != nil {
		return r.ws.Explain(change.Name, err)
	}
	r.diffs.add(r.ws.Display(change.Name), diff)
	if r.params.Preview && !r.diffs.full {
		r.baselines.ShowedLines(change.Name, seen.Content(change.Old), r.since)
	}
	r.diffs.cut = r.diffs.cut || change.Replacements > previewSpans
	return nil
}

// text words a result. id is its transaction's, unless nothing was written.
func (r *replaceReport) text(result replace.Result, id string) string {
	if result.Files == 0 {
		return joinLines(r.nothing(result), r.leftOut(result))
	}
	totals := count(result.Replacements, "replacement") + " in " + count(result.Files, "file")
	headline := fmt.Sprintf("Applied %s. backup_id %s", totals, id)
	listAll, diffs := `backup with action:"info" lists them all`, strings.TrimSuffix(r.diffs.text, "\n")
	if r.params.Preview {
		headline = fmt.Sprintf("Preview, nothing was written: %s. To apply exactly this, repeat the call with preview:false and plan_hash %s", totals, result.Plan)
		listAll, diffs = "search_files with count_only:true pages through them all", r.diffs.show(r.sampleNote())
	}
	var unchanged, more string
	if result.Unchanged > 0 {
		unchanged = fmt.Sprintf("Not counted: %s already reading as the replacement.", count(result.Unchanged, "match"))
	}
	if r.listed < result.Files && r.toList > 0 {
		more = fmt.Sprintf("[%d of %d files listed. %s.]", r.listed, result.Files, listAll)
	}
	return joinLines(headline, r.leftOut(result), unchanged, spreadWarning(result.Files, result.Replacements, r.params.Preview),
		strings.TrimSuffix(r.files.String(), "\n"), more, diffs)
}

func (r *replaceReport) sampleNote() string {
	if r.scope.root.Info.IsDir() {
		return "[The diff is a sample. Give one file as path to see more of it.]"
	}
	return "[The whole diff is too large to show.]"
}

func (r *replaceReport) nothing(result replace.Result) string {
	if result.Unchanged > 0 {
		return fmt.Sprintf("0 replacements, so nothing was written: %s already reading as the replacement.", count(result.Unchanged, "match"))
	}
	text := fmt.Sprintf("No matches found in %s: 0 replacements, so nothing was written.", count(result.Search.Files, "file"))
	if filters := r.scope.inForce(); filters != nil {
		text += " Filters: " + strings.Join(filters, "; ") + "."
	}
	if r.params.Literal && strings.ContainsAny(r.params.Find, `\*+?|[^$`) {
		text += " find was taken as exact text; for a regex, pass literal:false."
	}
	if r.params.CaseSensitive && !r.params.PreserveCase && result.Search.Files > 0 {
		text += " Case matters, unless case_sensitive:false."
	}
	return text
}

// maxWarnings is how many bad ignore rules and vanished entries a reply names.
const maxWarnings = 3

func (r *replaceReport) leftOut(result replace.Result) string {
	text := fmt.Sprintf("Left out: %s, %s", count(result.Search.Binary, "binary file"), count(result.Search.Ignored, "ignored path"))
	if result.Search.Ignored > 0 {
		text += " (include_ignored:true adds them)"
	}
	for _, phrase := range result.Spared.Phrases() {
		text += ", " + phrase
	}
	text += "."
	for _, warning := range result.Warnings[:min(len(result.Warnings), maxWarnings)] {
		text += "\nPassed over: " + clip(warning.Error(), maxRowBytes)
	}
	return text
}

// spreadRisk rates a change to many files.
func spreadRisk(files, replacements int64) edit.Risk {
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

func spreadWarning(files, replacements int64, dryRun bool) string {
	return wordRisk(spreadRisk(files, replacements), count(replacements, "replacement")+" in "+count(files, "file"), dryRun)
}
