package code

import "strings"

// This file reads the statements and members of JavaScript and TypeScript.

// afterModifiers steps over words such as "export" and "static", unless one is
// itself the name, as in "get() {}".
func (f *finder) afterModifiers(i int) int {
	for f.hasRole(i, modifier) || f.is(i, "const") && f.is(i+1, "enum") {
		switch f.kind(i + 1) {
		case tWord, tString, tNumber, '[', '*':
			i++
		case '@':
			i = f.afterDecorators(i+1, f.limit())
		default:
			return i
		}
	}
	return i
}

func (f *finder) scriptStatement(h head, in scope) int {
	i := f.afterModifiers(h.start)
	kind, name := f.word(i).kind, i+1
	if kind == Function && f.kind(name) == '*' {
		name++
	}
	isNamed := f.kind(name) == tWord && !f.is(name, "extends") || f.kind(name) == tString && kind == Module
	if kind == Type || kind == Module {
		isNamed = isNamed && f.word(name).level == 0 // these two can be names themselves
	} else if kind == Constant || kind == Variable {
		isNamed = isNamed || f.opens(name) && f.kind(name) != '('
	}
	switch {
	case f.is(i, "global") && f.kind(name) == '{':
		f.body(name, in.enter(0, nil))
		return f.next(name)
	case (kind == Function || kind == Class) && !isNamed && f.is(i-1, "default"):
		return f.scriptBlock(kind, h, i-1, in)
	case kind == 0 || !isNamed || name >= h.limit:
	case kind == Constant || kind == Variable:
		return f.scriptVariables(kind, h, name, in)
	case kind == Type && (f.kind(name+1) == '=' || f.kind(name+1) == '<'):
		end := f.statementEnd(min(f.step(name+1), h.limit)-1, h.limit)
		f.add(kind, h, name, f.valueHead(name, end), end, in)
		return end
	case kind != Type && (kind != Module || !f.startsLine(name)):
		return f.scriptBlock(kind, h, name, in)
	}
	end := f.statementEnd(i, h.limit)
	f.scriptAssignment(h, end, in)
	f.nested(i, end, in)
	return end
}

// scriptBlock reads a function, method, class or the like, from its name on.
func (f *finder) scriptBlock(kind Kind, h head, name int, in scope) int {
	stop := f.next(name)
	for stop < h.limit && f.kind(stop) != ';' {
		if f.kind(stop) == '{' && (kind != Function || f.isFunctionBody(stop)) {
			break
		}
		if kind == Function && f.kind(stop) != '{' && stop > name+1 && f.endsMember(stop, in) {
			break
		}
		stop = f.step(stop)
	}
	stop = min(stop, h.limit)
	hasBody := stop < h.limit && f.kind(stop) == '{'
	end := stop
	if hasBody || stop < h.limit && (f.kind(stop) == ';' || f.kind(stop) == ',' && !in.object) {
		end = f.next(stop)
	}
	if hasBody || !in.object {
		d := f.addScript(kind, h, name, stop, end, in)
		d.Prototype = !hasBody
	}
	f.nested(name, stop, in)
	if hasBody && kind != Enum {
		f.body(stop, in.enter(kind, nil))
	}
	return end
}

// isFunctionBody tells a function's body from an object type in its result.
func (f *finder) isFunctionBody(i int) bool {
	if f.kind(i-1) == ')' && f.kind(f.pair(i-1)-1) == tWord || !f.lang.has(generics) {
		return true
	}
	after := f.next(i)
	continues := strings.IndexByte("|&?", f.kind(after)) >= 0 || (f.kind(after) == '[' || f.kind(after) == '{') && !f.startsLine(after)
	return f.mayEndLine(i-1) && !f.is(i-1, "is") && !f.is(i-1, "readonly") && !continues
}

// endsMember reports whether a member with no value ends before token i.
func (f *finder) endsMember(i int, in scope) bool {
	switch f.kind(i) {
	case ',':
		return true
	case '[', '(', '<', '*':
		return in.kind.hasMethods() && f.startsLine(i) && f.mayEndLine(i-1)
	}
	return f.breaks(i)
}

func (f *finder) addScript(kind Kind, h head, name, headEnd, end int, in scope) *Definition {
	d := f.add(kind, h, name, headEnd, end, in)
	d.listed = in.object
	if text := f.text(name); f.kind(name) == tString && len(text) > 2 {
		d.Name = string(text[1 : len(text)-1])
		d.NameStart++
	} else if f.kind(name) == '[' {
		d.Name = string(f.src[f.start(name):min(f.end(f.pair(name)), f.start(name)+maxSignature)])
	}
	if before := h.first - 1; f.afterCondition(before) || f.is(before, "else") {
		d.Doubt = doubtShared
	}
	return d
}

// scriptVariables reads "const a = 1, b = () => {}".
func (f *finder) scriptVariables(kind Kind, h head, name int, in scope) int {
	end := f.statementEnd(name, h.limit)
	first, count := len(f.file.defs), 0
	for i := name; i < end; count++ {
		stop := f.itemEnd(i, end)
		if f.kind(i) == tWord {
			if d := f.scriptValue(kind, h, i, f.valueAfter(i, stop), stop, end, in); d != nil {
				f.listItem(d, i, stop)
			}
		}
		i = stop + 1
	}
	if count > 1 {
		f.share(first, name, end)
	}
	f.nested(name, end, in)
	return end
}

// untilComma returns the index of the next comma that is in no list of types, or end.
func (f *finder) untilComma(i, end int) int {
	for i < end && f.kind(i) != ',' {
		i = f.stepInList(i)
	}
	return min(i, end)
}

// stepInList is step where a "<" may also be a comparison, which has spaces.
func (f *finder) stepInList(i int) int {
	if f.glued(i) || f.kind(i) == '<' && !f.endsOperand(i-1) {
		return f.step(i)
	}
	return f.next(i)
}

