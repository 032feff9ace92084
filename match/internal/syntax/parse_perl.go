package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file holds what Config.Perl adds to the language, or reads differently.

// A reference is a back-reference, to be checked once all groups are known.
type reference struct {
	pattern       string
	offset, index int
}

// perlGroup parses the groups that only Perl has, after their parenthesis. The node
// is nil for a comment.
func (p *parser) perlGroup(start int) (n *Node, ok bool) {
	outer := p.flags
	switch {
	case p.eat("?#"):
		if _, closed := p.until(")"); !closed {
			p.fail(start, "unclosed comment")
		}
	case p.eat("?="):
		n = Around(p.groupBody(start), false, false)
	case p.eat("?!"):
		n = Around(p.groupBody(start), false, true)
	case p.eat("?<="):
		n = Around(p.groupBody(start), true, false)
	case p.eat("?<!"):
		n = Around(p.groupBody(start), true, true)
	case p.eat("?>"):
		n = Atomic(p.groupBody(start))
	case p.eat("?'"):
		index := p.newGroup(p.groupName("'"))
		n = Capture(p.groupBody(start), index)
	case p.eat("?P="):
		name, _ := p.until(")")
		n = p.backref(start, name)
	case p.eat("?("):
		n = p.condition(start)
	case p.sees("*") || p.sees("?P>") || p.sees("?") && p.pos+1 < len(p.text) && strings.IndexByte("R&+|0123456789", p.text[p.pos+1]) >= 0:
		n = p.fail(start, "recursion, branch resets and verbs are not supported")
	default:
		return nil, false
	}
	p.flags = outer
	return n, true
}

// perlAtom parses the escapes that only Perl has and that are no class, or returns nil.
func (p *parser) perlAtom(start int) *Node {
	switch {
	case p.eat("E"):
		return Empty()
	case p.eat("K"):
		return special(OpKeep)
	case p.eat("G"):
		return special(OpResume)
	case p.has(Unicode) && p.eat("X"):
		cluster := special(OpGrapheme)
		cluster.MinLen, cluster.MaxLen = 1, Unbounded
		return Concat(Around(Chars(allChars.Minus(p.config.Banned)), false, false), cluster)
	case p.eat("Z"):
		return p.endOfText(start)
	case p.eat("N"):
		return p.class(start, p.negatedIf(true, Class{{'\n', '\n'}}))
	case p.eat("R"):
		crlf := Concat(p.literal(start, char{r: '\r'}), p.literal(start, char{r: '\n'}))
		return Atomic(Alternate(crlf, p.class(start, p.spaces('v'))))
	case p.eat("k<"):
		name, _ := p.until(">")
		return p.backref(start, name)
	case p.eat("k'"):
		name, _ := p.until("'")
		return p.backref(start, name)
	case p.eat("k{") || p.eat("g{"):
		name, _ := p.until("}")
		return p.backref(start, name)
	case p.eat("g") || p.seesGroupNumber():
		from := p.pos
		p.eat("-")
		p.run("0123456789", len(p.text))
		return p.backref(start, p.text[from:p.pos])
	case p.sees("<") || p.sees(">"):
		return p.literal(start, p.next())
	}
	return nil
}

// wordEdge parses the rest of [[:<:]] or [[:>:]].
func (p *parser) wordEdge() *Node {
	behind := p.sees("[:>")
	p.until("]]")
	boundary := LookBoundary
	if !p.has(Unicode) {
		boundary = boundary.ASCII()
	}
	return Concat(Assert(boundary), Around(Chars(shorthandClass('w', p.has(Unicode))), behind, false))
}

// seesGroupNumber tells a back-reference such as \1 from an octal code such as \101.
func (p *parser) seesGroupNumber() bool {
	start := p.pos
	digits := p.run("0123456789", len(p.text))
	p.pos = start
	n, err := strconv.Atoi(digits)
	return err == nil && digits[0] != '0' && (n < 10 || n < len(p.names) || digits[0] >= '8')
}

// endOfText is Perl's \Z, which also holds before a final newline.
func (p *parser) endOfText(at int) *Node {
	return Around(Concat(Repeat(p.literal(at, char{r: '\n'}), 0, 1, false), Assert(LookEndText)), false, false)
}

