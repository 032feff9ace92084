// Package search holds the tool search_files.
package search

import (
	"cmp"
	"path/filepath"
	"strings"

	"fsu/internal/core"
	"fsu/internal/tools/tool"
	"fsu/scan"
)

type SearchParams struct {
	Path           string `param:"path" help:"A directory or one file. Default: the first directory"`
	Pattern        string `param:"pattern,required" alias:"query" doc:"Exact text or regex; for names also a glob"`
	IncludeContent *bool  `param:"include_content" doc:"Search contents, not names"`
	Literal        *bool  `param:"literal" help:"true for exact text, false for a regex. Left out, a hit is either"`
	CaseSensitive  bool   `param:"case_sensitive" default:"true"`
	WholeWord      bool   `param:"whole_word" help:"No letter, digit or underscore may touch the match"`
	Multiline      bool   `param:"multiline,rare" help:"Let \\s and [^x] match line breaks. Implied by a line break in the pattern"`
	core.Filter
	ContextLines   *int   `param:"context_lines" min:"0" max:"1000" help:"Lines to show on each side of a hit"`
	IncludeContext bool   `param:"include_context,rare" help:"The same as context_lines:3"`
	CountOnly      bool   `param:"count_only" doc:"Only counts and line numbers, by file"`
	ReturnLines    bool   `param:"return_lines,rare" default:"true" help:"false drops the line numbers from count_only"`
	OutputFormat   string `param:"output_format" alias:"output" enum:"text,json,files_with_matches,content,count"`
	MaxResults     int    `param:"max_results" min:"1" help:"Lines, or files, on a page. Default 100"`
	Cursor         string `param:"cursor" help:"Where to go on, as the last reply gave it"`
}

func FilesTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "search_files",
		Summary: "Find files by name or, with include_content:true, lines by content. Skips gitignored and binary files. Paged, with true totals.",
		Effect:  tool.Reads,
		Help: `
Contents are also searched when path is a file, or with count_only, output_format, context_lines, whole_word or multiline, unless include_content is false.

- Hidden files are searched. .git, .svn and the like, linked worktrees, symlinks, binary files and ignored files are not, but whatever is given as path always is. No file is too large.
- Without literal, code can be pasted as it is: a[i] finds both that text and what the regex matches, and foo( or a || b are exact text. Regexes have ripgrep's syntax, with no look-around or back-references.
- A pattern with a line break matches across lines, in LF and CRLF files alike.
- A name search tests the base name, or the path if the pattern holds a slash.
- Hits come in path order as number:text under each file's path, and context as number-text. A long line shows a window round its first match.
- JSON has total_matches (lines; files in a name search), total_occurrences, total_files, returned_matches, truncated, next_cursor, skipped and matches, each with file, line, match_start, match_end (byte offsets in line_content), line_content and context (the lines before and after, from line context_start on). A window adds line_offset and line_length. With count_only, files (file, count, lines) replaces matches.`,
		Examples: []tool.Example{
			{Does: "Find files by name", Args: `{"pattern":"*.go"}`, Want: "cart/tax.go"},
			{Does: "Find code", Args: `{"pattern":"prices[i]","include_content":true,"file_types":".go"}`, Want: "7:\t\tsum += prices[i]"},
			{Does: "Find a definition with its surroundings", Args: `{"path":"cart","pattern":"func \\w+Tax","context_lines":2}`, Want: "3-const taxRate"},
			{Does: "Locate the lines to read", Args: `{"path":"cart/cart.go","pattern":"sum","count_only":true}`, Want: "found 3 matches at lines 5, 7, 9"},
			{Does: "Search ignored files too, as JSON", Args: `{"pattern":"Total","include_ignored":true,"output_format":"json"}`, Want: `"file":"build/shop.log"`},
		},
	}, searchFiles)
}

const (
	defaultPageSize = 100
	defaultContext  = 3
	// MaxCountedFiles is as far as the files that pass a filter are counted. To
	// test every name in a large tree takes ten times as long as the search.
	MaxCountedFiles = 1000
)

// A searchResult is a finished search, yet to be worded.
type searchResult struct {
	*core.Collector
	params  *SearchParams
	scope   *core.Scope
	reading *core.CompiledQuery // nil in a name search
	// searched counts the files in scope.
	searched int64
	Skipped  core.Skipped
}

