package code

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"fsu/match/code/internal/lex"
)

// A Kind is the sort of thing that a Definition defines.
type Kind uint8

// A trait is an Interface, a record a Class, and a namespace a Module. A Field
// is a variable or property of a class.
const (
	Function Kind = iota + 1
	Method
	Class
	Struct
	Union
	Enum
	Interface
	Impl
	Type
	Module
	Macro
	Constant
	Variable
	Field
	Heading
)

var kindNames = [...]string{
	"", "function", "method", "class", "struct", "union", "enum", "interface", "impl",
	"type", "module", "macro", "constant", "variable", "field", "heading",
}

// String returns the kind's name in lower case.
func (k Kind) String() string { return kindNames[k] }

func (k Kind) hasMethods() bool { return k >= Class && k <= Impl }

// A Definition is a named part of a File, and is good until the next Parse. To
// keep it longer, copy its fields and the results of its methods.
type Definition struct {
	Kind Kind
	Name string
	// Prototype is true of a declaration whose body is elsewhere.
	Prototype bool
	// Doubt says why the definition cannot be cut out safely. It is empty if it can.
	Doubt string

	// The definition is the bytes from Start to End, with its keywords and any
	// closing ";". From DocStart it includes its doc comment and decorators.
	DocStart, Start, End int
	NameStart            int
	// These are the lines of DocStart, Start, the name and the last byte.
	DocLine, StartLine, Line, EndLine int

	Parent *Definition // the definition that holds it, or nil
	Depth  int         // how many do

	file       *File
	parse      int    // which of the file's
	owner      string // the type that a method names for itself
	keyword    string // in Go, the keyword of the group that holds it
	decorators int    // where they start, or Start
	headEnd    int    // where the signature ends
	item       extent // what to delete, if it is one of a list of variables
	unscoped   bool   // Parent is no part of its name
	minor      bool   // it is seldom what a search for the name is after
	listed     bool   // a comma parts it from its neighbours
	alone      bool   // it is all of a Python block
}

// The doubts.
const (
	doubtSyntax    = "the file's brackets or strings do not balance"
	doubtShared    = "it shares its statement with something else"
	doubtCondition = "it starts and ends in different arms of an #if"
	doubtMacro     = "a macro beside it may or may not be part of it"
	doubtLent      = "the constant after it takes its value from it"
	doubtSection   = "only a part of the file was parsed"
	doubtEnd       = "its end is not clear"
)

// Definitions returns the text's definitions in order, each before those that
// it holds.
func (f *File) Definitions() []Definition {
	if f.found {
		return f.defs
	}
	f.found = true
	finder := finder{stream: f.main, file: f}
	finder.scope(lex.Padding, finder.Limit(), scope{})
	f.addMacros()
	f.defs = slices.DeleteFunc(f.defs, func(d Definition) bool { return !f.passesLineTest(&d) })
	byExtent := func(a, b Definition) int { return cmp.Or(a.decorators-b.decorators, b.End-a.End) }
	if !slices.IsSortedFunc(f.defs, byExtent) {
		slices.SortStableFunc(f.defs, byExtent)
	}
	var previous *Definition
	for i := range f.defs {
		f.complete(&f.defs[i], previous)
		previous = &f.defs[i]
	}
	return f.defs
}

// passesLineTest holds the finder to the promise of [Language.MayDefine].
func (f *File) passesLineTest(d *Definition) bool {
	name := d.NameStart
	isPlain := lex.HasPrefix(f.main.Src[name:], d.Name) && lex.WordEnd(f.main.Src, name) == name+len(d.Name)
	return d.Kind == Heading || !isPlain || f.main.lang.mayDefineAt(f.main.Src, name, name+len(d.Name))
}

// complete fills in what follows from a definition's place in the file.
func (f *File) complete(d, previous *Definition) {
	d.file, d.parse = f, f.parses
	d.Parent = previous
	for p := previous; p != nil && (p.End < d.End || p.Start == d.Start && p.End == d.End); p = p.Parent {
		d.Parent = p.Parent
	}
	if d.Parent != nil {
		d.Depth = d.Parent.Depth + 1
	}
	if previous != nil && previous.decorators == d.decorators {
		d.DocStart = previous.DocStart
	} else {
		d.DocStart = f.docStart(d.decorators)
	}
	d.Line = f.Line(d.NameStart)
	lineOf := func(offset int) int {
		i := d.Line - 1 - f.linesBefore
		if offset <= int(f.newlines[i]) && (i == 0 || offset > int(f.newlines[i-1])) {
			return d.Line
		}
		return f.Line(offset)
	}
	d.DocLine, d.StartLine, d.EndLine = lineOf(d.DocStart), lineOf(d.Start), lineOf(d.End-1)
	switch {
	case f.isSection:
		d.Doubt = doubtSection
	case f.fault.What != "":
		d.Doubt = doubtSyntax
	case d.DocLine != d.EndLine && f.tokens.ArmAt(d.decorators) != f.tokens.ArmAt(d.End-1):
		d.Doubt = doubtCondition
	}
}

