package edit

import (
	"errors"
	"slices"

	"fsu/match/code"
)

// A Place says where the new text of a [Definition] goes.
type Place int

// The places, relative to the definition.
const (
	Instead Place = iota
	Before
	After
)

// Definition replaces the definition that its Scope names, or adds text beside it.
// New takes the file's indentation and line endings. [code.Definition.Replace] says
// what becomes of the doc comment and the decorators.
type Definition struct {
	Scope Scope
	// New deletes the definition if it is blank and takes its place.
	New   string
	Place Place
}

// Spans implements [Edit].
func (e Definition) Spans(old []byte) ([]Span, error) {
	d, err := e.Scope.resolve(old)
	if err != nil {
		return nil, err
	}
	change := d.Replace
	switch e.Place {
	case Before:
		change = d.InsertBefore
	case After:
		change = d.InsertAfter
	}
	s, err := change([]byte(e.New))
	if err != nil {
		return nil, err
	}
	return []Span{NewFitter(old).Fit(Span(s))}, nil
}

// Text returns the definition as it should be written elsewhere: with its doc
// comment and decorators, not indented, and ending in a line break.
func (s Scope) Text(old []byte) ([]byte, error) {
	d, err := s.resolve(old)
	if err != nil {
		return nil, err
	}
	return d.Text()
}

// ErrNoDefinition is a [Draft]'s refusal to replace a definition by text that holds
// none. Such text is most often meant for the body alone.
var ErrNoDefinition = errors.New("the new text holds no definition")

// checkDefines returns ErrNoDefinition unless the new text of s, a span of old, names a definition.
func (e Definition) checkDefines(old []byte, s Span) error {
	if e.New == "" {
		return nil
	}
	var file code.File
	if err := file.Parse(e.Scope.Language, Splice(old, []Span{s})); err != nil {
		return err
	}
	isNew := func(d code.Definition) bool { return s.Start <= d.NameStart && d.NameStart < s.Start+len(s.New) }
	if !slices.ContainsFunc(file.Definitions(), isNew) {
		return ErrNoDefinition
	}
	return nil
}
