package lex

import (
	"bytes"
	"strings"
)

// The lexer makes one pass, with an explicit stack of what is open: brackets,
// strings that are in an interpolation, and JSX elements. It pairs brackets as
// it goes, so that later code steps over a group in one move. It never fails:
// it notes the first fault and carries on.
type lexer struct {
	Stream
	stack    []frame
	comments *[]Extent
	flags    byte // for the next token
	fault    Fault
	// noRegexBefore is the end of a line on which a regex was not closed.
	noRegexBefore int
}

type frame struct {
	opener int32
	kind   byte // the opener's
	inTag  bool // of a JSX element: between its < and >
	quote  quoting
}

// A stop says where lexer.run returns.
type stop uint8

const (
	atDirective stop = iota
	atLineEnd
)

func (l *lexer) reset(lang Syntax, src []byte, comments *[]Extent) {
	*l = lexer{lang: lang, Src: src, toks: l.toks[:0], stack: l.stack[:0], comments: comments}
	l.pad(0)
	l.flags = startsLine
}

func (l *lexer) pad(offset int) {
	for range Padding {
		l.emit(EOF, offset, offset)
	}
}

func (l *lexer) finish() {
	for len(l.stack) > 0 {
		l.abandon()
	}
	l.flags = startsLine
	l.pad(len(l.Src))
}

func (l *lexer) emit(kind byte, start, end int) {
	l.toks = append(l.toks, token{int32(start), int32(end), int32(len(l.toks)), kind, l.flags})
	l.flags = 0
}

func (l *lexer) fail(offset int, what string) {
	if l.fault.What == "" {
		l.fault = Fault{offset, what}
	}
}

func (l *lexer) push(kind byte, start, end int) {
	l.stack = append(l.stack, frame{opener: int32(len(l.toks)), kind: kind})
	l.emit(kind, start, end)
}

func (l *lexer) pop(kind byte, start, end int) {
	opener, closer := l.stack[len(l.stack)-1].opener, len(l.toks)
	l.stack = l.stack[:len(l.stack)-1]
	l.emit(kind, start, end)
	l.toks[opener].pair, l.toks[closer].pair = int32(closer), opener
}

// abandon gives up on the innermost open thing.
func (l *lexer) abandon() {
	top := l.stack[len(l.stack)-1]
	l.stack = l.stack[:len(l.stack)-1]
	if l.fault.What != "" {
		return
	}
	what := `"` + string(top.kind) + `"`
	switch top.kind {
	case StringOpen:
		what = "a string"
	case TagOpen:
		what = "a JSX element"
	}
	l.fail(l.Start(int(top.opener)), what+" is not closed")
}

// inside returns the kind of the innermost open thing, or EOF.
func (l *lexer) inside() byte {
	if len(l.stack) == 0 {
		return EOF
	}
	return l.stack[len(l.stack)-1].kind
}

// run reads code from at on, and returns where it stopped.
func (l *lexer) run(at int, until stop) int {
	src, family := l.Src, l.lang.Family
	for at < len(src) {
		c := src[at]
		if IsWordByte(c) {
			end := WordEnd(src, at+1)
			switch next := ByteAt(src, end); {
			case IsDigit(c):
				end = l.number(at)
			case next == '"' || next == '\'' || next == '#' || next == '@':
				end = l.prefixed(at, end)
			default:
				l.emit(Name, at, end)
			}
			at = end
			continue
		}
		switch c {
		case ' ', '\t', '\r', '\f', '\v':
			at++
			for at < len(src) && src[at] == c {
				at++
			}
		case '\n':
			if until == atLineEnd {
				return at
			}
			if family != FamilyPython || len(l.stack) == 0 {
				l.flags |= startsLine
			}
			at++
		case '(', '[', '{':
			l.push(c, at, at+1)
			at++
		case ')', ']', '}':
			at = l.closer(at)
		case ',', ';':
			l.emit(c, at, at+1)
			at++
		case '"', '\'', '`':
			at = l.quoted(at, at)
		case '\\':
			at++
			if end := SkipBlanks(src, at); ByteAt(src, end) == '\n' {
				at = end + 1
			}
		case '#':
			if l.lang.has(Directives) && until == atDirective && l.flags&startsLine != 0 {
				return at
			}
			at = l.hash(at)
		case '/':
			at = l.slash(at)
		default:
			at = l.mark(at)
		}
	}
	return len(src)
}

func (l *lexer) number(start int) int {
	src := l.Src
	at := WordEnd(src, start)
	for {
		c, next := ByteAt(src, at), ByteAt(src, at+1)
		isFraction := c == '.' && IsDigit(next) && l.Kind(len(l.toks)-1) != '.'
		isExponent := (c == '-' || c == '+') && src[at-1]|0x20 == 'e' && IsDigit(next) && ByteAt(src, start+1)|0x20 != 'x'
		isSeparator := c == '\'' && l.lang.has(Macros) && IsWordByte(next)
		if !isFraction && !isExponent && !isSeparator {
			if c == '.' && next != '.' && !IsWordByte(next) && l.Kind(len(l.toks)-1) != '.' {
				at++ // "1." is a number, and no member follows it
			}
			l.emit(Number, start, at)
			return at
		}
		at = WordEnd(src, at+1)
	}
}

