package core

import (
	"errors"
	"fmt"

	"fsu/edit"
	"fsu/internal/seen"
	"fsu/match/code"
)

// A SymbolError reports that the symbol of an edit names no definition, or several.
type SymbolError struct {
	// Found is the number of definitions.
	Found int

	message string
}

func (e *SymbolError) Error() string { return e.message }

// locate returns e with the file's language, and with the numbers that its lines have
// now. soFar is the sum of the request's earlier steps.
func (t *TextChange) locate(e edit.Edit, soFar []edit.Span) (edit.Edit, error) {
	if lines, ok := e.(edit.Lines); ok {
		return t.lineMap(nil).Find(lines) // A draft allows for its own edits.
	}
	scope := edit.Scope{Language: code.ForFile(t.Path), Symbol: edit.ScopeOf(e).Symbol}
	if name, line := code.SplitSymbol(scope.Symbol); line > 0 {
		now, err := t.lineMap(soFar).Find(edit.Lines{First: line, Last: line})
		if err != nil {
			return nil, fmt.Errorf("%.200s: %w", scope.Symbol, err)
		}
		scope.Symbol = fmt.Sprintf("%s@%d", name, now.First)
	}
	return edit.WithScope(e, scope), nil
}

// lineMap returns how lines have moved in the operation, up to the spans soFar of t.
func (t *TextChange) lineMap(soFar []edit.Span) *seen.LineMap {
	moves := t.before.lineMaps[t.OldHash]
	if len(soFar) == 0 {
		return moves
	}
	return moves.After(t.OldText, soFar)
}

// explainSymbol turns a [*code.SymbolError], which later steps would outdate, into a
// [*SymbolError]. That lists the definitions by the lines that they had before the
// operation, since those are what a second attempt must give.
func (t *TextChange) explainSymbol(err error, soFar []edit.Span) error {
	unclear, ok := errors.AsType[*code.SymbolError](err)
	if !ok {
		return err
	}
	moves := t.lineMap(soFar)
	for _, d := range unclear.Candidates {
		if d.Line, ok = moves.Before(d.Line); !ok {
			return fmt.Errorf("%.200q names %d definitions, and an earlier edit of this call wrote one of them; put this edit first", unclear.Symbol, len(unclear.Candidates))
		}
	}
	return &SymbolError{len(unclear.Candidates), unclear.Error()}
}
