package core

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// ListFiles returns the real paths of the files that match req, or of all in its
// scope if it has no pattern. It fails if part of the scope cannot be read,
// since a change to the rest would be half done.
func (c *Reader) ListFiles(req scan.Request) (paths []string, _ scan.Summary, _ error) {
	sink := &ScopeSink{reader: c, HitSink: FileSink(func(f *scan.File) error {
		if f.Lines > 0 || req.Pattern == nil {
			paths = append(paths, f.Path)
		}
		return nil
	})}
	summary, err := scan.Search(c.Ctx, req, sink)
	if k := sink.skipped; err == nil && k.Unreadable > 0 {
		err = fmt.Errorf("%s could not be read (%s). Mend that, or narrow the scope", phrase.Count(k.Unreadable, "path"), strings.Join(k.Errors, "; "))
	}
	return paths, summary, err
}

// A FileSink is a hitSink that only wants the totals of each file.
type FileSink func(*scan.File) error

func (FileSink) Line(*scan.File, *scan.Line) error { return nil }

func (s FileSink) File(f *scan.File) error { return s(f) }

// UpFrom yields a path and then each directory above it.
func UpFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

// SearchToChange returns a search of scope that a change can rest on. The index
// is checked against every file first, and staging files are no part of it.
func (c *Reader) SearchToChange(scope *Scope) scan.Request {
	staged := *scope
	staged.AlsoSkip(func(rel string, _ bool) bool { return journal.IsTemp(path.Base(rel)) })
	return scan.Request{Scope: staged.Scope, Workers: c.core.config.ParallelOps, Index: c.core.Indexes.source(scope.Root.Root, true)}
}

// A Filter narrows a scope. Tools embed it in their parameters.
type Filter struct {
	FileTypes      []string `param:"file_types,comma" doc:"Extensions or globs: .go,*.test.ts" help:"Case is ignored, and a leading ! leaves files out"`
	Include        []string `param:"include,comma,rare" alias:"glob" help:"Like file_types; a file must pass both"`
	IncludePaths   []string `param:"include_paths,comma,rare" help:"Only these directories, files or globs, such as src/**. A name with no slash matches at any depth"`
	ExcludePaths   []string `param:"exclude_paths,comma" alias:"exclude" help:"Directories, files or globs to leave out"`
	IncludeIgnored bool     `param:"include_ignored" help:"Also take what .gitignore, .ignore and git's excludes leave out"`
}

// A Scope is the files that a search or a replacement covers. The paths that a
// search of it reports are real ones. The caller must Close it.
type Scope struct {
	walk.Scope
	Root   *workspace.File
	filter Filter
}

// OpenScope confines a walk to the file or directory that the caller calls
// name, or to the first directory if name is empty.
func (c *Reader) OpenScope(name string, filter Filter) (*Scope, error) {
	root, err := c.WS.Open(cmp.Or(name, "."))
	if err != nil {
		return nil, err
	}
	s := &Scope{Root: root, filter: filter}
	s.Roots = []walk.Root{{File: root.File, Abs: root.Path, Path: root.Path}}
	s.Rules = scopeRules(root.Root, filter.IncludeIgnored)
	if err := s.applyFilter(c.WS); err != nil {
		s.Close()
		return nil, err
	}
	s.Deny = deniedBelow(c.WS, root.Path)
	return s, nil
}

// scopeRules returns the rules of every search in the allowed directory root.
func scopeRules(root string, withIgnored bool) ignore.Config {
	return ignore.Config{
		Hidden: true, SkipGit: true, SkipWorktrees: true, GitCase: true, NoRgignore: true,
		Ceiling: root, NoDot: withIgnored, NoVCS: withIgnored,
	}
}

// deniedBelow returns the walk.Scope.Deny that confines a walk from dir, or nil if none is needed.
func deniedBelow(ws *workspace.Workspace, dir string) func(rel string, isDir bool) bool {
	denied := ws.DeniedBelow(dir)
	if denied == nil {
		return nil
	}
	return func(rel string, _ bool) bool { return denied(filepath.Join(dir, rel)) }
}

func (s *Scope) Close() { s.Root.Close() }

// AlsoSkip leaves out what skip rejects as well. See walk.Scope.Skip.
func (s *Scope) AlsoSkip(skip func(rel string, isDir bool) bool) {
	if first := s.Skip; first != nil {
		s.Skip = func(rel string, isDir bool) bool { return first(rel, isDir) || skip(rel, isDir) }
	} else {
		s.Skip = skip
	}
}