// run consumes up to limit bytes that are all in set.
func (p *parser) run(set string, limit int) string {
	from := p.pos
	for p.more() && p.pos-from < limit && strings.IndexByte(set, p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.text[from:p.pos]
}

func (p *parser) backref(start int, name string) *Node {
	n := special(OpBackref)
	n.Index, n.Fold, n.MaxLen = p.refer(start, name), p.has(FoldCase), Unbounded
	return n
}

// condition parses the rest of (?(test)yes|no).
func (p *parser) condition(start int) *Node {
	p.depth++
	defer func() { p.depth-- }()
	p.checkDepth(start, p.depth)
	var test *Node
	if p.sees("?=") || p.sees("?!") || p.sees("?<=") || p.sees("?<!") {
		test, _ = p.perlGroup(start)
	} else {
		name, _ := p.until(")")
		test = special(OpIsSet)
		test.Index = p.refer(start, strings.Trim(name, "<>'"))
	}
	yes, no := p.sequence(), Empty()
	if p.eat("|") {
		no = p.sequence()
	}
	if !p.eat(")") {
		return p.fail(start, "a condition takes at most two branches, and then a parenthesis")
	}
	return condition(test, yes, no)
}

// refer takes a group's name, its number, or a negative number that counts backward.
func (p *parser) refer(start int, name string) int {
	index, err := strconv.Atoi(name)
	if err != nil {
		index = p.named[name]
	} else if index < 0 {
		index += len(p.names)
	}
	p.references = append(p.references, reference{p.text, start, index})
	return index
}

func (p *parser) checkReferences() *Error {
	for _, r := range p.references {
		if r.index <= 0 || r.index >= len(p.names) {
			return &Error{r.pattern, r.offset, "reference to a group that does not exist"}
		}
	}
	return nil
}

// spaces returns the class of \h or \v.
func (p *parser) spaces(letter rune) Class {
	c := Class{{'\n', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}
	if letter == 'h' {
		c = fromTables(unicode.Zs).union(Class{{'\t', '\t'}, {0x180E, 0x180E}})
	}
	if p.has(Unicode) {
		return c
	}
	return c.intersect(allBytes)
}

// perlChar parses the escapes for one character that Perl reads differently.
func (p *parser) perlChar() (c char, ok bool) {
	var n uint64
	switch {
	case p.eat("e"):
		n = 0x1B
	case p.eat("b"):
		n = '\b'
	case p.sees("<") || p.sees(">"):
		return p.next(), true
	case p.sees("c") && p.pos+1 < len(p.text):
		n = uint64(unicode.ToUpper(rune(p.text[p.pos+1]))^0x40) & unicode.MaxASCII
		p.pos += 2
	case p.sees("o{") && p.eat("o"):
		start := p.pos
		code, err := strconv.ParseUint(p.argument(start, 0), 8, 31)
		n = code
		if err != nil || !utf8.ValidRune(rune(n)) {
			p.fail(start, "not the octal number of a Unicode scalar value")
		}
	case !p.sees("x{") && p.eat("x"):
		n, _ = strconv.ParseUint(p.run("0123456789abcdefABCDEF", 2), 16, 8)
	default:
		digits := p.run("01234567", 3)
		if digits == "" {
			return char{}, false
		}
		n, _ = strconv.ParseUint(digits, 8, 8)
	}
	return char{rune(n), n > unicode.MaxASCII && n <= unicode.MaxLatin1 && !p.has(Unicode)}, true
}

// quoted parses the rest of \Q...\E.
func (p *parser) quoted() (chars []char) {
	for p.more() && !p.eat(`\E`) {
		chars = append(chars, p.next())
	}
	return chars
}

// seesCounts reports whether a brace starts a repetition. In Perl, others are literal.
func (p *parser) seesCounts() bool {
	start := p.pos
	defer func() { p.pos = start }()
	if !p.eat("{") {
		return false
	}
	body := p.run("0123456789, ", len(p.text))
	return !p.config.Perl || p.sees("}") && strings.Count(body, ",") <= 1 && strings.Trim(body, ", ") != ""
}

// widePosixClass returns what Perl takes [:name:] for under Unicode, or nil if that is ASCII.
func widePosixClass(name string) Class {
	switch name {
	case "alpha":
		return fromTables(unicode.L)
	case "alnum":
		return fromTables(unicode.L, unicode.N)
	case "lower":
		return fromTables(unicode.Ll)
	case "upper":
		return fromTables(unicode.Lu)
	case "punct":
		return fromTables(unicode.P).union(posixClass(name))
	case "print":
		return allChars.Minus(fromTables(unicode.Cc, unicode.Cn, unicode.Co, unicode.Zl, unicode.Zp))
	case "graph":
		return widePosixClass("print").Minus(fromTables(unicode.Zs))
	case "digit", "space", "word":
		return shorthandClass(rune(name[0]), true)
	}
	return nil
}
