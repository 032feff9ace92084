package lex

import "sort"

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

// The kinds of token. EOF is that of the padding.
const (
	EOF byte = iota
	Name
	Number
	Operator // of several bytes, and not one of the next three
	Scope    // ::
	Arrow    // ->
	FatArrow // =>
	TagOpen  // the first < of a JSX element
	TagClose // its last >
	String
	// A string with interpolations is a pair of brackets, with code and Text
	// between them.
	StringOpen
	StringClose
	Text
)

const (
	startsLine     byte = 1 << iota // in Python, a logical line
	afterDirective                  // a preprocessor line lies before it
)

// Padding is the number of EOF tokens at each end of a stream, which let code
// look at a token's neighbours without checking bounds.
const Padding = 4

// A Stream is a run of tokens with their text.
type Stream struct {
	lang Syntax
	Src  []byte
	toks []token
}

// Kind returns the kind of token i.
func (s *Stream) Kind(i int) byte { return s.toks[i].kind }

// Start returns the offset of token i.
func (s *Stream) Start(i int) int { return int(s.toks[i].start) }

// End returns the offset after token i.
func (s *Stream) End(i int) int { return int(s.toks[i].end) }

// Pair returns the index of the bracket that matches token i, or i.
func (s *Stream) Pair(i int) int { return int(s.toks[i].pair) }

// Text returns the bytes of token i.
func (s *Stream) Text(i int) []byte { return s.Src[s.toks[i].start:s.toks[i].end] }

// Limit is the index after the last real token.
func (s *Stream) Limit() int { return len(s.toks) - Padding }

// AfterDirective reports whether a preprocessor line lies just before token i.
func (s *Stream) AfterDirective(i int) bool { return s.toks[i].flags&afterDirective != 0 }

// Is reports whether token i has the given text.
func (s *Stream) Is(i int, text string) bool { return string(s.Text(i)) == text }

// Next steps over token i, or over the whole group that it opens.
func (s *Stream) Next(i int) int { return max(i, s.Pair(i)) + 1 }

// Opens reports whether token i is the first of a pair.
func (s *Stream) Opens(i int) bool { return s.Pair(i) > i }

// Closes reports whether token i is the second of a pair.
func (s *Stream) Closes(i int) bool { return s.Pair(i) < i }

// StartsLine reports whether token i is the first of its line.
func (s *Stream) StartsLine(i int) bool { return s.toks[i].flags&startsLine != 0 }

// Glued reports whether token i touches the one before it.
func (s *Stream) Glued(i int) bool { return s.toks[i-1].end == s.toks[i].start }

// Word looks token i up in the language's table. After a dot, a keyword is a
// name like any other.
func (s *Stream) Word(i int) Word {
	if s.Kind(i) == Name && s.Kind(i-1) == '.' {
		return Word{}
	}
	if s.lang.Family == FamilyScript && s.Is(i, "of") && s.followsLoopVariable(i) {
		return Word{Role: Statement}
	}
	return s.lang.Words[string(s.Text(i))]
}

// followsLoopVariable tells the "of" of "for (const a of b)" from a name.
func (s *Stream) followsLoopVariable(i int) bool {
	start := min(i-1, s.Pair(i-1))
	if s.Kind(start-1) == Name {
		start--
	}
	return s.Kind(start-1) == '(' && (s.Is(start-2, "for") || s.Is(start-2, "await"))
}

// HasRole reports whether token i is a keyword with one of the roles in r.
func (s *Stream) HasRole(i int, r Role) bool { return s.Kind(i) == Name && s.Word(i).Role&r != 0 }

// EndsOperand reports whether an expression can end with token i.
func (s *Stream) EndsOperand(i int) bool {
	switch s.Kind(i) {
	case Name:
		w := s.Word(i)
		return w.Role&(Statement|Prefix) == 0 && w.Level == 0
	case Number, String, StringClose, TagClose, ')', ']', '}':
		return true
	case Operator:
		return (s.Is(i, "++") || s.Is(i, "--")) && s.followsOperand(i)
	case '!':
		return s.followsOperand(i)
	case '?':
		return s.lang.Family == FamilyRust
	}
	return false
}

