package code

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
		case f.kind(h.start) == ';' || f.kind(h.start) == ',':
			next = h.start + 1
		case f.lang.family == familyC:
			next = f.declaration(h, in)
		case f.lang.family == familyGo:
			next = f.goStatement(h, in)
		case f.lang.family == familyRust:
			next = f.rustStatement(h, in)
		case f.lang.family == familyPython:
			next = f.pythonStatement(h, in)
		case in.object || in.kind.hasMethods():
			next = f.scriptMember(h, in)
		default:
			next = f.scriptStatement(h, in)
		}
		i = max(next, f.next(h.start))
	}
}

// body finds the definitions in the group that opens at i.
func (f *finder) body(i int, in scope) { f.scope(i+1, f.pair(i), in) }

func (f *finder) afterDecorators(i, limit int) int {
	for i < limit {
		switch kind := f.kind(i); {
		case kind == '@' && f.lang.family == familyPython:
			i = f.statementEnd(i, limit)
		case kind == '@' && f.lang.has(atDecorators) && !f.is(i+1, "interface"):
			i = f.afterAnnotation(i)
		case kind == '#' && f.lang.family == familyRust && f.kind(i+1) == '[':
			i = f.next(i + 1)
		case kind == '[' && f.lang.has(verbatim) && !f.is(i+1, "assembly") && !f.is(i+1, "module"):
			i = f.next(i)
		default:
			return i
		}
	}
	return limit
}

// afterAnnotation steps over "@a.b(c)".
func (f *finder) afterAnnotation(i int) int {
	i++
	if f.kind(i) == tWord {
		i++
	}
	for f.kind(i) == '.' && f.kind(i+1) == tWord {
		i += 2
	}
	if f.kind(i) == '(' {
		i = f.next(i)
	}
	return i
}

// statementEnd returns the index after the statement that holds token i.
func (f *finder) statementEnd(i, limit int) int {
	for i < limit {
		if f.kind(i) == ';' {
			return i + 1
		}
		i = f.next(i)
		if f.breaks(i) {
			return i
		}
		// Nothing in JavaScript continues with "} name".
		if f.lang.family == familyScript && f.kind(i-1) == '}' && f.kind(i) == tWord && f.startsStatement(i) {
			return i
		}
	}
	return limit
}

// step is next, but also steps over a list of types in angle brackets.
func (f *finder) step(i int) int {
	isOpener := f.kind(i) == '<' || f.lang.family == familyScript && f.kind(i) == tOperator && f.is(i, "<<")
	if !isOpener || i < f.noAnglesBefore || !f.lang.has(generics) {
		return f.next(i)
	}
	end, ok := f.afterAngles(i)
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
	if f.kind(headEnd-1) == ';' {
		headEnd--
	}
	f.file.defs = append(f.file.defs, Definition{
		Kind: kind, Name: string(f.text(name)), NameStart: f.start(name),
		decorators: f.start(h.first), Start: f.start(h.start), headEnd: f.end(headEnd - 1), End: f.end(end - 1),
	})
	return &f.file.defs[len(f.file.defs)-1]
}

// valueHead returns where the signature of a variable or type ends: at the
// first group of several lines, since a short value says more than its name.
func (f *finder) valueHead(i, end int) int {
	for stop := min(end, i+maxSignature); i < stop; i = f.next(i) {
		if f.opens(i) && f.start(i+1) > f.end(i) && f.src[skipBlanks(f.src, f.end(i))] == '\n' {
			if f.kind(i-1) == '=' {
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
	for i < end && f.kind(i) != '>' {
		i = f.stepInList(i)
	}
	for j := first; j < len(f.file.defs); j++ {
		f.file.defs[j].Doubt = doubtShared
		if i < end && f.lang.has(generics) {
			f.file.defs[j].item = extent{}
		}
	}
}

// listItem records the bytes to delete for a variable that is one of several in
// a statement: the tokens from name to stop, and a comma.
func (f *finder) listItem(d *Definition, name, stop int) {
	from, to := f.start(name), f.start(stop+1)
	if f.kind(stop) != ',' {
		from, to = f.start(name-1), f.end(stop-1)
	}
	// A comment in there may be about the neighbour.
	if (f.kind(stop) == ',' || f.kind(name-1) == ',') && f.file.commentAfter(from) == f.file.commentAfter(to) {
		d.item = extent{int32(from), int32(to)}
	}
}

// itemEnd returns the index of the comma or ";" after the variable at i, or end.
func (f *finder) itemEnd(i, end int) int {
	stop := f.untilComma(i, end)
	if stop == end && f.kind(end-1) == ';' {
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
	isClass, isMarkup := false, f.kind(i-1) == tTagOpen
	for ; i < end; i = f.next(i) {
		switch {
		case f.kind(i) == tWord:
			isClass = isClass || f.lang.family == familyScript && f.is(i, "class") && f.kind(i-1) != '.' && f.kind(i+1) != ':'
		case !f.opens(i):
		case f.kind(i) != '{' || isMarkup:
			f.nested(i+1, f.pair(i), inner)
		case isClass:
			isClass = false
			f.body(i, in.enter(Class, nil))
		default:
			block := inner
			block.object = f.lang.family == familyScript && f.startsObject(i)
			if f.lang.family == familyRust && f.kind(i-1) == '!' {
				block.local, block.kind = in.local, in.kind // a macro round items
			}
			f.body(i, block)
		}
	}
}
