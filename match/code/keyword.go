package code

// This file reads the statements of Go, Rust and Python, whose definitions
// start with a keyword.

func (f *finder) goStatement(h head, in scope) int {
	end := f.statementEnd(h.start, h.limit)
	keyword, name := h.start, h.start+1
	switch {
	case in.kind == Interface:
		if f.kind(h.start) == tWord && f.kind(name) == '(' {
			f.add(Method, h, h.start, end, end, in).Prototype = true
		}
		return end
	case in.keyword != 0:
		keyword, name = in.keyword, h.start
	}
	kind := f.word(keyword).kind
	switch {
	case kind == 0:
	case kind == Function:
		f.goFunction(h, end, in)
	case f.kind(name) == '(' && in.keyword == 0:
		f.body(name, scope{depth: in.depth + 1, keyword: keyword})
	case f.kind(name) == tWord:
		f.goSpec(kind, h, name, end, in)
	}
	return end
}

func (f *finder) goFunction(h head, end int, in scope) {
	name, kind, owner := h.start+1, Function, ""
	if f.kind(name) == '(' {
		for i := name + 1; i < f.pair(name); i = f.next(i) {
			if f.kind(i) == tWord {
				owner = string(f.text(i))
			}
		}
		name, kind = f.next(name), Method
	}
	if f.kind(name) != tWord || name >= end {
		return
	}
	last := end - 1
	if f.kind(last) == ';' {
		last--
	}
	body := f.pair(last)
	hasBody := f.kind(last) == '}' && !f.is(body-1, "struct") && !f.is(body-1, "interface")
	if !hasBody {
		body = end
	}
	d := f.add(kind, h, name, body, end, in)
	d.owner, d.Prototype = owner, !hasBody
}

// goSpec reads what follows "type", "var" or "const".
func (f *finder) goSpec(kind Kind, h head, name, end int, in scope) {
	shape := name + 1
	if f.kind(shape) == '[' && f.pair(shape) > shape+2 {
		shape = f.next(shape)
	}
	if kind == Type && f.is(shape, "struct") {
		kind = Struct
	} else if kind == Type && f.is(shape, "interface") {
		kind = Interface
	}
	first, headEnd := len(f.file.defs), f.valueHead(name, end)
	for ; f.kind(name) == tWord && name < end; name += 2 {
		d := f.add(kind, h, name, headEnd, end, in)
		if in.keyword != 0 {
			d.keyword = string(f.text(in.keyword))
		}
		if f.kind(name+1) != ',' {
			break
		}
	}
	if len(f.file.defs) > first+1 {
		f.share(first, name, end)
	}
	if kind == Interface && shape+1 < end {
		f.body(shape+1, in.enter(kind, nil))
	}
}

func (f *finder) rustStatement(h head, in scope) int {
	i := h.start
	if f.kind(i) == '#' && f.kind(i+1) == '!' && f.kind(i+2) == '[' {
		return f.next(i + 2)
	}
	for f.hasRole(i, modifier) && (!f.is(i, "const") || f.kind(i+2) != ':' && f.kind(i+1) == tWord) {
		i++
		if f.kind(i) == tString || f.kind(i) == '(' && f.is(i-1, "pub") {
			i = f.next(i)
		}
	}
	kind, name := f.word(i).kind, i+1
	if kind == Macro && f.kind(name) == '!' || kind == Variable && (f.is(name, "mut") || f.is(name, "ref")) {
		name++
	}
	if kind != Impl && f.kind(name) != tWord {
		kind = 0
	}
	// The statement runs to its ";", or to its first block unless it has a value.
	hasValue := kind == Constant || kind == Variable || kind == Type
	stop := i
	for stop < h.limit && f.kind(stop) != ';' && (hasValue || f.kind(stop) != '{') {
		if kind == 0 || hasValue {
			stop = f.next(stop)
		} else {
			stop = f.step(stop)
		}
	}
	stop = min(stop, h.limit)
	end := min(f.next(stop), h.limit)
	if kind == Impl {
		name = f.implName(i+1, stop)
	}
	if kind == 0 || name >= stop {
		if f.kind(stop) == '{' && f.is(i-1, `"C"`) {
			f.body(stop, in.enter(0, nil))
		} else {
			f.nested(i, end, in)
		}
		return end
	}
	headEnd := stop
	if hasValue {
		headEnd = f.valueHead(name, stop)
	}
	d := f.add(kind, h, name, headEnd, end, in)
	d.Prototype = f.kind(stop) == ';' && (kind == Function || kind == Module)
	d.minor = kind == Impl
	if stop == h.limit {
		d.Doubt = doubtEnd
	}
	switch {
	case hasValue:
		f.nested(name, stop, in)
	case f.kind(stop) == '{' && kind != Struct && kind != Enum && kind != Union:
		f.body(stop, in.enter(kind, nil))
	}
	return end
}

