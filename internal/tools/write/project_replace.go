package write

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
	"fsu/match"
	"fsu/match/code"
	"fsu/replace"
)

type projectReplaceParams struct {
	Path          string  `param:"path" help:"A directory or one file. Default: the first directory"`
	Find          string  `param:"find,required" alias:"pattern,old_text"`
	Replace       *string `param:"replace,required" alias:"replacement,new_text" help:"Empty text deletes"`
	Literal       bool    `param:"literal" default:"true" doc:"false: regex, with $1" help:"${name} is a group too, and $$ is a dollar sign"`
	Regex         bool    `param:"regex,rare" help:"true is the same as literal:false"`
	CaseSensitive bool    `param:"case_sensitive" default:"true"`
	WholeWord     bool    `param:"whole_word" help:"A match may not start or end inside a word"`
	PreserveCase  bool    `param:"preserve_case" doc:"fooBar, FooBar, FOO_BAR, foo_bar keep their form" help:"So does foo-bar. It finds them all, whatever case_sensitive says"`
	Multiline     bool    `param:"multiline" help:"Let \\s and [^x] match line breaks. Implied by a line break in find"`
	In            string  `param:"in" enum:"code,comments,strings" help:"Replace only the matches there, so that a rename can spare prose"`
	Structural    bool    `param:"structural" doc:"Code with holes: f($A, $$$B)" help:"As in search_files. replace may use the holes, and gets parentheses where an operator would regroup one"`
	tool.ScopeParams
	Preview       bool   `param:"preview" help:"Show the totals, the files, a diff and a plan_hash, and write nothing"`
	PlanHash      string `param:"plan_hash" doc:"From a preview: apply exactly that"`
	ExpectedCount int64  `param:"expected_count" min:"1" help:"Refuse unless there are exactly so many replacements"`
	MaxFiles      int64  `param:"max_files,rare" min:"1" help:"Refuse if more files would change. There is no limit otherwise"`
	Encoding      string `param:"encoding" help:"The charset of the files that have no byte order mark, if it is not UTF-8"`
	Parallel      bool   `param:"parallel,rare" default:"true" help:"false searches on one thread"`
}

// ProjectReplaceTool defines project_replace.
func ProjectReplaceTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "project_replace",
		Summary: "Replace text in every file of a tree: all or none, undone in one step. Literal by default. Skips ignored and binary files.",
		Help: `The scope is that of search_files, less version control stores, PDFs and files with git's binary attribute. A PDF or such a file is changed if it is the path. Line endings, encodings and all other bytes are kept, and a line break in find matches LF and CRLF alike.

If any file in scope cannot be read, or one that matches cannot be changed, the call names it and changes nothing: leave it out with exclude_paths. A match that already reads as its replacement is not counted. A preview shows the first changed lines of up to 20 files; with one file as path, it shows as much of its diff as fits.

Risk is MEDIUM from 30 files or 100 replacements, HIGH from 50 or 500, and CRITICAL from 80 or 1000. It warns and never blocks. The reply also names the files that the change breaks, as edit_file does. In a large change it checks those that fit a bound, and says how many it left.`,
		Examples: []tool.Example{
			{Does: "Preview a rename", Args: `{"path":".","find":"Total","replace":"Sum","whole_word":true,"preview":true}`, Want: "3 replacements in 2 files"},
			{Does: "Rename in every case form", Args: `{"find":"user_name","replace":"login_id","preserve_case":true,"file_types":".js"}`, Want: "web/app.js: 2"},
			{Does: "Rewrite code by its shape", Args: `{"find":"$A += $B[$I]","replace":"$A = add($A, $B[$I])","structural":true}`, Want: "sum = add(sum, prices[i])"},
			{Does: "Use groups", Args: `{"path":"cart","find":"(\\w+) \\+= (.+)","replace":"$1 = $1 + $2","literal":false,"expected_count":1}`, Want: "1 replacement in 1 file"},
		},
	}, projectReplace)
}

