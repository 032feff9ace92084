package grepflags

import (
	"fsu/match"
)

var patternFlags = []flag{
	{
		long: "regexp", short: 'e', arg: "PATTERN",
		summary: "Search for PATTERN; may be repeated.",
		detail: "A line is selected if any pattern matches. With -e or -f, every other argument is a " +
			"path. This is also the way to give a pattern that starts with a dash.",
		set: func(s *Settings, v string) error { return add(&s.Patterns, Source{Text: v}) },
	},
	{
		long: "file", short: 'f', arg: argFile,
		summary: "Read patterns from FILE, one on each line.",
		detail:  "An empty line matches everything. A FILE of - is standard input.",
		set:     func(s *Settings, v string) error { return add(&s.Patterns, Source{Text: v, IsFile: true}) },
	},
	{
		long: "fixed-strings", short: 'F', negation: "no-fixed-strings",
		summary: "Take patterns as plain text.",
		turn:    func(s *Settings, on bool) { s.Match.Literal = on },
	},
	{
		long: "case-sensitive", short: 's',
		summary: "Tell upper from lower case (the default).",
		detail:  "The last of -s, -i and -S wins.",
		turn:    func(s *Settings, _ bool) { s.Match.Case = match.CaseSensitive },
	},
	{
		long: "ignore-case", short: 'i',
		summary: "Ignore case, by Unicode's simple folding.",
		turn:    func(s *Settings, _ bool) { s.Match.Case = match.CaseInsensitive },
	},
	{
		long: "smart-case", short: 'S',
		summary: "Ignore case unless the pattern has a capital.",
		turn:    func(s *Settings, _ bool) { s.Match.Case = match.CaseSmart },
	},
	{
		long: "word-regexp", short: 'w',
		summary: "Match only whole words.",
		detail:  "A match may have no word character next to it. The last of -w and -x wins.",
		turn:    func(s *Settings, _ bool) { s.Match.Word, s.Match.WholeLine = true, false },
	},
	{
		long: "line-regexp", short: 'x',
		summary: "Match only whole lines.",
		turn:    func(s *Settings, _ bool) { s.Match.Word, s.Match.WholeLine = false, true },
	},
	{
		long: "multiline", short: 'U', negation: "no-multiline",
		summary: "Let matches span lines.",
		detail: `A pattern may then hold \n. A dot still stops at the end of a line without ` +
			"--multiline-dotall or (?s). Cancels --stop-on-nonmatch.",
		turn: func(s *Settings, on bool) {
			s.Match.Multiline = on
			s.StopOnNonMatch = s.StopOnNonMatch && !on
		},
	},
	{
		long: "multiline-dotall", negation: "no-multiline-dotall",
		summary: "With -U, let a dot match a newline.",
		turn:    func(s *Settings, on bool) { s.Match.DotAll = on },
	},
	{
		long: "no-unicode", negation: "unicode",
		summary: "Match bytes, with ASCII classes and case.",
		turn:    func(s *Settings, on bool) { s.Match.NoUnicode = on },
	},
	{
		long: "crlf", negation: "no-crlf",
		summary: "Take CRLF for the end of a line.",
		detail:  `$ then matches before \r\n as well as before \n. Cancels --null-data.`,
		turn: func(s *Settings, on bool) {
			s.Match.CRLF = on
			s.Match.NullData = s.Match.NullData && !on
		},
	},
	{
		long:    "null-data",
		summary: "Take NUL for the end of a line.",
		detail:  "Suits the output of find -print0. Implies --text and cancels --crlf.",
		turn:    func(s *Settings, _ bool) { s.Match.NullData, s.Match.CRLF = true, false },
	},
	{
		long: "pcre2", short: 'P', negation: "no-pcre2",
		summary: "Allow look-around and back-references.",
		detail: "This uses a backtracking engine, which is slower and has a time limit. It is not PCRE2 " +
			"itself: what it lacks is refused with an error.",
		turn: func(s *Settings, on bool) { s.engine(on, false) },
	},
	{
		long: "engine", arg: "ENGINE", choices: "default pcre2 auto",
		summary: "Choose the regex engine.",
		detail:  "pcre2 is the same as -P. auto uses it only for patterns that the default engine refuses.",
		set: func(s *Settings, v string) error {
			s.engine(v == "pcre2", v == "auto")
			return nil
		},
	},
	{
		long: "auto-hybrid-regex", negation: "no-auto-hybrid-regex",
		summary: "An older name for --engine=auto.",
		turn:    func(s *Settings, on bool) { s.engine(false, on) },
	},
	{
		long: "no-pcre2-unicode", negation: "pcre2-unicode",
		summary: "An older name for --no-unicode.",
		turn:    func(s *Settings, on bool) { s.Match.NoUnicode = on },
	},
	{
		long: "regex-size-limit", arg: "SIZE",
		summary: "Refuse patterns that compile to more than SIZE.",
		detail:  "SIZE is in bytes, or ends in K, M or G. The default is 100M.",
		set:     func(s *Settings, v string) error { return parseLimit(&s.Match.SizeLimit, v) },
	},
	{
		long: "dfa-size-limit", arg: "SIZE",
		summary: "Limit each thread's automaton cache to SIZE.",
		detail:  "A larger cache can speed up a very large pattern. It never changes a result.",
		set:     func(s *Settings, v string) error { return parseLimit(&s.Match.CacheLimit, v) },
	},
}