// docStart returns the start of the comments that stand directly above start.
func (f *File) docStart(start int) int {
	src, lang := f.main.Src, f.main.lang
	doc, at := start, start
	for i := f.commentAfter(start) - 1; i >= 0; i-- {
		from, to := int(f.tokens.Comments[i].Start), int(f.tokens.Comments[i].End)
		newlines := 0
		for at > to && src[at-1] <= ' ' {
			at--
			if src[at] == '\n' {
				newlines++
			}
		}
		text := src[from:to]
		// These compilers attach a doc comment across blank lines.
		isDoc := lang.family == lex.FamilyRust && lex.HasPrefix(text, "///") || lang.name == "Java" && doc == start && lex.HasPrefix(text, "/**")
		if at > to || newlines > 1 && !isDoc || lang.isAboutFile(text) {
			break
		}
		if _, isFirst := lex.IndentBefore(src, from); isFirst {
			doc = from
		}
		if from == lex.TextStart(src) && isNotice(src[from:start]) {
			return f.afterNotice(i, start)
		}
		at = from
	}
	return doc
}

// isAboutFile reports whether a comment is for the file or module, wherever it
// stands. In C and C++ a "!" marks an ordinary doc comment.
func (l *Language) isAboutFile(comment []byte) bool {
	if lex.HasPrefix(comment, "//!") || lex.HasPrefix(comment, "/*!") {
		return l.family != lex.FamilyC
	}
	return lex.HasPrefix(comment, "#!") || lex.HasPrefix(comment, "/// <reference") || lex.HasPrefix(comment, "# -*-")
}

func isNotice(text []byte) bool {
	text = bytes.ToLower(text)
	return bytes.Contains(text, []byte("copyright")) || bytes.Contains(text, []byte("license"))
}

// afterNotice returns the start of the doc comment in a run of comments that
// opens the file with a licence. Only a block comment of its own can be told
// from the licence.
func (f *File) afterNotice(first, start int) int {
	last := f.commentAfter(start) - 1
	text := f.main.Src[f.tokens.Comments[last].Start:f.tokens.Comments[last].End]
	if last > first && lex.HasPrefix(text, "/*") && !isNotice(text) {
		return int(f.tokens.Comments[last].Start)
	}
	return start
}

// Enclosing returns the innermost definition that holds an offset, counting its
// doc comment, or nil.
func (f *File) Enclosing(offset int) *Definition {
	defs := f.Definitions()
	i := sort.Search(len(defs), func(i int) bool { return defs[i].DocStart > offset })
	if i == 0 {
		return nil
	}
	d := &defs[i-1]
	for d != nil && d.End <= offset {
		d = d.Parent
	}
	return d
}

// QualifiedName returns the name after those of what holds it, joined by dots,
// as in "Type.method". A heading has only its own.
func (d *Definition) QualifiedName() string {
	var parts []string
	for ; d != nil; d = d.Parent {
		parts = append(parts, d.Name)
		if d.owner != "" {
			parts = append(parts, d.owner)
		}
		if d.unscoped {
			break
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// current returns the definition's File. It panics if that now holds another
// text, in which the offsets would pick out the wrong bytes.
func (d *Definition) current() *File {
	if d.parse != d.file.parses {
		panic("code: a Definition was used after its File parsed another text")
	}
	return d.file
}

// maxSignature is about as much as a reader takes in on one line.
const maxSignature = 160

// Signature returns the definition up to its body, on one line, without
// comments or decorators. A long one is cut, and ends in "…".
func (d *Definition) Signature() string {
	f := d.current()
	src := f.main.Src
	comment := f.commentAfter(d.Start)
	var line []byte
	spaced := false
	for at := d.Start; at < d.headEnd && len(line) <= maxSignature; at++ {
		c := src[at]
		switch {
		case comment < len(f.tokens.Comments) && int(f.tokens.Comments[comment].Start) == at:
			at = int(f.tokens.Comments[comment].End) - 1
			comment++
			spaced = true
		case c <= ' ' || c == '\\' && lex.ByteAt(src, lex.SkipBlanks(src, at+1)) == '\n':
			spaced = true
		default:
			if n := len(line); spaced && n > 0 {
				if c == ')' {
					line = bytes.TrimSuffix(line, []byte(","))
				} else if line[n-1] != '(' {
					line = append(line, ' ')
				}
			}
			line, spaced = append(line, c), false
		}
	}
	if len(line) <= maxSignature {
		return string(line)
	}
	cut := maxSignature
	for cut > 0 && !utf8.RuneStart(line[cut]) {
		cut--
	}
	return string(line[:cut]) + "…"
}
