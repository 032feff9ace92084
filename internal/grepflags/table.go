package grepflags

import "iter"

// A flag is one row of the table. The rows hold only constants and functions
// that capture nothing, so the linker lays them out and start-up pays nothing.
type flag struct {
	long, alias string
	short       byte
	// negation is the flag that undoes this one, by calling turn with false.
	negation string

	// arg names the value. A flag without one is a switch.
	arg string
	// choices lists the values, if they are few, with spaces between.
	choices string

	// summary is one line, for every list of flags. The long help and the manual
	// add detail, in which a newline starts a paragraph.
	summary, detail string

	// set takes the flag's value; a switch that can fail has one too.
	set func(s *Settings, value string) error
	// turn sets a switch on or off.
	turn func(s *Settings, on bool)
}

// The names of values that shells complete in their own way.
const (
	argFile    = "FILE"
	argCommand = "COMMAND"
	argType    = "TYPE"
)

type section struct {
	title string
	flags []flag
}

func sections() []section {
	return []section{
		{"Patterns", patternFlags},
		{"Searching", searchFlags},
		{"Choosing files", filterFlags},
		{"Output", outputFlags},
		{"Output modes", modeFlags},
		{"Source code", codeFlags},
		{"Changing files", changeFlags},
		{"Other", otherFlags},
	}
}

func allFlags() iter.Seq[*flag] {
	return func(yield func(*flag) bool) {
		for _, sec := range sections() {
			for i := range sec.flags {
				if !yield(&sec.flags[i]) {
					return
				}
			}
		}
	}
}

// names returns the long names that the flag answers to.
func (f *flag) names() []string {
	names := []string{f.long}
	for _, name := range []string{f.alias, f.negation} {
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
