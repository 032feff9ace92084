package syntax

import (
	"strings"
	"sync"
	"unicode"

	regexp2 "github.com/dlclark/regexp2/v2/syntax"
)

// Word returns the characters of \w, as Unicode Technical Standard 18 defines them.
var Word = sync.OnceValue(func() Class {
	return alphabetic().union(fromTables(unicode.Pc, unicode.Join_Control, unicode.Nd, unicode.M))
})

var (
	wideDigits = sync.OnceValue(func() Class { return fromTables(unicode.Nd) })
	wideSpaces = sync.OnceValue(func() Class { return fromTables(unicode.White_Space) })
)

func alphabetic() Class {
	return fromTables(unicode.Other_Uppercase, unicode.Other_Lowercase, unicode.Nl, unicode.Other_Alphabetic, unicode.L)
}

func fromTables(tables ...*unicode.RangeTable) Class {
	var all Class
	for _, table := range tables {
		c := make(Class, 0, 2*(len(table.R16)+len(table.R32)))
		for _, r := range table.R16 {
			c = c.pushStrided(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			c = c.pushStrided(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		all = all.union(c)
	}
	return all
}

func (c Class) pushStrided(lo, hi, stride rune) Class {
	if stride == 1 {
		return c.push(Range{lo, hi})
	}
	for r := lo; r <= hi; r += stride {
		c = c.push(Range{r, r})
	}
	return c
}

// shorthandClass returns the class of \d, \s or \w.
func shorthandClass(letter rune, wide bool) Class {
	switch {
	case letter == 'd' && wide:
		return wideDigits()
	case letter == 's' && wide:
		return wideSpaces()
	case wide:
		return Word()
	case letter == 'd':
		return posixClass("digit")
	case letter == 's':
		return posixClass("space")
	}
	return posixClass("word")
}

// posixClass returns the class written [:name:], or nil.
func posixClass(name string) Class {
	for _, known := range [...]struct{ name, bounds string }{
		{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"ascii", "\x00\x7f"}, {"blank", "\t\t  "},
		{"cntrl", "\x00\x1f\x7f\x7f"}, {"digit", "09"}, {"graph", "!~"}, {"lower", "az"},
		{"print", " ~"}, {"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"},
		{"word", "09AZ__az"}, {"xdigit", "09AFaf"},
	} {
		if known.name != name {
			continue
		}
		var c Class
		for b := known.bounds; b != ""; b = b[2:] {
			c = append(c, Range{rune(b[0]), rune(b[1])})
		}
		return c
	}
	return nil
}

// property returns the class written \p{query}, or nil.
func property(query string) Class {
	if c := standardProperty(query); c != nil {
		return c
	}
	return borrowedProperty(query)
}

// borrowedProperty reads the tables of regexp2, for the properties that the standard
// library lacks, such as Emoji and Script_Extensions. It can only test one character
// at a time, which takes some milliseconds.
func borrowedProperty(query string) Class {
	// Its ECMAScript mode knows more properties, but only by their exact names.
	for _, mode := range []regexp2.RegexOptions{0, regexp2.ECMAScript | regexp2.Unicode} {
		tree, err := regexp2.Parse(`\p{`+query+`}`, regexp2.ParseOptions{RegexOptions: mode})
		if err != nil || len(tree.Root.Children) != 1 || tree.Root.Children[0].Set == nil {
			continue
		}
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

func standardProperty(query string) Class {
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
	switch loose(key) {
	case "gc", "generalcategory":
		return category(loose(value))
	case "sc", "script":
		return script(loose(value))
	}
	return nil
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
	for key, table := range tables {
		if loose(key) == name {
			return fromTables(table).intersect(allChars)
		}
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

// The abbreviations of Unicode's scripts in current use, and of its properties.
const (
	scriptAliases = " arab=arabic armn=armenian beng=bengali bopo=bopomofo brai=braille cher=cherokee" +
		" copt=coptic cyrl=cyrillic deva=devanagari ethi=ethiopic geor=georgian grek=greek gujr=gujarati" +
		" guru=gurmukhi hang=hangul hani=han hebr=hebrew hira=hiragana kana=katakana khmr=khmer knda=kannada" +
		" laoo=lao latn=latin mlym=malayalam mong=mongolian mymr=myanmar orya=oriya sinh=sinhala syrc=syriac" +
		" taml=tamil telu=telugu tfng=tifinagh thaa=thaana tibt=tibetan yiii=yi zinh=inherited zyyy=common "
	propertyAliases = " ahex=asciihexdigit alpha=alphabetic bidic=bidicontrol dia=diacritic ext=extender" +
		" hex=hexdigit ideo=ideographic joinc=joincontrol lower=lowercase" +
		" qmark=quotationmark ri=regionalindicator space=whitespace term=terminalpunctuation" +
		" uideo=unifiedideograph upper=uppercase vs=variationselector wspace=whitespace "
)

func unabbreviate(aliases, name string) string {
	if _, rest, ok := strings.Cut(aliases, " "+name+"="); ok {
		name, _, _ = strings.Cut(rest, " ")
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
	return lookupTable(unicode.Properties, name)
}
