package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth bounds the nesting of groups, classes and repeats, and with it the
// recursion of everything that walks a tree. It equals ripgrep's limit.
const MaxDepth = 250

// Flags are the switches that a pattern can set with (?flags).
type Flags uint8

// The flags, in the order of flagLetters.
const (
	FoldCase Flags = 1 << iota
	LineAnchors
	DotAll
	SwapGreed
	Unicode
	Verbose
	CRLF

	flagLetters = "imsUuxR"
)

// Config says how to read patterns.
type Config struct {
	Flags Flags
	// SmartCase sets FoldCase if there are literals and none is in upper case.
	SmartCase bool
	// Literal turns all syntax off.
	Literal bool
	// Perl selects the syntax of PCRE.
	Perl bool
	// Banned is removed from every class. Except in Perl, spelling only that is an error.
	Banned Class
	// StrictBans keeps that error in a choice between single characters.
	StrictBans bool
	// LoneCR lets a class that has lost CR to a ban, or . to the CRLF flag, match a
	// CR that no LF follows.
	LoneCR bool
	// MaxSize bounds the Size of the tree.
	MaxSize int
}

// A Tree is the alternation of some parsed patterns.
type Tree struct {
	Root *Node
	// Names has an entry for each group, empty if it has no name. Group 0 is the
	// whole match.
	Names []string
	// EmptyBranch says that some group or alternative is written with nothing in it.
	EmptyBranch bool
}

// An Error is a fault at a byte offset of one pattern.
type Error struct {
	Pattern string
	Offset  int
	Reason  string
}

// TooBig is the Reason of an Error for a pattern that passes Config.MaxSize.
const TooBig = "the compiled pattern would exceed the size limit"

// Parse parses patterns. Groups are numbered across all of them.
func Parse(patterns []string, config Config) (*Tree, *Error) {
	p := &parser{config: config}
	tree, err := p.parseAll(patterns)
	if err == nil && config.SmartCase && p.sawLiteral && !p.sawUpper {
		config.Flags |= FoldCase
		return (&parser{config: config}).parseAll(patterns)
	}
	return tree, err
}

// A parser descends recursively. On a fault it records the first error and skips
// to the end of the pattern, so that every loop ends without checking for one.
type parser struct {
	config Config
	text   string
	pos    int
	flags  Flags
	depth  int
	err    *Error

	names                []string
	named                map[string]int // the number of each group that has a name
	references           []reference
	ban                  *Error // the first use of a banned character, unless choice withdraws it
	properties           map[string]Class
	shared               map[sharedKey]*Node
	items                []*Node // of the sequences being read, outermost first
	ranges               int     // in all classes
	merged               int     // ranges that have gone through operations on sets
	sawLiteral, sawUpper bool
	sawEmptyBranch       bool
}

func (p *parser) parseAll(patterns []string) (*Tree, *Error) {
	p.names, p.shared, p.properties = append(make([]string, 0, 4), ""), map[sharedKey]*Node{}, map[string]Class{}
	p.items = make([]*Node, 0, 16)
	branches := make([]*Node, len(patterns))
	size := 0
	for i, pattern := range patterns {
		p.text, p.pos, p.flags = pattern, 0, p.config.Flags
		if p.config.Literal {
			branches[i] = p.plainText()
		} else {
			branches[i] = p.alternation()
			if p.more() {
				p.fail(p.pos, `unopened group: write \) for a parenthesis`)
			}
		}
		size += branches[i].Size
		p.checkSize(0, size)
		if p.err != nil {
			return nil, p.err
		}
	}
	root := p.choice(branches, nil)
	if p.ban != nil {
		return nil, p.ban
	}
	return &Tree{Root: root, Names: p.names, EmptyBranch: p.sawEmptyBranch}, p.checkReferences()
}

// choice joins branches. As in ripgrep, a choice of single characters such as (,|\n)
// counts as a class, so a banned one among them is no error: p.ban goes back to before.
func (p *parser) choice(branches []*Node, before *Error) *Node {
	isSingle := func(n *Node) bool { _, ok := n.literal(); return ok }
	isOther := func(n *Node) bool { return n.Op != OpClass || len(n.Class) > 0 && !isSingle(n) }
	if p.ban != before && !p.config.StrictBans && slices.ContainsFunc(branches, isSingle) && !slices.ContainsFunc(branches, isOther) {
		p.ban = before
	}
	return Alternate(branches...)
}

func (p *parser) fail(at int, format string, args ...any) *Node {
	if p.err == nil {
		p.err = &Error{Pattern: p.text, Offset: at, Reason: fmt.Sprintf(format, args...)}
	}
	p.pos = len(p.text)
	return Empty()
}

func (p *parser) checkSize(at, size int) {
	if size > p.config.MaxSize {
		p.fail(at, TooBig)
	}
}

