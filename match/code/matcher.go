package code

import (
	"bytes"
	"cmp"
	"slices"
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
	m.steps = spareSteps + stepsPerToken*(len(f.main.toks)+len(f.side.toks))
	for _, m.stream = range []*stream{&f.main.stream, &f.side.stream} {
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
		for i := padding; i < m.limit() && m.steps >= 0; i++ {
			m.matchAt(i)
		}
		return
	}
	text := m.form.text(anchor)
	for i := padding; i < m.limit() && m.steps >= 0; i++ {
		switch {
		case !sameText(m.text(i), text):
		case anchor == padding:
			m.matchAt(i)
		default:
			m.matchBefore(i-(anchor-padding-1), anchor)
		}
	}
}

// anchor returns the token to look for first: the one that starts the pattern,
// or else the longest of those right after its opening hole, such as the "push"
// of "$A.push($B)". It returns 0 if there is none.
func (m *form) anchor() int {
	if m.holes[padding].kind == notHole {
		return padding
	}
	anchor := 0
	for p := padding + 1; p < m.limit() && m.holes[p].kind == notHole && m.kind(p) != ',' && !m.opens(p-1); p++ {
		if len(m.text(p)) > len(m.text(anchor)) {
			anchor = p
		}
	}
	return anchor
}

// matchBefore tries each start from which the pattern's opening hole could reach
// token end, back to those that were tried for the anchor before.
func (m *matcher) matchBefore(end, anchor int) {
	for i := end - 1; i >= padding && !m.opens(i) && m.kind(i) != ';'; i-- {
		i = m.pair(i)
		m.matchAt(i)
		if m.breaks(i) || sameText(m.text(i+anchor-padding-1), m.form.text(anchor)) {
			return
		}
	}
}

