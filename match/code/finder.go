package code

import "fsu/match/code/internal/lex"

// The finder walks the statements of a scope. For each it steps over the
// decorators, reads the head, and finds the end. A head either starts with a
// keyword from the language's table (keyword.go and script.go) or is a type and
// a name (declarator.go). Groups are stepped over in one move, and entered only
// where definitions can be.
type finder struct {
	stream
	file *File
	// noAnglesBefore is where a search for a ">" last gave up.
	noAnglesBefore int
}

// maxDepth bounds the finder's recursion. Definitions inside more groups than
// this are not reported; compilers have limits of the same order.
const maxDepth = 200

type scope struct {
	depth   int
	kind    Kind   // of the definition whose body this is
	name    []byte // and its name
	local   bool   // inside a function, where variables are not reported
	object  bool   // a JavaScript object literal
	keyword int    // the token before a Go group, or 0
	first   int    // the first token of a Python block
}

// enter returns the scope for the body of a definition, or for a plain block
// if kind is 0.
func (s scope) enter(kind Kind, name []byte) scope {
	isFunction := kind == Function || kind == Method
	return scope{depth: s.depth + 1, kind: kind, name: name, local: isFunction || kind == 0 && s.local}
}

// A head is the start of a statement, as indexes of tokens.
type head struct {
	first int // with decorators
	start int // without
	limit int // the end of the scope
}

// scope finds the definitions among the tokens from i to limit.
func (f *finder) scope(i, limit int, in scope) {
	if in.depth > maxDepth {
		return
	}
	for i < limit {
		h := head{first: i, start: f.afterDecorators(i, limit), limit: limit}
		var next int
		switch {
		case h.start >= limit:
			return
		case f.Kind(h.start) == ';' || f.Kind(h.start) == ',':
			next = h.start + 1
		case f.lang.family == lex.FamilyC:
			next = f.declaration(h, in)
		case f.lang.family == lex.FamilyGo:
			next = f.goStatement(h, in)
		case f.lang.family == lex.FamilyRust:
			next = f.rustStatement(h, in)
		case f.lang.family == lex.FamilyPython:
			next = f.pythonStatement(h, in)
		case in.object || in.kind.hasMethods():
			next = f.scriptMember(h, in)
		default:
			next = f.scriptStatement(h, in)
		}
		i = max(next, f.Next(h.start))
	}
}

// body finds the definitions in the group that opens at i.
func (f *finder) body(i int, in scope) { f.scope(i+1, f.Pair(i), in) }

func (f *finder) afterDecorators(i, limit int) int {
	for i < limit {
		switch kind := f.Kind(i); {
		case kind == '@' && f.lang.family == lex.FamilyPython:
			i = f.statementEnd(i, limit)
		case kind == '@' && f.lang.has(lex.AtDecorators) && !f.Is(i+1, "interface"):
			i = f.afterAnnotation(i)
		case kind == '#' && f.lang.family == lex.FamilyRust && f.Kind(i+1) == '[':
			i = f.Next(i + 1)
		case kind == '[' && f.lang.has(lex.Verbatim) && !f.Is(i+1, "assembly") && !f.Is(i+1, "module"):
			i = f.Next(i)
		default:
			return i
		}
	}
	return limit
}

// afterAnnotation steps over "@a.b(c)".
func (f *finder) afterAnnotation(i int) int {
	i++
	if f.Kind(i) == lex.Name {
		i++
	}
	for f.Kind(i) == '.' && f.Kind(i+1) == lex.Name {
		i += 2
	}
	if f.Kind(i) == '(' {
		i = f.Next(i)
	}
	return i
}

// statementEnd returns the index after the statement that holds token i.
func (f *finder) statementEnd(i, limit int) int {
	for i < limit {
		if f.Kind(i) == ';' {
			return i + 1
		}
		i = f.Next(i)
		if f.Breaks(i) {
			return i
		}
		// Nothing in JavaScript continues with "} name".
		if f.lang.family == lex.FamilyScript && f.Kind(i-1) == '}' && f.Kind(i) == lex.Name && f.StartsStatement(i) {
			return i
		}
	}
	return limit
}

