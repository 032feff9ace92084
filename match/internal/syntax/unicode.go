package syntax

import (
	"sync"
	"unicode"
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