func searchFiles(c *tool.Call, p *SearchParams) (tool.Reply, error) {
	p.CountOnly = p.CountOnly || p.OutputFormat == "count"
	result, err := RunSearch(c, p)
	if err != nil {
		return tool.Reply{}, err
	}
	word := searchText
	if p.OutputFormat == "json" {
		word = searchJSON
	}
	reply := tool.Reply{Text: word(c, result)}
	ShowedHits(c, result)
	return reply, nil
}

// ShowedHits records the files whose line numbers are on the page, once that has been worded.
func ShowedHits(c *tool.Call, r *searchResult) {
	var last *core.FoundFile
	for _, it := range r.Items {
		if it.File != last && len(it.File.Rows)+len(it.File.Lines) > 0 {
			c.ShowedLines(it.File.Path)
		}
		last = it.File
	}
}

func RunSearch(c *tool.Call, p *SearchParams) (*searchResult, error) {
	scope, err := c.OpenScope(p.Path, p.Filter)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	from, err := c.ParseCursor(p.Cursor)
	if err != nil {
		return nil, err
	}
	r := &searchResult{params: p, scope: scope, Collector: &core.Collector{
		From: from, Room: c.Budget(), Limit: min(cmp.Or(p.MaxResults, defaultPageSize), c.Settings.MaxSearchResults),
	}}
	q := core.Query{Text: p.Pattern, Literal: p.Literal, IgnoreCase: !p.CaseSensitive, WholeWord: p.WholeWord, Multiline: p.Multiline}
	if p.searchesContent(scope) {
		return r, searchContent(c, r, q)
	}
	return r, searchNames(c, r, q)
}

func (p *SearchParams) searchesContent(scope *core.Scope) bool {
	if p.IncludeContent != nil {
		return *p.IncludeContent
	}
	return !scope.Root.Info.IsDir() || p.CountOnly || p.OutputFormat != "" || p.ContextLines != nil ||
		p.IncludeContext || p.WholeWord || p.Multiline || strings.Contains(p.Pattern, "\n")
}

func searchNames(c *tool.Call, r *searchResult, q core.Query) error {
	r.ByFile, r.Names = true, true
	test, err := core.NewNameTest(q, r.scope)
	if err != nil {
		return err
	}
	if !r.scope.Root.Info.IsDir() && !test.Finds(filepath.Base(r.scope.Root.Path)) {
		return nil
	}
	r.scope.AlsoSkip(func(rel string, isDir bool) bool { return !isDir && !test.Finds(rel) })
	if test.Hints != nil {
		r.scope.PathHints = test.Hints
	}
	_, r.Skipped, err = c.Search(r.scope, scan.Request{}, r.Collector)
	return err
}

func searchContent(c *tool.Call, r *searchResult, q core.Query) (err error) {
	if r.reading, err = q.Compile(); err != nil {
		return err
	}
	if r.reading.Exact != nil {
		r.Exact, r.Regex = r.reading.Exact.Matcher(), r.reading.Regex.Matcher()
	}
	p := r.params
	req := scan.Request{Pattern: r.reading.Pattern, LineNumbers: true, Matches: true, MaxMatches: core.MaxLineMatches}
	switch {
	case p.CountOnly && p.ReturnLines:
		if r.ByFile, r.Listed = true, core.MaxListedLines; !r.scope.Root.Info.IsDir() {
			const bytesPerNumber = len("1000000000, ")
			r.Listed = min(r.Limit, (c.Budget()-2*tool.FooterRoom)/bytesPerNumber)
		}
	case p.CountOnly || p.OutputFormat == "files_with_matches":
		if r.ByFile = true; r.Exact == nil {
			req.Detail = scan.Counts
		}
	case p.ContextLines != nil:
		r.Context = int64(*p.ContextLines)
	case p.IncludeContext:
		r.Context = defaultContext
	}
	req.Before, req.After = int(r.Context), int(r.Context)
	r.scope.CountTo = MaxCountedFiles
	r.searched, r.Skipped, err = c.Search(r.scope, req, r.Collector)
	return err
}
