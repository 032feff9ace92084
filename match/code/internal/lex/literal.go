package lex

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A quoting says how a string ends, and how code is put into it.
type quoting struct {
	char      byte
	count     uint8 // of char, to close it
	raw       bool  // a backslash escapes nothing
	doubled   bool  // "" stands for "
	multiline bool
	braces    uint8 // how many open an interpolation; 0 if none does
}

// prefixed reads the word from start to end, which may be the prefix of a string.
func (l *lexer) prefixed(start, end int) int {
	src := l.Src
	if l.lang.has(Verbatim) {
		if ByteAt(src, end) == '@' {
			end = WordEnd(src, end+1)
		}
		if ByteAt(src, end) == '"' && len(bytes.Trim(src[start:end], "$@")) == 0 {
			return l.quoted(start, end)
		}
	}
	name, next := src[start:end], ByteAt(src, end)
	isQuote := next == '"' || next == '\''
	switch {
	case len(name) > 3:
	case l.lang.Family == FamilyPython && isQuote && len(bytes.Trim(name, "rbuftRBUFT")) == 0:
		return l.quoted(start, end)
	case l.lang.Family == FamilyRust && Listed("r br cr", string(name)):
		quote := end
		for ByteAt(src, quote) == '#' {
			quote++
		}
		if ByteAt(src, quote) == '"' {
			return l.delimited(start, quote+1, `"`+string(src[end:quote]))
		}
		if quote == end+1 {
			end = WordEnd(src, quote) // r#type
		}
	case l.lang.has(RawParens) && next == '"' && Listed("R LR uR UR u8R", string(name)):
		const maxDelimiter = 16 // the standard's
		if n := bytes.IndexByte(src[end:min(len(src), end+maxDelimiter+2)], '('); n > 0 {
			return l.delimited(start, end+n+1, ")"+string(src[end+1:end+n])+`"`)
		}
	case isQuote && (l.lang.has(Macros) && Listed("L u U u8", string(name)) || l.lang.Family == FamilyRust && Listed("b c", string(name))):
		return l.quoted(start, end)
	}
	l.emit(Name, start, end)
	return end
}

// delimited reads a raw string whose text starts at at.
func (l *lexer) delimited(start, at int, closer string) int {
	end := len(l.Src)
	if n := bytes.Index(l.Src[at:], []byte(closer)); n >= 0 {
		end = at + n + len(closer)
	} else {
		l.fail(start, "a string is not closed")
	}
	l.emit(String, start, end)
	return end
}

// quoted reads a string whose prefix starts at start and whose quote is at at.
func (l *lexer) quoted(start, at int) int {
	src, lang := l.Src, l.lang
	prefix := src[start:at]
	q := quoting{char: src[at], count: 1}
	switch {
	case q.char == '`' && lang.Family == FamilyGo:
		return l.delimited(start, at+1, "`")
	case q.char == '`' && lang.Family == FamilyScript:
		q.multiline, q.braces = true, 1
	case q.char == '`':
		l.emit('`', at, at+1)
		return at + 1
	case lang.Family == FamilyRust:
		q.multiline = q.char == '"'
		_, size := utf8.DecodeRune(src[at+1:])
		if q.char == '\'' && ByteAt(src, at+1) != '\\' && ByteAt(src, at+1+size) != '\'' {
			end := WordEnd(src, at+1)
			l.emit('\'', start, end) // a lifetime or a label
			return end
		}
	case lang.Family == FamilyPython && bytes.ContainsAny(prefix, "fFtT"):
		q.braces = 1
	case lang.has(Verbatim):
		q.braces = uint8(bytes.Count(prefix, []byte("$")))
		q.doubled = bytes.IndexByte(prefix, '@') >= 0
		q.raw, q.multiline = q.doubled, q.doubled
	}
	if lang.has(TextBlocks) && !q.doubled && ByteAt(src, at+1) == q.char && ByteAt(src, at+2) == q.char {
		q.count, q.multiline = 3, true
		if lang.has(Verbatim) {
			q.count, q.raw = uint8(RunLength(src, at, 255)), true
		}
	}
	return l.stringPiece(start, at+int(q.count), q, true)
}

// resumeString carries on after the interpolation that ends at at.
func (l *lexer) resumeString(at int) int {
	return l.stringPiece(at, at+1, l.stack[len(l.stack)-1].quote, false)
}

// stringPiece reads up to the end of a string or its next interpolation.
func (l *lexer) stringPiece(start, at int, q quoting, first bool) int {
	end, interpolates := l.pieceEnd(start, at, q)
	switch {
	case interpolates && first:
		l.push(StringOpen, start, end)
		l.stack[len(l.stack)-1].quote = q
	case interpolates:
		l.emit(Text, start, end)
	case first:
		l.emit(String, start, end)
	default:
		l.pop(StringClose, start, end)
	}
	return end
}

