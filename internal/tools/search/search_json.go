package search

import (
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// A totalsReport is a reply in JSON, less its list of matches or files.
type totalsReport struct {
	TotalMatches     int64         `json:"total_matches"`
	TotalOccurrences int64         `json:"total_occurrences"`
	TotalFiles       int64         `json:"total_files"`
	ReturnedMatches  int64         `json:"returned_matches"`
	Truncated        bool          `json:"truncated"`
	NextCursor       string        `json:"next_cursor"`
	Skipped          skippedReport `json:"skipped"`
	// These two are given when the readings of the pattern differ.
	ExactOccurrences *int64 `json:"exact_occurrences,omitempty"`
	RegexOccurrences *int64 `json:"regex_occurrences,omitempty"`
	Note             string `json:"note,omitempty"`

	TotalDefinitions int                `json:"total_definitions,omitempty"`
	Definitions      []definitionReport `json:"definitions,omitempty"`
}

// A skippedReport has only what could not be read, unless nothing was found.
type skippedReport struct {
	Binary    int64 `json:"binary,omitempty"`
	Ignored   int64 `json:"ignored,omitempty"`
	Worktrees int   `json:"worktrees,omitempty"`
	core.Skipped
}

type lineReport struct {
	File         string   `json:"file"`
	Line         int64    `json:"line"`
	MatchStart   int      `json:"match_start"`
	MatchEnd     int      `json:"match_end"`
	LineContent  string   `json:"line_content"`
	LineOffset   int      `json:"line_offset,omitempty"`
	LineLength   int      `json:"line_length,omitempty"`
	Enclosing    string   `json:"enclosing,omitempty"`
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

func (r reply) json() tool.Reply {
	skipped := skippedReport{r.Unsearched.Binary, r.Unsearched.Ignored, len(r.Unsearched.Worktrees), r.Skipped}
	report := totalsReport{TotalMatches: r.Lines, TotalOccurrences: r.Occurrences, TotalFiles: r.Files, Skipped: skipped}
	if r.OfNames() {
		report.TotalMatches, report.TotalOccurrences = r.Files, r.Files
	}
	if r.readingsDiffer() {
		report.ExactOccurrences, report.RegexOccurrences = &r.ExactOccurrences, &r.RegexOccurrences
	}
	if r.Total() == 0 {
		report.Note = strings.Join(r.explainNone(), " ")
	}
	report.TotalDefinitions, report.Definitions = r.TotalDefinitions, r.showDefinitions()
	room := r.room() - len(phrase.JSON(r.Skipped)) - len(phrase.JSON(report.Definitions))
	items := r.call.ShowPage(r.SearchResult, room, func(i int, context int64) string {
		return phrase.JSON(r.itemReport(r.Items[i], context)) + ","
	})
	report.ReturnedMatches = int64(len(r.Items))
	report.Truncated = r.Next != nil
	if report.Truncated && r.isLastPage() {
		report.Note = r.lastPageNote()
	} else if report.Truncated {
		report.NextCursor = r.cursor(*r.Next)
	}
	if r.params.CountOnly {
		return tool.WithList(report, "files", items)
	}
	return tool.WithList(report, "matches", items)
}

func (r reply) itemReport(it core.Item, context int64) any {
	name := r.call.WS.Display(it.File.Path)
	if r.ByFile {
		return fileReport{File: name, Count: it.File.Occurrences, Lines: it.File.Lines, MoreLines: it.File.MoreLines}
	}
	rows, hit := it.Around(context)
	row := rows[hit]
	report := lineReport{
		File: name, Line: row.Number, MatchStart: row.Match.Start, MatchEnd: row.Match.End,
		LineContent: row.Text, LineOffset: row.Offset, LineLength: row.Length, InvalidUTF8: row.Altered, Context: []string{},
	}
	if row.Enclosing != nil {
		report.Enclosing = shortName(row.Enclosing)
	}
	for i := range rows {
		if i != hit {
			report.Context, report.ContextStart = append(report.Context, rows[i].Text), rows[0].Number
		}
	}
	return report
}
