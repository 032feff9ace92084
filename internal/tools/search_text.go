package tools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// searchText words a result: the totals, the page, and then what else the reader must know.
func (c *call) searchText(r *searchResult) string {
	if r.total() == 0 {
		return strings.Join(append(c.explainNone(r), r.skipped.notes(true)...), "\n")
	}
	if r.names && r.params.CountOnly {
		return strings.Join(append([]string{"found " + count(r.files, "file")}, r.skipped.notes(false)...), "\n")
	}
	notes := append(r.readingNotes(), r.skipped.notes(false)...)
	w := &hitWriter{call: c, result: r, page: c.newPage()}
	w.page.limit -= len(strings.Join(notes, "\n")) + c.cursorRoom(r.collector)
	w.page.WriteString(r.headline() + "\n")
	if r.byFile {
		r.fit(w.addFile)
	} else {
		r.fit(w.addHit)
	}
	if w.altered {
		notes = append(notes, "Some lines hold NULs or are not UTF-8; those bytes are shown as \uFFFD.")
	}
	if r.next != nil || r.earlier > 0 {
		notes = append(notes, c.pageNote(r))
	}
	if len(notes) == 0 {
		return strings.TrimSuffix(w.page.String(), "\n")
	}
	return w.page.String() + "\n" + strings.Join(notes, "\n")
}

func (r *searchResult) headline() string {
	switch {
	case r.names:
		return count(r.files, "file") + " by name"
	case r.byFile:
		return count(r.occurrences, "match") + " in " + count(r.files, "file")
	case r.occurrences != r.lines:
		return fmt.Sprintf("%s on %s in %s", count(r.occurrences, "match"), count(r.lines, "line"), count(r.files, "file"))
	}
	return count(r.lines, "matching line") + " in " + count(r.files, "file")
}

func (c *call) pageNote(r *searchResult) string {
	unit := "lines"
	if r.byFile {
		unit = "files"
	}
	if len(r.items) == 0 && r.next == nil {
		return fmt.Sprintf("All %d %s lie before this cursor.", r.total(), unit)
	}
	note := fmt.Sprintf("Showing %s %d-%d of %d.", unit, r.earlier+1, r.earlier+int64(len(r.items)), r.total())
	if r.next != nil {
		note += fmt.Sprintf(" Narrow the search, or repeat it with cursor:%s for more.", jsonText(c.cursor(*r.next)))
	}
	return note
}

// readingsDiffer reports whether it matters if the pattern is exact text or a regex.
func (r *searchResult) readingsDiffer() bool {
	return r.exactOccurrences > 0 && (r.exactOccurrences != r.regexOccurrences || r.exactOccurrences != r.occurrences)
}

func (r *searchResult) readingNotes() []string {
	if !r.readingsDiffer() {
		return nil
	}
	return []string{fmt.Sprintf("The pattern was read both ways: %s as exact text (literal:true), %d as a regex (literal:false).",
		count(r.exactOccurrences, "match"), r.regexOccurrences)}
}

// explainNone says what was searched and how, so that "none" can be trusted or the search widened.
func (c *call) explainNone(r *searchResult) []string {
	p, where := r.params, c.ws.Display(r.scope.root.Path)
	if r.scope.root.Info.IsDir() {
		if where == "." {
			where = r.scope.root.Path
		}
		if !r.names {
			where = r.filesSearched() + " under " + where
		}
	}
	var lines []string
	switch {
	case r.names:
		lines = append(lines, fmt.Sprintf("No matches found among the file names in %s. To search inside files, add include_content:true.", where))
	case p.CountOnly:
		lines = append(lines, fmt.Sprintf("0 matches in %s.", where))
	default:
		lines = append(lines, fmt.Sprintf("No matches found in %s.", where))
	}
	filters := r.scope.inForce()
	if p.WholeWord {
		filters = append(filters, "whole_word")
	}
	if len(filters) > 0 {
		lines = append(lines, "In force: "+strings.Join(filters, "; ")+".")
	}
	if p.CaseSensitive && strings.ToLower(p.Pattern) != strings.ToUpper(p.Pattern) {
		lines = append(lines, "Case matters; case_sensitive:false ignores it.")
	}
	return append(lines, r.likelyMistakes()...)
}

