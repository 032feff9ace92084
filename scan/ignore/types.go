package ignore

import (
	_ "embed" // for types.txt
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// builtinTypes has a line for each type: its name, then its globs. They are
// the ones that ripgrep 15 knows, so that -t means the same in both.
//
//go:embed types.txt
var builtinTypes string

// allTypes stands for every type in a selection.
const allTypes = "all"

// Types defines file types by globs over file names, and selects among them.
// The zero value knows the built-in types and selects nothing.
type Types struct {
	globs      map[string][]string // nil until needed
	selections []selection
}

type selection struct {
	name  string
	flags rule
}

// A Type is a name and the globs that it stands for.
type Type struct {
	Name  string
	Globs []string
}

func (t *Types) definitions() map[string][]string {
	if t.globs == nil {
		t.globs = make(map[string][]string, strings.Count(builtinTypes, "\n"))
		for line := range strings.Lines(builtinTypes) {
			fields := strings.Fields(line)
			t.globs[fields[0]] = fields[1:]
		}
	}
	return t.globs
}

// Add extends or creates a type, from "name:glob" or "name:include:a,b".
func (t *Types) Add(definition string) error {
	defined := t.definitions()
	parts := strings.Split(definition, ":")
	name, globs := parts[0], parts[1:]
	switch {
	case name == "" || name == allTypes || strings.ContainsFunc(name, isNotAlphanumeric):
		return fmt.Errorf("invalid definition %q: a type's name is letters and digits, and not %q", definition, allTypes)
	case len(parts) == 3 && parts[1] == "include":
		globs = nil
		for other := range strings.SplitSeq(parts[2], ",") {
			if defined[other] == nil {
				return fmt.Errorf("invalid definition %q: unrecognized file type: %s", definition, other)
			}
			globs = append(globs, defined[other]...)
		}
	case len(parts) != 2 || parts[1] == "":
		return fmt.Errorf("invalid definition %q: write name:glob, as in html:*.html, or name:include:type,type", definition)
	}
	defined[name] = append(defined[name], globs...)
	return nil
}

func isNotAlphanumeric(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

// Clear forgets a type.
func (t *Types) Clear(name string) { delete(t.definitions(), name) }

// Select limits the search to the type name and any others selected. The name
// "all" stands for every type defined so far. An unknown name fails in [New].
func (t *Types) Select(name string) { t.choose(name, 0) }

// Negate leaves out the type name. For a file of several chosen types, the
// last call to Select or Negate decides.
func (t *Types) Negate(name string) { t.choose(name, negated) }

func (t *Types) choose(name string, flags rule) {
	defined := t.definitions()
	if name != allTypes {
		t.selections = append(t.selections, selection{name, flags})
		return
	}
	for name := range defined {
		t.selections = append(t.selections, selection{name, flags})
	}
}

// List returns every type, with names and globs sorted.
func (t *Types) List() []Type {
	var list []Type
	for _, name := range slices.Sorted(maps.Keys(t.definitions())) {
		list = append(list, Type{name, slices.Sorted(slices.Values(t.globs[name]))})
	}
	return list
}

func (t *Types) compile(list *ruleList) error {
	for _, s := range t.selections {
		if t.globs[s.name] == nil {
			return fmt.Errorf("unrecognized file type: %s", s.name)
		}
		for _, pattern := range t.globs[s.name] {
			globs, err := parseGlob(pattern, syntax{strict: true})
			if err != nil {
				return globError(pattern, err)
			}
			if err := list.addGlobs(globs, false, s.flags); err != nil {
				return err
			}
		}
	}
	return nil
}
