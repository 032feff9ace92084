package code

import (
	"strings"

	"fsu/match/code/internal/lex"
)

// This file reads the statements and members of JavaScript and TypeScript.

// afterModifiers steps over words such as "export" and "static", unless one is
// itself the name, as in "get() {}".
func (f *finder) afterModifiers(i int) int {
	for f.HasRole(i, lex.Modifier) || f.Is(i, "const") && f.Is(i+1, "enum") {
		switch f.Kind(i + 1) {
		case lex.Name, lex.String, lex.Number, '[', '*':
			i++
		case '@':
			i = f.afterDecorators(i+1, f.Limit())
		default:
			return i
		}
	}
	return i
}

func (f *finder) scriptStatement(h head, in scope) int {
	i := f.afterModifiers(h.start)
	kind, name := f.defines(i), i+1
	if kind == Function && f.Kind(name) == '*' {
		name++
	}
	isNamed := f.Kind(name) == lex.Name && !f.Is(name, "extends") || f.Kind(name) == lex.String && kind == Module
	switch kind {
	case Type, Module:
		isNamed = isNamed && f.Word(name).Level == 0 // these two can be names themselves
	case Constant, Variable:
		isNamed = isNamed || f.Opens(name) && f.Kind(name) != '('
	}
	switch {
	case f.Is(i, "global") && f.Kind(name) == '{':
		f.body(name, in.enter(0, nil))
		return f.Next(name)
	case (kind == Function || kind == Class) && !isNamed && f.Is(i-1, "default"):
		return f.scriptBlock(kind, h, i-1, in)
	case kind == 0 || !isNamed || name >= h.limit:
	case kind == Constant || kind == Variable:
		return f.scriptVariables(kind, h, name, in)
	case kind == Type && (f.Kind(name+1) == '=' || f.Kind(name+1) == '<'):
		end := f.statementEnd(min(f.step(name+1), h.limit)-1, h.limit)
		f.add(kind, h, name, f.valueHead(name, end), end, in)
		return end
	case kind != Type && (kind != Module || !f.StartsLine(name)):
		return f.scriptBlock(kind, h, name, in)
	}
	end := f.statementEnd(i, h.limit)
	f.scriptAssignment(h, end, in)
	f.nested(i, end, in)
	return end
}