func (p *parser) checkDepth(at, depth int) {
	if depth > MaxDepth {
		p.fail(at, "nested more than %d levels deep", MaxDepth)
	}
}

func (p *parser) has(flag Flags) bool { return p.flags&flag != 0 }

func (p *parser) more() bool { return p.pos < len(p.text) }

func (p *parser) sees(prefix string) bool { return strings.HasPrefix(p.text[p.pos:], prefix) }

func (p *parser) eat(prefix string) bool {
	found := p.sees(prefix)
	if found {
		p.pos += len(prefix)
	}
	return found
}

// next consumes one character, or one byte of invalid UTF-8.
func (p *parser) next() char {
	r, size := utf8.DecodeRuneInString(p.text[p.pos:])
	p.pos += size
	if r == utf8.RuneError && size == 1 {
		return char{rune(p.text[p.pos-1]), true}
	}
	return char{r: r}
}

// until consumes text up to and including a delimiter, if there is one.
func (p *parser) until(delimiter string) (string, bool) {
	body, _, found := strings.Cut(p.text[p.pos:], delimiter)
	if found {
		p.pos += len(body) + len(delimiter)
	}
	return body, found
}

// skipBlanks passes over white space and comments under (?x), and reports
// whether any text is left.
func (p *parser) skipBlanks() bool {
	for p.has(Verbose) {
		p.pos = len(p.text) - len(strings.TrimLeftFunc(p.text[p.pos:], unicode.IsSpace))
		if !p.eat("#") {
			break
		}
		if _, found := p.until("\n"); !found {
			p.pos = len(p.text)
		}
	}
	return p.more()
}

func (p *parser) plainText() *Node {
	for p.more() {
		start := p.pos
		p.items = append(p.items, p.literal(start, p.next()))
		p.checkSize(0, len(p.items))
	}
	return p.concat(0)
}

// concat takes the items from first on.
func (p *parser) concat(first int) *Node {
	items := p.items[first:]
	p.items = p.items[:first]
	return Concat(items...)
}

func (p *parser) alternation() *Node {
	before := p.ban
	first := p.sequence()
	if !p.sees("|") {
		return first
	}
	branches := append(make([]*Node, 0, 4), first)
	for size := 0; p.eat("|"); {
		start := p.pos
		branch := p.sequence()
		branches = append(branches, branch)
		size += branch.Size
		p.checkSize(start, size)
	}
	return p.choice(branches, before)
}

func (p *parser) sequence() *Node {
	first := len(p.items)
	p.sawEmptyBranch = p.sawEmptyBranch || !p.more() || p.sees("|") || p.sees(")")
	for size := p.letters(); p.skipBlanks() && !p.sees("|") && !p.sees(")"); size += p.letters() {
		start := p.pos
		if p.config.Perl && p.eat(`\Q`) {
			for _, c := range p.quoted() {
				p.items = append(p.items, p.literal(start, c))
			}
			if last := len(p.items) - 1; last >= first {
				p.items[last] = p.repeats(p.items[last])
			}
		} else if item := p.atom(); item != nil {
			item = p.repeats(item)
			p.items = append(p.items, item)
			size += item.Size
			p.checkSize(start, size)
		}
	}
	return p.concat(first)
}

// letters reads the letters and digits that no repeat can follow, and counts them.
// That is nearly all of a list of words.
func (p *parser) letters() int {
	start, end := p.pos, p.pos
	for end < len(p.text) && end-start < p.config.MaxSize && isAlphanumeric(rune(p.text[end])) {
		end++
	}
	if end < len(p.text) {
		end--
	}
	items := p.items
	for _, r := range p.text[start:max(start, end)] {
		items = append(items, p.printable(r))
		p.sawUpper = p.sawUpper || 'A' <= r && r <= 'Z'
	}
	p.items, p.pos = items, max(start, end)
	p.sawLiteral = p.sawLiteral || end > start
	return p.pos - start
}

// atom returns nil for (?flags), which matches nothing and cannot be repeated.
func (p *parser) atom() *Node {
	start := p.pos
	counts := p.seesCounts()
	c := p.next()
	if counts || c.r == '*' || c.r == '+' || c.r == '?' {
		return p.fail(start, `repetition operator missing expression: write \%c for the character itself`, c.r)
	}
	switch c.r {
	case '(':
		return p.group(start)
	case '[':
		if p.config.Perl && (p.sees("[:<:]]") || p.sees("[:>:]]")) {
			return p.wordEdge()
		}
		return p.class(start, p.bracket(start))
	case '\\':
		return p.escapedAtom(start)
	case '.':
		return p.dot(start)
	case '^':
		return p.anchor(LookStartText, LookStartLine, LookStartCRLF)
	case '$':
		if p.config.Perl && !p.has(LineAnchors) {
			return p.endOfText(start)
		}
		return p.anchor(LookEndText, LookEndLine, LookEndCRLF)
	}
	return p.literal(start, c)
}

