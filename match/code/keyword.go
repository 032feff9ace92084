package code

import "fsu/match/code/internal/lex"

// This file reads the statements of Go, Rust and Python, whose definitions
// start with a keyword.

func (f *finder) goStatement(h head, in scope) int {
	end := f.statementEnd(h.start, h.limit)
	keyword, name := h.start, h.start+1
	switch {
	case in.kind == Interface:
		if f.Kind(h.start) == lex.Name && f.Kind(name) == '(' {
			f.add(Method, h, h.start, end, end, in).Prototype = true
		}
		return end
	case in.keyword != 0:
		keyword, name = in.keyword, h.start
	}
	kind := f.defines(keyword)
	switch {
	case kind == 0:
	case kind == Function:
		f.goFunction(h, end, in)
	case f.Kind(name) == '(' && in.keyword == 0:
		f.body(name, scope{depth: in.depth + 1, keyword: keyword})
	case f.Kind(name) == lex.Name:
		f.goSpec(kind, h, name, end, in)
	}
	return end
}

func (f *finder) goFunction(h head, end int, in scope) {
	name, kind, owner := h.start+1, Function, ""
	if f.Kind(name) == '(' {
		for i := name + 1; i < f.Pair(name); i = f.Next(i) {
			if f.Kind(i) == lex.Name {
				owner = string(f.Text(i))
			}
		}
		name, kind = f.Next(name), Method
	}
	if f.Kind(name) != lex.Name || name >= end {
		return
	}
	last := end - 1
	if f.Kind(last) == ';' {
		last--
	}
	body := f.Pair(last)
	hasBody := f.Kind(last) == '}' && !f.Is(body-1, "struct") && !f.Is(body-1, "interface")
	if !hasBody {
		body = end
	}
	d := f.add(kind, h, name, body, end, in)
	d.owner, d.Prototype = owner, !hasBody
}

// goSpec reads what follows "type", "var" or "const".
func (f *finder) goSpec(kind Kind, h head, name, end int, in scope) {
	shape := name + 1
	if f.Kind(shape) == '[' && f.Pair(shape) > shape+2 {
		shape = f.Next(shape)
	}
	if kind == Type && f.Is(shape, "struct") {
		kind = Struct
	} else if kind == Type && f.Is(shape, "interface") {
		kind = Interface
	}
	first, headEnd := len(f.file.defs), f.valueHead(name, end)
	for ; f.Kind(name) == lex.Name && name < end; name += 2 {
		d := f.add(kind, h, name, headEnd, end, in)
		if in.keyword != 0 {
			d.keyword = string(f.Text(in.keyword))
		}
		if f.Kind(name+1) != ',' {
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
	if f.Kind(i) == '#' && f.Kind(i+1) == '!' && f.Kind(i+2) == '[' {
		return f.Next(i + 2)
	}
	for f.HasRole(i, lex.Modifier) && (!f.Is(i, "const") || f.Kind(i+2) != ':' && f.Kind(i+1) == lex.Name) {
		i++
		if f.Kind(i) == lex.String || f.Kind(i) == '(' && f.Is(i-1, "pub") {
			i = f.Next(i)
		}
	}
	kind, name := f.defines(i), i+1
	if kind == Macro && f.Kind(name) == '!' || kind == Variable && (f.Is(name, "mut") || f.Is(name, "ref")) {
		name++
	}
	if kind != Impl && f.Kind(name) != lex.Name {
		kind = 0
	}
	// The statement runs to its ";", or to its first block unless it has a value.
	hasValue := kind == Constant || kind == Variable || kind == Type
	stop := i
	for stop < h.limit && f.Kind(stop) != ';' && (hasValue || f.Kind(stop) != '{') {
		if kind == 0 || hasValue {
			stop = f.Next(stop)
		} else {
			stop = f.step(stop)
		}
	}
	stop = min(stop, h.limit)
	end := min(f.Next(stop), h.limit)
	if kind == Impl {
		name = f.implName(i+1, stop)
	}
	if kind == 0 || name >= stop {
		if f.Kind(stop) == '{' && f.Is(i-1, `"C"`) {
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
	d.Prototype = f.Kind(stop) == ';' && (kind == Function || kind == Module)
	d.minor = kind == Impl
	if stop == h.limit {
		d.Doubt = doubtEnd
	}
	switch {
	case hasValue:
		f.nested(name, stop, in)
	case f.Kind(stop) == '{' && kind != Struct && kind != Enum && kind != Union:
		f.body(stop, in.enter(kind, nil))
	}
	return end
}

// implName returns the last word of the type that an impl is for, or end.
func (f *finder) implName(i, end int) int {
	name := end
	for ; i < end && !f.Is(i, "where"); i = f.step(i) {
		switch {
		case f.Kind(i) == '+' && name < end:
			return name
		case f.Kind(i) == lex.Name:
			name = i
		case f.Opens(i) && f.Kind(i+1) == lex.Name && (f.Is(i-1, "for") || f.Kind(i-1) != lex.Name || name == end):
			name = i + 1 // [T] or (A, B)
		}
	}
	return name
}

// column returns the width of the blanks before token i.
func (f *finder) column(i int) int {
	from, _ := lex.IndentBefore(f.Src, f.Start(i))
	width := 0
	for _, c := range f.Src[from:f.Start(i)] {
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
	block := f.Next(h.start)
	hasSemicolon := false
	for block < h.limit && !f.StartsLine(block) {
		hasSemicolon = hasSemicolon || f.Kind(block) == ';'
		block = f.Next(block)
	}
	end := block
	if f.Kind(block-1) == ':' {
		for indent := f.column(h.start); end < h.limit && (!f.StartsLine(end) || f.column(end) > indent); {
			end = f.Next(end)
		}
	}
	i := h.start
	if f.Is(i, "async") {
		i++
	}
	var d *Definition
	inner := in
	inner.depth++
	switch kind := f.defines(i); {
	case (kind == Function || kind == Class) && f.Kind(i+1) == lex.Name:
		colon := i
		for colon < block && f.Kind(colon) != ':' {
			colon = f.Next(colon)
		}
		d = f.add(kind, h, i+1, colon, end, in)
		d.Prototype = f.Kind(h.first) == '@' && f.Is(f.afterAnnotation(h.first)-1, "overload")
		inner = in.enter(kind, nil)
		hasSemicolon = false
	case kind == Type && f.Kind(i+1) == lex.Name:
		d = f.add(kind, h, i+1, f.valueHead(i, end), end, in)
	case !in.local && end == block && f.isAssignment(i):
		kind = Variable
		if in.kind == Class {
			kind = Field
		}
		d = f.add(kind, h, i, f.valueHead(i, end), end, in)
		if f.Kind(i+1) == '=' && f.assignsAgain(i+2, end) {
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
	w := f.Word(name)
	isName := f.Kind(name) == lex.Name && w.Role&(lex.Statement|lex.Prefix) == 0 && w.Level == 0
	return isName && (f.Kind(name+1) == '=' || f.Kind(name+1) == ':' && !f.StartsLine(name+2))
}

// assignsAgain reports whether a value is of the form "b = 1".
func (f *finder) assignsAgain(i, end int) bool {
	for ; i < end && !f.Is(i, "lambda"); i = f.Next(i) {
		if f.Kind(i) == '=' {
			return true
		}
	}
	return false
}
