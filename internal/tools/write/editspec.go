package write

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
)

// An EditSpec is one edit as a caller spells it: the arguments of edit_file, or
// an item of multi_edit.
type EditSpec struct {
	OldText            string  `param:"old_text" alias:"old_str,old_string,find,search" help:"The text to find, without line numbers"`
	NewText            *string `param:"new_text" alias:"new_str,new_string,replace" help:"Empty text deletes"`
	Symbol             string  `param:"symbol" doc:"Definition (f, T.m) to replace, add next to, or confine old_text to" help:"f@12 is the f that holds line 12"`
	Mode               string  `param:"mode" enum:"replace,search_replace,regex,delete_range,replace_range,insert" help:"Left out, it is replace, or insert with anchor, or replace_range with start_line"`
	ReplaceAll         bool    `param:"replace_all" help:"Change every match"`
	Occurrence         int     `param:"occurrence" help:"Change only the nth match; -1 is the last"`
	ExpectedCount      int     `param:"expected_count" min:"1" help:"Change every match, provided that there are exactly so many"`
	WholeWord          bool    `param:"whole_word,rare" help:"Skip matches inside a longer word"`
	CaseSensitive      *bool   `param:"case_sensitive,rare" help:"True unless given"`
	TolerantWhitespace bool    `param:"tolerant_whitespace" help:"Overlook indentation, trailing blanks and the length of a run of blanks. New text takes the file's indentation"`
	Pattern            string  `param:"pattern" doc:"search_replace: literal; regex: as in rg" help:"old_text may stand in for it"`
	Replacement        *string `param:"replacement" help:"In regex mode $1 and ${name} are groups (\\1 is not) and $$ is a dollar sign. new_text may stand in for it"`
	Multiline          bool    `param:"multiline" help:"regex: let \\s and [^x] match line breaks. Implied by a line break, \\A or \\z in the pattern"`
	StartLine          int     `param:"start_line" min:"1" help:"The first line of a range, from 1"`
	EndLine            int     `param:"end_line" min:"1" help:"The last line of a range"`
	Anchor             string  `param:"anchor" doc:"insert: text on the line to add next to"`
	Position           string  `param:"position" enum:"after,before" help:"Where to insert. Left out, it is after the anchor"`

	Patterns []RegexSpec `param:"patterns_json,json,rare" alias:"patterns" help:"regex: several patterns, applied in order. It is an error only if none matches"`
}

// A RegexSpec is one of several patterns.
type RegexSpec struct {
	Pattern     string  `param:"pattern,required"`
	Replacement *string `param:"replacement,required"`
	Limit       int     `param:"limit" help:"The most matches to change; 0 or -1 means all"`
	Multiline   bool    `param:"multiline"`
}

// Steps checks s and returns the edits that it stands for.
func (s *EditSpec) Steps() ([]core.EditStep, error) {
	if s.Symbol == "" {
		return s.textSteps()
	}
	sought := cmp.Or(s.Anchor, s.Pattern, s.OldText) != "" || len(s.Patterns) > 0
	switch {
	case s.StartLine > 0 || s.EndLine > 0 || s.Mode == "delete_range" || s.Mode == "replace_range":
		return nil, errors.New(`symbol goes by name, so it takes no range of lines. To delete the definition, pass only symbol and new_text:""`)
	case s.Position != "" && s.Mode == "" && s.Anchor == "" && sought:
		return nil, errors.New("with position, this could mean two changes. To replace old_text, leave out position; to add lines next to it, give it as anchor")
	case !sought && s.Mode != "regex" && s.Mode != "search_replace":
		whole, err := s.definition()
		return []core.EditStep{{Edit: whole}}, err
	}
	steps, err := s.textSteps()
	for i := range steps {
		steps[i].Edit = edit.WithScope(steps[i].Edit, edit.Scope{Symbol: s.Symbol})
	}
	return steps, err
}

// definition returns the edit of the whole definition that Symbol names.
func (s *EditSpec) definition() (edit.Definition, error) {
	whole := edit.Definition{Scope: edit.Scope{Symbol: s.Symbol}}
	for _, now := range []*string{s.NewText, s.Replacement} {
		if now != nil && *now != "" {
			whole.New = *now
		}
	}
	if s.Position == "before" {
		whole.Place = edit.Before
	} else if s.Position == "after" || s.Mode == "insert" {
		whole.Place = edit.After
	}
	switch {
	case s.Position != "" && s.Mode == "replace":
		return whole, errors.New(`with position, this could mean two changes. To replace the definition, leave out position; to add text next to it, pass mode:"insert"`)
	case s.ReplaceAll || s.Occurrence > 1 || s.Occurrence < 0 || s.ExpectedCount > 1:
		return whole, errors.New("old_text is missing, and replace_all, occurrence and expected_count count its matches. To change the whole definition, leave them out")
	case whole.Place != edit.Instead && strings.TrimSpace(whole.New) == "":
		return whole, errors.New("there is no new_text to insert. To delete the definition, leave out position and mode")
	case whole.New == "" && s.NewText == nil, whole.New != "" && strings.TrimSpace(whole.New) == "":
		return whole, errors.New(`new_text is missing or only blanks. To delete the definition, pass new_text:""`)
	}
	return whole, nil
}

