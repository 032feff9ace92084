package search

import (
	"fmt"
	"strconv"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// text gives the totals, the page, and then what else the reader must know.
func (r reply) text() string {
	if r.Total() == 0 {
		return strings.Join(r.explainNone(), "\n")
	}
	notes := append(r.readingNotes(), tool.IncompleteNote(r.Skipped)...)
	if r.OfNames() && r.params.CountOnly {
		return tool.JoinLines("found "+phrase.Count(r.Files, "file"), notes...)
	}
	altered := false
	page := r.headline() + "\n" + r.definitionLines()
	page += r.call.ShowPage(r.SearchResult, r.room()-len(page)-len(strings.Join(notes, "\n")), func(i int, context int64) string {
		if r.ByFile {
			return r.fileLine(r.Items[i].File)
		}
		lines, hasAltered := r.hitLines(i, context)
		altered = altered || hasAltered
		return lines
	})
	if altered {
		notes = append(notes, "Some lines hold NULs or are not UTF-8; those bytes are shown as \uFFFD. Pass encoding if you know the charset.")
	}
	if r.Next != nil || r.Earlier > 0 {
		notes = append(notes, r.pageNote())
	}
	if len(notes) == 0 {
		return strings.TrimSuffix(page, "\n")
	}
	return tool.JoinLines(page, notes...)
}

func (r reply) headline() string {
	switch {
	case r.OfNames():
		return phrase.Count(r.Files, "file") + " by name"
	case r.ByFile:
		return phrase.Count(r.Occurrences, "match") + " in " + phrase.Count(r.Files, "file")
	case r.Occurrences != r.Lines:
		return fmt.Sprintf("%s on %s in %s", phrase.Count(r.Occurrences, "match"), phrase.Count(r.Lines, "line"), phrase.Count(r.Files, "file"))
	}
	return phrase.Count(r.Lines, "matching line") + " in " + phrase.Count(r.Files, "file")
}

func (r reply) pageNote() string {
	unit := "lines"
	if r.ByFile {
		unit = "files"
	}
	if len(r.Items) == 0 && r.Next == nil {
		return fmt.Sprintf("All %d %s lie before this page.", r.Total(), unit)
	}
	note := fmt.Sprintf("Showing %s %d-%d of %d.", unit, r.Earlier+1, r.Earlier+int64(len(r.Items)), r.Total())
	switch {
	case r.Next == nil:
		return note
	case r.isLastPage():
		return note + " " + r.lastPageNote()
	}
	return note + fmt.Sprintf(" Narrow the search, or repeat it with cursor:%s for more.", phrase.JSON(r.cursor(*r.Next)))
}

// isLastPage reports whether a cursor for the next page would be refused.
func (r reply) isLastPage() bool { return r.Earlier+int64(len(r.Items)) >= core.MaxPagedItems }

// lastPageNote says where the results go on, and how to reach them.
func (r reply) lastPageNote() string {
	if r.Files == 1 {
		return fmt.Sprintf("Pages end here. For the rest, narrow pattern, or use read_file with start_line:%d.", r.Next.Line)
	}
	return fmt.Sprintf("Pages end here, before %s. %s", r.cursor(*r.Next), narrowAdvice)
}

// readingsDiffer reports whether it matters if the pattern is exact text or a regex.
func (r reply) readingsDiffer() bool {
	return r.ExactOccurrences > 0 && (r.ExactOccurrences != r.RegexOccurrences || r.ExactOccurrences != r.Occurrences)
}

func (r reply) readingNotes() []string {
	if !r.readingsDiffer() {
		return nil
	}
	return []string{fmt.Sprintf("The pattern was read both ways: %s as exact text (literal:true), %d as a regex (literal:false).",
		phrase.Count(r.ExactOccurrences, "match"), r.RegexOccurrences)}
}

// explainNone says what was searched and how, so that "none" can be trusted or the search widened.
func (r reply) explainNone() []string {
	p, where := r.params, r.call.WS.Display(r.Scope.Root.Path)
	if r.Scope.Root.Info.IsDir() {
		if where == "." {
			where = r.Scope.Root.Path
		}
		if !r.OfNames() {
			where = r.filesSearched() + " under " + where
		}
	}
	var lines []string
	switch {
	case r.OfNames():
		lines = append(lines, fmt.Sprintf("No matches found among the file names in %s. To search inside files, add include_content:true.", where))
	case p.CountOnly:
		lines = append(lines, fmt.Sprintf("0 matches in %s.", where))
	default:
		lines = append(lines, fmt.Sprintf("No matches found in %s.", where))
	}
	filters := r.Scope.InForce()
	if p.WholeWord {
		filters = append(filters, "whole_word")
	}
	if p.In != "" {
		filters = append(filters, "in "+p.In)
	}
	if len(filters) > 0 {
		lines = append(lines, "In force: "+strings.Join(filters, "; ")+".")
	}
	if p.CaseSensitive && !p.Structural && (r.OfNames() || r.Searched > 0) {
		lines = append(lines, tool.SearchReach.CaseNote(p.Pattern)...)
	}
	return append(lines, tool.SearchReach.NoneNotes(r.call.WS, r.SearchResult)...)
}

func (r reply) filesSearched() string {
	files := r.Searched - r.Unsearched.Binary
	if r.Scope.Skip != nil && files > core.MaxCountedFiles {
		return "all of over " + phrase.Count(core.MaxCountedFiles, "file")
	}
	return phrase.Count(files, "file")
}

func (r reply) fileLine(file *core.FoundFile) string {
	out := []byte(r.call.WS.Display(file.Path))
	if r.params.CountOnly {
		out = append(out, ": found "+phrase.Count(file.Occurrences, "match")...)
	}
	separator := " at lines "
	for _, line := range file.Lines {
		out, separator = strconv.AppendInt(append(out, separator...), line, 10), ", "
	}
	if file.MoreLines > 0 {
		out = fmt.Appendf(out, " and %d more", file.MoreLines)
	}
	return string(out) + "\n"
}

// hitLines returns item i with the context that the item before did not show, up
// to the next hit. It also reports whether any of these rows is altered.
func (r reply) hitLines(i int, context int64) (_ string, altered bool) {
	it := r.Items[i]
	var out []byte
	var last int64 // the last line of this file that is shown already
	if i > 0 && r.Items[i-1].File == it.File {
		last = min(r.Items[i-1].Row().Number+min(context, r.After), it.Row().Number-1)
	} else {
		out = []byte("\n" + r.call.WS.Display(it.File.Path) + "\n")
	}
	rows, hit := it.Around(context)
	if context > 0 && last > 0 && rows[0].Number > last+1 {
		out = append(out, "--\n"...)
	}
	out = append(out, r.label(i)...)
	for j, row := range rows {
		if j > hit && row.Hit {
			break
		}
		if row.Number > last {
			out, altered = appendRow(out, row), altered || row.Altered
		}
	}
	return string(out), altered
}

func appendRow(out []byte, r core.Row) []byte {
	out = strconv.AppendInt(out, r.Number, 10)
	if r.Hit {
		out = append(out, ':')
	} else {
		out = append(out, '-')
	}
	if r.Length == 0 {
		return append(append(out, r.Text...), '\n')
	}
	if r.Offset > 0 {
		out = append(out, "…"...)
	}
	return fmt.Appendf(out, "%s… [from byte %d of a line of %d]\n", r.Text, r.Offset, r.Length)
}
