package core

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"

	"fsu/match/code"
	"fsu/scan"
)

// A Subject is what a search looks at.
type Subject int

const (
	// Contents searches the text of files.
	Contents Subject = iota
	// Names searches their names, and opens none.
	Names
	// NamesUnlessFile is Contents if the search's path is a file, and otherwise Names.
	NamesUnlessFile
)

// A Detail is what a search of contents keeps for its page.
type Detail int

const (
	// EachLine makes an item of each matching line.
	EachLine Detail = iota
	// EachFile makes an item of each file, with its count of matches.
	EachFile
	// EachFileWithLines adds the numbers of the first matching lines to that.
	EachFileWithLines
)

// A SearchRequest asks for one page of a search's results.
type SearchRequest struct {
	// Path is the caller's name for a directory or a file. Empty means the first directory.
	Path    string
	Filter  Filter
	Query   Query
	Subject Subject
	Detail  Detail
	// Charset, if set, is the encoding of the files that have no byte order mark
	// and are not plainly UTF-8.
	Charset encoding.Encoding
	// Before and After are how many lines EachLine keeps around a hit.
	Before, After int64
	// Describe makes EachLine find the definitions of a plain name, and those that hold the hits.
	Describe bool
	// MaxPerFile, if positive, ends each file after so many matching lines.
	MaxPerFile int64
	// From is the Next of the page before, if there was one.
	From Position
	// Offset, if positive, is the least number of items that lie before the page.
	Offset int64
	// Limit and Room are the most items, and bytes of text, that the page can use.
	Limit, Room int
}

// A Position is where a page of results starts: a real path, and a line of it.
type Position struct {
	Path string
	Line int64
}

// A SearchResult is one page of a search's results, and the totals of them all.
type SearchResult struct {
	// Scope has been closed.
	Scope *Scope
	// Query is nil in a search of names.
	Query *CompiledQuery
	// ByFile says that each item is a file, and not a line.
	ByFile        bool
	Before, After int64

	// Definitions has the likeliest few of TotalDefinitions, on the first page.
	Definitions      []scan.Definition
	TotalDefinitions int

	Items []Item
	// Earlier counts the items before the page, and Next is the first one after it.
	Earlier int64
	Next    *Position

	Files, Lines, Occurrences int64
	// These count the matches of each reading alone, if the query has two.
	ExactOccurrences, RegexOccurrences int64
	// Searched counts the files in scope. Under a filter it may stop short, though
	// not before MaxCountedFiles.
	Searched int64
	Skipped  Skipped
	// Unsearched is set only if nothing was found.
	Unsearched Unsearched
}

// MaxPagedItems is how far into a search's results a page may start. Each page
// searches the whole scope again, so that it and its totals are true. Without a
// limit, paging to the end would take time quadratic in the number of hits.
const MaxPagedItems = 10_000

// ErrPastLastPage refuses a page that starts after MaxPagedItems.
var ErrPastLastPage = fmt.Errorf("pages reach only the first %d results of a search", MaxPagedItems)

const (
	// MaxCountedFiles is as far as the files that pass a filter are counted. To
	// test every name in a large tree takes ten times as long as the search.
	MaxCountedFiles = 1000
	// PageLines is the most lines on a page. It leaves room for a footer below the
	// 2,000 at which opencode cuts a reply.
	PageLines = 1980
	// maxListedLines is how many line numbers are kept for each file of a directory.
	maxListedLines = 25
	// maxLineMatches is how many of a line's matches the scanner hands over. A
	// generated line can hold millions, and a row needs only the first.
	maxLineMatches = 256
)

// Search runs req. The memory that it takes is bounded by the page.
func (c *Reader) Search(req SearchRequest) (*SearchResult, error) {
	scope, err := c.OpenScope(req.Path, req.Filter)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	k := &collector{Scope: scope, reader: c, from: req.From, offset: req.Offset, limit: req.Limit, room: req.Room}
	if req.Subject == Names || req.Subject == NamesUnlessFile && scope.Root.Info.IsDir() {
		if req.Query.Structure != (Structure{}) {
			return nil, errors.New("in and structural search contents, not names")
		}
		return &k.SearchResult, k.searchNames(req.Query)
	}
	return &k.SearchResult, k.searchContents(req)
}

