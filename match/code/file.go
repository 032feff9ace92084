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
)

// MaxSize bounds the text that is parsed, since tokens can take 16 times as
// much memory. The largest source file in Linux has 24 MB.
const MaxSize = 64 << 20

// Reasons for which [File.Parse] refuses a text.
var (
	ErrTooLarge        = errors.New("the file is over 64 MiB, the limit for reading its structure")
	ErrUnknownLanguage = errors.New("the file's language is not known")
)

// A File is a parsed text. The zero value is ready for Parse, and keeps its
// buffers from one text to the next. It is not safe for concurrent use.
type File struct {
	main     lexer
	side     lexer // preprocessor lines
	comments []extent
	defines  []extent // of tokens in side
	arms     []arm

	newlines []int32
	defs     []Definition
	found    bool // defs is filled in
	parses   int
}

// Parse tokenizes src, which must not change while f is in use. It outdates
// every Definition of the text before. A nil lang is ErrUnknownLanguage.
func (f *File) Parse(lang *Language, src []byte) error {
	switch {
	case lang == nil:
		return ErrUnknownLanguage
	case len(src) > MaxSize:
		return ErrTooLarge
	}
	lang.prepare()
	f.parses++
	f.comments, f.defines, f.arms = f.comments[:0], f.defines[:0], f.arms[:0]
	f.newlines, f.defs, f.found = f.newlines[:0], f.defs[:0], false
	f.main.reset(lang, src, &f.comments)
	f.side.reset(lang, src, &f.comments)
	if lang.family == familyMarkdown {
		f.main.finish()
		f.side.finish()
		f.addHeadings()
		return nil
	}
	f.tokenize()
	return nil
}

// Line returns the number of the line that holds an offset.
func (f *File) Line(offset int) int {
	if len(f.newlines) == 0 {
		src := f.main.src
		for at := 0; at <= len(src); at++ {
			at = lineEnd(src, at)
			f.newlines = append(f.newlines, int32(at))
		}
	}
	return 1 + sort.Search(len(f.newlines), func(i int) bool { return int(f.newlines[i]) >= offset })
}

// newline returns the line ending that the text uses.
func (f *File) newline() string {
	if end := bytes.IndexByte(f.main.src, '\n'); end > 0 && f.main.src[end-1] == '\r' {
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
	fault := f.main.fault
	if fault.what == "" {
		return nil
	}
	return &SyntaxError{Offset: fault.offset, Line: f.Line(fault.offset), Problem: fault.what}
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
	if i := f.commentAfter(offset + 1); i > 0 && offset < int(f.comments[i-1].end) {
		return Comment
	}
	if f.main.inString(offset) || f.side.inString(offset) {
		return String
	}
	return Code
}

// commentAfter returns the index of the first comment that starts at offset or later.
func (f *File) commentAfter(offset int) int {
	return sort.Search(len(f.comments), func(i int) bool { return int(f.comments[i].start) >= offset })
}

// tokenAfter returns the index of the first token that ends after offset.
func (s *stream) tokenAfter(offset int) int {
	return padding + sort.Search(s.limit()-padding, func(i int) bool { return s.end(padding+i) > offset })
}

func (s *stream) inString(offset int) bool {
	i := s.tokenAfter(offset)
	return s.start(i) <= offset && s.kind(i) >= tString && s.kind(i) <= tText
}