// matchAt records the matches that start at token i. The "f" of "a.f" starts
// none, unless the pattern too starts in the middle of an operand.
func (m *matcher) matchAt(i int) {
	first := m.form.kind(padding)
	if first == '.' || first == tArrow || first == tScope || !m.continues(i) {
		m.first = i
		m.match(padding, i)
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
	for ; p < form.limit(); p++ {
		m.steps--
		isClosing := form.closes(p) || form.kind(p) == ',' && form.closes(p+1)
		switch {
		case m.steps < 0:
			return false
		case form.holes[p].kind == manyHole:
			return m.matchMany(p, i)
		case form.kind(p) == ',' && isClosing:
			continue
		case form.kind(p) == ',' && m.closes(i) && form.holes[p+1].kind == manyHole:
			continue // f($A, $$$B) on f(1)
		case isClosing && m.kind(i) == ',' && m.closes(i+1) && !m.isSingleton(i):
			i++
		}
		if !m.mayFollow(p, i) {
			return false
		}
		if form.holes[p].kind == oneHole {
			return m.matchOne(p, i)
		}
		if !sameText(m.text(i), form.text(p)) || form.opens(p) != m.opens(i) {
			return false
		}
		i++
	}
	return m.record(i)
}

// isSingleton reports whether the comma at i is what makes "(a,)" a tuple.
func (m *matcher) isSingleton(i int) bool {
	opener := m.pair(i + 1)
	hasTuples := m.lang.family == familyPython || m.lang.family == familyRust
	return hasTuples && m.kind(opener) == '(' && !m.endsOperand(opener-1) && m.kind(opener-1) != '>' && m.argumentEnd(opener+1) == i
}

// mayFollow reports whether token i can be in one match with the token before it.
func (m *matcher) mayFollow(p, i int) bool {
	switch {
	case p == padding:
		return true
	case m.toks[i].flags&afterDirective != 0:
		return false // a replacement would drop the directive
	case m.isLoopHead(i) && !m.form.isLoopHead(p) && m.form.holes[p].kind == notHole:
		return false
	case !m.breaks(i) || m.closes(i) || m.kind(i) == '{' || m.kind(i-1) == ':':
		return true
	}
	return m.form.startsLine(p) || m.form.holes[p-1].kind == manyHole
}

func (m *matcher) matchMany(p, i int) bool {
	form := m.form
	if m.toks[i].flags&afterDirective != 0 {
		return false
	}
	if form.kind(p+1) == ',' && (form.opens(p-1) || form.kind(p-1) == ',') && m.fill(p, i, i, p+2) {
		return true // f($$$A, $B) on f(1)
	}
	for end := i; m.steps >= 0; end = max(m.next(end), m.afterTypeArguments(end)) {
		if m.fill(p, i, end, p+1) {
			return true
		}
		if m.closes(end) || m.kind(end) == tEnd || m.stream == &m.file.side.stream && m.toks[end].flags&afterDirective != 0 {
			break
		}
	}
	return false
}

func (m *matcher) matchOne(p, i int) bool {
	form := m.form
	if (form.opens(p-1) || form.kind(p-1) == ',') && (form.closes(p+1) || form.kind(p+1) == ',') && p > padding {
		end := m.argumentEnd(i)
		return end > i && m.fill(p, i, end, p+1)
	}
	before, after := m.pullBefore(i), form.pullAfter(p+1)
	if p+1 == form.limit() {
		after = levelNone
	}
	isName := p > padding && m.continues(i) || form.word(p-1).kind != 0 && form.kind(p-1) == tWord && p > padding
	found := false
	walk := operandWalk{stream: m.stream, first: i, at: i, loosest: levelOperand}
	for m.steps >= 0 && walk.advance() && walk.loosest >= min(max(before, after), levelOperand) {
		m.steps--
		if m.toks[walk.at-1].flags&afterDirective != 0 && walk.at-1 > i {
			break
		}
		if walk.isWhole() && m.lang.holds(walk.loosest, before, after) && m.fill(p, i, walk.at, p+1) {
			found = true
			if p > padding {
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
	for first := i; !m.closes(i) && m.kind(i) != tEnd && m.kind(i) != ';'; i = max(m.next(i), m.afterTypeArguments(i)) {
		m.steps--
		switch kind := m.kind(i); {
		case kind == ',' && closer == 0, i > first && m.lang.family != familyPython && m.breaks(i) && m.kind(i) != '{':
			return i
		case kind == closer:
			closer = 0
		case kind == '|' && m.lang.family == familyRust && !m.endsOperand(i-1):
			closer = '|'
		case m.lang.family == familyPython && m.is(i, "lambda"):
			closer = ':'
		case m.lang.family == familyPython && m.is(i, "for"):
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
		p > padding && m.form.holes[p-1].kind == notHole,
		next < m.form.limit() && end > i,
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
		if !sameText(m.text(a), m.text(b)) {
			return false
		}
	}
	return true
}

// record keeps the match that ends before token end, if it is a whole piece of code.
func (m *matcher) record(end int) bool {
	form, last := m.form, m.form.limit()-1
	before, after := m.pullBefore(m.first), levelNone
	if form.loosest == levelStatement {
		before = levelNone
	}
	if form.kind(last) != '}' && form.endsOperand(last) {
		after = m.pullAfter(end)
	}
	// A hole at the end takes all that it can, unless an operator forbids that.
	if form.holes[last].kind == oneHole && !form.continues(last) && (after == levelOperand || m.cutsShort(end)) {
		return false
	}
	if !m.lang.holds(form.loosest, before, after) || m.isDefinitionHead(end) {
		return false
	}
	m.found = append(m.found, Match{
		Start: m.start(m.first), End: m.end(end - 1),
		in: m.stream, tokens: extent{int32(m.first), int32(end)}, holes: slices.Clone(m.holes),
	})
	return true
}

// cutsShort reports whether token end goes on with the expression before it,
// though it is no operator: as in "async function", "new T() {" or "return a, b".
func (m *matcher) cutsShort(end int) bool {
	switch family := m.lang.family; {
	case m.breaks(end) || m.form.word(m.form.limit()-2).kind != 0:
		return false
	case m.kind(end) == ',':
		return m.form.loosest == levelStatement && (family == familyGo || family == familyPython)
	case m.kind(end) == '{':
		return family == familyC && m.kind(end-1) == ')'
	}
	return m.kind(end) == tString || m.kind(end) == tStringOpen || m.kind(end) == tWord && m.levelAt(end) == levelOperand && !m.startsLine(end)
}

// isDefinitionHead reports whether a match that looks like a call is the name
// and parameters of a definition.
func (m *matcher) isDefinitionHead(end int) bool {
	if m.kind(end-1) != ')' || m.form.loosest != levelOperand || m.form.kind(padding+1) == tWord {
		return false
	}
	name := m.pair(end-1) - 1
	if m.is(name-1, "define") || m.word(name-1).kind == Function {
		return true
	}
	// Most calls are ruled out here, before the definitions are needed.
	if m.kind(name) != tWord || !m.lang.mayDefineAt(m.src, m.start(name), m.end(name)) {
		return false
	}
	d := m.file.Enclosing(m.start(name))
	return d != nil && d.NameStart == m.start(name) && (!d.minor || d.Kind != Function)
}