func (r *searchResult) filesSearched() string {
	files := r.searched - r.skipped.Binary
	if r.scope.Skip != nil && files > maxCountedFiles {
		return "all of over " + count(maxCountedFiles, "file")
	}
	return count(files, "file")
}

// acrossLines are the ways to write "anything, line breaks too" that hold no line break.
var acrossLines = []string{`[\s\S]`, `[\S\s]`, `[\w\W]`, `[\d\D]`, `(?s`, `\n]`}

// likelyMistakes names what may have kept a search of contents from meaning what its caller did.
func (r *searchResult) likelyMistakes() (notes []string) {
	if r.reading == nil {
		return nil
	}
	if r.searched == 0 && len(r.scope.inForce()) > 0 {
		notes = append(notes, "No file passed the filters, which take extensions or globs such as .py or src/**.")
	}
	holds := func(part string) bool { return strings.Contains(r.params.Pattern, part) }
	switch literal := r.params.Literal; {
	case r.reading.whyExact != "":
		notes = append(notes, "The pattern was read as exact text, since "+r.reading.whyExact+".")
	case literal != nil && *literal:
	case holds(`\|`):
		notes = append(notes, `\| matches a bar; for either of two patterns, write a|b.`)
	case !r.reading.pattern.Options().Multiline && slices.ContainsFunc(acrossLines, holds):
		notes = append(notes, `Matches were kept within one line; (?:.|\n)*? crosses lines.`)
	}
	return notes
}

// A hitWriter fills a page with items.
type hitWriter struct {
	*call
	result *searchResult
	page   *page
	// file is the last one on the page, and last its last line there.
	file    *foundFile
	last    int64
	altered bool
	scratch []byte
}

// put adds the scratch text. The first item goes in whatever its size, so that paging always moves on.
func (w *hitWriter) put(it item) bool {
	if w.file != nil && w.page.Len()+len(w.scratch) > w.page.limit {
		return false
	}
	w.page.Write(w.scratch)
	w.file = it.file
	return true
}

func (w *hitWriter) addFile(it item) bool {
	out := w.scratch[:0]
	out = append(out, w.ws.Display(it.file.path)...)
	if w.result.params.CountOnly {
		out = append(out, ": found "+count(it.file.occurrences, "match")...)
		separator := " at lines "
		for _, line := range it.file.lines {
			out, separator = strconv.AppendInt(append(out, separator...), line, 10), ", "
		}
		if len(it.file.lines) > 0 && it.file.moreLines > 0 {
			out = fmt.Appendf(out, " and %d more", it.file.moreLines)
		}
	}
	out = append(out, '\n')
	w.scratch = out
	return w.put(it)
}

func (w *hitWriter) addHit(it item) bool {
	context := w.result.context
	last := w.spellHit(it, context)
	for w.file == nil && context > 0 && w.page.Len()+len(w.scratch) > w.page.limit {
		context /= 2
		last = w.spellHit(it, context)
	}
	w.last = last
	return w.put(it)
}

// spellHit leaves in scratch a hit and the context that the page lacks, up to
// the next hit. It returns the number of the last line.
func (w *hitWriter) spellHit(it item, context int64) (last int64) {
	out := w.scratch[:0]
	if it.file == w.file {
		last = w.last
	} else {
		out = append(append(append(out, '\n'), w.ws.Display(it.file.path)...), '\n')
	}
	rows, hit := it.around(context)
	for i, r := range rows {
		if i > hit && r.hit {
			break
		}
		if r.number <= last {
			continue
		}
		if context > 0 && last > 0 && r.number > last+1 {
			out = append(out, "--\n"...)
		}
		out, last, w.altered = appendRow(out, r), r.number, w.altered || r.altered
	}
	w.scratch = out
	return last
}

func appendRow(out []byte, r row) []byte {
	out = strconv.AppendInt(out, r.number, 10)
	if r.hit {
		out = append(out, ':')
	} else {
		out = append(out, '-')
	}
	if r.length == 0 {
		return append(append(out, r.text...), '\n')
	}
	if r.offset > 0 {
		out = append(out, "…"...)
	}
	return fmt.Appendf(out, "%s… [from byte %d of a line of %d]\n", r.text, r.offset, r.length)
}
