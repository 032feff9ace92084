// Package search holds the tool search_files.
package search

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
)

type searchParams struct {
	Path           string `param:"path" help:"A directory or one file. Default: the first directory"`
	Pattern        string `param:"pattern,required" alias:"query" doc:"Exact text or regex; for names also a glob"`
	IncludeContent *bool  `param:"include_content" doc:"Search contents, not names"`
	Literal        *bool  `param:"literal" help:"true for exact text, false for a regex. Left out, a hit is either"`
	CaseSensitive  bool   `param:"case_sensitive" default:"true"`
	WholeWord      bool   `param:"whole_word" help:"A match may not start or end inside a word"`
	Multiline      bool   `param:"multiline" help:"Let \\s and [^x] match line breaks. Implied by a line break in the pattern"`
	In             string `param:"in" enum:"definitions,code,comments,strings" help:"Keep only the matches there. For definitions, those in a definition's name"`
	Structural     bool   `param:"structural" doc:"Code with holes: f($A, $$$B)" help:"$A is one expression, and $$$B any number of arguments or statements"`
	Encoding       string `param:"encoding" help:"The charset, such as latin1, of the files that are not UTF-8 and have no byte order mark. Every file is then read, without the index"`
	tool.ScopeParams
	ContextLines   *int   `param:"context_lines" min:"0" max:"1000" help:"Lines to show on each side of a hit"`
	IncludeContext bool   `param:"include_context,rare" help:"The same as context_lines:3"`
	CountOnly      bool   `param:"count_only" doc:"Only counts and line numbers, by file"`
	ReturnLines    bool   `param:"return_lines,rare" default:"true" help:"false drops the line numbers from count_only"`
	Definitions    bool   `param:"definitions,rare" default:"true" help:"false leaves out the opening definitions and the labels"`
	OutputFormat   string `param:"output_format" alias:"output" enum:"text,json,files_with_matches,content,count"`
	MaxResults     int    `param:"max_results" min:"1" help:"Lines, or files, on a page. Default 100"`
	Cursor         string `param:"cursor" help:"Where to go on, as the last reply gave it. Pages reach the first 10,000 results"`
	grepParams
}

// FilesTool returns search_files.
func FilesTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "search_files",
		Summary: "Find files by name or, with include_content:true, lines by content. Skips ignored and binary files. Paged, with true totals.",
		Effect:  tool.Reads,
		Help: `
Contents are also searched when path is a file, or with count_only, output_format, context_lines, before, after, type, glob, whole_word, multiline, in, structural or encoding, unless include_content is false.

- Hidden files are searched, and so is whatever git tracks, unless .ignore hides it. .git, .svn and the like, linked worktrees, symlinks, binary files and other ignored files are not, but whatever is given as path always is. A reply with no hit names what could have hidden one. No file is too large.
- Without literal, code can be pasted as it is: a[i] finds both that text and what the regex matches, and foo( or a || b are exact text. Regexes have ripgrep's syntax, with no look-around or back-references.
- A pattern with a line break matches across lines, in LF and CRLF files alike.
- in and structural read C, C++, C#, Go, Java, JavaScript, Python, Rust and TypeScript, and count the other files that may match. In a structural pattern, spacing, line breaks, comments and a trailing comma do not matter, and a hole used twice must match the same tokens.
- A name search tests the base name, or the path if the pattern holds a slash.
- Hits come in path order as number:text under each file's path, and context as number-text. A long line shows a window round its first match.
- In source code, a search for a plain name opens with its likeliest five definitions, and a line such as [in Cart.Total, 4-10] names the definition that holds the hits below it. read_file with symbol shows either.
- JSON has total_matches (lines; files in a name search), total_occurrences, total_files, returned_matches, truncated, next_cursor, skipped and matches, each with file, line, match_start, match_end (byte offsets in line_content), line_content and context (the lines before and after, from line context_start on). A window adds line_offset and line_length, and a hit in a definition adds enclosing. A plain name adds total_definitions and definitions (file, line, end_line, kind, name, signature). With count_only, files (file, count, lines) replaces matches.`,
		Examples: []tool.Example{
			{Does: "Find files by name", Args: `{"pattern":"*.go"}`, Want: "cart/tax.go"},
			{Does: "Find code", Args: `{"pattern":"prices[i]","include_content":true,"file_types":".go"}`, Want: "7:\t\tsum += prices[i]"},
			{Does: "Find a definition with its surroundings", Args: `{"path":"cart","pattern":"func \\w+Tax","context_lines":2}`, Want: "3-const taxRate"},
			{Does: "Find code by its shape", Args: `{"pattern":"$A += $B[$I]","structural":true}`, Want: "7:\t\tsum += prices[i]"},
			{Does: "Locate the lines to read", Args: `{"path":"cart/cart.go","pattern":"sum","count_only":true}`, Want: "found 3 matches at lines 5, 7, 9"},
			{Does: "Search ignored files too, as JSON", Args: `{"pattern":"Total","include_ignored":true,"output_format":"json"}`, Want: `"file":"build/shop.log"`},
		},
	}, searchFiles)
}

