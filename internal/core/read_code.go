package core

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"

	"golang.org/x/text/encoding"

	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/match/code"
	"fsu/scan"
)

// A codeFile is a file in a known language, read whole and decoded. It is closed already.
type codeFile struct {
	*source
	lang *code.Language
	bom  text.BOM
	text []byte
}

// readCode reads the named file, and hashes it.
func (c *Reader) readCode(name string, charset encoding.Encoding) (*codeFile, error) {
	src, err := c.openSource(name, true)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	f, err := src.readCode(charset, new(bytes.Buffer))
	if err != nil {
		return nil, c.WS.Explain(src.Path, err)
	}
	if (charset == nil || f.bom != text.NoBOM) && Unreadable(f.text) {
		return nil, fmt.Errorf("%s %w", c.WS.Display(f.Path), ErrBinary)
	}
	return f, nil
}

// readCode reads all of the file's text into buf.
func (s *source) readCode(charset encoding.Encoding, buf *bytes.Buffer) (*codeFile, error) {
	lang := code.ForFile(s.Path)
	switch {
	case lang == nil:
		return nil, code.ErrUnknownLanguage
	case s.Info.Size() > code.MaxSize:
		return nil, code.ErrTooLarge
	}
	bom, body, err := s.decode(charset)
	if err != nil {
		return nil, err
	}
	buf.Reset()
	buf.Grow(int(s.Info.Size()) + bytes.MinRead)
	if _, err := buf.ReadFrom(io.LimitReader(body, code.MaxSize+1)); err != nil {
		return nil, err
	}
	if buf.Len() > code.MaxSize {
		return nil, code.ErrTooLarge
	}
	return &codeFile{s, lang, bom, buf.Bytes()}, nil
}

// excerpt takes a selection from body, which is f's text or a description of it.
// That counts as showing f's lines, and never towards having shown all of f.
func (f *codeFile) excerpt(body []byte, s Selection) (e *Excerpt, shown []byte) {
	e, shown, _ = s.Read(bytes.NewReader(body), false) // Memory can always be read.
	e.Path, e.Size, e.Hash, e.Total = f.Path, f.Info.Size(), f.hash(), text.CountLines(f.text)
	f.show(seen.Page{First: Uncounted, Total: e.Total})
	return e, shown
}

// ReadOutline returns as much of the named file's outline as fits s, from s.Skip on.
// Next is where the rest of it starts, or 0. The excerpt's total is the file's.
func (c *Reader) ReadOutline(name string, s Selection) (e *Excerpt, next int64, err error) {
	f, err := c.readCode(name, s.Charset)
	if err != nil {
		return nil, 0, err
	}
	var parsed code.File
	_ = parsed.Parse(f.lang, f.text) // readCode has checked the language and the size.
	outline := []byte(parsed.Outline())
	if s.Skip > 0 && s.Skip >= int64(len(outline)) {
		return nil, 0, fmt.Errorf("the outline of %s has only %d bytes", c.WS.Display(f.Path), len(outline))
	}
	e, shown := f.excerpt(outline[s.Skip:], Selection{First: 1, Count: s.Count, Room: s.Room, AsJSON: s.AsJSON})
	if end := s.Skip + int64(len(shown)); end < int64(len(outline)) {
		next = end
	}
	return e, next, nil
}

// A SymbolExcerpt shows the likeliest definition of a symbol, with its doc comment.
type SymbolExcerpt struct {
	*Excerpt
	// Definitions has that one first, and then the others.
	Definitions []scan.Definition
	Skipped     Skipped
}

// A NoSymbolError says that a file, or the files below a directory, do not define a symbol.
type NoSymbolError struct {
	Symbol string
	// Path is real.
	Path    string
	IsDir   bool
	Skipped Skipped
}

func (e *NoSymbolError) Error() string {
	return fmt.Sprintf("no definition of %.200q was found", e.Symbol)
}

// ReadSymbol reads a definition from the named file, or from any below the named
// directory, which is the first if name is empty. It fills in s.First.
func (c *Reader) ReadSymbol(name, symbol string, s Selection) (*SymbolExcerpt, error) {
	scope, err := c.OpenScope(name, Filter{})
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	r, path := new(SymbolExcerpt), scope.Root.Path
	if scope.Root.Info.IsDir() {
		r.Definitions, r.Skipped, err = c.findDefinitions(scope, symbol, s.Charset)
		if err != nil {
			return nil, err
		}
		if len(r.Definitions) == 0 {
			return nil, &NoSymbolError{Symbol: symbol, Path: path, IsDir: true, Skipped: r.Skipped}
		}
		path = r.Definitions[0].Path
	}
	// The lines come from the bytes that are shown, in case the file has changed since the search.
	f, err := c.readCode(path, s.Charset)
	if err != nil {
		return nil, err
	}
	own := f.definitions(symbol)
	switch {
	case len(own) == 0:
		return nil, &NoSymbolError{Symbol: symbol, Path: path}
	case r.Definitions == nil:
		r.Definitions = own
	}
	d := own[0]
	r.Definitions[0] = d
	s.First, s.Count = d.DocLine, min(s.Count, d.EndLine-d.DocLine+1)
	e, shown := f.excerpt(f.text, s)
	e.Traits = e.traits(shown, f.bom, s.Charset)
	r.Excerpt = e
	return r, nil
}

// definitions returns those of a symbol in f, the likeliest first.
func (f *codeFile) definitions(symbol string) (found []scan.Definition) {
	var source code.Source
	source.Reset(f.lang, f.text)
	for _, d := range source.Lookup(symbol) {
		found = append(found, scan.Definition{Entry: d.Entry(), Path: f.Path, Rank: code.Rank(filepath.Base(f.Path), d)})
	}
	scan.SortDefinitions(found)
	return found
}

// findDefinitions returns those of a symbol in scope, the likeliest first.
func (c *Reader) findDefinitions(scope *Scope, symbol string, charset encoding.Encoding) ([]scan.Definition, Skipped, error) {
	if err := (&code.Filter{Symbol: symbol}).Check(); err != nil {
		return nil, Skipped{}, err
	}
	req := scan.Request{Scope: scope.Scope, Workers: c.core.config.ParallelOps, Index: c.core.Indexes.source(scope.Rules.Ceiling, false)}
	req.Binary, req.Charset, req.KeepUTF8 = scan.BinarySkip, charset, true
	problems := problemSink{reader: c}
	found, summary, err := scan.Definitions(c.Ctx, req, symbol, func(err error) {
		_ = problems.Problem(err) // It only counts.
	})
	if len(found) == 0 {
		problems.skipped.UnknownLanguage = summary.UnknownLanguage
	}
	return found, problems.skipped, err
}