func projectReplace(c *tool.ChangeCall, p *projectReplaceParams) (tool.Reply, error) {
	p.Literal = p.Literal && !p.Regex && !p.Structural
	req, err := p.request()
	if err != nil {
		return tool.Reply{}, err
	}
	scope, err := c.OpenScope(p.Path, p.Filter())
	if err != nil {
		return tool.Reply{}, err
	}
	defer scope.Close()
	req.Search = c.SearchToChange(scope)
	if !p.Parallel {
		req.Search.Workers = 1
	}
	report := newReplaceReport(c, p, scope)
	req.Visit = report.add
	result, done, err := c.Writer.Replace(core.ReplaceRequest{
		Request: req, Operation: "project_replace", Preview: p.Preview,
		Restart: func() { *report = *newReplaceReport(c, p, scope) },
		Staged:  func() { report.checks.start() },
	})
	if err != nil {
		return tool.Reply{}, adviseReplace(c, err)
	}
	text := report.text(result, done.ID)
	if result.Files+result.Unchanged == 0 && req.Rule.ConfinedToLines() {
		text += "\n" + confinedToLines
	}
	return tool.Reply{Text: text}, nil
}

func (p *projectReplaceParams) request() (req replace.Request, err error) {
	req.MaxFiles = p.MaxFiles
	if p.ExpectedCount > 0 {
		req.Count = &p.ExpectedCount
	}
	if p.PlanHash != "" {
		if req.Plan, err = edit.ParseHash(strings.TrimSpace(p.PlanHash)); err != nil {
			return req, fmt.Errorf("plan_hash: %w. Use the one that a preview gave", err)
		}
	}
	if req.Charset, err = charset.Lookup(p.Encoding); err != nil {
		return req, err
	}
	req.Rule, err = p.rule()
	return req, err
}

func (p *projectReplaceParams) rule() (*replace.Rule, error) {
	opts := replace.Options{Literal: p.Literal, WordEnds: p.WholeWord, Multiline: p.Multiline, PreserveCase: p.PreserveCase}
	if !p.CaseSensitive {
		opts.Case = match.CaseInsensitive
	}
	var err error
	opts.Filter, err = core.Structure{In: p.In, Structural: p.Structural}.CodeFilter(p.Find, !p.CaseSensitive)
	if err != nil {
		return nil, err
	}
	rule, err := replace.Compile([]string{p.Find}, *p.Replace, opts)
	if err != nil && !p.Literal && !p.Structural {
		return nil, fmt.Errorf("%w\nFor exact text, leave out literal:false", err)
	}
	return rule, err
}

// adviseReplace words the failure of a replace, with what to do next.
func adviseReplace(c *tool.ChangeCall, err error) error {
	if incomplete, ok := errors.AsType[*replace.IncompleteError](err); ok {
		next := "Mend that, or narrow path, or pass exclude_paths"
		if errors.Is(err, code.ErrUnknownLanguage) {
			next = "Leave out in and structural to change it as text"
		}
		if errors.Is(err, edit.ErrMixesEncodings) || errors.Is(err, edit.ErrSplitsCharacter) {
			next += `. Such files can be changed in a call of their own that names their charset, as in encoding:"latin1"`
		}
		for i, problem := range incomplete.Problems {
			if failure, ok := problem.(*fs.PathError); ok { //nolint:errorlint // A wrapper has worded it already.
				incomplete.Problems[i] = c.WS.Explain(failure.Path, failure.Err)
			}
		}
		return fmt.Errorf("%w\n%s", err, next)
	}
	if unmet, ok := errors.AsType[*replace.ExpectError](err); ok {
		if !unmet.Unmet.Plan.IsZero() && unmet.Result.Files == 0 {
			return errors.New("plan_hash: nothing matches now, so the change that was previewed may have been made already")
		}
		key := "plan_hash"
		if unmet.Unmet.Count != nil {
			key = "expected_count"
		} else if unmet.Unmet.MaxFiles > 0 {
			key = "max_files"
		}
		return fmt.Errorf("%s: %w. Call again with preview:true and no %s to see the change", key, err, key)
	}
	if errors.Is(err, journal.ErrChanged) {
		return fmt.Errorf("%w. Something else changed it during the call: call again", err)
	}
	if errors.Is(err, journal.ErrOpenForWriting) {
		return fmt.Errorf("%w. Stop that program, or pass exclude_paths", err)
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w. Make it writable, or pass exclude_paths", err)
	}
	return err
}