func (l *lexer) pieceEnd(start, at int, q quoting) (end int, interpolates bool) {
	src := l.Src
	for ; at < len(src); at++ {
		switch c := src[at]; {
		case c == q.char:
			if q.doubled && ByteAt(src, at+1) == c {
				at++
			} else if n := int(q.count); RunLength(src, at, n) == n {
				return at + n, false
			}
		case c == '\\' && !q.raw:
			switch next := ByteAt(src, at+1); {
			case next == '{' && l.lang.Family == FamilyPython:
			case HasPrefix(src[at+1:], "\r\n"), HasPrefix(src[at+1:], "N{") && ByteAt(src, at+3) != '{':
				at += 2
			default:
				at++
			}
		case c == '\n' && !q.multiline:
			l.fail(start, "a string is not closed")
			return at, false
		case c != '{' || q.braces == 0:
		case q.char == '`':
			if src[at-1] == '$' && !isEscaped(src, at-1) {
				return at + 1, true
			}
		case q.count > 1 && q.raw:
			n := RunLength(src, at, 255)
			if n >= int(q.braces) {
				return at + n, true
			}
			at += n - 1
		case ByteAt(src, at+1) == '{':
			at++
		default:
			return at + 1, true
		}
	}
	l.fail(start, "a string is not closed")
	return len(src), false
}

func isEscaped(src []byte, at int) bool {
	n := 0
	for ByteAt(src, at-1-n) == '\\' {
		n++
	}
	return n%2 == 1
}

// startsElement reports whether the "<" at at opens a JSX element, and not a
// comparison or the type parameters of a function.
func (l *lexer) startsElement(at int) bool {
	src := l.Src
	if next := ByteAt(src, at+1); next != '>' && (!IsWordByte(next) || IsDigit(next)) || !l.expectsOperand() {
		return false
	}
	end := WordEnd(src, at+1)
	name, rest := src[at+1:end], src[SkipBlanks(src, end):]
	if HasPrefix(rest, ",") || HasPrefix(rest, "=") || HasPrefix(rest, "extends ") || string(name) == "const" {
		return false
	}
	if HasPrefix(rest, ">(") && len(name) > 0 && IsUpper(name[0]) {
		const near = 200 // text that starts with a parenthesis is short
		return bytes.Contains(rest[:min(len(rest), near)], []byte("</"+string(name)))
	}
	return true
}

func (l *lexer) openTag(at int) int {
	l.push(TagOpen, at, at+1)
	l.stack[len(l.stack)-1].inTag = true
	return at + 1
}

// markup reads JSX until a "{" or the end of the outermost element.
func (l *lexer) markup(at int) int {
	src := l.Src
	for at < len(src) && l.inside() == TagOpen {
		top := &l.stack[len(l.stack)-1]
		switch c := src[at]; {
		case c == '{':
			l.push(c, at, at+1)
			return at + 1
		case top.inTag:
			at = l.tagPart(at, top)
		case HasPrefix(src[at:], "</"):
			l.emit(Operator, at, at+2)
			at += 2
			for at < len(src) && src[at] != '>' && src[at] != '<' && src[at] != '{' {
				at = l.tagPart(at, top)
			}
			end := min(at+1, len(src))
			l.pop(TagClose, at, end)
			at = end
		case c == '<':
			at = l.openTag(at)
		default:
			end := len(src)
			if n := bytes.IndexAny(src[at:], "<{"); n >= 0 {
				end = at + n
			}
			if text := bytes.TrimSpace(src[at:end]); len(text) > 0 {
				start := at + bytes.Index(src[at:end], text[:1])
				l.emit(Text, start, start+len(text))
			}
			at = end
		}
	}
	return at
}

// tagPart reads one token between the "<" and ">" of a tag.
func (l *lexer) tagPart(at int, element *frame) int {
	src := l.Src
	c, end := src[at], at+1
	switch {
	case c <= ' ':
	case IsWordByte(c):
		end = WordEnd(src, at)
		l.emit(Name, at, end)
	case c == '"' || c == '\'':
		end = l.delimited(at, end, string(c))
	case HasPrefix(src[at:], "//"):
		end = l.lineComment(at)
	case HasPrefix(src[at:], "/*"):
		end = l.blockComment(at)
	case HasPrefix(src[at:], "/>") && element.inTag:
		end++
		l.pop(TagClose, at, end)
	case c == '>':
		element.inTag = false
		l.emit(c, at, end)
	case c == '<': // the types in <List<Row> />
		for depth := 1; depth > 0 && end < len(src); end++ {
			if src[end] == '<' {
				depth++
			} else if src[end] == '>' && src[end-1] != '=' {
				depth--
			}
		}
		l.emit(Operator, at, end)
	case strings.IndexByte("()[]}", c) >= 0:
		l.fail(l.Start(int(element.opener)), "a JSX tag is not closed")
	default:
		l.emit(c, at, end)
	}
	return end
}
