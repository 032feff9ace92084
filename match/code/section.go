package code

import (
	"bytes"

	"fsu/match"
	"fsu/match/code/internal/lex"
)

// A section is a run of whole top-level statements, which has the same definitions
// alone as in its text. A question about one place then costs the parse of one
// function, and not of a file. Only C, C++ and Go have them, since there a cheap
// test shows that a place is outside any block, comment or string.

// maxSections bounds the sections of one text that are parsed, since finding each
// takes a quick pass over the text before it.
const maxSections = 32

// around returns a parse that covers the offsets first to last, or nil after an error.
func (s *Source) around(first, last int) *File {
	if s.parsed || s.lang == nil || len(s.text) > MaxSize {
		return s.File()
	}
	if s.sections > 0 && s.file.start <= first && last < len(s.file.main.Src) {
		return &s.file
	}
	start, end := sectionStart(s.text, first), sectionEnd(s.text, last)
	if s.sections == maxSections || !s.lang.isTopLevel(s.text, start) {
		return s.File()
	}
	s.sections++
	s.file.parseFrom(s.lang, s.text[:end], start)
	s.file.isSection = true
	if s.file.fault.What != "" {
		return s.File()
	}
	return &s.file
}

// sectionStart returns the start of the last line, up to offset at, that follows a break.
func sectionStart(text []byte, at int) int {
	for next := match.LastIndex(text[:at], '\n') + 1; next > 0; {
		start := match.LastIndex(text[:next-1], '\n') + 1
		if isBreak(text, start, next) {
			return next
		}
		next = start
	}
	return 0
}

// sectionEnd returns the end of the first line, from offset at, that is a break.
func sectionEnd(text []byte, at int) int {
	for start := match.LastIndex(text[:at], '\n') + 1; start < len(text); {
		next := min(lex.LineEnd(text, start)+1, len(text))
		if isBreak(text, start, next) {
			return next
		}
		start = next
	}
	return len(text)
}

// isBreak reports whether the line from start to next is not indented, ends a
// statement, and has an empty line after it.
func isBreak(text []byte, start, next int) bool {
	if c := text[start]; c != '}' && !lex.IsWordByte(c) {
		return false
	}
	line, rest := bytes.TrimRight(text[start:next], "\r\n"), text[next:]
	endsStatement := line[len(line)-1] == ';' || string(line) == "}"
	return endsStatement && (lex.HasPrefix(rest, "\n") || lex.HasPrefix(rest, "\r\n"))
}

// isTopLevel reports whether a line's start is outside every block, comment and raw string.
func (l *Language) isTopLevel(text []byte, at int) bool {
	before := text[:at]
	switch {
	case l.family == lex.FamilyGo:
		if bytes.IndexByte(before, '`') >= 0 && bytes.IndexByte(text[at:], '`') >= 0 {
			return false
		}
	case !l.has(lex.Macros), l.has(lex.Classes) && match.Index(before, []byte(`R"`)) >= 0:
		return false
	}
	return !mayEndInComment(before) && match.Count(before, '{') == match.Count(before, '}')
}

// mayEndInComment reports whether the last mark of a block comment in text may open one.
func mayEndInComment(text []byte) bool {
	for at := match.LastIndex(text, '/'); at >= 0; at = match.LastIndex(text[:at], '/') {
		if lex.ByteAt(text, at+1) == '*' {
			return true
		}
		if at >= 2 && text[at-1] == '*' && text[at-2] != '/' {
			return false
		}
	}
	return false
}
