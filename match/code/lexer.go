package code

import (
	"bytes"
	"strings"
)

// The lexer makes one pass, with an explicit stack of what is open: brackets,
// strings that are in an interpolation, and JSX elements. It pairs brackets as
// it goes, so that later code steps over a group in one move. It never fails:
// it notes the first fault and carries on.
type lexer struct {
	stream
	stack    []frame
	comments *[]extent
	flags    byte // for the next token
	fault    fault
	// noRegexBefore is the end of a line on which a regex was not closed.
	noRegexBefore int
}

type extent struct{ start, end int32 }

type fault struct {
	offset int
	what   string // empty if there is none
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

func (l *lexer) reset(lang *Language, src []byte, comments *[]extent) {
	*l = lexer{lang: lang, src: src, toks: l.toks[:0], stack: l.stack[:0], comments: comments}
	l.pad(0)
	l.flags = startsLine
}

func (l *lexer) pad(offset int) {
	for range padding {
		l.emit(tEnd, offset, offset)
	}
}

func (l *lexer) finish() {
	for len(l.stack) > 0 {
		l.abandon()
	}
	l.flags = startsLine
	l.pad(len(l.src))
}

func (l *lexer) emit(kind byte, start, end int) {
	l.toks = append(l.toks, token{int32(start), int32(end), int32(len(l.toks)), kind, l.flags})
	l.flags = 0
}

func (l *lexer) fail(offset int, what string) {
	if l.fault.what == "" {
		l.fault = fault{offset, what}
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
	if l.fault.what != "" {
		return
	}
	what := `"` + string(top.kind) + `"`
	switch top.kind {
	case tStringOpen:
		what = "a string"
	case tTagOpen:
		what = "a JSX element"
	}
	l.fail(l.start(int(top.opener)), what+" is not closed")
}

// inside returns the kind of the innermost open thing, or tEnd.
func (l *lexer) inside() byte {
	if len(l.stack) == 0 {
		return tEnd
	}
	return l.stack[len(l.stack)-1].kind
}

// run reads code from at on, and returns where it stopped.
func (l *lexer) run(at int, until stop) int {
	src, family := l.src, l.lang.family
	for at < len(src) {
		c := src[at]
		if isWordByte(c) {
			end := wordEnd(src, at+1)
			switch next := byteAt(src, end); {
			case isDigit(c):
				end = l.number(at)
			case next == '"' || next == '\'' || next == '#' || next == '@':
				end = l.prefixed(at, end)
			default:
				l.emit(tWord, at, end)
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
			if family != familyPython || len(l.stack) == 0 {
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
			if end := skipBlanks(src, at); byteAt(src, end) == '\n' {
				at = end + 1
			}
		case '#':
			if l.lang.has(directives) && until == atDirective && l.flags&startsLine != 0 {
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
	src := l.src
	at := wordEnd(src, start)
	for {
		c, next := byteAt(src, at), byteAt(src, at+1)
		isFraction := c == '.' && isDigit(next) && l.kind(len(l.toks)-1) != '.'
		isExponent := (c == '-' || c == '+') && src[at-1]|0x20 == 'e' && isDigit(next) && byteAt(src, start+1)|0x20 != 'x'
		isSeparator := c == '\'' && l.lang.has(macros) && isWordByte(next)
		if !isFraction && !isExponent && !isSeparator {
			if c == '.' && next != '.' && !isWordByte(next) && l.kind(len(l.toks)-1) != '.' {
				at++ // "1." is a number, and no member follows it
			}
			l.emit(tNumber, start, at)
			return at
		}
		at = wordEnd(src, at+1)
	}
}

func (l *lexer) closer(at int) int {
	c := l.src[at]
	opener := c - 2
	switch c {
	case ')':
		opener = '('
	case '}':
		// Braces carry the structure, so they win over what is open inside them.
		for l.inside() == '(' || l.inside() == '[' {
			l.abandon()
		}
		if l.inside() == tStringOpen {
			return l.resumeString(at)
		}
	}
	if l.inside() != opener {
		if len(l.stack) > 0 && l.inside() != '{' {
			l.abandon()
		}
		if l.fault.what == "" {
			l.fail(at, `"`+string(c)+`" closes nothing`)
		}
		l.emit(c, at, at+1)
		return at + 1
	}
	l.pop(c, at, at+1)
	if l.inside() == tTagOpen {
		return l.markup(at + 1)
	}
	return at + 1
}

func (l *lexer) hash(at int) int {
	next := byteAt(l.src, at+1)
	isShebang := at == textStart(l.src) && next == '!' && byteAt(l.src, at+2) != '['
	switch {
	case l.lang.family == familyPython || isShebang:
		return l.lineComment(at)
	case l.lang.family == familyScript && isWordByte(next):
		end := wordEnd(l.src, at+1)
		l.emit(tWord, at, end)
		return end
	}
	l.emit('#', at, at+1)
	return at + 1
}

func (l *lexer) slash(at int) int {
	switch next := byteAt(l.src, at+1); {
	case l.lang.family == familyPython:
	case next == '/':
		return l.lineComment(at)
	case next == '*':
		return l.blockComment(at)
	case l.lang.family == familyScript && at >= l.noRegexBefore && l.expectsOperand():
		if end, ok := l.regexEnd(at); ok {
			l.emit(tString, at, end)
			return end
		}
	}
	return l.mark(at)
}

func (l *lexer) lineComment(start int) int {
	for at := start; ; {
		newline := lineEnd(l.src, at)
		end := newline
		if l.src[end-1] == '\r' {
			end--
		}
		if !l.lang.has(macros) || l.src[end-1] != '\\' || newline == len(l.src) {
			*l.comments = append(*l.comments, extent{int32(start), int32(end)})
			return newline
		}
		at = newline + 1
	}
}

func (l *lexer) blockComment(start int) int {
	at := start + 2
	for depth := 1; depth > 0; {
		n := bytes.IndexByte(l.src[at:], '/')
		if n < 0 {
			l.fail(start, "a comment is not closed")
			at = len(l.src)
			break
		}
		at += n + 1
		if n > 0 && l.src[at-2] == '*' {
			depth--
		} else if l.lang.family == familyRust && byteAt(l.src, at) == '*' {
			depth++
			at++
		}
	}
	*l.comments = append(*l.comments, extent{int32(start), int32(at)})
	if l.flags&startsLine == 0 && bytes.IndexByte(l.src[start:at], '\n') >= 0 {
		l.flags |= startsLine
	}
	return at
}

// expectsOperand reports whether a "/" here starts a regex, and a "<" an element.
func (l *lexer) expectsOperand() bool {
	last := len(l.toks) - 1
	if l.kind(last) == '}' {
		return l.flags&startsLine != 0
	}
	return !l.endsOperand(last) || l.afterCondition(last) || l.is(last, "default") || l.is(last, "of") && l.kind(last-1) == tWord
}

func (l *lexer) regexEnd(start int) (int, bool) {
	inClass := false
	at := start + 1
	for ; at < len(l.src) && l.src[at] != '\n'; at++ {
		switch c := l.src[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return wordEnd(l.src, at+1), true
		}
	}
	l.noRegexBefore = at
	return 0, false
}

// mark reads an operator or other punctuation. ">>" stays two tokens, since it
// may close two lists of types.
func (l *lexer) mark(at int) int {
	src := l.src
	c, next, third := src[at], byteAt(src, at+1), byteAt(src, at+2)
	kind, size := tOperator, 2
	switch {
	case c == ':' && next != ':' && l.inside() == tStringOpen && l.lang.family != familyScript:
		return l.resumeString(at) // a format, as in f"{x:#x}"
	case c == '<' && l.lang.has(jsx) && l.startsElement(at):
		return l.markup(l.openTag(at))
	case c == '@' && l.lang.has(verbatim):
		return l.prefixed(at, at)
	case c == '-' && next == '>':
		kind = tArrow
	case c == '=' && next == '>':
		kind = tFatArrow
	case c == ':' && next == ':':
		kind = tScope
	case next == '=' && strings.IndexByte("=!<>+-*/%&|^:", c) >= 0:
		if third == '=' && (c == '=' || c == '!') || third == '>' && c == '<' {
			size = 3
		}
	case next == c && strings.IndexByte("&|+-<.?/", c) >= 0,
		next == c && c == '*' && (l.lang.family == familyPython || l.lang.family == familyScript),
		c == '&' && next == '^':
		if third == '=' && c != '+' && c != '-' || third == '.' && c == '.' {
			size = 3
		}
	case c == '<' && next == '-' && l.lang.family == familyGo:
	case c == '?' && next == '.' && !isDigit(third) && l.lang.family != familyRust:
		kind = '.'
	case c < ' ':
		return at + 1
	default:
		kind, size = c, 1
	}
	l.emit(kind, at, at+size)
	return at + size
}
