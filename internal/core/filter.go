package core

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"fsu/internal/workspace"
	"fsu/scan/ignore"
)

// A Filter narrows a scope. A file must pass each of its lists.
type Filter struct {
	Lists          []GlobList
	IncludeIgnored bool
}

// A GlobList keeps the files that match any of its items, unless an item that starts with ! matches.
type GlobList struct {
	// Label is what the caller calls the list.
	Label string
	Items []string
	// Types says that the items name kinds of file rather than places.
	Types bool
	// Exclude leaves out what any item matches.
	Exclude bool
}

// InForce names the lists that narrow the scope, with their items.
func (s *Scope) InForce() []string {
	var lists []string
	for _, list := range s.filter.Lists {
		if len(list.Items) > 0 && s.Root.Info.IsDir() {
			lists = append(lists, fmt.Sprintf("%s %.100s", list.Label, strings.Join(list.Items, ",")))
		}
	}
	return lists
}

func (s *Scope) applyFilter(ws *workspace.Workspace) error {
	for _, list := range s.filter.Lists {
		var keep, drop []string
		for _, item := range list.Items {
			if globs, negated := s.readItem(ws, item, list.Types); negated || list.Exclude {
				drop = append(drop, globs...)
			} else {
				keep = append(keep, globs...)
			}
		}
		if err := errors.Join(s.dropGlobs(drop, list.Types), s.keepGlobs(keep, list.Types)); err != nil {
			return fmt.Errorf("%s: %w", list.Label, err)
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
