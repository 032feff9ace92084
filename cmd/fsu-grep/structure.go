package main

import (
	"fmt"

	"fsu/internal/grepflags"
	"fsu/match"
	"fsu/match/code"
	"fsu/scan"
)

// setStructure applies the flags that read files as source code. Where one of them
// says what to find, the job's pattern becomes one that finds the files to parse.
func (j *job) setStructure() (err error) {
	s := j.settings
	if s.Code == (grepflags.Code{}) {
		return nil
	}
	j.Enclosing = s.Code.ShowFunction
	j.Filter = code.Filter{In: s.Code.In, Language: selectedLanguage(s.Filter.Types)}
	switch {
	case s.Code.Outline:
		j.Outline = true
		s.Match = match.Options{CRLF: s.Match.CRLF}
	case s.Code.Def != "":
		j.Filter.In, j.Filter.Symbol, j.Define = code.InDefinitions, s.Code.Def, s.Code.Def
		j.patterns, s.Match = []string{code.SymbolRegex(s.Code.Def)}, match.Options{CRLF: s.Match.CRLF}
	case s.Code.Structural && len(j.patterns) != 1:
		return fmt.Errorf("--structural takes one pattern, but was given %d", len(j.patterns))
	case s.Code.Structural:
		if j.Filter.Pattern, err = code.Compile(j.patterns[0]); err != nil {
			return err
		}
		j.patterns, s.Match = []string{j.Filter.Pattern.Regex()}, match.Options{CRLF: s.Match.CRLF, Multiline: true}
	}
	return j.Filter.Check()
}

// selectedLanguage returns the language of the one type that -t selects, or nil.
func selectedLanguage(changes []grepflags.TypeChange) (lang *code.Language) {
	selected := 0
	for _, c := range changes {
		if c.Op == grepflags.TypeSelect {
			selected++
			lang = code.ForType(c.Value)
		}
	}
	if selected != 1 {
		return nil
	}
	return lang
}

// setReplacement makes the job show each match as text would replace it.
func (j *job) setReplacement(text string) (err error) {
	if j.Filter.Pattern == nil {
		j.Replace = j.Pattern.Template(text)
		return nil
	}
	j.Rewrite, err = j.Filter.Pattern.Template(text)
	return err
}

// unknownLanguages tells of the files that a search by structure passed over.
func (r *reporter) unknownLanguages(sum scan.Summary) {
	if n := sum.UnknownLanguage; n > 0 && !r.settings.NoMessages && !r.settings.Print.Quiet {
		warn(fmt.Errorf("passed over %s", code.UnknownFiles(n)))
	}
}
