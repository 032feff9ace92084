package syntax

import (
	"iter"
	"maps"
	"strings"
	"unicode"

	regexp2 "github.com/dlclark/regexp2/v2/syntax"
)

// property returns the class written \p{query}, or nil.
func property(query string) Class {
	key, value, keyed := strings.Cut(strings.Replace(query, ":", "=", 1), "=")
	if !keyed {
		name := loose(query)
		for _, lookup := range []func(string) Class{category, script, binaryProperty} {
			if c := lookup(name); c != nil {
				return c
			}
		}
		return nil
	}
	value = loose(value)
	switch loose(key) {
	case "gc", "generalcategory":
		return category(value)
	case "sc", "script":
		return script(value)
	case "scx", "scriptextensions":
		return regexp2Class("scx=", maps.Keys(unicode.Scripts), unabbreviate(scriptAliases, value))
	case "gcb", "graphemeclusterbreak":
		return regexp2Class("gcb=", strings.FieldsSeq(graphemeBreaks), value)
	case "sb", "sentencebreak":
		return regexp2Class("sb=", strings.FieldsSeq(sentenceBreaks), value)
	case "wb", "wordbreak":
		return regexp2Class("wb=", strings.FieldsSeq(wordBreaks), value)
	}
	return nil
}

// regexp2Class reads a table of regexp2 that the standard library lacks, such as Emoji.
// Only a name among those known reaches regexp2, so that its own syntax, which
// grows with each version, never becomes ours.
func regexp2Class(key string, known iter.Seq[string], name string) Class {
	exact, found := spelling(known, name)
	if !found {
		return nil
	}
	// Some tables exist only in its ECMAScript mode, and some only outside it.
	for _, mode := range []regexp2.RegexOptions{regexp2.ECMAScript | regexp2.Unicode, 0} {
		tree, err := regexp2.Parse(`\p{`+key+exact+`}`, regexp2.ParseOptions{RegexOptions: mode})
		if err != nil || len(tree.Root.Children) != 1 || tree.Root.Children[0].Set == nil {
			continue
		}
		// It can only test one character at a time, which takes some milliseconds.
		var c Class
		for r := range allChars.Members {
			if tree.Root.Children[0].Set.Contains(r) {
				c = c.push(Range{r, r})
			}
		}
		return c
	}
	return nil
}

// spelling finds the known name whose loose form is name.
func spelling(known iter.Seq[string], name string) (exact string, found bool) {
	for exact := range known {
		if loose(exact) == name {
			return exact, true
		}
	}
	return "", false
}

// loose drops what Unicode ignores when it compares property names.
func loose(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return strings.TrimPrefix(name, "is")
}

func lookupTable(tables map[string]*unicode.RangeTable, name string) Class {
	if exact, found := spelling(maps.Keys(tables), name); found {
		return fromTables(tables[exact]).intersect(allChars)
	}
	return nil
}

func category(name string) Class {
	switch name {
	case "any":
		return allChars
	case "ascii":
		return allASCII
	case "assigned":
		return allChars.Minus(fromTables(unicode.Cn))
	}
	for alias, short := range unicode.CategoryAliases {
		if loose(alias) == name {
			name = loose(short)
			break
		}
	}
	return lookupTable(unicode.Categories, name)
}

func unabbreviate(aliases, name string) string {
	for alias := range strings.FieldsSeq(aliases) {
		if full, ok := strings.CutPrefix(alias, name+"="); ok {
			return full
		}
	}
	return name
}

func script(name string) Class {
	return lookupTable(unicode.Scripts, unabbreviate(scriptAliases, name))
}

// binaryProperty adds to Go's tables the properties that Unicode derives from them.
func binaryProperty(name string) Class {
	name = unabbreviate(propertyAliases, name)
	switch name {
	case "alphabetic":
		return alphabetic()
	case "lowercase":
		return fromTables(unicode.Ll, unicode.Other_Lowercase)
	case "uppercase":
		return fromTables(unicode.Lu, unicode.Other_Uppercase)
	case "cased":
		return fromTables(unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "math":
		return fromTables(unicode.Sm, unicode.Other_Math)
	}
	if c := lookupTable(unicode.Properties, name); c != nil {
		return c
	}
	return regexp2Class("", strings.FieldsSeq(regexp2Properties), name)
}
