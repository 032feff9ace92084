package grepflags

import (
	"errors"
	"fmt"

	"fsu/scan/print"
)

// Change holds the flags that turn a search into a change of files.
type Change struct {
	Diff, Write, Undo   bool
	PreserveCase, Force bool
}

var changeFlags = []flag{
	{
		long:    "diff",
		summary: "Print what -r would change, as a patch.",
		detail: "git apply takes the patch: its paths start at the top of the repository or, without one, " +
			"at the working directory. The rules are those of --write.",
		turn: func(s *Settings, on bool) { s.Change.Diff = on },
	},
	{
		long:    "write",
		summary: "Make the changes that -r shows, all or none.",
		detail: "Prints an id for --undo. With -F the replacement is literal too; without it, naming a group that " +
			"the pattern lacks is an error. Line endings and encodings are kept, and .git and binary files are " +
			"left alone. If part of the scope cannot be read, nothing is changed.",
		turn: func(s *Settings, on bool) { s.Change.Write = on },
	},
	{
		long:    "preserve-case",
		summary: "Give each replacement the case form of its match.",
		detail: "A plain pattern then finds fooBar, FooBar, FOO_BAR, foo_bar and foo-bar alike, and any other " +
			"ignores case. The replacement is read as it is with --write.",
		turn: func(s *Settings, on bool) { s.Change.PreserveCase = on },
	},
	{
		long:    "undo",
		summary: "Revert the change named, or the latest here.",
		detail: "Takes an id in place of a pattern. Without one, each use steps back through the changes that " +
			"fsu-grep made under the working directory. It refuses if a file has changed since.",
		turn: func(s *Settings, on bool) { s.Change.Undo = on },
	},
	{
		long:    "force",
		summary: "With --undo, go ahead over later changes.",
		detail:  "They are backed up first. With an id, it also goes ahead in a directory that has replaced the one that was changed.",
		turn:    func(s *Settings, on bool) { s.Change.Force = on },
	},
}

// CheckChange refuses the flags that would make the meaning of a change unclear.
func (s *Settings) CheckChange() error {
	c, name := s.Change, "--write"
	switch {
	case c.Undo && (c.Diff || c.Write || c.PreserveCase || s.Replace != nil || len(s.Patterns) > 0 || len(s.Args) > 1 || s.Action != Search):
		return errors.New("--undo takes one id or none, and no pattern, path or replacement")
	case c.Undo:
		return nil
	case c.Force:
		return errors.New("--force goes only with --undo")
	case c.Diff && c.Write:
		return errors.New("--diff changes nothing and --write changes files: give one of them")
	case c.Diff:
		name = "--diff"
	case !c.Write:
		name = "--preserve-case"
	}
	if s.Replace == nil {
		return fmt.Errorf("%s needs a replacement: -r TEXT, or -r '' to delete the matches", name)
	}
	if flag, why := s.unclearFlag(); flag != "" && (c.Diff || c.Write) {
		return fmt.Errorf("%s cannot be used with %s: %s", name, flag, why)
	}
	return nil
}

func (s *Settings) unclearFlag() (flag, why string) {
	const converted = "the text that is searched is not the text in the file"
	switch {
	case s.Invert:
		return "-v", "the selected lines hold nothing to replace"
	case s.Print.OnlyMatching:
		return "-o", "it is unclear whether the rest of each line should stay"
	case s.Action != Search || s.Print.Format != print.Lines:
		return "-c, -l, --json, --files or the like", "they ask for a listing, not a change"
	case s.StopOnNonMatch:
		return "--stop-on-nonmatch", "it would leave later matches behind; -m sets a limit"
	case s.Binary == BinaryAsText:
		return "-a", "binary files are never changed"
	case s.Match.NullData:
		return "--null-data", "binary files are never changed"
	case s.SearchZip:
		return "-z", converted
	case s.Pre != "":
		return "--pre", converted
	case s.Encoding == "none":
		return "-E none", "a byte order mark is never changed"
	}
	return "", ""
}