// scriptBlock reads a function, method, class or the like, from its name on.
func (f *finder) scriptBlock(kind Kind, h head, name int, in scope) int {
	stop := f.Next(name)
	for stop < h.limit && f.Kind(stop) != ';' {
		if f.Kind(stop) == '{' && (kind != Function || f.isFunctionBody(stop)) {
			break
		}
		if kind == Function && f.Kind(stop) != '{' && stop > name+1 && f.endsMember(stop, in) {
			break
		}
		stop = f.step(stop)
	}
	stop = min(stop, h.limit)
	hasBody := stop < h.limit && f.Kind(stop) == '{'
	end := stop
	if hasBody || stop < h.limit && (f.Kind(stop) == ';' || f.Kind(stop) == ',' && !in.object) {
		end = f.Next(stop)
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
	if f.Kind(i-1) == ')' && f.Kind(f.Pair(i-1)-1) == lex.Name || !f.lang.has(lex.Generics) {
		return true
	}
	after := f.Next(i)
	continues := strings.IndexByte("|&?", f.Kind(after)) >= 0 || (f.Kind(after) == '[' || f.Kind(after) == '{') && !f.StartsLine(after)
	return f.MayEndLine(i-1) && !f.Is(i-1, "is") && !f.Is(i-1, "readonly") && !continues
}

// endsMember reports whether a member with no value ends before token i.
func (f *finder) endsMember(i int, in scope) bool {
	switch f.Kind(i) {
	case ',':
		return true
	case '[', '(', '<', '*':
		return in.kind.hasMethods() && f.StartsLine(i) && f.MayEndLine(i-1)
	}
	return f.Breaks(i)
}

func (f *finder) addScript(kind Kind, h head, name, headEnd, end int, in scope) *Definition {
	d := f.add(kind, h, name, headEnd, end, in)
	d.listed = in.object
	if text := f.Text(name); f.Kind(name) == lex.String && len(text) > 2 {
		d.Name = string(text[1 : len(text)-1])
		d.NameStart++
	} else if f.Kind(name) == '[' {
		d.Name = string(f.Src[f.Start(name):min(f.End(f.Pair(name)), f.Start(name)+maxSignature)])
	}
	if before := h.first - 1; f.AfterCondition(before) || f.Is(before, "else") {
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
		if f.Kind(i) == lex.Name {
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
	for i < end && f.Kind(i) != ',' {
		i = f.stepInList(i)
	}
	return min(i, end)
}

// stepInList is step where a "<" may also be a comparison, which has spaces.
func (f *finder) stepInList(i int) int {
	if f.Glued(i) || f.Kind(i) == '<' && !f.EndsOperand(i-1) {
		return f.step(i)
	}
	return f.Next(i)
}

// valueAfter returns the index after the next "=", or end.
func (f *finder) valueAfter(i, end int) int {
	for i < end && f.Kind(i) != '=' {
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
	d.minor = f.Is(value, "require") // an import
	return d
}

// callable returns Function or Class if the tokens from i to end are one, with
// the index where its head ends.
func (f *finder) callable(i, end int) (Kind, int) {
	if f.Is(i, "async") && f.Kind(i+1) != lex.FatArrow {
		i++
	}
	if i >= end {
		return 0, 0
	}
	if kind := f.defines(i); kind == Function || kind == Class {
		last := end - 1
		if f.Kind(last) == ';' {
			last--
		}
		if f.Kind(last) != '}' {
			return 0, 0 // it is called at once
		}
		return kind, f.Pair(last)
	}
	if f.Kind(i) == '<' {
		i = f.step(i)
	}
	if f.Kind(i) != '(' && f.Kind(i) != lex.Name {
		return 0, 0
	}
	i = f.Next(i)
	if f.Kind(i) == ':' && f.Kind(i-1) == ')' {
		for i < end && f.Kind(i) != lex.FatArrow {
			i = f.step(i)
		}
	}
	if i < end && f.Kind(i) == lex.FatArrow {
		return Function, i + 1
	}
	return 0, 0
}

// scriptAssignment reads "a.b.c = function() {}".
func (f *finder) scriptAssignment(h head, end int, in scope) {
	name, owner := h.start, ""
	for f.Kind(name) == lex.Name && f.Kind(name+1) == '.' {
		if !f.Is(name, "prototype") && !f.Is(name, "exports") && !f.Is(name, "module") && !f.Is(name, "this") {
			owner = string(f.Text(name))
		}
		name += 2
	}
	if name == h.start || f.Kind(name) != lex.Name || f.Kind(name+1) != '=' {
		return
	}
	value := name + 2
	if f.Is(name, "exports") && f.defines(value) != 0 && f.Kind(value+1) == lex.Name && !f.Is(value+1, "extends") {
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
	if f.Kind(name) == '*' {
		name++
	}
	after := f.Next(name)
	if f.Kind(after) == '?' || f.Kind(after) == '!' {
		after++
	}
	kind := f.Kind(name)
	isNamed := name < h.limit && (kind == lex.Name || kind == lex.String || kind == lex.Number || kind == '[' && f.Kind(name+2) != ':')
	isCall := f.Kind(after) == '(' || f.Kind(after) == '<'
	switch {
	case in.object:
		end := f.untilComma(name, h.limit)
		if isNamed && isCall && f.Kind(end-1) == '}' {
			h.limit = end
			f.scriptBlock(Function, h, name, in)
			return end
		}
		if isNamed && name == h.start && f.Kind(after) == ':' && f.isFunctionValue(after+1, end) {
			f.scriptValue(0, h, name, after+1, end, end, in)
		}
		f.nested(name, end, in)
		return end
	case f.Is(name, "static") && f.Kind(after) == '{':
		f.body(after, in.enter(Function, nil))
		return f.Next(after)
	case isNamed && isCall && (in.kind != Interface || !f.Is(name, "new")):
		return f.scriptBlock(Function, h, name, in)
	}
	value := f.step(name)
	for value < h.limit && f.Kind(value) != '=' && f.Kind(value) != ';' && !f.endsMember(value, in) {
		value = f.step(value)
	}
	end := min(value, h.limit)
	if f.Kind(end) == '=' {
		value++
		end = f.statementEnd(end, h.limit)
	} else if end < h.limit && (f.Kind(end) == ';' || f.Kind(end) == ',') {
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
	for ; i < end; i = f.Next(i) {
		if f.Kind(i) == ';' || f.Breaks(i) && f.Kind(i) != '{' {
			return false
		}
	}
	return !f.lang.has(lex.Generics) || !f.Is(end-1, "void") || f.Kind(end-2) == '.'
}

// startsObject reports whether the "{" at i opens an object literal and not a block.
func (f *finder) startsObject(i int) bool {
	switch f.Kind(i - 1) {
	case lex.Name:
		return f.Is(i-1, "return") || f.Is(i-1, "default") || f.HasRole(i-1, lex.Prefix)
	case ':':
		return !f.Is(i-2, "default") && !f.Is(i-3, "case") && !f.Is(i-5, "case")
	case '=', '(', '[', '{', ',', '?', '|', '&', '<', lex.Operator:
		return true
	}
	return false
}
