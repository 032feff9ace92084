package tools

import (
	"fmt"
	"strings"
)

type ubiSearchParams struct {
	Pattern    string   `param:"pattern,required" doc:"A regex; exact text is found too"`
	Path       string   `param:"path" doc:"Directory or file; by default the first allowed directory"`
	FileGlob   []string `param:"file_glob,comma" doc:"Such as *.py"`
	MaxResults int      `param:"max_results" default:"50" min:"1"`
}

func ubiSearchCodeTool() *Tool {
	return define(Tool{
		Name:    "ubi_search_code",
		Summary: "Search the contents of files. Skips gitignored and binary files.",
		Help:    "The reply is JSON: matches, each with file, line and content, and total_matches, which counts every matching line. A note says if anything was left out.",
		Effect:  Reads,
		Examples: []Example{
			{Does: "Find a name in Go files", Args: `{"pattern":"taxRate","file_glob":"*.go"}`, Want: `"total_matches":2`},
		},
	}, ubiSearchCode)
}

type ubiMatch struct {
	File    string `json:"file"`
	Line    int64  `json:"line"`
	Content string `json:"content"`
}

func ubiSearchCode(c *call, p *ubiSearchParams) (Reply, error) {
	r, err := c.runSearch(&searchParams{
		Path: p.Path, Pattern: p.Pattern, IncludeContent: new(true), CaseSensitive: true,
		MaxResults: p.MaxResults, Include: p.FileGlob,
	})
	if err != nil {
		return Reply{}, err
	}
	matches := c.encodeItems(r, func(it item, _ int64) any {
		row := it.file.rows[it.row]
		return ubiMatch{File: c.absolute(it.file.path), Line: row.number, Content: row.text}
	})
	c.showedHits(r)
	notes := r.skipped.notes(false)
	if r.next != nil {
		notes = append(notes, fmt.Sprintf("Showing the first %d. Narrow path or file_glob, or raise max_results.", len(matches)))
	}
	if r.lines == 0 {
		notes = append(notes, r.likelyMistakes()...)
	}
	if r.lines == 0 && r.skipped.Ignored > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s (.gitignore and the like); one given as path is searched.", count(r.skipped.Ignored, "ignored path")))
	}
	totals := struct {
		TotalMatches int64  `json:"total_matches"`
		Note         string `json:"note,omitempty"`
	}{r.lines, strings.Join(notes, " ")}
	return Reply{Text: withList(totals, "matches", matches)}, nil
}

// absolute spells a real path in full, unless only its quoted form can be passed back.
func (c *call) absolute(path string) string {
	if shown := c.ws.Display(path); strings.HasPrefix(shown, `"`) {
		return shown
	}
	return path
}
