package syntax

import (
	"strings"
	"sync"
	"unicode"
)

var word struct {
	once  sync.Once
	class Class
}

// Word returns the characters of \w, as Unicode Technical Standard 18 defines them.
func Word() Class {
	word.once.Do(func() {
		word.class = alphabetic().union(fromTables(unicode.Pc, unicode.Join_Control, unicode.Nd, unicode.M))
	})
	return word.class
}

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

// perlClass returns the class of \d, \s or \w.
func perlClass(letter rune, wide bool) Class {
	switch {
	case letter == 'd' && wide:
		return fromTables(unicode.Nd)
	case letter == 's' && wide:
		return fromTables(unicode.White_Space)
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
		return allChars.minus(fromTables(unicode.Cn))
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
		" hex=hexdigit ideo=ideographic idc=idcontinue ids=idstart joinc=joincontrol lower=lowercase" +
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
	case "graphemeextend":
		return fromTables(unicode.Me, unicode.Mn, unicode.Other_Grapheme_Extend)
	case "idstart":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_ID_Start).minus(fromTables(unicode.Pattern_Syntax))
	case "idcontinue":
		return binaryProperty("idstart").union(fromTables(unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue))
	}
	return lookupTable(unicode.Properties, name)
}