var searchFlags = []flag{
	{
		long: "invert-match", short: 'v', negation: "no-invert-match",
		summary: "Select the lines that do not match.",
		turn:    func(s *Settings, on bool) { s.Invert = on },
	},
	{
		long: "max-count", short: 'm', arg: "NUM",
		summary: "Stop each file after NUM selected lines.",
		set:     func(s *Settings, v string) error { return parseNumber(fresh(&s.MaxCount), v) },
	},
	{
		long:    "stop-on-nonmatch",
		summary: "Stop each file after its first run of matches.",
		detail:  "Suits sorted files. Cancels -U.",
		turn:    func(s *Settings, _ bool) { s.StopOnNonMatch, s.Match.Multiline = true, false },
	},
	{
		long: "text", short: 'a', negation: "no-text",
		summary: "Search binary files as if they were text.",
		detail:  "This can send control characters to your terminal. The last of -a and --binary wins.",
		turn:    func(s *Settings, on bool) { s.binary(BinaryAsText, on) },
	},
	{
		long: "binary", negation: "no-binary",
		summary: "Search binary files, and say which ones match.",
		detail: "A file with a NUL byte is binary. Without this flag, such a file is searched only if you " +
			"name it.",
		turn: func(s *Settings, on bool) { s.binary(BinarySearch, on) },
	},
	{
		long: "encoding", short: 'E', negation: "no-encoding", arg: "ENCODING",
		summary: "Read files in this encoding.",
		detail: "Takes the labels of the WHATWG Encoding Standard, such as latin1, utf-16le or shift_jis. " +
			"A byte order mark outranks it. auto, the default, heeds only such marks; none searches " +
			"the raw bytes, marks included.",
		set:  func(s *Settings, v string) error { return store(&s.Encoding, v) },
		turn: func(s *Settings, _ bool) { s.Encoding = "auto" },
	},
	{
		long: "search-zip", short: 'z', negation: "no-search-zip",
		summary: "Search inside compressed files.",
		detail: "Covers gzip, bzip2, xz, LZMA, LZ4, Brotli, Zstandard and compress, by file name. " +
			"Archives are not unpacked. Cancels --pre.",
		turn: func(s *Settings, on bool) {
			s.SearchZip = on
			if on {
				s.Pre = ""
			}
		},
	},
	{
		long: "pre", negation: "no-pre", arg: argCommand,
		summary: "Search what COMMAND prints for each file.",
		detail: "COMMAND is one program, run with no shell. It gets the file's path as its argument and " +
			"the file on standard input. Cancels -z.",
		set: func(s *Settings, v string) error {
			s.Pre, s.SearchZip = v, s.SearchZip && v == ""
			return nil
		},
		turn: func(s *Settings, _ bool) { s.Pre = "" },
	},
	{
		long: "pre-glob", arg: "GLOB",
		summary: "Run --pre only on files that match GLOB.",
		detail:  "May be repeated. A leading ! excludes.",
		set:     func(s *Settings, v string) error { return add(&s.PreGlobs, v) },
	},
	{
		long: "threads", short: 'j', arg: "NUM",
		summary: "Search with NUM threads; 0 picks for you.",
		detail:  "The order of the results does not depend on it.",
		set:     func(s *Settings, v string) error { return parseNumber(&s.Threads, v) },
	},
	{
		long: "mmap", negation: "no-mmap",
		summary: "A hint with no effect on results.",
		detail:  "Each file is read or mapped, whichever is faster at its size.",
		turn:    func(*Settings, bool) {},
	},
}
