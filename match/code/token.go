package code

import "bytes"

// A token is a word, a literal, an operator or a bracket. Comments are kept
// apart, so that nothing else has to skip them.
type token struct {
	start, end int32
	// pair is the index of the matching bracket, or the token's own.
	pair int32
	// kind is one of the constants below, or the character of a one-byte mark.
	kind  byte
	flags byte
}

const (
	tEnd byte = iota
	tWord
	tNumber
	tOperator // of several bytes, and not one of the next three
	tScope    // ::
	tArrow    // ->
	tFatArrow // =>
	tTagOpen  // the first < of a JSX element
	tTagClose // its last >
	tString
	// A string with interpolations is a pair of brackets, with code and tText
	// between them.
	tStringOpen
	tStringClose
	tText
)

const (
	startsLine     byte = 1 << iota // in Python, a logical line
	afterDirective                  // a preprocessor line lies before it
)

// padding is the number of tEnd tokens at each end of a stream, which let code
// look at a token's neighbours without checking bounds.
const padding = 4

// A stream is a run of tokens with their text.
type stream struct {
	lang *Language
	src  []byte
	toks []token
}

func (s *stream) kind(i int) byte   { return s.toks[i].kind }
func (s *stream) start(i int) int   { return int(s.toks[i].start) }
func (s *stream) end(i int) int     { return int(s.toks[i].end) }
func (s *stream) pair(i int) int    { return int(s.toks[i].pair) }
func (s *stream) text(i int) []byte { return s.src[s.toks[i].start:s.toks[i].end] }

// limit is the index after the last real token.
func (s *stream) limit() int { return len(s.toks) - padding }

func (s *stream) is(i int, text string) bool { return string(s.text(i)) == text }

// next steps over token i, or over the whole group that it opens.
func (s *stream) next(i int) int { return max(i, s.pair(i)) + 1 }

func (s *stream) opens(i int) bool      { return s.pair(i) > i }
func (s *stream) closes(i int) bool     { return s.pair(i) < i }
func (s *stream) startsLine(i int) bool { return s.toks[i].flags&startsLine != 0 }

// glued reports whether token i touches the one before it.
func (s *stream) glued(i int) bool { return s.toks[i-1].end == s.toks[i].start }

// word looks token i up in the language's table. After a dot, a keyword is a
// name like any other.
func (s *stream) word(i int) word {
	if s.kind(i) == tWord && s.kind(i-1) == '.' {
		return word{}
	}
	return s.lang.words[string(s.text(i))]
}

func (s *stream) hasRole(i int, r role) bool { return s.kind(i) == tWord && s.word(i).role&r != 0 }

// endsOperand reports whether an expression can end with token i.
func (s *stream) endsOperand(i int) bool {
	switch s.kind(i) {
	case tWord:
		w := s.word(i)
		return w.role&(statement|prefix) == 0 && w.level == 0
	case tNumber, tString, tStringClose, tTagClose, ')', ']', '}':
		return true
	case tOperator:
		return (s.is(i, "++") || s.is(i, "--")) && s.followsOperand(i)
	case '!':
		return s.followsOperand(i)
	case '?':
		return s.lang.family == familyRust
	}
	return false
}

// followsOperand tells the "!" of "x!" and the "++" of "x++" from prefixes.
func (s *stream) followsOperand(i int) bool {
	kind := s.kind(i - 1)
	return s.glued(i) && (kind == tWord || kind == ')' || kind == ']') && s.endsOperand(i-1)
}

// breaks reports whether a line break ends a statement before token i.
func (s *stream) breaks(i int) bool {
	if !s.startsLine(i) {
		return false
	}
	switch s.lang.family {
	case familyPython:
		return true
	case familyGo:
		return s.kind(i-1) == tWord || s.endsOperand(i-1)
	case familyScript:
		return s.mayEndLine(i-1) && s.startsStatement(i)
	}
	return false
}

// mayEndLine reports whether a JavaScript statement can end with token i.
func (s *stream) mayEndLine(i int) bool {
	if s.kind(i) == '>' {
		// A comparison has a space before it, and a list of types has none.
		return s.glued(i) || s.startsLine(i)
	}
	return s.endsOperand(i) || s.hasRole(i, statement)
}