// valueAfter returns the index after the next "=", or end.
func (f *finder) valueAfter(i, end int) int {
	for i < end && f.kind(i) != '=' {
		i = f.step(i)
	}
	return min(i+1, end)
}

// scriptValue reports a name whose value is the tokens from value to valueEnd:
// as a function or class if the value is one, and otherwise as kind, unless
// that is 0 or the name is local.
func (f *finder) scriptValue(kind Kind, h head, name, value, valueEnd, end int, in scope) *Definition {
	valueKind, headEnd := f.callable(value, valueEnd)
	if valueKind != 0 {
		return f.addScript(valueKind, h, name, headEnd, end, in)
	}
	if kind == 0 || in.local {
		return nil
	}
	d := f.addScript(kind, h, name, f.valueHead(name, valueEnd), end, in)
	d.minor = f.is(value, "require") // an import
	return d
}

// callable returns Function or Class if the tokens from i to end are one, with
// the index where its head ends.
func (f *finder) callable(i, end int) (Kind, int) {
	if f.is(i, "async") && f.kind(i+1) != tFatArrow {
		i++
	}
	if i >= end {
		return 0, 0
	}
	if kind := f.word(i).kind; kind == Function || kind == Class {
		last := end - 1
		if f.kind(last) == ';' {
			last--
		}
		if f.kind(last) != '}' {
			return 0, 0 // it is called at once
		}
		return kind, f.pair(last)
	}
	if f.kind(i) == '<' {
		i = f.step(i)
	}
	if f.kind(i) != '(' && f.kind(i) != tWord {
		return 0, 0
	}
	i = f.next(i)
	if f.kind(i) == ':' && f.kind(i-1) == ')' {
		for i < end && f.kind(i) != tFatArrow {
			i = f.step(i)
		}
	}
	if i < end && f.kind(i) == tFatArrow {
		return Function, i + 1
	}
	return 0, 0
}

// scriptAssignment reads "a.b.c = function() {}".
func (f *finder) scriptAssignment(h head, end int, in scope) {
	name, owner := h.start, ""
	for f.kind(name) == tWord && f.kind(name+1) == '.' {
		if !f.is(name, "prototype") && !f.is(name, "exports") && !f.is(name, "module") && !f.is(name, "this") {
			owner = string(f.text(name))
		}
		name += 2
	}
	if name == h.start || f.kind(name) != tWord || f.kind(name+1) != '=' {
		return
	}
	value := name + 2
	if f.is(name, "exports") && f.word(value).kind != 0 && f.kind(value+1) == tWord && !f.is(value+1, "extends") {
		name = value + 1
	}
	if d := f.scriptValue(0, h, name, value, end, end, in); d != nil {
		d.owner = owner
		if f.untilComma(value, end) < end {
			d.Doubt = doubtShared
		}
	}
}

// scriptMember reads a member of a class, an interface or an object literal.
func (f *finder) scriptMember(h head, in scope) int {
	name := f.afterModifiers(h.start)
	if f.kind(name) == '*' {
		name++
	}
	after := f.next(name)
	if f.kind(after) == '?' || f.kind(after) == '!' {
		after++
	}
	kind := f.kind(name)
	isNamed := name < h.limit && (kind == tWord || kind == tString || kind == tNumber || kind == '[' && f.kind(name+2) != ':')
	isCall := f.kind(after) == '(' || f.kind(after) == '<'
	switch {
	case in.object:
		end := f.untilComma(name, h.limit)
		if isNamed && isCall && f.kind(end-1) == '}' {
			h.limit = end
			f.scriptBlock(Function, h, name, in)
			return end
		}
		if isNamed && name == h.start && f.kind(after) == ':' && f.isFunctionValue(after+1, end) {
			f.scriptValue(0, h, name, after+1, end, end, in)
		}
		f.nested(name, end, in)
		return end
	case f.is(name, "static") && f.kind(after) == '{':
		f.body(after, in.enter(Function, nil))
		return f.next(after)
	case isNamed && isCall && (in.kind != Interface || !f.is(name, "new")):
		return f.scriptBlock(Function, h, name, in)
	}
	value := f.step(name)
	for value < h.limit && f.kind(value) != '=' && f.kind(value) != ';' && !f.endsMember(value, in) {
		value = f.step(value)
	}
	end := min(value, h.limit)
	if f.kind(end) == '=' {
		value++
		end = f.statementEnd(end, h.limit)
	} else if end < h.limit && (f.kind(end) == ';' || f.kind(end) == ',') {
		end++
		value = end
	}
	if isNamed && !isCall {
		f.scriptValue(Field, h, name, value, end, end, in)
	}
	f.nested(value, end, in)
	return end
}

// isFunctionValue tells "f: () => x" in an object from "f: () => T" in a type,
// as far as that can be done without knowing which one holds it.
func (f *finder) isFunctionValue(i, end int) bool {
	for ; i < end; i = f.next(i) {
		if f.kind(i) == ';' || f.breaks(i) && f.kind(i) != '{' {
			return false
		}
	}
	return !f.lang.has(generics) || !f.is(end-1, "void") || f.kind(end-2) == '.'
}

// startsObject reports whether the "{" at i opens an object literal and not a block.
func (f *finder) startsObject(i int) bool {
	switch f.kind(i - 1) {
	case tWord:
		return f.is(i-1, "return") || f.is(i-1, "default") || f.hasRole(i-1, prefix)
	case ':':
		return !f.is(i-2, "default") && !f.is(i-3, "case") && !f.is(i-5, "case")
	case '=', '(', '[', '{', ',', '?', '|', '&', '<', tOperator:
		return true
	}
	return false
}