// followsOperand tells the "!" of "x!" and the "++" of "x++" from prefixes.
func (s *Stream) followsOperand(i int) bool {
	kind := s.Kind(i - 1)
	return s.Glued(i) && (kind == Name || kind == ')' || kind == ']') && s.EndsOperand(i-1)
}

// Breaks reports whether a line break ends a statement before token i.
func (s *Stream) Breaks(i int) bool {
	if !s.StartsLine(i) {
		return false
	}
	switch s.lang.Family {
	case FamilyPython:
		return true
	case FamilyGo:
		return s.Kind(i-1) == Name || s.EndsOperand(i-1)
	case FamilyScript:
		return s.MayEndLine(i-1) && s.StartsStatement(i)
	}
	return false
}

// MayEndLine reports whether a JavaScript statement can end with token i.
func (s *Stream) MayEndLine(i int) bool {
	if s.Kind(i) == '>' {
		// A comparison has a space before it, and a list of types has none.
		return s.Glued(i) || s.StartsLine(i)
	}
	return s.EndsOperand(i) || s.HasRole(i, Statement)
}

// StartsStatement reports whether token i cannot continue a JavaScript expression.
func (s *Stream) StartsStatement(i int) bool {
	switch s.Kind(i) {
	case Name:
		isMember := s.Kind(i+1) == ':' || s.Kind(i+1) == '?'
		return isMember || s.Word(i).Level == 0 && !s.Is(i, "extends") && !s.Is(i, "implements")
	case String:
		return s.Text(i)[0] != '`'
	case Number, '@', '!', '{':
		return true
	}
	return s.Is(i, "++") || s.Is(i, "--")
}

// AfterCondition reports whether token i is the ")" of an if, for or while.
func (s *Stream) AfterCondition(i int) bool {
	keyword := s.Pair(i) - 1
	return s.Kind(i) == ')' && (s.Is(keyword, "if") || s.Is(keyword, "while") || s.Is(keyword, "for"))
}

// maxAngleTokens bounds the search for the ">" that closes a "<", which keeps
// a run of comparisons linear. Generated C++ has lists of several hundred.
const maxAngleTokens = 1000

// AfterAngles returns the index after the ">" that closes the "<" at i. If
// there is none, it returns false and the place where it gave up.
func (s *Stream) AfterAngles(i int) (int, bool) {
	depth := 0
	for range maxAngleTokens {
		switch kind := s.Kind(i); {
		case kind == '<':
			isComparison := depth > 0 && s.lang.has(Macros) && s.isSpacedLess(i)
			if !isComparison {
				depth++
			}
		case !s.lang.has(Macros) && s.Is(i, "<<"):
			depth += 2
		case kind == '>':
			depth--
			if depth <= 0 {
				return i + 1, true
			}
		case kind == ';' || kind == EOF || s.Closes(i) && kind != '>':
			return i, false
		}
		i = s.Next(i)
	}
	return i, false
}

// isSpacedLess reports whether the "<" at i follows something that cannot be a template.
func (s *Stream) isSpacedLess(i int) bool {
	return s.Kind(i-1) == Number || s.Kind(i-1) == ')' || s.Is(i-1, "value")
}

// TokenAfter returns the index of the first token that ends after offset.
func (s *Stream) TokenAfter(offset int) int {
	return Padding + sort.Search(s.Limit()-Padding, func(i int) bool { return s.End(Padding+i) > offset })
}

// InString reports whether the byte at an offset is part of a string.
func (s *Stream) InString(offset int) bool {
	i := s.TokenAfter(offset)
	return s.Start(i) <= offset && s.Kind(i) >= String && s.Kind(i) <= Text
}
