package code

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"fsu/match/code/internal/lex"
)

// MayDefine reports whether a line could hold the name of a definition called
// name. It is far cheaper than Parse. It may be true of a line that defines
// nothing, and is never false of the Line of a Definition.
func (l *Language) MayDefine(line []byte, name string) bool {
	if name == "" || lex.WordEnd([]byte(name), 0) < len(name) {
		return true // "operator ==" can be spelt in many ways
	}
	l.prepare()
	for at := 0; ; {
		n := bytes.Index(line[at:], []byte(name))
		if n < 0 {
			return false
		}
		start := at + n
		at = lex.WordEnd(line, start)
		isWhole := at == start+len(name) && (start == lex.TextStart(line) || !lex.IsWordByte(lex.ByteAt(line, start-1)))
		if isWhole && l.mayDefineAt(line, start, at) {
			return true
		}
	}
}

// mayDefineAt judges a name by its neighbours on its line.
func (l *Language) mayDefineAt(src []byte, start, end int) bool {
	from, isFirst := lex.IndentBefore(src, start)
	rest := lex.SkipBlanks(src, end)
	next := lex.ByteAt(src, rest)
	if next == 0 || next == '/' || next == '\\' {
		next = '\n' // the rest is on another line, or behind a comment
	}
	var previous byte
	wordStart := from
	if !isFirst {
		previous = src[from-1]
		for wordStart > lex.TextStart(src) && lex.IsWordByte(src[wordStart-1]) {
			wordStart--
		}
	}
	if l.family == lex.FamilyC && string(src[wordStart:from]) == "define" {
		return true
	}
	before := l.words[string(src[wordStart:from])]
	follows := func(set string) bool { return strings.IndexByte(set, previous) >= 0 }
	precedes := func(set string) bool { return strings.IndexByte(set, next) >= 0 }
	if previous == '/' && lex.ByteAt(src, from-2) == '*' {
		return true
	}
	switch l.family {
	case lex.FamilyMarkdown:
		return previous == '#' || isFirst && next == '\n'
	case lex.FamilyPython:
		return before.Kind != 0 || isFirst && precedes("=:\n")
	case lex.FamilyGo:
		return before.Kind != 0 || isFirst && next != '.' && (next != '(' || !passesValues(src, rest)) || follows(",;(") && !precedes("(.") || follows("){;") && precedes("([")
	case lex.FamilyRust:
		return before.Kind != 0 || previous == '!' || !precedes("(.!") || isFirst && next != '.' && next != '(' || string(src[wordStart:from]) == "for"
	case lex.FamilyScript:
		if previous == '.' {
			return precedes("=\n{")
		}
		isMember := (isFirst || follows("{};,*)")) && next != '.' && (next != '(' || !passesValues(src, rest) || follows("*"))
		return before.Kind != 0 || before.Role&lex.Modifier != 0 || follows("\"'") || isMember
	}
	switch {
	case followsDefine(src, wordStart), next == '(' && passesValues(src, rest):
		return false
	case before.Kind != 0:
		return !precedes("*&),;")
	case before.Role&(lex.Statement|lex.Prefix) != 0 && l.has(lex.Macros), before.Role&lex.Statement != 0:
		return false
	case isFirst && next == '(':
		// In C this is a call, unless it starts the line.
		return l.has(lex.Classes) && (l.has(lex.Macros) || !passesName(src, rest)) || from == start
	case previous == '(':
		return next == ')' && lex.ByteAt(src, lex.SkipBlanks(src, rest+1)) == '('
	case next >= 'a' && next <= 'z':
		// Any other word shows that this is prose, or a type.
		return lex.HasPrefix(src[rest:], "asm") || lex.HasPrefix(src[rest:], "final")
	case !l.has(lex.Classes) && (follows("&:>?") || next == ':'):
		return false
	case previous == ',':
		return next != '('
	case previous == '.':
		return l.has(lex.Verbatim)
	}
	return !follows("=!+-|/%<[\"") && (previous != '>' || lex.ByteAt(src, from-2) != '-') && !precedes(".-+|*&")
}

