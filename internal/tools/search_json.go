package tools

import "strings"

// A searchReport is a reply in JSON, less its list of matches or files.
type searchReport struct {
	TotalMatches     int64   `json:"total_matches"`
	TotalOccurrences int64   `json:"total_occurrences"`
	TotalFiles       int64   `json:"total_files"`
	ReturnedMatches  int64   `json:"returned_matches"`
	Truncated        bool    `json:"truncated"`
	NextCursor       string  `json:"next_cursor"`
	Skipped          skipped `json:"skipped"`
	// These two are given when the readings of the pattern differ.
	ExactOccurrences *int64 `json:"exact_occurrences,omitempty"`
	RegexOccurrences *int64 `json:"regex_occurrences,omitempty"`
	Note             string `json:"note,omitempty"`
}

type lineReport struct {
	File         string   `json:"file"`
	Line         int64    `json:"line"`
	MatchStart   int      `json:"match_start"`
	MatchEnd     int      `json:"match_end"`
	LineContent  string   `json:"line_content"`
	LineOffset   int      `json:"line_offset,omitempty"`
	LineLength   int      `json:"line_length,omitempty"`
	InvalidUTF8  bool     `json:"invalid_utf8,omitempty"`
	Context      []string `json:"context,omitzero"`
	ContextStart int64    `json:"context_start,omitempty"`
}

type fileReport struct {
	File      string  `json:"file"`
	Count     int64   `json:"count,omitempty"`
	Lines     []int64 `json:"lines,omitempty"`
	MoreLines int64   `json:"more_lines,omitempty"`
}

func (c *call) searchJSON(r *searchResult) string {
	report := searchReport{TotalMatches: r.lines, TotalOccurrences: r.occurrences, TotalFiles: r.files, Skipped: r.skipped}
	if r.names {
		report.TotalMatches, report.TotalOccurrences = r.files, r.files
	}
	if r.readingsDiffer() {
		report.ExactOccurrences, report.RegexOccurrences = &r.exactOccurrences, &r.regexOccurrences
	}
	if r.total() == 0 {
		report.Note = strings.Join(append(c.explainNone(r), r.skipped.notes(true)...), " ")
	}
	items := c.encodeItems(r, func(it item, context int64) any {
		if !r.byFile {
			return c.lineReport(it, context)
		}
		report := fileReport{File: c.ws.Display(it.file.path), Count: it.file.occurrences, Lines: it.file.lines}
		if len(report.Lines) > 0 {
			report.MoreLines = it.file.moreLines
		}
		return report
	})
	if report.ReturnedMatches = int64(len(items)); r.next != nil {
		report.Truncated, report.NextCursor = true, c.cursor(*r.next)
	}
	if r.params.CountOnly {
		return withList(report, "files", items)
	}
	return withList(report, "matches", items)
}

// withList returns the JSON of a struct, and a last member that lists items
// which are JSON already.
func withList(head any, name string, items []string) string {
	return strings.TrimSuffix(jsonText(head), "}") + `,"` + name + `":[` + strings.Join(items, ",") + "]}"
}

// encodeItems returns as many of the page's items as fit in a reply, and ends
// the page there. The first always goes in, with less context if need be.
func (c *call) encodeItems(r *searchResult, report func(it item, context int64) any) (items []string) {
	room := c.budget() - footerRoom - c.cursorRoom(r.collector) - len(jsonText(r.skipped))
	r.fit(func(it item) bool {
		encoded := jsonText(report(it, r.context))
		for context := r.context; len(items) == 0 && len(encoded) > room && context > 0; {
			context /= 2
			encoded = jsonText(report(it, context))
		}
		if room -= len(encoded) + len(","); room < 0 && len(items) > 0 {
			return false
		}
		items = append(items, encoded)
		return true
	})
	return items
}

func (c *call) lineReport(it item, context int64) lineReport {
	rows, hit := it.around(context)
	r := rows[hit]
	report := lineReport{
		File: c.ws.Display(it.file.path), Line: r.number, MatchStart: r.match.Start, MatchEnd: r.match.End,
		LineContent: r.text, LineOffset: r.offset, LineLength: r.length, InvalidUTF8: r.altered, Context: []string{},
	}
	for i := range rows {
		if i != hit {
			report.Context, report.ContextStart = append(report.Context, rows[i].text), rows[0].number
		}
	}
	return report
}