// step is next, but also steps over a list of types in angle brackets.
func (f *finder) step(i int) int {
	isOpener := f.Kind(i) == '<' || f.lang.family == lex.FamilyScript && f.Kind(i) == lex.Operator && f.Is(i, "<<")
	if !isOpener || i < f.noAnglesBefore || !f.lang.has(lex.Generics) {
		return f.Next(i)
	}
	end, ok := f.AfterAngles(i)
	if ok {
		return end
	}
	f.noAnglesBefore = end
	return i + 1
}

// add reports a definition whose signature ends before token headEnd, and which
// itself ends before token end. The result is good until the next add.
func (f *finder) add(kind Kind, h head, name, headEnd, end int, in scope) *Definition {
	if kind == Function && (in.kind.hasMethods() || in.object) {
		kind = Method
	}
	end = max(min(end, h.limit), name+1)
	headEnd = max(min(headEnd, end), name+1)
	if f.Kind(headEnd-1) == ';' {
		headEnd--
	}
	f.file.defs = append(f.file.defs, Definition{
		Kind: kind, Name: string(f.Text(name)), NameStart: f.Start(name),
		decorators: f.Start(h.first), Start: f.Start(h.start), headEnd: f.End(headEnd - 1), End: f.End(end - 1),
	})
	return &f.file.defs[len(f.file.defs)-1]
}

// valueHead returns where the signature of a variable or type ends: at the
// first group of several lines, since a short value says more than its name.
func (f *finder) valueHead(i, end int) int {
	for stop := min(end, i+maxSignature); i < stop; i = f.Next(i) {
		if f.Opens(i) && f.Start(i+1) > f.End(i) && f.Src[lex.SkipBlanks(f.Src, f.End(i))] == '\n' {
			if f.Kind(i-1) == '=' {
				return i - 1
			}
			return i
		}
	}
	return end
}

// share marks the definitions from index first on, which came from one list of
// variables: the tokens from i to end.
func (f *finder) share(first, i, end int) {
	// After a ">" with no "<", the commas may have been between types.
	for i < end && f.Kind(i) != '>' {
		i = f.stepInList(i)
	}
	for j := first; j < len(f.file.defs); j++ {
		f.file.defs[j].Doubt = doubtShared
		if i < end && f.lang.has(lex.Generics) {
			f.file.defs[j].item = extent{}
		}
	}
}

// listItem records the bytes to delete for a variable that is one of several in
// a statement: the tokens from name to stop, and a comma.
func (f *finder) listItem(d *Definition, name, stop int) {
	from, to := f.Start(name), f.Start(stop+1)
	if f.Kind(stop) != ',' {
		from, to = f.Start(name-1), f.End(stop-1)
	}
	// A comment in there may be about the neighbour.
	if (f.Kind(stop) == ',' || f.Kind(name-1) == ',') && f.file.commentAfter(from) == f.file.commentAfter(to) {
		d.item = extent{int32(from), int32(to)}
	}
}

// itemEnd returns the index of the comma or ";" after the variable at i, or end.
func (f *finder) itemEnd(i, end int) int {
	stop := f.untilComma(i, end)
	if stop == end && f.Kind(end-1) == ';' {
		return end - 1
	}
	return stop
}

// nested finds the definitions in the groups of an expression.
func (f *finder) nested(i, end int, in scope) {
	if in.depth > maxDepth {
		return
	}
	inner := in.enter(0, nil)
	inner.local = true
	isClass, isMarkup := false, f.Kind(i-1) == lex.TagOpen
	for ; i < end; i = f.Next(i) {
		switch {
		case f.Kind(i) == lex.Name:
			isClass = isClass || f.lang.family == lex.FamilyScript && f.Is(i, "class") && f.Kind(i-1) != '.' && f.Kind(i+1) != ':'
		case !f.Opens(i):
		case f.Kind(i) != '{' || isMarkup:
			f.nested(i+1, f.Pair(i), inner)
		case isClass:
			isClass = false
			f.body(i, in.enter(Class, nil))
		default:
			block := inner
			block.object = f.lang.family == lex.FamilyScript && f.startsObject(i)
			if f.lang.family == lex.FamilyRust && f.Kind(i-1) == '!' {
				block.local, block.kind = in.local, in.kind // a macro round items
			}
			f.body(i, block)
		}
	}
}