// followsDefine reports whether the word at start is the name in a #define.
func followsDefine(src []byte, start int) bool {
	end, _ := lex.IndentBefore(src, start)
	return bytes.HasSuffix(src[:end], []byte("#define"))
}

// passesValues reports whether the "(" at open starts arguments that cannot be
// parameters, going by the first two: a literal, an address or a member.
func passesValues(src []byte, open int) bool {
	at := open + 1
	for range 2 {
		if c := lex.ByteAt(src, at); lex.IsDigit(c) || c == '"' || c == '\'' || c == '&' || c == '!' {
			return true
		}
		at = lex.WordEnd(src, at)
		if !lex.HasPrefix(src[at:], ", ") {
			break
		}
		at += 2
	}
	return lex.HasPrefix(src[at:], "->")
}

// passesName reports whether the first thing after the "(" at open is a bare
// name. In Java and C# a parameter has a type as well.
func passesName(src []byte, open int) bool {
	c := lex.ByteAt(src, lex.WordEnd(src, open+1))
	return lex.IsWordByte(lex.ByteAt(src, open+1)) && (c == ',' || c == ')' || c == '(')
}

// Rank orders the definitions of one name, the likeliest lowest: real bodies
// before prototypes, and source before tests, tools and vendored copies. The
// path is slash-separated, and relative to the root of the search.
func Rank(path string, d *Definition) int {
	rank := 0
	switch {
	case d.Kind == Heading:
		rank = 4000
	case d.minor:
		rank = 2000
	case d.Prototype:
		rank = 1000
	case d.Kind == Field:
		rank = 300
	case d.Kind == Variable:
		rank = 40
	case d.Kind == Method && d.Parent != nil && d.Parent.Name == d.Name:
		rank = 30 // a constructor comes after its class
	}
	if d.Parent != nil && (d.Parent.Kind == Function || d.Parent.Kind == Method) {
		rank += 200
	}
	if !strings.HasSuffix(path, ".h") && d.current().main.lang.has(lex.Macros) && (d.Kind == Macro || lex.HasPrefix(d.file.main.Src[d.Start:], "static")) {
		rank += 50 // private to its file
	}
	aside, depth := 0, 0
	for part := range strings.SplitSeq(strings.ToLower(path), "/") {
		depth++
		switch {
		case lex.Listed("vendor vendored _vendor third_party thirdparty node_modules site-packages external deps dist", part),
			strings.Contains(part, ".min."):
			aside = max(aside, 600)
		case lex.Listed("test tests testing testdata __tests__ selftests fixtures mocks", part), isTestName(part):
			aside = max(aside, 500)
		case lex.Listed("tools scripts examples example samples bench benches benchmarks doc docs documentation", part):
			aside = max(aside, 400)
		}
	}
	return rank + aside + min(depth, 19)
}

func isTestName(name string) bool {
	return strings.HasPrefix(name, "test_") || containsAny([]byte(name), "_test. .test. .spec. _tests. test.java tests.cs")
}

// SymbolName returns the plain name in a symbol, which is what to search for:
// "f" for "T.f@12".
func SymbolName(symbol string) string {
	symbol, _ = SplitSymbol(symbol)
	return symbol[strings.LastIndexAny(symbol, ".:")+1:]
}

// SplitSymbol returns "T.f" and 12 for "T.f@12". The line is 0 if the symbol has none.
func SplitSymbol(symbol string) (name string, line int) {
	if name, digits, ok := strings.CutLast(symbol, "@"); ok {
		if line, err := strconv.Atoi(digits); err == nil && line > 0 {
			return name, line
		}
	}
	return symbol, 0
}

