package code

import (
	"bytes"
	"cmp"
	"slices"

	"fsu/match/code/internal/lex"
)

// A Match is the bytes from Start to End.
type Match struct {
	Start, End int

	in     *stream
	tokens extent
	holes  []binding
}

// A binding is the tokens that fill a hole.
type binding struct {
	extent
	// The comments before and after them are part of the match too.
	before, after bool
}

// Find returns the matches in f, in order. One match may lie inside another,
// which then comes first. The head of a definition does not match a call.
func (p *Pattern) Find(f *File) ([]Match, error) {
	form := p.forms[f.main.lang]
	if form == nil {
		return nil, nil
	}
	if form.err != nil {
		return nil, form.err
	}
	// The matcher backtracks, so its steps are counted.
	const stepsPerToken, spareSteps = 200, 1 << 20
	m := matcher{file: f, form: form, holes: make([]binding, len(p.holes))}
	m.steps = spareSteps + stepsPerToken*(f.main.Limit()+f.side.Limit())
	for _, m.stream = range []*stream{&f.main, &f.side} {
		m.search()
	}
	if m.steps < 0 {
		return nil, ErrTooComplex
	}
	slices.SortFunc(m.found, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return slices.CompactFunc(m.found, func(a, b Match) bool { return a.Start == b.Start && a.End == b.End }), nil
}

type matcher struct {
	*stream
	file  *File
	form  *form
	first int // the token at which this attempt began
	holes []binding
	steps int
	found []Match
}

func (m *matcher) search() {
	anchor := m.form.anchor()
	if anchor == 0 {
		for i := lex.Padding; i < m.Limit() && m.steps >= 0; i++ {
			m.matchAt(i)
		}
		return
	}
	text := m.form.Text(anchor)
	for i := lex.Padding; i < m.Limit() && m.steps >= 0; i++ {
		switch {
		case !sameText(m.Text(i), text):
		case anchor == lex.Padding:
			m.matchAt(i)
		default:
			m.matchBefore(i-(anchor-lex.Padding-1), anchor)
		}
	}
}

// anchor returns the token to look for first: the one that starts the pattern,
// or else the longest of those right after its opening hole, such as the "push"
// of "$A.push($B)". It returns 0 if there is none.
func (m *form) anchor() int {
	if m.holes[lex.Padding].kind == notHole {
		return lex.Padding
	}
	anchor := 0
	for p := lex.Padding + 1; p < m.Limit() && m.holes[p].kind == notHole && m.Kind(p) != ',' && !m.Opens(p-1); p++ {
		if len(m.Text(p)) > len(m.Text(anchor)) {
			anchor = p
		}
	}
	return anchor
}

// matchBefore tries each start from which the pattern's opening hole could reach
// token end, back to those that were tried for the anchor before.
func (m *matcher) matchBefore(end, anchor int) {
	for i := end - 1; i >= lex.Padding && !m.Opens(i) && m.Kind(i) != ';'; i-- {
		i = m.Pair(i)
		m.matchAt(i)
		if m.Breaks(i) || sameText(m.Text(i+anchor-lex.Padding-1), m.form.Text(anchor)) {
			return
		}
	}
}

// matchAt records the matches that start at token i. The "f" of "a.f" or
// "new f" starts none, unless the pattern too starts in the middle of an operand.
func (m *matcher) matchAt(i int) {
	if m.Kind(i) == lex.Name && m.Is(i-1, "new") && m.HasRole(i-1, lex.Prefix) {
		return
	}
	first := m.form.Kind(lex.Padding)
	if first == '.' || first == lex.Arrow || first == lex.Scope || !m.continues(i) {
		m.first = i
		m.match(lex.Padding, i)
	}
}

// sameText compares two tokens, whatever the line endings inside them.
func sameText(a, b []byte) bool {
	if len(a) == 0 || len(b) == 0 || a[0] != b[0] {
		return false
	}
	if bytes.IndexByte(b, '\n') < 0 {
		return bytes.Equal(a, b)
	}
	return bytes.Equal(toLF(a), toLF(b))
}

func toLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// match compares the pattern from its token p with the text from token i, and
// records a match if it gets to the end.
func (m *matcher) match(p, i int) bool {
	form := m.form
	for ; p < form.Limit(); p++ {
		m.steps--
		isClosing := form.Closes(p) || form.Kind(p) == ',' && form.Closes(p+1)
		switch {
		case m.steps < 0:
			return false
		case form.holes[p].kind == manyHole:
			return m.matchMany(p, i)
		case form.Kind(p) == ',' && isClosing:
			continue
		case form.Kind(p) == ',' && m.Closes(i) && form.holes[p+1].kind == manyHole:
			continue // f($A, $$$B) on f(1)
		case isClosing && m.Kind(i) == ',' && m.Closes(i+1) && !m.isSingleton(i):
			i++
		}
		if !m.mayFollow(p, i) {
			return false
		}
		if form.holes[p].kind == oneHole {
			return m.matchOne(p, i)
		}
		if !sameText(m.Text(i), form.Text(p)) || form.Opens(p) != m.Opens(i) {
			return false
		}
		i++
	}
	return m.record(i)
}

// isSingleton reports whether the comma at i is what makes "(a,)" a tuple.
func (m *matcher) isSingleton(i int) bool {
	opener := m.Pair(i + 1)
	hasTuples := m.lang.family == lex.FamilyPython || m.lang.family == lex.FamilyRust
	return hasTuples && m.Kind(opener) == '(' && !m.EndsOperand(opener-1) && m.Kind(opener-1) != '>' && m.argumentEnd(opener+1) == i
}

// mayFollow reports whether token i can be in one match with the token before it.
func (m *matcher) mayFollow(p, i int) bool {
	switch {
	case p == lex.Padding:
		return true
	case m.AfterDirective(i):
		return false // a replacement would drop the directive
	case m.isLoopHead(i) && !m.form.isLoopHead(p) && m.form.holes[p].kind == notHole:
		return false
	case !m.Breaks(i) || m.Closes(i) || m.Kind(i) == '{' || m.Kind(i-1) == ':':
		return true
	}
	return m.form.StartsLine(p) || m.form.holes[p-1].kind == manyHole
}

func (m *matcher) matchMany(p, i int) bool {
	form := m.form
	if m.AfterDirective(i) {
		return false
	}
	if form.Kind(p+1) == ',' && (form.Opens(p-1) || form.Kind(p-1) == ',') && m.fill(p, i, i, p+2) {
		return true // f($$$A, $B) on f(1)
	}
	for end := i; m.steps >= 0; end = max(m.Next(end), m.afterTypeArguments(end)) {
		if m.fill(p, i, end, p+1) {
			return true
		}
		if m.Closes(end) || m.Kind(end) == lex.EOF || m.stream == &m.file.side && m.AfterDirective(end) {
			break
		}
	}
	return false
}

func (m *matcher) matchOne(p, i int) bool {
	form := m.form
	if (form.Opens(p-1) || form.Kind(p-1) == ',') && (form.Closes(p+1) || form.Kind(p+1) == ',') && p > lex.Padding {
		end := m.argumentEnd(i)
		return end > i && m.fill(p, i, end, p+1)
	}
	before, after := m.pullBefore(i), form.pullAfter(p+1)
	if p+1 == form.Limit() {
		after = levelNone
	}
	isName := p > lex.Padding && m.continues(i) || form.defines(p-1) != 0 && form.Kind(p-1) == lex.Name && p > lex.Padding
	found := false
	walk := operandWalk{stream: m.stream, first: i, at: i, loosest: levelOperand}
	for m.steps >= 0 && walk.advance() && walk.loosest >= min(max(before, after), levelOperand) {
		m.steps--
		if m.AfterDirective(walk.at-1) && walk.at-1 > i {
			break
		}
		if walk.isWhole() && m.lang.holds(walk.loosest, before, after) && m.fill(p, i, walk.at, p+1) {
			found = true
			if p > lex.Padding {
				break // but "$A.f()" matches "a.f().f()" twice
			}
		}
		if isName {
			break
		}
	}
	return found
}

// argumentEnd returns the index of the comma or bracket that ends the argument
// which starts at i.
func (m *matcher) argumentEnd(i int) int {
	var closer byte // of the parameters of a closure or lambda, which hold commas
	for first := i; !m.Closes(i) && m.Kind(i) != lex.EOF && m.Kind(i) != ';'; i = max(m.Next(i), m.afterTypeArguments(i)) {
		m.steps--
		switch kind := m.Kind(i); {
		case kind == ',' && closer == 0, i > first && m.lang.family != lex.FamilyPython && m.Breaks(i) && m.Kind(i) != '{':
			return i
		case kind == closer:
			closer = 0
		case kind == '|' && m.lang.family == lex.FamilyRust && !m.EndsOperand(i-1):
			closer = '|'
		case m.lang.family == lex.FamilyPython && m.Is(i, "lambda"):
			closer = ':'
		case m.lang.family == lex.FamilyPython && m.Is(i, "for"):
			closer = ')' // a generator is the only argument
		}
	}
	return i
}

// fill tries the rest of the pattern, from its token next, with the tokens from
// i to end in the hole at p.
func (m *matcher) fill(p, i, end, next int) bool {
	index := m.form.holes[p].index
	if index < 0 {
		return m.match(next, end)
	}
	if earlier := m.holes[index]; earlier.end != 0 {
		return m.sameTokens(int(earlier.start), int(earlier.end), i, end) && m.match(next, end)
	}
	m.holes[index] = binding{
		extent{int32(i), int32(end)},
		p > lex.Padding && m.form.holes[p-1].kind == notHole,
		next < m.form.Limit() && end > i,
	}
	found := m.match(next, end)
	m.holes[index] = binding{}
	return found
}

func (m *matcher) sameTokens(a, aEnd, b, bEnd int) bool {
	if aEnd-a != bEnd-b {
		return false
	}
	for ; a < aEnd; a, b = a+1, b+1 {
		m.steps--
		if !sameText(m.Text(a), m.Text(b)) {
			return false
		}
	}
	return true
}

// record keeps the match that ends before token end, if it is a whole piece of code.
func (m *matcher) record(end int) bool {
	form, last := m.form, m.form.Limit()-1
	before, after := m.pullBefore(m.first), levelNone
	if form.loosest == levelStatement {
		before = levelNone
	}
	if form.Kind(last) != '}' && form.EndsOperand(last) {
		after = m.pullAfter(end)
	}
	// A hole at the end takes all that it can, unless an operator forbids that.
	if form.holes[last].kind == oneHole && !form.continues(last) && (after == levelOperand || m.cutsShort(end)) {
		return false
	}
	if !m.lang.holds(form.loosest, before, after) || m.isDefinitionHead(end) || !m.keepsBlocks(end) {
		return false
	}
	m.found = append(m.found, Match{
		Start: m.Start(m.first), End: m.End(end - 1),
		in: m.stream, tokens: extent{int32(m.first), int32(end)}, holes: slices.Clone(m.holes),
	})
	return true
}

// keepsBlocks reports whether a match has the blocks that its pattern has. Only
// in Python, where no brackets mark them, can it fail to.
func (m *matcher) keepsBlocks(end int) bool {
	if m.lang.family != lex.FamilyPython {
		return true
	}
	m.steps -= end - m.first
	indent := len(m.file.indentAt(m.Start(m.first)))
	least, last := m.indents(m.first, end, indent)
	patternIndent := m.form.indentOf(lex.Padding)
	_, patternLast := m.form.indents(lex.Padding, m.form.Limit(), patternIndent)
	if least < indent || last == indent && patternLast > patternIndent {
		return false
	}
	leavesPartOfBlock := last > indent && m.Kind(end) != lex.EOF && m.StartsLine(end) && m.indentOf(end) > indent
	return !leavesPartOfBlock
}

// cutsShort reports whether token end goes on with the expression before it,
// though it is no operator: as in "async function", "new T() {" or "return a, b".
func (m *matcher) cutsShort(end int) bool {
	switch family := m.lang.family; {
	case m.Breaks(end) || m.form.defines(m.form.Limit()-2) != 0:
		return false
	case m.Kind(end) == ',':
		return m.form.loosest == levelStatement && (family == lex.FamilyGo || family == lex.FamilyPython)
	case m.Kind(end) == '{':
		return family == lex.FamilyC && m.Kind(end-1) == ')'
	}
	return m.Kind(end) == lex.String || m.Kind(end) == lex.StringOpen || m.Kind(end) == lex.Name && m.levelAt(end) == levelOperand && !m.StartsLine(end)
}

// isDefinitionHead reports whether a match that looks like a call is the name
// and parameters of a definition.
func (m *matcher) isDefinitionHead(end int) bool {
	if m.Kind(end-1) != ')' || m.form.loosest != levelOperand || m.form.Kind(lex.Padding+1) == lex.Name {
		return false
	}
	name := m.Pair(end-1) - 1
	if m.Is(name-1, "define") || m.defines(name-1) == Function {
		return true
	}
	// Most calls are ruled out here, before the definitions are needed.
	if m.Kind(name) != lex.Name || !m.lang.mayDefineAt(m.Src, m.Start(name), m.End(name)) {
		return false
	}
	d := m.file.Enclosing(m.Start(name))
	return d != nil && d.NameStart == m.Start(name) && (!d.minor || d.Kind != Function)
}
