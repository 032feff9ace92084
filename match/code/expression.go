package code

import "fsu/match/code/internal/lex"

// A level says how tightly an operator binds. The binary operators of a
// language's table come between levelChoice and levelPrefix.
type level = lex.Level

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
	switch s.Kind(i) {
	case lex.Name:
		w := s.Word(i)
		switch {
		case w.Role&lex.Statement != 0, w.Level != 0 && s.isLoopHead(i):
			return levelStatement
		case s.Is(i, "not") && (s.Is(i-1, "is") || s.Is(i+1, "in")):
			return s.lang.words["=="].Level
		case w.Level != 0:
			return w.Level
		case w.Role&lex.Prefix == 0:
			return levelOperand
		case s.Is(i, "new"):
			return levelOperand // "new T().f()" applies f to the result
		case s.Is(i, "yield") || s.Is(i, "lambda"):
			return levelAssign
		}
		return levelPrefix
	case ',', ';', ':', lex.Text, lex.EOF:
		return levelStatement
	case '.', lex.Scope, lex.Number, lex.String, '\'':
		return levelOperand
	case '*':
		if s.Is(i-1, "yield") {
			return levelAssign
		}
	case '>':
		if s.Kind(i-1) == '>' && s.Glued(i) || s.Kind(i+1) == '>' && s.Glued(i+1) {
			return s.lang.words[">>"].Level
		}
	}
	binary := s.Word(i).Level
	switch {
	case s.Pair(i) != i || s.EndsOperand(i) || s.Kind(i) == lex.Arrow && binary == levelNone:
		return levelOperand
	case binary != levelNone && (binary <= levelChoice || s.EndsOperand(i-1)):
		return binary
	}
	return levelPrefix
}

// isLoopHead reports whether token i is the "in" of "for a, b in c".
func (s *stream) isLoopHead(i int) bool {
	if !s.Is(i, "in") {
		return false
	}
	for range 8 {
		i = min(i-1, s.Pair(i-1))
		if s.Is(i, "for") {
			return true
		}
		if kind := s.Kind(i); kind != ',' && !s.Opens(i) && (kind != lex.Name || !s.EndsOperand(i)) {
			break
		}
	}
	return false
}

// maxTypeTokens is far more than an expression spells out between "<" and ">".
const maxTypeTokens = 60

func (s *stream) endsTypeArguments(i int) bool {
	for j := i - 1; j > max(lex.Padding, i-maxTypeTokens); j-- {
		if s.afterTypeArguments(j) == i+1 {
			return true
		}
	}
	return false
}

// afterTypeArguments returns the index after "<A, B>" in "f<A, B>(x)", or i if
// token i starts no such list.
func (s *stream) afterTypeArguments(i int) int {
	if s.Kind(i) != '<' || !s.lang.has(lex.Generics) || !s.Glued(i) || s.Kind(i-1) != lex.Name && s.Kind(i-1) != lex.Scope && s.Kind(i-1) != '.' {
		return i
	}
	depth := 0
	for j := i; j < i+maxTypeTokens && !s.Closes(j); j = s.Next(j) {
		switch s.Kind(j) {
		case '<':
			depth++
		case '>':
			depth--
			if depth == 0 {
				return j + 1
			}
		case ';', lex.EOF, lex.Operator:
			return i
		}
	}
	return i
}

// looseness returns the level of the loosest operator from i to end.
func (s *stream) looseness(i, end int) level {
	loosest := levelOperand
	for first := i; i < end; i = max(s.Next(i), s.afterTypeArguments(i)) {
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
	case s.Kind(i) == ':':
		return levelChoice
	case s.Kind(i) == '|' && !s.EndsOperand(i-1) && s.lang.family == lex.FamilyRust:
		return levelAssign // a closure
	}
	return s.levelAt(i)
}

// isCast reports whether token i is the x of "(T) x".
func (s *stream) isCast(i int) bool {
	isOperand := s.Kind(i) == lex.Number || s.Kind(i) == lex.String || s.Kind(i) == lex.Name && s.levelAt(i) >= levelPrefix
	return s.lang.family == lex.FamilyC && isOperand && s.Kind(i-1) == ')' && s.Pair(i-1) > lex.Padding-1 && !s.AfterCondition(i-1) && !s.EndsOperand(s.Pair(i-1)-1)
}