func (k *collector) searchNames(q Query) error {
	k.ByFile = true
	test, err := newNameTest(k.reader.WS, q, k.Scope)
	if err != nil {
		return err
	}
	if root := k.Scope.Root; !root.Info.IsDir() && !test.finds(filepath.Base(root.Path)) {
		return nil
	}
	k.Scope.AlsoSkip(func(rel string, isDir bool) bool { return !isDir && !test.finds(rel) })
	if test.hints != nil {
		k.Scope.PathHints = test.hints
	}
	return k.run(scan.Request{})
}

func (k *collector) searchContents(req SearchRequest) (err error) {
	k.Query, err = req.Query.Compile()
	if err != nil {
		return err
	}
	if k.Query.exact != nil {
		k.exact, k.regex = k.Query.exact.Matcher(), k.Query.regex.Matcher()
	}
	search := scan.Request{Pattern: k.Query.Pattern, LineNumbers: true, Matches: true, MaxMatches: maxLineMatches, MaxCount: req.MaxPerFile}
	search.Charset, search.KeepUTF8, search.Filter = req.Charset, true, k.Query.Filter
	if root := k.Scope.Root; search.Filter.IsSet() && !root.Info.IsDir() && search.Filter.LanguageOf(root.Path, true) == nil {
		return k.reader.WS.Explain(root.Path, code.ErrUnknownLanguage)
	}
	k.ByFile = req.Detail != EachLine
	switch {
	case req.Detail == EachLine:
		k.Before, k.After = req.Before, req.After
		search.Before, search.After = int(req.Before), int(req.After)
	case req.Detail == EachFileWithLines && k.Scope.Root.Info.IsDir():
		k.listedLines = maxListedLines
	case req.Detail == EachFileWithLines:
		const bytesPerNumber = len("1000000000, ")
		k.listedLines = min(req.Limit, req.Room/2/bytesPerNumber)
	case k.exact == nil:
		search.Detail = scan.Counts
	}
	k.Scope.CountTo = MaxCountedFiles
	if !req.Describe || k.ByFile {
		return k.run(search)
	}
	search.Define = req.definedName(search.Filter)
	// The search decides file by file whether a charset applies, and labels would have to guess.
	if err := k.run(search); err != nil || req.Charset != nil {
		return err
	}
	return k.label()
}

func (k *collector) run(search scan.Request) error {
	search.Scope, search.Workers = k.Scope.Scope, k.reader.core.config.ParallelOps
	search.Binary, search.NamedBinary = scan.BinarySkip, scan.BinaryAsText
	summary, err := k.reader.core.Indexes.Search(k.reader.Ctx, search, k)
	k.Searched, k.Skipped = summary.Files, k.skipped
	k.Skipped.UnknownLanguage = summary.UnknownLanguage
	if err != nil || k.Files > 0 {
		return err
	}
	k.Unsearched.Add(k.reader.WS, k.Scope, summary)
	if !k.OfNames() && search.Charset == nil {
		k.Unsearched.CheckEndings(k.reader, k.Scope, k.Query)
		k.Unsearched.CheckCharset(k.reader, k.Scope, summary, k.Query.Text)
	}
	return nil
}

// OfNames reports whether it was names that were searched.
func (r *SearchResult) OfNames() bool { return r.Query == nil }

// Total counts the items on all pages.
func (r *SearchResult) Total() int64 {
	if r.ByFile {
		return r.Files
	}
	return r.Lines
}

// ShowPage returns the text of as many of r's items as fit in room, ends r's page
// there, and records the files whose line numbers it gives. So that paging always
// moves on, the first item always goes in: if need be alone, and with less context.
func (c *Reader) ShowPage(r *SearchResult, room int, format func(i int, context int64) string) string {
	var page strings.Builder
	lines := 0
	fits := func(text string) bool {
		return page.Len()+len(text) <= room && lines+strings.Count(text, "\n") <= PageLines
	}
	wanted := max(r.Before, r.After)
	context := wanted
	for i, it := range r.Items {
		text := format(i, context)
		if i > 0 && (context < wanted || !fits(text)) {
			r.Items, r.Next = r.Items[:i], new(it.Position())
			break
		}
		for !fits(text) && context > 0 {
			context /= 2
			text = format(i, context)
		}
		page.WriteString(text)
		lines += strings.Count(text, "\n")
		if (i == 0 || it.File != r.Items[i-1].File) && len(it.File.rows)+len(it.File.Lines) > 0 {
			c.ShowedLines(it.File.Path)
		}
	}
	return page.String()
}
