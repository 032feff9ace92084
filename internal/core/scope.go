package core

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"fsu/internal/phrase"
	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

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
	s.Deny = deniedBelow(c.WS, root.Path)
	s.Omissions = new(walk.Omissions)
	if err := s.applyFilter(c.WS); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// scopeRules returns the rules of every search in the allowed directory root.
func scopeRules(root string, withIgnored bool) ignore.Config {
	return ignore.Config{
		Hidden: true, SkipGit: true, SkipWorktrees: true, GitCase: true, NoRgignore: true, Tracked: true,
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

// Close releases the scope's root.
func (s *Scope) Close() { s.Root.Close() }

// AlsoSkip leaves out what skip rejects as well. See walk.Scope.Skip.
func (s *Scope) AlsoSkip(skip func(rel string, isDir bool) bool) { s.Skip = either(s.Skip, skip) }

// either returns a test that passes what first, which may be nil, or second does.
func either(first, second func(rel string, isDir bool) bool) func(string, bool) bool {
	if first == nil {
		return second
	}
	return func(rel string, isDir bool) bool { return first(rel, isDir) || second(rel, isDir) }
}

// SearchToChange returns a search of scope that a change can rest on. See [Indexes.ForChange].
func (c *Reader) SearchToChange(scope *Scope) scan.Request {
	return c.core.Indexes.ForChange(scan.Request{Scope: scope.Scope, Workers: c.core.config.ParallelOps})
}

// ListFiles returns the real paths of the files that match req, or of all in its
// scope if it has no pattern. It fails if part of the scope cannot be read,
// since a change to the rest would be half done.
func (c *Reader) ListFiles(req scan.Request) (paths []string, _ scan.Summary, _ error) {
	sink := &fileSink{problemSink{reader: c}, func(f *scan.File) {
		if f.Lines > 0 || req.Pattern == nil {
			paths = append(paths, f.Path)
		}
	}}
	summary, err := scan.Search(c.Ctx, req, sink)
	if k := sink.skipped; err == nil && k.Unreadable > 0 {
		err = fmt.Errorf("%s could not be read (%s). Mend that, or narrow the scope", phrase.Count(k.Unreadable, "path"), strings.Join(k.Errors, "; "))
	}
	return paths, summary, err
}

// CountIn returns the matches, or for a search of presence the lines, that s finds in content.
func CountIn(s *scan.Searcher, content []byte) (n int64, err error) {
	err = s.Search("", content, &fileSink{visit: func(f *scan.File) { n = max(f.Matches, f.Hits) }})
	return n, err
}

// Skipped counts what a search of a scope could not read.
type Skipped struct {
	Unreadable int64 `json:"unreadable"`
	// Errors holds the first few reasons for Unreadable.
	Errors []string `json:"errors,omitempty"`
	// UnknownLanguage is [scan.Summary.UnknownLanguage].
	UnknownLanguage int64 `json:"unknown_language,omitempty"`
}

// A problemSink is the part of a scan.Sink that counts what could not be read.
type problemSink struct {
	reader  *Reader
	skipped Skipped
}

func (s *problemSink) Flush() error { return nil }

func (s *problemSink) Problem(err error) error {
	const maxErrors = 3
	if _, ok := errors.AsType[*ignore.RuleError](err); ok {
		// A bad rule hides nothing, and its file may lie outside the workspace.
		s.reader.core.config.Log.Debug("bad ignore rule", "error", err)
		return nil
	}
	s.skipped.Unreadable++
	if len(s.skipped.Errors) < maxErrors {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = s.reader.WS.Explain(failure.Path, failure.Err)
		}
		s.skipped.Errors = append(s.skipped.Errors, fmt.Sprintf("%.150s", err.Error()))
	}
	return nil
}

// A fileSink is a scan.Sink that wants only the totals of each file.
type fileSink struct {
	problemSink
	visit func(*scan.File)
}

func (*fileSink) Line(*scan.File, *scan.Line) error { return nil }

func (s *fileSink) File(f *scan.File) error {
	s.visit(f)
	return nil
}