const (
	defaultPageSize = 100
	defaultContext  = 3
)

const narrowAdvice = "For the rest, narrow path, file_types or pattern."

func searchFiles(c *tool.Call, p *searchParams) (tool.Reply, error) {
	p.CountOnly = p.CountOnly || p.OutputFormat == "count"
	from, err := parseCursor(c, p.Cursor)
	if err != nil {
		return tool.Reply{}, err
	}
	encoding, err := charset.Lookup(p.Encoding)
	if err != nil {
		return tool.Reply{}, err
	}
	types, err := p.typeGlobs()
	if err != nil {
		return tool.Reply{}, err
	}
	filter := p.Filter()
	filter.Lists = append(filter.Lists, types)
	r, err := c.Search(core.SearchRequest{
		Path: p.Path, Filter: filter, Subject: p.subject(), Detail: p.detail(), Describe: p.Definitions,
		Before: p.context(p.Before), After: p.context(p.After), MaxPerFile: p.MaxPerFile, Offset: p.Offset, Charset: encoding,
		Query: core.Query{
			Text: p.Pattern, Literal: p.Literal, IgnoreCase: !p.CaseSensitive, WholeWord: p.WholeWord, Multiline: p.Multiline,
			In: p.In, Structural: p.Structural,
		},
		From: from, Limit: min(cmp.Or(p.MaxResults, defaultPageSize), c.Settings.MaxSearchResults), Room: c.Budget(),
	})
	if errors.Is(err, core.ErrPastLastPage) {
		return tool.Reply{}, fmt.Errorf("%w. %s", err, narrowAdvice)
	}
	if err != nil {
		return tool.Reply{}, tool.AdviseQuery(err)
	}
	if p.OutputFormat == "json" {
		return reply{c, p, r}.json(), nil
	}
	return tool.Reply{Text: reply{c, p, r}.text()}, nil
}

func (p *searchParams) subject() core.Subject {
	switch {
	case p.IncludeContent != nil && !*p.IncludeContent:
		return core.Names
	case p.IncludeContent != nil || p.CountOnly || p.OutputFormat != "" || p.ContextLines != nil ||
		p.IncludeContext || p.needContents() || p.WholeWord || p.Multiline || p.Encoding != "" || p.In != "" || p.Structural ||
		strings.Contains(p.Pattern, "\n"):
		return core.Contents
	}
	return core.NamesUnlessFile
}

func (p *searchParams) detail() core.Detail {
	switch {
	case p.CountOnly && p.ReturnLines:
		return core.EachFileWithLines
	case p.CountOnly || p.OutputFormat == "files_with_matches":
		return core.EachFile
	}
	return core.EachLine
}

// context returns the lines to show on one side of a hit, given that side's own parameter.
func (p *searchParams) context(side *int) int64 {
	switch {
	case side != nil:
		return int64(*side)
	case p.ContextLines != nil:
		return int64(*p.ContextLines)
	case p.IncludeContext:
		return defaultContext
	}
	return 0
}

// A reply is a finished search, yet to be worded.
type reply struct {
	call   *tool.Call
	params *searchParams
	*core.SearchResult
}

// cursor spells p for the caller.
func (r reply) cursor(p core.Position) string {
	return r.call.WS.Display(p.Path) + ":" + strconv.FormatInt(p.Line, 10)
}

func parseCursor(c *tool.Call, cursor string) (core.Position, error) {
	if cursor == "" {
		return core.Position{}, nil
	}
	file, number, _ := strings.CutLast(cursor, ":")
	line, err := strconv.ParseInt(number, 10, 64)
	if file == "" || err != nil {
		return core.Position{}, fmt.Errorf("cursor %.100q is not a path and a line; pass back the one from the last reply, or leave it out", cursor)
	}
	path, err := c.WS.Absolute(file)
	return core.Position{Path: path, Line: line}, err
}

// room is what the budget leaves for items, beside a footer and the longest cursor that could follow them.
func (r reply) room() int {
	longest := *cmp.Or(r.Next, new(core.Position))
	for _, it := range r.Items {
		if len(it.File.Path) > len(longest.Path) {
			longest = it.Position()
		}
	}
	return r.call.Budget() - tool.FooterRoom - phrase.JSONLength(r.cursor(longest))
}
