package grepflags

import "fsu/scan/print"

var modeFlags = []flag{
	{
		long: "count", short: 'c',
		summary: "Count the selected lines of each file.",
		detail:  "With -o, or with -U and a pattern that spans lines, it counts matches.",
		turn:    func(s *Settings, _ bool) { s.format(print.Count) },
	},
	{
		long:    "count-matches",
		summary: "Count the matches in each file.",
		turn:    func(s *Settings, _ bool) { s.format(print.CountMatches) },
	},
	{
		long: "include-zero", negation: "no-include-zero",
		summary: "Show counts of zero too.",
		turn:    func(s *Settings, on bool) { s.Print.IncludeZero = on },
	},
	{
		long: "files-with-matches", short: 'l',
		summary: "List the files that match.",
		turn:    func(s *Settings, _ bool) { s.format(print.FilesWithMatches) },
	},
	{
		long:    "files-without-match",
		summary: "List the files that do not match.",
		turn:    func(s *Settings, _ bool) { s.format(print.FilesWithoutMatch) },
	},
	{
		long: "json", negation: "no-json",
		summary: "Print ripgrep's JSON Lines messages.",
		detail: "Each line is a begin, match, context, end or summary message. Text that is not UTF-8 " +
			"comes as base64. Flags that only shape plain output do not apply.",
		turn: func(s *Settings, on bool) {
			if on {
				s.format(print.JSON)
			} else if s.Print.Format == print.JSON {
				s.Print.Format = print.Lines
			}
		},
	},
	{
		long: "quiet", short: 'q',
		summary: "Print nothing, and stop at the first match.",
		turn:    func(s *Settings, on bool) { s.Print.Quiet = on },
	},
	{
		long: "stats", negation: "no-stats",
		summary: "Print totals after the results.",
		turn:    func(s *Settings, on bool) { s.Print.Stats = on },
	},
	{
		long:    "files",
		summary: "List the files that would be searched.",
		detail:  "Takes no pattern.",
		turn:    func(s *Settings, _ bool) { s.act(ListFiles) },
	},
	{
		long:    "type-list",
		summary: "List the file types and their globs.",
		turn:    func(s *Settings, _ bool) { s.act(ListTypes) },
	},
}

var otherFlags = []flag{
	{
		long:    "index",
		summary: "Build or refresh an index.",
		detail: "Takes directories, or none for the working one. Every later search in or below " +
			"the directory uses the index to skip files, and checks that they are unchanged, so results stay the same.",
		turn: func(s *Settings, _ bool) { s.act(BuildIndex) },
	},
	{
		long:    "no-index",
		summary: "Scan every file, even if indexed.",
		turn:    func(s *Settings, on bool) { s.NoIndex = on },
	},
	{
		long: "no-messages", negation: "messages",
		summary: "Do not report files that cannot be read.",
		detail:  "The exit status still tells of them.",
		turn:    func(s *Settings, on bool) { s.NoMessages = on },
	},
	{
		long: "no-ignore-messages", negation: "ignore-messages",
		summary: "Do not report faults in ignore files.",
		turn:    func(s *Settings, on bool) { s.NoIgnoreMessages = on },
	},
	{
		long:    "debug",
		summary: "Say what is skipped, and why, on standard error.",
		turn:    func(s *Settings, on bool) { s.Debug = on },
	},
	{
		long:    "trace",
		summary: "The same as --debug.",
		turn:    func(s *Settings, on bool) { s.Debug = on },
	},
	{
		long:    "no-config",
		summary: "Do not read the configuration file.",
		turn:    func(s *Settings, on bool) { s.noConfig = on },
	},
	{
		long: "generate", arg: "KIND", choices: "man complete-bash complete-zsh complete-fish complete-powershell",
		summary: "Print the manual page or a completion script.",
		set: func(s *Settings, v string) error {
			s.act(Generate)
			return store(&s.Generate, v)
		},
	},
	{
		long: "help", short: 'h',
		summary: "Show help: brief with -h, full with --help.",
		turn:    func(s *Settings, _ bool) { s.act(LongHelp) },
	},
	{
		long: "version", short: 'V',
		summary: "Show the version.",
		turn:    func(s *Settings, _ bool) { s.act(LongVersion) },
	},
	{
		long:    "pcre2-version",
		summary: "Show which engine serves -P.",
		turn:    func(s *Settings, _ bool) { s.act(BacktrackVersion) },
	},
}
