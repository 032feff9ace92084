package search

import (
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// A SearchReport is a reply in JSON, less its list of matches or files.
type SearchReport struct {
	TotalMatches     int64        `json:"total_matches"`
	TotalOccurrences int64        `json:"total_occurrences"`
	TotalFiles       int64        `json:"total_files"`
	ReturnedMatches  int64        `json:"returned_matches"`
	Truncated        bool         `json:"truncated"`
	NextCursor       string       `json:"next_cursor"`
	Skipped          core.Skipped `json:"skipped"`
	// These two are given when the readings of the pattern differ.
	ExactOccurrences *int64 `json:"exact_occurrences,omitempty"`
	RegexOccurrences *int64 `json:"regex_occurrences,omitempty"`
	Note             string `json:"note,omitempty"`
}

type LineReport struct {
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

type FileReport struct {
	File      string  `json:"file"`
	Count     int64   `json:"count,omitempty"`
	Lines     []int64 `json:"lines,omitempty"`
	MoreLines int64   `json:"more_lines,omitempty"`
}

func searchJSON(c *tool.Call, r *searchResult) string {
	report := SearchReport{TotalMatches: r.Lines, TotalOccurrences: r.Occurrences, TotalFiles: r.Files, Skipped: r.Skipped}
	if r.Names {
		report.TotalMatches, report.TotalOccurrences = r.Files, r.Files
	}
	if r.readingsDiffer() {
		report.ExactOccurrences, report.RegexOccurrences = &r.ExactOccurrences, &r.RegexOccurrences
	}
	if r.Total() == 0 {
		report.Note = strings.Join(append(explainNone(c, r), r.Skipped.Notes(true)...), " ")
	}
	items := EncodeItems(c, r, func(it core.Item, context int64) any {
		if !r.ByFile {
			return lineReport(c, it, context)
		}
		report := FileReport{File: c.WS.Display(it.File.Path), Count: it.File.Occurrences, Lines: it.File.Lines}
		if len(report.Lines) > 0 {
			report.MoreLines = it.File.MoreLines
		}
		return report
	})
	if report.ReturnedMatches = int64(len(items)); r.Next != nil {
		report.Truncated, report.NextCursor = true, c.Cursor(*r.Next)
	}
	if r.params.CountOnly {
		return WithList(report, "files", items)
	}
	return WithList(report, "matches", items)
}

// WithList returns the JSON of a struct, and a last member that lists items
// which are JSON already.
func WithList(head any, name string, items []string) string {
	return strings.TrimSuffix(phrase.JSON(head), "}") + `,"` + name + `":[` + strings.Join(items, ",") + "]}"
}

// EncodeItems returns as many of the page's items as fit in a reply, and ends
// the page there. The first always goes in, with less context if need be.
func EncodeItems(c *tool.Call, r *searchResult, report func(it core.Item, context int64) any) (items []string) {
	room := c.Budget() - tool.FooterRoom - c.CursorRoom(r.Collector) - len(phrase.JSON(r.Skipped))
	r.Fit(func(it core.Item) bool {
		encoded := phrase.JSON(report(it, r.Context))
		for context := r.Context; len(items) == 0 && len(encoded) > room && context > 0; {
			context /= 2
			encoded = phrase.JSON(report(it, context))
		}
		if room -= len(encoded) + len(","); room < 0 && len(items) > 0 {
			return false
		}
		items = append(items, encoded)
		return true
	})
	return items
}

func lineReport(c *tool.Call, it core.Item, context int64) LineReport {
	rows, hit := it.Around(context)
	r := rows[hit]
	report := LineReport{
		File: c.WS.Display(it.File.Path), Line: r.Number, MatchStart: r.Match.Start, MatchEnd: r.Match.End,
		LineContent: r.Text, LineOffset: r.Offset, LineLength: r.Length, InvalidUTF8: r.Altered, Context: []string{},
	}
	for i := range rows {
		if i != hit {
			report.Context, report.ContextStart = append(report.Context, rows[i].Text), rows[0].Number
		}
	}
	return report
}
