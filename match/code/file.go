// Package code reads the structure of source text: its definitions, its
// comments and strings, and the places that match a pattern with holes. It
// works out changes to that structure as spans, and does no I/O.
//
// There is no grammar. A tokenizer pairs the brackets, and a finder looks at
// the head of each statement, both guided by a small table for each [Language].
// That takes time in proportion to the text, whatever the text is, and copes
// with macros and with code that does not compile. What it reports is therefore
// approximate. What it cuts is not: a definition whose extent is uncertain has
// a Doubt, and a change to it is refused.
//
// Text is UTF-8 or any other superset of ASCII. Offsets count bytes, and lines
// count from 1. docs/code.md describes definitions and patterns.
package code

import (
	"bytes"
	"errors"
	"fmt"
	"sort"

	"fsu/match"
	"fsu/match/code/internal/lex"
)

// MaxSize bounds the text that is parsed, since tokens can take 16 times as
// much memory. The largest source file in Linux has 24 MB.
const MaxSize = 64 << 20

// Reasons for which [File.Parse] refuses a text.
var (
	ErrTooLarge        = errors.New("the file is over 64 MiB, the limit for reading its structure")
	ErrUnknownLanguage = errors.New("the file is not code in a known language")
)

// A File is a parsed text. The zero value is ready for Parse, and keeps its
// buffers from one text to the next. It is not safe for concurrent use.
type File struct {
	tokens lex.File
	main   stream
	side   stream // preprocessor lines
	fault  lex.Fault

	// Only the text from start on is parsed. It has linesBefore it, and newlines in it.
	start, linesBefore int
	isSection          bool
	newlines           []int32
	defs               []Definition
	found              bool // defs is filled in
	parses             int
}

// A stream is a run of tokens in a known language.
type stream struct {
	lex.Stream
	lang *Language
}

// An extent is the offsets or indexes from start up to end.
type extent struct{ start, end int32 }

// defines returns the kind of definition that the keyword at i starts, or 0.
func (s *stream) defines(i int) Kind { return Kind(s.Word(i).Kind) }

// Parse tokenizes src, which must not change while f is in use. It outdates
// every Definition of the text before. A nil lang is ErrUnknownLanguage.
func (f *File) Parse(lang *Language, src []byte) error {
	switch {
	case lang == nil:
		return ErrUnknownLanguage
	case len(src) > MaxSize:
		return ErrTooLarge
	}
	f.parseFrom(lang, src, 0)
	return nil
}

// parseFrom parses src from the start of a line.
func (f *File) parseFrom(lang *Language, src []byte, start int) {
	lang.prepare()
	f.parses++
	f.isSection = false
	f.start, f.linesBefore = start, match.Count(src[:start], '\n')
	f.newlines, f.defs, f.found = f.newlines[:0], f.defs[:0], false
	f.main.lang, f.side.lang = lang, lang
	syntax := lex.Syntax{Family: lang.family, Features: lang.features, Words: lang.words}
	f.main.Stream, f.side.Stream, f.fault = f.tokens.Read(syntax, src, start)
	if lang.family == lex.FamilyMarkdown {
		f.addHeadings()
	}
}

// Line returns the number of the line that holds an offset.
func (f *File) Line(offset int) int {
	if len(f.newlines) == 0 {
		src := f.main.Src
		for at := f.start; at <= len(src); at++ {
			at = lex.LineEnd(src, at)
			f.newlines = append(f.newlines, int32(at))
		}
	}
	return f.linesBefore + 1 + sort.Search(len(f.newlines), func(i int) bool { return int(f.newlines[i]) >= offset })
}

// newline returns the line ending that the text uses.
func (f *File) newline() string {
	if end := bytes.IndexByte(f.main.Src, '\n'); end > 0 && f.main.Src[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// A SyntaxError is a bracket, string or comment that is not closed, or a
// bracket that closes nothing.
type SyntaxError struct {
	Offset, Line int
	Problem      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Check returns a [*SyntaxError] for the first fault in the text's brackets,
// strings and comments, or nil. It knows no other syntax.
func (f *File) Check() error {
	fault := f.fault
	if fault.What == "" {
		return nil
	}
	return &SyntaxError{Offset: fault.Offset, Line: f.Line(fault.Offset), Problem: fault.What}
}

// A Region is one of the three kinds of text in a source file.
type Region uint8

// A String includes its quotes, and may be a character, a regex, a docstring or
// the text of a JSX element. An interpolation is Code, as is all of Markdown.
const (
	Code Region = iota
	Comment
	String
)

// RegionAt returns the region that holds the byte at an offset.
func (f *File) RegionAt(offset int) Region {
	if i := f.commentAfter(offset + 1); i > 0 && offset < int(f.tokens.Comments[i-1].End) {
		return Comment
	}
	if f.main.InString(offset) || f.side.InString(offset) {
		return String
	}
	return Code
}

// commentAfter returns the index of the first comment that starts at offset or later.
func (f *File) commentAfter(offset int) int {
	return sort.Search(len(f.tokens.Comments), func(i int) bool { return int(f.tokens.Comments[i].Start) >= offset })
}
