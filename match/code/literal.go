package code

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
	src := l.src
	if l.lang.has(verbatim) {
		if byteAt(src, end) == '@' {
			end = wordEnd(src, end+1)
		}
		if byteAt(src, end) == '"' && len(bytes.Trim(src[start:end], "$@")) == 0 {
			return l.quoted(start, end)
		}
	}
	name, next := src[start:end], byteAt(src, end)
	isQuote := next == '"' || next == '\''
	switch {
	case len(name) > 3:
	case l.lang.family == familyPython && isQuote && len(bytes.Trim(name, "rbuftRBUFT")) == 0:
		return l.quoted(start, end)
	case l.lang.family == familyRust && listed("r br cr", string(name)):
		quote := end
		for byteAt(src, quote) == '#' {
			quote++
		}
		if byteAt(src, quote) == '"' {
			return l.delimited(start, quote+1, `"`+string(src[end:quote]))
		}
		if quote == end+1 {
			end = wordEnd(src, quote) // r#type
		}
	case l.lang.has(rawParens) && next == '"' && listed("R LR uR UR u8R", string(name)):
		const maxDelimiter = 16 // the standard's
		if n := bytes.IndexByte(src[end:min(len(src), end+maxDelimiter+2)], '('); n > 0 {
			return l.delimited(start, end+n+1, ")"+string(src[end+1:end+n])+`"`)
		}
	case isQuote && (l.lang.has(macros) && listed("L u U u8", string(name)) || l.lang.family == familyRust && listed("b c", string(name))):
		return l.quoted(start, end)
	}
	l.emit(tWord, start, end)
	return end
}

// delimited reads a raw string whose text starts at at.
func (l *lexer) delimited(start, at int, closer string) int {
	end := len(l.src)
	if n := bytes.Index(l.src[at:], []byte(closer)); n >= 0 {
		end = at + n + len(closer)
	} else {
		l.fail(start, "a string is not closed")
	}
	l.emit(tString, start, end)
	return end
}

// quoted reads a string whose prefix starts at start and whose quote is at at.
func (l *lexer) quoted(start, at int) int {
	src, lang := l.src, l.lang
	prefix := src[start:at]
	q := quoting{char: src[at], count: 1}
	switch {
	case q.char == '`' && lang.family == familyGo:
		return l.delimited(start, at+1, "`")
	case q.char == '`' && lang.family == familyScript:
		q.multiline, q.braces = true, 1
	case q.char == '`':
		l.emit('`', at, at+1)
		return at + 1
	case lang.family == familyRust:
		q.multiline = q.char == '"'
		_, size := utf8.DecodeRune(src[at+1:])
		if q.char == '\'' && byteAt(src, at+1) != '\\' && byteAt(src, at+1+size) != '\'' {
			end := wordEnd(src, at+1)
			l.emit('\'', start, end) // a lifetime or a label
			return end
		}
	case lang.family == familyPython && bytes.ContainsAny(prefix, "fFtT"):
		q.braces = 1
	case lang.has(verbatim):
		q.braces = uint8(bytes.Count(prefix, []byte("$")))
		q.doubled = bytes.IndexByte(prefix, '@') >= 0
		q.raw, q.multiline = q.doubled, q.doubled
	}
	if lang.has(textBlocks) && !q.doubled && byteAt(src, at+1) == q.char && byteAt(src, at+2) == q.char {
		q.count, q.multiline = 3, true
		if lang.has(verbatim) {
			q.count, q.raw = uint8(runLength(src, at, 255)), true
		}
	}
	return l.stringPiece(start, at+int(q.count), q, true)
}

// runLength counts the repeats of the byte at at, up to limit.
func runLength(src []byte, at, limit int) int {
	n := 1
	for n < limit && byteAt(src, at+n) == src[at] {
		n++
	}
	return n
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
		l.push(tStringOpen, start, end)
		l.stack[len(l.stack)-1].quote = q
	case interpolates:
		l.emit(tText, start, end)
	case first:
		l.emit(tString, start, end)
	default:
		l.pop(tStringClose, start, end)
	}
	return end
}

