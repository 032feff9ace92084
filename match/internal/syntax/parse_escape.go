package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapedAtom parses what follows a backslash outside a class.
func (p *parser) escapedAtom(start int) *Node {
	if p.config.Perl {
		if n := p.perlAtom(start); n != nil {
			return n
		}
	}
	if look := p.escapedLook(start); look != 0 {
		if look&LooksUnicode != 0 && !p.has(Unicode) {
			look = look.ASCII()
		}
		return Assert(look)
	}
	if p.seesShorthand() {
		if n := p.shared[sharedKey{text: p.text[start : p.pos+1], flags: p.flags}]; n != nil {
			p.pos++
			return n
		}
	}
	if c, ok := p.escapedClass(start); ok {
		return p.class(start, c)
	}
	return p.literal(start, p.escapedChar(start))
}

func (p *parser) escapedLook(start int) Look {
	switch {
	case p.eat("A"):
		return LookStartText
	case p.eat("z"):
		return LookEndText
	case p.eat("B"):
		return LookNotBoundary
	case p.config.Perl && p.eat("b"):
		return LookBoundary
	case p.eat("<") || p.eat("b{start}"):
		return LookWordStart
	case p.eat(">") || p.eat("b{end}"):
		return LookWordEnd
	case p.eat("b{start-half}"):
		return LookNoWordBefore
	case p.eat("b{end-half}"):
		return LookNoWordAfter
	case !p.eat("b"):
		return 0
	}
	if rest := p.text[p.pos:]; len(rest) > 1 && rest[0] == '{' && unicode.IsLetter(rune(rest[1])) {
		p.fail(start, "unrecognized word boundary: the choices are start, end, start-half and end-half")
	}
	return LookBoundary
}

func (p *parser) seesShorthand() bool {
	letters := "dswDSW"
	if p.config.Perl {
		letters += "hvHV"
	}
	return p.more() && strings.IndexByte(letters, p.text[p.pos]) >= 0
}

func (p *parser) shorthand() Class {
	letter := p.next().r
	lower := unicode.ToLower(letter)
	if lower == 'h' || lower == 'v' {
		return p.negatedIf(letter != lower, p.spaces(lower))
	}
	return p.negatedIf(letter != lower, shorthandClass(lower, p.has(Unicode)))
}

// escapedClass parses what follows a backslash, if it names a set.
func (p *parser) escapedClass(start int) (c Class, ok bool) {
	if p.seesShorthand() {
		return p.shorthand(), true
	}
	negate := p.eat("P")
	if !negate && !p.eat("p") {
		return nil, false
	}
	query := p.argument(start, 1)
	if rest, caret := strings.CutPrefix(query, "^"); caret && p.config.Perl {
		query, negate = rest, !negate
	}
	if query == "L&" && p.config.Perl {
		query = "LC"
	}
	if key, value, unequal := strings.Cut(query, "!="); unequal {
		query, negate = key+"="+value, !negate
	}
	c = p.properties[query]
	if c == nil {
		c = property(query)
		p.properties[query] = c
	}
	if !p.has(Unicode) {
		p.fail(start, "Unicode not allowed here")
	} else if c == nil {
		p.fail(start, "Unicode property not found")
	}
	return p.negatedIf(negate, p.folded(c)), true
}

// argument parses text in braces, or else the given number of bytes.
func (p *parser) argument(start, size int) string {
	if p.eat("{") {
		if body, closed := p.until("}"); closed {
			return body
		}
	} else if p.pos+size <= len(p.text) {
		p.pos += size
		return p.text[p.pos-size : p.pos]
	}
	p.fail(start, "incomplete escape sequence")
	return ""
}

// escapedChar parses what follows a backslash as a single character.
func (p *parser) escapedChar(start int) char {
	if !p.more() {
		p.fail(start, `incomplete escape sequence: write \\ for a backslash`)
		return char{}
	}
	if p.config.Perl {
		if c, ok := p.perlChar(); ok {
			return c
		}
	}
	c := p.next()
	switch i := strings.IndexRune("afnrtv", c.r); {
	case i >= 0:
		return char{r: rune("\a\f\n\r\t\v"[i])}
	case c.r == 'x':
		return p.hex(start, 2)
	case c.r == 'u':
		return p.hex(start, 4)
	case c.r == 'U':
		return p.hex(start, 8)
	case '0' <= c.r && c.r <= '9' && !p.config.Perl:
		p.fail(start, "backreferences are not supported without backtracking (-P)")
	case c.r >= utf8.RuneSelf || isAlphanumeric(c.r) || c.r == '<' || c.r == '>':
		p.fail(start, "unrecognized escape sequence")
	}
	return c
}

// hex parses a code point. Only the two-digit form can name a raw byte.
func (p *parser) hex(start, digits int) char {
	isByte := digits == 2 && !p.sees("{") && !p.has(Unicode)
	n, err := strconv.ParseUint(p.argument(start, digits), 16, 31)
	if err != nil || !utf8.ValidRune(rune(n)) {
		p.fail(start, "not the hexadecimal number of a Unicode scalar value")
		return char{}
	}
	return char{rune(n), isByte && n >= utf8.RuneSelf}
}

// Quote escapes every character of text that is syntax, in or out of a class.
func Quote(text string) string {
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`\.+*?()|[]{}^$#&-~`, text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}
