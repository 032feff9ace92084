package code

import (
	"fmt"
	"slices"
	"strings"

	"fsu/match"
	"fsu/match/code/internal/lex"
)

// A Place is a part of source text to which a search can be confined.
type Place uint8

// A match is InCode if it starts there, so that it may take in a string. It is
// InComments or InStrings if all of it is, apart from white space between two of
// them, and InDefinitions if it overlaps the name of a definition.
const (
	Anywhere Place = iota
	InCode
	InComments
	InStrings
	InDefinitions
)

var placeNames = [...]string{"", "code", "comments", "strings", "definitions"}

// ParsePlace returns the place called code, comments, strings or definitions.
// The empty name is Anywhere.
func ParsePlace(name string) (Place, error) {
	i := slices.Index(placeNames[:], name)
	if i < 0 {
		return 0, fmt.Errorf("%q is not one of %s", name, strings.Join(placeNames[1:], ", "))
	}
	return Place(i), nil
}

func (p Place) String() string { return placeNames[p] }

// A Filter picks matches by the structure of the text. The zero value keeps them all.
type Filter struct {
	In Place
	// Symbol, if set, narrows InDefinitions to those that it names.
	// Search for its [SymbolRegex].
	Symbol string
	// Pattern, if set, gives the matches itself. Search for its [Pattern.Regex].
	Pattern *Pattern
	// Language, if set, is that of a file which the user named, and whose name does not tell.
	Language *Language
}

// IsSet reports whether q needs to know the structure.
func (q *Filter) IsSet() bool { return q.In != Anywhere || q.Pattern != nil }

// Check refuses a filter that can keep nothing.
func (q *Filter) Check() error {
	if q.Pattern != nil && q.In > InCode {
		return fmt.Errorf("a structural pattern matches code, so it cannot be confined to %s", q.In)
	}
	if q.Symbol != "" && SymbolName(q.Symbol) == "" {
		return fmt.Errorf("%q does not end in a name", q.Symbol)
	}
	return nil
}

// LanguageOf returns the language in which q reads a file, or nil if it cannot.
// Markdown has definitions, but no code, comments or strings.
func (q *Filter) LanguageOf(name string, named bool) *Language {
	lang := ForFile(name)
	if lang == nil && named {
		lang = q.Language
	}
	if lang != nil && lang.family == lex.FamilyMarkdown && q.IsSet() && q.In != InDefinitions {
		return nil
	}
	return lang
}

// UnknownFiles words a count of the files for which LanguageOf is nil, and that may match.
func UnknownFiles(n int64) string {
	if n == 1 {
		return "1 file that may match but is not code in a known language"
	}
	return fmt.Sprintf("%d files that may match but are not code in a known language", n)
}

// SymbolRegex returns a pattern of package match that finds the name in each
// definition of symbol.
func SymbolRegex(symbol string) string {
	name := SymbolName(symbol)
	if sign, ok := strings.CutPrefix(name, "operator"); ok && sign != "" && !lex.IsWordByte(sign[0]) {
		return `operator[ \t]*` + match.Quote(strings.TrimSpace(sign))
	}
	return tokenRegex(name)
}

// tokenRegex matches text, and as a whole word if it is one, which lets an
// index rule out more.
func tokenRegex(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 || r == '$' || !lex.IsWordByte(byte(r)) }) {
		return match.Quote(text)
	}
	return `(?-u:\b)` + text + `(?-u:\b)`
}

// maxPrefilterLiterals is as many as tell files apart. More would only add states.
const maxPrefilterLiterals = 6

// Regex returns a pattern of package match, for its option Multiline, that matches
// in every text in which p does: p's longest literals, in order, with anything between.
func (p *Pattern) Regex() string {
	const anything = `(?s-u:.)*?`
	literals := p.Literals()
	literals = literals[:min(len(literals), maxPrefilterLiterals)]
	var order []string
	for _, lang := range Languages() {
		form := p.forms[lang]
		if form == nil || form.err != nil {
			continue
		}
		own := form.inOrder(literals)
		if order != nil && !slices.Equal(order, own) {
			// One language takes for a comment what another takes for code.
			order = literals[:1]
			break
		}
		order = own
	}
	var regex strings.Builder
	for _, literal := range order {
		regex.WriteString(tokenRegex(literal) + anything)
	}
	if order == nil {
		regex.WriteString(anything)
	}
	return regex.String()
}

// inOrder returns literals in the order in which m first has them.
func (m *form) inOrder(literals []string) []string {
	var order []string
	for i := lex.Padding; i < m.Limit(); i++ {
		if text := string(m.Text(i)); slices.Contains(literals, text) && !slices.Contains(order, text) {
			order = append(order, text)
		}
	}
	return order
}
