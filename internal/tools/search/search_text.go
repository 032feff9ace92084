package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// searchText words a result: the totals, the page, and then what else the reader must know.
func searchText(c *tool.Call, r *searchResult) string {
	if r.Total() == 0 {
		return strings.Join(append(explainNone(c, r), r.Skipped.Notes(true)...), "\n")
	}
	if r.Names && r.params.CountOnly {
		return strings.Join(append([]string{"found " + phrase.Count(r.Files, "file")}, r.Skipped.Notes(false)...), "\n")
	}
	notes := append(r.readingNotes(), r.Skipped.Notes(false)...)
	w := &hitWriter{Call: c, result: r, page: c.NewPage()}
	w.page.Limit -= len(strings.Join(notes, "\n")) + c.CursorRoom(r.Collector)
	w.page.WriteString(r.headline() + "\n")
	if r.ByFile {
		r.Fit(w.addFile)
	} else {
		r.Fit(w.addHit)
	}
	if w.altered {
		notes = append(notes, "Some lines hold NULs or are not UTF-8; those bytes are shown as \uFFFD.")
	}
	if r.Next != nil || r.Earlier > 0 {
		notes = append(notes, pageNote(c, r))
	}
	if len(notes) == 0 {
		return strings.TrimSuffix(w.page.String(), "\n")
	}
	return w.page.String() + "\n" + strings.Join(notes, "\n")
}

func (r *searchResult) headline() string {
	switch {
	case r.Names:
		return phrase.Count(r.Files, "file") + " by name"
	case r.ByFile:
		return phrase.Count(r.Occurrences, "match") + " in " + phrase.Count(r.Files, "file")
	case r.Occurrences != r.Lines:
		return fmt.Sprintf("%s on %s in %s", phrase.Count(r.Occurrences, "match"), phrase.Count(r.Lines, "line"), phrase.Count(r.Files, "file"))
	}
	return phrase.Count(r.Lines, "matching line") + " in " + phrase.Count(r.Files, "file")
}

func pageNote(c *tool.Call, r *searchResult) string {
	unit := "lines"
	if r.ByFile {
		unit = "files"
	}
	if len(r.Items) == 0 && r.Next == nil {
		return fmt.Sprintf("All %d %s lie before this cursor.", r.Total(), unit)
	}
	note := fmt.Sprintf("Showing %s %d-%d of %d.", unit, r.Earlier+1, r.Earlier+int64(len(r.Items)), r.Total())
	if r.Next != nil {
		note += fmt.Sprintf(" Narrow the search, or repeat it with cursor:%s for more.", phrase.JSON(c.Cursor(*r.Next)))
	}
	return note
}

// readingsDiffer reports whether it matters if the pattern is exact text or a regex.
func (r *searchResult) readingsDiffer() bool {
	return r.ExactOccurrences > 0 && (r.ExactOccurrences != r.RegexOccurrences || r.ExactOccurrences != r.Occurrences)
}

func (r *searchResult) readingNotes() []string {
	if !r.readingsDiffer() {
		return nil
	}
	return []string{fmt.Sprintf("The pattern was read both ways: %s as exact text (literal:true), %d as a regex (literal:false).",
		phrase.Count(r.ExactOccurrences, "match"), r.RegexOccurrences)}
}

// explainNone says what was searched and how, so that "none" can be trusted or the search widened.
func explainNone(c *tool.Call, r *searchResult) []string {
	p, where := r.params, c.WS.Display(r.scope.Root.Path)
	if r.scope.Root.Info.IsDir() {
		if where == "." {
			where = r.scope.Root.Path
		}
		if !r.Names {
			where = r.filesSearched() + " under " + where
		}
	}
	var lines []string
	switch {
	case r.Names:
		lines = append(lines, fmt.Sprintf("No matches found among the file names in %s. To search inside files, add include_content:true.", where))
	case p.CountOnly:
		lines = append(lines, fmt.Sprintf("0 matches in %s.", where))
	default:
		lines = append(lines, fmt.Sprintf("No matches found in %s.", where))
	}
	filters := r.scope.InForce()
	if p.WholeWord {
		filters = append(filters, "whole_word")
	}
	if len(filters) > 0 {
		lines = append(lines, "In force: "+strings.Join(filters, "; ")+".")
	}
	if p.CaseSensitive && strings.ToLower(p.Pattern) != strings.ToUpper(p.Pattern) {
		lines = append(lines, "Case matters; case_sensitive:false ignores it.")
	}
	return append(lines, r.LikelyMistakes()...)
}

