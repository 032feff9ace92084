package ignore

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// A syntax says how a glob is read.
type syntax struct {
	git    bool // as git: no braces; POSIX classes and escapes inside brackets
	strict bool // an unclosed [ is an error, not a literal
	fold   bool // ASCII letters match in either case
	runes  bool // ? and brackets match a character, not a byte
	empty  bool // {,a} may match nothing, as in a shell; ripgrep drops that choice
	// unclosed is set after a [ that nothing closes, since nothing closes a later one.
	unclosed bool
}

type tokenKind uint8

const (
	literalToken tokenKind = iota
	classToken             // ? or [...]
	starToken
	slashToken
	openToken // the three parts of {a,b}
	commaToken
	closeToken
)

// A token is one element of a glob.
type token struct {
	kind  tokenKind
	text  string // a literal's bytes, or any other token's source
	class *class
}

// parseGlob returns the brace-free globs that pattern stands for, each as its
// path segments.
func parseGlob(pattern string, syn syntax) ([][]segment, error) {
	if len(pattern) > maxGlobLen {
		return nil, errTooLong
	}
	tokens, err := tokenize(pattern, syn)
	if err != nil {
		return nil, err
	}
	e := expander{keepEmpty: syn.empty, budget: maxExpansion}
	alternatives, _, err := e.expand(tokens)
	if err != nil {
		return nil, err
	}
	globs := make([][]segment, len(alternatives))
	for i, alternative := range alternatives {
		globs[i] = splitSegments(alternative, syn)
	}
	return globs, nil
}

func tokenize(pattern string, syn syntax) ([]token, error) {
	tokens := make([]token, 0, 4)
	depth := 0
	for pattern != "" {
		t, size, err := nextToken(pattern, syn)
		if err != nil {
			return nil, err
		}
		switch {
		case t.kind == literalToken && pattern[0] == '[':
			syn.unclosed = true
		case t.kind == openToken:
			depth++
		case t.kind == commaToken && depth == 0:
			t.kind = literalToken
		case t.kind == closeToken && depth == 0:
			return nil, errors.New("unopened alternate group; missing '{' (write '[}]' for a literal one)")
		case t.kind == closeToken:
			depth--
		}
		tokens = append(tokens, t)
		pattern = pattern[size:]
	}
	if depth > 0 {
		return nil, errors.New("unclosed alternate group; missing '}' (write '[{]' for a literal one)")
	}
	return tokens, nil
}

// nextToken reads the token that s starts with, and says how long it is.
func nextToken(s string, syn syntax) (token, int, error) {
	special := `*?[\/{,}`
	if syn.git {
		special = `*?[\/`
	}
	switch n := strings.IndexAny(s, special); {
	case n < 0:
		return token{text: s}, len(s), nil
	case n > 0:
		return token{text: s[:n]}, n, nil
	}
	t := token{text: s[:1]}
	switch s[0] {
	case '*':
		t = token{kind: starToken, text: s[:len(s)-len(strings.TrimLeft(s, "*"))]}
	case '?':
		t.kind, t.class = classToken, &anyCharacter
	case '/':
		t.kind = slashToken
	case '{':
		t.kind = openToken
	case ',':
		t.kind = commaToken
	case '}':
		t.kind = closeToken
	case '\\':
		if len(s) == 1 {
			return t, 0, errors.New(`dangling '\'`)
		}
		t.text = s[1:2]
		if t.text == "/" {
			t.kind = slashToken
		}
		return t, 2, nil
	case '[':
		c, size, err := parseClass(s, syn)
		if err == nil {
			t = token{kind: classToken, text: s[:size], class: c}
		} else if syn.git || syn.strict || !errors.Is(err, errUnclosedClass) {
			return t, 0, err
		}
	}
	return t, len(t.text), nil
}

func splitSegments(tokens []token, syn syntax) []segment {
	var segments []segment
	start := 0
	for i := 0; i <= len(tokens); i++ {
		if i == len(tokens) || tokens[i].kind == slashToken {
			segments = append(segments, segment{tokens: tokens[start:i], fold: syn.fold, runes: syn.runes})
			start = i + 1
		}
	}
	return segments
}

// A segment is a glob over one path component.
type segment struct {
	tokens      []token
	fold, runes bool
}

// isDeep reports whether the segment is **, which spans directories.
func (s *segment) isDeep() bool {
	return len(s.tokens) == 1 && s.tokens[0].kind == starToken && len(s.tokens[0].text) > 1
}

// key is equal for two segments only if they match the same names.
func (s *segment) key() string {
	var b strings.Builder
	if s.fold {
		b.WriteByte('i')
	}
	for _, t := range s.tokens {
		b.WriteByte('/')
		b.WriteByte(byte(t.kind))
		b.WriteString(t.text)
	}
	return b.String()
}

// match reports whether name matches. After a mismatch only the latest star
// takes more, since whatever an earlier star could take the latest can too.
// That bounds the work by the product of the two lengths.
func (s *segment) match(name string) bool {
	next, at := 0, 0
	afterStar, starEnd := -1, 0
	for next < len(s.tokens) || at < len(name) {
		if next < len(s.tokens) {
			t := &s.tokens[next]
			next++
			if t.kind == starToken {
				if next == len(s.tokens) {
					return true
				}
				afterStar, starEnd = next, at
				continue
			}
			if n := s.consume(t, name[at:]); n > 0 {
				at += n
				continue
			}
		}
		if afterStar < 0 || starEnd == len(name) {
			return false
		}
		_, size := decode(name[starEnd:], s.runes)
		starEnd += size
		next, at = afterStar, starEnd
	}
	return true
}

// consume returns how many bytes at the start of name t matches, or 0.
func (s *segment) consume(t *token, name string) int {
	if len(name) == 0 {
		return 0
	}
	if t.kind == classToken {
		if r, size := decode(name, s.runes); t.class.has(r) {
			return size
		}
		return 0
	}
	if len(name) < len(t.text) {
		return 0
	}
	for i := range len(t.text) {
		if a, b := name[i], t.text[i]; a != b && (!s.fold || otherCase(rune(a)) != rune(b)) {
			return 0
		}
	}
	return len(t.text)
}

// decode returns the first character of s, or its first byte if !runes.
func decode(s string, runes bool) (rune, int) {
	if s[0] < utf8.RuneSelf || !runes {
		return rune(s[0]), 1
	}
	return utf8.DecodeRuneInString(s)
}

// otherCase swaps the case of an ASCII letter and leaves the rest alone.
func otherCase(r rune) rune {
	if lower := r | 0x20; 'a' <= lower && lower <= 'z' {
		return r ^ 0x20
	}
	return r
}