// startsStatement reports whether token i cannot continue a JavaScript expression.
func (s *stream) startsStatement(i int) bool {
	switch s.kind(i) {
	case tWord:
		isMember := s.kind(i+1) == ':' || s.kind(i+1) == '?'
		return isMember || s.word(i).level == 0 && !s.is(i, "extends") && !s.is(i, "implements")
	case tString:
		return s.text(i)[0] != '`'
	case tNumber, '@', '!', '{':
		return true
	}
	return s.is(i, "++") || s.is(i, "--")
}

// afterCondition reports whether token i is the ")" of an if, for or while.
func (s *stream) afterCondition(i int) bool {
	keyword := s.pair(i) - 1
	return s.kind(i) == ')' && (s.is(keyword, "if") || s.is(keyword, "while") || s.is(keyword, "for"))
}

// maxAngleTokens bounds the search for the ">" that closes a "<", which keeps
// a run of comparisons linear. Generated C++ has lists of several hundred.
const maxAngleTokens = 1000

// afterAngles returns the index after the ">" that closes the "<" at i. If
// there is none, it returns false and the place where it gave up.
func (s *stream) afterAngles(i int) (int, bool) {
	depth := 0
	for range maxAngleTokens {
		switch kind := s.kind(i); {
		case kind == '<':
			isComparison := depth > 0 && s.lang.has(macros) && s.isSpacedLess(i)
			if !isComparison {
				depth++
			}
		case !s.lang.has(macros) && s.is(i, "<<"):
			depth += 2
		case kind == '>':
			depth--
			if depth <= 0 {
				return i + 1, true
			}
		case kind == ';' || kind == tEnd || s.closes(i) && kind != '>':
			return i, false
		}
		i = s.next(i)
	}
	return i, false
}

// isSpacedLess reports whether the "<" at i follows something that cannot be a template.
func (s *stream) isSpacedLess(i int) bool {
	return s.kind(i-1) == tNumber || s.kind(i-1) == ')' || s.is(i-1, "value")
}

// wordBytes marks the bytes of a name. Every byte outside ASCII counts.
const wordBytes = "" +
	"................................" +
	"....w...........wwwwwwwwww......" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....w" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....." +
	"wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww" +
	"wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"

func isWordByte(c byte) bool { return wordBytes[c] == 'w' }
func isDigit(c byte) bool    { return c-'0' < 10 }
func isUpper(c byte) bool    { return c-'A' < 26 }
func isBlank(c byte) bool    { return c == ' ' || c == '\t' || c == '\r' || c == '\f' }

// isCapitals reports whether a name has no lower-case letter.
func isCapitals(name []byte) bool {
	for _, c := range name {
		if c-'a' < 26 {
			return false
		}
	}
	return true
}

func wordEnd(src []byte, at int) int {
	for at < len(src) && isWordByte(src[at]) {
		at++
	}
	return at
}

// byteAt returns 0 outside src.
func byteAt(src []byte, at int) byte {
	if uint(at) < uint(len(src)) {
		return src[at]
	}
	return 0
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

const byteOrderMark = "\xef\xbb\xbf"

// textStart returns the offset after any byte order mark.
func textStart(src []byte) int {
	if hasPrefix(src, byteOrderMark) {
		return len(byteOrderMark)
	}
	return 0
}

// lineEnd returns the offset of the next newline, or the end of src.
func lineEnd(src []byte, at int) int {
	if n := bytes.IndexByte(src[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(src)
}

// skipBlanks returns the first offset from at on that holds no blank.
func skipBlanks(src []byte, at int) int {
	for at < len(src) && isBlank(src[at]) {
		at++
	}
	return at
}

// indentBefore returns where the blanks before at begin, and whether that is
// the start of a line.
func indentBefore(src []byte, at int) (int, bool) {
	for at > 0 && isBlank(src[at-1]) {
		at--
	}
	return at, at <= textStart(src) || src[at-1] == '\n'
}
