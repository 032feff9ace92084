package params

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// ignoredKeys are sent by clients and models out of habit, and change nothing.
var ignoredKeys = []string{
	"description", "force", "create_backup", "instruction", "wait_for_previous", "allow_large", "respect_gemini_ignore",
}

// A habit is a parameter of a client's built-in tool, which models bring to ours.
type habit struct {
	// name is ours for it. Without one it changes nothing.
	name string
	// convert, if set, gives our value for theirs.
	convert func(any) any
	// grep says that only a search of contents has it.
	grep bool
}

// habits has the parameters of Claude Code, Gemini CLI and opencode, in snake case.
var habits = map[string]habit{
	"file_path":          {name: "path"},
	"dir_path":           {name: "path"},
	"old_string":         {name: "old_text"},
	"new_string":         {name: "new_text"},
	"allow_multiple":     {name: "replace_all"},
	"respect_git_ignore": {name: "include_ignored", convert: negate},
	"no_ignore":          {name: "include_ignored"},

	"output_mode":       {name: formatKey, grep: true},
	"names_only":        {name: formatKey, grep: true, convert: formatForNamesOnly},
	"-i":                {name: "case_sensitive", grep: true, convert: negate},
	"fixed_strings":     {name: "literal", grep: true},
	"glob":              {name: "include", grep: true, convert: splitGlobs},
	"include_pattern":   {name: "include", grep: true},
	"head_limit":        {name: "max_results", grep: true},
	"total_max_matches": {name: "max_results", grep: true},
	"-C":                {name: "context_lines", grep: true},
	"context":           {name: "context_lines", grep: true},
	"-B":                {name: "before", grep: true},
	"-A":                {name: "after", grep: true},
	// Hits are always whole lines, with their numbers.
	"-n": {grep: true},
	"-o": {grep: true},
}

// A search that names its format is one of contents.
const (
	formatKey     = "output_format"
	contentFormat = "content"
)

// negate leaves what is not a boolean for the decoder to refuse.
func negate(value any) any {
	if b, ok := toBool(value); ok {
		return !b
	}
	return value
}

// splitGlobs reads "*.js *.ts" as two globs, as Claude Code does, but "My Docs/*" as one.
func splitGlobs(value any) any {
	if text, ok := value.(string); ok && strings.Contains(strings.SplitN(text, " ", 2)[0], "*") && !looksLikeList(text, true) {
		return spacedGlobs.Replace(text)
	}
	return value
}

var spacedGlobs = strings.NewReplacer(" *.", ",*.", " **/", ",**/", " !", ",!")

func formatForNamesOnly(value any) any {
	switch namesOnly, ok := toBool(value); {
	case !ok:
		return value
	case namesOnly:
		return "files_with_matches"
	}
	return nil
}

// SnakeCase returns file_path for filePath, and backup_id for backupID. It
// leaves alone a key that does not start with a small letter, such as -A.
func SnakeCase(key string) string {
	if key == "" || key[0] < 'a' || key[0] > 'z' || !strings.ContainsFunc(key, isCapital) {
		return key
	}
	var out strings.Builder
	previous := '_'
	for _, r := range key {
		if isCapital(r) && !isCapital(previous) && previous != '_' {
			out.WriteByte('_')
		}
		out.WriteRune(r)
		previous = r
	}
	return strings.ToLower(out.String())
}

func isCapital(r rune) bool { return 'A' <= r && r <= 'Z' }

// habitFor returns what a key that l lacks stands for, if anything.
func (l List) habitFor(key string) (h habit, ok bool) {
	if l.claims(key) {
		return habit{}, false
	}
	name := SnakeCase(key)
	switch {
	case l.claims(name):
		return habit{name: name}, true
	case slices.Contains(ignoredKeys, name):
		return habit{}, true
	}
	h, ok = habits[name]
	return h, ok && (h.name == "" || l.claims(h.name))
}

// respell returns object with its keys as list spells them, and without those
// that change nothing. Two spellings of one key must agree, unless one is unset.
func (d *decoder) respell(list List, object Object, at string) Object {
	var foreign []string
	for key := range object {
		if _, ok := list.habitFor(key); ok {
			foreign = append(foreign, key)
		}
	}
	if foreign == nil {
		return object
	}
	slices.Sort(foreign)
	object = maps.Clone(object)
	isGrep := false
	for _, key := range foreign {
		h, _ := list.habitFor(key)
		value := object[key]
		delete(object, key)
		isGrep = isGrep || h.grep && value != nil && value != ""
		if h.convert != nil {
			value = h.convert(value)
		}
		switch p, other := list.find(h.name), object[h.name]; {
		case p == nil || p.isUnset(value):
		case p.isUnset(other) || other == "":
			object[h.name] = value
		case value != "" && !reflect.DeepEqual(value, other):
			d.failf(at, "%s stands for %s, and their values differ; give one", quote(key), h.name)
		}
	}
	if format := list.find(formatKey); isGrep && format != nil && slices.Contains(format.Enum, contentFormat) {
		if _, value := format.pick(object); value == nil {
			object[formatKey] = contentFormat
		}
	}
	return object
}