func (p *parser) anchor(text, line, crlf Look) *Node {
	switch {
	case !p.has(LineAnchors):
		return Assert(text)
	case p.has(CRLF):
		return Assert(crlf)
	}
	return Assert(line)
}

// repeats applies the repetition operators that follow item.
func (p *parser) repeats(item *Node) *Node {
	for depth := p.depth + 1; p.skipBlanks(); depth++ {
		start, least, most := p.pos, 0, Unbounded
		switch {
		case p.eat("*"):
		case p.eat("+"):
			least = 1
		case p.eat("?"):
			most = 1
		case p.seesCounts() && p.eat("{"):
			least, most = p.counts(start)
		default:
			return item
		}
		item = Repeat(item, least, most, p.eat("?") != p.has(SwapGreed))
		if p.config.Perl && p.eat("+") {
			item = Atomic(item)
		}
		p.checkDepth(start, depth)
		p.checkSize(start, item.Size)
	}
	return item
}

// counts parses the rest of {n}, {n,} or {n,m}.
func (p *parser) counts(start int) (least, most int) {
	body, closed := p.until("}")
	if !closed {
		p.fail(start, `unclosed counted repetition: write \{ for a brace`)
		return 0, 0
	}
	first, second, ranged := strings.Cut(body, ",")
	if !p.config.Perl || strings.TrimSpace(first) != "" {
		least = p.decimal(start, first)
	}
	switch {
	case !ranged:
		return least, least
	case strings.TrimSpace(second) == "":
		return least, Unbounded
	}
	most = p.decimal(start, second)
	if most < least {
		p.fail(start, "invalid repetition count range: the start must not exceed the end")
		return 0, 0
	}
	return least, most
}

func (p *parser) decimal(at int, digits string) int {
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 32)
	if err != nil && n > 0 {
		p.fail(at, TooBig)
	} else if err != nil {
		p.fail(at, `repetition quantifier expects a valid decimal: write \{ for a brace`)
	}
	return int(n)
}

func (p *parser) group(start int) *Node {
	if p.config.Perl {
		if n, ok := p.perlGroup(start); ok {
			return n
		}
	}
	outer, index := p.flags, 0
	p.skipBlanks()
	switch {
	case p.sees("?=") || p.sees("?!") || p.sees("?<=") || p.sees("?<!"):
		return p.fail(start, "look-around is not supported without backtracking (-P)")
	case p.eat("?P<") || p.eat("?<"):
		index = p.newGroup(p.groupName(">"))
	case p.eat("?"):
		if scoped := p.setFlags(start); !scoped {
			return nil
		}
	default:
		index = p.newGroup("")
	}
	body := p.groupBody(start)
	p.flags = outer
	if index == 0 {
		return body
	}
	return Capture(body, index)
}

func (p *parser) groupBody(start int) *Node {
	p.depth++
	p.checkDepth(start, p.depth)
	body := p.alternation()
	p.depth--
	if !p.eat(")") {
		return p.fail(start, `unclosed group: write \( for a parenthesis`)
	}
	return body
}

func (p *parser) newGroup(name string) int {
	if name != "" {
		if p.named == nil {
			p.named = map[string]int{}
		}
		p.named[name] = len(p.names)
	}
	p.names = append(p.names, name)
	return len(p.names) - 1
}

func (p *parser) groupName(closing string) string {
	start := p.pos
	name, closed := p.until(closing)
	switch {
	case !closed:
		p.fail(start, "unclosed capture group name")
	case name == "":
		p.fail(start, "empty capture group name")
	case p.named[name] != 0:
		p.fail(start, "duplicate capture group name")
	}
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsNumber(r) && !strings.ContainsRune(".[]", r)) {
			p.fail(start+i, "invalid character in a capture group name")
		}
	}
	return name
}

// setFlags parses the rest of (?flags) or (?flags: and reports which it was.
func (p *parser) setFlags(start int) (scoped bool) {
	var seen, sinceSign Flags
	negated := false
	for p.more() {
		at := p.pos
		r := p.next().r
		switch i := strings.IndexRune(flagLetters, r); {
		case r == ':' || r == ')':
			if sinceSign == 0 && (negated || r == ')') {
				p.fail(at, "expected a flag")
			}
			return r == ':'
		case r == '-' && !negated:
			negated, sinceSign = true, 0
		case i < 0:
			p.fail(at, "unrecognized flag: the flags are %s", flagLetters)
		case seen&(1<<i) != 0:
			p.fail(at, "duplicate flag")
		default:
			seen, sinceSign, p.flags = seen|1<<i, sinceSign|1<<i, p.flags|1<<i
			if negated {
				p.flags &^= 1 << i
			}
		}
	}
	p.fail(start, "unclosed group")
	return false
}
