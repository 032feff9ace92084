// Package minify shrinks JavaScript without changing what it does, and lends its
// parser to check JavaScript and TypeScript.
package minify

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
)

const (
	// MaxSize bounds the source, whose syntax tree takes some 50 times as much
	// memory. TypeScript's compiler, among the largest single files, has 9 MB.
	MaxSize = 32 << 20
	// maxInProcess is how many tokens cannot nest deeply enough to overflow the
	// parser's stack, which would end the process. Each level takes up to 4 KB.
	maxInProcess = 16 << 10
	// wrapColumn is the length past which a wrapped line ends where it can.
	wrapColumn = 120
)

// Options choose what is done beyond removing comments and whitespace.
type Options struct {
	// Mangle shortens local names and rewrites syntax.
	Mangle bool
	// Wrap breaks the output into short lines.
	Wrap bool
	// CheckAs is set by [Check], whose problem is then the only output.
	CheckAs Dialect
}

// JS minifies a script or module in UTF-8. A shebang and licence comments stay.
// A syntax error gives its line and column, counted from 1.
func JS(ctx context.Context, source []byte, o Options) ([]byte, error) {
	switch {
	case len(source) > MaxSize:
		return nil, fmt.Errorf("the source has more than %d MiB", MaxSize>>20)
	case hasMoreTokens(source, maxInProcess):
		return inChild(ctx, source, o)
	}
	return inProcess(source, o)
}

// hasMoreTokens counts words and all other visible bytes, even in strings and comments.
func hasMoreTokens(source []byte, limit int) bool {
	inWord := false
	for i := 0; i < len(source) && limit >= 0; i++ {
		b := source[i]
		isLetter := 'a' <= b|0x20 && b|0x20 <= 'z'
		if b > ' ' && (!inWord || !isLetter) {
			limit--
		}
		inWord = isLetter
	}
	return limit < 0
}

func inProcess(source []byte, o Options) ([]byte, error) {
	if o.CheckAs != api.LoaderNone {
		return firstProblem(source, o.CheckAs), nil
	}
	options := api.TransformOptions{
		Loader: api.LoaderJS, Charset: api.CharsetUTF8, LegalComments: api.LegalCommentsInline,
		MinifyWhitespace: true, MinifyIdentifiers: o.Mangle, MinifySyntax: o.Mangle, KeepNames: o.Mangle,
		// A call marked as pure may still have effects.
		IgnoreAnnotations: true,
	}
	if o.Wrap {
		options.LineLimit = wrapColumn
	}
	code, err := transform(source, options)
	if err == nil && !options.KeepNames && renamesFunction(source, code) {
		options.KeepNames = true
		return transform(source, options)
	}
	return code, err
}

func transform(source []byte, options api.TransformOptions) ([]byte, error) {
	result := api.Transform(string(source), options)
	if len(result.Errors) == 0 {
		return result.Code, nil
	}
	first := result.Errors[0]
	at := first.Location
	if at == nil {
		return nil, fmt.Errorf("esbuild: %s", first.Text)
	}
	column := utf8.RuneCountInString(at.LineText[:min(at.Column, len(at.LineText))])
	return nil, fmt.Errorf("syntax error at line %d, column %d: %s", at.Line, column+1, first.Text)
}

// numberedFunction finds a name that ends in a digit and is given to a function
// or a class, by declaration or by assignment.
var numberedFunction = sync.OnceValue(func() *regexp.Regexp {
	const name = `([\pL\pN_$]+\d)`
	const value = `(?:function\b|class\b|async\b|[\pL\pN_$]+=>|\()`
	return regexp.MustCompile(`\b(?:function\*?|class) ?` + name + `[({ ]|` + name + `(?:\|\||&&|\?\?)?=` + value)
})

// renamesFunction reports whether code may have changed a function's name
// property. Esbuild numbers every name that shadows another, even when it is
// not mangling. Restoring the property costs a call for each function, so it is
// only done then.
func renamesFunction(source, code []byte) bool {
	before, after := numberedNames(source), numberedNames(code)
	renamed := func(name []byte) bool { return after[string(name)] > before[string(name)] }
	return slices.ContainsFunc(numberedFunction().FindAllSubmatch(code, -1), func(m [][]byte) bool {
		return renamed(m[1]) || renamed(m[2])
	})
}

// numberedNames counts the words that end in a digit.
func numberedNames(code []byte) map[string]int {
	counts := map[string]int{}
	for word := range bytes.FieldsFuncSeq(code, func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		if last := word[len(word)-1]; '0' <= last && last <= '9' {
			counts[string(word)]++
		}
	}
	return counts
}
