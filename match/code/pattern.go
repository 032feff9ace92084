package code

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fsu/match/code/internal/lex"
)

// maxPatternTokens bounds a pattern, and with it the matcher's recursion.
const maxPatternTokens = 2000

// ErrTooComplex is returned where matching or rewriting would take time or
// memory out of proportion to the text.
var ErrTooComplex = errors.New("the pattern can match this file in too many ways; use fewer holes, or put more code between them")

// A Pattern is code with holes. $A is one expression, $$$A any number of
// arguments or statements, and $_ and $$$ are the same without a name. A name
// used twice must match the same tokens. Spacing, comments and a trailing comma
// do not matter. A Pattern serves every language, and is safe for concurrent use.
type Pattern struct {
	forms map[*Language]*form
	holes []string // the names, as they are written
}

// A form is a pattern or a replacement as one language reads it.
type form struct {
	stream
	err     error
	holes   []hole // for each token
	loosest level
}

type hole struct {
	kind  holeKind
	index int // in Pattern.holes, or -1 if it has no name
}

type holeKind uint8

const (
	notHole holeKind = iota
	oneHole
	manyHole
)

func holeKindOf(text []byte) holeKind {
	name := bytes.TrimLeft(text, "$")
	isName := len(name) > 0 && (lex.IsUpper(name[0]) || name[0] == '_') && lex.IsCapitals(name) && bytes.IndexByte(name, '$') < 0
	switch dollars := len(text) - len(name); {
	case dollars == 1 && isName:
		return oneHole
	case dollars == 3 && (isName || len(name) == 0):
		return manyHole
	}
	return notHole
}

// compileForms reads text in each language. It fails only if all of them do.
// index gives the number of a hole, and check finds a form's other faults.
func compileForms(what, text string, index func(name string) (int, error), check func(*form) error) (map[*Language]*form, error) {
	forms := map[*Language]*form{}
	var first error
	failures := 0
	for _, lang := range Languages() {
		if lang.family == lex.FamilyMarkdown {
			continue
		}
		form := &form{}
		if err := form.compile(lang, text, index, check); err != nil {
			form.err = fmt.Errorf("the %s is not valid %s: %w", what, lang, err)
			first = cmp.Or(first, fmt.Errorf("the %s is not valid: %w", what, err))
			failures++
		}
		forms[lang] = form
	}
	if failures == len(forms) {
		return nil, first
	}
	return forms, nil
}

func (m *form) compile(lang *Language, text string, index func(name string) (int, error), check func(*form) error) error {
	var f File
	if err := f.Parse(lang, []byte(strings.ReplaceAll(text, "\r\n", "\n"))); err != nil {
		return err
	}
	if err := f.Check(); err != nil {
		return err
	}
	if f.side.Limit() > lex.Padding {
		return errors.New("it holds a preprocessor line")
	}
	m.stream = f.main
	if m.Limit()-lex.Padding > maxPatternTokens {
		return fmt.Errorf("it has over %d tokens", maxPatternTokens)
	}
	m.holes = make([]hole, m.Limit()+lex.Padding)
	for i := lex.Padding; i < m.Limit(); i++ {
		if kind := holeKindOf(m.Text(i)); kind != notHole {
			n, err := index(string(m.Text(i)))
			if err != nil {
				return err
			}
			m.holes[i] = hole{kind, n}
		}
	}
	m.loosest = m.looseness(lex.Padding, m.Limit())
	return check(m)
}

// Compile parses a pattern.
func Compile(pattern string) (*Pattern, error) {
	p := &Pattern{}
	forms, err := compileForms("pattern", pattern, p.declare, checkPattern)
	if err != nil {
		return nil, err
	}
	p.forms = forms
	return p, nil
}

func isUnnamed(name string) bool {
	return strings.TrimLeft(name, "$") == "" || strings.TrimLeft(name, "$")[0] == '_'
}

func (p *Pattern) declare(name string) (int, error) {
	if isUnnamed(name) {
		return -1, nil
	}
	for i, known := range p.holes {
		if known == name {
			return i, nil
		}
		if strings.TrimLeft(known, "$") == strings.TrimLeft(name, "$") {
			return 0, fmt.Errorf("%s and %s have the same name", known, name)
		}
	}
	p.holes = append(p.holes, name)
	return len(p.holes) - 1, nil
}

func checkPattern(m *form) error {
	holes := m.holes[lex.Padding:m.Limit()]
	if !slices.ContainsFunc(holes, func(h hole) bool { return h.kind == notHole }) {
		return errors.New("it needs some code besides holes and comments")
	}
	if holes[0].kind == manyHole || holes[len(holes)-1].kind == manyHole {
		return errors.New("a $$$ hole needs code on both sides, as in f($$$A)")
	}
	return nil
}

// Literals returns strings that the text of every match holds, longest first.
// A file that lacks one of them need not be parsed. There may be none.
func (p *Pattern) Literals() []string {
	counts, valid := map[string]int{}, 0
	for _, m := range p.forms {
		if m.err != nil {
			continue
		}
		valid++
		seen := map[string]bool{}
		for i := lex.Padding; i < m.Limit(); i++ {
			text := string(m.Text(i))
			if m.holes[i].kind == notHole && text != "," && !strings.Contains(text, "\n") && !seen[text] {
				seen[text] = true
				counts[text]++
			}
		}
	}
	var literals []string
	for text, n := range counts {
		if n == valid {
			literals = append(literals, text)
		}
	}
	slices.SortFunc(literals, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return literals
}
