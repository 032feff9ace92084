// Package grepflags reads fsu-grep's command line and configuration file.
//
// One table describes every flag. The parser, both help screens, the manual
// page and the shell completions all come from it.
package grepflags

import (
	"fsu/match"
	"fsu/scan/print"
)

// An Action is what a run of the command does.
type Action uint8

// The actions. Those from ShortHelp on print their text, whatever other flags are given.
const (
	Search Action = iota
	ListFiles
	ListTypes
	BuildIndex
	Generate
	ShortHelp
	LongHelp
	ShortVersion
	LongVersion
	BacktrackVersion
)

// A Choice is a switch whose default depends on other settings.
type Choice uint8

// The states of a Choice.
const (
	Auto Choice = iota
	On
	Off
)

func choose(on bool) Choice {
	if on {
		return On
	}
	return Off
}

// Or returns the choice, or fallback if none was made.
func (c Choice) Or(fallback bool) bool { return c == On || c == Auto && fallback }

// Binary says how to treat files that hold a NUL.
type Binary uint8

// The ways to treat binary files.
const (
	BinaryAuto Binary = iota
	BinarySearch
	BinaryAsText
)

// A Source is a pattern, or the name of a file of patterns.
type Source struct {
	Text   string
	IsFile bool
}

// A TypeChange is one use of a flag that defines or picks file types.
type TypeChange struct {
	Op    TypeOp
	Value string
}

// TypeOp tells the type flags apart.
type TypeOp uint8

// The type flags.
const (
	TypeAdd TypeOp = iota
	TypeClear
	TypeSelect
	TypeReject
)

// Context holds the context flags. Before and After outrank Both in any order.
type Context struct {
	Before, After *int
	Both          int
	Passthru      bool
}

// Lines returns the lines of context to show on each side.
func (c Context) Lines() (before, after int) {
	before, after = c.Both, c.Both
	if c.Before != nil {
		before = *c.Before
	}
	if c.After != nil {
		after = *c.After
	}
	return before, after
}

// Filter holds the flags that decide which files are searched.
type Filter struct {
	Globs, IGlobs, IgnoreFiles          []string
	Types                               []TypeChange
	FoldGlobs, FoldIgnoreFiles          bool
	Hidden, Follow, OneFileSystem       bool
	NoDot, NoExclude, NoFiles, NoGlobal bool
	NoParent, NoVCS, NoRequireGit       bool
	MaxDepth                            *int
	MaxFileSize                         *int64
	unrestricted                        int
}

// Settings are the flags as given, where later ones override earlier ones.
// Defaults that depend on the terminal or the paths are left open.
type Settings struct {
	Action Action
	// Args are the arguments that are not flags.
	Args []string
	// Generate is what the Generate action prints.
	Generate string
	// ConfigPath names the configuration file that was read, if any.
	ConfigPath string

	Patterns []Source
	Match    match.Options
	// BacktrackIfNeeded sets Match.Backtrack for patterns that fail without it.
	BacktrackIfNeeded bool

	Filter    Filter
	Binary    Binary
	Encoding  string
	Pre       string
	PreGlobs  []string
	SearchZip bool

	Invert, StopOnNonMatch bool
	MaxCount               *int
	Context                Context
	Replace                *string
	Threads                int
	// Sort is "", "path", "modified", "accessed" or "created".
	Sort    string
	Reverse bool

	Code   Code
	Change Change

	// Print holds the output settings that need no further resolving.
	Print                                        print.Config
	Colors                                       print.Colors
	Color, Heading, LineNumber, Column, WithPath Choice
	HostnameBin                                  string

	NoIndex                             bool
	NoMessages, NoIgnoreMessages, Debug bool
	noConfig                            bool
}

func defaults() *Settings {
	return &Settings{Print: print.DefaultConfig(), Colors: print.DefaultColors()}
}

// act sets the action. Only help or a version can override help or a version.
func (s *Settings) act(a Action) {
	if s.Action < ShortHelp || a >= ShortHelp {
		s.Action = a
	}
}

// format picks a search's output.
func (s *Settings) format(f print.Format) {
	s.act(Search)
	s.Print.Format = f
}

func (s *Settings) engine(backtrack, ifNeeded bool) {
	s.Match.Backtrack, s.BacktrackIfNeeded = backtrack, ifNeeded
}

func (s *Settings) sort(key string, reverse bool) error {
	if key == "none" {
		key = ""
	}
	s.Sort, s.Reverse = key, reverse
	return nil
}

func (s *Settings) binary(mode Binary, on bool) {
	s.Binary = BinaryAuto
	if on {
		s.Binary = mode
	}
}

func (s *Settings) buffering(mode print.Buffering, on bool) {
	s.Print.Buffering = print.WhenIdle
	if on {
		s.Print.Buffering = mode
	}
}

func (f *Filter) noIgnore(on bool) {
	f.NoDot, f.NoExclude, f.NoGlobal, f.NoParent, f.NoVCS = on, on, on, on, on
}

func (f *Filter) changeTypes(op TypeOp, value string) error {
	return add(&f.Types, TypeChange{op, value})
}