// A globList is one parameter of a fileFilter.
type globList struct {
	name  string
	items []string
	// types says that the items name kinds of file rather than places.
	types, exclude bool
}

func (f *Filter) lists() []globList {
	return []globList{
		{name: "exclude_paths", items: f.ExcludePaths, exclude: true},
		{name: "file_types", items: f.FileTypes, types: true},
		{name: "include", items: f.Include, types: true},
		{name: "include_paths", items: f.IncludePaths},
	}
}

func (s *Scope) applyFilter(ws *workspace.Workspace) error {
	for _, list := range s.filter.lists() {
		var keep, drop []string
		for _, item := range list.items {
			if globs, negated := s.readItem(ws, item, list.types); negated || list.exclude {
				drop = append(drop, globs...)
			} else {
				keep = append(keep, globs...)
			}
		}
		if err := errors.Join(s.dropGlobs(drop, list.types), s.keepGlobs(keep, list.types)); err != nil {
			return fmt.Errorf("%s: %w", list.name, err)
		}
	}
	return nil
}

func (s *Scope) dropGlobs(patterns []string, types bool) error {
	if len(patterns) == 0 {
		return nil
	}
	globs, err := ignore.CompileGlobs(patterns, types)
	s.AlsoSkip(globs.Match)
	return err
}

func (s *Scope) keepGlobs(patterns []string, types bool) error {
	if len(patterns) == 0 {
		return nil
	}
	globs, err := ignore.CompileGlobs(patterns, types)
	if s.PathHints == nil {
		s.PathHints = asHints(globs.Literals())
	}
	s.AlsoSkip(func(rel string, isDir bool) bool {
		switch {
		case isDir:
			return !globs.Reaches(rel)
		case types:
			return !globs.Match(rel, false)
		}
		return !globs.Covers(rel, false)
	})
	return err
}

// asHints returns texts as walk.Scope.PathHints, or nil if they cannot be.
func asHints(texts []string) []string {
	unfit := func(text string) bool {
		return text == "" || strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	}
	if slices.ContainsFunc(texts, unfit) {
		return nil
	}
	return texts
}

// globSyntax holds the characters that can make a path mean something else as a glob.
const globSyntax = `\*?[]{}!`

// readItem returns the globs that one item of a filter stands for. A path that
// exists is that path, whatever its characters. A plain name also matches at any depth.
func (s *Scope) readItem(ws *workspace.Workspace, item string, types bool) (globs []string, negated bool) {
	if !types {
		globs = s.existing(ws, item)
	}
	if globs != nil && strings.ContainsAny(filepath.ToSlash(item), globSyntax) {
		return globs, false
	}
	if rest, ok := strings.CutPrefix(item, "!"); ok {
		globs, _ = s.readItem(ws, rest, types)
		return globs, true
	}
	return append(globs, s.globsFor(item, types)...), false
}

// existing returns a glob for each entry below the scope's root that path names,
// whether it starts there, at the allowed directory or at the top.
func (s *Scope) existing(ws *workspace.Workspace, path string) (globs []string) {
	for _, name := range []string{filepath.Join(s.Root.Path, path), filepath.Join(s.Root.Root, path), path} {
		real, err := ws.Resolve(name, workspace.Read)
		if err != nil || real == s.Root.Path || !workspace.Within(real, s.Root.Path) {
			continue
		}
		if _, err := ws.Lstat(real); err == nil {
			rel, _ := filepath.Rel(s.Root.Path, real) // It lies within.
			globs = append(globs, "/"+escapeGlob(filepath.ToSlash(rel), globSyntax))
		}
	}
	return globs
}

// escapeGlob makes each of chars in glob stand for itself.
func escapeGlob(glob, chars string) string {
	var escaped []byte
	for _, b := range []byte(glob) {
		if strings.IndexByte(chars, b) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, b)
	}
	return string(escaped)
}

// globsFor reads an item as a glob, a name or an extension.
func (s *Scope) globsFor(item string, types bool) []string {
	item = filepath.ToSlash(item)
	switch {
	case item == "":
		return nil
	case item == "." || item == "./":
		return []string{"*"}
	case strings.Contains(item, "/"):
		if types && strings.HasSuffix(item, "/") {
			item += "**"
		}
		return s.anchored(item)
	case strings.ContainsAny(item, "*?[{"):
		return s.anchored(item)
	case item[0] == '.' || types && item[0] == '_':
		return []string{"*" + item}
	case types:
		return []string{"*." + item, item}
	}
	return []string{item}
}