func (l *lexer) pieceEnd(start, at int, q quoting) (end int, interpolates bool) {
	src := l.src
	for ; at < len(src); at++ {
		switch c := src[at]; {
		case c == q.char:
			if q.doubled && byteAt(src, at+1) == c {
				at++
			} else if n := int(q.count); runLength(src, at, n) == n {
				return at + n, false
			}
		case c == '\\' && !q.raw:
			switch next := byteAt(src, at+1); {
			case next == '{' && l.lang.family == familyPython:
			case hasPrefix(src[at+1:], "\r\n"), hasPrefix(src[at+1:], "N{") && byteAt(src, at+3) != '{':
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
			n := runLength(src, at, 255)
			if n >= int(q.braces) {
				return at + n, true
			}
			at += n - 1
		case byteAt(src, at+1) == '{':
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
	for byteAt(src, at-1-n) == '\\' {
		n++
	}
	return n%2 == 1
}

// startsElement reports whether the "<" at at opens a JSX element, and not a
// comparison or the type parameters of a function.
func (l *lexer) startsElement(at int) bool {
	src := l.src
	if next := byteAt(src, at+1); next != '>' && (!isWordByte(next) || isDigit(next)) || !l.expectsOperand() {
		return false
	}
	end := wordEnd(src, at+1)
	name, rest := src[at+1:end], src[skipBlanks(src, end):]
	if hasPrefix(rest, ",") || hasPrefix(rest, "=") || hasPrefix(rest, "extends ") || string(name) == "const" {
		return false
	}
	if hasPrefix(rest, ">(") && len(name) > 0 && isUpper(name[0]) {
		const near = 200 // text that starts with a parenthesis is short
		return bytes.Contains(rest[:min(len(rest), near)], []byte("</"+string(name)))
	}
	return true
}

func (l *lexer) openTag(at int) int {
	l.push(tTagOpen, at, at+1)
	l.stack[len(l.stack)-1].inTag = true
	return at + 1
}

// markup reads JSX until a "{" or the end of the outermost element.
func (l *lexer) markup(at int) int {
	src := l.src
	for at < len(src) && l.inside() == tTagOpen {
		top := &l.stack[len(l.stack)-1]
		switch c := src[at]; {
		case c == '{':
			l.push(c, at, at+1)
			return at + 1
		case top.inTag:
			at = l.tagPart(at, top)
		case hasPrefix(src[at:], "</"):
			l.emit(tOperator, at, at+2)
			at += 2
			for at < len(src) && src[at] != '>' && src[at] != '<' && src[at] != '{' {
				at = l.tagPart(at, top)
			}
			end := min(at+1, len(src))
			l.pop(tTagClose, at, end)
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
				l.emit(tText, start, start+len(text))
			}
			at = end
		}
	}
	return at
}

// tagPart reads one token between the "<" and ">" of a tag.
func (l *lexer) tagPart(at int, element *frame) int {
	src := l.src
	c, end := src[at], at+1
	switch {
	case c <= ' ':
	case isWordByte(c):
		end = wordEnd(src, at)
		l.emit(tWord, at, end)
	case c == '"' || c == '\'':
		end = l.delimited(at, end, string(c))
	case hasPrefix(src[at:], "//"):
		end = l.lineComment(at)
	case hasPrefix(src[at:], "/*"):
		end = l.blockComment(at)
	case hasPrefix(src[at:], "/>") && element.inTag:
		end++
		l.pop(tTagClose, at, end)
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
		l.emit(tOperator, at, end)
	case strings.IndexByte("()[]}", c) >= 0:
		l.fail(l.start(int(element.opener)), "a JSX tag is not closed")
	default:
		l.emit(c, at, end)
	}
	return end
}
