package code

// A level says how tightly an operator binds. The binary operators of a
// language's table come between levelChoice and levelPrefix.
type level uint8

const (
	levelNone level = iota
	levelStatement
	levelAssign
	levelChoice
	levelPrefix  level = 50
	levelOperand level = 51 // a name, a literal, a call or a member
)

// levelAt returns how loosely token i binds what is round it.
func (s *stream) levelAt(i int) level {
	switch s.kind(i) {
	case tWord:
		w := s.word(i)
		switch {
		case w.role&statement != 0, w.level != 0 && s.isLoopHead(i):
			return levelStatement
		case s.is(i, "not") && (s.is(i-1, "is") || s.is(i+1, "in")):
			return s.lang.words["=="].level
		case w.level != 0:
			return w.level
		case w.role&prefix == 0:
			return levelOperand
		case s.is(i, "new"):
			return levelOperand // "new T().f()" applies f to the result
		case s.is(i, "yield") || s.is(i, "lambda"):
			return levelAssign
		}
		return levelPrefix
	case ',', ';', ':', tText, tEnd:
		return levelStatement
	case '.', tScope, tNumber, tString, '\'':
		return levelOperand
	case '*':
		if s.is(i-1, "yield") {
			return levelAssign
		}
	case '>':
		if s.kind(i-1) == '>' && s.glued(i) || s.kind(i+1) == '>' && s.glued(i+1) {
			return s.lang.words[">>"].level
		}
	}
	binary := s.word(i).level
	switch {
	case s.pair(i) != i || s.endsOperand(i) || s.kind(i) == tArrow && binary == levelNone:
		return levelOperand
	case binary != levelNone && (binary <= levelChoice || s.endsOperand(i-1)):
		return binary
	}
	return levelPrefix
}

// isLoopHead reports whether token i is the "in" of "for a, b in c".
func (s *stream) isLoopHead(i int) bool {
	if !s.is(i, "in") {
		return false
	}
	for range 8 {
		i = min(i-1, s.pair(i-1))
		if s.is(i, "for") {
			return true
		}
		if kind := s.kind(i); kind != ',' && !s.opens(i) && (kind != tWord || !s.endsOperand(i)) {
			break
		}
	}
	return false
}

// maxTypeTokens is far more than an expression spells out between "<" and ">".
const maxTypeTokens = 60

func (s *stream) endsTypeArguments(i int) bool {
	for j := i - 1; j > max(padding, i-maxTypeTokens); j-- {
		if s.afterTypeArguments(j) == i+1 {
			return true
		}
	}
	return false
}

// afterTypeArguments returns the index after "<A, B>" in "f<A, B>(x)", or i if
// token i starts no such list.
func (s *stream) afterTypeArguments(i int) int {
	if s.kind(i) != '<' || !s.lang.has(generics) || !s.glued(i) || s.kind(i-1) != tWord && s.kind(i-1) != tScope && s.kind(i-1) != '.' {
		return i
	}
	depth := 0
	for j := i; j < i+maxTypeTokens && !s.closes(j); j = s.next(j) {
		switch s.kind(j) {
		case '<':
			depth++
		case '>':
			depth--
			if depth == 0 {
				return j + 1
			}
		case ';', tEnd, tOperator:
			return i
		}
	}
	return i
}

// looseness returns the level of the loosest operator from i to end.
func (s *stream) looseness(i, end int) level {
	loosest := levelOperand
	for first := i; i < end; i = max(s.next(i), s.afterTypeArguments(i)) {
		loosest = min(loosest, s.levelInside(i, first))
	}
	return loosest
}

// levelInside is levelAt for a token of the expression that starts at first.
func (s *stream) levelInside(i, first int) level {
	switch {
	case s.afterTypeArguments(i) > i:
		return levelOperand
	case i > first && s.isCast(i):
		return levelPrefix
	case s.kind(i) == ':':
		return levelChoice
	case s.kind(i) == '|' && !s.endsOperand(i-1) && s.lang.family == familyRust:
		return levelAssign // a closure
	}
	return s.levelAt(i)
}

// isCast reports whether token i is the x of "(T) x".
func (s *stream) isCast(i int) bool {
	isOperand := s.kind(i) == tNumber || s.kind(i) == tString || s.kind(i) == tWord && s.levelAt(i) >= levelPrefix
	return s.lang.family == familyC && isOperand && s.kind(i-1) == ')' && s.pair(i-1) > padding-1 && !s.afterCondition(i-1) && !s.endsOperand(s.pair(i-1)-1)
}

// pullBefore returns how tightly an operand that starts at i is held by the
// token before it.
func (s *stream) pullBefore(i int) level {
	if s.opens(i-1) || s.breaks(i) {
		return levelNone
	}
	if s.isCast(i) {
		return levelPrefix
	}
	if pull := s.levelAt(i - 1); pull > levelStatement && pull < levelOperand {
		return pull
	}
	return levelNone
}