// implName returns the last word of the type that an impl is for, or end.
func (f *finder) implName(i, end int) int {
	name := end
	for ; i < end && !f.is(i, "where"); i = f.step(i) {
		switch {
		case f.kind(i) == '+' && name < end:
			return name
		case f.kind(i) == tWord:
			name = i
		case f.opens(i) && f.kind(i+1) == tWord && (f.is(i-1, "for") || f.kind(i-1) != tWord || name == end):
			name = i + 1 // [T] or (A, B)
		}
	}
	return name
}

// column returns the width of the blanks before token i.
func (f *finder) column(i int) int {
	from, _ := indentBefore(f.src, f.start(i))
	width := 0
	for _, c := range f.src[from:f.start(i)] {
		switch c {
		case '\t':
			width += 8 - width%8
		case ' ':
			width++
		}
	}
	return width
}

func (f *finder) pythonStatement(h head, in scope) int {
	// The header is the logical line, and the block the deeper lines after it.
	block := f.next(h.start)
	hasSemicolon := false
	for block < h.limit && !f.startsLine(block) {
		hasSemicolon = hasSemicolon || f.kind(block) == ';'
		block = f.next(block)
	}
	end := block
	if f.kind(block-1) == ':' {
		for indent := f.column(h.start); end < h.limit && (!f.startsLine(end) || f.column(end) > indent); {
			end = f.next(end)
		}
	}
	i := h.start
	if f.is(i, "async") {
		i++
	}
	var d *Definition
	inner := in
	inner.depth++
	switch kind := f.word(i).kind; {
	case (kind == Function || kind == Class) && f.kind(i+1) == tWord:
		colon := i
		for colon < block && f.kind(colon) != ':' {
			colon = f.next(colon)
		}
		d = f.add(kind, h, i+1, colon, end, in)
		d.Prototype = f.kind(h.first) == '@' && f.is(f.afterAnnotation(h.first)-1, "overload")
		inner = in.enter(kind, nil)
		hasSemicolon = false
	case kind == Type && f.kind(i+1) == tWord:
		d = f.add(kind, h, i+1, f.valueHead(i, end), end, in)
	case !in.local && end == block && f.isAssignment(i):
		kind = Variable
		if in.kind == Class {
			kind = Field
		}
		d = f.add(kind, h, i, f.valueHead(i, end), end, in)
		if f.kind(i+1) == '=' && f.assignsAgain(i+2, end) {
			d.Doubt = doubtShared
		}
	}
	if d != nil {
		d.alone = in.depth > 0 && h.first == in.first && end == h.limit
		if hasSemicolon {
			d.Doubt = doubtShared
		}
	}
	inner.first = block
	f.scope(block, end, inner)
	return end
}

func (f *finder) isAssignment(name int) bool {
	w := f.word(name)
	isName := f.kind(name) == tWord && w.role&(statement|prefix) == 0 && w.level == 0
	return isName && (f.kind(name+1) == '=' || f.kind(name+1) == ':' && !f.startsLine(name+2))
}

// assignsAgain reports whether a value is of the form "b = 1".
func (f *finder) assignsAgain(i, end int) bool {
	for ; i < end && !f.is(i, "lambda"); i = f.next(i) {
		if f.kind(i) == '=' {
			return true
		}
	}
	return false
}
