// Package syntax notices when a change breaks a file: by a parser for Go, JavaScript,
// TypeScript and JSON, and by brackets and strings for the other languages of match/code.
package syntax

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"strings"
	"sync"

	"fsu/internal/minify"
	"fsu/internal/text"
	"fsu/match/code"
)

// MaxSize is the largest file that is checked. Parsing one takes a second or
// more, and larger ones are generated rather than edited.
const MaxSize = 32 << 20

// A checker finds the first fault in a text of one language.
type checker struct {
	check func(context.Context, []byte) error
	// weight is the time that it takes for a byte, where pairing brackets takes 1.
	weight int
	// ignoresNames says that the verdict is the same whatever things are called.
	ignoresNames bool
}

// errNoVerdict is a checker's result when it could not run.
var errNoVerdict = errors.New("the syntax could not be checked")

// checkerFor returns the checker of a file, which is zero if it has none.
func checkerFor(name string, size int) checker {
	name = strings.ToLower(name)
	extension, language := filepath.Ext(name), code.ForFile(name)
	switch {
	case size > MaxSize:
		return checker{}
	case extension == ".json", extension == ".ipynb":
		return checker{check: checkJSON, weight: 1}
	case language == nil:
		return checker{}
	}
	switch language.String() {
	case "Markdown":
		return checker{}
	case "Go":
		return checker{check: checkGo, weight: 5, ignoresNames: true}
	case "JavaScript":
		return scriptChecker(minify.JavaScript)
	case "TSX":
		return scriptChecker(minify.TSX)
	case "TypeScript":
		if strings.HasSuffix(name, ".d"+extension) { // Esbuild refuses some declarations.
			return checker{check: bracketCheck(language), weight: 1}
		}
		return scriptChecker(minify.TypeScript)
	}
	return checker{check: bracketCheck(language), weight: 1, ignoresNames: true}
}

// Checks reports whether a file of this name and size is checked.
func Checks(name string, size int) bool { return checkerFor(name, size).check != nil }

// Check returns the first syntax error in src, which is the text of the named file.
func Check(ctx context.Context, name string, src []byte) error {
	if err := check(ctx, name, src); !errors.Is(err, errNoVerdict) {
		return err
	}
	return nil
}

// Broke returns the first syntax error in now, if old had none. It reads old only
// if now has one.
func Broke(ctx context.Context, name string, old, now []byte) error {
	if err := Check(ctx, name, now); err != nil && check(ctx, name, old) == nil {
		return err
	}
	return nil
}

func check(ctx context.Context, name string, src []byte) error {
	c := checkerFor(name, len(src))
	if c.check == nil {
		return errNoVerdict
	}
	return c.check(ctx, bytes.TrimPrefix(src, []byte("\uFEFF")))
}

// files keeps the buffers of tokens, which take longer to allocate than to fill.
var files = sync.Pool{New: func() any { return new(code.File) }}

func bracketCheck(language *code.Language) func(context.Context, []byte) error {
	return func(_ context.Context, src []byte) error {
		file := files.Get().(*code.File)
		defer files.Put(file)
		if file.Parse(language, src) != nil {
			return errNoVerdict
		}
		return file.Check()
	}
}

func scriptChecker(dialect minify.Dialect) checker {
	return checker{weight: 15, check: func(ctx context.Context, src []byte) error {
		problem, err := minify.Check(ctx, src, dialect)
		switch {
		case err != nil:
			return errNoVerdict
		case problem != "":
			return errors.New(problem)
		}
		return nil
	}}
}

func checkGo(_ context.Context, src []byte) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return fmt.Errorf("line %d: %.200s", text.LineAt(src, list[0].Pos.Offset), list[0].Msg)
	}
	return err
}

func checkJSON(_ context.Context, src []byte) error {
	if json.Valid(src) {
		return nil
	}
	err := json.Unmarshal(src, new(json.RawMessage))
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", text.LineAt(src, max(0, int(bad.Offset)-1)), err)
	}
	return err
}