// anchored returns the spellings of glob that start at the scope's root. It may
// have been written from there, from the allowed directory or in full, and its
// brackets and braces may be part of a name, as in app/[id]/page.tsx.
func (s *Scope) anchored(glob string) []string {
	if rest, ok := strings.CutPrefix(glob, "./"); ok {
		glob = "/" + rest
	}
	globs := []string{glob}
	for _, root := range []string{s.Root.Path, strings.TrimPrefix(s.Root.Path, s.Root.Root)} {
		prefix := strings.Trim(filepath.ToSlash(root), "/") + "/"
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(glob, "/"), prefix); ok {
			globs = append(globs, "/"+cmp.Or(rest, "**"))
		}
	}
	for _, glob := range globs {
		if strings.ContainsAny(glob, "[{") && !strings.Contains(glob, `\`) {
			globs = append(globs, escapeGlob(glob, "["), escapeGlob(glob, "[{}"))
		}
	}
	return globs
}

// InForce names the filters that narrow the scope, for a reply with no hit.
func (s *Scope) InForce() []string {
	var filters []string
	for _, list := range s.filter.lists() {
		if len(list.items) > 0 && s.Root.Info.IsDir() {
			filters = append(filters, fmt.Sprintf("%s %.100s", list.name, strings.Join(list.items, ",")))
		}
	}
	return filters
}

// Skipped counts what a search of a scope did not look into.
type Skipped struct {
	Binary     int64 `json:"binary"`
	Ignored    int64 `json:"ignored"`
	Unreadable int64 `json:"unreadable"`
	Worktrees  int64 `json:"worktrees,omitempty"`
	// Errors holds the first few reasons for Unreadable.
	Errors []string `json:"errors,omitempty"`
}

// Notes returns the lines that tell a reader what was skipped. Ignored files
// are expected, so they are named only if withIgnored is set.
func (k *Skipped) Notes(withIgnored bool) []string {
	var notes []string
	if k.Unreadable > 0 {
		notes = append(notes, fmt.Sprintf("Incomplete: %s could not be read (%s).", phrase.Count(k.Unreadable, "path"), strings.Join(k.Errors, "; ")))
	}
	if k.Binary > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s; one given as path is searched.", phrase.Count(k.Binary, "binary file")))
	}
	if k.Worktrees > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s; one given as path is searched.", phrase.Count(k.Worktrees, "linked worktree")))
	}
	if k.Ignored > 0 && withIgnored {
		notes = append(notes, fmt.Sprintf("Skipped %s (.gitignore and the like); include_ignored:true adds them.", phrase.Count(k.Ignored, "ignored path")))
	}
	return notes
}

// A HitSink is the part of scan.Sink that receives hits.
type HitSink interface {
	Line(*scan.File, *scan.Line) error
	File(*scan.File) error
}

// A ScopeSink adds the counting of problems to a hitSink.
type ScopeSink struct {
	HitSink
	reader  *Reader
	skipped Skipped
}

func (s *ScopeSink) Flush() error { return nil }

func (s *ScopeSink) Problem(err error) error {
	const maxErrors = 3
	if _, ok := errors.AsType[*ignore.RuleError](err); ok {
		// A bad rule hides nothing, and its file may lie outside the workspace.
		s.reader.core.config.Log.Debug("bad ignore rule", "error", err)
		return nil
	}
	if s.skipped.Unreadable++; len(s.skipped.Errors) < maxErrors {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = s.reader.WS.Explain(failure.Path, failure.Err)
		}
		s.skipped.Errors = append(s.skipped.Errors, fmt.Sprintf("%.150s", err.Error()))
	}
	return nil
}

// Search runs req on scope, which sets its Scope, its workers and its policy
// for binary files. It returns the number of files in scope.
func (c *Reader) Search(scope *Scope, req scan.Request, hits HitSink) (files int64, _ Skipped, _ error) {
	req.Scope, req.Workers = scope.Scope, c.core.config.ParallelOps
	req.Binary, req.NamedBinary = scan.BinarySkip, scan.BinaryAsText
	sink := &ScopeSink{HitSink: hits, reader: c}
	summary, err := c.scan(req, sink)
	sink.skipped.Binary, sink.skipped.Ignored, sink.skipped.Worktrees = summary.Binary, summary.Ignored, summary.Worktrees
	return summary.Files, sink.skipped, err
}

// HoldsHome reports whether dir is the root of a file system, the home directory or above it.
func HoldsHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = workspace.Real(home)
	}
	return dir == filepath.Dir(dir) || err == nil && workspace.Within(home, dir)
}
