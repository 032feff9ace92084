package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"fsu/internal/convert"
	"fsu/internal/core"
	"fsu/internal/grepflags"
	"fsu/match"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/print"
	"fsu/scan/walk"
)

const stdinLabel = "<stdin>"

// A job is a command line resolved into a search.
type job struct {
	scan.Request
	settings *grepflags.Settings
	indexes  *core.Indexes
	patterns []string
	// implicitRoot is set if the working directory stands in for missing paths.
	implicitRoot bool
	// emptyPaths counts the arguments that are empty, as from an unset variable.
	emptyPaths int
	// hopeless is set if no line can be selected, so that no file need be read.
	hopeless bool
}

func newJob(s *grepflags.Settings) (*job, error) {
	j := &job{settings: s, indexes: core.NewIndexes(core.Config{NoIndex: s.NoIndex}), Workers: s.Threads}
	paths := s.Args
	var err error
	if s.Action == grepflags.Search {
		if err := s.CheckCode(); err != nil {
			return nil, err
		}
		if j.patterns, paths, err = readPatterns(s); err != nil {
			return nil, err
		}
		if err := j.setSearch(); err != nil {
			return nil, err
		}
	}
	if j.Scope, err = scope(&s.Filter); err != nil {
		return nil, err
	}
	return j, j.setRoots(paths)
}

// readPatterns returns the patterns, and the arguments that are paths.
func readPatterns(s *grepflags.Settings) (patterns, paths []string, err error) {
	if s.Code.Outline || s.Code.Def != "" {
		return []string{s.Code.Def}, s.Args, nil
	}
	if len(s.Patterns) == 0 {
		if len(s.Args) == 0 {
			return nil, nil, errors.New("no pattern was given; try fsu-grep PATTERN [PATH...], or -h for help")
		}
		return s.Args[:1], s.Args[1:], nil
	}
	for _, source := range s.Patterns {
		lines := []string{source.Text}
		if source.IsFile {
			if lines, err = grepflags.ReadLines(source.Text); err != nil {
				return nil, nil, err
			}
		}
		patterns = append(patterns, lines...)
	}
	return patterns, s.Args, nil
}

// setSearch fills in all that says how each file is searched.
func (j *job) setSearch() (err error) {
	s := j.settings
	j.hopeless = len(j.patterns) == 0 && !s.Invert || s.MaxCount != nil && *s.MaxCount == 0
	if j.hopeless {
		return nil
	}
	if err := j.setStructure(); err != nil {
		return err
	}
	if j.Pattern, err = compile(j.patterns, s); err != nil {
		return err
	}
	j.Invert, j.StopOnNonMatch, j.Passthru = s.Invert, s.StopOnNonMatch, s.Context.Passthru
	j.Before, j.After = s.Context.Lines()
	if s.MaxCount != nil {
		j.MaxCount = int64(*s.MaxCount)
	}
	if s.Replace != nil {
		if err := j.setReplacement(*s.Replace); err != nil {
			return err
		}
	}
	j.Binary, j.NamedBinary = binaryPolicies(s)
	if j.Binary != scan.BinaryAsText && slices.ContainsFunc(j.patterns, maySpellNUL) && needsNUL(j.Pattern.Required()) {
		return errors.New(`pattern contains "\0", which can match only where binary files are searched as text (-a)`)
	}
	if s.SearchZip {
		j.Convert = convert.Decompress
	} else if s.Pre != "" {
		if j.Convert, err = convert.Preprocess(s.Pre, s.PreGlobs); err != nil {
			return fmt.Errorf("--pre: %w", err)
		}
	}
	return j.setEncoding(s.Encoding)
}

func compile(patterns []string, s *grepflags.Settings) (*match.Pattern, error) {
	opts := s.Match
	pattern, err := match.Compile(patterns, opts)
	if err == nil || opts.Backtrack {
		return pattern, err
	}
	if s.Change.Write || s.Change.Diff {
		// In a change, a pattern that spells a line break needs no -U.
		multiline := opts
		multiline.Multiline = true
		if pattern, err := match.Compile(patterns, multiline); err == nil {
			return pattern, nil
		}
	}
	if s.BacktrackIfNeeded {
		opts.Backtrack = true
		return match.Compile(patterns, opts)
	}
	return nil, err
}

