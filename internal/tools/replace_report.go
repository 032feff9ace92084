package tools

import (
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/replace"
)

const (
	// A reply lists this many files, and a preview more.
	listedFiles, previewedFiles = 20, 200
	// A preview's diff is a sample to judge the pattern by: it takes this many
	// bytes, and shows this many replacements of a file.
	previewDiffRoom, previewSpans = 8 << 10, 10
	// maxPreviewedSize keeps a preview from loading a huge file for its diff.
	maxPreviewedSize = 32 << 20
)

// A replaceReport gathers the reply of project_replace.
type replaceReport struct {
	*call
	params      *projectReplaceParams
	scope       *scope
	files, diff page
	// These count the files seen and listed, and the replacements in the diff.
	seen, listed, shown int64
}

func newReplaceReport(c *call, p *projectReplaceParams, scope *scope) *replaceReport {
	room := (c.budget() - 2*footerRoom) / 2
	return &replaceReport{call: c, params: p, scope: scope, files: page{limit: room}, diff: page{limit: min(room, previewDiffRoom)}}
}

func (r *replaceReport) add(change *replace.Change) error {
	r.seen++
	r.progress(r.seen, 0, "files to change")
	if r.listed == previewedFiles || r.listed == listedFiles && !r.params.Preview {
		return nil
	}
	name := r.ws.Display(change.Name)
	if r.files.add(fmt.Sprintf("%s: %d\n", name, change.Replacements)) {
		r.listed++
	}
	if !r.params.Preview || r.diff.full || change.Size > maxPreviewedSize {
		return nil
	}
	diff, err := change.Diff(previewSpans)
	if err != nil {
		return r.ws.Explain(change.Name, err)
	}
	if r.diff.add("--- " + name + "\n" + diff.Format(edit.DiffFull, r.diff.limit*3/4)) {
		r.shown += min(change.Replacements, previewSpans)
	}
	return nil
}

// text words a result. id is its transaction's, unless nothing was written.
func (r *replaceReport) text(result replace.Result, id string) string {
	if result.Files == 0 {
		return joinLines(r.nothing(result), r.leftOut(result))
	}
	totals := count(result.Replacements, "replacement") + " in " + count(result.Files, "file")
	headline := fmt.Sprintf("Applied %s. backup_id %s", totals, id)
	if r.params.Preview {
		headline = fmt.Sprintf("Preview, nothing was written: %s. To apply exactly this, repeat the call with preview:false and plan_hash %s", totals, result.Plan)
	}
	var unchanged, more, diff string
	if result.Unchanged > 0 {
		unchanged = fmt.Sprintf("Not counted: %s already reading as the replacement.", count(result.Unchanged, "match"))
	}
	if r.listed < result.Files {
		more = fmt.Sprintf("[%d of %d files listed. search_files with count_only:true pages through them all.]", r.listed, result.Files)
	}
	if diff = strings.TrimSuffix(r.diff.String(), "\n"); r.params.Preview && r.shown < result.Replacements {
		diff = joinLines(diff, fmt.Sprintf("[The diff shows %d of %d replacements. Narrow path to see others.]", r.shown, result.Replacements))
	}
	return joinLines(headline, r.leftOut(result), unchanged, spreadWarning(result.Files, result.Replacements),
		strings.TrimSuffix(r.files.String(), "\n"), more, strings.TrimPrefix(diff, "\n"))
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
	return text
}

// maxWarnings is how many bad ignore rules and vanished entries a reply names.
const maxWarnings = 3

func (r *replaceReport) leftOut(result replace.Result) string {
	text := fmt.Sprintf("Left out: %s, %s", count(result.Search.Binary, "binary file"), count(result.Search.Ignored, "ignored path"))
	if result.Search.Ignored > 0 {
		text += " (include_ignored:true adds them)"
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

// spreadWarning is empty at the lowest risk.
func spreadWarning(files, replacements int64) string {
	risk := spreadRisk(files, replacements)
	if risk == edit.RiskLow {
		return ""
	}
	warning := fmt.Sprintf("Risk %v: %s in %s.", risk, count(replacements, "replacement"), count(files, "file"))
	if risk >= edit.RiskHigh {
		warning += ` VERIFY the result; backup with action:"undo_last" takes all of it back.`
	}
	return warning
}
