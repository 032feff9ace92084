// Package rename works out new names for many files. It does no I/O.
package rename

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"fsu/edit"
	"fsu/match"
)

// A Rule says how names change. Its tags are those of package params.
type Rule struct {
	Mode          string  `param:"mode,required" enum:"find_replace,add_prefix,add_suffix,number_files,regex_rename,change_extension,to_lowercase,to_uppercase"`
	Find          string  `param:"find" help:"find_replace: literal text"`
	Pattern       string  `param:"pattern" help:"regex_rename: a regex"`
	Replace       *string `param:"replace" alias:"replacement" help:"What takes the place of each match; regex_rename has $1 and ${name}"`
	CaseSensitive *bool   `param:"case_sensitive" help:"Default: false for find_replace, true for regex_rename"`
	Prefix        string  `param:"prefix"`
	Suffix        string  `param:"suffix" help:"Goes before the extension"`
	Extension     string  `param:"extension" help:"The dot is optional"`
	StartNumber   int     `param:"start_number" min:"0" help:"number_files puts a number and _ before each name"`
	Padding       int     `param:"padding" max:"20" help:"The least digits in that number; a negative value means 3"`
}

// A Namer returns the new base name of the file at an index in name order.
type Namer func(name string, index int) string

// Namer checks r and returns the function that applies it, for one goroutine.
func (r *Rule) Namer() (Namer, error) {
	switch r.Mode {
	case "find_replace", "regex_rename":
		return r.replacer()
	case "add_prefix":
		return func(name string, _ int) string { return r.Prefix + name }, r.needs("prefix", r.Prefix)
	case "add_suffix":
		return func(name string, _ int) string { return stem(name) + r.Suffix + name[len(stem(name)):] }, r.needs("suffix", r.Suffix)
	case "change_extension":
		extension := strings.TrimPrefix(r.Extension, ".")
		return func(name string, _ int) string { return stem(name) + "." + extension }, r.needs("extension", extension)
	case "number_files":
		return r.numbered, nil
	case "to_lowercase":
		return func(name string, _ int) string { return mapValid(name, strings.ToLower) }, nil
	case "to_uppercase":
		return func(name string, _ int) string { return mapValid(name, strings.ToUpper) }, nil
	}
	return nil, fmt.Errorf("unknown mode %q", r.Mode)
}

func (r *Rule) needs(key, value string) error {
	if value == "" {
		return fmt.Errorf("%s needs %s", r.Mode, key)
	}
	return nil
}

func (r *Rule) numbered(name string, index int) string {
	digits := r.Padding
	if digits < 0 {
		digits = 3
	}
	return fmt.Sprintf("%0*d_%s", digits, r.StartNumber+index, name)
}

func (r *Rule) replacer() (Namer, error) {
	literal := r.Mode == "find_replace"
	key, find, sensitive := "pattern", r.Pattern, !literal
	if literal {
		key, find = "find", r.Find
	}
	if r.CaseSensitive != nil {
		sensitive = *r.CaseSensitive
	}
	if err := r.needs(key, find); err != nil {
		return nil, err
	}
	if r.Replace == nil {
		return nil, fmt.Errorf(`%s needs replace. To remove the matches, pass replace:""`, r.Mode)
	}
	opts := match.Options{Literal: literal, Multiline: true}
	if !sensitive {
		opts.Case = match.CaseInsensitive
	}
	pattern, err := match.Compile([]string{find}, opts)
	if err != nil {
		return nil, err
	}
	template, matcher := match.LiteralTemplate(*r.Replace), pattern.Matcher()
	if !literal {
		template = pattern.Template(*r.Replace)
	}
	return func(name string, _ int) string {
		// An edit.Rule would take a CR or LF in the name for a line ending.
		var spans []edit.Span
		old := []byte(name)
		for m := range matcher.All(old) {
			spans = append(spans, edit.Span{Start: m.Start, End: m.End, New: template.Append(nil, matcher, old, m)})
		}
		return string(edit.Splice(old, spans))
	}, template.Check()
}

// stem returns name without its extension. The dot of .env starts none.
func stem(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}

// mapValid changes the case of name, keeping any bytes that are not UTF-8.
func mapValid(name string, change func(string) string) string {
	var out strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError {
			out.WriteString(name[:size])
		} else {
			out.WriteString(change(name[:size]))
		}
		name = name[size:]
	}
	return out.String()
}

// A Move gives a file another path.
type Move struct{ From, To string }

// Plan returns the moves that rename paths, leaving out the names that stay.
// They are to be made all at once, as they may form chains and swaps. check tests
// each new base name.
func Plan(paths []string, namer Namer, check func(name string) error) (moves []Move, conflicts []Conflict) {
	claimed := map[string]bool{}
	for i, path := range paths {
		dir, old := filepath.Split(path)
		name := namer(old, i)
		if name == old {
			continue
		}
		m := Move{From: path, To: dir + name}
		err := check(name)
		if name == "" || name == "." || name == ".." || filepath.Base(name) != name {
			err = ErrNotAName
		} else if claimed[m.To] {
			err = ErrShared
		}
		if err != nil {
			conflicts = append(conflicts, Conflict{m, err})
			continue
		}
		claimed[m.To] = true
		moves = append(moves, m)
	}
	return moves, conflicts
}

// The reasons for a Conflict, besides those of Plan's check.
var (
	ErrNotAName = errors.New("that is not a name in the same directory")
	ErrShared   = errors.New("another file would get the same name")
)

// A Conflict is a move that cannot be made.
type Conflict struct {
	Move
	Err error
}