func (r *searchResult) filesSearched() string {
	files := r.searched - r.Skipped.Binary
	if r.scope.Skip != nil && files > MaxCountedFiles {
		return "all of over " + phrase.Count(MaxCountedFiles, "file")
	}
	return phrase.Count(files, "file")
}

// acrossLines are the ways to write "anything, line breaks too" that hold no line break.
var acrossLines = []string{`[\s\S]`, `[\S\s]`, `[\w\W]`, `[\d\D]`, `(?s`, `\n]`}

// LikelyMistakes names what may have kept a search of contents from meaning what its caller did.
func (r *searchResult) LikelyMistakes() (notes []string) {
	if r.reading == nil {
		return nil
	}
	if r.searched == 0 && len(r.scope.InForce()) > 0 {
		notes = append(notes, "No file passed the filters, which take extensions or globs such as .py or src/**.")
	}
	holds := func(part string) bool { return strings.Contains(r.params.Pattern, part) }
	switch literal := r.params.Literal; {
	case r.reading.WhyExact != "":
		notes = append(notes, "The pattern was read as exact text, since "+r.reading.WhyExact+".")
	case literal != nil && *literal:
	case holds(`\|`):
		notes = append(notes, `\| matches a bar; for either of two patterns, write a|b.`)
	case !r.reading.Pattern.Options().Multiline && slices.ContainsFunc(acrossLines, holds):
		notes = append(notes, `Matches were kept within one line; (?:.|\n)*? crosses lines.`)
	}
	return notes
}

// A hitWriter fills a page with items.
type hitWriter struct {
	*tool.Call
	result *searchResult
	page   *tool.Page
	// file is the last one on the page, and last its last line there.
	file    *core.FoundFile
	last    int64
	altered bool
	scratch []byte
}

// put adds the scratch text. The first item goes in whatever its size, so that paging always moves on.
func (w *hitWriter) put(it core.Item) bool {
	if w.file != nil && w.page.Len()+len(w.scratch) > w.page.Limit {
		return false
	}
	w.page.Write(w.scratch)
	w.file = it.File
	return true
}

func (w *hitWriter) addFile(it core.Item) bool {
	out := w.scratch[:0]
	out = append(out, w.WS.Display(it.File.Path)...)
	if w.result.params.CountOnly {
		out = append(out, ": found "+phrase.Count(it.File.Occurrences, "match")...)
		separator := " at lines "
		for _, line := range it.File.Lines {
			out, separator = strconv.AppendInt(append(out, separator...), line, 10), ", "
		}
		if len(it.File.Lines) > 0 && it.File.MoreLines > 0 {
			out = fmt.Appendf(out, " and %d more", it.File.MoreLines)
		}
	}
	out = append(out, '\n')
	w.scratch = out
	return w.put(it)
}

func (w *hitWriter) addHit(it core.Item) bool {
	context := w.result.Context
	last := w.spellHit(it, context)
	for w.file == nil && context > 0 && w.page.Len()+len(w.scratch) > w.page.Limit {
		context /= 2
		last = w.spellHit(it, context)
	}
	w.last = last
	return w.put(it)
}

// spellHit leaves in scratch a hit and the context that the page lacks, up to
// the next hit. It returns the number of the last line.
func (w *hitWriter) spellHit(it core.Item, context int64) (last int64) {
	out := w.scratch[:0]
	if it.File == w.file {
		last = w.last
	} else {
		out = append(append(append(out, '\n'), w.WS.Display(it.File.Path)...), '\n')
	}
	rows, hit := it.Around(context)
	for i, r := range rows {
		if i > hit && r.Hit {
			break
		}
		if r.Number <= last {
			continue
		}
		if context > 0 && last > 0 && r.Number > last+1 {
			out = append(out, "--\n"...)
		}
		out, last, w.altered = appendRow(out, r), r.Number, w.altered || r.Altered
	}
	w.scratch = out
	return last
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
