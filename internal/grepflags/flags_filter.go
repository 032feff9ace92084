package grepflags

import "errors"

var filterFlags = []flag{
	{
		long: "glob", short: 'g', arg: "GLOB",
		summary: "Search only paths that match GLOB; !GLOB excludes.",
		detail: "Globs are written as in .gitignore, with {a,b} too, and outrank every ignore file. Where " +
			"several match, the last wins.",
		set: func(s *Settings, v string) error { return add(&s.Filter.Globs, v) },
	},
	{
		long: "iglob", arg: "GLOB",
		summary: "Like --glob, ignoring case.",
		set:     func(s *Settings, v string) error { return add(&s.Filter.IGlobs, v) },
	},
	{
		long: "glob-case-insensitive", negation: "no-glob-case-insensitive",
		summary: "Ignore case in every --glob.",
		turn:    func(s *Settings, on bool) { s.Filter.FoldGlobs = on },
	},
	{
		long: "type", short: 't', arg: argType,
		summary: "Search only files of TYPE.",
		detail:  "May be repeated. The type all stands for every type. See --type-list.",
		set:     func(s *Settings, v string) error { return s.Filter.changeTypes(TypeSelect, v) },
	},
	{
		long: "type-not", short: 'T', arg: argType,
		summary: "Skip files of TYPE.",
		set:     func(s *Settings, v string) error { return s.Filter.changeTypes(TypeReject, v) },
	},
	{
		long: "type-add", arg: "SPEC",
		summary: "Add to a file type, as NAME:GLOB.",
		detail: "NAME:include:A,B adds the globs of the types A and B. A definition lasts for one run: " +
			"keep it in the configuration file.",
		set: func(s *Settings, v string) error { return s.Filter.changeTypes(TypeAdd, v) },
	},
	{
		long: "type-clear", arg: argType,
		summary: "Forget the globs of TYPE.",
		set:     func(s *Settings, v string) error { return s.Filter.changeTypes(TypeClear, v) },
	},
	{
		long: "hidden", short: '.', negation: "no-hidden",
		summary: "Search hidden files and directories.",
		detail:  "That includes .git, unless you add -g '!.git'.",
		turn:    func(s *Settings, on bool) { s.Filter.Hidden = on },
	},
	{
		long: "follow", short: 'L', negation: "no-follow",
		summary: "Follow symbolic links.",
		detail:  "Loops and broken links are reported. A link that you name is always followed.",
		turn:    func(s *Settings, on bool) { s.Filter.Follow = on },
	},
	{
		long: "max-depth", short: 'd', alias: "maxdepth", arg: "NUM",
		summary: "Go at most NUM levels below each path.",
		detail:  "1 covers the entries of a directory, and 0 only the files that you name.",
		set:     func(s *Settings, v string) error { return parseNumber(fresh(&s.Filter.MaxDepth), v) },
	},
	{
		long: "max-filesize", arg: "SIZE",
		summary: "Skip files larger than SIZE, such as 50K or 2M.",
		set:     func(s *Settings, v string) error { return parseSize(fresh(&s.Filter.MaxFileSize), v) },
	},
	{
		long: "one-file-system", negation: "no-one-file-system",
		summary: "Stay on the file system of each path.",
		turn:    func(s *Settings, on bool) { s.Filter.OneFileSystem = on },
	},
	{
		long: "unrestricted", short: 'u',
		summary: "Filter less; may be given up to three times.",
		detail:  "-u is --no-ignore, -uu adds --hidden, and -uuu adds --binary.",
		set: func(s *Settings, _ string) error {
			s.Filter.unrestricted++
			switch s.Filter.unrestricted {
			case 1:
				s.Filter.noIgnore(true)
			case 2:
				s.Filter.Hidden = true
			case 3:
				s.Binary = BinarySearch
			default:
				return errors.New("it can be given at most three times")
			}
			return nil
		},
	},
	{
		long: "ignore-file", arg: argFile,
		summary: "Read more ignore rules from FILE.",
		detail: "They apply from the working directory, and rank below all other ignore files. May be " +
			"repeated; later files win.",
		set: func(s *Settings, v string) error { return add(&s.Filter.IgnoreFiles, v) },
	},
	{
		long: "ignore-file-case-insensitive", negation: "no-ignore-file-case-insensitive",
		summary: "Ignore case in the rules of ignore files.",
		turn:    func(s *Settings, on bool) { s.Filter.FoldIgnoreFiles = on },
	},
	{
		long: "no-ignore", negation: "ignore",
		summary: "Heed no ignore files but those of --ignore-file.",
		turn:    func(s *Settings, on bool) { s.Filter.noIgnore(on) },
	},
	{
		long: "no-ignore-dot", negation: "ignore-dot",
		summary: "Do not heed .ignore and .rgignore.",
		turn:    func(s *Settings, on bool) { s.Filter.NoDot = on },
	},
	{
		long: "no-ignore-exclude", negation: "ignore-exclude",
		summary: "Do not heed .git/info/exclude.",
		turn:    func(s *Settings, on bool) { s.Filter.NoExclude = on },
	},
	{
		long: "no-ignore-files", negation: "ignore-files",
		summary: "Do not heed any --ignore-file.",
		turn:    func(s *Settings, on bool) { s.Filter.NoFiles = on },
	},
	{
		long: "no-ignore-global", negation: "ignore-global",
		summary: "Do not heed git's core.excludesFile.",
		turn:    func(s *Settings, on bool) { s.Filter.NoGlobal = on },
	},
	{
		long: "no-ignore-parent", negation: "ignore-parent",
		summary: "Do not heed ignore files above each path.",
		turn:    func(s *Settings, on bool) { s.Filter.NoParent = on },
	},
	{
		long: "no-ignore-vcs", negation: "ignore-vcs",
		summary: "Do not heed any of git's ignore files.",
		turn:    func(s *Settings, on bool) { s.Filter.NoVCS = on },
	},
	{
		long: "no-require-git", negation: "require-git",
		summary: "Heed .gitignore outside git repositories too.",
		turn:    func(s *Settings, on bool) { s.Filter.NoRequireGit = on },
	},
}