func (l *lexer) closer(at int) int {
	c := l.Src[at]
	opener := c - 2
	switch c {
	case ')':
		opener = '('
	case '}':
		// Braces carry the structure, so they win over what is open inside them.
		for l.inside() == '(' || l.inside() == '[' {
			l.abandon()
		}
		if l.inside() == StringOpen {
			return l.resumeString(at)
		}
	}
	if l.inside() != opener {
		if len(l.stack) > 0 && l.inside() != '{' {
			l.abandon()
		}
		if l.fault.What == "" {
			l.fail(at, `"`+string(c)+`" closes nothing`)
		}
		l.emit(c, at, at+1)
		return at + 1
	}
	l.pop(c, at, at+1)
	if l.inside() == TagOpen {
		return l.markup(at + 1)
	}
	return at + 1
}

func (l *lexer) hash(at int) int {
	next := ByteAt(l.Src, at+1)
	isShebang := at == TextStart(l.Src) && next == '!' && ByteAt(l.Src, at+2) != '['
	switch {
	case l.lang.Family == FamilyPython || isShebang:
		return l.lineComment(at)
	case l.lang.Family == FamilyScript && IsWordByte(next):
		end := WordEnd(l.Src, at+1)
		l.emit(Name, at, end)
		return end
	}
	l.emit('#', at, at+1)
	return at + 1
}

func (l *lexer) slash(at int) int {
	switch next := ByteAt(l.Src, at+1); {
	case l.lang.Family == FamilyPython:
	case next == '/':
		return l.lineComment(at)
	case next == '*':
		return l.blockComment(at)
	case l.lang.Family == FamilyScript && at >= l.noRegexBefore && l.expectsOperand():
		if end, ok := l.regexEnd(at); ok {
			l.emit(String, at, end)
			return end
		}
	}
	return l.mark(at)
}

func (l *lexer) lineComment(start int) int {
	for at := start; ; {
		newline := LineEnd(l.Src, at)
		end := newline
		if l.Src[end-1] == '\r' {
			end--
		}
		if !l.lang.has(Macros) || l.Src[end-1] != '\\' || newline == len(l.Src) {
			*l.comments = append(*l.comments, Extent{int32(start), int32(end)})
			return newline
		}
		at = newline + 1
	}
}

func (l *lexer) blockComment(start int) int {
	at := start + 2
	for depth := 1; depth > 0; {
		n := bytes.IndexByte(l.Src[at:], '/')
		if n < 0 {
			l.fail(start, "a comment is not closed")
			at = len(l.Src)
			break
		}
		at += n + 1
		if n > 0 && l.Src[at-2] == '*' {
			depth--
		} else if l.lang.Family == FamilyRust && ByteAt(l.Src, at) == '*' {
			depth++
			at++
		}
	}
	*l.comments = append(*l.comments, Extent{int32(start), int32(at)})
	if l.flags&startsLine == 0 && bytes.IndexByte(l.Src[start:at], '\n') >= 0 {
		l.flags |= startsLine
	}
	return at
}

// expectsOperand reports whether a "/" here starts a regex, and a "<" an element.
func (l *lexer) expectsOperand() bool {
	last := len(l.toks) - 1
	if l.Kind(last) == '}' {
		return l.flags&startsLine != 0
	}
	return !l.EndsOperand(last) || l.AfterCondition(last) || l.Is(last, "default")
}

func (l *lexer) regexEnd(start int) (int, bool) {
	inClass := false
	at := start + 1
	for ; at < len(l.Src) && l.Src[at] != '\n'; at++ {
		switch c := l.Src[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return WordEnd(l.Src, at+1), true
		}
	}
	l.noRegexBefore = at
	return 0, false
}

// mark reads an operator or other punctuation. ">>" stays two tokens, since it
// may close two lists of types.
func (l *lexer) mark(at int) int {
	src := l.Src
	c, next, third := src[at], ByteAt(src, at+1), ByteAt(src, at+2)
	kind, size := Operator, 2
	switch {
	case c == ':' && next != ':' && l.inside() == StringOpen && l.lang.Family != FamilyScript:
		return l.resumeString(at) // a format, as in f"{x:#x}"
	case c == '<' && l.lang.has(JSX) && l.startsElement(at):
		return l.markup(l.openTag(at))
	case c == '@' && l.lang.has(Verbatim):
		return l.prefixed(at, at)
	case c == '-' && next == '>':
		kind = Arrow
	case c == '=' && next == '>':
		kind = FatArrow
	case c == ':' && next == ':':
		kind = Scope
	case next == '=' && strings.IndexByte("=!<>+-*/%&|^:", c) >= 0:
		if third == '=' && (c == '=' || c == '!') || third == '>' && c == '<' {
			size = 3
		}
	case next == c && strings.IndexByte("&|+-<.?/", c) >= 0,
		next == c && c == '*' && (l.lang.Family == FamilyPython || l.lang.Family == FamilyScript),
		c == '&' && next == '^':
		if third == '=' && c != '+' && c != '-' || third == '.' && c == '.' {
			size = 3
		}
	case c == '<' && next == '-' && l.lang.Family == FamilyGo:
	case c == '?' && next == '.' && !IsDigit(third) && l.lang.Family != FamilyRust:
		kind = '.'
	case c < ' ':
		return at + 1
	default:
		kind, size = c, 1
	}
	l.emit(kind, at, at+size)
	return at + size
}
