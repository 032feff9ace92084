package grepflags

import (
	"fmt"

	"fsu/scan/print"
)

var outputFlags = []flag{
	{
		long: "line-number", short: 'n',
		summary: "Show line numbers (the default on a terminal).",
		turn:    func(s *Settings, _ bool) { s.LineNumber = On },
	},
	{
		long: "no-line-number", short: 'N',
		summary: "Hide line numbers.",
		turn:    func(s *Settings, _ bool) { s.LineNumber = Off },
	},
	{
		long: "with-filename", short: 'H',
		summary: "Show paths (the default for more than one file).",
		turn:    func(s *Settings, _ bool) { s.WithPath = On },
	},
	{
		long: "no-filename", short: 'I',
		summary: "Hide paths.",
		turn:    func(s *Settings, _ bool) { s.WithPath = Off },
	},
	{
		long: "heading", negation: "no-heading",
		summary: "Show each path once, above its lines.",
		detail:  "This is the default on a terminal.",
		turn:    func(s *Settings, on bool) { s.Heading = choose(on) },
	},
	{
		long: "column", negation: "no-column",
		summary: "Show the column of each line's first match.",
		detail:  "Columns count bytes, from 1. Implies -n.",
		turn:    func(s *Settings, on bool) { s.Column = choose(on) },
	},
	{
		long: "byte-offset", short: 'b', negation: "no-byte-offset",
		summary: "Show the offset of each line (or match, with -o).",
		detail:  "Offsets count from 0, in the text as decoded or decompressed.",
		turn:    func(s *Settings, on bool) { s.Print.ByteOffset = on },
	},
	{
		long: "only-matching", short: 'o',
		summary: "Show only the matches, one on each line.",
		turn:    func(s *Settings, on bool) { s.Print.OnlyMatching = on },
	},
	{
		long: "replace", short: 'r', arg: "TEXT",
		summary: "Show each match replaced by TEXT.",
		detail: "$1 or ${1} stands for a group by number, $name or ${name} by name, $0 for the whole " +
			"match and $$ for a dollar sign. On its own this flag changes no file.",
		set: func(s *Settings, v string) error { return store(&s.Replace, &v) },
	},
	{
		long: "after-context", short: 'A', arg: "NUM",
		summary: "Show NUM lines after each match.",
		set: func(s *Settings, v string) error {
			s.Context.Passthru = false
			return parseNumber(fresh(&s.Context.After), v)
		},
	},
	{
		long: "before-context", short: 'B', arg: "NUM",
		summary: "Show NUM lines before each match.",
		set: func(s *Settings, v string) error {
			s.Context.Passthru = false
			return parseNumber(fresh(&s.Context.Before), v)
		},
	},
	{
		long: "context", short: 'C', arg: "NUM",
		summary: "Show NUM lines on both sides of each match.",
		detail:  "-A and -B outrank it for their side, in any order.",
		set: func(s *Settings, v string) error {
			s.Context.Passthru = false
			return parseNumber(&s.Context.Both, v)
		},
	},
	{
		long: "passthru", alias: "passthrough",
		summary: "Show every line, matching or not.",
		detail:  "It cancels -A, -B and -C, and they cancel it.",
		turn:    func(s *Settings, _ bool) { s.Context = Context{Passthru: true} },
	},
	{
		long:    "vimgrep",
		summary: "Show PATH:LINE:COLUMN:TEXT for every match.",
		detail:  "Suits Vim's grepprg. A line is repeated for each match in it.",
		turn:    func(s *Settings, on bool) { s.Print.PerMatch = on },
	},
	{
		long: "pretty", short: 'p',
		summary: "Force colour, headings and line numbers.",
		turn:    func(s *Settings, _ bool) { s.Color, s.Heading, s.LineNumber = On, On, On },
	},
	{
		long: "trim", negation: "no-trim",
		summary: "Drop the white space that starts each line.",
		turn:    func(s *Settings, on bool) { s.Print.Trim = on },
	},
	{
		long: "max-columns", short: 'M', arg: "NUM",
		summary: "Leave out lines longer than NUM bytes.",
		detail:  "A note takes the place of each. 0 means no limit.",
		set:     func(s *Settings, v string) error { return parseNumber(&s.Print.MaxColumns, v) },
	},
	{
		long: "max-columns-preview", negation: "no-max-columns-preview",
		summary: "With -M, show the start of each long line.",
		turn:    func(s *Settings, on bool) { s.Print.Preview = on },
	},
	{
		long: "sort", arg: "KEY", choices: "none path modified accessed created",
		summary: "Order files by KEY, ascending.",
		detail: "Results come in path order anyway, at full speed. The other keys look at all files before " +
			"printing any.",
		set: func(s *Settings, v string) error { return s.sort(v, false) },
	},
	{
		long: "sortr", arg: "KEY", choices: "none path modified accessed created",
		summary: "Order files by KEY, descending.",
		set:     func(s *Settings, v string) error { return s.sort(v, true) },
	},
	{
		long: "sort-files", negation: "no-sort-files",
		summary: "An older name for --sort=path.",
		turn:    func(s *Settings, _ bool) { s.Sort, s.Reverse = "", false },
	},
	{
		long: "color", arg: "WHEN", choices: "never auto always ansi",
		summary: "Say when to use colour.",
		detail:  "auto, the default, uses it on a terminal unless NO_COLOR is set or TERM is dumb.",
		set: func(s *Settings, v string) error {
			s.Color = Auto
			if v != "auto" {
				s.Color = choose(v != "never")
			}
			return nil
		},
	},
	{
		long: "colors", arg: "SPEC",
		summary: "Set a colour, as in match:fg:blue.",
		detail: "SPEC is PART:fg:COLOR, PART:bg:COLOR, PART:style:STYLE or PART:none. May be " +
			"repeated.\nPART is path, line, column, match, or highlight for the rest of a matching " +
			"line. COLOR is black, red, green, yellow, blue, magenta, cyan, white, a number up to " +
			"255, or R,G,B. STYLE is bold, intense, underline or italic, or one of them after no, as " +
			"in nobold.",
		set: func(s *Settings, v string) error { return s.Colors.Set(v) },
	},
	{
		long: "hyperlink-format", arg: "FORMAT",
		summary: "Make paths into links, wherever colour is used.",
		detail: "FORMAT is default, none, cursor, file, grep+, kitty, macvim, textmate, vscode, " +
			"vscode-insiders or vscodium, or a URL that holds {path} and may hold {line}, {column}, " +
			"{host} and {wslprefix}.",
		set: func(s *Settings, v string) error {
			link, err := print.ParseHyperlink(v)
			s.Print.Hyperlink = link
			return err
		},
	},
	{
		long: "hostname-bin", arg: argCommand,
		summary: "Run COMMAND to learn the {host} of links.",
		set:     func(s *Settings, v string) error { return store(&s.HostnameBin, v) },
	},
	{
		long: "null", short: '0',
		summary: "Follow each path with a NUL, as for xargs -0.",
		turn:    func(s *Settings, on bool) { s.Print.NullAfterPath = on },
	},
	{
		long: "path-separator", arg: "SEP",
		summary: "Show paths with this byte between their parts.",
		set: func(s *Settings, v string) error {
			s.Print.PathSeparator = unescape(v)
			if len(s.Print.PathSeparator) > 1 {
				return fmt.Errorf("%q is more than one byte (in a shell that expands /, write //)", v)
			}
			return nil
		},
	},
	{
		long: "context-separator", negation: "no-context-separator", arg: "SEP",
		summary: "Put SEP between runs of context (default --).",
		detail:  `All separators may use \t, \n, \r, \0 and \xNN.`,
		set: func(s *Settings, v string) error {
			s.Print.Separators.NoGap = false
			return store(&s.Print.Separators.Gap, unescape(v))
		},
		turn: func(s *Settings, _ bool) { s.Print.Separators.NoGap = true },
	},
	{
		long: "field-match-separator", arg: "SEP",
		summary: "Put SEP after the fields of a match (default :).",
		set:     func(s *Settings, v string) error { return store(&s.Print.Separators.Match, unescape(v)) },
	},
	{
		long: "field-context-separator", arg: "SEP",
		summary: "Put SEP after the fields of context (default -).",
		set:     func(s *Settings, v string) error { return store(&s.Print.Separators.Context, unescape(v)) },
	},
	{
		long: "line-buffered", negation: "no-line-buffered",
		summary: "Write each line at once.",
		detail:  "By default, output is written whenever the search has to wait.",
		turn:    func(s *Settings, on bool) { s.buffering(print.EachLine, on) },
	},
	{
		long: "block-buffered", negation: "no-block-buffered",
		summary: "Write output only in full blocks.",
		turn:    func(s *Settings, on bool) { s.buffering(print.WhenFull, on) },
	},
}
