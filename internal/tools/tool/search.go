package tool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/match/code"
)

// ScopeParams are the parameters that narrow a search or a replacement.
type ScopeParams struct {
	FileTypes      []string `param:"file_types,comma" doc:"Extensions or globs: .go,*.test.ts" help:"Case is ignored, and a leading ! leaves files out"`
	Include        []string `param:"include,comma,rare" help:"Like file_types; a file must pass both. Also spelled glob"`
	IncludePaths   []string `param:"include_paths,comma,rare" help:"Only these directories, files or globs, such as src/**. A name with no slash matches at any depth"`
	ExcludePaths   []string `param:"exclude_paths,comma" alias:"exclude" help:"Directories, files or globs to leave out"`
	IncludeIgnored bool     `param:"include_ignored" help:"Also take what .ignore hides, and untracked files that git ignores"`
}

// Filter returns the parameters as the core takes them.
func (p ScopeParams) Filter() core.Filter {
	return core.Filter{IncludeIgnored: p.IncludeIgnored, Lists: []core.GlobList{
		{Label: "exclude_paths", Items: p.ExcludePaths, Exclude: true},
		{Label: "file_types", Items: p.FileTypes, Types: true},
		{Label: "include", Items: p.Include, Types: true},
		{Label: "include_paths", Items: p.IncludePaths},
	}}
}

// AdviseQuery adds the next step to the error of a query that is no regex.
func AdviseQuery(err error) error {
	if _, ok := errors.AsType[core.RegexError](err); ok {
		return fmt.Errorf("%w\nFor exact text, pass literal:true", err)
	}
	return err
}

// IncompleteNote returns the lines that say what could not be read, if anything.
func IncompleteNote(k core.Skipped) (notes []string) {
	if k.Unreadable > 0 {
		notes = append(notes, fmt.Sprintf("Incomplete: %s could not be read (%s).", phrase.Count(k.Unreadable, "path"), strings.Join(k.Errors, "; ")))
	}
	if k.UnknownLanguage > 0 {
		notes = append(notes, fmt.Sprintf("Passed over %s; a plain search reads any file.", code.UnknownFiles(k.UnknownLanguage)))
	}
	return notes
}

// acrossLines are the ways to write "anything, line breaks too" that hold no line break.
var acrossLines = []string{`[\s\S]`, `[\S\s]`, `[\w\W]`, `[\d\D]`, `(?s`, `\n]`}

// likelyMistakes names what may have kept a search of contents from meaning what its caller did.
func likelyMistakes(r *core.SearchResult) (notes []string) {
	q := r.Query
	if q == nil {
		return nil
	}
	if r.Searched == 0 && len(r.Scope.InForce()) > 0 {
		notes = append(notes, "No file passed the filters, which take extensions or globs such as .py or src/**.")
	}
	holds := func(part string) bool { return strings.Contains(q.Text, part) }
	switch {
	case q.Structural:
		notes = append(notes, "$A is exactly one expression, and $$$A any number of arguments or statements. A method call needs its receiver, as in $X.f($$$A).")
	case q.WhyExact != "":
		notes = append(notes, "The pattern was read as exact text, since "+q.WhyExact+".")
	case q.Literal != nil && *q.Literal:
	case holds(`\|`):
		notes = append(notes, `\| matches a bar; for either of two patterns, write a|b.`)
	case !q.Pattern.Options().Multiline && slices.ContainsFunc(acrossLines, holds):
		notes = append(notes, `Matches were kept within one line; (?:.|\n)*? crosses lines.`)
	case q.Multiline && (holds(".*") || holds(".+")) && !holds("(?s"):
		notes = append(notes, `A dot matches no line break unless the pattern starts with (?s).`)
	}
	return notes
}

// WithList returns the JSON of a struct, with a last member that lists items.
// These are JSON already, each with a comma after it.
func WithList(head any, name, items string) Reply {
	return Reply{Text: strings.TrimSuffix(phrase.JSON(head), "}") + `,"` + name + `":[` + strings.TrimSuffix(items, ",") + "]}"}
}
