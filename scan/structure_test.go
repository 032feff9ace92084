package scan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/match"
	"fsu/match/code"
)

func TestDefinitionsComeLikeliestFirst(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"tests/a.h":       "int grow(int n);\n",
		"tests/b/test.go": "package b\n\nfunc f() { grow(1) }\n",
		"tests/tests/c.c": "int grow(int n) { return 0; }\n",
		"tests/z/z.c":     "// grow\nint grow(int n)\n{\n\treturn grow(n);\n}\n",
		"tests/notes.txt": "grow\n",
		"tests/other.txt": "shrink\n",
	})
	root := filepath.Join(dir, "tests")
	defs, summary, err := Definitions(t.Context(), Request{Scope: scopeOf(root)}, "grow", func(err error) { t.Error(err) })
	must(t, err)
	var got []string
	for _, d := range defs {
		got = append(got, fmt.Sprintf("%s %d-%d %s", filepath.ToSlash(strings.TrimPrefix(d.Path, root)), d.Line, d.EndLine, d.Signature))
	}
	want := []string{"/z/z.c 2-5 int grow(int n)", "/tests/c.c 1-1 int grow(int n)", "/a.h 1-1 int grow(int n)"}
	if !slices.Equal(got, want) || summary.UnknownLanguage != 1 {
		t.Errorf("got %q and %d unknown, want %q and 1", got, summary.UnknownLanguage, want)
	}
}

// With every byte in code, a filter must change nothing, whatever the options.
func TestFilterThatKeepsAllChangesNothing(t *testing.T) {
	dir := writeTree(t, map[string]string{"a.go": "ab a\r\n\nb\nx\naa\nb a\nx\nx\nx\nab", "b.go": "x\na\n", "c.go": ""})
	for _, expr := range []string{"a", "(a)(b)?", "a*", "^", "$", `a\s+b`, `\bb$`} {
		for _, multiline := range []bool{false, true} {
			pattern := compile(t, expr, match.Options{Multiline: multiline})
			for _, opts := range []Options{
				{}, {Invert: true, After: 1}, {Before: 1, After: 2, MaxCount: 1}, {StopOnNonMatch: true},
				{Detail: Counts}, {MaxMatches: 1}, {Replace: pattern.Template("<$1>")},
			} {
				opts.Matches, opts.LineNumbers = true, true
				req := Request{Pattern: pattern, Scope: scopeOf(dir), Options: opts}
				want, _ := run(t, dir, req)
				req.Filter.In = code.InCode
				got, _ := run(t, dir, req)
				sameText(t, fmt.Sprintf("%s %v %+v", expr, multiline, opts), got.String(), want.String())
			}
		}
	}
}

func TestUnknownLanguageIsNeverSilent(t *testing.T) {
	dir := writeTree(t, map[string]string{"a.txt": "f(1)\n", "b.md": "f(1)\n", "c.txt": "g(1)\n"})
	req := Request{Pattern: compile(t, "f", match.Options{}), Scope: scopeOf(dir)}
	req.Filter.In = code.InCode
	if got, summary := run(t, dir, req); got.Len() > 0 || summary.UnknownLanguage != 2 {
		t.Errorf("a tree gave %q and %+v", got, summary)
	}
	req.Scope = scopeOf(filepath.Join(dir, "c.txt"))
	if got, _ := run(t, dir, req); len(got.problems) != 1 || !errors.Is(got.problems[0], code.ErrUnknownLanguage) {
		t.Errorf("a named file gave %v", got.problems)
	}
}

func TestFilterRefusesTooManyMatches(t *testing.T) {
	defer func(usual int) { maxPicked = usual }(maxPicked)
	maxPicked = 2
	dir := writeTree(t, map[string]string{"a.go": "f f f\n"})
	req := Request{Pattern: compile(t, "f", match.Options{}), Scope: scopeOf(dir)}
	req.Filter.In = code.InCode
	if got, _ := run(t, dir, req); got.Len() > 0 || len(got.problems) != 1 || !errors.Is(got.problems[0], errPicked) {
		t.Errorf("got %q and %v", got, got.problems)
	}
}
