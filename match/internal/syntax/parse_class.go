package syntax

import (
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// A char is a literal character, or a raw byte above ASCII.
type char struct {
	r   rune
	raw bool
}

// A sharedKey names a node that is built once however often it is written: a
// literal, or a class by its text.
type sharedKey struct {
	char  char
	text  string
	flags Flags
}

func (p *parser) noteCase(c char) {
	p.sawLiteral = true
	p.sawUpper = p.sawUpper || unicode.IsUpper(c.r)
}

func (p *parser) literal(at int, c char) *Node {
	if !c.raw {
		p.noteCase(c)
	}
	if ' ' <= c.r && c.r <= '~' { // which no Config bans
		return p.printable(c.r)
	}
	key := sharedKey{char: c, flags: p.flags & (FoldCase | Unicode)}
	n := p.shared[key]
	if n != nil {
		return n
	}
	if class := (Class{{c.r, c.r}}); c.raw {
		n = Bytes(class)
	} else {
		n = Chars(p.withoutBanned(at, p.folded(class)))
		for r := range n.Class.Members { // its other cases
			p.shared[sharedKey{char: char{r: r}, flags: key.flags}] = n
		}
	}
	return p.share(key, n)
}

// share does not keep an empty class, which may be a ban to report each time.
func (p *parser) share(key sharedKey, n *Node) *Node {
	if n.Op != OpClass || len(n.Class) > 0 {
		p.shared[key] = n
	}
	return n
}

// printables has the nodes of ASCII characters, which all patterns share, for each
// way to fold case: not at all, within ASCII, and by Unicode.
var printables [3][utf8.RuneSelf]atomic.Pointer[Node]

func (p *parser) printable(r rune) *Node {
	slot := &printables[0][r]
	if p.has(FoldCase) {
		slot = &printables[1][unicode.ToLower(r)]
		if p.has(Unicode) {
			slot = &printables[2][unicode.ToLower(r)]
		}
	}
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, Chars(p.folded(Class{{r, r}})))
	}
	return slot.Load()
}

// rangesPerInstruction is how many ranges take the memory of one instruction.
const rangesPerInstruction = 3

// class returns the node for c, which was written from at to here.
func (p *parser) class(at int, c Class) *Node {
	key := sharedKey{text: p.text[at:p.pos], flags: p.flags}
	if n := p.shared[key]; n != nil {
		return n
	}
	p.ranges += len(c)
	p.checkSize(at, p.ranges/rangesPerInstruction)
	var n *Node
	if rest := p.withoutBanned(at, c); p.has(Unicode) {
		n = Chars(rest.Minus(notChars))
	} else {
		n = Bytes(rest.Minus(notBytes))
	}
	if lostCR := (c.Contains('\r') || key.text == ".") && !n.Class.Contains('\r'); lostCR && p.config.LoneCR {
		// Only before an LF does no line start after a CR.
		n = Alternate(n, Concat(Chars(Class{{'\r', '\r'}}), Assert(LookStartCRLF)))
	}
	return p.share(key, n)
}

func (p *parser) withoutBanned(at int, c Class) Class {
	rest := c.Minus(p.config.Banned)
	if len(rest) == 0 && len(c) > 0 && !p.config.Perl && p.ban == nil {
		reason := fmt.Sprintf("the literal %q is not allowed in a regex unless matches may span lines (multiline mode, -U)", string(c[0].Lo))
		p.ban = &Error{p.text, at, reason}
	}
	return rest
}

func (p *parser) folded(c Class) Class {
	switch {
	case !p.has(FoldCase):
		return c
	case p.has(Unicode):
		return c.fold()
	}
	return c.foldASCII()
}

func (p *parser) negatedIf(negate bool, c Class) Class {
	switch {
	case !negate:
		return c
	case p.has(Unicode):
		return allChars.Minus(c)
	}
	return allBytes.Minus(c)
}

func (p *parser) dot(at int) *Node {
	var except Class
	switch {
	case p.has(DotAll):
	case p.has(CRLF):
		except = Class{{'\n', '\n'}, {'\r', '\r'}}
	default:
		except = Class{{'\n', '\n'}}
	}
	return p.class(at, p.negatedIf(true, except))
}

