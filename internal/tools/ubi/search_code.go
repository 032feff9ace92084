package ubi

import (
	"fmt"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
)

type ubiSearchParams struct {
	Pattern        string   `param:"pattern,required" doc:"A regex; exact text is found too"`
	Path           string   `param:"path" doc:"Directory or file; by default the first allowed directory"`
	FileGlob       []string `param:"file_glob,comma" alias:"include" doc:"Such as *.py"`
	MaxResults     int      `param:"max_results" default:"50" min:"1"`
	CaseSensitive  bool     `param:"case_sensitive" default:"true"`
	IncludeIgnored bool     `param:"include_ignored"`
	Encoding       string   `param:"encoding" help:"As in search_files"`
	OutputMode     string   `param:"output_mode,rare" enum:"content,files_with_matches,count" help:"Changes nothing: the reply has the files, the lines and the count"`
}

// SearchCodeTool returns ubi_search_code.
func SearchCodeTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "ubi_search_code",
		Summary: "Search the contents of files. Skips ignored and binary files.",
		Help:    "The reply is JSON: matches, each with file, line and content, and total_matches, which counts every matching line. A note says if anything was left out.",
		Effect:  tool.Reads,
		Examples: []tool.Example{
			{Does: "Find a name in Go files", Args: `{"pattern":"taxRate","file_glob":"*.go"}`, Want: `"total_matches":2`},
		},
	}, ubiSearchCode)
}

type ubiMatch struct {
	File    string `json:"file"`
	Line    int64  `json:"line"`
	Content string `json:"content"`
}

func ubiSearchCode(c *tool.Call, p *ubiSearchParams) (tool.Reply, error) {
	encoding, err := charset.Lookup(p.Encoding)
	if err != nil {
		return tool.Reply{}, err
	}
	r, err := c.Search(core.SearchRequest{
		Path: p.Path, Filter: tool.ScopeParams{Include: p.FileGlob, IncludeIgnored: p.IncludeIgnored}.Filter(),
		Query: core.Query{Text: p.Pattern, IgnoreCase: !p.CaseSensitive}, Charset: encoding,
		Limit: min(p.MaxResults, c.Settings.MaxSearchResults), Room: c.Budget(),
	})
	if err != nil {
		return tool.Reply{}, err
	}
	notes := tool.IncompleteNote(r.Skipped)
	if r.Lines == 0 {
		notes = tool.SearchReach.NoneNotes(c.WS, r)
	}
	if r.Lines == 0 && p.CaseSensitive {
		notes = append(tool.SearchReach.CaseNote(p.Pattern), notes...)
	}
	matches := c.ShowPage(r, c.Budget()-tool.FooterRoom-len(phrase.JSON(notes)), func(i int, _ int64) string {
		it := r.Items[i]
		return phrase.JSON(ubiMatch{File: absolute(c, it.File.Path), Line: it.Row().Number, Content: it.Row().Text}) + ","
	})
	if r.Next != nil {
		notes = append(notes, fmt.Sprintf("Showing the first %d. Narrow path or file_glob, or raise max_results.", len(r.Items)))
	}
	totals := struct {
		TotalMatches int64  `json:"total_matches"`
		Note         string `json:"note,omitempty"`
	}{r.Lines, strings.Join(notes, " ")}
	return tool.WithList(totals, "matches", matches), nil
}

// absolute spells a real path in full, unless only its quoted form can be passed back.
func absolute(c *tool.Call, path string) string {
	if shown := c.WS.Display(path); strings.HasPrefix(shown, `"`) {
		return shown
	}
	return path
}
