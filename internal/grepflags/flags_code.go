package grepflags

import (
	"errors"
	"fmt"

	"fsu/match"
	"fsu/match/code"
	"fsu/scan/print"
)

// Code holds the flags that read files as source code.
type Code struct {
	// Def is the symbol whose definitions are wanted, if any.
	Def                               string
	In                                code.Place
	Outline, ShowFunction, Structural bool
}

var codeFlags = []flag{
	{
		long: "def", arg: "NAME",
		summary: "Find where NAME is defined, the likeliest first.",
		detail: "Takes no pattern. NAME may be qualified, as in Type.method. Files with a real body come before " +
			"those with a prototype, and source before tests and vendored copies, unless --sort is given. " +
			"With -r, only the name in each definition is replaced.",
		set: func(s *Settings, v string) error {
			if code.SymbolName(v) == "" {
				return fmt.Errorf("%q does not end in a name", v)
			}
			return store(&s.Code.Def, v)
		},
	},
	{
		long:    "outline",
		summary: "List each file's definitions, with their lines.",
		detail: "Takes no pattern. To stay within an eighth of the file, a long outline merges runs of constants " +
			"and fields, and then gives names for signatures. --json lists every definition in full.",
		turn: func(s *Settings, on bool) { s.Code.Outline = on },
	},
	{
		long: "show-function", negation: "no-show-function",
		summary: "Show the definition that holds each match.",
		detail:  "Its signature comes before the matches in it, with = after the path and the line number.",
		turn:    func(s *Settings, on bool) { s.Code.ShowFunction = on },
	},
	{
		long: "in", arg: "PLACE", choices: "code comments strings definitions",
		summary: "Match only in code, in comments or the like.",
		detail: "A match is in code if it starts there, in comments or strings if all of it is, and in " +
			"definitions if it overlaps the name of one. An interpolation inside a string is code.",
		set: func(s *Settings, v string) (err error) {
			s.Code.In, err = code.ParsePlace(v)
			return err
		},
	},
	{
		long: "structural", negation: "no-structural",
		summary: "Take the pattern as code with holes, like f($A).",
		detail: "$A is one expression, $$$A any number of arguments or statements, and $_ and $$$ are the same " +
			"with no name. A name used twice must match the same tokens. Spacing, line breaks, comments and a " +
			"trailing comma do not matter. -r may use the named holes.",
		turn: func(s *Settings, on bool) { s.Code.Structural = on },
	},
}

// CheckCode refuses the flags that contradict one of Code.
func (s *Settings) CheckCode() error {
	c, name := s.Code, "--structural"
	switch {
	case c.Outline:
		name = "--outline"
	case c.Def != "":
		name = "--def"
	case !c.Structural:
		return nil
	}
	takesNoPattern := c.Outline || c.Def != ""
	var other string
	switch format := s.Print.Format; {
	case takesNoPattern && len(s.Patterns) > 0:
		return errors.New(name + " takes no pattern")
	case takesNoPattern && c.Structural:
		other = "--structural"
	case takesNoPattern && c.In != code.Anywhere:
		other = "--in"
	case takesNoPattern && s.Invert:
		other = "-v"
	case c.Outline && c.Def != "":
		other = "--def"
	case c.Outline && s.Replace != nil:
		other = "-r"
	case c.Outline && (s.Print.Quiet || format != print.Lines && format != print.JSON):
		other = "-c, -l, -q or the like"
	case c.Outline:
		return nil
	case s.Match.Case == match.CaseInsensitive:
		other = "-i"
	case s.Match.WholeLine:
		other = "-x"
	case s.Match.NullData:
		other = "--null-data"
	default:
		return nil
	}
	return fmt.Errorf("%s cannot be used with %s", name, other)
}
