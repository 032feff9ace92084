package minify

import (
	"context"
	"fmt"

	"github.com/evanw/esbuild/pkg/api"
)

// A Dialect is a syntax that [Check] knows.
type Dialect = api.Loader

// JavaScript includes JSX.
const (
	JavaScript = api.LoaderJSX
	TypeScript = api.LoaderTS
	TSX        = api.LoaderTSX
)

// Check returns the line and the wording of the first syntax error in source, or ""
// if there is none. An error means that it could not tell.
func Check(ctx context.Context, source []byte, dialect Dialect) (problem string, err error) {
	out, err := JS(ctx, source, Options{CheckAs: dialect})
	return string(out), err
}

func firstProblem(source []byte, dialect Dialect) []byte {
	// Esbuild cannot parse without printing, and these options make that cheapest.
	result := api.Transform(string(source), api.TransformOptions{Loader: dialect, JSX: api.JSXPreserve, MinifyWhitespace: true})
	if len(result.Errors) == 0 || result.Errors[0].Location == nil {
		return nil
	}
	return fmt.Appendf(nil, "line %d: %.200s", result.Errors[0].Location.Line, result.Errors[0].Text)
}