// Lookup returns the definitions that a symbol names, in order. A symbol is a
// name, or the end of a qualified name such as "Type.method" or "Type::method".
// "@" and a line number after it pick the definition that holds that line.
func (f *File) Lookup(symbol string) []*Definition {
	name, line := SplitSymbol(symbol)
	dotted := "." + strings.ReplaceAll(name, "::", ".")
	var found, onLine []*Definition
	defs := f.Definitions()
	for i := range defs {
		d := &defs[i]
		isNamed := d.Name == name || d.Name == symbol || strings.HasSuffix(dotted, d.Name) && strings.HasSuffix("."+d.QualifiedName(), dotted)
		if isNamed && (line == 0 || d.Name == symbol || d.DocLine <= line && line <= d.EndLine) {
			found = append(found, d)
			if d.Line == line {
				onLine = append(onLine, d)
			}
		}
	}
	if onLine != nil {
		return onLine
	}
	return found
}

// Resolve returns the one definition that a symbol names, or a [*SymbolError].
// A type is preferred to its constructors and impl blocks, and a C function to
// its prototypes. Any other choice is the caller's to make.
func (f *File) Resolve(symbol string) (*Definition, error) {
	found := f.Lookup(symbol)
	var best *Definition
	for _, d := range found {
		if best == nil || d.outranks(best) {
			best = d
		}
	}
	for _, d := range found {
		if d != best && !best.outranks(d) {
			best = nil
			break
		}
	}
	switch {
	case found == nil:
		return nil, &SymbolError{Symbol: symbol, Similar: f.similar(symbol)}
	case best == nil:
		return nil, &SymbolError{Symbol: symbol, Candidates: found}
	}
	return best, nil
}

// maxSimilar is how many names a miss suggests.
const maxSimilar = 5

// similar returns the qualified names of definitions whose own name, in any case, is
// a word of symbol. Later words come first, so "(*T).m()" gives T.m before T.
func (f *File) similar(symbol string) (names []string) {
	words := strings.FieldsFunc(symbol, func(r rune) bool { return r < utf8.RuneSelf && !lex.IsWordByte(byte(r)) })
	defs := f.Definitions()
	// Each word costs a pass over the definitions.
	const maxWords = 32
	for _, word := range slices.Backward(words[:min(len(words), maxWords)]) {
		for i := range defs {
			d := &defs[i]
			if len(names) < maxSimilar && strings.EqualFold(d.Name, word) && !slices.Contains(names, d.QualifiedName()) {
				names = append(names, d.QualifiedName())
			}
		}
	}
	return names
}

// outranks reports whether other only serves d, which has the same name.
func (d *Definition) outranks(other *Definition) bool {
	switch {
	case other.Kind == Impl:
		return d.Kind != Impl && d.Kind.hasMethods()
	case d.Kind.hasMethods():
		return other.Kind == Method && (other.Parent == d || other.owner == d.Name)
	}
	lang := d.file.main.lang
	if !lang.has(lex.Macros) || d.Prototype || !other.Prototype || d.Kind != other.Kind || d.QualifiedName() != other.QualifiedName() {
		return false
	}
	return !lang.has(lex.Classes) || d.parameters() == other.parameters()
}

// parameters returns the signature from the name on.
func (d *Definition) parameters() string {
	return strings.Join(strings.Fields(string(d.file.main.Src[d.NameStart:max(d.NameStart, d.headEnd)])), "")
}

// A SymbolError reports a symbol that names no definition, or several.
type SymbolError struct {
	Symbol     string
	Candidates []*Definition
	// Similar holds names that may have been meant, if there is no candidate.
	Similar []string
}

// maxListed keeps the message short when a name has very many definitions.
const maxListed = 20

func (e *SymbolError) Error() string {
	if len(e.Similar) > 0 {
		return fmt.Sprintf("no definition of %q was found; the file has %s", e.Symbol, strings.Join(e.Similar, ", "))
	}
	if len(e.Candidates) == 0 {
		return fmt.Sprintf("no definition of %q was found", e.Symbol)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%q names %d definitions; give one of these as the symbol:", e.Symbol, len(e.Candidates))
	for i, d := range e.Candidates {
		if i == maxListed {
			fmt.Fprintf(&b, "\n  and %d more", len(e.Candidates)-i)
			break
		}
		fmt.Fprintf(&b, "\n  %s@%d  %s", d.QualifiedName(), d.Line, d.Signature())
	}
	return b.String()
}