// continues reports whether token i belongs to an operand that starts earlier,
// as the f and the "(" do in "a.f(x)".
func (s *stream) continues(i int) bool {
	switch previous := s.kind(i - 1); {
	case previous == '.' || previous == tScope:
		return true
	case s.kind(i) == '*' && s.is(i-1, "yield"):
		return true
	case previous == '>' && s.glued(i) && (s.kind(i) == '(' || s.kind(i) == '{'):
		return s.endsTypeArguments(i - 1)
	case previous == tArrow:
		return s.lang.has(directives)
	case s.lang.family == familyC && s.afterCondition(i-1), s.kind(i) == tWord && s.word(i).level == 0:
		return false
	}
	return s.endsOperand(i-1) && s.kind(i-1) != '}' && s.pullAfter(i) != levelNone
}

// pullAfter returns how tightly token i holds the operand that ends before it.
func (s *stream) pullAfter(i int) level {
	if s.closes(i) || s.breaks(i) {
		return levelNone
	}
	switch s.kind(i) {
	case '.', '(', '[', tScope:
		return levelOperand
	case '{':
		if s.isLiteralBody(i) {
			return levelOperand
		}
		return levelNone
	case tArrow:
		if s.lang.has(directives) {
			return levelOperand
		}
	case '?', '!', tOperator:
		if s.endsOperand(i) {
			return levelOperand
		}
	}
	pull := s.levelInside(i, i)
	if s.afterTypeArguments(i) > i || pull > levelStatement && pull < levelPrefix && s.kind(i) != ':' {
		return pull
	}
	return levelNone
}

// isLiteralBody tells the "{" of "T{1}" from that of "if x {", as formatters do.
func (s *stream) isLiteralBody(i int) bool {
	if s.lang.family == familyRust {
		return s.kind(i-1) == tWord && isUpper(s.text(i - 1)[0]) && !isCapitals(s.text(i-1)) && (s.kind(i+2) == ':' || s.kind(i+2) == ',')
	}
	return s.glued(i) && s.kind(i-1) != ')' && s.endsOperand(i-1)
}

// holds reports whether an expression whose loosest operator is at the given
// level stays whole between operators that pull as hard as before and after.
func (l *Language) holds(loosest, before, after level) bool {
	if before == levelNone && after == levelNone || loosest == levelOperand {
		return true
	}
	power := l.words["**"].level
	if loosest == levelPrefix && after == power && power != levelNone {
		return false // -a ** b
	}
	groupsRight := loosest <= levelChoice || loosest == levelPrefix || loosest == power
	groupsLeft := !groupsRight && loosest != l.words["=="].level
	return (loosest > before || loosest == before && groupsRight) && (loosest > after || loosest == after && groupsLeft)
}

// An operandWalk visits the places at which an expression that starts at a
// given token could end.
type operandWalk struct {
	*stream
	first, at int
	loosest   level
	choices   int  // each "?" that still lacks its ":"
	wantsBody bool // after "func" or the like
}

// advance takes in one more token or group, and reports whether there was one.
func (w *operandWalk) advance() bool {
	i := w.at
	kind, binding := w.kind(i), w.levelInside(i, w.first)
	isJoined := i == w.first || w.wantsBody || !w.endsOperand(i-1) && (w.kind(i-1) != '>' || !w.endsTypeArguments(i-1)) || w.isCast(i) || w.is(i-1, "async") || kind == tString && w.kind(i-1) == tString
	switch {
	case w.closes(i) || binding == levelStatement || i > w.first && w.breaks(i), kind == ':' && w.choices == 0:
		return false
	case i == w.first && binding < levelPrefix && !w.hasRole(i, prefix) && kind != '|':
		return false
	case kind == ':':
		w.choices--
	case kind == '?' && binding == levelChoice:
		w.choices++
	case !isJoined && w.pullAfter(i) == levelNone:
		return false
	case kind == '{':
		w.wantsBody = false
	case kind == tWord && w.kind(i-1) != '.' && (w.word(i).kind == Function || w.is(i, "match") && w.lang.family == familyRust):
		w.wantsBody = true
	}
	w.loosest = min(w.loosest, binding)
	w.at = max(w.next(i), w.afterTypeArguments(i))
	return true
}

// isWhole reports whether what has been taken in is an expression.
func (w *operandWalk) isWhole() bool {
	endsTypes := w.kind(w.at-1) == '>' && w.endsTypeArguments(w.at-1)
	return w.choices == 0 && !w.wantsBody && (w.endsOperand(w.at-1) || endsTypes)
}
