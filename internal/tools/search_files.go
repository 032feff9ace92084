package tools

import (
	"cmp"
	"path/filepath"
	"strings"

	"fsu/scan"
)

type searchParams struct {
	Path           string `param:"path" help:"A directory or one file. Default: the first directory"`
	Pattern        string `param:"pattern,required" alias:"query" doc:"Exact text or regex; for names also a glob"`
	IncludeContent *bool  `param:"include_content" doc:"Search contents, not names"`
	Literal        *bool  `param:"literal" help:"true for exact text, false for a regex. Left out, a hit is either"`
	CaseSensitive  bool   `param:"case_sensitive" default:"true"`
	WholeWord      bool   `param:"whole_word" help:"No letter, digit or underscore may touch the match"`
	Multiline      bool   `param:"multiline,rare" help:"Let \\s and [^x] match line breaks. Implied by a line break in the pattern"`
	fileFilter
	ContextLines   *int   `param:"context_lines" min:"0" max:"1000" help:"Lines to show on each side of a hit"`
	IncludeContext bool   `param:"include_context,rare" help:"The same as context_lines:3"`
	CountOnly      bool   `param:"count_only" doc:"Only counts and line numbers, by file"`
	ReturnLines    bool   `param:"return_lines,rare" default:"true" help:"false drops the line numbers from count_only"`
	OutputFormat   string `param:"output_format" alias:"output" enum:"text,json,files_with_matches,content,count"`
	MaxResults     int    `param:"max_results" min:"1" help:"Lines, or files, on a page. Default 100"`
	Cursor         string `param:"cursor" help:"Where to go on, as the last reply gave it"`
}

func searchFilesTool() *Tool {
	return define(Tool{
		Name:    "search_files",
		Summary: "Find files by name or, with include_content:true, lines by content. Skips gitignored and binary files. Paged, with true totals.",
		Effect:  Reads,
		Help: `
Contents are also searched when path is a file, or with count_only, output_format, context_lines, whole_word or multiline, unless include_content is false.

- Hidden files are searched. .git, .svn and the like, linked worktrees, symlinks, binary files and ignored files are not, but whatever is given as path always is. No file is too large.
- Without literal, code can be pasted as it is: a[i] finds both that text and what the regex matches, and foo( or a || b are exact text. Regexes have ripgrep's syntax, with no look-around or back-references.
- A pattern with a line break matches across lines, in LF and CRLF files alike.
- A name search tests the base name, or the path if the pattern holds a slash.
- Hits come in path order as number:text under each file's path, and context as number-text. A long line shows a window round its first match.
- JSON has total_matches (lines; files in a name search), total_occurrences, total_files, returned_matches, truncated, next_cursor, skipped and matches, each with file, line, match_start, match_end (byte offsets in line_content), line_content and context (the lines before and after, from line context_start on). A window adds line_offset and line_length. With count_only, files (file, count, lines) replaces matches.`,
		Examples: []Example{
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
	// maxCountedFiles is as far as the files that pass a filter are counted. To
	// test every name in a large tree takes ten times as long as the search.
	maxCountedFiles = 1000
)

// A searchResult is a finished search, yet to be worded.
type searchResult struct {
	*collector
	params  *searchParams
	scope   *scope
	reading *reading // nil in a name search
	// searched counts the files in scope.
	searched int64
	skipped  skipped
}

func searchFiles(c *call, p *searchParams) (Reply, error) {
	p.CountOnly = p.CountOnly || p.OutputFormat == "count"
	result, err := c.runSearch(p)
	if err != nil {
		return Reply{}, err
	}
	word := c.searchText
	if p.OutputFormat == "json" {
		word = c.searchJSON
	}
	reply := Reply{Text: word(result)}
	c.showedHits(result)
	return reply, nil
}

// showedHits records the files whose line numbers are on the page, once that has been worded.
func (c *call) showedHits(r *searchResult) {
	var last *foundFile
	for _, it := range r.items {
		if it.file != last && len(it.file.rows)+len(it.file.lines) > 0 {
			c.showedLines(it.file.path)
		}
		last = it.file
	}
}

func (c *call) runSearch(p *searchParams) (*searchResult, error) {
	scope, err := c.openScope(p.Path, p.fileFilter)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	from, err := c.parseCursor(p.Cursor)
	if err != nil {
		return nil, err
	}
	r := &searchResult{params: p, scope: scope, collector: &collector{
		from: from, room: c.budget(), limit: min(cmp.Or(p.MaxResults, defaultPageSize), c.settings.MaxSearchResults),
	}}
	q := query{text: p.Pattern, literal: p.Literal, ignoreCase: !p.CaseSensitive, wholeWord: p.WholeWord, multiline: p.Multiline}
	if p.searchesContent(scope) {
		return r, c.searchContent(r, q)
	}
	return r, c.searchNames(r, q)
}

func (p *searchParams) searchesContent(scope *scope) bool {
	if p.IncludeContent != nil {
		return *p.IncludeContent
	}
	return !scope.root.Info.IsDir() || p.CountOnly || p.OutputFormat != "" || p.ContextLines != nil ||
		p.IncludeContext || p.WholeWord || p.Multiline || strings.Contains(p.Pattern, "\n")
}

func (c *call) searchNames(r *searchResult, q query) error {
	r.byFile, r.names = true, true
	test, err := newNameTest(q, r.scope)
	if err != nil {
		return err
	}
	if !r.scope.root.Info.IsDir() && !test.finds(filepath.Base(r.scope.root.Path)) {
		return nil
	}
	r.scope.alsoSkip(func(rel string, isDir bool) bool { return !isDir && !test.finds(rel) })
	if test.hints != nil {
		r.scope.PathHints = test.hints
	}
	_, r.skipped, err = c.search(r.scope, scan.Request{}, r.collector)
	return err
}

func (c *call) searchContent(r *searchResult, q query) (err error) {
	if r.reading, err = q.compile(); err != nil {
		return err
	}
	if r.reading.exact != nil {
		r.exact, r.regex = r.reading.exact.Matcher(), r.reading.regex.Matcher()
	}
	p := r.params
	req := scan.Request{Pattern: r.reading.pattern, LineNumbers: true, Matches: true, MaxMatches: maxLineMatches}
	switch {
	case p.CountOnly && p.ReturnLines:
		if r.byFile, r.listed = true, maxListedLines; !r.scope.root.Info.IsDir() {
			const bytesPerNumber = len("1000000000, ")
			r.listed = min(r.limit, (c.budget()-2*footerRoom)/bytesPerNumber)
		}
	case p.CountOnly || p.OutputFormat == "files_with_matches":
		if r.byFile = true; r.exact == nil {
			req.Detail = scan.Counts
		}
	case p.ContextLines != nil:
		r.context = int64(*p.ContextLines)
	case p.IncludeContext:
		r.context = defaultContext
	}
	req.Before, req.After = int(r.context), int(r.context)
	r.scope.CountTo = maxCountedFiles
	r.searched, r.skipped, err = c.search(r.scope, req, r.collector)
	return err
}
