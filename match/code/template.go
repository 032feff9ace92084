package code

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"

	"fsu/match/code/internal/lex"
)

// A Template is a replacement for the matches of a Pattern: code in which each
// hole stands for what it matched. It is safe for concurrent use.
type Template struct {
	pattern *Pattern
	forms   map[*Language]*form
}

// Template parses a replacement. It may use only the pattern's named holes.
func (p *Pattern) Template(replacement string) (*Template, error) {
	index := func(name string) (int, error) {
		i := slices.Index(p.holes, name)
		if i < 0 {
			return 0, fmt.Errorf("it uses %s, which is not a named hole of the pattern", name)
		}
		return i, nil
	}
	forms, err := compileForms("replacement", replacement, index, func(*form) error { return nil })
	if err != nil {
		return nil, err
	}
	return &Template{p, forms}, nil
}

// Rewrite returns the spans that replace every match in f, in order, and the
// number of matches replaced. A match inside the hole of another is replaced
// there. Parentheses are added wherever an operator would otherwise regroup a
// hole or the whole replacement.
func (t *Template) Rewrite(f *File) ([]Span, int, error) {
	matches, err := t.pattern.Find(f)
	if err != nil || len(matches) == 0 {
		return nil, 0, err
	}
	form := t.forms[f.main.lang]
	if form.err != nil {
		return nil, 0, form.err
	}
	r := rewriter{file: f, form: form, matches: matches, used: make([]bool, len(matches)), newline: f.newline()}
	var spans []Span
	done := 0
	for i, m := range matches {
		if m.Start >= done {
			from := len(r.out)
			r.replace(i, m.in.pullBefore(int(m.tokens.start)), m.in.pullAfter(int(m.tokens.end)), 0)
			spans = append(spans, Span{m.Start, m.End, r.out[from:len(r.out):len(r.out)]})
			done = m.End
		}
	}
	if r.overflow {
		return nil, 0, ErrTooComplex
	}
	return spans, r.count, nil
}

type rewriter struct {
	file     *File
	form     *form
	matches  []Match
	used     []bool
	count    int
	newline  string
	out      []byte
	overflow bool
}

// A hole used twice doubles the text at each level of nesting, so both are bounded.
const (
	maxNesting   = 1000
	maxRewritten = 4 * MaxSize
)

// replace writes the replacement for a match that stands between operators
// which pull as hard as before and after.
func (r *rewriter) replace(index int, before, after level, depth int) {
	if r.overflow = r.overflow || depth > maxNesting || len(r.out) > maxRewritten; r.overflow {
		return
	}
	if !r.used[index] {
		r.used[index] = true
		r.count++
	}
	form, m := r.form, &r.matches[index]
	last := form.Limit() - 1
	if form.Kind(last) == '}' || form.Kind(last) == ';' || m.in.continues(int(m.tokens.start)) {
		before, after = levelNone, levelNone
	}
	wraps := form.loosest > levelStatement && !form.lang.holds(form.loosest, before, after)
	if previous := lex.ByteAt(m.in.Src, m.Start-1); depth == 0 && lex.IsWordByte(previous) && m.Start > lex.TextStart(m.in.Src) {
		r.out = append(r.out, ' ') // "return(x)" must not become "returnx"
	} else if before != levelNone && form.loosest == levelPrefix && merges(previous, lex.ByteAt(form.Src, 0)) {
		wraps = true
	}
	if wraps {
		r.out = append(r.out, '(')
		before, after = levelNone, levelNone
	}
	at, closer := 0, 0 // closer ends the template's outermost open bracket
	for p := lex.Padding; p <= last; p++ {
		if p > closer && form.Opens(p) {
			closer = form.Pair(p)
		}
		if form.holes[p].kind == notHole {
			continue
		}
		b := m.holes[form.holes[p].index]
		from, to := form.Start(p), form.End(p)
		// An empty list takes one of its commas with it.
		if b.start == b.end && form.Kind(p+1) == ',' {
			to = lex.SkipBlanks(form.Src, form.End(p+1))
		}
		r.writeTemplate(at, max(at, from), m)
		if b.start == b.end && form.Kind(p-1) == ',' && form.Kind(p+1) != ',' {
			r.out = bytes.TrimSuffix(bytes.TrimRight(r.out, " \t\r\n"), []byte(","))
		}
		left, right := r.pulls(p, before, after)
		if m.in.isGenerator(b.extent) && (!form.Opens(p-1) || !form.Closes(p+1)) {
			left = levelAssign
		}
		r.writeHole(index, b, left, right, wraps || p < closer, depth)
		at = to
	}
	r.writeTemplate(at, len(form.Src), m)
	if wraps {
		r.out = append(r.out, ')')
	}
}

// pulls returns how tightly the template holds its hole p on each side, given
// how tightly the whole is held.
func (r *rewriter) pulls(p int, before, after level) (level, level) {
	form := r.form
	if form.holes[p].kind == manyHole || form.continues(p) {
		return levelNone, levelNone
	}
	if p > lex.Padding {
		before = form.pullBefore(p)
	}
	if p+1 < form.Limit() {
		after = form.pullAfter(p + 1)
	}
	if form.Is(p-1, "??") || form.Is(p+1, "??") {
		before = max(before, form.lang.words["&&"].Level) // JavaScript will not mix the two
	}
	return before, after
}

