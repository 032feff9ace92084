// Package syntax notices when a change breaks a Go or JSON file.
package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"strings"

	"fsu/edit"
	"fsu/internal/text"
)

// maxSize is the largest file that is checked. Parsing one takes most of a
// second, and larger ones are generated rather than edited.
const maxSize = 32 << 20

// checkers holds the check of each language, by the extension of its files.
var checkers = map[string]func([]byte) error{".go": checkGo, ".json": checkJSON}

func checkerFor(name string) func([]byte) error { return checkers[strings.ToLower(filepath.Ext(name))] }

// Checks reports whether [Broke] looks at a file of this name and size.
func Checks(name string, size int) bool { return checkerFor(name) != nil && size <= maxSize }

// Broke returns the first syntax error that the spans leave in old, if that had none.
func Broke(name string, old []byte, spans []edit.Span) error {
	size := len(old)
	for _, s := range spans {
		size += len(s.New) - (s.End - s.Start)
	}
	if len(spans) == 0 || !Checks(name, max(len(old), size)) {
		return nil
	}
	check := checkerFor(name)
	if err := check(edit.Splice(old, spans)); err != nil && check(old) == nil {
		return err
	}
	return nil
}

func checkGo(src []byte) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return fmt.Errorf("line %d: %.200s", text.LineAt(src, list[0].Pos.Offset), list[0].Msg)
	}
	return err
}

func checkJSON(src []byte) error {
	if json.Valid(src) {
		return nil
	}
	err := json.Unmarshal(src, new(json.RawMessage))
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", text.LineAt(src, max(0, int(bad.Offset)-1)), err)
	}
	return err
}