// maySpellNUL spares most patterns the cost of needsNUL.
func maySpellNUL(pattern string) bool {
	return strings.Contains(pattern, "\x00") || strings.Contains(pattern, `\`) && strings.Contains(pattern, "0")
}

func needsNUL(need *match.Need) bool {
	return slices.Contains(need.Text, 0) || slices.ContainsFunc(need.Parts, needsNUL)
}

func binaryPolicies(s *grepflags.Settings) (walked, named scan.Binary) {
	named = scan.BinaryHide
	if s.Print.Format == print.JSON {
		named = scan.BinaryShow // JSON can carry any bytes
	}
	switch {
	case s.Binary == grepflags.BinaryAsText || s.Match.NullData:
		return scan.BinaryAsText, scan.BinaryAsText
	case s.Binary == grepflags.BinarySearch:
		return named, named
	}
	return scan.BinaryStop, named
}

func (j *job) setEncoding(label string) error {
	switch label {
	case "", "auto":
	case "none":
		j.KeepBOM = true
	default:
		enc, err := htmlindex.Get(label)
		if err != nil || enc == encoding.Replacement {
			return fmt.Errorf("error parsing flag -E: unknown encoding %q", label)
		}
		j.Charset = enc
	}
	return nil
}

func (j *job) setRoots(paths []string) error {
	stdinUsed := slices.Contains(j.settings.Patterns, grepflags.Source{Text: "-", IsFile: true})
	if len(paths) == 0 {
		if j.Pattern == nil || stdinUsed || !hasPipedInput() {
			j.Scope.Roots, j.implicitRoot = []walk.Root{{}}, true
			return nil
		}
		paths = []string{"-"}
	}
	for _, path := range paths {
		root := walk.Root{Path: path}
		switch {
		case path == "":
			j.emptyPaths++
			continue
		case path == "-" && stdinUsed:
			return errors.New("standard input cannot both hold the patterns and be searched")
		case path == "-":
			root = walk.Root{Path: stdinLabel, Stream: os.Stdin}
		}
		j.Scope.Roots = append(j.Scope.Roots, root)
	}
	return nil
}

// onlyStdin reports whether standard input is all that is searched.
func (j *job) onlyStdin() bool {
	return len(j.Scope.Roots) == 1 && j.Scope.Roots[0].Stream != nil
}

// oneFile reports whether the search covers a single file or stream.
func (j *job) oneFile() bool {
	if j.implicitRoot || j.emptyPaths > 0 || len(j.Scope.Roots) > 1 {
		return false
	}
	if j.onlyStdin() {
		return true
	}
	info, err := os.Stat(j.Scope.Roots[0].Path)
	return err != nil || !info.IsDir()
}

func scope(f *grepflags.Filter) (sc walk.Scope, err error) {
	sc = walk.Scope{Follow: f.Follow, OneFileSystem: f.OneFileSystem, MaxDepth: f.MaxDepth, MaxFileSize: f.MaxFileSize}
	sc.Rules = ignore.Config{
		Hidden: f.Hidden, FoldCase: f.FoldIgnoreFiles, NoRequireGit: f.NoRequireGit,
		NoDot: f.NoDot, NoVCS: f.NoVCS, NoExclude: f.NoExclude, NoGlobal: f.NoGlobal, NoParent: f.NoParent,
	}
	rules := &sc.Rules
	if !f.NoFiles {
		rules.Files = f.IgnoreFiles
	}
	for _, glob := range f.Globs {
		rules.Globs = append(rules.Globs, ignore.Glob{Pattern: glob, FoldCase: f.FoldGlobs})
	}
	for _, glob := range f.IGlobs {
		rules.Globs = append(rules.Globs, ignore.Glob{Pattern: glob, FoldCase: true})
	}
	if len(rules.Globs)+len(rules.Files) > 0 {
		if rules.Dir, err = os.Getwd(); err != nil {
			return sc, err
		}
	}
	if len(f.Types) > 0 {
		rules.Types, err = fileTypes(f.Types)
	}
	return sc, err
}

func fileTypes(changes []grepflags.TypeChange) (*ignore.Types, error) {
	types := new(ignore.Types)
	for _, c := range changes {
		switch c.Op {
		case grepflags.TypeAdd:
			if err := types.Add(c.Value); err != nil {
				return nil, err
			}
		case grepflags.TypeClear:
			types.Clear(c.Value)
		case grepflags.TypeSelect:
			types.Select(c.Value)
		case grepflags.TypeReject:
			types.Negate(c.Value)
		}
	}
	return types, nil
}