// bracket parses the rest of [...]. Union binds tightest, then &&, -- and ~~ from
// left to right, then negation.
func (p *parser) bracket(start int) Class {
	p.depth++
	defer func(outer Flags) { p.depth, p.flags = p.depth-1, outer }(p.flags)
	if p.config.Perl {
		p.flags &^= Verbose
	}
	p.checkDepth(start, p.depth)
	negate := p.skipBlanks() && p.eat("^")
	c := p.bracketOpening().union(p.bracketUnion())
	for {
		p.countMerge(start, c)
		switch {
		case p.eat("&&"):
			c = c.intersect(p.bracketUnion())
		case p.eat("--"):
			c = c.Minus(p.bracketUnion())
		case p.eat("~~"):
			other := p.bracketUnion()
			c = c.Minus(other).union(other.Minus(c))
		case p.eat("]"):
			return p.negatedIf(negate, c)
		default:
			p.fail(start, `unclosed character class: write \[ for a bracket`)
			return nil
		}
	}
}

// mergesPerInstruction admits a few operations on \w in each of 30,000 patterns,
// and ends a class whose operations take quadratic time within a second.
const mergesPerInstruction = 30

func (p *parser) countMerge(at int, c Class) {
	p.merged += len(c)
	p.checkSize(at, p.merged/mergesPerInstruction)
}

// bracketOpening parses the dashes or the ] that are literal because they come first.
func (p *parser) bracketOpening() Class {
	var c Class
	for p.skipBlanks() && !p.config.Perl && p.eat("-") {
		c = Class{{'-', '-'}}
	}
	if c == nil && p.eat("]") {
		c = Class{{']', ']'}}
	}
	p.sawLiteral = p.sawLiteral || c != nil
	return c
}

func (p *parser) bracketUnion() Class {
	var sets Class
	var ranges []Range
	for p.skipBlanks() && !p.sees("]") && !p.seesSetOperator() {
		start := p.pos
		if set, ok := p.nestedSet(); ok {
			sets = sets.union(set)
			p.countMerge(start, sets)
			continue
		}
		lo, set, isSet := p.bracketItem()
		hi := lo
		if p.eatRangeDash() {
			var endsInSet bool
			hi, _, endsInSet = p.bracketItem()
			if isSet || endsInSet {
				p.fail(start, "invalid range boundary: it must be a literal")
			} else if hi < lo {
				p.fail(start, "invalid character class range: the start must not exceed the end")
			}
		}
		if isSet {
			sets = sets.union(set)
			p.countMerge(start, sets)
		} else if p.err == nil {
			ranges = append(ranges, Range{lo, hi})
		}
	}
	return sets.union(p.folded(NewClass(ranges)))
}

func (p *parser) seesSetOperator() bool {
	return !p.config.Perl && (p.sees("&&") || p.sees("--") || p.sees("~~"))
}

// eatRangeDash consumes a dash that joins the two ends of a range.
func (p *parser) eatRangeDash() bool {
	start := p.pos
	if p.skipBlanks() && !p.seesSetOperator() && p.eat("-") && p.skipBlanks() && !p.sees("]") {
		return true
	}
	p.pos = start
	return false
}

// nestedSet parses [:name:], a class inside a class, or in Perl \Q...\E.
func (p *parser) nestedSet() (c Class, ok bool) {
	start := p.pos
	c, ok = p.posixSet()
	if ok {
		return c, true
	}
	switch {
	case !p.config.Perl && p.eat("["):
		return p.bracket(start), true
	case p.config.Perl && p.eat(`\Q`):
		for _, member := range p.quoted() {
			c = append(c, Range{member.r, member.r})
		}
		return p.folded(NewClass(c)), true
	}
	return nil, false
}

func (p *parser) posixSet() (c Class, ok bool) {
	if !p.sees("[:") {
		return nil, false
	}
	const longest = len("[:^xdigit:]")
	name, _, closed := strings.Cut(p.text[p.pos+2:min(p.pos+longest, len(p.text))], ":]")
	name, negate := strings.CutPrefix(name, "^")
	c = posixClass(name)
	if c == nil || !closed {
		return nil, false
	}
	if p.config.Perl && p.has(Unicode) {
		c = c.union(widePosixClass(name))
	}
	p.until(":]")
	return p.negatedIf(negate, p.folded(c)), true
}

// bracketItem parses one character, or an escape that stands for a set.
func (p *parser) bracketItem() (r rune, set Class, isSet bool) {
	start := p.pos
	c := p.next()
	if c.r == '\\' {
		set, isSet = p.escapedClass(start)
		if isSet {
			return 0, set, true
		}
		c = p.escapedChar(start)
	}
	switch {
	case c.raw && p.has(Unicode):
		p.fail(start, "invalid UTF-8 in a class: use (?-u) to match bytes")
	case !c.raw && !p.has(Unicode) && c.r >= utf8.RuneSelf:
		p.fail(start, "Unicode not allowed here: without it, a class holds bytes")
	}
	p.noteCase(c)
	return c.r, nil, false
}