// textSteps returns the edits that find their place by text or by line numbers.
func (s *EditSpec) textSteps() ([]core.EditStep, error) {
	mode, err := s.mode()
	if err != nil {
		return nil, err
	}
	if len(s.Patterns) > 0 {
		return s.regexSteps(), nil
	}
	now := s.Replacement
	if now == nil || *now == "" && s.NewText != nil {
		now = s.NewText
	}
	switch {
	case mode == "delete_range" && now != nil && *now != "":
		return nil, errors.New(`delete_range takes no new_text. To put text in place of the lines, use mode:"replace_range"`)
	case mode == "delete_range":
		now = new("")
	case now == nil:
		return nil, errors.New(`new_text is missing. To delete the text, pass new_text:""`)
	}
	return []core.EditStep{{Edit: s.edit(mode, *now)}}, nil
}

// mode returns the mode, and refuses arguments that it would have to ignore.
func (s *EditSpec) mode() (string, error) {
	mode, ranged, sought := s.Mode, s.StartLine > 0 || s.EndLine > 0, cmp.Or(s.Anchor, s.Pattern, s.OldText) != ""
	switch {
	case mode != "":
	case len(s.Patterns) > 0:
		mode = "regex"
	case s.Anchor != "":
		mode = "insert"
	case ranged && !sought:
		mode = "replace_range"
	case s.Pattern != "":
		return "", errors.New(`pattern needs mode:"search_replace" for literal text, or mode:"regex"`)
	default:
		mode = "replace"
	}
	byLines := mode == "delete_range" || mode == "replace_range"
	switch {
	case len(s.Patterns) > 0 && mode != "regex":
		return "", errors.New(`patterns_json needs mode:"regex"`)
	case s.Anchor != "" && mode != "insert":
		return "", errors.New(`anchor needs mode:"insert"`)
	case byLines && (s.StartLine == 0 || s.EndLine == 0):
		return "", fmt.Errorf("%s needs both start_line and end_line; for one line, they are the same", mode)
	case byLines && sought:
		return "", fmt.Errorf("%s goes by line numbers alone: leave out old_text and pattern, or use another mode", mode)
	case mode == "insert" && ranged:
		return "", errors.New("insert takes no line numbers: pass anchor, which is text on the line to add next to")
	case !byLines && ranged:
		return "", fmt.Errorf(`%s looks through the whole file: leave out start_line and end_line, or use mode:"replace_range"`, mode)
	case !byLines && !sought && len(s.Patterns) == 0:
		return "", fmt.Errorf("%s is missing or empty. To create or overwrite a file, use write_file", subjectOf(mode))
	}
	return mode, nil
}

func subjectOf(mode string) string {
	switch mode {
	case "insert":
		return "anchor"
	case "regex":
		return "pattern"
	}
	return "old_text"
}

func (s *EditSpec) edit(mode, now string) edit.Edit {
	find := cmp.Or(s.Anchor, s.Pattern, s.OldText)
	which := edit.Which{All: s.ReplaceAll || mode == "search_replace" || mode == "regex", Occurrence: s.Occurrence, Expected: s.ExpectedCount}
	switch mode {
	case "regex":
		return s.regex(find, now, which)
	case "insert":
		return edit.Insert{
			Anchor: find, New: now, Before: s.Position == "before", Which: which,
			WholeWord: s.WholeWord, IgnoreCase: s.ignoreCase(), TolerantWhitespace: s.TolerantWhitespace,
		}
	case "delete_range", "replace_range":
		return edit.Lines{First: s.StartLine, Last: s.EndLine, New: now}
	default:
		return edit.Replace{
			Old: find, New: now, Which: which, KeepLineBreak: mode == "replace",
			WholeWord: s.WholeWord, IgnoreCase: s.ignoreCase(), TolerantWhitespace: s.TolerantWhitespace,
		}
	}
}

func (s *EditSpec) regexSteps() []core.EditStep {
	steps := make([]core.EditStep, len(s.Patterns))
	for i, p := range s.Patterns {
		which := edit.Which{All: true, Limit: p.Limit, Occurrence: s.Occurrence, Expected: s.ExpectedCount}
		regex := s.regex(p.Pattern, *p.Replacement, which)
		regex.Multiline = regex.Multiline || p.Multiline
		steps[i] = core.EditStep{Edit: regex, Optional: s.ExpectedCount == 0}
	}
	return steps
}

func (s *EditSpec) regex(pattern, replacement string, which edit.Which) edit.Regex {
	return edit.Regex{Pattern: pattern, Replacement: replacement, Which: which, WholeWord: s.WholeWord, IgnoreCase: s.ignoreCase(), Multiline: s.Multiline}
}

func (s *EditSpec) ignoreCase() bool { return s.CaseSensitive != nil && !*s.CaseSensitive }
