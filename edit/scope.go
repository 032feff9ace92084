package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"fsu/edit/internal/view"
	"fsu/internal/text"
	"fsu/match/code"
)

// A Scope says what code an edit is about. The zero Scope is all of a plain text.
type Scope struct {
	// Language is that of the text, or nil.
	Language *code.Language
	// Symbol, unless it is empty, names one definition as [code.File.Resolve] takes it.
	// Matches count only within that definition, its doc comment and its decorators.
	Symbol string
}

// ScopeOf returns the Scope of e, which is zero if e has none.
func ScopeOf(e Edit) Scope {
	switch e := e.(type) {
	case Replace:
		return e.Scope
	case Insert:
		return e.Scope
	case Regex:
		return e.Scope
	case Definition:
		return e.Scope
	}
	return Scope{}
}

// WithScope returns e with another Scope, or as it is if it has none.
func WithScope(e Edit, s Scope) Edit {
	switch e := e.(type) {
	case Replace:
		e.Scope = s
		return e
	case Insert:
		e.Scope = s
		return e
	case Regex:
		e.Scope = s
		return e
	case Definition:
		e.Scope = s
		return e
	}
	return e
}

// resolve returns the definition that s names in old.
func (s Scope) resolve(old []byte) (*code.Definition, error) {
	var file code.File
	if err := file.Parse(s.Language, old); err != nil {
		return nil, err
	}
	if view.EndsLinesWithCR(old) {
		return nil, errors.New("the file's lines end in a bare CR, so its definitions cannot be told apart; change it by its text")
	}
	return file.Resolve(s.Symbol)
}

// An extent is the part of a text in which matches count.
type extent struct{ start, end int }

// extent takes in the blanks round the definition, and its last line break, since
// the text to find is often whole lines.
func (s Scope) extent(old []byte) (extent, error) {
	if s.Symbol == "" {
		return extent{0, len(old)}, nil
	}
	d, err := s.resolve(old)
	if err != nil {
		return extent{}, err
	}
	if err := d.Certain(); err != nil {
		return extent{}, err
	}
	x := extent{len(bytes.TrimRight(old[:d.DocStart], " \t")), d.OuterEnd()}
	if end := text.LineEnd(old, x.end); len(bytes.TrimSpace(old[x.end:end])) == 0 {
		x.end = end
	}
	return x, nil
}

// confine drops the spans that do not lie within x.
func (x extent) confine(spans []Span) []Span {
	return slices.DeleteFunc(spans, func(s Span) bool { return s.Start < x.start || s.End > x.end })
}

// notFound returns the error for a miss within x. want is nil for a regex.
func (s Scope) notFound(old []byte, x extent, want []byte) *NotFoundError {
	miss := new(NotFoundError)
	if s.Symbol != "" {
		first := text.LineAt(old, x.start)
		miss.Within = fmt.Sprintf("%s (lines %d-%d)", s.Symbol, first, text.LineAt(old, x.end-1))
		// Empty lines stand for those above, so that a near miss has the right numbers.
		old = append(bytes.Repeat([]byte("\n"), first-1), old[x.start:x.end]...)
	}
	if want != nil {
		miss.near = sync.OnceValue(func() *NearMiss { return findNearMiss(old, want) })
	}
	return miss
}