// pullBefore returns how tightly an operand that starts at i is held by the
// token before it.
func (s *stream) pullBefore(i int) level {
	if s.Opens(i-1) || s.Breaks(i) {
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
	switch previous := s.Kind(i - 1); {
	case previous == '.' || previous == lex.Scope:
		return true
	case s.Kind(i) == '*' && s.Is(i-1, "yield"):
		return true
	case previous == '>' && s.Glued(i) && (s.Kind(i) == '(' || s.Kind(i) == '{'):
		return s.endsTypeArguments(i - 1)
	case previous == lex.Arrow:
		return s.lang.has(lex.Directives)
	case s.lang.family == lex.FamilyC && s.AfterCondition(i-1), s.Kind(i) == lex.Name && s.Word(i).Level == 0:
		return false
	}
	return s.EndsOperand(i-1) && s.Kind(i-1) != '}' && s.pullAfter(i) != levelNone
}

// pullAfter returns how tightly token i holds the operand that ends before it.
func (s *stream) pullAfter(i int) level {
	if s.Closes(i) || s.Breaks(i) {
		return levelNone
	}
	switch s.Kind(i) {
	case '.', '(', '[', lex.Scope:
		return levelOperand
	case '{':
		if s.isLiteralBody(i) {
			return levelOperand
		}
		return levelNone
	case lex.Arrow:
		if s.lang.has(lex.Directives) {
			return levelOperand
		}
	case '?', '!', lex.Operator:
		if s.EndsOperand(i) {
			return levelOperand
		}
	}
	pull := s.levelInside(i, i)
	if s.afterTypeArguments(i) > i || pull > levelStatement && pull < levelPrefix && s.Kind(i) != ':' {
		return pull
	}
	return levelNone
}

// isLiteralBody tells the "{" of "T{1}" from that of "if x {", as formatters do.
func (s *stream) isLiteralBody(i int) bool {
	if s.lang.family == lex.FamilyRust {
		return s.Kind(i-1) == lex.Name && lex.IsUpper(s.Text(i - 1)[0]) && !lex.IsCapitals(s.Text(i-1)) && (s.Kind(i+2) == ':' || s.Kind(i+2) == ',')
	}
	return s.Glued(i) && s.Kind(i-1) != ')' && s.EndsOperand(i-1)
}

// holds reports whether an expression whose loosest operator is at the given
// level stays whole between operators that pull as hard as before and after.
func (l *Language) holds(loosest, before, after level) bool {
	if before == levelNone && after == levelNone || loosest == levelOperand {
		return true
	}
	power := l.words["**"].Level
	if loosest == levelPrefix && after == power && power != levelNone {
		return false // -a ** b
	}
	groupsRight := loosest <= levelChoice || loosest == levelPrefix || loosest == power
	groupsLeft := !groupsRight && loosest != l.words["=="].Level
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
	kind, binding := w.Kind(i), w.levelInside(i, w.first)
	isJoined := i == w.first || w.wantsBody || !w.EndsOperand(i-1) && (w.Kind(i-1) != '>' || !w.endsTypeArguments(i-1)) || w.isCast(i) || w.Is(i-1, "async") || kind == lex.String && w.Kind(i-1) == lex.String
	switch {
	case w.Closes(i) || binding == levelStatement || i > w.first && w.Breaks(i), kind == ':' && w.choices == 0:
		return false
	case i == w.first && binding < levelPrefix && !w.HasRole(i, lex.Prefix) && kind != '|':
		return false
	case kind == ':':
		w.choices--
	case kind == '?' && binding == levelChoice:
		w.choices++
	case !isJoined && w.pullAfter(i) == levelNone:
		return false
	case kind == '{':
		w.wantsBody = false
	case kind == lex.Name && w.Kind(i-1) != '.' && (w.defines(i) == Function || w.Is(i, "match") && w.lang.family == lex.FamilyRust):
		w.wantsBody = true
	}
	w.loosest = min(w.loosest, binding)
	w.at = max(w.Next(i), w.afterTypeArguments(i))
	return true
}

// isWhole reports whether what has been taken in is an expression.
func (w *operandWalk) isWhole() bool {
	endsTypes := w.Kind(w.at-1) == '>' && w.endsTypeArguments(w.at-1)
	return w.choices == 0 && !w.wantsBody && (w.EndsOperand(w.at-1) || endsTypes)
}

// indents returns the least and the last indent of the lines that hold the tokens
// from i to end, given that of the first.
func (s *stream) indents(i, end, first int) (least, last int) {
	least, last = first, first
	for i = s.Next(i); i < end; i = s.Next(i) {
		if s.StartsLine(i) {
			last = s.indentOf(i)
			least = min(least, last)
		}
	}
	return least, last
}

// indentOf counts the blanks before token i.
func (s *stream) indentOf(i int) int {
	from, _ := lex.IndentBefore(s.Src, s.Start(i))
	return s.Start(i) - from
}