// merges reports whether two operators would read as one if they touched.
func merges(a, b byte) bool {
	return a == b && strings.IndexByte("+-&<", a) >= 0 || a == '/' && (b == '*' || b == '/') || a == '<' && b == '-'
}

// isGenerator reports whether some tokens are Python's "a for a in b", which
// needs parentheses of its own unless it is the only argument.
func (s *stream) isGenerator(tokens extent) bool {
	for i := s.Next(int(tokens.start)); i < int(tokens.end) && s.lang.family == lex.FamilyPython; i = s.Next(i) {
		if s.Is(i, "for") {
			return !s.StartsLine(i)
		}
	}
	return false
}

// writeTemplate copies a part of the template, indenting its later lines like
// the line on which the match starts.
func (r *rewriter) writeTemplate(from, to int, m *Match) {
	for at := from; at < to; at++ {
		if c := r.form.Src[at]; c != '\n' {
			r.out = append(r.out, c)
			continue
		}
		r.out = append(r.out, r.newline...)
		if !r.form.InString(at) && lex.ByteAt(r.form.Src, at+1) != '\n' {
			r.out = append(r.out, r.file.indentAt(m.Start)...)
		}
	}
}

func (r *rewriter) writeHole(outer int, b binding, before, after level, inBrackets bool, depth int) {
	f, s := r.file, r.matches[outer].in
	first, end := int(b.start), int(b.end)
	start, stop := s.Start(first), max(s.Start(first), s.End(end-1))

	// Comments beside the hole go with it.
	from, endsInLineComment := start, false
	var trailing []byte
	if i := f.commentAfter(s.End(first - 1)); b.before && i < f.commentAfter(start) {
		from = int(f.tokens.Comments[i].Start)
	}
	for gap := end; b.after && (gap == end || gap == end+1 && s.Kind(end) == ',' && s.Closes(gap)); gap++ {
		if i := f.commentAfter(s.Start(gap)) - 1; i >= f.commentAfter(s.End(gap-1)) {
			trailing = append(trailing, s.Src[s.End(gap-1):f.tokens.Comments[i].End]...)
			endsInLineComment = !lex.HasPrefix(s.Src[f.tokens.Comments[i].Start:], "/*")
		}
	}

	next := outer + 1 + sort.Search(len(r.matches)-outer-1, func(i int) bool { return r.matches[outer+1+i].Start >= start })
	for next < len(r.matches) && r.matches[next].Start == start && r.matches[next].End > stop {
		next++
	}
	isMatch := next < len(r.matches) && r.matches[next].Start == start && r.matches[next].End == stop
	wraps := !isMatch && !s.lang.holds(s.looseness(first, end), before, after)
	// "1.f()" would start with a fraction.
	wraps = wraps || end == first+1 && s.Kind(first) == lex.Number && after == levelOperand && s.lang.family != lex.FamilyRust
	if n := len(r.out); n > 0 && first < end && before != levelNone && merges(r.out[n-1], s.Src[start]) {
		wraps = true
	}
	// Outside brackets, a line break would end the statement.
	if !inBrackets && (s.lang.family == lex.FamilyPython || s.lang.family == lex.FamilyScript || s.lang.family == lex.FamilyGo) {
		wraps = wraps || endsInLineComment || bytes.IndexByte(s.Src[from:start], '\n') >= 0 || s.lang.family == lex.FamilyPython && s.spansLines(first, end)
	}
	if wraps {
		r.out = append(r.out, '(')
		before, after = levelNone, levelNone
	}
	for ; next < len(r.matches) && r.matches[next].Start < stop && !r.overflow; next++ {
		inner := &r.matches[next]
		if inner.Start < from || inner.End > stop {
			continue
		}
		r.out = append(r.out, s.Src[from:inner.Start]...)
		left, right := inner.in.pullBefore(int(inner.tokens.start)), inner.in.pullAfter(int(inner.tokens.end))
		if inner.Start == start {
			left = before
		}
		if inner.End == stop {
			right = after
		}
		r.replace(next, left, right, depth+1)
		from = inner.End
	}
	r.out = append(r.out, s.Src[from:stop]...)
	if wraps && inBrackets {
		r.out = append(r.out, ')')
	}
	r.out = append(r.out, trailing...)
	if endsInLineComment {
		r.out = append(append(r.out, r.newline...), f.indentAt(r.matches[outer].Start)...)
	}
	if wraps && !inBrackets {
		r.out = append(r.out, ')')
	}
}

// spansLines reports whether there is a line break between the tokens from i to
// end that no bracket of theirs encloses.
func (s *stream) spansLines(i, end int) bool {
	for i = s.Next(i); i < end; i = s.Next(i) {
		if bytes.IndexByte(s.Src[s.End(i-1):s.Start(i)], '\n') >= 0 {
			return true
		}
	}
	return false
}
